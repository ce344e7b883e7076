"""The options of a command that exports rows, and what it does with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from geodecide.contract.errors import InputError

if TYPE_CHECKING:
    from geodecide.formats.writing.export import Written
    from geodecide.formats.writing.results import Result

Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write every row to a .csv, .xlsx, .gpkg, .geojson, .parquet or .json"
        " file; - is CSV on stdout.",
    ),
]  # fmt: skip
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--columns", metavar="A,B,...", help="The columns that --output writes, in order. The register's own can be"
        " named too, and * stands for the usual ones.",
    ),
]  # fmt: skip


@dataclass(frozen=True)
class Export:
    """Where a command's rows go, and which columns. With no path, nothing is written."""

    path: Path | None = None
    columns: Sequence[str] = ()

    @classmethod
    def checked(
        cls, path: Path | None, columns: Sequence[str] | None = None, *, database: Path | None = None,
        inputs: Sequence[Path] = (),
    ) -> Export:  # fmt: skip
        """The export that the options ask for. Call it before any long work: it refuses a name that cannot be
        written, and one that is the `database`, a file imported into it, or one of the other `inputs`."""
        from geodecide.formats.writing.export import require_format
        from geodecide.store.guard import require_safe_output

        if path is None:
            if columns:
                raise InputError("--columns picks the columns of an export. Give --output too.")
            return cls()
        require_format(path)
        require_safe_output(path, database, *inputs)
        return cls(path, tuple(columns or ()))

    @property
    def to_stdout(self) -> bool:
        """Whether stdout takes the rows, so that everything else must go to stderr."""
        return self.path == Path("-")

    def write(self, result: Result) -> Written | None:
        """Write the rows, with a progress bar, and print any remark on the file to stderr."""
        from geodecide.views.console import progress, warn

        if self.path is None:
            return None
        with progress(f"Writing {self.path}") as advance:
            written = result.write(self.path, advance, columns=self.columns)
        for remark in written.remarks:
            warn(remark)
        return written
