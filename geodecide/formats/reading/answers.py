"""What a user can say about a file that leaves something open. Every command that reads a table takes all of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Literal, TypedDict

DecimalMark = Literal["point", "comma"]
DateOrder = Literal["day-first", "month-first", "year-first"]
RatioOrder = Literal["v:h", "h:v"]
ChainageStyle = Literal["m", "km", "ft", "miles", "miles.yards", "miles.chains"]
Coordinates = Literal["as-given", "swapped"]


@dataclass(frozen=True)
class Answers:
    """The reading options. Each comes before the same setting in the map."""

    sheet: str | None = None
    encoding: str | None = None
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    map: str | PathLike[str] | None = None
    """A YAML file that renames columns, states units and recodes values."""
    columns: Mapping[str, str] | None = None
    """From a column's name, which may have a unit in brackets, to the file's header."""
    layer: str | None = None
    crs: str | None = None
    """The coordinate system, such as EPSG:27700."""
    coordinates: Coordinates | None = None
    ratio: RatioOrder | None = None
    """Whether a slope of 1:2 gives the vertical or the horizontal first."""
    chainage: ChainageStyle | None = None
    timezone: str | None = None
    """Where a moment that is stored in UTC is given its date, such as Europe/London."""
    make_ids: bool = False
    partial: bool = False
    """Accept a download that says that it was cut short."""


class AnswerKeywords(TypedDict, total=False):
    """The fields of `Answers`, for a function that takes them as `**answers: Unpack[AnswerKeywords]`."""

    sheet: str | None
    encoding: str | None
    decimal: DecimalMark | None
    dates: DateOrder | None
    map: str | PathLike[str] | None
    columns: Mapping[str, str] | None
    layer: str | None
    crs: str | None
    coordinates: Coordinates | None
    ratio: RatioOrder | None
    chainage: ChainageStyle | None
    timezone: str | None
    make_ids: bool
    partial: bool


NO_ANSWERS = Answers()
