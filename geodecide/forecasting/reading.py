"""What a ruleset and the models say of each asset's wear, as arrays in the order of an evaluation's `row`."""

from collections.abc import Iterable, Mapping

import numpy as np

from geodecide.contract.standard import GRADE
from geodecide.db import sql
from geodecide.db.keys import column_key, output_key
from geodecide.db.steps import Step
from geodecide.engine.evaluation import Evaluation
from geodecide.engine.what_if import ORIGIN, VARIANT, Variant, narrowed, what_if
from geodecide.forecasting.chain import GRADES, Floats
from geodecide.forecasting.wear import WEAR_NAMES, Wear
from geodecide.rules.interface import DECLARED, FIRST_YEARS, WEAR_GRADE, WEAR_YEARS, Declared


def has_wear(evaluation: Evaluation) -> bool:
    """Whether the ruleset says how grades age."""
    return evaluation.method.program.defines(WEAR_GRADE)


def wear_expressions(evaluation: Evaluation) -> dict[str, str]:
    """SQL for the numbers that `wear_of` takes, by name. Under a ruleset with no wear, every grade is unknown."""
    program = evaluation.method.program
    grade = program.sql(WEAR_GRADE)
    wanted = {name: value for name in WEAR_NAMES if (value := wear_value(evaluation, DECLARED[name]))}
    if FIRST_YEARS.name in wanted and column_key(GRADE.name) in evaluation.ready:
        as_found = f"{grade} = {sql.name(column_key(GRADE.name))}"  # a finding says nothing of a grade that works left
        wanted[FIRST_YEARS.name] = f"CASE WHEN {as_found} THEN {wanted[FIRST_YEARS.name]} END"
    wanted[WEAR_GRADE.name] = grade_number(evaluation)
    wanted[WEAR_YEARS.name] = program.sql(WEAR_YEARS)
    return wanted


def grade_number(evaluation: Evaluation) -> str:
    """SQL for the grade from which wear is counted, from 0 for A."""
    return f"list_position([{sql.literals(GRADE.choices)}], {evaluation.method.program.sql(WEAR_GRADE)}) - 1"


def wear_of(values: Mapping[str, Floats]) -> Wear:
    return Wear.of(values[WEAR_GRADE.name], values[WEAR_YEARS.name], values)


def wear_value(evaluation: Evaluation, declared: Declared) -> str | None:
    """SQL for the ruleset's rule; else for a running model's output that has the rule's name after the model's."""
    method = evaluation.method
    if method.program.defines(declared):
        return method.program.sql(declared)
    outputs = (o.name for model in method.models for o in model.outputs if o.name == f"{model.name}_{declared.name}")
    return next((sql.name(output_key(output)) for output in outputs), None)


def numbers(evaluation: Evaluation, wanted: Mapping[str, str], position: str = '"row"') -> dict[str, Floats]:
    """The numbers that SQL expressions give, by name, in order of `position`. NULL is NaN."""
    table = evaluation.table({**wanted, "position": position})
    values = stored_numbers(evaluation, table, wanted, "position")
    evaluation.workspace.drop(table)
    return values


def stored_numbers(evaluation: Evaluation, table: str, names: Iterable[str], position: str) -> dict[str, Floats]:
    """Some columns of a table as numbers, by name, in the order of another column. NULL is NaN."""
    columns = {name: f"coalesce({sql.name(name)}::DOUBLE, 'nan'::DOUBLE)" for name in names}
    query = f"SELECT {sql.aliased({position: sql.name(position), **columns})} FROM {table}"
    arrays = evaluation.workspace.connection.execute(query).fetchnumpy()
    order = np.argsort(arrays[position], kind="stable")
    return {name: np.asarray(arrays.pop(name), dtype=float).take(order) for name in columns}


def regradable(evaluation: Evaluation, expressions: Iterable[str]) -> Evaluation:
    """The same assets, with all that these SQL expressions need and that wear does not change worked out once."""
    return narrowed(evaluation, (WEAR_GRADE.key, WEAR_YEARS.key), _keys_in(expressions))


def by_grade(evaluation: Evaluation, wanted: Mapping[str, str]) -> dict[str, Floats]:
    """(assets, grade): what each SQL expression would give if the asset had just been found in each grade.

    Nothing else about the asset changes. This is much quicker for an evaluation that is `regradable`.
    """
    variants = [
        Variant({WEAR_GRADE.key: sql.literal(grade), WEAR_YEARS.key: sql.literal(0.0)}) for grade in GRADE.choices
    ]
    with evaluation.workspace.temporary_tables():
        changed = what_if(evaluation, variants, wanted=_keys_in(wanted.values()))
        values = numbers(changed, wanted, position=f"{sql.name(ORIGIN)} * {GRADES} + {sql.name(VARIANT)}")
    return {name: value.reshape(-1, GRADES) for name, value in values.items()}


def _keys_in(expressions: Iterable[str]) -> set[str]:
    return {key for expression in expressions for key in Step(expression).needs}
