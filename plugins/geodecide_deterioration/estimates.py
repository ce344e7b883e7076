"""From a type's fitted coefficients to years in each grade and factors on wear, with their intervals."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from geodecide.api import Column, standard
from geodecide.api.wear import FASTEST_RATE, GRADES, MOVE_FROM, MOVE_TO, WEAR, Floats
from geodecide_deterioration import covariates
from geodecide_deterioration.covariates import Covariate
from geodecide_deterioration.fitting import MOVES, NEVER, Fit
from geodecide_deterioration.history import History, Positions
from geodecide_deterioration.learning import Learnt
from geodecide_deterioration.study import Effect, Estimate, GradeStudy, TypeStudy, iso_date

_NINETY_FIVE = 1.96
_IN_YEARS = (covariates.AGE, covariates.YEARS_IN_GRADE, covariates.YEARS_SINCE_WORK)


def study_type(name: str, history: History, first: Positions, learnt: Learnt, stays: Sequence[float]) -> TypeStudy:
    """Describe the chain that was learnt from the intervals which start at these inspections."""
    before, after = history.grades.take(first), history.grades.take(first + 1)
    start = before.value.astype(int)
    intervals, worsened = (np.bincount(grades, minlength=GRADES) for grades in (start, start[after.value > start]))
    logarithms = learnt.chain.ordinary[0]
    rates = np.where(logarithms > NEVER / 2, np.exp(logarithms).clip(max=FASTEST_RATE), 0)
    constant = np.eye(len(learnt.chain.ordinary))[0]
    grades = [
        GradeStudy(
            grade,
            int(intervals[at]),
            int(worsened[at]),
            _estimate(learnt.ordinary, -np.outer(constant, np.eye(MOVES)[at])) if at < len(stays) else None,
            stays[at] if at < len(stays) else None,
            float(rates[(at == MOVE_FROM) & (at > MOVE_TO)].sum()),
        )
        for at, grade in enumerate(standard.GRADE.choices)
    ]
    # An effect is averaged over the grades, each by how often wear was seen in it.
    moves = np.zeros(MOVES)
    moves[WEAR] = (worsened[WEAR] + 1) / (worsened[WEAR] + 1).sum()
    effects = list(_effects(learnt, history, moves, int(iso_date(after.day.max())[:4])))
    return TypeStudy(name, int(np.count_nonzero(np.diff(before.asset, prepend=-1))), grades, effects, rates.tolist())


def _estimate(fitted: Fit, contrast: Floats) -> Estimate:
    """The exponential of a weighted sum of the coefficients."""
    weights = contrast.ravel()
    middle = float(weights @ fitted.coefficients.ravel())
    spread = _NINETY_FIVE * math.sqrt(weights @ fitted.covariance @ weights)
    return Estimate(math.exp(middle), math.exp(middle - spread), math.exp(middle + spread))


def _effects(learnt: Learnt, history: History, moves: Floats, last_year: int) -> Iterator[Effect]:
    chain = learnt.chain
    every = [*chain.lasting, *chain.of_finding]
    for covariate, terms in zip(every, covariates.positions(every), strict=True):
        first_move_only = covariate in chain.of_finding
        fitted = learnt.first if first_move_only and learnt.first else learnt.ordinary
        (reference, against), *cases = _cases(covariate, history.columns.get(covariate.name), last_year)
        for value, case in cases:
            contrast = np.zeros(len(fitted.coefficients))
            contrast[terms] = np.diff(covariate.terms_at(np.array([reference, value], dtype=float)), axis=0)[0]
            factor = _estimate(fitted, np.outer(contrast, moves))
            fact = "calendar year" if covariate.name == covariates.YEARS_AGO else covariate.name
            yield Effect(fact, case, against, factor, first_move_only)


def _cases(covariate: Covariate, column: Column | None, last_year: int) -> list[tuple[float, str]]:
    """The values to compare, each with its words. The first is the one that the others are compared with."""
    if covariate.bands:
        return [(0.875, "the highest in the grade"), (0.125, "the lowest in the grade")]
    if column and column.kind == "category":
        return [(code, column.choices[int(code)]) for code in covariate.levels or covariate.knots]
    if covariate.name == covariates.WORK_THAT_DAY or (column and column.kind == "boolean"):
        return [(0, "no"), (1, "yes")]
    ends = covariate.knots[0], covariate.knots[-1]
    if covariate.name == covariates.YEARS_AGO:
        return [(years_ago, f"{last_year - years_ago:.0f}") for years_ago in ends]
    unit = f" {column.unit}" if column and column.unit else ""
    return [
        (end, f"{end:.0f}{unit}" if abs(end) >= 10 or covariate.name in _IN_YEARS else f"{end:.2g}{unit}")
        for end in ends
    ]
