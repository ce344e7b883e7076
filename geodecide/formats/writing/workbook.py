"""An Excel workbook, ready to filter and read.

XlsxWriter lays out the header, the widths and the formats. Handing it millions of cells one by one would take
ten times as long as the ranking, so DuckDB composes the rows' XML, which then takes its place in the sheet.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from geodecide.contract.columns import Kind
from geodecide.contract.errors import InputError
from geodecide.contract.standard import ASSET_ID, LATITUDE, LONGITUDE
from geodecide.db import sql
from geodecide.formats.wording import count, with_currency
from geodecide.formats.writing import worksheet_cells
from geodecide.formats.writing.lines import composed_lines
from geodecide.formats.writing.priorities import TONES, priority_tones
from geodecide.formats.writing.rows import ExportRows

MOST_ROWS = 1_048_575
"""Below the header."""

_SHEET = "xl/worksheets/sheet1.xml"
_WIDEST = 60  # characters
_MARKUP = 90  # the most bytes in a cell, apart from its text
_HEADER = {"bold": True, "bg_color": "#f4f6f8", "bottom": 1}
# Whole numbers that are labels, and would look wrong with a thousands separator.
_LABEL_NUMBERS = re.compile(r"(^|_)(year|revision|id|no|number|code)($|_)")


@dataclass(frozen=True)
class _Column:
    """A column of the sheet, and what its values are like."""

    name: str
    kind: Kind
    filled: int
    largest: float
    """The largest number, or the length of the longest text in bytes."""
    smallest: float
    """The smallest number that is not zero."""
    whole: bool
    text_bytes: int
    bytes_to_escape: int
    """The size of the texts that hold a character which XML must escape."""

    @property
    def most_bytes(self) -> int:
        """No less than its cells take in the sheet. An escaped character takes up to seven bytes."""
        return self.filled * _MARKUP + self.text_bytes + 6 * self.bytes_to_escape


def write_workbook(rows: ExportRows, path: Path) -> Sequence[str]:
    """One sheet, with a frozen header and filters. A column with no value is left out, unless it was named."""
    total = rows.size
    if total > MOST_ROWS:
        raise InputError(f"A worksheet holds {MOST_ROWS:,} rows, not {total:,}. Write .csv or .parquet.")
    every_column = _survey(rows)
    columns = [column for column in every_column if column.filled or column.name in rows.named or not total]
    columns = columns or every_column
    layout, styles = _lay_out(rows, columns, total)
    cells = [
        worksheet_cells.cell(
            at, column.name, rows.types[column.name], _style(rows, column, styles),
            may_be_long=_is_long(column), may_need_escaping=bool(column.bytes_to_escape),
        )
        for at, column in enumerate(columns)
    ]  # fmt: skip
    with composed_lines(rows, worksheet_cells.row(cells)) as pieces:
        _assemble(layout, pieces, path, sum(column.most_bytes for column in columns) + total * _MARKUP)
    return [remark for column in columns if _is_long(column) for remark in _cut_values(rows, column, path)]


def _survey(rows: ExportRows) -> list[_Column]:
    kinds = {name: sql.kind_of(sql_type) for name, sql_type in rows.types.items()}
    measures = []
    for name, kind in kinds.items():
        value = sql.name(name)
        size = f"CASE WHEN isfinite({value}) THEN abs({value}::DOUBLE) END"
        text = f"{value}::VARCHAR"
        to_escape = f"CASE WHEN {worksheet_cells.needs_escaping(text)} THEN strlen({text}) END"
        by_kind = {
            "number": f"max({size}), min(nullif({size}, 0)), bool_and({value} = trunc({value})), 0, 0",
            "text": f"max(strlen({text})), 0, FALSE, sum(strlen({text})), sum({to_escape})",
        }
        measures.append(f"row(count({value}), {by_kind.get(kind, '0, 0, FALSE, 0, 0')})")
    (found,) = rows.workspace.rows(f"SELECT {', '.join(measures)} FROM ({rows.query})")
    return [
        _Column(name, kind, filled, largest or 0, smallest or 0, bool(whole), text_bytes or 0, to_escape or 0)
        for (name, kind), (filled, largest, smallest, whole, text_bytes, to_escape) in zip(
            kinds.items(), found, strict=True
        )
    ]


def _is_long(column: _Column) -> bool:
    return column.kind == "text" and column.largest > worksheet_cells.LONGEST_TEXT


def _number_format(column: _Column, currency: str | None) -> str:
    """How a column is shown. The cell keeps every digit, and no value that is not zero is shown as zero."""
    if column.kind != "number":
        return {"date": "yyyy-mm-dd", "boolean": "General"}.get(column.kind, "@")
    if currency is not None:
        label = with_currency("", currency).replace('"', "")
        return _never_zero("#,##0", 0.5, column, f'"{label}"' if label else "")
    if column.name in (LATITUDE.name, LONGITUDE.name):
        return "0.00000"
    if column.whole:
        return "0" if _LABEL_NUMBERS.search(column.name) else "#,##0"
    if column.largest <= 1:
        return _never_zero("0.0000", 0.001, column)
    return _never_zero("#,##0", 10, column) if column.largest >= 1e5 else _never_zero("#,##0.00", 0.01, column)


def _never_zero(usual: str, least: float, column: _Column, label: str = "") -> str:
    """The `usual` format, with more digits for values that are nearer to zero than `least`."""
    if not 0 < column.smallest < least:
        return label + usual
    small = "0.0E+00" if column.largest <= 1 else "General"
    return f"[>={least:g}]{label}{usual};[<=-{least:g}]-{label}{usual};{label}{small}"


def _width(column: _Column) -> float:
    digits = len(f"{column.largest:,.0f}") + 6
    content = {"number": digits, "date": 11, "boolean": 6}.get(column.kind, column.largest + 2)
    return min(max(content, len(column.name) + 4), _WIDEST)  # the filter's button takes some of the header


def _lay_out(rows: ExportRows, columns: Sequence[_Column], total: int) -> tuple[zipfile.ZipFile, dict[object, int]]:
    """A workbook with all but the rows, and the number of each style: by its column, or by its priority's tone."""
    import xlsxwriter

    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same rows give the same bytes
        sheet, header = book.add_worksheet(), book.add_format(_HEADER)
        formats: dict[object, dict[str, Any]] = {
            tone: {"bg_color": colours.fill, "font_color": colours.text, "bold": True, "align": "center"}
            for tone, colours in TONES.items()
        }
        for at, column in enumerate(columns):
            formats[column] = {"num_format": _number_format(column, rows.currencies.get(column.name))}
            sheet.set_column(at, at, _width(column))
            sheet.write_string(0, at, column.name, header)
        # A second row of blank samples makes XlsxWriter number the styles. The real rows replace it.
        for at, properties in enumerate(formats.values()):
            sheet.write_blank(1, at, None, book.add_format(properties))
        names = [column.name for column in columns]
        sheet.freeze_panes(1, names.index(ASSET_ID.name) + 1 if ASSET_ID.name in names[:3] else 0)
        sheet.autofilter(0, 0, total, len(columns) - 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.repeat_rows(0)
        sheet.set_landscape()
    layout = zipfile.ZipFile(stream)
    samples = re.findall(rb'<c r="[A-Z]+2"(?: s="(\d+)")?', layout.read(_SHEET))
    return layout, {key: int(number or 0) for key, number in zip(formats, samples, strict=True)}


def _style(rows: ExportRows, column: _Column, styles: Mapping[object, int]) -> str:
    """SQL for the number of a cell's style."""
    is_priority = column.kind == "text" and column.name in ("priority", "priority_before", "priority_after")
    tones = priority_tones(rows.workspace, rows.query, column.name) if is_priority else {}
    cases = " ".join(f"WHEN {sql.literal(name)} THEN '{styles[tone]}'" for name, tone in tones.items())
    return f"CASE {sql.name(column.name)} {cases} ELSE '{styles[column]}' END" if cases else f"'{styles[column]}'"


def _assemble(layout: zipfile.ZipFile, pieces: Iterable[bytes], path: Path, most_bytes: int) -> None:
    """Copy the laid-out workbook to `path`, with this XML in place of its row of samples."""
    sheet = layout.read(_SHEET)
    head, tail = sheet[: sheet.index(b'<row r="2"')], sheet[sheet.index(b"</sheetData>") :]
    (extent,) = re.findall(rb'<autoFilter ref="([^"]+)"', tail)
    head = re.sub(rb'(?<=<dimension ref=")[^"]+', extent, head)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for part in layout.namelist():
            with book.open(part, "w", force_zip64=part == _SHEET and most_bytes > 0.9 * zipfile.ZIP64_LIMIT) as stream:
                if part != _SHEET:
                    stream.write(layout.read(part))
                    continue
                stream.write(head)
                stream.writelines(pieces)
                stream.write(tail)


def _cut_values(rows: ExportRows, column: _Column, path: Path) -> list[str]:
    """A sentence on the values of a column that were too long for a cell, if there are any."""
    example = ASSET_ID.name if ASSET_ID.name in rows.types else "NULL"
    ((cut, asset),) = rows.workspace.rows(
        f"SELECT count(*), left(min({example})::VARCHAR, 80) FROM ({rows.query})"
        f" WHERE {worksheet_cells.too_long(sql.name(column.name) + '::VARCHAR')}"
    )
    if not cut:
        return []
    return [
        f"{path.name} cuts {count(cut, 'value')} of {column.name}{f', such as that of {asset}' if asset else ''},"
        f" because a cell holds {worksheet_cells.LONGEST_TEXT:,} characters. Each ends in"
        f" '{worksheet_cells.CUT_MARK.strip()}'. Write .csv or .parquet to keep them whole."
    ]
