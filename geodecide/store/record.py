"""The record at one revision: the sources that stand, their rows, and the columns that they give `assets`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import Path

from geodecide.contract.standard import ASSET_ID, ASSET_TYPE
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.store import database
from geodecide.store.register import is_shape, standard_names
from geodecide.store.revisions import Revision, mark_withdrawn
from geodecide.store.sources import (
    CLEARED,
    ID,
    LINE,
    OWN_COLUMNS,
    SOURCE,
    Source,
    SourceKind,
    id_text,
    is_undated,
    last_day_of,
)

STORED_BY = '"geodecide stored by"'
"""In `Layout.rows`, the source that first gave a row. `SOURCE` is the first that gave it and still stands."""


@dataclass(frozen=True)
class Layout:
    """The standing rows of one table of sources."""

    kind: SourceKind
    types: Mapping[str, str]
    sources: Sequence[Source]
    rows: str
    """A query in brackets."""

    @cached_property
    def filled(self) -> dict[str, str]:
        """The type of each column that has a value or clears one, by its header in lower case."""
        empty = set.intersection(*(set(source.empty) for source in self.sources)) if not self.has(CLEARED) else set()
        return {header.lower(): t for header, t in self.types.items() if header not in OWN_COLUMNS | empty}

    @property
    def has_undated(self) -> bool:
        return any(source.has_undated for source in self.sources)

    def has(self, own_column: str) -> bool:
        """Whether the layout has one of the record's own columns, such as `COMPLETED`."""
        return own_column.strip('"') in self.types

    def holds(self, header: str) -> bool:
        return header.lower() in self.filled

    def value(self, header: str, sql_type: str) -> str:
        """SQL for a row's value under a header, as `sql_type`."""
        if not self.holds(header):
            return f"NULL::{sql_type}"
        return cast(sql.name(header), self.filled[header.lower()], sql_type)

    def gives(self, header: str) -> str:
        """SQL for whether a row has a value under a header, or clears it."""
        if not self.holds(header):
            return "FALSE"
        cleared = f" OR list_contains({CLEARED}, {sql.literal(header)})" if self.has(CLEARED) else ""
        return f"({sql.name(header)} IS NOT NULL{cleared})"

    def of_source(self, attribute: str) -> str:
        """SQL for a date of each row's source."""
        by_number: dict[int, date] = {source.number: getattr(source, attribute) for source in self.sources}
        dates = set(by_number.values())
        if len(dates) == 1:
            return sql.literal(dates.pop())
        return f"[{sql.literals(map(by_number.get, range(1, max(by_number) + 1)))}][{SOURCE}]"


@dataclass(frozen=True)
class Record:
    workspace: Workspace
    path: Path
    revisions: Sequence[Revision] = ()
    """Up to the one at which the record is read."""
    all_sources: Sequence[Source] = ()
    """Those of withdrawn and of later revisions too."""

    @property
    def revision(self) -> int:
        return self.revisions[-1].number if self.revisions else 0

    @property
    def next_source(self) -> int:
        return len(self.all_sources) + 1

    @cached_property
    def standing(self) -> frozenset[int]:
        return frozenset(r.number for r in mark_withdrawn(self.revisions) if r.withdrawn_by is None)

    @cached_property
    def sources(self) -> list[Source]:
        return [source for source in self.all_sources if source.revision in self.standing]

    @property
    def last_day(self) -> date:
        """The latest date of any event."""
        return max((source.last_day for source in self.sources if source.last_day), default=date.min)

    @property
    def first_dated(self) -> int:
        """The number of the first source that has an event, or else one past the last."""
        return min((source.number for source in self.sources if source.last_day), default=self.next_source)

    @property
    def first_known_on(self) -> date:
        """The day on which the record began. What it held by that night stands in for all earlier days."""
        return min((source.known_on for source in self.sources), default=date.max)

    @property
    def has_one_row_each(self) -> bool:
        """Whether no asset has rows to choose between, as after a first import."""
        return len(self.sources) == 1 and self.sources[0].kind == "file" and self.sources[0].one_row_each

    @property
    def has_corrections(self) -> bool:
        """Whether any row was given by hand, with `record` or with SQL."""
        return any(source.kind != "file" for source in self.sources)

    def at(self, revision: int) -> Record:
        return replace(self, revisions=[r for r in self.revisions if r.number <= revision])

    def including(self, *added: Revision | Source) -> Record:
        """The record with further revisions and sources."""
        revisions = [*self.revisions, *(item for item in added if isinstance(item, Revision))]
        sources = [*self.all_sources, *(item for item in added if isinstance(item, Source))]
        return replace(self, revisions=revisions, all_sources=sources)

    @cached_property
    def layouts(self) -> list[Layout]:
        by_table: dict[str, list[Source]] = {}
        for source in self.sources:
            by_table.setdefault(source.table, []).append(source)
        return [
            Layout(sources[0].kind, self.workspace.types(table), sources, self._standing_rows(table, sources))
            for table, sources in by_table.items()
        ]

    @cached_property
    def types(self) -> dict[str, str]:
        """The columns of `assets`: each header, with a type that holds every value that was given under it."""
        columns: dict[str, tuple[str, str, bool]] = {}  # header, type and whether it has values, by lower-case header
        types_of = {source.number: layout.types for layout in self.layouts for source in layout.sources}
        dropped: set[str] = set()
        for source in self.sources:
            dropped |= {header.lower() for header in source.dropped}
            columns = {key: column for key, column in columns.items() if column[0] not in source.dropped}
            for header, sql_type in types_of[source.number].items():
                key, filled = header.lower(), header not in source.empty
                if header in OWN_COLUMNS or (key in dropped and key not in columns and _only_repeats(source)):
                    continue
                if source.kind == "sql" or key not in columns:
                    columns[key] = header, sql_type, filled or source.kind == "sql"
                elif filled:
                    known_as, known_type, has_values = columns[key]
                    columns[key] = known_as, _wider(known_type, sql_type) if has_values else sql_type, True
        types = {header: sql_type for header, sql_type, _ in columns.values()}
        headers = {name: header for header, name in standard_names(self.path, types).items()}
        identifier = headers.get(ASSET_ID.name)
        if identifier and types[identifier] != "VARCHAR" and not self._ids_fit(types[identifier]):
            types[identifier] = "VARCHAR"
        return {name: "VARCHAR" for name in (ASSET_ID.name, ASSET_TYPE.name) if name not in headers} | types

    @cached_property
    def names(self) -> dict[str, str]:
        """The standard name of each header that has one."""
        return standard_names(self.path, self.types)

    def header(self, name: str) -> str | None:
        """The header under which a standard column is stored."""
        return next((header for header, known in self.names.items() if known == name), None)

    @property
    def id_header(self) -> str:
        return self.header(ASSET_ID.name) or ASSET_ID.name

    def stage(self, kind: SourceKind, name: str, rows: str, names: Mapping[str, str], today: date) -> Source:
        """Describe the query `rows`, which has a layout's columns but `SOURCE`, as the last revision's next source."""
        table = f"(SELECT {self.next_source} AS {SOURCE}, * FROM ({rows}))"
        types = self.workspace.types(table)
        headers = [header for header in types if header not in OWN_COLUMNS]
        counts = "".join(f", count({sql.name(header)})" for header in headers)
        ((last_day, has_undated, stored, assets, *filled),) = self.workspace.rows(
            f"SELECT max({last_day_of(types)}), bool_or({is_undated(types, names)}), count(*), count(DISTINCT {ID})"
            f"{counts} FROM {table}"
        )
        empty = [header for header, values in zip(headers, filled, strict=True) if not values]
        one_row_each = stored == assets
        return Source(
            self.next_source, self.revision, kind, name, table, today, today, last_day, bool(has_undated),
            one_row_each, stored, empty,
        )  # fmt: skip

    def _ids_fit(self, sql_type: str) -> bool:
        """Whether a column that SQL made for numbers can hold every id, which 007 or A1 it could not."""
        written = id_text(cast(ID, "VARCHAR", sql_type), sql_type)
        given = [layout for layout in self.layouts if layout.kind != "sql"]
        return not any(
            self.workspace.exists(f"FROM {layout.rows} WHERE {written} IS DISTINCT FROM {ID}") for layout in given
        )

    def _standing_rows(self, table: str, sources: Sequence[Source]) -> str:
        numbers = {source.number for source in sources}
        stored = {source.number for source in self.all_sources if source.table == table and source.stored}
        own = f"SELECT *, {SOURCE} AS {STORED_BY} FROM {table}"
        if not stored <= numbers:
            own += f" WHERE {SOURCE} IN ({_listed(numbers)})"
        withdrawn = {number for source in sources for number in source.repeats} - numbers
        if not withdrawn:
            return f"({own})"
        # A row outlives the undo of the import that stored it, if a later import gave it too.
        heirs = (
            "SELECT repeated, line, min(source) AS heir FROM"
            " (SELECT *, unnest(range(first_line, last_line + 1)) AS line"
            f" FROM {database.REPEATS} WHERE source IN ({_listed(numbers)}) AND repeated IN ({_listed(withdrawn)}))"
            " GROUP BY ALL"
        )
        return (
            f"({own} UNION ALL SELECT stored.* REPLACE (heirs.heir AS {SOURCE}), heirs.repeated FROM {table} stored"
            f" JOIN ({heirs}) heirs ON heirs.repeated = stored.{SOURCE} AND heirs.line = stored.{LINE})"
        )


def cast(value: str, from_type: str, to_type: str) -> str:
    """SQL for a value in another column's type. As text it reads as it was typed."""
    if from_type == to_type:
        return value
    if to_type == "VARCHAR":
        return sql.as_text(value, sql.kind_of(from_type))
    if to_type == "BLOB":
        return f"st_aswkb({value})" if is_shape(from_type) else "NULL::BLOB"
    return f"try_cast({value}{'::VARCHAR' if from_type == 'FLOAT' else ''} AS {to_type})"


def _wider(stored: str, incoming: str) -> str:
    kind = sql.kind_of(stored)
    if stored == incoming or kind == sql.kind_of(incoming) == "date":
        return stored
    if "BLOB" in (stored, incoming):
        return "BLOB"
    return "DOUBLE" if kind == sql.kind_of(incoming) == "number" else "VARCHAR"


def _only_repeats(source: Source) -> bool:
    return source.kind == "file" and not source.stored


def _listed(numbers: Iterable[int]) -> str:
    return ", ".join(str(int(number)) for number in sorted(numbers))
