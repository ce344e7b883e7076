"""CSV, TSV and other text with separators."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import duckdb
import numpy as np

from geodecide.contract.errors import InputError
from geodecide.db import sql
from geodecide.formats.reading.cells import (
    MAX_CELL_CHARACTERS,
    MAX_FILE_BYTES,
    Cells,
    HeaderScore,
    Line,
    Source,
    load_lines,
    numbered,
    read_csv,
)
from geodecide.formats.reading.header_row import MAX_TITLE_ROWS, split_header
from geodecide.formats.text import is_plain_ascii, pieces

_TOP_CHARACTERS = 2**17
# DuckDB cannot take such a name for a pattern, a partition or a compressed file.
_PLAIN_NAME = re.compile(r"([A-Z]:[\w \\.()-]+|[\w /.()-]+)\.(csv|tsv|txt)", re.ASCII | re.IGNORECASE)

# Text that would pass for a table, by how it starts.
_OTHER_FORMATS = {
    r'"?GROUP"?\s*,.*\s+"?HEADING"?\s*,|"\*\*\w+"': (
        "is an AGS file of ground investigation data, which is not read. Export the values for each asset as CSV."
    ),
    r"<[?!]?\w+[\s>]": "is XML or HTML, and not a table. Save it as CSV, or as a GeoPackage from a GIS.",
    r"!table\b": "is a MapInfo table, which is not read. Save it as a GeoPackage.",
}


def read_delimited(source: Source) -> Cells:
    in_place = _can_be_read_in_place(source)
    file, remarks = (source.file.resolve(), []) if in_place else source.copy_text()
    limit = csv.field_size_limit(MAX_CELL_CHARACTERS)
    try:
        with file.open(encoding="utf-8", newline="") as text:
            cells = _read(source, text)
    except csv.Error as error:
        raise InputError(
            f"{source.path} cannot be read as CSV: {error}. Look for a quote left open, or shorten that value."
        ) from error
    finally:
        csv.field_size_limit(limit)
    if not in_place:
        file.unlink()
    cells.remarks += remarks
    return cells


def _can_be_read_in_place(source: Source) -> bool:
    """Whether DuckDB may open the file itself, and will take it as it is. To copy a large one costs a second."""
    return (
        source.answers.encoding is None
        and bool(_PLAIN_NAME.fullmatch(str(source.file.resolve())))
        and source.workspace.value("SELECT current_setting('enable_external_access')")
        and is_plain_ascii(source.file, MAX_FILE_BYTES)
    )


def _read(source: Source, text: TextIO) -> Cells:
    def fit(delimiter: str) -> tuple[HeaderScore, int]:
        rows = islice(csv.reader(io.StringIO(top, newline=""), delimiter=delimiter), MAX_TITLE_ROWS)
        fits = ((source.score(row), len(row)) for row in rows if row[:1] != ["sep="])
        return max(fits, default=(HeaderScore(0, 0), 0))

    top = text.read(_TOP_CHARACTERS)
    for start, refusal in _OTHER_FORMATS.items():
        if re.match(start, top.lstrip()):
            raise InputError(f"{source.path} {refusal}")
    delimiter = max(",;\t|", key=fit)
    headers, skipped, _ = split_header(source, _lines(source.path, io.StringIO(top, newline=""), delimiter, False))
    table = _load_regular(source, headers, Path(text.name), delimiter, skipped)
    cells = Cells(
        table or source.workspace.fresh("cells"), headers, "semicolons" if delimiter == ";" else "text", "line"
    )
    if not table:
        load_lines(source.workspace, cells, split_header(source, _lines(source.path, text, delimiter, True))[2])
    return cells


def _load_regular(source: Source, headers: Sequence[str], file: Path, delimiter: str, skip: int) -> str | None:
    """Let DuckDB read the text, which is quick. Returns the table of cells, if each line turns out to be one row."""
    workspace = source.workspace
    read = read_csv(file, headers, f"delim = {sql.literal(delimiter)}, skip = {skip}")
    with ThreadPoolExecutor(1) as pool:
        counting = pool.submit(_count_lines, file, delimiter)
        try:
            table = workspace.create("text", f"FROM {read}")
        except duckdb.InvalidInputException:
            return None
    if workspace.value(f"SELECT count(*) FROM {table}") + skip != counting.result():
        workspace.drop(table)
        return None
    return numbered(workspace, table, skip + 1)


def _count_lines(file: Path, delimiter: str) -> int | None:
    """The number of lines, less blank ones at the end. None if a space comes before a quote, which DuckDB misreads."""
    lines = breaks = 0
    with file.open("rb") as stream:
        for piece in pieces(stream):
            if b'"' in piece and f'{delimiter} "'.encode() in piece:
                return None
            breaks += int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))
            if filled := len(piece.rstrip(b"\r\n")):
                lines = breaks - piece.count(b"\n", filled) + 1
    return lines


def _lines(path: Path, text: TextIO, delimiter: str, is_whole_file: bool) -> Iterator[Line]:
    text.seek(0)
    # A closing line shows up a quote left open, which would otherwise swallow the rest of the file.
    reader = csv.reader(chain(text, ["\n"]), delimiter=delimiter, skipinitialspace=True)
    number, row = 1, []
    for row in reader:
        start, number = number, reader.line_num + 1
        if number > start + 1 and is_whole_file and _swallows_rows(row, delimiter):
            raise InputError(
                f'{path}, lines {start} to {number - 1}: a lone quote (") on line {start} joins these lines into one'
                " value, so their rows would be lost. If it is a ditto or an inch mark, write the value out."
            )
        yield start, row
    if row and is_whole_file:
        raise InputError(f"{path}, line {start}: a quote is opened and never closed. Close or remove it.")


def _swallows_rows(row: Sequence[str], delimiter: str) -> bool:
    """Whether a value that runs over several lines is really rows of the table, between two stray quotes."""
    separators = len(row) - 1
    for position, cell in enumerate(row):
        first, *later = re.split(r"\r\n|\r|\n", cell)
        if not later or not separators:
            continue
        # Were the quotes not there, the value's first line would finish this row, and its last would start another.
        counts = [position + first.count(delimiter), *(line.count(delimiter) for line in later if line.strip())]
        counts[-1] += separators - position
        is_lone = not first.partition(delimiter)[0].strip()
        if len(counts) > 1 and all(count == separators for count in counts) and (is_lone or separators > 2):
            return True
        if is_lone and cell.count(delimiter) >= separators * (len(counts) - 1) > 1:
            return True
    return False
