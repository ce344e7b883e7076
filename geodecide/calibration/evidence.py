"""The failures that a ruleset expects of the observed assets, and how that number responds to each unknown.

The ruleset is treated as a black box: a value's share in the result is found by doubling the value.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from geodecide.calibration.estimation import Evidence, Numbers
from geodecide.calibration.observations import GRADE_SQL, Observations
from geodecide.calibration.unknowns import TYPE_SQL, Unknowns
from geodecide.contract.standard import GRADE
from geodecide.db import sql
from geodecide.db.steps import Step, depths
from geodecide.engine.evaluation import Evaluation
from geodecide.engine.what_if import narrowed
from geodecide.rules import interface

_RATE = interface.EXPECTED_FAILURES.key
_KM_IN_A_LENGTH = 0.1
_BINS = 8
"""Rows whose shares agree to within one part in this many are taken together."""


@dataclass(frozen=True)
class Totals:
    """Sums by type and grade."""

    failures: Numbers
    years: Numbers
    km_years: Numbers
    expected: Numbers


@dataclass(frozen=True)
class FittedRows:
    """The rows of a fit, ready to be assessed under many values. `rows` is SQL that keeps to some of them."""

    evaluation: Evaluation
    unknowns: Unknowns
    rows: str = "counts"

    @classmethod
    def of(cls, observations: Observations, unknowns: Unknowns) -> FittedRows:
        program = unknowns.program
        remedied = program.sql(interface.WORK_COMPLETED)
        own = {
            "type": TYPE_SQL,
            "grade": f"list_position([{sql.literals(GRADE.choices)}], {program.sql(interface.COUNTED_GRADE)}) - 1",
            "is_chosen": observations.chosen,
            "counts": f'coalesce("is_chosen" AND {GRADE_SQL} IS NOT NULL AND "grade" >= 0, FALSE)',
            "is_known": f'"grade_known" AND NOT coalesce({remedied}, FALSE)',
            "km_years": f'"years" * {program.sql(interface.LENGTH_FACTOR)} * {_KM_IN_A_LENGTH}',
        }
        steps = {**observations.evaluation.steps, **{name: Step(value) for name, value in own.items()}}
        evaluation = replace(observations.evaluation, steps=steps)
        changing = [name.key for name in (interface.LOADING_RATE, *interface.GRADE_RATES.values(), *unknowns.factors)]
        # The choice of rows must not move with the fit, though `--where` may name a priority.
        stored = evaluation.table({"row": '"row"', **{name: sql.name(name) for name in own}}, "ranking IS NULL")
        source = f'(FROM {evaluation.source} JOIN {stored} USING ("row"))'
        evaluation = replace(evaluation, source=source, ready=evaluation.ready | own.keys())
        wanted = [*own, _RATE, "eve", "years", "failures"]
        return cls(narrowed(evaluation, changing, wanted, with_models=False), unknowns)

    def count_failures(self, rows: str) -> int:
        return int(
            self.evaluation.workspace.value(f"SELECT sum(failures) FROM {self.evaluation.source} WHERE {rows}") or 0
        )

    def types(self) -> list[str]:
        query = f"SELECT DISTINCT type FROM {self.evaluation.source} WHERE {self.rows} ORDER BY 1"
        return [name for (name,) in self.evaluation.workspace.rows(query)]

    def totals(self, types: Sequence[str], steps: Mapping[str, Step]) -> tuple[Totals, Totals]:
        """The sums with some steps replaced: over all the time, and over the time for which the grade is known."""
        names = ("type", "grade", "is_known", "failures", "years", "km_years")
        wanted = {**{name: sql.name(name) for name in names}, "rate": sql.name(_RATE)}
        sums = np.zeros((4, 2, len(types), len(GRADE.choices)))
        for name, grade, is_known, *values in self.evaluation.workspace.rows(
            f"SELECT type, grade, is_known, sum(failures), {_total('years')}, {_total('km_years')},"
            f" {_total('years * rate')} FROM ({self.evaluation.query(wanted, self.rows, steps)}) GROUP BY ALL"
        ):
            sums[:, int(is_known), types.index(name), grade] = values
        return Totals(*sums.sum(axis=1)), Totals(*sums[:, 1])

    def evidence(self, types: Sequence[str], steps: Mapping[str, Step]) -> Evidence:
        """The rows in groups, as the ruleset sees them with some steps replaced."""
        graph = {**self.evaluation.steps, **steps}
        wanted = {name: sql.name(name) for name in ("type", "grade", "is_known", "failures")}
        wanted["expected"] = f'coalesce("years" * {sql.name(_RATE)}, 0)'
        shares = {}
        for at, varied in enumerate([interface.LOADING_RATE, *self.unknowns.factors]):
            graph |= _with_doubled(graph, varied.key, self.evaluation.ready)
            doubled = _doubled(_RATE, varied.key)
            rise = f"{sql.name(doubled)} / nullif({sql.name(_RATE)}, 0) - 1" if doubled in graph else "0"
            shares[f"share{at}"] = f"least(1, greatest(0, coalesce({rise}, 0)))"
        weight = "(failures + expected)"  # A row has one or the other.
        means = ", ".join(
            f"coalesce({_total(f'{weight} * {name}')} / nullif({_total(weight)}, 0), 0)" for name in shares
        )
        bins = ", ".join(f"floor({name} * {_BINS})" for name in shares)
        groups = self.evaluation.workspace.rows(
            f"SELECT list_position([{sql.literals(types)}], type) - 1, grade, is_known, sum(failures),"
            f" {_total('expected')}, {means} FROM ({self.evaluation.query(wanted | shares, self.rows, graph)})"
            f" GROUP BY type, grade, is_known, failures, {bins} ORDER BY ALL"
        )
        asset_type, grade, is_known, failures, expected, by_loading, *by_factors = np.array(groups, np.float64).T
        factor_shares = np.array(by_factors).reshape(-1, len(groups)).T
        indices = asset_type.astype(np.intp), grade.astype(np.intp)
        return Evidence(*indices, is_known > 0, failures, expected, 1 - by_loading, factor_shares)


def _doubled(key: str, varied: str) -> str:
    return f"{key}#with twice {varied}"


def _with_doubled(steps: Mapping[str, Step], varied: str, ready: frozenset[str]) -> dict[str, Step]:
    """A copy of each step on the way from `varied` to the expected failures, with `varied` doubled."""
    copies = {varied: Step(f"2 * {sql.name(varied)}")}
    for key, depth in depths(steps, [_RATE], ready).items():
        if depth and (changed := steps[key].needs & copies.keys()):
            expression = steps[key].sql
            for need in changed:
                expression = expression.replace(sql.name(need), sql.name(_doubled(need, varied)))
            copies[key] = Step(expression)
    return {_doubled(key, varied): step for key, step in copies.items()}


def _total(value: str) -> str:
    """SQL for a sum that does not depend on the order of the rows, so that the same log gives the same fit."""
    return f"coalesce(sum(({value})::DECIMAL(38, 18))::DOUBLE, 0)"
