"""SQL that composes the rows of a worksheet as SpreadsheetML (ECMA-376, part 1, 18.3.1)."""

from collections.abc import Sequence

from geodecide.db import sql
from geodecide.formats.writing.lines import digits
from geodecide.formats.writing.rows import POSITION

LONGEST_TEXT = 32_767
"""In a cell, counted in UTF-16 units."""
CUT_MARK = " [cut]"

_ROW = f"({POSITION} + 2)::VARCHAR"  # the header is row 1
# XML cannot hold most control characters, and SpreadsheetML spells them as _x001F_.
_UNWRITABLE = [code for code in (*range(0x20), 0xFFFE, 0xFFFF) if chr(code) not in "\t\n\r"]
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "&#10;", "\r": "&#13;"}
_NEEDS_ESCAPING = r"[&<>\x00-\x1f\x{FFFE}\x{FFFF}]|_x"


def row(cells: Sequence[str]) -> str:
    """SQL for the XML of a row of an export, from that of its cells."""
    return f"""concat('<row r="', {_ROW}, '">', {", ".join(cells)}, '</row>')"""


def cell(position: int, column: str, sql_type: str, style: str, *, may_be_long: bool, may_need_escaping: bool) -> str:
    """SQL for one cell's XML, which is NULL for a blank. `style` is SQL for the number of its style.

    Text is an inline string, so it is never taken for a formula, a number or a link.
    """
    from xlsxwriter.utility import xl_col_to_name

    value, kind = sql.name(column), sql.kind_of(sql_type)

    def element(cell_type: str, opening: str, content: str, closing: str) -> str:
        start = f"""'<c r="{xl_col_to_name(position)}', {_ROW}, '" s="', {style}"""
        return f"""concat({start}, '"{cell_type}>{opening}', {content}, '{closing}</c>')"""

    def as_text(text: str) -> str:
        return element(' t="inlineStr"', '<is><t xml:space="preserve">', text, "</t></is>")

    if kind == "number":
        plain = element("", "<v>", digits(value, sql_type), "</v>")
        xml = f"CASE WHEN isfinite({value}) THEN {plain} ELSE {as_text(value)} END"
    elif kind == "date":
        # Excel counts days from the end of 1899, and believes in 29 February 1900. Earlier dates stay text.
        serial = element("", "<v>", f"{value}::DATE - DATE '1899-12-30'", "</v>")
        in_range = f"{value} BETWEEN DATE '1900-03-01' AND DATE '9999-12-31'"
        xml = f"CASE WHEN {in_range} THEN {serial} ELSE {as_text(value)} END"
    elif kind == "boolean":
        xml = element(' t="b"', "<v>", f"{value}::INTEGER", "</v>")
    else:
        text = _cut(f"{value}::VARCHAR") if may_be_long else f"{value}::VARCHAR"
        xml = as_text(_escaped(text) if may_need_escaping else text)
    return f"CASE WHEN {value} IS NOT NULL THEN {xml} END"


def needs_escaping(text: str) -> str:
    """SQL for whether a text cannot stand in a cell as it is."""
    return f"regexp_matches({text}, '{_NEEDS_ESCAPING}')"


def too_long(text: str) -> str:
    """SQL for whether a text is more than a cell holds."""
    return f"length({text}) + {_wide_characters(text)} > {LONGEST_TEXT}"


def _wide_characters(text: str) -> str:
    """SQL for how many characters of a text, such as emoji, take two UTF-16 units."""
    return rf"length(regexp_replace({text}, '[\x00-\x{{FFFF}}]', '', 'g'))"


def _cut(text: str) -> str:
    room = LONGEST_TEXT - len(CUT_MARK)
    kept = f"greatest({room} - {_wide_characters(f'left({text}, {room})')}, {room // 2})"
    return f"CASE WHEN {too_long(text)} THEN left({text}, {kept}) || '{CUT_MARK}' ELSE {text} END"


def _escaped(text: str) -> str:
    escaped = rf"regexp_replace({text}, '(_x[0-9A-Fa-f]{{4}})', '_x005F\1', 'g')"
    for character, entity in _ENTITIES.items():
        escaped = f"replace({escaped}, chr({ord(character)}), '{entity}')"
    spell = "lambda so_far, code: replace(so_far, chr(code), printf('_x%04X_', code))"
    spelt = f"list_reduce({_UNWRITABLE}, {spell}, {escaped})"
    return f"CASE WHEN {needs_escaping(text)} THEN {spelt} ELSE {text} END"
