"""What a revision changed that matters to whoever manages the network."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

from geodecide.db import sql
from geodecide.formats.reading.event_details import ORIGINAL_FAILED_ON, is_detail
from geodecide.store.database import ASSETS
from geodecide.store.events import DATE_COLUMNS, EVENT_DAY, EventKind, events
from geodecide.store.record import Layout, Record
from geodecide.store.register import is_shape
from geodecide.store.revising import Writer, assets_of_change
from geodecide.store.revisions import Revision
from geodecide.store.roles import OVERRIDE, role_of, severity
from geodecide.store.scope import Scope
from geodecide.store.sources import COMPLETED, DAY, EVENT_DAYS, ID, INSPECTED, Source, day_of
from geodecide.store.today import Differences, stored_id

MOST_LISTED = 5


@dataclass(frozen=True)
class ValueChange:
    asset_id: str
    before: sql.Value
    after: sql.Value


@dataclass(frozen=True)
class ColumnChange:
    """Values of one column that changed in one way, or that were passed over."""

    column: str
    count: int
    examples: Sequence[ValueChange]
    """The first few. For a value that was passed over, `before` is the one that stays, and `after` the one given."""


@dataclass(frozen=True)
class Changes:
    """What an import, a `record` or an undo did."""

    revision: Revision
    captured: Revision | None = None
    """An edit made with SQL, which was saved first."""
    added: int = 0
    removed: int = 0
    events: dict[str, int] = field(default_factory=dict)
    """How many inspections, works and failures are new."""
    withdrawn_events: dict[str, int] = field(default_factory=dict)
    planned: int = 0
    """How many of the works are dated after today."""
    worse: Sequence[ColumnChange] = ()
    better: Sequence[ColumnChange] = ()
    changed: Sequence[ColumnChange] = ()
    """The other values of known assets that changed, less the dates and details of events."""
    replaced_corrections: Sequence[ColumnChange] = ()
    passed_over: Sequence[ColumnChange] = ()
    still_deleted: int = 0
    """How many assets the files repeat that were deleted with SQL, and stay so."""
    event_details: Mapping[str, str] = field(default_factory=dict)
    """For `record`, the name under which each value that describes the work or the failure was kept."""


def finish(writer: Writer) -> Changes:
    """Finish the open revision, and say what it changed."""
    differences, record = writer.finish(), writer.record
    unsaved = record.revisions[len(writer.saved.revisions) : -1]
    before = record.at(record.revision - 1)
    worse, better, changed = _moves(record, differences)
    corrected = record.has_corrections or before.has_corrections
    scope = Scope(writer.today, assets_of_change(before, record)) if corrected else None
    return Changes(
        record.revisions[-1],
        next((revision for revision in unsaved if revision.kind == "correction"), None),
        differences.added,
        differences.removed,
        _events_only_in(record, before, scope),
        _events_only_in(before, record, scope),
        sum(_planned(record, source) for source in writer.staged),
        worse,
        better,
        changed,
        _replaced_corrections(record, differences) if any(source.kind == "file" for source in writer.staged) else (),
        [change for source in writer.staged for change in _passed_over(record, source)],
        sum(_still_deleted(record, source) for source in writer.staged),
    )


def _listed(record: Record, header: str, rows: str, first: str = "0") -> list[ColumnChange]:
    """From a query of `ID`, `before` and `after`: one `ColumnChange`, or none. Examples are in order of `first`."""
    workspace, values = record.workspace, "NULL, NULL" if is_shape(record.types[header]) else "before, after"
    found = workspace.rows(
        f"SELECT count(*) OVER (), {ID}, {values} FROM ({rows}) ORDER BY {first} + 0, {ID} LIMIT {MOST_LISTED}"
    )
    examples = [ValueChange(*row[1:]) for row in found]
    return [ColumnChange(record.names.get(header, header), found[0][0], examples)] if found else []


def _changed(differences: Differences, header: str) -> str:
    at = differences.headers.index(header)
    pair = f"before{at} AS before, after{at} AS after"
    return f"SELECT {ID}, {pair} FROM {differences.table} WHERE before{at} IS DISTINCT FROM after{at}"


def _moves(record: Record, differences: Differences) -> tuple[list[ColumnChange], ...]:
    """The findings that got worse, those that got better, and all other changes."""
    worse, better, changed = [], [], []
    for header, number in differences.changed.items():
        name, rows = record.names.get(header, ""), _changed(differences, header)
        is_part_of_new_override = name in OVERRIDE[1:] and record.header(OVERRIDE[0]) in differences.changed
        is_of_event = name in (*EVENT_DAYS, "treatment") or is_detail(header) or header == ORIGINAL_FAILED_ON
        if is_of_event or is_part_of_new_override:
            continue
        if role_of(name) == "finding":
            before, after = (severity(name, side, record.types[header]) for side in ("before", "after"))
            step = f"CASE WHEN least({before}, {after}) > 0 THEN {after} - {before} ELSE 0 END"
            steps = f"FROM (SELECT *, {step} AS step FROM ({rows}))"
            worse += _listed(record, header, f"{steps} WHERE step > 0", f"-{after} * 10 - step")
            better += _listed(record, header, f"{steps} WHERE step < 0", "step")
            changed += _listed(record, header, f"{steps} WHERE step = 0", f"-{after}")
        elif len(changed) < 4 * MOST_LISTED or name:
            changed += _listed(record, header, rows)
        else:
            changed.append(ColumnChange(header, number, ()))
    return worse, better, changed


def _replaced_corrections(record: Record, differences: Differences) -> list[ColumnChange]:
    replaced = []
    for header in differences.changed:
        corrections = " UNION ALL ".join(
            f"SELECT {ID}, {layout.value(header, record.types[header])} AS corrected FROM {layout.rows}"
            f" WHERE {layout.gives(header)}"
            for layout in record.layouts
            if layout.kind != "file" and layout.holds(header)
        )
        if corrections and role_of(record.names.get(header, "")) not in ("finding", "work", "failure"):
            rows = (
                f"FROM ({_changed(differences, header)}) changed SEMI JOIN ({corrections}) earlier"
                f" ON earlier.{ID} = changed.{ID} AND corrected IS NOT DISTINCT FROM before"
            )
            replaced += _listed(record, header, rows)
    return replaced


def _events_only_in(record: Record, other: Record, scope: Scope | None) -> dict[str, int]:
    """How many events of each kind one state of the record has that another lacks.

    `scope` has the assets concerned, where corrections may have taken events back. Otherwise only the sources that
    the other lacks are looked at.
    """
    further = {source.table for source in record.sources if source not in other.sources}
    counts = {}
    for kind in DATE_COLUMNS:
        if scope:
            ours, theirs = (_standing_event_hashes(state, kind, scope) for state in (record, other))
        else:
            ours, theirs = _event_hashes(record, kind, further), _event_hashes(other, kind, None)
        if ours:
            lacking = f" ANTI JOIN ({theirs}) USING (event)" if theirs else ""
            counts[kind] = record.workspace.value(f"SELECT count(DISTINCT event) FROM ({ours}){lacking}")
    return {kind: number for kind, number in counts.items() if number}


def _treatment_header(record: Record, kind: EventKind) -> str:
    """The header that tells a day's events apart, which only works have."""
    return (record.header("treatment") or "") if kind == "works" else ""


def _event_hashes(record: Record, kind: EventKind, tables: Collection[str] | None) -> str:
    """A query of a number for each `event` of a kind, in these layouts or in all. Empty if none has any."""
    day = EVENT_DAYS[DATE_COLUMNS[kind]]
    return " UNION ALL ".join(
        f"SELECT hash({ID}, {day}, {layout.value(_treatment_header(record, kind), 'VARCHAR')}) AS event"
        f" FROM {layout.rows} WHERE {day} IS NOT NULL"
        for layout in record.layouts
        if layout.has(day) and (tables is None or layout.sources[0].table in tables)
    )


def _standing_event_hashes(record: Record, kind: EventKind, scope: Scope) -> str:
    """The same for the scope's assets, less the events that a correction took back or replaced."""
    header = _treatment_header(record, kind)
    treatment = f"{sql.name(header) if header else 'NULL'}::VARCHAR"
    standing = events(record, kind, [header] if header else [], scope)
    return f"SELECT hash({ID}, {EVENT_DAY}, {treatment}) AS event FROM ({standing})"


def _planned(record: Record, source: Source) -> int:
    if not source.last_day or source.last_day <= source.recorded_on:
        return 0
    later = f"{COMPLETED} > {sql.literal(source.recorded_on)}"
    return int(record.workspace.value(f"SELECT count(*) FROM {source.table} WHERE {later}"))


def _still_deleted(record: Record, source: Source) -> int:
    if source.kind != "file" or all(layout.kind != "sql" for layout in record.layouts):
        return 0
    absent = f"{source.table} given ANTI JOIN {ASSETS} assets ON {stored_id(record)} = given.{ID}"
    return int(record.workspace.value(f"SELECT count(DISTINCT {ID}) FROM {absent}"))


def _is_contested(record: Record, source: Source, header: str) -> bool:
    """Whether another source could have kept one of this one's values under a header from standing."""
    others = [
        other
        for layout in record.layouts
        if layout.holds(header)
        for other in layout.sources
        if other.number != source.number
    ]
    if source.has_undated:
        return bool(others) or not source.one_row_each
    return any(other.last_day or other.kind != "file" or other.number > record.first_dated for other in others)


def _passed_over(record: Record, source: Source) -> list[ColumnChange]:
    """The values of a staged source that were offered as today's and are not. An older inspection is just history."""
    layout = Layout(source.kind, record.workspace.types(source.table), [source], source.table)
    headers = [header for header in record.types if layout.holds(header) and _is_contested(record, source, header)]
    visit = record.header("inspected_on")
    is_latest = f"given.inspected = try_cast(assets.{sql.name(visit)} AS DATE)" if visit else "FALSE"
    tests = {}
    for at, header in enumerate(headers):
        role = role_of(record.names.get(header, ""))
        if role not in ("work", "failure"):
            undated = "given.inspected IS NULL" if role == "finding" else "given.day IS NULL"
            differs = f"given.value{at} IS NOT NULL AND given.value{at} IS DISTINCT FROM assets.{sql.name(header)}"
            tests[at] = f"({undated} OR {is_latest}) AND {differs}"
    if not tests:
        return []
    values = ", ".join(f"{layout.value(headers[at], record.types[headers[at]])} AS value{at}" for at in tests)
    days = f"{day_of(INSPECTED, layout.types)} AS inspected, {day_of(DAY, layout.types)} AS day"
    given = f"SELECT {ID}, {days}, {values} FROM {source.table}"
    both = f"({given}) given JOIN {ASSETS} assets ON {stored_id(record)} = given.{ID}"
    (found,) = record.workspace.rows(f"SELECT {', '.join(f'bool_or({test})' for test in tests.values())} FROM {both}")
    passed_over = []
    for at, test in compress(tests.items(), found):
        pair = f"assets.{sql.name(headers[at])} AS before, given.value{at} AS after"
        passed_over += _listed(record, headers[at], f"SELECT given.{ID}, {pair} FROM {both} WHERE {test}")
    return passed_over
