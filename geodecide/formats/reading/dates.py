"""Dates as people and programs write them: in Python for one spelling, and in SQL for a column's plain ones."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta

from geodecide.db import sql
from geodecide.formats.reading.answers import DateOrder

_TIME_OF_DAY = r"[ T]\d\d?:\d\d.*$"
MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_SPREADSHEET_EPOCH = date(1899, 12, 30)
# Web GIS counts milliseconds from 1970. Twelve digits that are a date and a time, as in 202401311200, are not that.
_MILLISECONDS, _SECONDS = r"-?\d{11,13}", r"1[0-8]\d{8}"
_DATE_AND_TIME = r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d"
_HAS_OFFSET = r"\d:\d\d[\d:.]* ?(Z|UTC|[-+]\d\d(:?\d\d)?)$"


def date_readings(text: str, stated: DateOrder | None = None) -> dict[DateOrder | None, date]:
    """Every date that the text could be, by the order that gives it; under None if order plays no part."""
    text = re.sub(_TIME_OF_DAY, "", text).casefold()
    parts = re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|[년월일年月日]", " ", text))
    orders: dict[DateOrder | None, list[str]] = {}
    if re.fullmatch(r"[1-7]\d{4}(\.\d+)?", text):
        return {None: _SPREADSHEET_EPOCH + timedelta(int(float(text)))}
    if re.fullmatch(r"\d{8}", text):
        orders = {None: [text[:4], text[4:6], text[6:]]}
    elif len(parts) == 3:
        first, second, third = parts
        if len(first) == 4 and first.isdigit():
            orders = {None: parts}
        elif not first.isdigit():
            orders = {None: [third, first, second]}
        elif not second.isdigit() or ("." in text and stated is None):  # with dots, the day is first
            orders = {None: [third, second, first]}
        else:
            orders = {"day-first": [third, second, first], "month-first": [third, first, second]}
            if len(third) <= 2 and ("-" in text or stated == "year-first"):
                orders["year-first"] = parts
    return {order: day for order, ymd in orders.items() if (day := _calendar_date(*ymd))}


def _calendar_date(year: str, month: str, day: str) -> date | None:
    named = [n for n, word in enumerate(MONTHS, 1) if len(month) > 2 and word.startswith(month)]
    with suppress(ValueError, OverflowError):
        full = int(year)
        if len(year) == 2:  # the latest such year that is at most ten years ahead
            full += (date.today().year + 10 - full) // 100 * 100
        if 1700 <= full < 2200:
            return date(full, named[0] if named else int(month), int(day))
    return None


def only_order(texts: Iterable[str]) -> DateOrder | None:
    """The one order in which all of a column's dates can be read, if there is just one."""
    readings = [orders.keys() for orders in map(date_readings, texts) if orders and None not in orders]
    possible = set.intersection(*map(set, readings)) if readings else set()
    return possible.pop() if len(possible) == 1 else None


def local_time(moment: str, zone: str | None) -> str:
    """SQL for what a clock in `zone`, or else in UTC, shows at a TIMESTAMPTZ. The machine's own zone plays no part."""
    if offset := re.fullmatch(r"[-+]\d\d:\d\d", zone or ""):
        return f"(timezone('UTC', {moment}) + '{offset[0].lstrip('+')}:00'::INTERVAL)"
    return f"timezone({sql.literal(zone or 'UTC')}, {moment})"


def is_all_digits(text: str) -> str:
    """SQL that is true of a count from 1970, and of a date and time that are run together."""
    return rf"CASE WHEN {text} NOT LIKE '____-%' THEN regexp_full_match({text}, '-?\d{{10,13}}') END"


def as_local_text(text: str, zone: str | None) -> str:
    """SQL that writes a count from 1970 as a date and time. With a `zone`, so it does a time that has an offset."""
    moments = {
        f"regexp_full_match({text}, '{_MILLISECONDS}')": f"to_timestamp({text}::BIGINT / 1000)",
        f"regexp_full_match({text}, '{_SECONDS}')": f"to_timestamp({text}::BIGINT)",
    }
    if zone:
        moments[f"regexp_matches({text}, '{_HAS_OFFSET}')"] = f"try_cast({text} AS TIMESTAMPTZ)"
    arms = " ".join(
        f"WHEN {test} THEN coalesce({local_time(moment, zone)}::VARCHAR, {text})" for test, moment in moments.items()
    )
    return (
        f"CASE WHEN strlen({text}) < 10 {'' if zone else f'OR contains({text}, chr(58))'} THEN {text}"
        f" WHEN regexp_full_match({text}, '{_DATE_AND_TIME}')"
        f" THEN coalesce(try_strptime({text}, '%Y%m%d%H%M')::VARCHAR, {text}) {arms} ELSE {text} END"
    )


def without_time(text: str) -> str:
    """SQL for a date's text, less any time of day."""
    return f"CASE WHEN contains({text}, ':') THEN regexp_replace({text}, '{_TIME_OF_DAY}', '') ELSE {text} END"


def iso_date(text: str) -> str:
    """SQL for the date, if the text is just like 2024-03-31; else NULL."""
    return f"CASE WHEN {text} LIKE '____-__-__' THEN try_cast({text} AS DATE) END"


def time_of_day(text: str) -> str:
    """SQL for the INTERVAL since midnight that follows a date, or that is the fraction of a spreadsheet's day."""
    clock = rf"try_cast(regexp_extract({text}, '[ T](\d\d?:\d\d(:\d\d)?)', 1) AS INTERVAL)"
    half_day = (
        rf"CASE WHEN NOT {text} ILIKE '%m%' THEN 0 WHEN regexp_matches({text}, '(?i) 12:[\d:.]+ ?a\.?m') THEN -12"
        rf" WHEN regexp_matches({text}, '(?i) (0?\d|1[01]):[\d:.]+ ?p\.?m') THEN 12 ELSE 0 END"
    )
    fraction = f"to_seconds(round(try_cast({text} AS DOUBLE) % 1 * 86400))"
    since_midnight = f"CASE WHEN contains({text}, ':') THEN {clock} + to_hours({half_day}) ELSE {fraction} END"
    return f"coalesce({since_midnight}, INTERVAL 0 SECOND)"
