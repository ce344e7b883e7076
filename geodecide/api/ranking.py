"""For a plugin's command that makes a list of its own: the network assessed as `rank` assesses it.

with assess_network(database, options.request(), beneath=MY_RULESET) as network:
    places = network.values(["latitude", "longitude"])
    informed = network.given({FLOOD_DEPTH: depths_at(places)})
    informed.listing({"asset_id": "asset_id", "risk": "flood_risk"}, by=["flood_risk"]).write("floods.csv")
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from geodecide.api.tables import Rows
from geodecide.contract.columns import Array, Column
from geodecide.contract.standard import ASSET_ID
from geodecide.db import sql
from geodecide.db.keys import column_key
from geodecide.db.steps import Step
from geodecide.db.workspace import Workspace
from geodecide.engine.evaluation import Evaluation, evaluate_network, quietly
from geodecide.engine.request import RankingArguments, Request, Rulesets, read_date
from geodecide.engine.what_if import ORIGIN, reassess
from geodecide.formats.writing.results import Result
from geodecide.host.columns import as_category, decoded, fetch
from geodecide.host.registry import load_plugins
from geodecide.rules.compiler import WHERE_KEY

__all__ = ["AssessedNetwork", "Listing", "RankingArguments", "Request", "Rulesets", "assess_network", "read_date"]


@dataclass(frozen=True)
class Listing(Result):
    """Rows in order of rank, which can be exported in every format of `rank`."""

    workspace: Workspace
    _evaluation: Evaluation
    _query: str

    @property
    def query(self) -> str:
        return self._query

    @property
    def currencies(self) -> Mapping[str, str]:
        return dict.fromkeys(("risk", "consequence", "cost"), self._evaluation.method.program.currency)

    @property
    def register_columns(self) -> Sequence[str]:
        return self._evaluation.register_columns

    def register_table(self, names: Sequence[str]) -> str:
        return self._evaluation.register_table(names)

    def values(self, columns: Sequence[Column]) -> Rows:
        """These of its columns as a batch. Text comes as a category, whose choices are its distinct values."""
        return _fetch_rows(self.workspace, f"({self.query})", columns)

    def at(self, ranks: Sequence[int]) -> list[dict[str, Any]]:
        """The rows that have these ranks, as dictionaries."""
        return self.workspace.records(f"FROM ({self.query}) WHERE rank IN {[0, *map(int, ranks)]} ORDER BY rank")


@dataclass(frozen=True)
class AssessedNetwork:
    """The assets that meet the request's `where`. Every method has them in the same order.

    A name is anything that a rule could name: a rule, a model's output, or a column that the rulesets read.
    """

    _evaluation: Evaluation
    _chosen: str = "TRUE"
    """SQL for the rows of the evaluation that are among these assets."""

    @property
    def parameters(self) -> dict[str, Any]:
        """The value of each of the rulesets' parameters."""
        entries = self._evaluation.method.program.section("parameter")
        return {name: entry.value.constant for name, entry in entries.items()}

    @property
    def currency(self) -> str:
        return self._evaluation.method.program.currency

    @property
    def synthetic(self) -> bool:
        """Whether this is the demo's invented network."""
        return self._evaluation.synthetic

    @property
    def failures(self) -> list[str]:
        """Which plugins failed, and why. Empty unless the assessment is incomplete."""
        return self._evaluation.failures

    def placeholders(self, name: str) -> list[str]:
        """The parameters with no published source on which a rule rests."""
        program = self._evaluation.method.program
        return list(program.placeholders(program.meaning(name)[0]))

    def values(self, names: Sequence[str]) -> Rows:
        """These values of every asset, as a batch. Text comes as a category, whose choices are its distinct values."""
        meanings = {name: self._evaluation.method.program.meaning(name) for name in names}
        wanted = {"row": '"row"', **{name: sql.name(key) for name, (key, _) in meanings.items()}}
        table, workspace = self._evaluation.table(wanted, self._chosen, order='"row"'), self._evaluation.workspace
        rows = _fetch_rows(workspace, table, [replace(column, name=name) for name, (_, column) in meanings.items()])
        workspace.drop(table)
        return rows

    def recorded_failures(self) -> tuple[Array, Array]:
        """For each failure in the record, its asset's position among these assets, and its day since 1970.

        The position is -1 for an asset that is not among them, such as one that has been retired.
        """
        evaluation, workspace = self._evaluation, self._evaluation.workspace
        wanted = {"row": '"row"', "asset_id": sql.name(column_key(ASSET_ID.name))}
        assets = evaluation.table(wanted, self._chosen, order='"row"')
        with evaluation.snapshot() as snapshot:
            found = workspace.connection.execute(
                f"SELECT coalesce({assets}.rowid, -1) AS asset, day - DATE '1970-01-01' AS day"
                f" FROM ({snapshot.events('failures', [])}) LEFT JOIN {assets} USING (asset_id) ORDER BY ALL"
            ).fetchnumpy()
        return np.asarray(found["asset"]), np.asarray(found["day"])

    def given(self, values: Mapping[Column, Array]) -> AssessedNetwork:
        """The same assets with these values, coded as in a batch, for columns that a ruleset lists under `inputs`."""
        workspace = self._evaluation.workspace
        arrays = workspace.store({column.name: array for column, array in values.items()})
        rows = self._evaluation.table({"row": '"row"'}, self._chosen, order='"row"')
        changes = {column_key(column.name): decoded(column, sql.name(column.name)) for column in values}
        query = f'SELECT "row" AS {ORIGIN}, {sql.aliased(changes)} FROM {rows} POSITIONAL JOIN {arrays}'
        unread = {column_key(column.name): Step(f"NULL::{sql.TYPES[column.kind]}") for column in values}
        changed = reassess(replace(self._evaluation, steps={**unread, **self._evaluation.steps}), query)
        workspace.drop(rows, arrays)
        return AssessedNetwork(changed)

    def listing(self, columns: Mapping[str, str], by: Sequence[str]) -> Listing:
        """Rows to export, with a name for each column's value, in falling order of the names `by`.

        They start with `rank`, and end as a ranking does, with the day, the fingerprint and the revision.
        """
        evaluation, method = self._evaluation, self._evaluation.method
        shown = {column: sql.name(method.program.meaning(name)[0]) for column, name in columns.items()}
        keys = {f"by {at}": sql.name(method.program.meaning(name)[0]) for at, name in enumerate(by)}
        order = ", ".join([*(f"{sql.name(key)} DESC NULLS LAST" for key in keys), '"by id"'])
        wanted = {**shown, **keys, "by id": sql.name(column_key(ASSET_ID.name))}
        table = evaluation.table(wanted, self._chosen, order=order)
        return Listing(
            evaluation.workspace,
            evaluation,
            f"SELECT rowid + 1 AS rank, {', '.join(map(sql.name, columns))}, {sql.literal(method.as_of)} AS as_of,"
            f" {sql.literal(method.fingerprint)} AS fingerprint, {evaluation.revision}::BIGINT AS revision"
            f" FROM {table}",
        )

    def close(self) -> None:
        """Free the assessment, and every listing that was made from it."""
        self._evaluation.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def assess_network(
    database: Path, request: Request, *, beneath: Path | None = None, progress: Callable[[float], None] = quietly
) -> AssessedNetwork:
    """Run the assumptions and the models. Close the result, or use it in a `with` block.

    `beneath` is the plugin's own ruleset. The request's rulesets lie over it, so users can replace its rules.
    """
    if beneath is not None:
        request = replace(request, rulesets=(str(beneath), *request.rulesets))
    with Workspace().closed_on_error() as workspace:
        evaluation = evaluate_network(workspace, database, load_plugins(), request, progress)
        if request.where is None:
            return AssessedNetwork(evaluation)
        table = evaluation.table({"row": '"row"', "chosen": sql.name(WHERE_KEY)})
        return AssessedNetwork(evaluation, f'"row" IN (SELECT "row" FROM {table} WHERE chosen)')


def _fetch_rows(workspace: Workspace, table: str, columns: Sequence[Column]) -> Rows:
    coded = [as_category(workspace.connection, table, column) for column in columns]
    sources = {column.name: (sql.name(column.name), column.kind) for column in columns}
    return Rows({c.name: c for c in coded}, fetch(workspace.connection, coded, sources, f"FROM {table}"))
