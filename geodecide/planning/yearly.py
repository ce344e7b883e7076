"""Each year's spending, risk and grades under a plan, beside doing nothing and fixing the worst first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.contract.standard import GRADE
from geodecide.planning.arrays import Floats, Indices
from geodecide.planning.scheduling.problem import NO_JOB
from geodecide.planning.survey import Grades

_CHUNK = 20_000


@dataclass(frozen=True)
class Condition:
    """The ranked assets at the end of a year."""

    risk: float
    grades: tuple[float, ...]
    """How many are expected in each grade, from A to E. Empty in a plan that does not follow wear."""


@dataclass(frozen=True)
class Year:
    year: int
    """0 is today, which has no budget."""
    budget: float
    works: float
    inspections: float
    """With the investigations."""
    jobs: int
    obligations: int
    """How many of the jobs are committed or mandatory."""
    inspections_waiting: int
    """How many inspections and investigations were due, and had to wait for money."""
    planned: Condition
    doing_nothing: Condition
    worst_first: Condition

    @property
    def spent(self) -> float:
        return self.works + self.inspections

    @property
    def risk(self) -> float:
        return self.planned.risk


def as_columns(years: Sequence[Year]) -> dict[str, NDArray[Any]]:
    """The columns of `--yearly`, by name."""
    cases = {
        "": [year.planned for year in years],
        "_doing_nothing": [year.doing_nothing for year in years],
        "_worst_first": [year.worst_first for year in years],
    }
    columns = {name: [getattr(year, name) for year in years] for name in ("year", "budget", "spent")}
    columns |= {f"risk{suffix}": [condition.risk for condition in case] for suffix, case in cases.items()}
    columns |= {name: [getattr(year, name) for year in years] for name in ("works", "inspections", "jobs")}
    for suffix, case in cases.items():
        for at, grade in enumerate(GRADE.choices if case[0].grades else ()):
            columns[f"grade_{grade.lower()}{suffix}"] = [condition.grades[at] for condition in case]
    return {name: np.array(values) for name, values in columns.items()}


def conditions(grades: Grades | None, today: float, risk: Floats, choice: Indices | None = None) -> list[Condition]:
    """From today on, given the `risk` in each year under a choice. With no choice, nothing is done."""
    risks = [today, *risk.tolist()]
    if grades is None:
        return [Condition(total, ()) for total in risks]
    assets = grades.with_no_works if choice is None else np.maximum(grades.with_no_works + _regraded(grades, choice), 0)
    return [Condition(total, tuple(map(float, counts))) for total, counts in zip(risks, assets, strict=True)]


def _regraded(grades: Grades, choice: Indices) -> Floats:
    """(years + 1, grades): what the chosen jobs change in the number of assets in each grade."""
    choice, years, change = choice[grades.assets], choice.shape[1], np.zeros_like(grades.with_no_works)
    regrades = np.append(grades.after >= 0, False)[choice] & (choice != NO_JOB)
    treated = np.flatnonzero(regrades.any(axis=1))
    for start in range(0, len(treated), _CHUNK):
        assets = treated[start : start + _CHUNK]
        wear = grades.wear.take(assets)
        chances = np.nan_to_num(wear.grades_ahead(years))
        change -= chances.sum(axis=1)
        for year in range(years):
            if len(now := np.flatnonzero(regrades[assets, year])):
                restarted = wear.take(now).restarted(grades.after[choice[assets[now], year]])
                chances[year + 1 :, now] = restarted.grades_ahead(years - year - 1)
        change += chances.sum(axis=1)
    return change
