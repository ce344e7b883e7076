"""Putting the record's rows in order of time, whatever the order in which they arrived.

A dated row's place is its date. An undated row's is the date of the asset's last event when the row arrived, so that
it follows all that was known then, and yields to any later inspection.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from geodecide.db import sql
from geodecide.store import database
from geodecide.store.record import Layout, Record
from geodecide.store.roles import LEADERS, Role, role_of
from geodecide.store.scope import Scope
from geodecide.store.sources import CLEARED, DAY, ID, INSPECTED, LINE, OWN_DAYS, SOURCE, day_of, is_undated, last_day_of

# A row's sequence is one integer. From its top: the place in time, how many corrections the asset had had, how bad the
# finding is, the source, and the line. The second and third are left free here, for settling the findings of one day.
_PER_DAY, PER_CORRECTION, PER_SEVERITY, _PER_SOURCE = 2**44, 2**33, 2**25, 2**6
_MOST_CORRECTIONS = _PER_DAY // PER_CORRECTION - 1
_PLACE = "coalesce(place - DATE '1699-12-31', 0)"
_ARRIVAL = f"source::BIGINT * {_PER_SOURCE} + line % {_PER_SOURCE}"


@dataclass(frozen=True)
class Group:
    """Columns that have one role and come from the same layouts, so that one pass over those rows settles all."""

    role: Role
    layouts: Sequence[Layout]
    headers: Sequence[str]

    @property
    def has_corrections(self) -> bool:
        return any(layout.kind != "file" for layout in self.layouts)

    @property
    def has_dated(self) -> bool:
        return any(source.last_day for layout in self.layouts for source in layout.sources)

    @property
    def is_plain(self) -> bool:
        """Whether one undated row for each asset gave these values, so that they hold on every day as they are."""
        (first, *others) = (source for layout in self.layouts for source in layout.sources)
        is_register = first.kind == "file" and first.one_row_each and not first.last_day
        return (
            self.role in ("lasting", "other")
            and is_register
            and not any(source.stored or source.repeats != [first.number] for source in others)
        )

    @property
    def has_undated(self) -> bool:
        return any(layout.has_undated for layout in self.layouts)


@dataclass(frozen=True)
class Timeline:
    record: Record
    scope: Scope
    types: Mapping[str, str]
    names: Mapping[str, str]
    """The standard name of each header that has one."""

    def role(self, header: str) -> Role:
        return role_of(self.names.get(header, ""))

    def whole(self, header: str) -> list[str]:
        """The headers whose values are given together with this one's, as one override or one work."""
        role = self.role(header)
        return [other for other in self.names if self.role(other) == role] if role in LEADERS else [header]

    def rows(self, group: Group) -> str:
        """A query of the group's rows, once for each day that is asked about. Its columns are:

        - `value{n}` for the nth header, and `given{n}`: whether the row gives or clears it, and is no mere repeat;
        - `day`, the date of those values, and `place`, the row's place in time;
        - `sequence`, which is higher for a later row;
        - `turn`, the same on the day: NULL if the row was not known, and negative if it can only fill a gap;
        - `by_hand`, true unless it came from a file, and `corrections`, how many such rows the asset had had;
        - `always_true`, if the row's date only orders it, and `clears_visit`, if it takes away `inspected_on`.
        """
        rows = f"SELECT *, {_PLACE} * {_PER_DAY} + {_ARRIVAL} AS sequence FROM ({self._placed(group)})"
        return f"SELECT *, {self._turn(group.role)} AS turn FROM {self.scope.days_of(rows)}"

    def _header(self, name: str | None) -> str:
        return next((header for header, known in self.names.items() if known == name), "")

    def _as_given(self, group: Group, layout: Layout) -> str:
        """A layout's rows. `statement{n}` is what tells a repeat from news, and is NULL where nothing is given."""
        leader, inspected = self._header(LEADERS.get(group.role)), day_of(INSPECTED, layout.types)
        columns = {
            "source": SOURCE,
            "line": LINE,
            "day": day_of_values(layout, group.role),
            "known_on": layout.of_source("known_on"),
            "by_hand": sql.literal(layout.kind != "file"),
            "by_sql": sql.literal(layout.kind == "sql"),
            # In a register, the last work or failure did not bring about the row's other values.
            "always_true": f"({sql.literal(layout.holds(self._header('asset_type')))} AND {inspected} IS NULL)",
            "clears_visit": f"({layout.gives(self._header('inspected_on'))} AND {inspected} IS NULL)",
        }
        files_clear = any(other.kind == "file" and other.has(CLEARED) for other in group.layouts)
        for at, header in enumerate(group.headers):
            value, given = layout.value(header, self.types[header]), layout.gives(header)
            if leader and layout.kind != "sql":
                given += f" OR {layout.gives(leader)}"
            whole = ", ".join(layout.value(other, self.types[other]) for other in self.whole(header))
            statement = f"CASE WHEN {given} THEN row({whole})::VARCHAR END" if leader or files_clear else value
            columns |= {f"value{at}": value, f"given{at}": given, f"statement{at}": statement}
        return f"SELECT {ID}, {sql.aliased(columns)} FROM {layout.rows}"

    def _placed(self, group: Group) -> str:
        rows = self.scope.assets_of(" UNION ALL ".join(self._as_given(group, layout) for layout in group.layouts))
        simple = f"SELECT *, day AS place, 0 AS corrections FROM {rows}"
        if not self._arrivals:
            return simple

        def is_news(at: int) -> str:
            differs = f"statement{at} IS DISTINCT FROM lag(statement{at} IGNORE NULLS) OVER"
            # Each inspection's findings are news. A height that it only copies must not undo a correction.
            may_copy = group.role in ("lasting", "override", "commitment") and group.has_corrections
            not_copied = f" AND (corrections = 0 OR {differs} any_day)" if may_copy else ""
            return f"given{at} AND (by_hand OR {differs} same_day{not_copied}) AS given{at}"

        return (
            f"{simple} ANTI JOIN {self._arrivals} USING ({ID}) UNION ALL BY NAME"
            f" SELECT * EXCLUDE (last_event) REPLACE ({', '.join(map(is_news, range(len(group.headers))))}),"
            " CASE WHEN by_sql THEN greatest(day, last_event) ELSE coalesce(day, last_event) END AS place"
            f" FROM {rows} JOIN {self._arrivals} USING ({ID}, source)"
            f" WINDOW same_day AS (PARTITION BY {ID}, by_hand, day ORDER BY source, line),"
            f" any_day AS (PARTITION BY {ID}, by_hand, day IS NULL ORDER BY day, source, line)"
        )

    @cached_property
    def _arrivals(self) -> str | None:
        """A table of the `last_event` and the number of `corrections` as each `source` arrived, by asset.

        It has only the assets for which the order of arrival matters: those with a correction, or with an undated
        row after a dated one. None if there are none.
        """
        record = self.record
        rows = " UNION ALL ".join(
            f"SELECT {ID}, {SOURCE} AS source, {last_day_of(layout.types)} AS day,"
            f" {is_undated(layout.types, self.names)} AS undated, {sql.literal(layout.kind != 'file')} AS by_hand,"
            f" {layout.of_source('recorded_on')} AS recorded_on FROM {layout.rows}"
            for layout in record.layouts
        )
        concerned = [f"SELECT {ID} FROM {self.scope.assets_of(rows)} WHERE by_hand"] if record.has_corrections else []
        if any(s.kind == "file" and s.has_undated and s.number > record.first_dated for s in record.sources):
            concerned.append(
                f"SELECT {ID} FROM {self.scope.assets_of(rows)} GROUP BY 1"
                " HAVING max(CASE WHEN undated THEN source END) > min(CASE WHEN day IS NOT NULL THEN source END)"
            )
        if not concerned:
            return None
        running = (
            f"SELECT {ID}, source, recorded_on, sum(bool_or(by_hand)::INTEGER) OVER so_far AS corrections,"
            " max(max(day)) OVER (so_far ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS latest"
            f" FROM ({rows}) SEMI JOIN ({' UNION ALL '.join(concerned)}) USING ({ID})"
            f" GROUP BY {ID}, source, recorded_on WINDOW so_far AS (PARTITION BY {ID} ORDER BY source)"
        )
        table = database.temporary(
            record.workspace,
            "arrivals",
            f"SELECT {ID}, source, CASE WHEN latest > recorded_on THEN recorded_on ELSE latest END AS last_event,"
            f" least(corrections, {_MOST_CORRECTIONS})::BIGINT AS corrections FROM ({running})",
        )
        return table if record.workspace.exists(f"FROM {table}") else None

    def _turn(self, role: Role) -> str:
        on = self.scope.on
        fills_gap = f"(-1 - {_PLACE}) * {_PER_DAY} + {_ARRIVAL}"  # so the earliest of the later rows comes first
        if role == "lasting":
            return f"CASE WHEN day > {on} THEN {fills_gap} ELSE sequence END"
        last_news = f"greatest({on}, {sql.literal(self.record.first_known_on)})"
        later = f"coalesce(day > {on}, coalesce(place > {on}, FALSE) OR known_on > {last_news})"
        stand_in = f"WHEN day IS NULL OR always_true THEN {fills_gap}" if role == "other" else ""
        return f"CASE WHEN NOT {later} THEN sequence {stand_in} END"


def day_of_values(layout: Layout, role: Role) -> str:
    """SQL for the date of a row's values in a role. An edit with SQL is dated only by a date that it changed."""
    if role in OWN_DAYS:
        return day_of(OWN_DAYS[role], layout.types)
    return "NULL::DATE" if layout.kind == "sql" else day_of(DAY, layout.types)
