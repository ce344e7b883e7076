"""Keeping `assets` at today's values, with the dates and events that a ranking asks for ready beside it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

from geodecide.db import sql
from geodecide.db.keys import FAILURES_KEY, WORKS_KEY, found_key, name_of, since_key
from geodecide.store import database
from geodecide.store.database import ASSETS, LATEST
from geodecide.store.events import KEY_TYPES, values_and_keys
from geodecide.store.record import Record, cast
from geodecide.store.roles import COMMITTED
from geodecide.store.scope import ARRIVAL, Scope, assets_in
from geodecide.store.sources import EXISTS, ID, id_text

READY_KEYS = (
    *map(found_key, ("grade", "drainage", "moving", "committed", "friction_angle")),
    since_key("grade"),
    WORKS_KEY,
    FAILURES_KEY,
)
"""The columns of `LATEST`. A ruleset that asks for any other key is answered by a walk through the record.
A list with nothing in it is stored as [NULL], since DuckDB 1.0 cannot read a column of lists that are all empty."""

_FEW_HEADERS = 12


@dataclass(frozen=True)
class Differences:
    """What a write did to `assets`."""

    added: int = 0
    removed: int = 0
    table: str = ""
    """`ID`, with `before{n}` and `after{n}` for the nth of `headers`, for each asset that stayed and changed."""
    headers: Sequence[str] = ()
    counts: Sequence[int] = ()
    """How many values changed under each header."""

    @property
    def changed(self) -> dict[str, int]:
        return {header: number for header, number in zip(self.headers, self.counts, strict=True) if number}


def bring_up_to_date(record: Record, today: date, ids: str | None, headers: Sequence[str]) -> Differences:
    """Work out again the values under `headers` for the assets in the table `ids`, or for all, and store them."""
    workspace = record.workspace
    keys = ", ".join(f"{sql.name(key)} {KEY_TYPES.get(key, 'DATE')}" for key in READY_KEYS)
    workspace.run(f"CREATE TABLE IF NOT EXISTS {LATEST} ({ID} VARCHAR, {keys})")
    if not database.has_table(workspace, ASSETS):
        columns = ", ".join(f"{sql.name(header)} {sql_type}" for header, sql_type in record.types.items())
        workspace.run(f"CREATE TABLE {ASSETS} ({columns})")
        return Differences(_add(record, Scope(today)))
    computed = _computed(record)
    _reshape(record)  # first, since DuckDB cannot alter a table whose rows the transaction has changed
    scope = Scope(today, ids, all_exist=bool(ids) and not (record.has_corrections or record.revisions[-1].withdraws))
    members = database.temporary(workspace, "members", f"FROM ({assets_in(record, scope)}) WHERE {EXISTS}")
    stored = f"(SELECT {stored_id(record)} AS {ID} FROM {ASSETS} assets)"
    new = database.temporary(workspace, "new", f"SELECT {ID} FROM {members} ANTI JOIN {stored} USING ({ID})")
    staying = database.temporary(workspace, "staying", f"SELECT {ID} FROM {members} ANTI JOIN {new} USING ({ID})")
    gone = f"SELECT {ID} FROM {scope.assets_of(stored)} ANTI JOIN {members} USING ({ID})"
    removal = f"DELETE FROM {ASSETS} assets WHERE {stored_id(record)} IN ({gone})"
    removed = 0 if scope.all_exist else workspace.value(removal)
    if ids is None:
        workspace.run(f"DELETE FROM {LATEST}")
    elif removed:
        workspace.run(f"DELETE FROM {LATEST} WHERE {ID} NOT IN (SELECT {ID} FROM {stored})")
    headers = [header for header in headers if header not in {record.id_header, *computed}]
    is_most = workspace.value(f"SELECT 2 * count(*) > (SELECT count(*) FROM {ASSETS}) FROM {staying}")
    table, counts = _update(record, Scope(today, staying, all_exist=True, is_most=is_most), headers)
    added = _add(record, Scope(today, new), computed) if workspace.exists(f"FROM {new}") else 0
    return Differences(added, removed, table, headers, counts)


def stored_id(record: Record) -> str:
    """SQL for the `ID` of a row of the table aliased `assets`."""
    return id_text(f"assets.{sql.name(record.id_header)}", record.types[record.id_header])


def _computed(record: Record) -> set[str]:
    """The columns that a table made with SQL fills for itself, by a default or a formula, and that no file gives."""
    rows = record.workspace.rows(
        "SELECT column_name FROM duckdb_columns() WHERE (database_name, schema_name, lower(table_name))"
        " = ('network', 'main', 'assets') AND column_default IS NOT NULL"
    )
    given = [layout for layout in record.layouts if layout.kind != "sql" and record.id_header not in layout.types]
    return {header for (header,) in rows if not any(layout.holds(header) for layout in given)}


def _reshape(record: Record) -> None:
    workspace, wanted = record.workspace, record.types
    stored = workspace.types(ASSETS)
    kept = {header.lower() for header in wanted}
    changes = []
    spellings = {header.lower(): header for header in stored}
    for header, sql_type in wanted.items():
        column, known_as = sql.name(header), spellings.get(header.lower())
        if known_as is None:
            changes.append(f"ADD COLUMN {column} {sql_type}")
            continue
        if known_as != header:
            changes.append(f"RENAME COLUMN {sql.name(known_as)} TO {column}")
        if stored[known_as] != sql_type:
            changes.append(f"ALTER COLUMN {column} TYPE {sql_type} USING {cast(column, stored[known_as], sql_type)}")
    changes += [f"DROP COLUMN {sql.name(header)}" for header in stored if header.lower() not in kept]
    for change in changes:
        workspace.run(f"ALTER TABLE {ASSETS} {change}")


def _known(record: Record, scope: Scope, headers: Sequence[str], keys: Sequence[str], *, keep: bool = False) -> str:
    """A query of the scope's values under `headers`. On the way, its `keys` in `LATEST` are worked out afresh.

    With `keep`, the values are worked out once and kept in a table, which pays while there are few headers.
    """
    workspace = record.workspace
    dated = [layout for layout in record.layouts if any(source.last_day for source in layout.sources)]
    about = {key: record.header(name_of(key)) for key in keys if dated}
    # A value that no dated row gave has no date, though a commitment still has a place in time.
    about = {
        key: header if name_of(key) == COMMITTED or any(layout.holds(header or "") for layout in dated) else None
        for key, header in about.items()
    }
    known = values_and_keys(record, scope, headers, about)
    if keep and about:
        known = f"FROM {database.temporary(workspace, 'known', known)}"
    if keys:
        columns = {key: f"{'known' if key in about else 'old'}.{sql.name(key)}" for key in READY_KEYS}
        rows = f"SELECT {ID}, {sql.aliased(columns)} FROM ({known}) known LEFT JOIN {LATEST} old USING ({ID})"
        any_key = " OR ".join(f"{sql.name(key)} IS NOT NULL" for key in READY_KEYS)
        latest = database.temporary(workspace, "latest", f"FROM ({rows}) WHERE {any_key}") if dated else None
        workspace.run(f"DELETE FROM {LATEST}{f' WHERE {ID} IN (SELECT {ID} FROM {scope.ids})' if scope.ids else ''}")
        if latest:
            lists = sql.aliased({key: f"coalesce({sql.name(key)}, [NULL])" for key in KEY_TYPES})
            workspace.run(f"INSERT INTO {LATEST} SELECT * REPLACE ({lists}) FROM {latest}")
    return known


def _add(record: Record, scope: Scope, computed: Collection[str] = ()) -> int:
    identifier = record.id_header
    known = _known(record, scope, [header for header in record.types if header != identifier], READY_KEYS)
    values = {header: sql.name(header) for header in record.types if header not in computed}
    values[identifier] = cast(ID, "VARCHAR", record.types[identifier])
    order = "" if record.has_one_row_each else f"ORDER BY {ARRIVAL}"
    query = f"SELECT {sql.aliased(values)} FROM ({known}) WHERE {EXISTS} {order}"
    return int(record.workspace.value(f"INSERT INTO {ASSETS} BY NAME {query}"))


def _update(record: Record, scope: Scope, headers: Sequence[str]) -> tuple[str, list[int]]:
    """Store the values that differ. Returns the table and the counts of `Differences`."""
    workspace = record.workspace
    if not headers or not workspace.exists(f"FROM {scope.ids}"):
        return "", [0] * len(headers)
    names = {record.names.get(header) for header in headers}
    subjects = {WORKS_KEY: "completed_on", FAILURES_KEY: "failed_on"}
    keys = [key for key in READY_KEYS if subjects.get(key, name_of(key)) in names]
    known = _known(record, scope, headers, keys, keep=len(headers) <= _FEW_HEADERS)
    pairs = ", ".join(
        f"assets.{sql.name(header)} AS before{at}, known.{sql.name(header)} AS after{at}"
        for at, header in enumerate(headers)
    )
    differs = [f"before{at} IS DISTINCT FROM after{at}" for at in range(len(headers))]
    table = database.temporary(
        workspace,
        "differences",
        f"FROM (SELECT known.{ID}, {pairs} FROM ({known}) known"
        f" JOIN {ASSETS} assets ON {stored_id(record)} = known.{ID}) WHERE {' OR '.join(differs)}",
    )
    counts = list(
        workspace.rows(f"SELECT {', '.join(f'count(nullif({test}, FALSE))' for test in differs)} FROM {table}")[0]
    )
    if changes := [f"{sql.name(header)} = new.after{at}" for at, header in enumerate(headers) if counts[at]]:
        workspace.run(
            f"UPDATE {ASSETS} assets SET {', '.join(changes)} FROM {table} new WHERE {stored_id(record)} = new.{ID}"
        )
    return table, counts
