"""What a ranking, a plan and a comparison have in common: rows in a private DuckDB."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from geodecide.db.workspace import Workspace
from geodecide.formats.writing.export import Written, write_rows


class Result(ABC):
    """Its rows can be read until it is closed. It holds no lock on the database."""

    workspace: Workspace

    @property
    @abstractmethod
    def query(self) -> str:
        """SQL for the rows, as they are exported."""

    @property
    def numbered(self) -> str | None:
        """Where the rows are already in a table, in order: `query` with each row's `POSITION` in that table."""
        return None

    @property
    def columns(self) -> list[str]:
        """The names of the columns that are exported by default."""
        return list(self.workspace.types(f"({self.query})"))

    @property
    def currencies(self) -> Mapping[str, str]:
        """The currency of each column that holds money, for a workbook's number formats."""
        return {}

    @property
    def register_columns(self) -> Sequence[str]:
        """The register's columns that an export can add to these rows, `geometry` among them if it has one."""
        return ()

    def register_table(self, names: Sequence[str]) -> str:
        """The name of a table in the workspace with `asset_id` and these of `register_columns`, one row an asset.

        It is made for one export, which then drops it. `geometry` is WGS 84 WKB in a BLOB.
        """
        raise NotImplementedError

    def require_safe_output(self, path: Path) -> None:  # noqa: B027
        """Refuse to write over a file that these rows came from."""

    def rows(self, limit: int | None = None) -> list[dict[str, Any]]:
        """The rows, from the top, as dictionaries."""
        return self.workspace.records(self.query, limit)

    def write(
        self, path: str | Path, progress: Callable[[float], None] = lambda _: None, *, columns: Sequence[str] = ()
    ) -> Written:
        """Write every row, in the format that the name ends in; `-` is CSV on stdout.

        `columns` picks the columns and their order, from the result's own and the register's.
        """
        self.require_safe_output(Path(path))
        return write_rows(self, Path(path), [columns] if isinstance(columns, str) else columns, progress)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows())

    def close(self) -> None:
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True)
class DerivedRows(Result):
    """Other rows in a result's workspace, such as a plan's breaches. Where they have an `asset_id`, an export
    can add that result's register columns and geometry to them."""

    source: Result
    select: str
    """SQL for the rows, in order."""

    @property
    def workspace(self) -> Workspace:  # type: ignore[override]
        return self.source.workspace

    @property
    def query(self) -> str:
        return self.select

    @property
    def currencies(self) -> Mapping[str, str]:
        return self.source.currencies

    @property
    def register_columns(self) -> Sequence[str]:
        return self.source.register_columns if "asset_id" in self.columns else ()

    def register_table(self, names: Sequence[str]) -> str:
        return self.source.register_table(names)

    def require_safe_output(self, path: Path) -> None:
        self.source.require_safe_output(path)
