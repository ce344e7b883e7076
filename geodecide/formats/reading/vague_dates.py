"""When an asset was built or failed, as old records put it: "c. 1890", "winter 2013/14", "Victorian", "unknown".

Each is read on the side of caution, and its text is kept beside it.
"""

import calendar
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

from geodecide.contract.columns import Column
from geodecide.contract.standard import BUILT_ON, FAILED_BEFORE, FAILED_ON, GRADE
from geodecide.db import sql
from geodecide.formats.reading.cells import LINE
from geodecide.formats.reading.dates import MONTHS
from geodecide.formats.reading.headers import Match
from geodecide.formats.reading.table import Table
from geodecide.formats.text import first_few, fold, words

RECENT_YEARS = 5
"""A failure this recent may not have been answered yet, and so needs a date. An older one is a past failure."""

_LINE = sql.name(LINE)
_YEAR = re.compile(r"(?<!\d)(1\d{3}|2[01]\d\d)(?:('?s)\b|[-/\u2013](\d\d?))?(?!\d)")
# This is a full date with a slip in it, such as 31/02/2020, which the user must mend.
_MISTYPED = re.compile(r"\s*\d+(st|nd|rd|th)?[-/. ]+\w+[-/., ]+\d+\s*|\s*\d{5,}\s*")
_WITH_A_DAY = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_BEFORE = {"pre", "before", "by", "prior"}
_SINCE = {"post", "after", "since", "recent", "recently", "last", "this", "today", "yesterday", "ago", "ongoing", "now"}
_NEVER = re.compile(r"(no|none|not|never|nil|n|false|0)(_(yet|known|recorded|reported|failures?|failed|history))*")
_UNKNOWN = r"(?i)\s*(unknown|unk|not (known|recorded)|\?+)\s*"
_ABOUT_YEARS = 1
_ABOUT = {"c", "ca", "circa", "about", "approx", "around"}


@dataclass(frozen=True)
class _Reading:
    day: date | None = None
    is_past_failure: bool = False


def read_vague_dates(table: Table, today: date) -> None:
    """After the cells are converted: read the texts under `built_on` and `failed_on` that are no exact date."""
    if match := table.matches.get(BUILT_ON.name):
        texts = _unread_texts(table, match)
        if readings := {text: _Reading(_first_day(text)) for text in texts}:
            _set_readings(table, match, readings)
            table.remark(
                f"'{match.header}' has no exact date in {first_few([*map(repr, readings)])}. Each counts from the start"
                " of its earliest year; with no year, the asset is always on the list."
            )
    if match := table.matches.get(FAILED_ON.name):
        found = {text: _failure(text, today) for text in _unread_texts(table, match)}
        found |= dict.fromkeys(_undated_failures(table, match), _Reading(is_past_failure=True))
        if readings := {text: reading for text, reading in found.items() if reading}:
            _set_readings(table, match, readings)
        if failures := [repr(text) for text, reading in readings.items() if reading != _Reading()]:
            table.remark(
                f"'{match.header}' has no exact date in {first_few(failures)}. A failure of the last {RECENT_YEARS}"
                f" years is dated as late as it can have been. Any other only sets {FAILED_BEFORE.name}."
            )


def _years(text: str) -> list[int]:
    """The years that a text names, with the last of a span such as 1890s, 1800s or 2013/14."""
    years = []
    for year, plural, ending in _YEAR.findall(text):
        years.append(int(year))
        if plural:
            years.append(int(year) + (99 if year.endswith("00") and int(year) < 2000 else 9))
        elif ending:
            years.append(max(int(year), int(year[: -len(ending)] + ending)))
    return years


def _first_day(text: str) -> date | None:
    """The earliest day on which an asset may have been built; None if there is no such limit."""
    years = _years(text)
    return date(min(years), 1, 1) if years and min(years) >= 1700 and not _BEFORE & set(words(text)) else None


def _failure(text: str, today: date) -> _Reading | None:
    """What a text says of a failure. None where only its exact date will do, as when it may be happening now."""
    said, years = set(words(text)), _years(text)
    if said & _SINCE or _WITH_A_DAY.search(text):
        return None
    if not years:
        if _NEVER.fullmatch(fold(text)):
            return _Reading()
        return None if re.search(r"\d", text) else _Reading(is_past_failure=True)
    month = _last_month(text) if len(set(years)) == 1 else None
    year = max(years) + (_ABOUT_YEARS if said & _ABOUT and not month else 0)
    last = date(year, month or 12, calendar.monthrange(year, month or 12)[1])
    if last.year < today.year - RECENT_YEARS:
        return _Reading(is_past_failure=True)
    return _Reading(last) if last <= today else None


def _last_month(text: str) -> int | None:
    """The last month that a text of one year names, in words or as in 03/2024 and 2024-03."""
    named = [
        at for at, month in enumerate(MONTHS, 1) for word in words(text) if len(word) > 2 and month.startswith(word)
    ]
    numbered = re.fullmatch(r"(0?[1-9]|1[0-2])[-/.]\d{4}|\d{4}[-/.](0?[1-9]|1[0-2])", text.strip())
    return int(numbered[1] or numbered[2]) if numbered else max(named, default=None)


def _unread_texts(table: Table, match: Match) -> list[str]:
    """The distinct texts of a column that are no date, less those that are meant as one."""
    faults = f"FROM {table.problems} WHERE header = {sql.literal(match.header)} AND problem LIKE '% is not a %date.%'"
    if not table.workspace.exists(faults):
        return []
    texts = table.workspace.rows(
        f"SELECT DISTINCT {_text(match)} FROM {table.cells.table} WHERE {_LINE} IN (SELECT line {faults}) ORDER BY 1"
    )
    return [text for (text,) in texts if not _MISTYPED.fullmatch(text)]


def _undated_failures(table: Table, match: Match) -> list[str]:
    """The spellings of "unknown" in a list of failures, where only the date can be what is not known."""
    if GRADE.name in table.matches or not table.workspace.exists(f"FROM {table.name} WHERE failed_on IS NULL"):
        return []
    cells = f"FROM {table.cells.table} SEMI JOIN {table.name} USING ({_LINE})"
    if table.workspace.exists(f"{cells} WHERE coalesce(trim({_text(match)}), '') = ''"):
        return []
    is_unknown = f"regexp_full_match({_text(match)}, '{_UNKNOWN}')"
    return [text for (text,) in table.workspace.rows(f"SELECT DISTINCT {_text(match)} {cells} WHERE {is_unknown}")]


def _text(match: Match) -> str:
    return f"{sql.name(match.header)}::VARCHAR"


def _set_readings(table: Table, match: Match, readings: Mapping[str, _Reading]) -> None:
    workspace, name = table.workspace, match.column.name
    meanings = workspace.store(
        {
            "text": np.array([*readings], dtype=object),
            "day": np.array([str(reading.day or "") for reading in readings.values()], dtype=object),
            "is_past_failure": np.array([reading.is_past_failure for reading in readings.values()]),
        }
    )
    rows = workspace.create(
        "vague",
        f"SELECT cells.{_LINE}, meaning.* FROM {table.cells.table} cells JOIN {meanings} meaning"
        f" ON meaning.text = cells.{_text(match)}",
    )
    workspace.run(
        f"DELETE FROM {table.problems} WHERE header = {sql.literal(match.header)}"
        f" AND line IN (SELECT {_LINE} FROM {rows})"
    )
    says_something = "TRUE" if name == BUILT_ON.name else "new.day <> '' OR new.is_past_failure"
    original = Match(match.header, Column(f"original {name}", kind="text").optional(), declared=False)
    values = {match: "nullif(new.day, '')::DATE", original: f"CASE WHEN {says_something} THEN trim(new.text) END"}
    if any(reading.is_past_failure for reading in readings.values()):
        known = f"typed.{FAILED_BEFORE.name}" if FAILED_BEFORE.name in table.matches else "NULL"
        values[Match(match.header, FAILED_BEFORE.optional())] = (
            f"CASE WHEN new.is_past_failure THEN TRUE ELSE {known} END"
        )
    table.set_values(values, rows)
