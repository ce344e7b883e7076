"""The record of the attached database, with what it has not saved yet: edits made with SQL, or all that a file of
format version 1 or of plain SQL holds. Reading and the next write see the same record, since both start here."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.store import database
from geodecide.store.baseline import read_baseline
from geodecide.store.edited_chainage import with_metres
from geodecide.store.record import Record
from geodecide.store.register import standard_names
from geodecide.store.revisions import Revision, read_revisions
from geodecide.store.roles import role_of
from geodecide.store.sources import ID, INSPECTED, OWN_DAYS, read_sources
from geodecide.store.sql_edits import describe_edit, find_edit, require_distinct_ids, rows_of

START = Revision(1, None, "start", "What the database held before it kept revisions")


def saved_record(workspace: Workspace, path: Path) -> Record:
    if not database.has_record(workspace):
        return Record(workspace, path)
    return Record(workspace, path, read_revisions(workspace), read_sources(workspace))


def with_edits(record: Record, *, with_geometry: bool = True) -> Record:
    """A saved record, and any edit made with SQL since, as the revision that the next write will save."""
    baseline = read_baseline(record.workspace)
    headers = baseline.edited_headers(record.workspace, with_geometry=with_geometry) if baseline else []
    if not baseline or not headers:
        return record
    revision = Revision(record.revision + 1, None, "correction", "")
    edit = find_edit(record.including(revision), headers, baseline.day, date.today())
    if not edit:
        return record
    return record.including(replace(revision, summary=describe_edit(record, edit)), with_metres(record, edit))


def with_start(record: Record, headers: Sequence[str] | None = None) -> Record:
    """A record that has no sources, with what `assets` and any older table of inspections hold as revision 1.

    With `headers`, the result is quicker to get, and holds only for those columns.
    """
    workspace, today = record.workspace, date.today()
    require_distinct_ids(record)
    start = Record(workspace, record.path, record.revisions[:1] or [START])
    types = workspace.types(database.ASSETS)
    names = standard_names(record.path, types)
    assets = rows_of(start, database.ASSETS, today)
    if not has_old_inspections(workspace):
        start = start.including(start.stage("file", "assets", assets, names, today))
    else:
        inspections = rows_of(start, database.INSPECTIONS, today)
        start = start.including(
            start.stage("file", "assets", _never_inspected(start, assets, inspections), names, today)
        )
        start = start.including(start.stage("file", "earlier imports", inspections, names, today))
        # Version 1 did not say which values came from a later file and which from SQL. All are kept, as corrections.
        of_events = [header for header, name in names.items() if role_of(name) in OWN_DAYS]
        compared = [header for header in types if headers is None or header in (*headers, *of_events)]
        edit = find_edit(start, compared, today, today)
        start = start.including(replace(edit, name="assets")) if edit else start
    known_on = _last_import(workspace) or today
    sources = [replace(source, known_on=known_on) for source in start.all_sources]
    return Record(workspace, record.path, record.revisions or [START], sources)


def has_old_inspections(workspace: Workspace) -> bool:
    """Whether the file has format version 1's table of dated rows."""
    return not database.has_record(workspace) and database.has_table(workspace, database.INSPECTIONS)


def _last_import(workspace: Workspace) -> date | None:
    if not database.has_table(workspace, database.IMPORTS):
        return None
    day: date | None = workspace.value(f"SELECT max(imported_at)::DATE FROM {database.IMPORTS}")
    return day and min(day, date.today())


def _never_inspected(record: Record, assets: str, inspections: str) -> str:
    """The query `assets`, less every value that one of the asset's `inspections` may have put there."""
    workspace = record.workspace
    types, dated = workspace.types(database.ASSETS), workspace.types(database.INSPECTIONS)
    names = standard_names(record.path, types)
    shared = [h for h in types if h in dated and role_of(names.get(h, "")) not in ("work", "failure")]
    counts = "".join(f", count({sql.name(header)}) AS found{at}" for at, header in enumerate(shared))
    values = ", ".join(
        f"CASE WHEN coalesce(seen.found{at}, 0) = 0 THEN assets.{sql.name(header)} END AS {sql.name(header)}"
        for at, header in enumerate(shared)
    )
    if INSPECTED.strip('"') in workspace.types(f"({assets})"):
        values += f", CASE WHEN seen.{ID} IS NULL THEN assets.{INSPECTED} END AS {INSPECTED}"
    seen = f"SELECT {ID}{counts} FROM ({inspections}) GROUP BY 1"
    query = (
        f"SELECT assets.* REPLACE ({values}) FROM ({assets}) assets LEFT JOIN ({seen}) seen ON seen.{ID} = assets.{ID}"
    )
    return f"FROM {database.temporary(workspace, 'register', query)}"
