"""Telling which of a file's rows are about assets that the database already has."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from geodecide.contract.columns import Column
from geodecide.contract.errors import InputError, suggestion
from geodecide.contract.standard import ASSET_ID, ASSET_TYPE, GEOMETRY, LENGTH
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.formats.reading.headers import Match, column_option
from geodecide.formats.reading.table import Table
from geodecide.formats.wording import count
from geodecide.store import database
from geodecide.store.record import Record, cast
from geodecide.store.register import Register
from geodecide.store.sources import LINE, id_text
from geodecide.store.today import stored_id

type SimilarIds = Literal["same", "different"]

_MOST_SHOWN = 5


@dataclass(frozen=True)
class KnownAssets:
    """`table` has the `asset_id` and `asset_type` of the database's assets, and of those of each file so far."""

    record: Record
    table: str
    files: list[Table] = field(default_factory=list)

    @property
    def workspace(self) -> Workspace:
        return self.record.workspace

    @classmethod
    def of(cls, record: Record) -> KnownAssets:
        workspace, query = record.workspace, "SELECT '' AS asset_id, '' AS asset_type LIMIT 0"
        if database.has_table(workspace, database.ASSETS):
            identifier = id_text(sql.name(record.id_header), workspace.types(database.ASSETS)[record.id_header])
            asset_type = f"{sql.name(record.header(ASSET_TYPE.name) or '')}::VARCHAR"
            query = f"SELECT {identifier} AS asset_id, {asset_type} AS asset_type FROM {database.ASSETS}"
        return cls(record, workspace.create("known_assets", query))

    @property
    def any(self) -> bool:
        return self.workspace.exists(f"FROM {self.table}")

    def twins(self, ids: str) -> str:
        """A query of each `new` id in the query `ids` that is written nearly as a `known` one is."""
        new = f"SELECT DISTINCT asset_id AS new FROM ({ids}) ANTI JOIN {self.table} USING (asset_id)"
        alike = f"{_plainly('new')} = {_plainly('asset_id')}"
        return f"SELECT new, asset_id AS known FROM ({new}) JOIN {self.table} ON {alike}"

    def twin_of(self, asset_id: str) -> str | None:
        """A known id that is written nearly as this unknown one is."""
        twins = self.twins(f"SELECT {sql.literal(asset_id)} AS asset_id")
        twin: str | None = self.workspace.value(f"SELECT min(known) FROM ({twins})")
        return twin

    def hint(self, asset_id: str) -> str:
        """A sentence that names the known id which an unknown one may be a slip for, or nothing."""
        if twin := self.twin_of(asset_id):
            return f" Did you mean '{twin}'?"
        likeness = f"jaro_winkler_similarity(lower(asset_id), lower({sql.literal(asset_id)}))"
        return suggestion(
            asset_id, [self.workspace.value(f"SELECT arg_max(asset_id, {likeness}) FROM {self.table}") or ""]
        )

    def settle_twins(self, table: Table, answer: SimilarIds | None) -> None:
        """Ask whether 7 is the known 007, and AB-1 the known ab-1. If they are the `same`, use the known spelling."""
        unknown = f"FROM {table.name} ANTI JOIN {self.table} USING (asset_id)"
        if answer == "different" or not self.any or not self.workspace.exists(unknown):
            return
        twins = self.workspace.create("twins", self.twins(f"FROM {table.name}"))
        # An id that is close to several known ones is a question whatever the answer.
        doubtful = f"FROM {twins} {'QUALIFY count(*) OVER (PARTITION BY new) > 1' if answer else ''}"
        if pairs := self.workspace.rows(f"FROM ({doubtful}) ORDER BY ALL LIMIT {_MOST_SHOWN}"):
            total = self.workspace.value(f"SELECT count(DISTINCT new) FROM ({doubtful})")
            same = "write them as the database does" if answer else "add --similar-ids same"
            raise InputError(
                f"{table.path} has {count(total, 'new id')} that may be known ones written differently:"
                f" {', '.join(f'{new!r} and {known!r}' for new, known in pairs)}. Are they the same assets? If so,"
                f" {same}; if not, add --similar-ids different. Nothing was imported."
            )
        self.workspace.run(f"UPDATE {table.name} SET asset_id = known FROM {twins} WHERE asset_id = {twins}.new")

    def give_type(self, table: Table, asset_type: str) -> None:
        """Give the type to each row that has none, unless its asset is known to be of another."""
        if ASSET_TYPE.name not in table.matches:
            table.matches[ASSET_TYPE.name] = Match("--type", ASSET_TYPE)
            self.workspace.run(f"ALTER TABLE {table.name} ADD COLUMN asset_type VARCHAR")
        wanted = sql.literal(asset_type)
        typed = f"SELECT asset_id FROM {self.table} WHERE asset_type <> {wanted}"
        self.workspace.run(
            f"UPDATE {table.name} SET asset_type = {wanted} WHERE asset_type IS NULL AND asset_id NOT IN ({typed})"
        )

    def refuse_guessed_retyping(self, table: Table) -> None:
        """In an inspection round, a column headed "Type" must not turn walls into "routine"."""
        match = table.matches.get(ASSET_TYPE.name)
        if not match or match.header.lower() != "type":
            return
        if self.workspace.exists(
            f"FROM {table.name} new JOIN {self.table} old USING (asset_id) WHERE old.asset_type <> new.asset_type"
        ):
            raise InputError(
                f"{table.path}: the column '{match.header}' would change the type of known assets. If that is meant,"
                f" add --column asset_type={match.header}; if not, rename it, as in --column kind={match.header}."
            )

    def refuse_row_numbers(self, table: Table) -> None:
        """Ids that only count a file's rows must not overwrite the assets that another file numbered likewise."""
        if not table.better_id:
            return
        known = self.values(table.matches[table.better_id].column, "VARCHAR")
        given = cast(f"new.{sql.name(table.better_id)}", self.workspace.types(table.name)[table.better_id], "VARCHAR")
        if self.workspace.exists(
            f"FROM {table.name} new JOIN ({known}) old USING (asset_id) WHERE old.value <> {given}"
        ):
            numbers, reference = (table.matches[name].header for name in (ASSET_ID.name, table.better_id))
            raise InputError(
                f"{table.path}: '{numbers}' only numbers the rows, and would overwrite other assets that have those"
                f" ids. Give {column_option(ASSET_ID.name, reference)}, or {column_option(ASSET_ID.name, numbers)} if"
                " the ids are right. Nothing was imported."
            )

    def keep_lengths(self, table: Table) -> None:
        """A length measured on a line gives way to the one that the asset has, unless the line itself has changed."""
        if not table.measured_lengths or LENGTH.name not in table.matches or not self.any:
            return
        redrawn = (
            f"SELECT {LINE} FROM {table.name} new JOIN ({self.values(Column(GEOMETRY), 'BLOB')}) old USING (asset_id)"
            f" WHERE old.value <> new.{GEOMETRY}"
        )
        self.workspace.run(
            f"UPDATE {table.name} new SET length = NULL FROM ({self.values(LENGTH, 'DOUBLE')}) old"
            f" WHERE old.asset_id = new.asset_id AND old.value <> new.length"
            f" AND {LINE} IN (SELECT {LINE} FROM {table.measured_lengths} EXCEPT {redrawn})"
        )

    def values(self, column: Column, sql_type: str) -> str:
        """A query of each `asset_id` and `value` that the database or an earlier file has in a column."""
        return self.columns({"value": column}, sql_type)

    def columns(self, columns: Mapping[str, Column], sql_type: str = "DOUBLE") -> str:
        """The same for several columns, each under its key."""
        nothing = dict.fromkeys(columns, f"NULL::{sql_type}")
        parts = [f"(SELECT '' AS asset_id, {sql.aliased(nothing)} LIMIT 0)"]
        if database.has_table(self.workspace, database.ASSETS):
            types, values = self.workspace.types(database.ASSETS), {}
            register = Register.open(self.workspace, self.record.path, columns.values(), types)
            for key, column in columns.items():
                match = register.stored_as(column)
                if (header := match.header if match else column.name) in types:
                    scale = f" * {sql.literal(match.factor)}" if match and match.factor != 1 else ""
                    values[key] = cast(sql.name(header), types[header], sql_type) + scale
            if values:
                identifier = stored_id(self.record)
                parts.append(f"SELECT {identifier}, {sql.aliased(nothing | values)} FROM {database.ASSETS} assets")
        for file in self.files:
            types = self.workspace.types(file.name)
            given = {key: column.name for key, column in columns.items() if column.name in file.matches}
            if values := {key: cast(sql.name(name), types[name], sql_type) for key, name in given.items()}:
                parts.append(f"SELECT asset_id, {sql.aliased(nothing | values)} FROM {file.name}")
        return " UNION ALL ".join(parts)

    def learn(self, table: Table, types: str | None = None) -> tuple[int, int]:
        """Take in a file's assets, with their types from the table `types` if the file no longer has them.

        Returns how many were new, and how many known.
        """
        rows = f"{table.name} LEFT JOIN {types} USING (asset_id)" if types else table.name
        asset_type = "any_value(asset_type)" if types or ASSET_TYPE.name in table.matches else "NULL::VARCHAR"
        listed = self.workspace.create(
            "listed", f"SELECT asset_id, {asset_type} AS asset_type FROM {rows} WHERE asset_id IS NOT NULL GROUP BY 1"
        )
        self.workspace.run(
            f"UPDATE {self.table} old SET asset_type = new.asset_type FROM {listed} new"
            " WHERE old.asset_id = new.asset_id AND old.asset_type IS NULL"
        )
        added = self.workspace.value(f"INSERT INTO {self.table} FROM {listed} ANTI JOIN {self.table} USING (asset_id)")
        known = self.workspace.value(f"SELECT count(*) FROM {listed}") - added
        self.workspace.drop(listed)
        self.files.append(table)
        return added, known

    def untyped(self, table: Table) -> int:
        """How many of a file's assets have no type, here or anywhere."""
        untyped = f"(FROM {self.table} WHERE asset_type IS NULL)"
        return int(self.workspace.value(f"SELECT count(*) FROM {untyped} SEMI JOIN {table.name} USING (asset_id)"))


def _plainly(identifier: str) -> str:
    """SQL for an id less what a spreadsheet or a typist changes: letter case, separators, and padding with zeros."""
    steps = [
        (r"^(\d+)\.0+$", r"\1"),
        (r"[\s_/-]+", "-"),
        (r"(^|[^\d.])0+(\d)", r"\1\2"),
        (r"(\D)-", r"\1"),
        (r"-(\D)", r"\1"),
    ]
    text = f"lower({identifier})"
    for pattern, replacement in steps:
        text = f"regexp_replace({text}, '{pattern}', '{replacement}', 'g')"
    return text
