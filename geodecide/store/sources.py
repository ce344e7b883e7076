"""A source is the rows that one file, one `record` command or one edit with SQL gave.

Sources of one kind and with the same columns share a table, their layout. Such a table is only ever added to.
It has the columns of `assets` that the rows gave, and the ones named here.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.store import database
from geodecide.store.roles import Role, role_of

type SourceKind = Literal["file", "record", "sql"]

ID = '"geodecide id"'
SOURCE = '"geodecide source"'
LINE = '"geodecide line"'
INSPECTED = '"geodecide inspected"'
COMPLETED = '"geodecide completed"'
FAILED = '"geodecide failed"'
DAY = '"geodecide day"'
"""The date of the row's other values: that of its inspection, or else of its work or failure."""
CLEARED = '"geodecide cleared"'
"""The headers of the values that the row takes away, and '' so that DuckDB 1.0 can read the list.
A value that the row gives too is replaced, as one work's treatment is by another. Only the files that leave a chainage
unclear have this column."""
EXISTS = '"geodecide exists"'
"""True if the row adds its asset, and false if it deletes it. A file's rows all add theirs."""

EVENT_DAYS = {"inspected_on": INSPECTED, "completed_on": COMPLETED, "failed_on": FAILED}
OWN_DAYS: dict[Role, str] = {"finding": INSPECTED, "work": COMPLETED, "failure": FAILED}
"""The roles whose values only one kind of event can date."""
OWN_COLUMNS = frozenset(name.strip('"') for name in (ID, SOURCE, LINE, *EVENT_DAYS.values(), DAY, CLEARED, EXISTS))

_LAYOUT = f"{database.SCHEMA}.rows_"
_LISTS = ("empty", "dropped", "repeats")


@dataclass(frozen=True)
class Source:
    number: int
    revision: int
    kind: SourceKind
    name: str
    table: str
    """Its layout or, until it is saved, a query in brackets."""
    recorded_on: date
    known_on: date
    """The first day on which its undated values may have been known."""
    last_day: date | None
    """The latest date of any event in it."""
    has_undated: bool
    one_row_each: bool
    stored: int
    """How many of its rows are in its layout. The others repeat rows that were there."""
    empty: Sequence[str]
    """The headers under which it gave no value."""
    dropped: Sequence[str] = ()
    """The headers that it took out of `assets`."""
    repeats: Sequence[int] = ()
    """The sources whose rows it repeats."""


def layout_table(number: int) -> str:
    return f"{_LAYOUT}{int(number)}"


def read_sources(workspace: Workspace) -> list[Source]:
    """Every saved source of the attached database, in order."""
    sources = []
    for number, revision, kind, name, layout, *rest in workspace.rows(f"FROM {database.SOURCES} ORDER BY source"):
        rest[-len(_LISTS) :] = map(json.loads, rest[-len(_LISTS) :])
        sources.append(Source(number, revision, kind, name, layout_table(layout), *rest))
    return sources


def insert_source(workspace: Workspace, source: Source) -> None:
    row = {**vars(source), "table": int(source.table.removeprefix(_LAYOUT))}
    row |= {name: json.dumps(row[name]) for name in _LISTS}
    marks = ", ".join("?" * len(row))
    workspace.connection.execute(f"INSERT INTO {database.SOURCES} VALUES ({marks})", [*row.values()])


def id_text(cell: str, sql_type: str) -> str:
    """SQL for a cell of the id column of `assets`, as `ID` holds it."""
    return f"trim({sql.as_text(cell, sql.kind_of(sql_type))})"


def with_days(rows: str, dates: Mapping[str, str], today: date) -> str:
    """The query `rows` with the columns of its events' dates. `dates` has SQL for each, by standard column name.

    An inspection or failure after today, which only SQL can have put there, counts as undated. Work may be planned.
    """
    past = {name: f"CASE WHEN {day} <= {sql.literal(today)} THEN {day} END" for name, day in dates.items()}
    days = {EVENT_DAYS[name]: day if name == "completed_on" else past[name] for name, day in dates.items()}
    if others := [day for name, day in past.items() if name != "inspected_on"]:
        days[DAY] = f"coalesce({past.get('inspected_on', 'NULL')}, greatest({', '.join(others)}))"
    return f"SELECT *{''.join(f', {day} AS {column}' for column, day in days.items())} FROM ({rows})"


def day_of(column: str, types: Mapping[str, str]) -> str:
    """SQL for one of the dates of a row whose layout has these types."""
    if column.strip('"') in types:
        return column
    return day_of(INSPECTED, types) if column == DAY else "NULL::DATE"


def last_day_of(types: Mapping[str, str]) -> str:
    """SQL for the latest of a row's dates."""
    return f"greatest({', '.join(day_of(column, types) for column in EVENT_DAYS.values())})"


def is_undated(types: Mapping[str, str], names: Mapping[str, str]) -> str:
    """SQL for whether any of a row's values lacks a date. `names` has the standard name of each header."""
    lacking = [
        f"({sql.name(header)} IS NOT NULL AND {day_of(OWN_DAYS[role], types)} IS NULL)"
        for header in types
        if (role := role_of(names.get(header, ""))) in OWN_DAYS
    ]
    return f"({' OR '.join([f'{day_of(DAY, types)} IS NULL', *lacking])})"
