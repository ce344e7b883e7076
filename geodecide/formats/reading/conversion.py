"""From a table's cells to values of the declared kinds, in SQL.

Plainly written numbers and dates are cast by DuckDB. Every other spelling is parsed once for each distinct text, and
looked up. Import and `rank` both convert here, so a database that users made is judged as a file is.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from geodecide.contract.columns import Column
from geodecide.contract.standard import ASSET_ID, ASSET_TYPE, FAILED_ON, RETIRED_ON
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.formats.reading import dates, parsing
from geodecide.formats.reading.aggregates import aggregate, met_by_any_row
from geodecide.formats.reading.answers import DateOrder, DecimalMark, RatioOrder
from geodecide.formats.reading.asset_types import asset_type_of
from geodecide.formats.reading.cells import Origin
from geodecide.formats.reading.decimal_marks import settle_marks
from geodecide.formats.reading.headers import Match
from geodecide.formats.reading.parsing import ColumnFormat, ParseError
from geodecide.formats.text import fold

_SPACES = sql.literal(" \t\r\n\u200b\u3000\ufeff")
_MOST_IN_A_CASE = 12  # more spellings than this go in a table


@dataclass(frozen=True)
class Conventions:
    """What is known of a table before its cells are read."""

    decimal: DecimalMark | None = None
    dates: DateOrder | None = None
    origin: Origin = "text"
    recoding: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict)
    """By column name, from what a cell says to what it means."""
    ratio: RatioOrder | None = None
    timezones: Mapping[str, str] = field(default_factory=dict)
    """By header. A moment in any other column gets its date in UTC."""
    times: bool = False
    """Whether a date keeps its time of day, as a TIMESTAMP."""


@dataclass(frozen=True)
class Conversion:
    """SQL over the table, aliased `cells`, for one column."""

    match: Match
    value: str
    """The value, before its range is checked; NULL where it is missing or cannot be read."""
    fault: str = "NULL::VARCHAR"
    """Why it cannot be read."""
    join: str = ""
    faults: frozenset[str] = frozenset()


def convert(workspace: Workspace, table: str, matches: Sequence[Match], conventions: Conventions) -> list[Conversion]:
    """How to read each of these columns of a table."""
    types, source = workspace.types(table), f"{table} cells"
    readers = [_Reader(match, types[match.header], conventions) for match in matches]
    spelt = [reader for reader in readers if not reader.is_native]
    days = {r.match: dates.is_all_digits(r.text) for r in spelt if r.match.column.kind == "date"}
    counted = met_by_any_row(workspace, source, days)
    untidy = [r.match for r in spelt if not r.may_need_parsing and _has_untidy_text(workspace, source, r)]
    readers = [replace(r, has_counts=r.match in counted, is_tidy=r.match not in untidy) for r in readers]
    odd = _having_odd_cells(workspace, source, readers)
    numbers = {r.match: r.text for r in spelt if r.match.column.kind == "number"}
    commas = {match: f"contains({text}, ',')" for match, text in numbers.items() if match in odd}
    if conventions.decimal or conventions.origin == "semicolons" or met_by_any_row(workspace, source, commas):
        marks = settle_marks(workspace, table, numbers, conventions.decimal, conventions.origin)
        readers = [replace(reader, marks=marks.get(reader.match, parsing.PLAIN)) for reader in readers]
        odd = _having_odd_cells(workspace, source, readers)
    counts = aggregate(workspace, source, {r.match: f"histogram({r.odd_spelling})" for r in readers if r.match in odd})
    return [reader.conversion(workspace, sorted(counts.get(reader.match) or ())) for reader in readers]


def in_range(value: str, column: Column) -> str:
    """SQL that is false for a value that the column cannot hold."""
    if column.kind == "date":
        return f"{value} BETWEEN DATE '1700-01-01' AND DATE '2199-12-31'"
    if column.kind != "number":
        return "TRUE"
    largest = math.nextafter(math.inf, 0)
    low, high = max(column.minimum, -largest), min(column.maximum, largest)
    return f"{value} BETWEEN {sql.literal(low)} AND {sql.literal(high)}"


@dataclass(frozen=True)
class _Reader:
    """One column of cells, and the SQL that reads it."""

    match: Match
    sql_type: str
    conventions: Conventions
    marks: ColumnFormat = parsing.PLAIN
    has_counts: bool = False
    """Whether any date is a count from 1970."""
    is_tidy: bool = False
    """Whether no text has anything to take off it, or stands for a blank."""

    @property
    def cell(self) -> str:
        return f"cells.{sql.name(self.match.header)}"

    @cached_property
    def recoding(self) -> dict[str, str | None]:
        given = self.conventions.recoding.get(self.match.column.name, {})
        return {_loose(word): meaning for word, meaning in given.items()}

    @cached_property
    def recoded_numbers(self) -> dict[float, str | None]:
        """The same by value, so that a map's 0 also finds 0.0."""
        numbers = ((_as_number(word), meaning) for word, meaning in self.recoding.items())
        return {number: meaning for number, meaning in numbers if number is not None}

    @property
    def is_native(self) -> bool:
        """Whether the cells are stored as the kind of value that is wanted."""
        same_kind = sql.kind_of(self.sql_type) == self.match.column.kind != "text"
        return same_kind and not self.recoding and not self.match.gradient

    @property
    def may_need_parsing(self) -> bool:
        return not self.is_native and (self.match.column.kind != "text" or self.plain is None)

    @cached_property
    def text(self) -> str:
        """The cell as a person would have typed it."""
        text = sql.as_text(self.cell, sql.kind_of(self.sql_type))
        if self.sql_type.startswith("DECIMAL"):
            return rf"regexp_replace({text}, '\.0+$', '')"
        if self.sql_type == "TIMESTAMP WITH TIME ZONE":
            return f"{dates.local_time(self.cell, self.zone)}::VARCHAR"
        if self.conventions.origin == "mixed" and self.match.column.kind == "text":
            # This takes off what `parsing.true_number` put on.
            return rf"regexp_replace({text}, '^({parsing.EITHER_MARK})e0(%?)$', '\1\2')"
        return text

    @property
    def zone(self) -> str | None:
        return self.conventions.timezones.get(self.match.header)

    @property
    def local_text(self) -> str:
        """A date's text, with any moment written as the local date and time."""
        return dates.as_local_text(self.text, self.zone) if self.has_counts or self.zone else self.text

    @cached_property
    def spelling(self) -> str:
        """The text that is parsed where `plain` fails."""
        return dates.without_time(self.local_text) if self.match.column.kind == "date" else self.text

    @cached_property
    def plain(self) -> str | None:
        """The value where DuckDB can read the cell unaided, else NULL. None if it can read none."""
        column, text = self.match.column, self.text
        if column.kind == "number" and not self.match.gradient:
            if self.marks.point != "decimal":
                digits = f"replace({text}, ',', '.')" if self.marks.comma == "decimal" else text
                text = f"CASE WHEN NOT contains({text}, '.') THEN {digits} END"
            number = f"try_cast({text} AS DOUBLE)"
            if self.recoded_numbers:
                number = f"CASE WHEN {number} NOT IN ({sql.literals(self.recoded_numbers)}) THEN {number} END"
            return _scaled(number, self.match.factor)
        if self.recoding or column.name == ASSET_TYPE.name:
            return None
        if column.kind == "date":
            return f"coalesce({dates.iso_date(text)}, {dates.iso_date(self.spelling)})"
        if column.kind != "text":
            return None
        return text if self.is_tidy else _tidied(text, self.blank)

    @property
    def blank(self) -> str:
        """The pattern of the texts that stand for no value."""
        return "" if self.match.column.name == ASSET_ID.name else parsing.NOT_AVAILABLE

    @property
    def is_odd(self) -> str:
        """SQL that is true of a cell that `plain` cannot read."""
        return f"{self.text} IS NOT NULL AND NOT coalesce(isfinite({self.plain}), FALSE)"

    @property
    def odd_spelling(self) -> str:
        """SQL for the spelling of such a cell, and NULL for any other."""
        return f"CASE WHEN {self.is_odd} THEN {self.spelling} END" if self.plain else self.spelling

    def conversion(self, workspace: Workspace, spellings: Sequence[str]) -> Conversion:
        column = self.match.column
        keeps_time = column.kind == "date" and self.conventions.times
        if self.is_native:
            conversion = Conversion(self.match, self._native("TIMESTAMP" if keeps_time else sql.TYPES[column.kind]))
        else:
            conversion = self._looked_up(workspace, *self._parse_all(spellings))
            if keeps_time:
                conversion = replace(conversion, value=self._with_time(conversion.value))
        if column.name == RETIRED_ON.name:  # databases write their first or last day for "not retired"
            day = conversion.value
            is_real = f"year({day}) BETWEEN 1901 AND 2199 AND {day} <> DATE '1970-01-01'"
            return replace(conversion, value=f"CASE WHEN {is_real} THEN {day} END")
        if column.name == FAILED_ON.name:  # and a spreadsheet's first day for "never"
            return replace(
                conversion, value=f"nullif(nullif({conversion.value}, DATE '1900-01-01'), DATE '1899-12-30')"
            )
        return replace(conversion, value=f"nullif({conversion.value}, 0)") if column.zero_is_unknown else conversion

    def _with_time(self, day: str) -> str:
        timestamp = f"{day} + {dates.time_of_day(self.local_text)}"
        if self.zone or self.recoding:
            return timestamp
        is_iso = " OR ".join(f"{self.text} LIKE '____-__-__{time}'" for time in ("", "___:__", "___:__:__"))
        return f"coalesce(CASE WHEN {is_iso} THEN try_cast({self.text} AS TIMESTAMP) END, {timestamp})"

    def _native(self, sql_type: str) -> str:
        cell = self.cell
        if self.sql_type == "FLOAT":  # by way of text, so that 0.1 stays 0.1
            cell += "::VARCHAR"
        elif self.sql_type == "TIMESTAMP WITH TIME ZONE":
            cell = dates.local_time(cell, self.zone)
        return _scaled(f"{cell}::{sql_type}", self.match.factor)

    def _parse_all(self, spellings: Sequence[str]) -> tuple[dict[str, sql.Value], dict[str, str]]:
        """The value of each spelling, and why each of those that cannot be read has none."""
        column_format = replace(self.marks, ratio=self.conventions.ratio, gradient=self.match.gradient)
        if self.match.column.kind == "date":
            order = self.conventions.dates or dates.only_order(map(parsing.tidy_value, spellings))
            column_format = replace(column_format, dates=order)
        values: dict[str, sql.Value] = {}
        faults: dict[str, str] = {}
        for spelling in spellings:
            try:
                values[spelling] = self._parse(spelling, column_format)
            except ParseError as fault:
                values[spelling], faults[spelling] = None, str(fault)
        return values, faults

    def _parse(self, text: str, column_format: ColumnFormat) -> sql.Value:
        column, word = self.match.column, _loose(text)
        number = _as_number(word) if self.recoding and not re.match(r"0\d", word) else None
        is_recoded = word in self.recoding or number in self.recoded_numbers
        if is_recoded:
            text = (self.recoding[word] if word in self.recoding else self.recoded_numbers[number or 0]) or ""
            column_format = ColumnFormat(ratio=column_format.ratio, gradient=column_format.gradient)
        value = parsing.parse(text, column, column_format, self.match.factor)
        if value and column.name == ASSET_TYPE.name:
            # What a map gives, or an import has stored, is final.
            return (fold(text) if is_recoded or text == fold(text) else asset_type_of(text)) or None
        return value

    def _looked_up(
        self, workspace: Workspace, values: Mapping[str, sql.Value], faults: Mapping[str, str]
    ) -> Conversion:
        match, text, plain = self.match, self.spelling, self.plain or "NULL"
        sql_type = sql.TYPES[match.column.kind]
        if not values:
            return Conversion(match, f"{plain}::{sql_type}")
        if all(spelling == value for spelling, value in values.items()):
            return Conversion(match, text)
        if len(values) <= _MOST_IN_A_CASE:

            def case(results: Mapping[str, sql.Value], otherwise: str) -> str:
                arms = " ".join(f"WHEN {sql.literal(word)} THEN {sql.literal(to)}" for word, to in results.items())
                return f"CASE {text} {arms} ELSE {otherwise} END" if results else otherwise

            value, fault = f"({case(values, plain)})::{sql_type}", f"({case(faults, 'NULL')})::VARCHAR"
            return Conversion(match, value, fault, faults=frozenset(faults.values()))
        lookup = workspace.store(
            {
                "spelling": np.array(list(values), dtype=object),
                "value": np.array(["" if value is None else str(value) for value in values.values()], dtype=object),
                "fault": np.array([faults.get(spelling, "") for spelling in values], dtype=object),
            },
            f"spelling, nullif(value, '')::{sql_type} AS value, nullif(fault, '') AS fault",
        )
        return Conversion(
            match,
            f"CASE WHEN {lookup}.spelling IS NULL THEN {plain} ELSE {lookup}.value END",
            f"{lookup}.fault",
            f"LEFT JOIN {lookup} ON {lookup}.spelling = {text}",
            frozenset(faults.values()),
        )


def _having_odd_cells(workspace: Workspace, source: str, readers: Sequence[_Reader]) -> set[Match]:
    """The columns with cells that DuckDB cannot read unaided. To show that there are none is quicker than a list."""
    parsed = [reader for reader in readers if reader.may_need_parsing]
    found = met_by_any_row(workspace, source, {reader.match: reader.is_odd for reader in parsed if reader.plain})
    return {*found, *(reader.match for reader in parsed if not reader.plain)}


def _has_untidy_text(workspace: Workspace, source: str, reader: _Reader) -> bool:
    """Most columns have few different texts, so each is tested once."""
    texts = f"(SELECT DISTINCT {reader.text} AS spelling FROM {source})"
    return bool(workspace.value(f"SELECT bool_or({_may_be_untidy('spelling', reader.blank)}) FROM {texts}"))


def _tidied(text: str, blank: str) -> str:
    """SQL for a text without what no one can see, and NULL if the rest is the pattern `blank`."""
    visible = f"trim(nfc_normalize(replace(replace({text}, chr(160), ' '), chr(0), '')), {_SPACES})"
    # The apostrophe that an export put before a would-be formula is not part of the text.
    tidy = f"regexp_replace({visible}, '^''([-=+@])', '\\1')"
    return (
        f"CASE WHEN NOT {_may_be_untidy(text, blank)} THEN {text}"
        f" WHEN NOT regexp_full_match({tidy}, '{blank}') THEN {tidy} END"
    )


def _may_be_untidy(text: str, blank: str) -> str:
    """SQL for a quick test that clears nearly every cell."""
    return f"regexp_matches({text}, {sql.literal(f'^[^0-9A-Za-z]|[^ -~]| $|^(?:{blank})$')})"


def _scaled(value: str, factor: float) -> str:
    return value if factor == 1 else f"({value} * {sql.literal(factor)})"


def _loose(text: str) -> str:
    return " ".join(text.casefold().split())


def _as_number(word: str) -> float | None:
    is_number = re.fullmatch(r"[-+]?\d+([.]\d*|,\d\d?)?(e0)?", word)
    return float(word.replace(",", ".")) if is_number else None
