"""The one walk through history: from the record's rows to each asset's values on a day.

Each column takes the value that is latest on the `timeline`. The exceptions are all here: of two findings on one
day the worse stands, an undated finding never improves on a dated one, old history imported later does not improve on
a correction or on a far newer register, and an undated value that a later inspection
gave too was not known before it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from geodecide.db import sql
from geodecide.db.keys import found_key
from geodecide.store import database
from geodecide.store.record import Record
from geodecide.store.register import standard_names
from geodecide.store.roles import Role, severity
from geodecide.store.scope import ARRIVAL, Scope, assets_in
from geodecide.store.sources import EXISTS, ID, LINE
from geodecide.store.timeline import PER_CORRECTION, PER_SEVERITY, Group, Timeline, day_of_values

# Columns are worked out a few at a time, so that time and memory grow in step with the width of the register.
_COLUMNS_AT_ONCE = 24
# No register is this far out of date, so an inspection this old does not improve on what one says.
_ANCIENT_YEARS = 10


def known_values(
    record: Record,
    scope: Scope,
    headers: Iterable[str],
    found: Mapping[str, str] | None = None,
    types: Mapping[str, str] | None = None,
) -> str:
    """A query of `scope.keys`, `EXISTS`, `ARRIVAL` and the values under `headers`.

    `found` maps headers to column names, and adds each of those values with its date, under its `found_key`.
    `types` replaces the record's own columns.
    """
    types, found = types or record.types, found or {}
    timeline = Timeline(record, scope, types, standard_names(record.path, types))
    headers = list(dict.fromkeys([*headers, *found]))
    looks_back = record.last_day > (scope.day or date.min)
    if record.has_one_row_each and not looks_back:
        return _only_rows(timeline, headers, found)
    values = {header: f"NULL::{types[header]}" for header in headers}
    values |= {found_key(name): "NULL::DATE" for name in found.values()}
    joins, groups = "", _groups(timeline, headers)
    for at, layout in enumerate(record.layouts):
        if plain := [
            header for group in groups if group.is_plain and group.layouts[0] is layout for header in group.headers
        ]:
            cells = sql.aliased({header: layout.value(header, types[header]) for header in plain})
            values |= {header: f"plain{at}.{sql.name(header)}" for header in plain}
            joins += f" LEFT JOIN (SELECT {ID}, {cells} FROM {layout.rows}) plain{at} USING ({ID})"
    for group in (group for group in groups if not group.is_plain):
        totals: dict[str, str] = {}
        results: dict[str, str] = {}
        for at, header in enumerate(group.headers):
            choice = _Choice(timeline, group, at, totals, looks_back)
            results[header] = choice.value()
            if header in found:
                results[found_key(found[header])] = choice.found()
        grouped = f"SELECT {scope.keys}, {sql.aliased(totals)} FROM ({timeline.rows(group)}) GROUP BY {scope.keys}"
        query = f"SELECT {scope.keys}, {sql.aliased(results)} FROM ({grouped})"
        table = database.temporary(record.workspace, "known", query)
        values |= {name: f"{table}.{sql.name(name)}" for name in results}
        joins += f" LEFT JOIN {table} USING ({scope.keys})"
    listed = f", {sql.aliased(values)}" if values else ""
    return f"SELECT {scope.keys}, {EXISTS}, {ARRIVAL}{listed} FROM {scope.days_of(assets_in(record, scope))}{joins}"


def _only_rows(timeline: Timeline, headers: Sequence[str], found: Mapping[str, str]) -> str:
    """The same query, where each asset has just one row."""
    scope, (layout,) = timeline.scope, timeline.record.layouts
    values = {header: layout.value(header, timeline.types[header]) for header in headers}
    for header, name in found.items():
        day = day_of_values(layout, timeline.role(header))
        values[found_key(name)] = f"CASE WHEN {layout.gives(header)} THEN {day} END"
    listed = f", {sql.aliased(values)}" if values else ""
    rows = replace(scope, is_most=False).assets_of(layout.rows) if scope.day else scope.days_of(layout.rows)
    return f"SELECT {scope.keys}, TRUE AS {EXISTS}, {LINE} AS {ARRIVAL}{listed} FROM {rows}"


def _groups(timeline: Timeline, headers: Sequence[str]) -> list[Group]:
    layouts = timeline.record.layouts
    alike: dict[tuple[Role, tuple[int, ...]], list[str]] = {}
    findings = [header for header in headers if timeline.role(header) == "finding"]  # few, and mostly given together
    for header in headers:
        whole = findings if header in findings else timeline.whole(header)
        if holders := tuple(at for at, layout in enumerate(layouts) if any(map(layout.holds, whole))):
            alike.setdefault((timeline.role(header), holders), []).append(header)
    return [
        Group(role, [layouts[at] for at in holders], members[start : start + _COLUMNS_AT_ONCE])
        for (role, holders), members in alike.items()
        for start in range(0, len(members), _COLUMNS_AT_ONCE)
    ]


@dataclass(frozen=True)
class _Choice:
    """SQL for the value that one of a group's columns takes. It names aggregates, which it adds to `totals`."""

    timeline: Timeline
    group: Group
    at: int
    totals: dict[str, str]
    looks_back: bool
    """Whether the record has events after a day that is asked about."""

    def value(self) -> str:
        chosen = self._of_latest("chosen", f"value{self.at}")
        if self._has_undated_findings:
            if self.group.has_corrections:
                chosen = f"CASE WHEN {self._correction_outlasts()} THEN {self._correction()} ELSE {chosen} END"
            return f"CASE WHEN {self._undated_finding_applies()} THEN {self._undated_finding()} ELSE {chosen} END"
        if self.group.role == "other" and self.group.has_undated and (later := self._found_later()):
            return (
                f"CASE WHEN {self._of_latest('day', 'day')} IS NULL AND {chosen} = {later} THEN NULL ELSE {chosen} END"
            )
        return chosen

    def found(self) -> str:
        """The date of the value. An undated commitment takes its place in time, so that only later work ends it."""
        if self.group.role == "finding" and not self.group.has_corrections:  # only dated rows compete
            day = self._last_found()
        else:
            day = self._of_latest("day", "place" if self.group.role == "commitment" else "day")
        found = f"CASE WHEN {day} <= {self.timeline.scope.on} THEN {day} END"
        if self.group.has_corrections:  # a correction keeps the date of what it corrects, if nothing has happened since
            place = self._of_latest("corrected", "CASE WHEN by_hand AND NOT clears_visit THEN place END")
            found = f"coalesce({found}, CASE WHEN {place} = {self._last_found()} THEN {place} END)"
        if self._has_undated_findings:
            is_undated = f"({self._undated_finding_applies()}) OR ({self._correction_outlasts()})"
            return f"CASE WHEN {is_undated} THEN NULL ELSE {found} END"
        return found

    @property
    def _has_undated_findings(self) -> bool:
        if self.group.role != "finding" or not self.group.has_undated:
            return False
        return any(layout.holds(self.group.headers[self.at]) for layout in self.group.layouts if layout.has_undated)

    @property
    def _competes(self) -> str:
        """An undated finding from a file has to pass further tests, and so is left out of the choice of the latest."""
        return f"given{self.at}{' AND (day IS NOT NULL OR by_hand)' if self.group.role == 'finding' else ''}"

    @property
    def _undated_turn(self) -> str:
        return f"CASE WHEN given{self.at} AND day IS NULL AND NOT by_hand THEN turn END"

    def _total(self, name: str, aggregate: str) -> str:
        self.totals[f"{name}{self.at}"] = aggregate
        return f"{name}{self.at}"

    def _severity(self, value: str) -> str:
        header = self.group.headers[self.at]
        return severity(self.timeline.names.get(header, ""), value, self.timeline.types[header])

    def _of_latest(self, name: str, expression: str) -> str:
        turn = "turn"
        if self.group.role in ("finding", "work"):
            turn += f" + corrections * {PER_CORRECTION} + {self._severity(f'value{self.at}')}::BIGINT * {PER_SEVERITY}"
        return self._total(name, f"arg_max_null({expression}, CASE WHEN {self._competes} THEN {turn} END)")

    def _last_found(self) -> str:
        return self._total(
            "last_found", f"max(CASE WHEN given{self.at} AND day <= {self.timeline.scope.on} THEN day END)"
        )

    def _found_later(self) -> str | None:
        """The value of the asset's very last dated row, if that is after the day."""
        if not (self.looks_back and self.group.has_dated):
            return None
        is_later = f"given{self.at} AND day > {self.timeline.scope.on} AND NOT always_true"
        return self._total("later", f"arg_max(value{self.at}, CASE WHEN {is_later} THEN sequence END)")

    def _undated_finding(self) -> str:
        return self._total("undated", f"arg_max(value{self.at}, {self._undated_turn})")

    def _undated_arrival(self) -> str:
        """The day on which the last undated finding became known."""
        days = {source.known_on for layout in self.group.layouts for source in layout.sources if source.has_undated}
        return (
            sql.literal(*days) if len(days) == 1 else self._total("arrived", f"arg_max(known_on, {self._undated_turn})")
        )

    def _undated_finding_applies(self) -> str:
        undated, chosen = self._undated_finding(), self._of_latest("chosen", f"value{self.at}")
        rival_turn = self._total("rival_turn", f"max(CASE WHEN {self._competes} THEN turn END)")
        own_turn = self._total("undated_turn", f"max({self._undated_turn})")
        is_bad_news = f"{self._last_found()} IS NULL OR {self._severity(undated)} > {self._severity(chosen)}"
        later, arrived = self._found_later() or "NULL", self._undated_arrival()
        by_hand = self._of_latest("chosen_by_hand", "by_hand") if self.group.has_corrections else "FALSE"
        rival_is_ancient = (
            f"{self._last_found()} < least({arrived}, {self.timeline.scope.on}) - to_years({_ANCIENT_YEARS})"
            f" AND {later} IS NULL AND NOT {by_hand}"
        )
        return (
            f"{undated} IS NOT NULL AND {undated} IS DISTINCT FROM {later}"
            f" AND ({rival_turn} IS NULL OR ({own_turn} > {rival_turn} OR {rival_is_ancient}) AND ({is_bad_news}))"
        )

    @property
    def _correction_turn(self) -> str:
        return f"CASE WHEN given{self.at} AND day IS NULL AND by_hand THEN turn END"

    def _correction(self) -> str:
        return self._total("correction", f"arg_max_null(value{self.at}, {self._correction_turn})")

    def _correction_outlasts(self) -> str:
        """Whether a finding that was recorded by hand is worse than a file's inspection from before that day."""
        if not self.group.has_corrections:
            return "FALSE"
        made_on = self._total(
            "made_on", f"arg_max_null(CASE WHEN NOT by_sql THEN known_on END, {self._correction_turn})"
        )
        chosen = self._of_latest("chosen", f"value{self.at}")
        return (
            f"{made_on} > {self._last_found()} AND NOT {self._of_latest('chosen_by_hand', 'by_hand')}"
            f" AND {self._severity(self._correction())} > {self._severity(chosen)}"
        )
