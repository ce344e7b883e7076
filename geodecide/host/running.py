"""Running the models over a table of assets, in batches, into tables of results."""

import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from geodecide.contract.columns import Batch, Column, Kind
from geodecide.contract.models import Model
from geodecide.contract.standard import ASSET_TYPE
from geodecide.db import sql
from geodecide.db.keys import column_key, output_key
from geodecide.db.workspace import Workspace, registered
from geodecide.host.batches import Eligibility, Mask, check_inputs, checked_outputs, is_missing
from geodecide.host.columns import decoded, fetch
from geodecide.host.registry import describe

BATCH_ROWS = 65_536
# Each query has a fixed cost, so several batches are fetched and stored at once.
_BATCHES_AT_ONCE = 4
_PARTS_AHEAD = 2
# A plugin need not expect two threads at once. Nor would they gain anything, and nor do those of its linear algebra.
_COMPUTING = Lock()

_ROW = Column("geodecide row")

Sources = Mapping[str, tuple[str, Kind]]
"""The SQL and kind of each input, by name."""


@dataclass(frozen=True)
class Inputs:
    """A table of assets, and where in it each model's inputs are."""

    table: str
    sources: Callable[[Model], Sources]
    invalid: str
    """The column that lists each asset's invalid columns."""

    def eligible_batch(
        self, connection: duckdb.DuckDBPyConnection, model: Model, rows: str
    ) -> tuple[NDArray[Any], Eligibility]:
        """Of the rows that meet a condition, those that are of the model's types, and which of them it can assess."""
        if model.asset_types is not None:
            rows += f" AND {sql.name(column_key(ASSET_TYPE.name))} IN ({sql.literals([*model.asset_types, None])})"
        sources = {**self.sources(model), _ROW.name: ("rowid", _ROW.kind)}
        batch = fetch(connection, [_ROW, *model.inputs], sources, f"FROM {self.table} WHERE {rows}", self.invalid)
        positions = batch.pop(_ROW.name)
        return positions, check_inputs(model.inputs, batch, len(positions), model.least_inputs)


@dataclass
class Results:
    """One model's table: `row`, `assessed`, `failed`, the `missing` and `outside` inputs, and the outputs."""

    table: str
    rows: int = 0
    failure: str = ""
    answered: set[str] = field(default_factory=set)
    """The names of the outputs that have a value for some asset."""
    refusals: set[str] = field(default_factory=set)
    """Those of `missing` and `outside` that have a value for some asset."""


def run_models(
    workspace: Workspace,
    inputs: Inputs,
    models: Sequence[Model],
    progress: Callable[[float], None],
    chosen: Mapping[str, str] | None = None,
) -> dict[str, Results]:
    """Each model's results, by name. Models trained for different asset types share a name and a table.

    `chosen` is SQL for the rows that each model is to assess, by its name. By default it is given them all.
    """
    size = workspace.value(f"SELECT count(*) FROM {inputs.table}")
    starts = range(0, size, _BATCHES_AT_ONCE * BATCH_ROWS)
    parts = [(model, start) for model in models for start in starts]
    everything = {model.name: Results(workspace.fresh("results")) for model in models}

    def fetched(model: Model, start: int) -> tuple[NDArray[Any], Eligibility]:
        rows = f"rowid >= {start} AND rowid < {start + starts.step}{_having_inputs(inputs, model)}"
        return inputs.eligible_batch(connection, model, f"{rows} AND {chosen[model.name]}" if chosen else rows)

    # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise it gives each of a model's
    # arrays back to the system, and mapping them again takes a fifth of the time.
    np.empty(30_000_000, dtype=np.uint8)
    # While this thread computes in numpy, the other has DuckDB fetch the next parts and store the last.
    with workspace.connection.cursor() as connection, ThreadPoolExecutor(1) as other:
        coming, stored = deque(other.submit(fetched, *part) for part in parts[:_PARTS_AHEAD]), []
        for at, (model, _) in enumerate(parts):
            (positions, eligibility), results = coming.popleft().result(), everything[model.name]
            coming += (other.submit(fetched, *part) for part in parts[at + _PARTS_AHEAD :][:1])
            with _COMPUTING, redirect_stdout(sys.stderr), threadpool_limits(1, "blas"):
                answers, failed = _assess(model, eligibility.inputs, int(eligibility.eligible.sum()), results)
            stored.append(other.submit(_store, connection, model, positions, eligibility, answers, failed, results))
            progress((at + 1) / len(parts))
        for storing in stored:
            storing.result()
    return everything


def _having_inputs(inputs: Inputs, model: Model) -> str:
    """A model that needs no input in particular is spared the assets that have none at all."""
    if not model.inputs or not model.least_inputs or any(column.required for column in model.inputs):
        return ""
    return f" AND ({' OR '.join(f'{value} IS NOT NULL' for value, _ in inputs.sources(model).values())})"


def _store(
    connection: duckdb.DuckDBPyConnection,
    model: Model,
    rows: NDArray[Any],
    eligibility: Eligibility,
    answers: Mapping[str, NDArray[Any]],
    failed: Mask,
    results: Results,
) -> None:
    if not len(rows):
        return
    eligible = eligibility.eligible
    arrays: dict[str, NDArray[Any]] = {"row": rows, "assessed": eligible, "failed": np.zeros_like(eligible)}
    arrays["failed"][eligible] = failed
    selected = ['"row"::BIGINT AS "row"', "assessed", "failed"]
    for label, masks in (("missing", eligibility.missing), ("outside", eligibility.outside)):
        results.refusals |= {label} if masks else set()
        arrays |= {f"{label}{at}": mask for at, mask in enumerate(masks.values())}
        names = (f"CASE WHEN {label}{at} THEN {sql.literal(name)} END" for at, name in enumerate(masks))
        selected.append(f"{sql.joined(names, ', ')} AS {label}")
    for output in model.outputs:
        key = output_key(output.name)
        if is_missing(answers[output.name]).all():
            selected.append(f"NULL::{sql.TYPES[output.kind]} AS {sql.name(key)}")
            continue
        results.answered.add(output.name)
        arrays[key] = answers[output.name]
        if len(arrays[key]) < len(rows):
            arrays[key] = _unanswered(output, len(rows))
            arrays[key][eligible] = answers[output.name]
        selected.append(f"{decoded(output, sql.name(key))} AS {sql.name(key)}")
    with registered(connection, arrays) as view:
        into = f"INSERT INTO {results.table}" if results.rows else f"CREATE TABLE {results.table} AS"
        connection.execute(f"{into} SELECT {', '.join(selected)} FROM {view}")
    results.rows += len(rows)


def _assess(model: Model, inputs: Batch, size: int, results: Results) -> tuple[dict[str, NDArray[Any]], Mask]:
    """The answers for `size` eligible assets, a batch at a time, and the assets that it failed on, which have none."""
    answers = {output.name: np.empty(size, object if output.kind == "text" else float) for output in model.outputs}
    failed = np.zeros(size, dtype=np.bool_)
    for start in range(0, size, BATCH_ROWS):
        part = slice(start, min(start + BATCH_ROWS, size))
        try:
            found, broken = checked_outputs(model, {name: v[part] for name, v in inputs.items()}, part.stop - start)
        except (Exception, SystemExit) as error:
            results.failure = results.failure or describe(error)
            failed[part] = True
            continue
        for name, values in found.items():
            answers[name][part] = values
        for name, wrong in broken.items():
            results.failure = results.failure or f"its output {name} was {found[name][wrong][0]:g}, which is not valid"
            failed[part] |= wrong
    if failed.any():
        for output in model.outputs:
            answers[output.name][failed] = _unanswered(output, 1)
    return answers, failed


def _unanswered(output: Column, size: int) -> NDArray[Any]:
    return np.full(size, None if output.kind == "text" else np.nan)
