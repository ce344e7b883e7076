"""A forecast's totals for a group of assets: the whole network, one route or one type."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.contract.standard import GRADE
from geodecide.forecasting.chain import GRADES, Floats, Integers

MEASURES = ("risk", "failures")

type AssetYears = tuple[Floats, Mapping[str, Floats]]
"""The chances of the grades (year, asset, grade), and each of `MEASURES` (year, asset)."""

_POOR = slice(3, None)


@dataclass(frozen=True)
class Course:
    """Expected totals in each year, from year 0."""

    grades: Floats
    """(year, grade): how many assets."""
    risk: Floats
    failures: Floats

    @property
    def poor(self) -> Floats:
        """How many assets are in the two worst grades."""
        return np.asarray(self.grades[:, _POOR].sum(axis=1))


@dataclass(frozen=True)
class Outlook:
    """One group of assets."""

    name: str
    assets: int
    unranked: int
    """How many of them have no risk, and so add nothing to the totals of risk and failures."""
    expected: Course
    """If unrecorded upkeep goes on as it has."""
    no_upkeep: Course
    """If no grade ever improves."""


class Tally:
    """Sums the assets' years in cells, a block of assets at a time. Any group of assets is then some of the cells."""

    def __init__(self, cells: int, years: int) -> None:
        self._assets, self._unranked = np.zeros((2, cells))
        self._sums = np.zeros((cells, 2, years + 1, GRADES + len(MEASURES)))

    def add(self, cell_of: Integers, expected: AssetYears, no_upkeep: AssetYears) -> None:
        """Add some assets, which are in rising order of their cells."""
        cells, first, assets = np.unique(cell_of, return_index=True, return_counts=True)
        self._assets[cells] += assets
        self._unranked[cells] += np.add.reduceat(np.isnan(expected[1]["risk"][0]), first)
        for case, (chances, measures) in enumerate((expected, no_upkeep)):
            by_measure = [measures[name] for name in MEASURES]
            sums = [np.add.reduceat(np.fmax(v, 0), first, axis=1) for v in (chances, *by_measure)]
            self._sums[cells, case] += np.dstack(sums).swapaxes(0, 1)

    def outlooks(self, name_of_cell: Sequence[str]) -> list[Outlook]:
        """One for each name, with the greatest risk in the last year first."""
        names, group = np.unique(np.array(name_of_cell, object), return_inverse=True)
        assets, unranked = (np.bincount(group, counts).astype(int) for counts in (self._assets, self._unranked))
        sums = np.zeros((len(names), *self._sums.shape[1:]))
        np.add.at(sums, group, self._sums)
        outlooks = [
            Outlook(name, int(assets[at]), int(unranked[at]), *map(_course, sums[at])) for at, name in enumerate(names)
        ]
        return sorted(outlooks, key=lambda outlook: -outlook.expected.risk[-1])


def _course(sums: Floats) -> Course:
    return Course(sums[:, :GRADES], *sums[:, GRADES:].T)


def outlook_rows(groups: Mapping[str, Sequence[Outlook]]) -> dict[str, NDArray[Any]]:
    """Columns with a row for each outlook and year, from the outlooks by what they are grouped by."""
    parts = []
    for grouping, outlooks in groups.items():
        for outlook in outlooks:
            years = len(outlook.expected.risk)
            part = {
                "total_of": np.full(years, grouping, object),
                "name": np.full(years, outlook.name or None, object),
                "year": np.arange(years),
                "assets": np.full(years, outlook.assets),
            }
            for suffix, course in (("", outlook.expected), ("_no_upkeep", outlook.no_upkeep)):
                part |= {f"grade_{g.lower()}{suffix}": n for g, n in zip(GRADE.choices, course.grades.T, strict=True)}
                part |= {f"expected_failures{suffix}": course.failures, f"risk{suffix}": course.risk}
            parts.append(part)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
