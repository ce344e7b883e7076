"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from datetime import date, time, timedelta
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, CellErrorType, SheetVisibleEnum

from geodecide.contract.errors import InputError
from geodecide.formats.reading.cell_formats import CellFormats, Position, Range, padded, read_cell_formats
from geodecide.formats.reading.cells import UNNAMED, Cells, HeaderScore, Line, Source, load_lines
from geodecide.formats.reading.header_row import MAX_TITLE_ROWS, split_header
from geodecide.formats.reading.parsing import true_number
from geodecide.formats.text import first_few, fold, tidy


def read_workbook(source: Source) -> Cells:
    try:
        with source.file.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        sheet = _choose_sheet(source, book)
        formats = read_cell_formats(source.file, sheet.name)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        merged = formats.merged if formats.is_open_document else sheet.merged_cell_ranges
    except (CalamineError, BadZipFile, ParseError, KeyError) as error:
        raise InputError(f"{source.path} cannot be read as a workbook: {error}.") from error
    _show_as_formatted(rows, formats)
    _fill_down(rows, merged)
    errors: list[str] = []
    headers, header_row, _ = split_header(source, _lines(rows, 0, []))
    cells = Cells(source.workspace.fresh("cells"), headers, "mixed")
    if banners := _fill_across(rows, [area for area in merged if area[0][0] >= header_row], headers):
        cells.remarks.append(f"{source.path}: passed over as headings across the table: rows {first_few(banners)}.")
    for row, column in formats.uncalculated:
        if row >= header_row and column < len(headers):
            cells.uncalculated.setdefault(headers[column], []).append(row + 1)
    load_lines(source.workspace, cells, _lines(rows, header_row, errors))
    if errors:
        cells.remarks.append(f"{source.path}: a formula's error is read as not known: {first_few(errors)}.")
    return cells


def _choose_sheet(source: Source, book: CalamineWorkbook) -> CalamineSheet:
    """The sheet that is asked for, or else the one with known headers. Hidden sheets come last."""
    names = book.sheet_names
    if (wanted := source.answers.sheet) is not None:
        names = [name for name in names if fold(name) == fold(wanted)][:1]
        if not names:
            raise InputError(f"{source.path} has no sheet '{wanted}', only: {', '.join(book.sheet_names)}.")
    visible = {sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible}

    def fit(name: str) -> tuple[bool, bool, bool]:
        top = book.get_sheet_by_name(name, load_merged_cells=False).to_python(False, MAX_TITLE_ROWS)
        score = max((source.score(row) for _, row in _lines(top, 0, [])), default=HeaderScore(0, 0))
        return name in visible and score.known > 0, score.required > 0, name in visible and bool(top)

    if len(names) > 1:
        fits = {name: fit(name) for name in names}
        best = max(fits.values())
        names = [name for name in names if fits[name] == best]
        if len(names) > 1 and any(best[:2]):
            raise InputError(f"{source.path} has tables on the sheets {', '.join(names)}. Choose with --sheet.")
    try:
        return book.get_sheet_by_name(names[0], load_merged_cells=True)
    except CalamineError:  # it cannot give an OpenDocument sheet's merged cells
        return book.get_sheet_by_name(names[0], load_merged_cells=False)


def _show_as_formatted(rows: list[list[Any]], formats: CellFormats) -> None:
    """Write out each number whose format changes what it means: a percentage, a quantity with its unit, or a code."""

    def numbers_at(positions: list[Position]) -> Iterator[tuple[list[Any], int]]:
        inside = ((rows[row], column) for row, column in positions if row < len(rows) and column < len(rows[row]))
        return ((row, column) for row, column in inside if type(row[column]) in (float, int))

    for template, positions in {"{}%": formats.percentages, **formats.worded}.items():
        scale = 100 if template == "{}%" else 1
        for row, column in numbers_at(positions):
            row[column] = template.format(true_number(f"{row[column] * scale:.13g}"))
    for pattern, positions in formats.padded.items():
        for row, column in numbers_at(positions):
            if row[column] >= 0 and row[column] % 1 == 0:
                row[column] = padded(int(row[column]), pattern)


def _fill_down(rows: list[list[Any]], merged: list[Range]) -> None:
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]


def _fill_across(rows: list[list[Any]], merged: list[Range], headers: list[str]) -> list[str]:
    """Give a merged value to each named column that it spans. A heading across the whole table is emptied
    instead, and the numbers of such rows are returned."""
    named = [at for at, header in enumerate(headers) if not header.startswith(UNNAMED)]
    banners = []
    for (top, left), (bottom, right) in merged:
        spanned = [at for at in named if left <= at <= right]
        for number, row in enumerate(rows[top : bottom + 1], top + 1):
            if spanned == named and len(named) > 1:
                banners.append(str(number))
                row.clear()
            elif row:
                for at in spanned:
                    row[at] = row[left]
    return banners


def _lines(rows: list[list[Any]], skip: int, errors: list[str]) -> Iterator[Line]:
    """The rows as text. Each formula's error but "not available" is added to `errors`."""

    def text(cell: Any) -> str:
        if isinstance(cell, CellError):
            if cell.type != CellErrorType.NA:
                errors.append(f"{cell.value} in row {number}")
            return ""
        return _as_text(cell)

    for number, row in enumerate(rows[skip:], skip + 1):
        yield number, [cell if type(cell) is str and cell.isascii() else text(cell) for cell in row]


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return true_number(f"{cell:.15g}")  # a spreadsheet's own precision
    if isinstance(cell, str):
        return tidy(cell)
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, date | time):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
