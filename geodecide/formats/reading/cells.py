"""A file's cells, untouched, in a table of the workspace. Each format's reader takes a `Source` and gives `Cells`."""

import csv
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from geodecide.contract.columns import Array
from geodecide.contract.errors import InputError
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.formats.reading.answers import Answers
from geodecide.formats.text import copy_as_utf8

MAX_FILE_BYTES = 2_000_000_000
MAX_COLUMNS = 1000
MAX_CELL_CHARACTERS = 50_000_000
MAX_COLLECTIONS = 50

LINE = "geodecide line"
"""The column that holds each row's place in the file."""
UNNAMED = "unnamed column"
_NUMBERED = "_numbered"
NO_SHAPE = b"?"
"""In place of the WKB of a geometry that was given, but cannot be read."""

type Line = tuple[int, list[str]]
"""A row's number in the file, and its cells."""
type Origin = Literal["text", "semicolons", "mixed"]
"""Where cells came from. Semicolons hint at decimal commas. A workbook or JSON mixes text with true numbers,
which say nothing of the marks in the text beside them."""


class HeaderScore(NamedTuple):
    """How many of the wanted columns a row names."""

    required: int
    known: int


@dataclass(frozen=True)
class Source:
    """A file to read."""

    workspace: Workspace
    path: Path
    """As messages name it."""
    file: Path
    """Where its bytes are, which differs for a member of an archive."""
    answers: Answers
    score: Callable[[Sequence[str]], HeaderScore]
    most_columns: int = MAX_COLUMNS

    def scratch(self, ending: str = "") -> Path:
        """An unused path in the workspace's folder."""
        return self.workspace.scratch / f"{self.workspace.fresh('file')}{ending}"

    def copy(self, ending: str) -> Path:
        """Copy the file to a plain name, which no library can take for a pattern or an address."""
        return Path(shutil.copyfile(self.file, self.scratch(ending)))

    def copy_text(self) -> tuple[Path, list[str]]:
        """Copy the file as UTF-8. Returns the copy, and a remark if its encoding was in any doubt."""
        copy = self.scratch()
        encoding = copy_as_utf8(self.file, copy, MAX_FILE_BYTES, self.answers.encoding)
        return copy, encoding_remarks(self.path, encoding)


@dataclass(frozen=True)
class Geometry:
    """The shapes that a file holds beside its cells."""

    load: Callable[[], Array]
    """Gives each row's shape as WKB or None, in the order of the rows, which are numbered from 1."""
    crs: str | None


@dataclass
class Cells:
    table: str
    """Holds `LINE`, and a column for each header."""
    headers: list[str]
    origin: Origin = "text"
    place: str = "row"
    """What a row's number counts."""
    remarks: list[str] = field(default_factory=list)
    ragged: dict[int, str] = field(default_factory=dict)
    """What is wrong with each line that has too few or too many fields."""
    uncalculated: dict[str, list[int]] = field(default_factory=dict)
    """By header, the rows in which a formula was saved without its value."""
    geometry: Geometry | None = None
    feature_number: str | None = None
    """The header of the number that the format itself gives each feature. It is read only if it is asked for."""
    longest_header: int | None = None
    """The length to which the format cuts headers."""
    timezones: dict[str, str] = field(default_factory=dict)
    """By header, where the file says."""

    def drop(self, workspace: Workspace) -> None:
        """Free the memory of cells that `numbered` was given, once nothing more will be read from them."""
        stored, is_view, _ = self.table.partition(_NUMBERED)
        if is_view:
            workspace.drop(stored)


def encoding_remarks(path: Path, encoding: str) -> list[str]:
    if encoding.lower().startswith(("utf", "ascii")):
        return []
    return [f"{path} was read as {encoding}. If its accents look wrong, give --encoding."]


def distinct_headers(source: Source, headers: Sequence[str]) -> list[str]:
    """Headers that SQL can tell apart: a blank one is named for its position, and a repeat gets a star."""
    if len(headers) > source.most_columns:
        raise InputError(f"{source.path} has {len(headers):,} columns. The limit is {source.most_columns:,}.")
    names: dict[str, str] = {LINE: LINE, "rowid": "rowid"}
    for position, header in enumerate(headers, 1):
        name = " ".join(header.replace("\0", "").split()) or f"{UNNAMED} {position}"
        while name.lower() in names:
            name += "*"
        names[name.lower()] = name
    return list(names.values())[2:]


def numbered(workspace: Workspace, table: str, first: int = 1, select: str = "*") -> str:
    """Make a view of a table that numbers its rows in `LINE`, and return its name."""
    view = workspace.fresh(f"{table}{_NUMBERED}")
    workspace.run(f"CREATE VIEW {view} AS SELECT rowid + {first} AS {sql.name(LINE)}, {select} FROM {table}")
    return view


def read_csv(file: Path, names: Sequence[str], options: str, longest_line: int = 0) -> str:
    """SQL that reads a UTF-8 file as text, and guesses nothing. `longest_line` is in characters."""
    columns = ", ".join(f"{sql.literal(name)}: 'VARCHAR'" for name in names)
    fixed = """auto_detect = false, header = false, quote = '"', escape = '"'"""
    if (size := 4 * longest_line) > 2_000_000:  # DuckDB's own limit, in bytes
        options += f", max_line_size = {size}, buffer_size = {max(size, 32_000_000)}"
    return f"read_csv({sql.literal(str(file))}, {fixed}, {options}, columns = {{{columns}}})"


def load_lines(workspace: Workspace, cells: Cells, lines: Iterable[Line]) -> None:
    """Make the table of cells from rows that Python has split, by way of a regular file."""
    file, width = workspace.scratch / cells.table, len(cells.headers)
    needed = max((at for at, header in enumerate(cells.headers, 1) if UNNAMED not in header), default=0)
    longest = 0
    with file.open("w", encoding="utf-8", errors="replace", newline="") as stream:
        writer = csv.writer(stream)
        for number, row in lines:
            if len(row) != width:
                if not "".join(row).strip():
                    continue
                if len(row) < needed or "".join(row[width:]).strip():
                    cells.ragged[number] = (
                        f"it has {len(row)} fields, and the header has {width}. Add the missing separators,"
                        " or put quotes around a value that holds one."
                    )
                row = [*row, *[""] * width][:width]
            longest = max(longest, writer.writerow([number, *row]))
    read = read_csv(file, [LINE, *cells.headers], r"delim = ',', new_line = '\r\n'", longest)
    line = sql.name(LINE)
    workspace.run(f"CREATE TABLE {cells.table} AS SELECT * REPLACE ({line}::BIGINT AS {line}) FROM {read}")
    file.unlink()


def fetch_objects(workspace: Workspace, query: str) -> Array:
    """A query's one column of text or bytes, with None for NULL."""
    (values,) = workspace.connection.execute(query).fetchnumpy().values()
    return np.where(np.ma.getmaskarray(values), np.array(None), np.ma.getdata(values))


def within_nesting_limit(shape: str) -> str:
    """SQL for a shape's text, or for `NO_SHAPE` if it has so many collections that a parser could run out of stack."""
    is_deep = f"len(string_split(lower({shape}), 'collection')) > {MAX_COLLECTIONS + 1}"
    return f"CASE WHEN strlen({shape}) > 500 AND {is_deep} THEN '{NO_SHAPE.decode()}' ELSE {shape} END"
