"""Lettered references on the British National Grid, such as SP 123 456."""

import re

from geodecide.db import sql
from geodecide.formats.reading.cells import LINE
from geodecide.formats.reading.headers import squeeze
from geodecide.formats.reading.table import Table

BRITISH_GRID = "EPSG:27700"

_LINE = sql.name(LINE)
_REFERENCE = r"^([HNOST][A-HJ-Z])((?:\d\d){2,5})$"
_HEADER = re.compile(r"ngr|osgr|osgb|bng|grid|^osref|mapref")
_LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
"""The squares of five rows of five, from the north-west. The grid's origin is the corner of the 500 km square S."""


def find_reference_header(table: Table) -> str | None:
    """The first header that names a grid reference, and is mostly over such references."""
    for header in table.cells.headers:
        texts = table.samples[header] if _HEADER.search(squeeze(header)) else []
        if 2 * sum(bool(re.match(_REFERENCE, re.sub(r"[\s,]", "", text.upper()))) for text in texts) > len(texts):
            return header
    return None


def eastings_and_northings(table: Table, header: str) -> str:
    """A query in brackets of `LINE`, `text`, `x` and `y`, in metres, for each cell of the column that has a digit.

    They are those of the south-west corner of the square that the reference names, and NULL if it is none.
    """
    text = f"upper({sql.name(header)}::VARCHAR)"
    parts = rf"regexp_extract(regexp_replace({text}, '[\s,]', '', 'g'), '{_REFERENCE}', ['letters', 'digits'])"
    # In SP 1234 56, a digit has been lost, and the rest would be split in the wrong place.
    first, second = (rf"strlen(regexp_extract(text, '(\d+)[\s,]+(\d+)', {group}))" for group in (1, 2))
    large, small = (f"(strpos('{_LETTERS}', part.letters[{at}]) - 1)" for at in (1, 2))
    within = "try_cast(rpad({}(part.digits, strlen(part.digits) // 2), 5, '0') AS DOUBLE)"
    x = f"({large} % 5 - 2) * 500000 + {small} % 5 * 100000 + {within.format('left')}"
    y = f"(3 - {large} // 5) * 500000 + (4 - {small} // 5) * 100000 + {within.format('right')}"
    is_whole = f"part.digits <> '' AND {first} = {second}"
    return (
        f"(SELECT {_LINE}, text, CASE WHEN {is_whole} THEN {x} END AS x, CASE WHEN {is_whole} THEN {y} END AS y FROM"
        f" (SELECT {_LINE}, {text} AS text, {parts} AS part"
        rf" FROM {table.cells.table} WHERE regexp_matches({text}, '\d')))"
    )
