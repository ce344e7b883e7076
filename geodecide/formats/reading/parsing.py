"""One typed value, as people spell it. Each parser gives the value, None for "not available", or raises
`ParseError` with the cause and the remedy."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Literal

from geodecide.contract.columns import Column, Kind
from geodecide.contract.errors import suggestion
from geodecide.contract.standard import BUILT_ON
from geodecide.db.sql import Value
from geodecide.formats.reading import angles, units
from geodecide.formats.reading.answers import DateOrder, RatioOrder
from geodecide.formats.reading.dates import date_readings
from geodecide.formats.text import fold

type Mark = Literal["decimal", "thousands"] | None

# These are "not available" anywhere. They are matched in SQL too, so they are one pattern.
NOT_AVAILABLE = (
    "(?i)[-\u2013\u2014?]*|#?n/[ad]|n[.]a[.]?|k[.]a[.]|null|no data|해당 ?없음|不明"
    r"|not (available|applicable|known|recorded|assessed|inspected|rated)|n[aã]o (se aplica|informado)\b.*"
    r"|no (aplica|disponible)|sin datos|non disponible|keine angabe"
)
_NOT_AVAILABLE = re.compile(NOT_AVAILABLE)
# These could be a real name or code, so they are "not available" only where text is not expected.
_NO_VALUE = {"na", "nd", "nan", "nat", "unknown", "unk", "missing", "tbc", "tbd", "unrated", "ungraded"}

_YES = {"yes", "y", "true", "t", "1", "1_0", "sim", "si", "ja", "oui", "wahr", "vrai", "예"}
_NO = {"no", "n", "false", "f", "0", "0_0", "none", "nao", "nein", "non", "falsch", "faux", "아니오"}
# Unlike Y, N, 1 and 0, these are never codes. Spreadsheets write the last four in German and French.
_PLAINLY_BOOLEAN = {"yes", "no", "true", "false", "wahr", "falsch", "vrai", "faux"}

# A number that can be read only with a decimal point, only with a decimal comma, or either way.
EITHER_MARK = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
POINT_NUMBER = r"[-+]?(\d*\.\d+|\d+\.?|[1-9]\d{0,2}(,\d{3})+(\.\d*)?)([eE][-+]?\d+)?"
COMMA_NUMBER = r"[-+]?(\d*,\d+|\d+|[1-9]\d{0,2}(\.\d{3})+(,\d*)?)([eE][-+]?\d+)?"

_EITHER_MARK = re.compile(EITHER_MARK)
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_QUANTITY = re.compile(r"[£$€¥₩]? ?([-+]?[\d.,]*\d\.?(?:[eE][-+]?\d+)?) ?[£$€¥₩]? ?(.*)")
_GROUPING = re.compile(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))")


class ParseError(ValueError):
    """The value cannot be read."""


@dataclass(frozen=True)
class ColumnFormat:
    """How a column writes what could be read two ways. None is "not settled"."""

    point: Mark = "decimal"
    comma: Mark = None
    dates: DateOrder | None = None
    ratio: RatioOrder | None = None
    gradient: units.Gradient | None = None
    """What a slope's bare number is, if not an angle."""


PLAIN = ColumnFormat()


def parse(text: str, column: Column, column_format: ColumnFormat = PLAIN, factor: float = 1.0) -> Value:
    """A value of the column's kind, in the column's unit. Its range is not checked."""
    if column.kind == "text":
        return None if _NOT_AVAILABLE.fullmatch(text.strip()) else text.strip()
    text = tidy_value(text)
    if column.kind == "number":
        text = next((value for word, value in column.synonyms if word.casefold() == text.casefold()), text)
    folded = fold(text)
    if column.kind == "category":
        words = {word.casefold(): choice for word, choice in column.synonyms}
        words |= {choice.casefold(): choice for choice in column.choices}
        if choice := words.get(text.casefold()) or words.get(re.sub(r"[ -]", "_", text.casefold())):
            return choice
    if column.kind == "boolean" and not text.startswith("-") and folded in _YES | _NO:
        return folded in _YES
    if _NOT_AVAILABLE.fullmatch(text) or folded in _NO_VALUE:
        return None
    if column.kind in ("category", "boolean"):
        raise ParseError(
            f"is not one of {column.valid}.{suggestion(text, column.choices)} Correct it, or recode it under"
            " `values` in a map."
        )
    if folded == "none":
        return None
    if column.name == BUILT_ON.name and re.fullmatch(r"(1[7-9]|2[01])\d\d", text):  # most registers have only the year
        return date(int(text), 1, 1)
    if column.name == BUILT_ON.name and not re.search(r"\d{4}", text):  # with no century, it was built already
        day = _date(text, column_format.dates)
        return day if day <= date.today() else day.replace(year=day.year - 100)
    return _date(text, column_format.dates) if column.kind == "date" else _number(text, column, column_format, factor)


def true_number(digits: str) -> str:
    """A number that was stored as one, spelt so that its point cannot be taken for a thousands mark."""
    return f"{digits}e0" if digits[-4:-3] == "." and _EITHER_MARK.fullmatch(digits) else digits


def tidy_value(text: str) -> str:
    """A value without odd spaces, wide characters, or the apostrophe that an export put before its sign."""
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\u2212", "-").split())
    return text[1:] if text.startswith(("'-", "'+")) else text


def _number(text: str, column: Column, column_format: ColumnFormat, factor: float) -> float:
    if column.is_slope and (angle := _ratio(text, column_format)) is not None:
        return angle
    if column.unit == "deg" and (angle := angles.sexagesimal(text)) is not None:
        return angle
    quantity = _QUANTITY.fullmatch(_GROUPING.sub("", text))
    unit = quantity[2] if quantity else ""
    gradient = units.gradient(unit) if unit and column.is_slope else None if unit else column_format.gradient
    size = 1.0 if gradient else units.factor(unit, column.unit) if unit else factor
    if unit and column.name in units.MONEY_COLUMNS:
        size = units.money_factor(unit)
    if quantity and size:
        digits = quantity[1]
        if _EITHER_MARK.fullmatch(digits):
            mark = column_format.point if "." in digits else column_format.comma
            if mark is None:
                raise ParseError(
                    "could have a decimal mark or a thousands mark. Which does the file use for decimals?"
                    " Answer with --decimal point or --decimal comma."
                )
            digits = re.sub("[.,]", "." if mark == "decimal" else "", digits)
        elif re.fullmatch(POINT_NUMBER, digits):
            digits = digits.replace(",", "")
        elif re.fullmatch(COMMA_NUMBER, digits):
            digits = digits.replace(".", "").replace(",", ".")
        with suppress(ValueError):
            if math.isfinite(value := float(digits) * size):
                return angles.from_gradient(value, gradient) if gradient else value
    raise ParseError(f"is not a number{column.unit and ' of '}{column.unit}. Correct it, or leave it empty.")


def _ratio(text: str, column_format: ColumnFormat) -> float | None:
    """Degrees from a slope's ratio; None if the text is no ratio."""
    readings = angles.ratio_readings(text)
    if len(set(readings.values())) < 2:
        return next(iter(readings.values()), None)
    orders: dict[units.Gradient | None, RatioOrder] = {"h:v": "h:v", "v:h": "v:h", "1 in n": "v:h"}
    if order := orders.get(column_format.gradient, column_format.ratio):
        return readings[order]
    raise ParseError(
        "could be vertical to horizontal or the reverse. Which is first? Answer with --ratio v:h if 1:2 is 27 degrees,"
        " or --ratio h:v if it is 63."
    )


def _date(text: str, order: DateOrder | None) -> date:
    readings = date_readings(text, order)
    if order and None not in readings:
        readings = {order: readings[order]} if order in readings else {}
    days = sorted(set(readings.values()))
    if not days:
        raise ParseError(f"is not a {order + ' ' if order else ''}date. Write it like 2024-03-31.")
    if len(days) > 1:
        options = " or ".join(f"--dates {order}" for order in readings)
        raise ParseError(f"could be read day first or month first. Which is it? Answer with {options}.")
    return days[0]


def guess_kind(texts: Iterable[str]) -> Kind:
    """What some values of an undeclared column seem to be."""
    texts = list(texts)
    if all(map(_PLAIN_NUMBER.fullmatch, texts)):
        return "number"
    given = [text for text in map(tidy_value, texts) if not _NOT_AVAILABLE.fullmatch(text)]
    if given and all(text.casefold() in _PLAINLY_BOOLEAN for text in given):
        return "boolean"
    given = [text for text in given if fold(text) not in _NO_VALUE]
    if given and all(map(_is_full_date, given)):
        return "date"
    quantities = [_QUANTITY.fullmatch(_GROUPING.sub("", text)) for text in given]
    return "number" if {found and found[2] for found in quantities} in (set(), {""}, {"%"}) else "text"


def _is_full_date(text: str) -> bool:
    """A date with its century. Shorter forms, such as 1.2.24, are as likely to be codes."""
    return bool(re.match(r"\d{4}[-/.]\w+[-/.]|\w+[-/. ]\w+,?[-/. ]\d{4}", text) and date_readings(text))
