"""Learn from the earlier part of the record alone, and score the forecast on the inspections that followed."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from geodecide.api.wear import GRADES, STAYS, Floats, Wear
from geodecide_deterioration.columns import DAYS_IN_A_YEAR
from geodecide_deterioration.covariates import AGE
from geodecide_deterioration.history import History, Positions
from geodecide_deterioration.intervals import intervals_to
from geodecide_deterioration.learning import learn_each_type
from geodecide_deterioration.study import LEARNT, RULESET, BackTest, Score, iso_date

_LONGEST_HORIZON = 6.0
_LEAST_ASSETS = 30
_UNIFORM_SHARE = 0.02  # so that a method which calls something impossible has a finite loss
_FIRST_POOR_GRADE = 3


def back_test(
    history: History, stays: Mapping[str, Sequence[float]], progress: Callable[[float], None]
) -> BackTest | None:
    """Hold back the last third of the record, up to six years. None if that leaves too little to learn or score."""
    grades = history.grades
    earliest, latest = np.quantile(grades.day, [0.01, 1])
    split = np.floor(latest - min((latest - earliest) / 3, _LONGEST_HORIZON * DAYS_IN_A_YEAR))
    known = intervals_to(history, split)
    before, after = _pairs_across(history, split, known.works.count_to(grades))
    if len(before) < _LEAST_ASSETS or not len(known.first):
        return None
    years = (grades.day[after] - grades.day[before]) / DAYS_IN_A_YEAR
    found = grades.value[before].astype(int)
    methods = ("No change", "Cohort matrix, wear only", "Cohort matrix, both ways", RULESET, LEARNT)
    chances = {method: np.eye(GRADES)[found] for method in methods}
    type_of = history.type_of[grades.asset[before]]
    for code in np.unique(type_of):
        rows, given = type_of == code, dict(zip(STAYS, stays[history.types[code]], strict=True))
        chances[RULESET][rows] = chances[LEARNT][rows] = _chances(found[rows], years[rows], given)
    tested = known.first[np.isin(history.type_of[grades.asset[known.first]], type_of)]
    for code, first, learnt in learn_each_type(history, tested, stays):
        rows = type_of == code
        facts = history.facts(before[rows])
        values = learnt.chain.wear_values(facts, facts[AGE], np.ones(rows.sum()))
        chances[LEARNT][rows] = _chances(found[rows], years[rows], values)
        for method, both_ways in zip(methods[1:3], (False, True), strict=True):
            chances[method][rows] = _cohort(history, first, both_ways, found[rows], years[rows])
        progress((type_of <= code).mean())
    seen = grades.value[after].astype(int)
    scores = [_score(method, predicted, found, seen) for method, predicted in chances.items()]
    return BackTest(iso_date(split), len(seen), float(years.mean()), int((seen >= _FIRST_POOR_GRADE).sum()), scores)


def _pairs_across(history: History, split: float, works_so_far: Positions) -> tuple[Positions, Positions]:
    """Each asset's last inspection up to the split, and its last one after the split that no works precede."""
    grades = history.grades
    continues = (np.diff(grades.asset) == 0) & (np.diff(works_so_far) == 0)
    before = np.flatnonzero(continues & (grades.day[:-1] <= split) & (grades.day[1:] > split))
    before = before[history.worked_on[before] != grades.day[before]]
    ends = np.flatnonzero(np.append(~continues, True))
    return before, ends[np.searchsorted(ends, before)]


def _chances(found: Positions, years: Floats, values: Mapping[str, Floats | float]) -> Floats:
    return np.asarray(Wear.of(found, years, values).grades_ahead(0)[0])


def _cohort(history: History, first: Positions, both_ways: bool, found: Positions, years: Floats) -> Floats:
    """Count the changes over the usual gap between inspections, and take that matrix once for each such gap."""
    before, after = history.grades.take(first), history.grades.take(first + 1)
    gaps = (after.day - before.day) / DAYS_IN_A_YEAR
    usual = np.quantile(gaps, 0.5, method="lower")
    counted = (abs(gaps - usual) < usual / 2) & (both_ways | (after.value >= before.value))
    changes = (before.value * GRADES + after.value)[counted].astype(int)
    counts = np.bincount(changes, minlength=GRADES**2).reshape(GRADES, GRADES).astype(float)
    counts += np.diag(counts.sum(axis=1) == 0)
    matrix = counts / counts.sum(axis=1, keepdims=True)
    powers, position = np.unique(np.maximum(np.round(years / usual), 1).astype(int), return_inverse=True)
    return np.asarray(np.array([np.linalg.matrix_power(matrix, power) for power in powers])[position, found])


def _score(method: str, chances: Floats, found: Positions, seen: Positions) -> Score:
    given = (1 - _UNIFORM_SHARE) * chances[np.arange(len(seen)), seen] + _UNIFORM_SHARE / GRADES
    worsening = (chances * (np.arange(GRADES) > found[:, None])).sum(axis=1)
    return Score(
        method,
        log_loss=float(-np.log(given).mean()),
        picks_worse=_area_under_curve(worsening[seen > found], worsening[seen <= found]),
        poor=float(chances[:, _FIRST_POOR_GRADE:].sum()),
    )


def _area_under_curve(worsened: Floats, others: Floats) -> float | None:
    """How often an asset that got worse had been given the greater chance of it than one that did not."""
    if not len(worsened) or not len(others):
        return None
    others = np.sort(others)
    below = np.searchsorted(others, worsened, "left") + np.searchsorted(others, worsened, "right")
    return float(below.mean() / 2 / len(others))
