"""For a plugin's own commands: the record's assets, inspections, works and failures, as they were known on a day."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from geodecide.api.tables import Rows
from geodecide.contract.columns import Column
from geodecide.contract.standard import ASSET_ID
from geodecide.db import sql
from geodecide.db.keys import column_key
from geodecide.db.workspace import Workspace, registered
from geodecide.engine.request import Request
from geodecide.host.columns import as_category, fetch
from geodecide.host.registry import load_plugins
from geodecide.store import database
from geodecide.store.events import count_event_rows, held_headers
from geodecide.store.snapshot import EventKind, Snapshot, assets_on
from geodecide.store.sources import ID

__all__ = ["ASSET", "DAY", "Record", "open_record"]

ASSET = Column("event asset", "The position of the event's asset among the record's assets")
DAY = Column("event day", "The date of the event", "date")


@dataclass(frozen=True)
class Record:
    """The record on one day, at one revision. Nothing in it is dated later. Values are coded as in a `Batch`.

    With `coded`, a text column comes as a category whose `choices` are its distinct values. That is much faster.
    `most_choices` then keeps only the commonest values, and codes the others as -1.
    """

    _workspace: Workspace
    _snapshot: Snapshot
    _retired: bool
    _ids: str | None = None
    """A table of the ids, if the record is of only some of the assets."""

    @property
    def as_of(self) -> date:
        return self._snapshot.as_of

    @property
    def revision(self) -> int:
        return self._snapshot.revision

    @property
    def synthetic(self) -> bool:
        """Whether it is the demo's network, which is made up."""
        return self._snapshot.synthetic

    @property
    def columns(self) -> dict[str, Column]:
        """Every column that the register or an event has, by name."""
        return self._snapshot.columns

    def assets(self, columns: Sequence[Column] = (), *, coded: bool = False, most_choices: int | None = None) -> Rows:
        """These columns of the assets, in order of `asset_id`."""
        wanted = {column.name: column for column in (ASSET_ID, *columns)}
        values = sql.aliased({name: sql.name(column_key(name)) for name in wanted})
        assets = f"SELECT {values} FROM ({self._snapshot.query(wanted.values(), off_list=self._retired)})"
        return self._rows(self._chosen(assets, ASSET_ID.name), columns, ASSET_ID.name, coded, most_choices)

    def only(self, rows: NDArray[np.int64]) -> Record:
        """The record of the assets at these rows of `assets`."""
        with registered(self._workspace.connection, {"position": rows}) as view:
            chosen = f"SELECT asset_id AS {ID} FROM {self._numbered} WHERE rowid IN (FROM {view})"
            return replace(self, _ids=self._workspace.create("ids", chosen))

    def recorded(self, kind: EventKind) -> set[str]:
        """The names of the columns in which events of a kind may have recorded something."""
        headers = held_headers(self._snapshot.record, kind)
        matches = {name: self._snapshot.stored_as(column) for name, column in self.columns.items()}
        return {name for name, match in matches.items() if match and match.header in headers}

    def count_rows(self, kind: EventKind) -> NDArray[np.int64]:
        """For each of the `assets`, how many rows tell of events of a kind. That is quick, and bounds their number."""
        counts = count_event_rows(self._snapshot.record, kind, self.as_of)
        query = (
            f"SELECT coalesce(counted, 0) AS counted FROM {self._numbered} numbered"
            f" LEFT JOIN ({counts}) ON {ID} = asset_id ORDER BY numbered.rowid"
        )
        return np.asarray(self._workspace.connection.execute(query).fetchnumpy()["counted"])

    def events(
        self, kind: EventKind, columns: Sequence[Column] = (), *, coded: bool = False, most_choices: int | None = None
    ) -> Rows:
        """The "inspections", "works" or "failures" of those assets, in order of asset and date.

        `values[ASSET.name]` is each event's row in `assets`, as an integer, and `values[DAY.name]` its date.
        The other columns have only what the event itself recorded.
        """
        numbered, order = self._numbered, f"{sql.name(ASSET.name)}, {sql.name(DAY.name)}"
        with self._workspace.temporary_tables():
            query = (
                f"SELECT events.*, events.day AS {sql.name(DAY.name)}, numbered.rowid AS {sql.name(ASSET.name)}"
                f" FROM ({self._snapshot.events(kind, columns, self._ids)}) events JOIN {numbered} numbered"
                " USING (asset_id)"
            )
            rows = self._rows(query, [ASSET, DAY, *columns], order, coded, most_choices)
        return replace(rows, values={**rows.values, ASSET.name: rows.values[ASSET.name].astype(np.int64)})

    @cached_property
    def _numbered(self) -> str:
        """A table of the ids, whose `rowid` is each one's position."""
        identifier = sql.name(column_key(ASSET_ID.name))
        known = self._snapshot.query([ASSET_ID], off_list=self._retired)
        assets = self._workspace.create("assets", self._chosen(f"SELECT {identifier} FROM ({known})", identifier))
        self._snapshot.require_ids(assets)
        return self._workspace.create("numbered", f"SELECT {identifier} AS asset_id FROM {assets} ORDER BY 1")

    def _chosen(self, assets: str, identifier: str) -> str:
        return f"FROM ({assets}) WHERE {identifier} IN (FROM {self._ids})" if self._ids else assets

    def _rows(self, query: str, columns: Sequence[Column], order: str, coded: bool, most_choices: int | None) -> Rows:
        columns = columns or [ASSET_ID]
        table = self._workspace.create("rows", query)
        found = [self._coded(table, column, most_choices) if coded else column for column in columns]
        sources = {column.name: (sql.name(column.name), column.kind) for column in columns}
        values = fetch(self._workspace.connection, found, sources, f"FROM {table} ORDER BY {order}")
        self._workspace.drop(table)
        return Rows({column.name: column for column in found}, values)

    def _coded(self, table: str, column: Column, most_choices: int | None) -> Column:
        if most_choices and column.kind == "text":
            cell = sql.name(column.name)
            table = f"(SELECT {cell} FROM {table} GROUP BY 1 ORDER BY count({cell}) DESC, 1 LIMIT {most_choices})"
        return as_category(self._workspace.connection, table, column)


@contextmanager
def open_record(
    path: str | PathLike[str], as_of: date | str | None = None, revision: int | None = None, *, retired: bool = False
) -> Iterator[Record]:
    """The record of a database up to a day, by default today. The file is read-only until the block ends.

    It has the assets that stood on that day, and with `retired` all the others too.
    """
    request = Request.of(as_of=as_of, revision=revision)
    with Workspace() as workspace, database.reading(workspace, Path(path)):
        declared = load_plugins().columns.values()
        yield Record(workspace, assets_on(workspace, Path(path), declared, request.as_of, request.revision), retired)
