"""Assumptions, then models, then rules. `rank`, `explain`, `plan` and a ruleset's examples all run this."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from geodecide.contract.columns import Column
from geodecide.contract.errors import InputError, suggestion
from geodecide.contract.models import Model
from geodecide.contract.standard import ASSET_ID, ASSET_TYPE, GEOMETRY, INSPECTED_ON
from geodecide.db import sql
from geodecide.db.keys import column_key, given_key, is_column_key
from geodecide.db.steps import Step, select
from geodecide.db.workspace import Workspace, first_line
from geodecide.engine import model_outputs
from geodecide.engine.method import Method, compile_method
from geodecide.engine.request import Request
from geodecide.host.registry import Registry
from geodecide.host.running import Inputs, Sources, run_models
from geodecide.rules import interface
from geodecide.rules.lookups import classified_once
from geodecide.rules.names import AS_OF_KEY, STATUS_KEY
from geodecide.store import database
from geodecide.store.register import INVALID, INVALID_COLUMNS
from geodecide.store.snapshot import Snapshot, assets_on
from geodecide.store.states import stored_states

Progress = Callable[[float], None]

_ROW_GROUP = 122_880
_LEAST_ROWS_FOR_A_THREAD = 30_000

CRASHED_KEY = "run.crashed"
"""The names of the models that failed on an asset."""


def quietly(done: float) -> None:
    """Show no progress."""


@dataclass(frozen=True)
class Network:
    """The database from which assets were read, and what it stored."""

    path: Path
    request: Request
    revision: int
    off_list: int
    """How many assets were retired, or not yet built, on the day."""
    synthetic: bool
    columns: Mapping[str, Column]
    """Every column of the register, by name."""
    has_geometry: bool


@dataclass(frozen=True)
class Evaluation:
    """Assets whose models have run. Any value of the ruleset is a query away."""

    workspace: Workspace
    method: Method
    inputs: Inputs
    steps: Mapping[str, Step]
    source: str
    ready: frozenset[str]
    crashes: Mapping[str, str]
    """Why each model that failed on some assets did, by name."""
    network: Network | None = None
    """None where the assets were given as values."""

    @property
    def synthetic(self) -> bool:
        return bool(self.network and self.network.synthetic)

    @property
    def revision(self) -> int:
        """The revision of the database that was read."""
        return self.network.revision if self.network else 0

    @property
    def register_columns(self) -> Sequence[str]:
        """The names of all the register's columns, whether or not the rules read them."""
        if self.network is None:
            return []
        return [*self.network.columns, *([GEOMETRY] if self.network.has_geometry else [])]

    def register_table(self, names: Sequence[str]) -> str:
        """Make a table of `asset_id` and these of the register's columns, and return its name."""
        with self.snapshot() as snapshot:
            columns = {name: snapshot.columns[name] for name in (ASSET_ID.name, *names) if name != GEOMETRY}
            keys = {name: column_key(column.name) for name, column in columns.items()}
            keys |= {GEOMETRY: column_key(GEOMETRY)} if GEOMETRY in names else {}
            values = sql.aliased({name: sql.name(key) for name, key in keys.items()})
            assets = snapshot.query(columns.values(), geometry=GEOMETRY in names)
            return self.workspace.create("register", f"SELECT {values} FROM ({assets})")

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """Open the database again, at the same day and revision, for what the evaluation did not read."""
        assert self.network is not None
        path, request, declared = self.network.path, self.network.request, self.method.registry.columns.values()
        with database.reading(self.workspace, path):
            snapshot = assets_on(self.workspace, path, declared, request.as_of, request.revision)
            if snapshot.revision != self.network.revision:
                snapshot = assets_on(self.workspace, path, declared, request.as_of, self.network.revision)
            yield snapshot

    @property
    def failures(self) -> list[str]:
        """What makes the results incomplete, in sentences."""
        return [
            *(f"The plugin {name} {why}." for name, why in self.method.failures.items()),
            *(f"The model {name} failed, so its assets are unassessed: {why}." for name, why in self.crashes.items()),
        ]

    def row_of(self, asset_id: str) -> int:
        """The `row` of an asset. Raises InputError if it is not on the list."""
        identifier, typed = sql.name(column_key(ASSET_ID.name)), sql.literal(asset_id.strip())
        if found := self.workspace.rows(f"SELECT rowid FROM {self.inputs.table} WHERE {identifier} = {typed}"):
            return int(found[0][0])
        if self.network and self.network.off_list:
            with self.snapshot() as snapshot:
                absence = snapshot.why_off_list(asset_id.strip())
            if absence:
                raise InputError(absence)
        likeness = f"jaro_winkler_similarity(lower({identifier}), lower({typed}))"
        nearest = self.workspace.value(f"SELECT arg_max({identifier}, {likeness}) FROM {self.inputs.table}")
        raise InputError(f"The database has no asset '{asset_id}'.{suggestion(asset_id, [nearest or ''])}")

    def only(self, rows: str) -> Evaluation:
        """The same evaluation, with a copy of the few rows that meet a condition for its source."""
        return replace(self, source=self.workspace.create("chosen", f"FROM {self.source} WHERE {rows}"))

    def shared_among_threads(self) -> Evaluation:
        """The same evaluation with its source in equal parts, for a query that sorts.

        DuckDB gives each thread a whole row group, so the threads of a network with few of those would stand idle.
        """
        size = self.workspace.value(f"SELECT count(*) FROM {self.inputs.table}")
        stride = max(math.ceil(size / self.workspace.threads), _LEAST_ROWS_FOR_A_THREAD)
        if size <= stride or stride > _ROW_GROUP:
            return self
        parts = (f'FROM {self.source} WHERE "row" >= {at} AND "row" < {at + stride}' for at in range(0, size, stride))
        return replace(self, source=f"({' UNION ALL '.join(parts)})")

    def constant(self, expression: str) -> str | None:
        """The SQL of an expression that only names a key whose value is the same for every asset; else None."""
        key = next(iter(Step(expression).needs), "")
        is_step = expression == sql.name(key) and key in self.steps and key not in self.ready
        return self.steps[key].sql if is_step and not self.steps[key].needs else None

    def query(self, wanted: Mapping[str, str], rows: str = "TRUE", steps: Mapping[str, Step] | None = None) -> str:
        """The SQL from which `table` is made. Do not filter it: see `select`."""
        return select({**self.steps, **(steps or {})}, wanted, f"(FROM {self.source} WHERE {rows})", self.ready)

    def table(
        self,
        wanted: Mapping[str, str],
        rows: str = "TRUE",
        steps: Mapping[str, Step] | None = None,
        order: str = "",
    ) -> str:
        """Make a table of the `wanted` expressions for the `rows` of the source, and return its name.

        Expressions name values by key. `steps` add to the graph, or replace parts of it.
        """
        query = self.query(wanted, rows, steps)
        return _create(self.workspace, self.method, f"FROM ({query}) {order and 'ORDER BY '}{order}")


def _create(workspace: Workspace, method: Method, query: str) -> str:
    try:
        return workspace.create("values", query)
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        raise InputError(f"{method.program.ruleset.path}: a rule cannot be evaluated: {first_line(error)}") from error


def evaluate_network(
    workspace: Workspace,
    path: Path,
    registry: Registry,
    request: Request,
    progress: Progress = quietly,
) -> Evaluation:
    """Evaluate a database's assets. The file is let go before any model runs."""
    with database.reading(workspace, path):
        snapshot = assets_on(workspace, path, registry.columns.values(), request.as_of, request.revision)
        method = compile_method(registry, request, snapshot.columns, stored_states(workspace, snapshot.revision))
        lookups = classified_once(
            workspace, method.program, lambda column: snapshot.query([column]) if snapshot.stored_as(column) else None
        )
        assets = snapshot.query(method.columns.values(), method.record_keys)
        table, steps = _assume(workspace, method, assets, lookups)
        snapshot.require_ids(table)
        network = Network(
            path.resolve(),
            request,
            snapshot.revision,
            snapshot.off_list,
            snapshot.synthetic,
            snapshot.columns,
            snapshot.has_geometry,
        )
    return replace(_assess(workspace, method, table, steps, progress), network=network)


def with_given(steps: Mapping[str, Step], names: Collection[str]) -> dict[str, Step]:
    """The steps, each giving way to the assets' own value where `names` has its `given_key`."""
    given = (key for key in steps if given_key(key) in names)
    return {**steps, **{key: Step(f"coalesce({sql.name(given_key(key))}, {steps[key].sql})") for key in given}}


def _assume(
    workspace: Workspace, method: Method, assets: str, lookups: Mapping[str, Step] | None = None
) -> tuple[str, dict[str, Step]]:
    """A table of the register's values and the assumed ones, and the steps that remain.

    `lookups` are quicker steps that give the same values as the ruleset's own.
    """
    stored = list(workspace.types(f"({assets})"))
    absent = {key: Step(f"NULL::{sql.TYPES[c.kind]}") for key, c in method.columns.items() if key not in stored}
    # Assets that come without a record have only their last inspection to date their values by.
    inspected = column_key(INSPECTED_ON.name)
    dates = dict.fromkeys(method.record_keys, Step(sql.name(inspected) if inspected in stored else "NULL::DATE"))
    rules = {**dates, **method.program.steps, **(lookups or {}), AS_OF_KEY: Step(sql.literal(method.as_of))}
    steps = with_given(rules, stored) | absent
    assumed = [entry.definition.key for entry in method.program.section("assume").values()]
    wanted = {key: sql.name(key) for key in [*stored, *method.record_keys, *assumed]}
    return _create(workspace, method, select(steps, wanted, f"({assets})", stored)), steps


def model_inputs(workspace: Workspace, method: Method, table: str) -> Inputs:
    """Where each model's inputs are, in a table of columns and assumptions by key."""
    stored = workspace.types(table)

    def sources(model: Model) -> Sources:
        """A column that the register lacks is not in the table, and is NULL."""
        found = {}
        for column in model.inputs:
            key, kind = method.input_key(model, column), method.as_stored(column).kind
            absent = sql.literal(method.as_of) if key == AS_OF_KEY else f"NULL::{sql.TYPES[kind]}"
            found[column.name] = sql.name(key) if key in stored else absent, kind
        return found

    return Inputs(table, sources, INVALID_COLUMNS)


def _assess(workspace: Workspace, method: Method, table: str, steps: dict[str, Step], progress: Progress) -> Evaluation:
    stored, inputs = workspace.types(table), model_inputs(workspace, method, table)
    results = run_models(workspace, inputs, method.models, progress)
    declared = method.registry.models
    source, read = model_outputs.join_results(table, declared, results)
    read |= model_outputs.empty_throughout(declared, results)
    read |= model_outputs.summaries(declared, method.program.ruleset.handled_outputs, method)
    crashes = {name: made.failure for name, made in results.items() if made.failure}
    read |= status_steps(method, crashes)
    return Evaluation(workspace, method, inputs, steps | with_given(read, stored), source, frozenset(stored), crashes)


def status_steps(method: Method, crashes: Mapping[str, str]) -> dict[str, Step]:
    """The steps for an asset's status, given the models that failed on some assets."""
    crashed = [model for model in method.registry.models if model.name in crashes]
    names = (f"CASE WHEN {model_outputs.state_of(m, 'failed')} THEN {sql.literal(m.name)} END" for m in crashed)
    status = f"""CASE WHEN {sql.name(CRASHED_KEY)} IS NOT NULL THEN 'unassessed'
        WHEN {method.program.sql(interface.RISK)} IS NOT NULL THEN 'ranked'
        WHEN {method.program.sql(interface.ADVICE)} IS NOT NULL THEN 'advice' ELSE 'unassessed' END"""
    return {CRASHED_KEY: Step(sql.joined(names, " and ")), STATUS_KEY: Step(status)}


def evaluate_values(
    workspace: Workspace,
    method: Method,
    assets: Sequence[Mapping[str, sql.Value]],
    kinds: Mapping[str, Column],
) -> Evaluation:
    """Evaluate a few assets that are given as values by key, with each key's kind. `row` is their position."""
    kinds = {column_key(ASSET_TYPE.name): ASSET_TYPE, **kinds}
    keys = {key: key if is_column_key(key) else given_key(key) for key in kinds}
    rows = ", ".join(
        "("
        + "".join(f"{sql.literal(asset.get(key))}::{sql.TYPES[kinds[key].kind]}, " for key in keys)
        + "NULL::VARCHAR, NULL::VARCHAR[])"
        for asset in assets
    )
    names = ", ".join(map(sql.name, [*keys.values(), INVALID, INVALID_COLUMNS]))
    return evaluate_table(workspace, method, f"FROM (VALUES {rows}) given({names})")


def evaluate_table(workspace: Workspace, method: Method, assets: str) -> Evaluation:
    """Evaluate a query of assets, shaped as `Register.query` gives them. Other columns are carried along."""
    return _assess(workspace, method, *_assume(workspace, method, assets), quietly)
