"""What a workbook's values do not show: which cells are percentages, and which formulas were never calculated.

The library that reads the values gives neither, so they are looked up in the XML of an .xlsx or .ods file.
"""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from geodecide.contract.errors import InputError
from geodecide.formats.reading.cells import MAX_FILE_BYTES

type Position = tuple[int, int]
"""A row and a column, both counted from 0."""
type Range = tuple[Position, Position]

_BUILT_IN_PERCENTAGES = ("9", "10")
_DIGIT = "\0"
_SHOWN_AS_CODE = re.compile(r"0\d+|[A-Za-z]+[-_ /]?\d+")
_LITERAL_TEXT = re.compile(r'"[^"]*"|[\\_*].')
_REFERENCE = re.compile(rb"""\br=["']([A-Z]+)(\d+)""")
_FORMULA = re.compile(
    rb"<(?:\w+:)?c (?P<attributes>[^>]*)(?<!/)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^<]*<[^>]*>)\s*"
    rb"(?:<(?:\w+:)?v>(?P<value>[^<]*))?"
)


@dataclass
class CellFormats:
    percentages: list[Position] = field(default_factory=list)
    worded: dict[str, list[Position]] = field(default_factory=dict)
    """Cells shown with a unit or as a slope, by a template such as `{} ft` or `1 in {}`."""
    padded: dict[str, list[Position]] = field(default_factory=dict)
    """Cells whose whole number is shown as a code, by a pattern such as `000` or `EM-0000`."""
    uncalculated: list[Position] = field(default_factory=list)
    is_open_document: bool = False
    merged: list[Range] = field(default_factory=list)
    """Only of an OpenDocument sheet."""


def read_cell_formats(file: Path, sheet: str) -> CellFormats:
    """The formats of one sheet. Those of the binary workbooks, .xls and .xlsb, are not known."""
    if not is_zipfile(file):
        return CellFormats()
    with ZipFile(file) as archive:
        if any(member.file_size > MAX_FILE_BYTES for member in archive.infolist()):
            raise InputError(f"{file} unpacks to more than the limit of {MAX_FILE_BYTES / 1e6:,.0f} MB.")
        if "content.xml" in archive.namelist():
            return _open_document(archive, sheet)
        return _excel(archive, sheet) if "xl/workbook.xml" in archive.namelist() else CellFormats()


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    """An element's attributes, without their namespaces."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _excel(archive: ZipFile, sheet: str) -> CellFormats:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    link = next(_attributes(entry)["id"] for entry in book.iterfind("{*}sheets/*") if entry.get("name") == sheet)
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.get("Target", "") for entry in links if entry.get("Id") == link)
    xml = archive.read(posixpath.normpath(posixpath.join("/xl", target)).lstrip("/"))
    formats = CellFormats()
    codes = _format_codes(archive)
    templates = list(map(_template, codes))
    formats.percentages = _cells_in(xml, ["%" in _LITERAL_TEXT.sub("", code) for code in codes])
    formats.worded = {own: _cells_in(xml, [t == own for t in templates]) for own in set(templates) if own}
    patterns = list(map(_padding, codes))
    formats.padded = {own: _cells_in(xml, [p == own for p in patterns]) for own in set(patterns) if own}
    if re.search(rb"[<:]f[ >/]", xml):
        awaits_calculation = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
        formats.uncalculated = _uncalculated(xml, awaits_calculation)
    return formats


def _cells_in(xml: bytes, is_chosen: list[bool]) -> list[Position]:
    """The cells whose style, by its number, is chosen."""
    styles = "|".join(str(number) for number, chosen in enumerate(is_chosen) if chosen).encode()
    cells = re.findall(rb"""<(?:\w+:)?c [^>]*\bs=["'](?:%b)["'][^>]*>""" % styles, xml) if styles else []
    return [position for cell in cells if (position := _position(cell))]


def _template(code: str) -> str:
    """How a format such as `0" ft"` or `"1 in "0.0` words its number, where that changes what the number means."""
    shown = re.sub(r'["\\]', "", code.partition(";")[0]).strip()
    if re.fullmatch(r"1 in [0#.]+", shown):
        return "1 in {}"
    unit = re.fullmatch(r"[0#.,]+ ?(ft|feet|in|yd|yds|mm|cm|km|psf|ksf|pcf|psi|MPa)", shown)
    return f"{{}} {unit[1]}" if unit else ""


def _padding(code: str) -> str:
    """The pattern of a format such as `000`, `"EM-"0000` or `00\\-000`, with `_DIGIT` for each digit; else nothing."""
    pieces = re.findall(r'"[^"]*"|\\.|.', code.partition(";")[0])
    if not all(piece in "0-/+ " or piece[0] in '"\\' for piece in pieces) or pieces.count("0") < 2 or pieces[-1] != "0":
        return ""
    return "".join(_DIGIT if piece == "0" else piece.strip('"\\') for piece in pieces)


def padded(number: int, pattern: str) -> str:
    """A whole number as a pattern of `CellFormats.padded` shows it. The first place takes any digits too many."""
    first, *others = pattern.split(_DIGIT)
    digits = str(number).zfill(len(others))
    extra = len(digits) - len(others)
    return first + digits[:extra] + "".join(digit + text for digit, text in zip(digits[extra:], others, strict=True))


def _format_codes(archive: ZipFile) -> list[str]:
    """The number format of each style."""
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = dict.fromkeys(_BUILT_IN_PERCENTAGES, "%")
    codes |= {entry.get("numFmtId", ""): entry.get("formatCode", "") for entry in styles.iterfind("{*}numFmts/*")}
    return [codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*")]


def _position(attributes: bytes) -> Position | None:
    found = _REFERENCE.search(attributes)
    if not found:
        return None
    column = sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(found[1])))
    return int(found[2]) - 1, column - 1


def _uncalculated(xml: bytes, awaits_calculation: bool) -> list[Position]:
    """The formulas with no value. Some programs write 0 for every one instead, and ask for a calculation."""
    by_value: dict[bytes, list[bytes]] = defaultdict(list)
    for found in _FORMULA.finditer(xml):
        gave_empty_text = b'"str"' in found["attributes"] and not found["value"]
        by_value[b"text" if gave_empty_text else found["value"] or b""].append(found["attributes"])
    cells = by_value[b"0"] if awaits_calculation and by_value.keys() == {b"0"} else by_value[b""]
    return [position for cell in cells if (position := _position(cell))]


def _open_document(archive: ZipFile, sheet: str) -> CellFormats:
    formats = CellFormats(is_open_document=True)
    tables = ElementTree.fromstring(archive.read("content.xml")).iterfind(".//{*}table")
    table = next(table for table in tables if _attributes(table).get("name") == sheet)
    top = 0
    for row in table.iterfind(".//{*}table-row"):
        left, bottom = 0, top + int(_attributes(row).get("number-rows-repeated", 1))
        for cell in row:
            details = _attributes(cell)
            right = left + int(details.get("number-columns-repeated", 1))
            if details.get("value-type") == "percentage":
                formats.percentages += [(down, across) for down in range(top, bottom) for across in range(left, right)]
            if details.get("value-type") == "float" and _SHOWN_AS_CODE.fullmatch(
                shown := "".join(cell.itertext()).strip()
            ):
                cells = formats.padded.setdefault(re.sub(r"\d", _DIGIT, shown), [])
                cells += [(down, across) for down in range(top, bottom) for across in range(left, right)]
            if "formula" in details and "value-type" not in details and not len(cell):
                formats.uncalculated.append((top, left))
            height, width = (int(details.get(f"number-{way}-spanned", 1)) for way in ("rows", "columns"))
            if height * width > 1:
                formats.merged.append(((top, left), (top + height - 1, left + width - 1)))
            left = right
        top = bottom
    return formats
