"""What was known of the assets on a day, at a revision. Every command reads the assets through this."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path

from geodecide.contract.columns import Column
from geodecide.contract.errors import InputError
from geodecide.contract.standard import ASSET_ID, BUILT_ON, CHAINAGE, GEOMETRY, RETIRED_ON, STANDARD_COLUMNS
from geodecide.db import sql
from geodecide.db.keys import column_key, name_of
from geodecide.db.workspace import Workspace
from geodecide.formats.reading.headers import Match
from geodecide.store import database
from geodecide.store.baseline import read_baseline
from geodecide.store.events import EVENT_DAY, KEY_TYPES, EventKind, events, values_and_keys
from geodecide.store.opening import START, has_old_inspections, saved_record, with_edits, with_start
from geodecide.store.record import Record, cast
from geodecide.store.register import Register, is_shape
from geodecide.store.scope import ON, Scope, assets_in
from geodecide.store.sources import EVENT_DAYS, EXISTS, ID, id_text
from geodecide.store.today import READY_KEYS

__all__ = ["EventKind", "Snapshot", "assets_on"]


@dataclass(frozen=True)
class Snapshot:
    """The assets on one day. Its queries read the attached database, so run them before it is let go."""

    register: Register
    types: Mapping[str, str]
    opened: Record
    """The record at the revision. It has no sources if the file does not keep revisions yet."""
    as_of: date
    is_current: bool
    """Whether `assets` itself holds the values of this day and revision."""
    synthetic: bool

    @property
    def revision(self) -> int:
        return self.opened.revision

    @property
    def columns(self) -> dict[str, Column]:
        return self.register.columns

    @property
    def has_geometry(self) -> bool:
        return is_shape(self.types.get(GEOMETRY, ""))

    @cached_property
    def record(self) -> Record:
        return self._record(None)

    @cached_property
    def off_list(self) -> int:
        """How many assets are left out because they were retired, or not yet built, on the day."""
        return int(self.register.workspace.value(f"SELECT count(*) FROM ({self._off_list()})")) if self._limits else 0

    def why_off_list(self, asset_id: str) -> str | None:
        """A sentence about an asset that is retired or not yet built on the day; None for any other id."""
        chosen = f"{sql.name(column_key(ASSET_ID.name))} = {sql.literal(asset_id.strip())}"
        rows = self.register.workspace.records(f"FROM ({self._off_list()}) WHERE {chosen}") if self._limits else []
        if not rows:
            return None
        built, retired = (rows[0].get(column_key(column.name)) for column in (BUILT_ON, RETIRED_ON))
        cause = f"it was retired on {retired}" if retired and retired <= self.as_of else f"its built_on is {built}"
        return f"{asset_id} is not on the list for {self.as_of}: {cause}."

    def stored_as(self, column: Column) -> Match | None:
        return self.register.stored_as(column)

    def require_ids(self, table: str) -> None:
        self.register.require_ids(table)

    def query(
        self,
        columns: Iterable[Column],
        record_keys: Iterable[str] = (),
        *,
        geometry: bool = False,
        off_list: bool = False,
    ) -> str:
        """SQL for one row for each asset on the list, shaped as `Register.query` gives it, with the `record_keys`.

        A file made with plain SQL may lack those keys. `geometry` adds each asset's WKB, under its `column_key`.
        `off_list` adds the retired and unbuilt assets.
        """
        columns = list(columns)
        if off_list:
            return self._all_assets(Scope(self.as_of), columns, record_keys, geometry)
        rows = self._all_assets(Scope(self.as_of), [*columns, *self._unasked(columns)], record_keys, geometry)
        return self._on_list(rows, columns, sql.literal(self.as_of))

    def query_on_days(self, days: str, columns: Iterable[Column], record_keys: Iterable[str] = ()) -> str:
        """The same for each row of the table `days`, which has `asset_id` and `day`. Its columns come along."""
        columns = list(columns)
        pairs = self.register.workspace.create("days", f"SELECT DISTINCT asset_id AS {ID}, day AS {ON} FROM {days}")
        rows = self._all_assets(Scope(None, pairs), [*columns, *self._unasked(columns)], record_keys, False)
        self.register.workspace.drop(pairs)
        return (
            f"SELECT days.*, known.* EXCLUDE ({ID}, {ON}) FROM {days} days JOIN ({self._on_list(rows, columns, ON)})"
            f" known ON known.{ID} = days.asset_id AND known.{ON} = days.day"
        )

    def events(self, kind: EventKind, columns: Sequence[Column] = (), ids: str | None = None) -> str:
        """SQL for the events up to the day: `asset_id`, `day`, and what each recorded under the columns' names.

        The events of retired assets are among them. `ids`, a table with the record's `ID`, keeps only those assets'.
        """
        workspace, headers = self.register.workspace, self._headers(columns)
        record = self._record(headers)
        rows = f"FROM ({events(record, kind, headers, Scope(ids=ids))})"
        if record.has_corrections:
            rows += f" SEMI JOIN (FROM ({assets_in(record, Scope())}) WHERE {EXISTS}) USING ({ID})"
        table = workspace.create("events", f"{rows} WHERE {EVENT_DAY} <= {sql.literal(self.as_of)}")
        stored = [column for column in columns if (match := self.stored_as(column)) and match.header in headers]
        converted = replace(self.register, table=table).query(stored, {"asset_id": f"cells.{ID}", "day": EVENT_DAY})
        values = {column.name: f"NULL::{sql.TYPES[column.kind]}" for column in columns}
        values |= {column.name: f"{sql.name(column_key(column.name))}::{sql.TYPES[column.kind]}" for column in stored}
        own = {"asset_id": "asset_id", "day": "day"}
        return f"SELECT {sql.aliased(own | values | own)} FROM ({converted})"

    @property
    def _limits(self) -> list[Column]:
        return [column for column in (BUILT_ON, RETIRED_ON) if self.stored_as(column)]

    @property
    def _id_header(self) -> str:
        return self.register.matches[ASSET_ID.name].header

    def _unasked(self, columns: Sequence[Column]) -> list[Column]:
        return [limit for limit in self._limits if all(limit.name != column.name for column in columns)]

    def _is_off(self, day: str) -> str:
        tests = {BUILT_ON.name: ">", RETIRED_ON.name: "<="}
        either = " OR ".join(f"{sql.name(column_key(c.name))} {tests[c.name]} {day}" for c in self._limits)
        return f"coalesce({either}, FALSE)"

    def _off_list(self) -> str:
        rows = self._all_assets(Scope(self.as_of), [ASSET_ID, *self._limits], (), False)
        return f"FROM ({rows}) WHERE {self._is_off(sql.literal(self.as_of))}"

    def _on_list(self, rows: str, columns: Sequence[Column], day: str) -> str:
        if not self._limits:
            return rows
        unasked = ", ".join(sql.name(column_key(column.name)) for column in self._unasked(columns))
        return f"SELECT * {f'EXCLUDE ({unasked})' if unasked else ''} FROM ({rows}) WHERE NOT {self._is_off(day)}"

    def _headers(self, columns: Iterable[Column]) -> list[str]:
        matches = filter(None, map(self.stored_as, columns))
        return list(dict.fromkeys(match.header for match in matches if match.header != self._id_header))

    def _record(self, headers: Sequence[str] | None) -> Record:
        return self.opened if self.opened.all_sources else with_start(self.opened, headers)

    def _latest(self, about: Mapping[str, str | None]) -> str | None:
        """A table of `ID` and today's value of each key, given with its header. None if no asset has any."""
        workspace, record = self.register.workspace, self.opened
        if not about or (record.all_sources and record.last_day == date.min):
            return None
        ready = bool(record.all_sources) and about.keys() <= set(READY_KEYS)
        if ready and record.revisions[-1].made_at:
            return database.LATEST
        # What is ready still holds for the assets that SQL has not edited.
        edited = f"(SELECT {ID} FROM {record.sources[-1].table})" if ready else None
        columns = ", ".join([ID, *map(sql.name, about)])
        with database.temporary_tables(workspace):
            known = values_and_keys(self._record([*filter(None, about.values())]), Scope(self.as_of, edited), [], about)
            others = (
                f" UNION ALL SELECT {columns} FROM {database.LATEST} ANTI JOIN {edited} USING ({ID})" if ready else ""
            )
            return workspace.create("latest", f"SELECT {columns} FROM ({known}){others}")

    def _all_assets(self, scope: Scope, columns: Sequence[Column], record_keys: Iterable[str], geometry: bool) -> str:
        """As `query`, with retired and unbuilt assets too."""
        workspace, keys = self.register.workspace, list(record_keys)
        carried = {}
        if geometry and self.has_geometry:
            carried[column_key(GEOMETRY)] = cast(f"cells.{GEOMETRY}", self.types[GEOMETRY], "BLOB")
        subjects = {key: None if key in KEY_TYPES else self.stored_as(Column(name_of(key))) for key in keys}
        about = {key: match.header if match else None for key, match in subjects.items()}
        if scope.day and self.is_current:
            if not self.opened.all_sources and not has_old_inspections(workspace):
                return self.register.query(columns, carried)
            latest = self._latest(about)
            identifier = id_text(f"cells.{sql.name(self._id_header)}", self.types[self._id_header])
            join = f"LEFT JOIN {latest} latest ON latest.{ID} = {identifier}" if latest else ""
            carried |= {
                key: _never_null(
                    key, f"latest.{sql.name(key)}" if latest and (about[key] or key in KEY_TYPES) else "NULL"
                )
                for key in keys
            }
            return self.register.query(columns, carried, join)
        headers = self._headers(columns) + ([GEOMETRY] if carried else [])
        with database.temporary_tables(workspace):
            record = self._record([*headers, *filter(None, about.values())])
            known = values_and_keys(record, scope, headers, about)
            identifier = f"{cast(ID, 'VARCHAR', self.types[self._id_header])} AS {sql.name(self._id_header)}"
            table = workspace.create("known", f"SELECT {identifier}, * FROM ({known}) WHERE {EXISTS}")
        carried |= {key: _never_null(key, f"cells.{sql.name(key)}") for key in keys}
        if not scope.day:
            carried |= {name.strip('"'): f"cells.{name}" for name in (ID, ON)}
        return replace(self.register, table=table).query(columns, carried)


def assets_on(
    workspace: Workspace, path: Path, declared: Iterable[Column], as_of: date | None = None, revision: int | None = None
) -> Snapshot:
    """The assets of the attached database on a day (by default today), at a revision (by default the last)."""
    as_of, saved = as_of or date.today(), saved_record(workspace, path)
    latest = saved if saved.revisions else saved.including(START)
    if revision is None or revision >= saved.revision:
        latest = with_edits(latest, with_geometry=False)
    if revision is not None and not 1 <= revision <= latest.revision:
        raise InputError(f"{path} has no revision {revision}: its last is {latest.revision}. See `geodecide history`.")
    record = latest.at(revision or latest.revision)
    is_latest = record.revision == latest.revision or not record.all_sources
    types = workspace.types(database.ASSETS) if is_latest else record.types
    register = Register.open(workspace, path, declared, types)
    baseline = read_baseline(workspace)
    is_current = is_latest and (not baseline or baseline.first_day <= as_of <= baseline.last_day)
    if is_current and not baseline:
        is_current = not _has_events_after(register, min(as_of, date.today()))
    elif is_current and record.revision > saved.revision:
        edit = record.sources[-1]
        is_current = as_of >= edit.known_on and (edit.last_day or date.min) <= min(as_of, date.today())
        # The metres of an edited chainage are in the record, and reach `assets` only with the next write.
        is_current &= record.header(CHAINAGE.name) not in workspace.types(edit.table)
    return Snapshot(register, types, record, as_of, is_current, "synthetic" in database.facts(workspace))


def _has_events_after(register: Register, day: date) -> bool:
    dated = [STANDARD_COLUMNS[name] for name in EVENT_DAYS if register.stored_as(STANDARD_COLUMNS[name])]
    later = " OR ".join(f"{sql.name(column_key(column.name))} > {sql.literal(day)}" for column in dated)
    return bool(dated) and register.workspace.exists(f"FROM ({register.query(dated)}) WHERE {later}")


def _never_null(key: str, value: str) -> str:
    """A key's value with its type, and an asset without works or failures as an empty list."""
    typed = f"{value}::{KEY_TYPES.get(key, 'DATE')}"
    return typed if key not in KEY_TYPES else f"CASE WHEN ({typed})[1] IS NULL THEN [] ELSE {typed} END"
