"""The record's dated events: inspections, completed works and failures."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Literal

from geodecide.db import sql
from geodecide.db.keys import FAILURES_KEY, WORKS_KEY, found_key, name_of, since_key
from geodecide.store import database
from geodecide.store.known_values import known_values
from geodecide.store.record import Layout, Record
from geodecide.store.roles import role_of, severity
from geodecide.store.scope import Scope
from geodecide.store.sources import CLEARED, COMPLETED, EVENT_DAYS, ID, INSPECTED, LINE, SOURCE, day_of

type EventKind = Literal["inspections", "works", "failures"]

DATE_COLUMNS: dict[EventKind, str] = {"inspections": "inspected_on", "works": "completed_on", "failures": "failed_on"}

EVENT_DAY = '"geodecide event day"'
_TREATMENT = '"geodecide treatment"'

KEY_TYPES = {WORKS_KEY: "STRUCT(treatment VARCHAR, completed_on DATE)[]", FAILURES_KEY: "DATE[]"}
"""Every other key of the record is a date."""


def events(record: Record, kind: EventKind, headers: Sequence[str], scope: Scope | None = None) -> str:
    """A query of `ID`, `EVENT_DAY`, the last `SOURCE` to speak of the event, and what it recorded under `headers`.

    Rows that give one asset and day (and for works, one treatment) are one event.
    """
    layouts = _layouts(record, kind)
    if not layouts:
        blanks = "".join(f", NULL::{record.types[header]} AS {sql.name(header)}" for header in headers)
        return f"SELECT NULL::VARCHAR AS {ID}, NULL::DATE AS {EVENT_DAY}, 0 AS {SOURCE}{blanks} LIMIT 0"
    rows = _standing(record, kind, " UNION ALL ".join(_rows(record, kind, layout, headers) for layout in layouts))
    rows = _with_replaced_treatments(record, rows) if kind == "works" else rows
    values = ""
    for at, header in enumerate(headers):
        name = record.names.get(header, "")
        turn = f"{SOURCE}::BIGINT * {2**32} + {LINE}"
        if role_of(name) == "finding":  # of two findings on one day the worse stands, unless it was corrected
            worse = severity(name, f"value{at}", record.types[header])
            turn = f"CASE WHEN by_hand THEN {2**62} + {turn} ELSE {worse} END"
        values += f", arg_max_null(value{at}, CASE WHEN given{at} THEN {turn} END) AS {sql.name(header)}"
    return (
        f"SELECT {ID}, {EVENT_DAY}, max({SOURCE}) AS {SOURCE}{values} FROM {(scope or Scope()).assets_of(rows)}"
        f" GROUP BY {ID}, {EVENT_DAY}{f', {_TREATMENT}' if kind == 'works' else ''}"
    )


def recorded_headers(record: Record, kind: EventKind) -> list[str]:
    """The headers under which events of a kind may have recorded something, less the id and the dates."""
    layouts = [layout for layout in _layouts(record, kind) if layout.kind != "sql"]
    if kind != "inspections":  # a register's other columns describe the asset, and not the work or the failure
        layouts = [layout for layout in layouts if not layout.holds(record.header("asset_type") or "")]
    return [
        header
        for header in record.types
        if (name := record.names.get(header, "")) not in ("asset_id", *DATE_COLUMNS.values())
        and (kind == "works" if name == "treatment" else any(layout.holds(header) for layout in layouts))
    ]


def held_headers(record: Record, kind: EventKind) -> list[str]:
    """The headers that are filled in any source of events of a kind. Under any other, `events` gives only nulls."""
    return [header for header in record.types if any(layout.holds(header) for layout in _layouts(record, kind))]


def count_event_rows(record: Record, kind: EventKind, last_day: date) -> str:
    """A query of `ID` and `counted`: its rows of events up to a day, with those that were repeated or taken back."""
    rows = " UNION ALL ".join(_rows(record, kind, layout, []) for layout in _layouts(record, kind))
    return (
        f"SELECT {ID}, count(*) AS counted FROM ({rows or events(record, kind, [])})"
        f" WHERE {EVENT_DAY} <= {sql.literal(last_day)} GROUP BY 1"
    )


def values_and_keys(record: Record, scope: Scope, headers: Iterable[str], keys: Mapping[str, str | None]) -> str:
    """`known_values`, with a column for each of the record's `keys`. A key about a column maps to its header."""
    about = {key: header for key, header in keys.items() if header}
    headers = list(dict.fromkeys([*headers, *about.values()]))
    query = known_values(record, scope, headers, {header: name_of(key) for key, header in about.items()})
    joins = {key: _listed(record, scope, key) for key in KEY_TYPES if key in keys}
    runs = {key: header for key, header in about.items() if key == since_key(name_of(key))}
    joins |= {key: _since(record, scope, query, key, header) for key, header in runs.items()}
    unknown = "".join(f", NULL::DATE AS {sql.name(key)}" for key in keys if key not in about and key not in joins)
    joined = "".join(f" LEFT JOIN ({rows}) USING ({scope.keys})" for rows in joins.values())
    return f"SELECT *{unknown} FROM ({query}){joined}"


def _layouts(record: Record, kind: EventKind) -> list[Layout]:
    return [layout for layout in record.layouts if layout.has(EVENT_DAYS[DATE_COLUMNS[kind]])]


def _rows(record: Record, kind: EventKind, layout: Layout, headers: Sequence[str]) -> str:
    day, treatment = EVENT_DAYS[DATE_COLUMNS[kind]], record.header("treatment") or ""
    values = {"by_hand": sql.literal(layout.kind != "file")}
    for at, header in enumerate(headers):
        own = layout.kind != "sql" or role_of(record.names.get(header, "")) in ("finding", "work")
        values[f"value{at}"] = layout.value(header, record.types[header])
        values[f"given{at}"] = layout.gives(header) if own else "FALSE"
    return (
        f"SELECT {ID}, {SOURCE}, {LINE}, {day} AS {EVENT_DAY}, {layout.value(treatment, 'VARCHAR')} AS {_TREATMENT},"
        f" {sql.aliased(values)} FROM {layout.rows} WHERE {day} IS NOT NULL"
    )


def _standing(record: Record, kind: EventKind, rows: str) -> str:
    """The rows, less the events that a correction took back by clearing their date or by putting it earlier."""
    header, day = record.header(DATE_COLUMNS[kind]) or "", EVENT_DAYS[DATE_COLUMNS[kind]]
    corrections = " UNION ALL ".join(
        f"SELECT {ID}, {SOURCE}, {day_of(day, layout.types)} AS day, {layout.of_source('recorded_on')} AS recorded_on"
        f" FROM {layout.rows} WHERE {layout.gives(header)}{'' if layout.kind == 'sql' else f' AND {day} IS NULL'}"
        for layout in _layouts(record, kind)
        if layout.kind != "file" and layout.holds(header)
    )
    if not corrections:
        return rows
    # A correction that keeps a work's date puts its own treatment in that work's place.
    later = ">=" if kind == "works" else ">"
    return (
        f"SELECT event.* FROM ({rows}) event ANTI JOIN ({corrections}) correction ON correction.{ID} = event.{ID}"
        f" AND correction.{SOURCE} > event.{SOURCE} AND event.{EVENT_DAY} <= correction.recorded_on"
        f" AND event.{EVENT_DAY} {later} coalesce(correction.day, DATE '-infinity')"
    )


def _with_replaced_treatments(record: Record, works: str) -> str:
    """The rows of works, each under the treatment that a later `record` of its day gave in place of its own."""
    header = record.header("treatment") or ""
    replacements = " UNION ALL ".join(
        f"SELECT {ID}, {SOURCE}, {COMPLETED} AS day, {layout.value(header, 'VARCHAR')} AS treatment"
        f" FROM {layout.rows} WHERE list_contains({CLEARED}, {sql.literal(header)})"
        for layout in _layouts(record, "works")
        if layout.kind == "record" and layout.holds(header)
    )
    if not replacements:
        return works
    last = (
        f"SELECT {ID}, day, max({SOURCE}) AS source, arg_max_null(treatment, {SOURCE}) AS treatment"
        f" FROM ({replacements}) GROUP BY ALL"
    )
    treatment = f"CASE WHEN new.source > event.{SOURCE} THEN new.treatment ELSE event.{_TREATMENT} END"
    return (
        f"SELECT event.* REPLACE ({treatment} AS {_TREATMENT}) FROM ({works}) event"
        f" LEFT JOIN ({last}) new ON new.{ID} = event.{ID} AND new.day = event.{EVENT_DAY}"
    )


def _listed(record: Record, scope: Scope, key: str) -> str:
    """A query of each asset's works or failures up to the day, as one list."""
    if key == FAILURES_KEY:
        rows, listed = events(record, "failures", [], scope), f"list_sort(list({EVENT_DAY}))"
    else:
        header = record.header("treatment")
        rows = events(record, "works", [header] if header else [], scope)
        treatment = f"{sql.name(header) if header else 'NULL'}::VARCHAR"
        listed = f"list_sort(list({{'completed_on': {EVENT_DAY}, 'treatment': {treatment}}}))"
    return (
        f"SELECT {scope.keys}, {listed}::{KEY_TYPES[key]} AS {sql.name(key)} FROM {scope.days_of(rows)}"
        f" WHERE {EVENT_DAY} <= {scope.on} GROUP BY {scope.keys}"
    )


def _since(record: Record, scope: Scope, values: str, key: str, header: str) -> str:
    """A query of the first day of the run of inspections that found each asset's present value."""
    found, day = sql.name(found_key(name_of(key))), INSPECTED
    seen = " UNION ALL ".join(
        f"SELECT {ID}, {day}, {layout.value(header, record.types[header])} AS seen FROM {layout.rows}"
        for layout in _layouts(record, "inspections")
        if layout.holds(header)
    )
    present = f"SELECT {scope.keys}, {sql.name(header)} AS present, {found} AS found FROM ({values})"
    if not seen or record.has_one_row_each:
        return f"SELECT {scope.keys}, found AS {sql.name(key)} FROM ({present})"
    earlier = f"{database.temporary(record.workspace, 'present', present)} JOIN ({seen}) USING ({ID})"
    broken = (
        f"SELECT {scope.keys}, max({day}) AS broken_on FROM {earlier} WHERE {day} < found AND seen <> present"
        f" GROUP BY {scope.keys}"
    )
    return (
        f"SELECT {scope.keys}, coalesce(min(CASE WHEN seen = present AND {day} < found"
        f" AND {day} > coalesce(broken_on, DATE '-infinity') THEN {day} END), any_value(found)) AS {sql.name(key)}"
        f" FROM {earlier} LEFT JOIN ({broken}) USING ({scope.keys}) GROUP BY {scope.keys}"
    )


def replace_views(record: Record) -> None:
    """Show the standing events to users' own SQL, as `geodecide.inspections`, `works` and `failures`."""
    # DuckDB 1.0 needs the schema's name. In a file that has that name too, it would be ambiguous.
    schema = "" if record.path.name.lower().startswith("geodecide.") else "geodecide."
    for kind, dated in DATE_COLUMNS.items():
        headers = recorded_headers(record, kind)
        listed = "".join(f", {sql.name(header)}" for header in headers)
        query = f"SELECT {ID} AS asset_id, {EVENT_DAY} AS {dated}{listed} FROM ({events(record, kind, headers)})"
        local = query.replace(f"FROM {database.SCHEMA}.", f"FROM {schema}")
        record.workspace.run(f"CREATE OR REPLACE VIEW {database.SCHEMA}.{kind} AS {local}")
