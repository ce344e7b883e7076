"""Each asset's inspections, works, failures and corrections, with where each came from."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from geodecide.db import sql
from geodecide.store.record import Layout, Record
from geodecide.store.revisions import Revision
from geodecide.store.roles import role_of
from geodecide.store.snapshot import Snapshot
from geodecide.store.sources import CLEARED, COMPLETED, EXISTS, FAILED, ID, INSPECTED, LINE, SOURCE, Source, day_of

_DAYS = {"inspection": INSPECTED, "work": COMPLETED, "failure": FAILED}


@dataclass(frozen=True)
class Entry:
    """One thing that the record holds of an asset."""

    day: date | None
    """When it happened. What the register said, and a correction, have no day."""
    kind: str
    """inspection, work, failure, register, override, correction or deletion."""
    values: Mapping[str, sql.Value]
    """What it recorded, by column, less what it only repeated. None is a value that was cleared."""
    revision: int
    source: str
    """The file; or `record`; or `SQL`."""
    recorded_on: date | None = None
    by: str | None = None
    why: str | None = None


def asset_history(snapshot: Snapshot, asset_id: str) -> list[Entry]:
    """The asset's entries up to the snapshot's day and revision, oldest first."""
    return asset_histories(snapshot, [asset_id])[asset_id]


def asset_histories(snapshot: Snapshot, asset_ids: Collection[str]) -> dict[str, list[Entry]]:
    """The same for several assets, by id."""
    record = snapshot.record
    rows: dict[str, list[_Row]] = {asset_id.strip(): [] for asset_id in asset_ids}
    for layout in record.layouts if rows else ():
        for asset_id, row in _rows(record, layout, rows):
            rows[asset_id].append(row)
    revisions = {revision.number: revision for revision in record.revisions}
    last_news = max(snapshot.as_of, record.first_known_on)
    return {asset_id: _entries(rows[asset_id.strip()], revisions, snapshot.as_of, last_news) for asset_id in asset_ids}


@dataclass(frozen=True)
class _Row:
    source: Source
    line: int
    days: Mapping[str, date]
    """By kind of event."""
    values: Mapping[str, Any]
    deletes: bool
    replaces_work: bool


def _rows(record: Record, layout: Layout, asset_ids: Collection[str]) -> Iterator[tuple[str, _Row]]:
    headers = [header for header in record.types if layout.holds(header)]
    names = [record.names.get(header, header) for header in headers]
    sources = {source.number: source for source in layout.sources}
    cells = [
        *(ID, SOURCE, LINE),
        CLEARED if layout.has(CLEARED) else "[]",
        "TRUE" if layout.kind == "file" else EXISTS,
        *(day_of(day, layout.types) for day in _DAYS.values()),
        *(_shown(layout, header, record.types[header]) for header in headers),
    ]
    query = f"SELECT {', '.join(cells)} FROM {layout.rows} WHERE {ID} IN ({sql.literals(asset_ids)})"
    for asset_id, source, line, cleared, exists, *rest in record.workspace.rows(query):
        days = {kind: day for kind, day in zip(_DAYS, rest, strict=False) if day}
        given = zip(headers, names, rest[len(_DAYS) :], strict=True)
        values = {name: value for header, name, value in given if value is not None or header in cleared}
        replaces_work = layout.kind == "record" and "work" in days and record.header("treatment") in cleared
        yield asset_id, _Row(sources[source], line, days, values, exists is False, replaces_work)


def _shown(layout: Layout, header: str, sql_type: str) -> str:
    """SQL for a value as an entry holds it."""
    value = layout.value(header, sql_type)
    if sql_type == "BLOB":
        return f"octet_length({value}) || ' bytes'"
    return f"{value}::{sql.TYPES[sql.kind_of(sql_type)]}"


def _entries(rows: list[_Row], revisions: Mapping[int, Revision], as_of: date, last_news: date) -> list[Entry]:
    """An undated entry stands after the last event that was known when it arrived."""
    placed: list[tuple[date, Entry]] = []
    repeated: dict[object, dict[str, Any]] = {}
    last_event = date.min
    for row in sorted(rows, key=lambda row: (row.source.number, sorted(row.days.values()), row.line)):
        source, revision = row.source, revisions[row.source.revision]
        for kind, day, values in _parts(row):
            topic = (kind, day, values.get("treatment")) if day else kind
            before, is_known = repeated.get(topic, {}), topic in repeated
            if source.kind == "file":
                repeated[topic] = before | values
                values = {name: value for name, value in values.items() if before.get(name) != value}
                if not values and (is_known or (not day and row.days)):
                    continue
            if row.replaces_work and kind == "work":
                earlier = (entry for _, entry in placed if (entry.kind, entry.day) == (kind, day))
                values["replaces"] = ", ".join(str(entry.values.get("treatment") or "a work") for entry in earlier)
            if (day or date.min) <= as_of and (day or source.known_on <= last_news):
                entry = Entry(
                    day, kind, values, revision.number, source.name, source.recorded_on, revision.by, revision.why
                )
                placed.append((day or last_event, entry))
        last_event = max([last_event, *(day for day in row.days.values() if day <= source.recorded_on)])
    return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]


def _parts(row: _Row) -> Iterator[tuple[str, date | None, dict[str, Any]]]:
    """One row is several entries if it has several dates, or describes the asset as well as an event."""
    undated = "deletion" if row.deletes else "register" if row.source.kind == "file" else "correction"
    parts: dict[str, dict[str, Any]] = {undated: {}, **{kind: {} for kind in row.days}}
    is_register = "asset_type" in row.values or row.source.kind == "sql"
    for name, value in row.values.items():
        role = role_of(name)
        kind = {"finding": "inspection", "work": "work", "failure": "failure"}.get(role, "")
        if role == "override":
            parts.setdefault("override", {})[name] = value
        elif kind not in row.days:
            parts[undated if kind or is_register else next(iter(row.days), undated)][name] = value
        elif not name.endswith("_on"):
            parts[kind][name] = value
    for kind, values in parts.items():
        if values or kind in row.days or len(parts) == 1:
            yield kind, row.days.get(kind), values
