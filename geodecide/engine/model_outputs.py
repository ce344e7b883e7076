"""What a ruleset sees of the models: each output, the worst of each role, and what is missing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial, reduce
from typing import TYPE_CHECKING

from geodecide.contract.columns import Column
from geodecide.contract.models import PROBABILITIES_OF_FAILURE, Loading, Model, Role
from geodecide.contract.record_dates import RecordDate
from geodecide.db import sql
from geodecide.db.keys import column_key, model_key, output_key
from geodecide.db.steps import Step
from geodecide.host.running import Results

if TYPE_CHECKING:
    from geodecide.engine.method import Method

_chance = partial(Column, minimum=0, maximum=1)

SUMMARIES = (
    _chance("model_conditional_probability", "The largest probability of failure in wet weather that any model gives"),
    Column("model_conditional_source", "The model that gives it", "text"),
    Column("model_fos", "The least factor of safety in wet weather"),
    _chance("model_probability_without_fos", "The largest such probability from a model with no factor of safety"),
    Column("model_mode", "The mode with the least factor of safety, or else the largest probability", "text"),
    Column("model_assumed", "Whether that answer rests on assumed inputs", "boolean"),
    _chance("model_earthquake_probability", "The largest probability of failure in an earthquake"),
    Column("model_earthquake_fos", "The least factor of safety in an earthquake"),
    _chance("model_annual_probability", "The largest annual probability of failure"),
    Column("model_annual_source", "The model that gives it", "text"),
    _chance("model_measured_probability", "As model_conditional_probability, of answers that rest on no assumed input"),
    Column("model_measured_fos", "As model_fos, of those answers"),
    Column("model_measured_mode", "As model_mode, of those answers", "text"),
    _chance("model_measured_earthquake_probability", "As model_earthquake_probability, of those answers"),
    _chance("model_measured_annual_probability", "As model_annual_probability, of those answers"),
    _chance("model_concern", "The highest concern of any second opinion, from 0 to 1"),
    Column("model_missing", "The inputs that keep a model from giving a probability", "text"),
)

_STATE = {"assessed": "BOOLEAN", "failed": "BOOLEAN", "missing": "VARCHAR", "outside": "VARCHAR"}


def state_of(model: Model, part: str) -> str:
    """SQL for `assessed`, `failed`, `missing`, `outside` or `assumed`; NULL for an asset that is not the model's."""
    return sql.name(model_key(model.name, part))


def gives_probability(model: Model) -> bool:
    return any(output.role in PROBABILITIES_OF_FAILURE for output in model.outputs)


def join_results(table: str, models: Sequence[Model], results: Mapping[str, Results]) -> tuple[str, dict[str, Step]]:
    """The table of inputs with the results beside it, and the steps that read them."""
    columns, joins = [f'{table}.rowid AS "row"', f"{table}.*"], []
    steps: dict[str, Step] = {}
    for model in models:
        made = results.get(model.name)
        parts = {model_key(model.name, part): (part, sql_type) for part, sql_type in _STATE.items()}
        parts |= {output_key(o.name): (output_key(o.name), sql.TYPES[o.kind]) for o in model.outputs}
        if made and made.rows:
            joins.append(f'LEFT JOIN {made.table} ON {made.table}."row" = {table}.rowid')
            columns += [
                f"{made.table}.{sql.name(stored)} AS {sql.name(f'{key}#')}" for key, (stored, _) in parts.items()
            ]
            steps |= {key: Step(sql.name(f"{key}#")) for key in parts}
        else:
            steps |= {key: Step(f"NULL::{sql_type}") for key, (_, sql_type) in parts.items()}
    return f"(SELECT {', '.join(columns)} FROM {table} {' '.join(joins)})", steps


def empty_throughout(models: Sequence[Model], results: Mapping[str, Results]) -> dict[str, Step]:
    """A constant for each result that no asset has, such as an answer for earthquakes, so that DuckDB folds it away."""
    steps: dict[str, Step] = {}
    for model in models:
        made = results.get(model.name, Results(""))
        types = {model_key(model.name, part): _STATE[part] for part in {"missing", "outside"} - made.refusals}
        types |= {output_key(o.name): sql.TYPES[o.kind] for o in model.outputs if o.name not in made.answered}
        steps |= {key: Step(f"NULL::{sql_type}") for key, sql_type in types.items()}
    return steps


@dataclass(frozen=True)
class _Answer:
    """One output of one model. Each field but the model's name is SQL."""

    model: str
    value: str
    mode: str
    """How the asset would fail, or else the model's name in words."""
    assumed: str

    @property
    def measured(self) -> _Answer:
        """The same answer, NULL where it rests on assumed inputs."""
        return replace(self, value=f"CASE WHEN NOT {self.assumed} THEN {self.value} END")


def summaries(models: Sequence[Model], handled: Iterable[str], method: Method) -> dict[str, Step]:
    """The steps of `SUMMARIES`. The outputs that the ruleset says it handles itself are left out."""
    skipped = set(handled)

    def outputs(model: Model, role: Role, loading: Loading) -> list[str]:
        fitting = (o for o in model.outputs if (o.role, o.loading) == (role, loading) and o.name not in skipped)
        return [sql.name(output_key(output.name)) for output in fitting]

    def answers(role: Role, loading: Loading = "wet_weather") -> list[_Answer]:
        return [
            _Answer(model.name, value, _first([*outputs(model, "mode", loading), named]), state_of(model, "assumed"))
            for model in models
            for named in [sql.literal(f"the {model.name} model")]
            for value in outputs(model, role, loading)
        ]

    def measured(listed: Iterable[_Answer]) -> list[_Answer]:
        return [answer.measured for answer in listed]

    wet, factors = answers("conditional_probability"), answers("factor_of_safety")
    annual = answers("annual_probability") + answers("annual_probability", "earthquake")
    shaken = answers("conditional_probability", "earthquake")
    bare = [
        replace(
            one,
            value=f"CASE WHEN {_first(f.value for f in factors if f.model == one.model)} IS NULL THEN {one.value} END",
        )
        for one in wet
    ]
    extremes = {
        "model_conditional_probability": ("greatest", wet),
        "model_fos": ("least", factors),
        "model_probability_without_fos": ("greatest", bare),
        "model_earthquake_probability": ("greatest", shaken),
        "model_earthquake_fos": ("least", answers("factor_of_safety", "earthquake")),
        "model_annual_probability": ("greatest", annual),
        "model_measured_probability": ("greatest", measured(wet)),
        "model_measured_fos": ("least", measured(factors)),
        "model_measured_earthquake_probability": ("greatest", measured(shaken)),
        "model_measured_annual_probability": ("greatest", measured(annual)),
        "model_concern": ("greatest", answers("concern")),
    }

    def of_governing(part: Callable[[_Answer], str], sql_type: str, *names: str) -> str:
        """A part of the answer that gives the first of these extremes that is known."""
        arms = (
            f"WHEN {answer.value} = {sql.name(output_key(name))} THEN {part(answer)}"
            for name in names
            for answer in extremes[name][1]
        )
        return f"CASE {listed} END" if (listed := " ".join(arms)) else f"NULL::{sql_type}"

    governing = ("model_fos", "model_conditional_probability", "model_annual_probability")
    governing_measured = ("model_measured_fos", "model_measured_probability", "model_measured_annual_probability")
    values = {
        **{name: _extreme(*extreme) for name, extreme in extremes.items()},
        "model_conditional_source": of_governing(lambda a: sql.literal(a.model), "VARCHAR", governing[1]),
        "model_annual_source": of_governing(lambda a: sql.literal(a.model), "VARCHAR", governing[2]),
        "model_mode": of_governing(lambda answer: answer.mode, "VARCHAR", *governing),
        "model_assumed": of_governing(lambda answer: answer.assumed, "BOOLEAN", *governing),
        "model_measured_mode": of_governing(lambda answer: answer.mode, "VARCHAR", *governing_measured),
        "model_missing": _missing(models),
    }
    return {output_key(name): Step(value) for name, value in values.items()} | {
        model_key(model.name, "assumed"): Step(_rests_on_assumptions(method, model)) for model in models
    }


def _first(values: Iterable[str]) -> str:
    return f"coalesce({', '.join(values) or 'NULL'})"


def _extreme(function: str, answers: Sequence[_Answer]) -> str:
    return f"{function}({', '.join(answer.value for answer in answers)})" if answers else "NULL::DOUBLE"


def _missing(models: Sequence[Model]) -> str:
    """SQL for what each model lacks, with a list that two models share given once."""
    lacks = [state_of(model, "missing") for model in models if gives_probability(model)]
    new = (reduce(lambda own, earlier: f"nullif({own}, {earlier})", lacks[at::-1]) for at in range(len(lacks)))
    return sql.joined(new, "; or ")


def _rests_on_assumptions(method: Method, declared: Model) -> str:
    """SQL for whether the ruleset or a default filled one of a model's inputs, other than the ruleset's minor ones.

    A recorded value that a scenario has changed is still a measured one.
    """
    minor, tests = method.program.ruleset.minor_inputs, []
    for model in (model for model in method.models if model.name == declared.name):
        for column in model.inputs:
            if isinstance(column, RecordDate) or any(fnmatchcase(column.name, pattern) for pattern in minor):
                continue
            recorded, given = column_key(method.as_stored(column).name), method.input_key(model, column)
            if column.default is not None:
                tests.append(f"{sql.name(recorded)} IS NULL")
            elif given != recorded:
                tests.append(f"({sql.name(recorded)} IS NULL AND {sql.name(given)} IS NOT NULL)")
    return " OR ".join(dict.fromkeys(tests)) or "FALSE"
