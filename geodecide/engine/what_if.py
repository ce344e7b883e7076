"""These assets under these changed values. Only the models whose inputs have moved are run again.

Any value with a key can be changed: a column, an assumption, a parameter, a rule, a model's output, the day
(`AS_OF_KEY`), or what the record holds. A changed value of NULL leaves the asset's own as it is.

The result is an `Evaluation` with a row for each changed asset. `ORIGIN` is that asset's `row` in the first one.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from geodecide.contract.models import Model
from geodecide.contract.standard import ASSET_TYPE
from geodecide.db import sql
from geodecide.db.keys import before_key, column_key, found_key, given_key, is_key
from geodecide.db.steps import depths, upstream
from geodecide.engine import model_outputs
from geodecide.engine.evaluation import Evaluation, Progress, model_inputs, quietly, status_steps, with_given
from geodecide.host.running import run_models
from geodecide.rules.names import AS_OF_KEY
from geodecide.store.register import INVALID_COLUMNS

ORIGIN = "origin"
VARIANT = "variant"


@dataclass(frozen=True)
class Variant:
    """One set of changes. Its SQL may name any value of the unchanged asset by key."""

    changes: Mapping[str, str] = field(default_factory=dict)
    """SQL for each new value, by key."""
    when: str = "TRUE"
    """SQL for the assets to which it applies."""


def what_if(
    evaluation: Evaluation,
    variants: Sequence[Variant],
    rows: str = "TRUE",
    *,
    fresh: bool = False,
    wanted: Iterable[str] | None = None,
    progress: Progress = quietly,
) -> Evaluation:
    """Assess the `rows` of an evaluation under each variant. `VARIANT` is the variant's position in the list.

    `fresh` and `wanted` are as for `reassess`.
    """
    values = {ORIGIN: '"row"'}
    for at, variant in enumerate(variants):
        values |= {f"{at} when": variant.when, **{f"{at} {key}": value for key, value in variant.changes.items()}}
    table = evaluation.table(values, rows)
    selections = [
        f"SELECT {ORIGIN}, {at} AS {VARIANT}"
        + "".join(f", {sql.name(f'{at} {key}')} AS {sql.name(key)}" for key in variant.changes)
        + f" FROM {table} WHERE {sql.name(f'{at} when')}"
        for at, variant in enumerate(variants)
    ]
    changes = " UNION ALL BY NAME ".join(selections) or f"SELECT {ORIGIN}, 0 AS {VARIANT} FROM {table} WHERE FALSE"
    changed = reassess(evaluation, changes, fresh=fresh, wanted=wanted, progress=progress)
    evaluation.workspace.drop(table)
    return changed


def reassess(
    evaluation: Evaluation,
    changes: str,
    *,
    shared: str | None = None,
    fresh: bool = False,
    wanted: Iterable[str] | None = None,
    progress: Progress = quietly,
) -> Evaluation:
    """Assess each row of a query that has `ORIGIN` and new values, each named by its key.

    The query's other columns, whose names have no dot, are carried along. With `fresh`, a changed column
    counts as found on the day of the assessment, so it is neither aged nor answered by earlier work.
    `wanted` is the keys that will be asked for: a model that they do not depend on is not run again.
    `shared` is a table of new values that many rows have in common, which is joined to them by its other column.
    """
    workspace = evaluation.workspace
    table = workspace.create("changes", _freshly_found(evaluation, changes) if fresh else changes)
    table = f"""(SELECT COLUMNS(lambda name: name <> 'row'), rowid AS "row" FROM {table})"""
    if shared:
        table = f"(FROM {table} NATURAL JOIN {shared})"
    keys = [name for name in workspace.types(table) if is_key(name)]
    changed = _with_changes(evaluation, table, keys)
    needed = None if wanted is None else upstream(changed.steps, wanted, changed.ready)
    inputs = [
        (model, moving)
        for model in evaluation.method.models
        if needed is None or needed & evaluation.method.result_keys(model)
        if (moving := _moving_inputs(changed, model, keys))
    ]
    return _run_again(changed, inputs, progress) if inputs else changed


def narrowed(
    evaluation: Evaluation,
    changing: Collection[str],
    wanted: Collection[str],
    rows: str = "TRUE",
    *,
    with_models: bool = True,
) -> Evaluation:
    """Some rows of an evaluation, made ready for many what-ifs in which only the `changing` keys change.

    Whatever does not depend on those is computed once, and stored. Only the `wanted` keys can then be asked for.
    Without models, their first answers stand whatever changes.
    """
    method, steps = evaluation.method, evaluation.steps
    recorded = evaluation.ready - {entry.definition.key for entry in method.assumptions.values()}
    needed, varying = upstream(steps, wanted, recorded), set(changing)
    models = []
    for model in method.models if with_models else ():
        inputs = upstream(steps, (method.input_key(model, column) for column in model.inputs), recorded)
        if needed & method.result_keys(model) and inputs & {*changing}:
            models.append(model)
            varying |= method.result_keys(model)
    fed = [method.input_key(model, column) for model in models for column in model.inputs]
    roots = {*wanted, *fed, column_key(ASSET_TYPE.name), INVALID_COLUMNS}
    constant = set[str]()
    for key, depth in depths(steps, roots, recorded).items():
        if depth and steps[key].needs & varying:
            varying.add(key)
        elif depth and steps[key].needs <= constant and key not in varying:
            constant.add(key)
    used = roots.union(*(steps[key].needs for key in varying & steps.keys() - recorded))
    stored = {"row"} | (used - varying - constant) | (varying & evaluation.ready)
    table = evaluation.table({key: sql.name(key) for key in sorted(stored)}, rows)
    return replace(evaluation, method=replace(method, models=models), source=table, ready=frozenset(stored))


def _freshly_found(evaluation: Evaluation, changes: str) -> str:
    """The query of changes, with the day on which each changed column was found."""
    names = evaluation.workspace.types(f"({changes})")
    day = sql.literal(evaluation.method.as_of)
    day = f"coalesce({sql.name(AS_OF_KEY)}, {day})" if AS_OF_KEY in names else day
    dates = [
        f"CASE WHEN {sql.name(key)} IS NOT NULL THEN {day} END AS {sql.name(found)}"
        for key, column in evaluation.method.columns.items()
        for found in [found_key(column.name)]
        if key in names and found not in names and (found in evaluation.steps or found in evaluation.ready)
    ]
    return f"SELECT {', '.join(['*', *dates])} FROM ({changes})"


def _with_changes(evaluation: Evaluation, table: str, keys: Collection[str]) -> Evaluation:
    """The evaluation with a row for each row of the table of changes, and the models' first answers.

    Each column or assumption that may have moved keeps its first value under its `before_key`.
    """
    assumptions = {entry.definition.key for entry in evaluation.method.assumptions.values()}
    recorded = evaluation.ready - assumptions
    stale = {key for key in evaluation.ready & assumptions if upstream(evaluation.steps, [key], recorded) & {*keys}}
    columns = {name: f"assets.{sql.name(name)}" for name in evaluation.workspace.types(evaluation.source)}
    columns |= {before_key(key): columns.pop(key) for key in stale}
    for name in evaluation.workspace.types(table):
        if name in recorded and name in keys:
            columns[before_key(name)] = columns[name]
        target = given_key(name) if name in keys and name not in recorded else name
        kept = [columns[target]] if name in keys and target in columns else []
        columns[target] = f"coalesce({', '.join([f'changes.{sql.name(name)}', *kept])})"
    joined = f'{table} changes JOIN {evaluation.source} assets ON assets."row" = changes.{ORIGIN}'
    source = f"(SELECT {sql.aliased(columns)} FROM {joined})"
    steps = with_given(evaluation.steps, [given_key(key) for key in keys if key not in recorded])
    ready = (evaluation.ready - stale) | {name for name in columns if name.startswith(before_key(""))}
    return replace(evaluation, source=source, steps=steps, ready=ready)


def moved_inputs(changed: Evaluation, model: Model, keys: Collection[str]) -> str:
    """SQL for whether a what-if that changed these keys gives a model other inputs for an asset."""
    inputs = _moving_inputs(changed, model, keys)
    return _has_moved(changed, model, inputs) if inputs else "FALSE"


def _moving_inputs(changed: Evaluation, model: Model, keys: Collection[str]) -> list[str]:
    """The keys of a model's inputs that depend on the changed values."""
    inputs = (changed.method.input_key(model, column) for column in model.inputs)
    return [key for key in inputs if upstream(changed.steps, [key], changed.ready) & {*keys}]


def _has_moved(changed: Evaluation, model: Model, inputs: Sequence[str]) -> str:
    """SQL for whether an asset is of the model's types, and is now given other inputs."""
    first = {key: sql.name(before_key(key)) if before_key(key) in changed.ready else "NULL" for key in inputs}
    differs = " OR ".join(f"{sql.name(key)} IS DISTINCT FROM {value}" for key, value in first.items())
    if model.asset_types is None:
        return f"({differs})"
    return f"({sql.name(column_key(ASSET_TYPE.name))} IN ({sql.literals([*model.asset_types, None])}) AND ({differs}))"


def _run_again(changed: Evaluation, inputs: Sequence[tuple[Model, Sequence[str]]], progress: Progress) -> Evaluation:
    """Run these models on the assets whose inputs have moved, and put their answers in place of the first."""
    workspace, method, models = changed.workspace, changed.method, [model for model, _ in inputs]
    moved = {
        f"moved {name}": " OR ".join(_has_moved(changed, m, keys) for m, keys in inputs if m.name == name)
        for name in dict.fromkeys(model.name for model in models)
    }
    keys = [column_key(ASSET_TYPE.name), INVALID_COLUMNS, *(method.input_key(m, c) for m in models for c in m.inputs)]
    table = changed.table({"changed row": '"row"', **moved, **{key: sql.name(key) for key in keys}})
    any_moved = " OR ".join(map(sql.name, moved))
    if not workspace.exists(f"FROM {table} WHERE {any_moved}"):
        workspace.drop(table)
        return changed
    chosen = {model.name: sql.name(f"moved {model.name}") for model in models}
    results = run_models(workspace, model_inputs(workspace, method, table), models, progress, chosen)
    columns = {name: f"assets.{sql.name(name)}" for name in workspace.types(changed.source)}
    declared = [model for model in method.registry.models if model.name in results]
    answers, _ = model_outputs.join_results(table, declared, results)
    steps, kept = dict(changed.steps), ["changed row", *moved]
    for model in declared:
        reading = model_outputs.join_results(table, [model], results)[1]
        for key, step in reading.items():
            for name in step.needs:
                kept.append(name)
                steps |= with_given({key: step}, columns)  # it was a constant, if the model gave no answer before
                first = columns.get(name, "NULL")
                columns[name] = f"CASE WHEN answers.{chosen[model.name]} THEN answers.{sql.name(name)} ELSE {first} END"
    stored = workspace.create("answers", f"SELECT {', '.join(map(sql.name, kept))} FROM {answers} WHERE {any_moved}")
    workspace.drop(table, *(made.table for made in results.values()))
    source = (
        f"(SELECT {sql.aliased(columns)} FROM {changed.source} assets"
        f' LEFT JOIN {stored} answers ON answers."changed row" = assets."row")'
    )
    crashes = {name: made.failure for name, made in results.items() if made.failure} | dict(changed.crashes)
    return replace(changed, source=source, steps=steps | status_steps(method, crashes), crashes=crashes)
