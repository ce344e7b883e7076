"""The table of formats, and writing a result in the one that a file's name asks for."""

import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from geodecide.contract.errors import InputError
from geodecide.db.workspace import first_line
from geodecide.formats.files import require_writable, whole_file
from geodecide.formats.writing import gis, plain_text, workbook
from geodecide.formats.writing.rows import ExportRows, export_rows

if TYPE_CHECKING:
    from geodecide.formats.writing.results import Result


@dataclass(frozen=True)
class Format:
    """One kind of file that can be written."""

    write: Callable[[ExportRows, Path], Sequence[str]]
    """Writes the rows to a new file, and returns what the user should know of it, in sentences."""
    with_geometry: bool = False


FORMATS = {
    ".csv": Format(plain_text.write_csv),
    ".xlsx": Format(workbook.write_workbook),
    ".gpkg": Format(gis.write_geopackage, with_geometry=True),
    ".geojson": Format(gis.write_geojson, with_geometry=True),
    ".parquet": Format(gis.write_parquet, with_geometry=True),
    ".geoparquet": Format(gis.write_geoparquet, with_geometry=True),
    ".json": Format(plain_text.write_json),
}
STDOUT = Path("-")


@dataclass(frozen=True)
class Written:
    """What an export wrote."""

    path: Path
    rows: int
    remarks: Sequence[str] = ()
    """What the user should know of the file, in sentences."""


def require_format(path: Path) -> None:
    """Refuse a name that no format ends in, or that is in no folder."""
    if path != STDOUT:
        require_writable(path, list(FORMATS))


def write_rows(result: Result, path: Path, columns: Sequence[str], progress: Callable[[float], None]) -> Written:
    """Write a result's rows, whole or not at all. `columns` is as for `export_rows`."""
    require_format(path)
    chosen = FORMATS[".csv" if path == STDOUT else path.suffix.lower()]
    try:
        with export_rows(result, columns, progress, with_geometry=chosen.with_geometry) as rows:
            if path == STDOUT:
                return Written(path, rows.size, _print(rows, chosen))
            with whole_file(path) as draft:
                return Written(path, rows.size, chosen.write(rows, draft))
    except duckdb.IOException as error:
        raise InputError(f"Cannot write {path}: {first_line(error)}. Nothing was changed.") from error


def _print(rows: ExportRows, chosen: Format) -> Sequence[str]:
    draft = rows.workspace.scratch / rows.workspace.fresh("stdout")
    remarks = chosen.write(rows, draft)
    sys.stdout.flush()
    with draft.open("rb") as stream:
        shutil.copyfileobj(stream, sys.stdout.buffer)
    sys.stdout.buffer.flush()
    draft.unlink()
    return remarks
