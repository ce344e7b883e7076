"""How each asset's grade, and so its risk, is expected to change from today. Forecasts and plans both use this."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geodecide.forecasting import chain
from geodecide.forecasting.chain import GRADES, MOVE_FROM, MOVES_BY_KIND, WEAR, Floats, Integers
from geodecide.rules import interface

STAYS = tuple(declared.name for declared in interface.STAYS.values())
IMPROVEMENTS = tuple(declared.name for declared in (*interface.UPKEEP.values(), *interface.RESTORING.values()))
FIRST_MOVES = (interface.FIRST_WEAR.name, interface.FIRST_UPKEEP.name, interface.FIRST_RESTORING.name)
WEAR_NAMES = (
    *STAYS, *IMPROVEMENTS, *FIRST_MOVES,
    interface.FIRST_SHAPE.name, interface.FIRST_YEARS.name, interface.LATER_WEAR.name, interface.RENEWED_WEAR.name,
)  # fmt: skip
"""The values that describe an asset's wear. `rules/interface.py` says what each one is."""

LATER_YEARS = 20
"""How far ahead `later_wear` looks."""
FASTEST_RATE = 10.0
"""A year. Faster moves are taken at this rate, which bounds the work."""
_LONGEST_UNSEEN = 300.0
_CHUNK = 2048  # so that a chunk's arrays stay in the processor's cache
_KIND_OF_MOVE = np.repeat([0, 1, 2], [kind.stop - kind.start for kind in MOVES_BY_KIND])


@dataclass(frozen=True)
class Wear:
    """Assets' grades and rates of change. The last axis of every field runs over the assets."""

    grade: Integers
    """The grade from which wear is counted, from 0 for A to 4 for E; -1 where it is unknown."""
    years_unseen: Floats
    """Since the asset had that grade."""
    rates: Floats
    """Of each of the chain's moves, a year."""
    first_rates: Floats
    """Of wear, upkeep and restoring out of `grade`, for the `first_years` after it was found."""
    first_shape: Floats
    """The power of the years by which that wear mounts up: 1 is a steady rate, and more is a quickening one."""
    first_years: Floats
    later_wear: Floats
    """The factor by which age will have sped wear in `LATER_YEARS`."""
    renewed_wear: Floats
    """The factor on wear once the asset is new again."""

    @classmethod
    def of(cls, grade: ArrayLike, years_unseen: ArrayLike, values: Mapping[str, ArrayLike]) -> Self:
        """From each asset's grade, the years since, and any of `WEAR_NAMES`. A value that is absent or NaN has no
        effect: an asset with no stay in a grade does not wear from it."""
        grades = np.nan_to_num(np.asarray(grade, dtype=float), nan=-1).astype(np.int64)

        def given(name: str, otherwise: float, most: float) -> Floats:
            value = np.asarray(values.get(name, otherwise), dtype=float)
            return np.broadcast_to(np.where(np.isnan(value), otherwise, value.clip(0, most)), grades.shape)

        wear = [1 / np.maximum(given(name, np.inf, np.inf), 1 / FASTEST_RATE) for name in STAYS]
        return cls(
            grades,
            np.broadcast_to(np.nan_to_num(np.asarray(years_unseen, dtype=float)).clip(0, _LONGEST_UNSEEN), len(grades)),
            np.array([*wear, *(given(name, 0, FASTEST_RATE) for name in IMPROVEMENTS)]),
            np.array([given(name, 0, FASTEST_RATE) for name in FIRST_MOVES]),
            given(interface.FIRST_SHAPE.name, 1, 10).clip(0.1),
            given(interface.FIRST_YEARS.name, 0, _LONGEST_UNSEEN),
            given(interface.LATER_WEAR.name, 1, 100),
            given(interface.RENEWED_WEAR.name, 1, 100),
        )

    def __len__(self) -> int:
        return len(self.grade)

    @property
    def is_still(self) -> bool:
        """Whether no asset's grade can change."""
        return not (self.rates[:, self.grade >= 0].any() or self.first_years.any())

    @property
    def has_upkeep(self) -> bool:
        """Whether any grade can improve with no recorded work."""
        return bool(self.rates[WEAR.stop :].any() or self.first_rates[1:].any())

    def take(self, rows: NDArray[Any] | slice) -> Self:
        """The same for some of the assets: by their positions, a mask or a slice."""
        return self.of_rows({name: values[rows] for name, values in self.as_rows().items()})

    def as_rows(self) -> dict[str, NDArray[Any]]:
        """Each field by name, with the assets on its first axis."""
        return {field.name: getattr(self, field.name).T for field in fields(self)}

    @classmethod
    def of_rows(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """From arrays that include those of `as_rows`."""
        return cls(*(arrays[field.name].T for field in fields(cls)))

    def restarted(self, grade: ArrayLike) -> Self:
        """The same assets, just brought to a grade by works. One that is brought to A wears as a new one does."""
        grades = np.broadcast_to(np.asarray(grade, dtype=np.int64), self.grade.shape)
        renewed, rates, none = grades == 0, self.rates.copy(), np.zeros(len(self))
        rates[WEAR] = np.minimum(rates[WEAR] * np.where(renewed, self.renewed_wear, 1), FASTEST_RATE)
        later_wear, renewed_wear = (np.where(renewed, 1, factor) for factor in (self.later_wear, self.renewed_wear))
        return replace(
            self,
            grade=grades,
            years_unseen=none,
            rates=rates,
            first_years=none,
            later_wear=later_wear,
            renewed_wear=renewed_wear,
        )

    def transitions(self, upkeep: bool = True) -> Floats:
        """(assets, from, to): the chances of each change of grade in one year, at the ordinary rates of today."""
        matrices = np.empty((len(self), GRADES, GRADES))
        for rows, part in self._chunks(upkeep):
            matrices[rows] = chain.yearly_matrices(part.rates[:, :1] if part._is_uniform else part.rates)
        return matrices

    def grades_ahead(self, years: int, upkeep: bool = True) -> Floats:
        """(year, assets, grade): the chance of each grade, from today in year 0. NaN where the grade is unknown."""
        chances = np.empty((years + 1, len(self), GRADES))
        for rows, part in self._chunks(upkeep):
            chances[:, rows] = part._path(years).transpose(0, 2, 1)
        chances[:, self.grade < 0] = np.nan
        return chances

    def risk_ahead(self, risk: Floats, by_grade: Floats, years: int, upkeep: bool = True) -> Floats:
        """(year, assets): risk from today's in year 0, given each asset's risk in each grade (assets, grade)."""
        ahead = np.empty((years + 1, len(self)))
        for rows, part in self._chunks(upkeep):
            ahead[:, rows] = part.risk_given(part._path(years).transpose(0, 2, 1), risk[rows], by_grade[rows])
        return ahead

    def risk_given(self, chances: Floats, risk: Floats, by_grade: Floats) -> Floats:
        """As `risk_ahead`, from the chances that `grades_ahead` gave. It serves any measure that rises with grade.

        Each year adds to today's risk what the shift in the chances adds. An improvement that nobody has seen is
        never credited, so a grade better than the found one counts as the found one, and risk never falls.
        """
        counted = np.maximum(np.arange(GRADES), self.grade[:, None])
        credited = np.take_along_axis(np.maximum.accumulate(by_grade, axis=1), counted, axis=1)
        expected = np.einsum("yag,ag->ya", chances, credited - credited[:, :1])
        rise = np.nan_to_num(np.where(self.grade >= 0, expected - expected[0], 0))
        for year in range(1, len(rise)):
            np.maximum(rise[year], rise[year - 1], out=rise[year])
        return np.asarray(np.minimum(risk + rise, np.fmax(risk, credited[:, -1])))

    @property
    def _is_uniform(self) -> bool:
        """Whether one matrix serves every asset in every year."""
        steady = not self.first_years.any() and (self.later_wear == 1).all()
        return bool(steady and (self.rates == self.rates[:, :1]).all())

    def _chunks(self, upkeep: bool) -> Iterator[tuple[NDArray[Any] | slice, Self]]:
        """The assets in small groups. The fastest of a group sets the work for all, so like goes with like."""
        pace = np.maximum(chain.fastest_exit(self.rates), self.first_rates.sum(axis=0) * (self.first_years > 0))
        order = np.argsort(pace, kind="stable") if len(self) > _CHUNK and np.ptp(pace) else None
        for start in range(0, len(self), _CHUNK):
            rows = slice(start, start + _CHUNK) if order is None else order[start : start + _CHUNK]
            part = self.take(rows)
            part = replace(part, rates=np.ascontiguousarray(part.rates))
            if not upkeep:
                wearing = _KIND_OF_MOVE[:, None] == 0
                part = replace(part, rates=part.rates * wearing, first_rates=part.first_rates * [[1], [0], [0]])
            yield rows, part

    def _path(self, years: int) -> Floats:
        """(year, grade, assets). An asset of unknown grade is carried as a grade A."""
        fresh_years = np.minimum(self.years_unseen, self.first_years)
        path = np.empty((years + 1, GRADES, len(self)))
        found = np.eye(GRADES)[:, self.grade.clip(0)]
        if fresh_years.any():
            found = chain.advance(found, self._fresh_rates(np.zeros(len(self)), fresh_years), fresh_years)
        path[0] = chain.advance(found, self.rates, self.years_unseen - fresh_years)
        if self._is_uniform:
            matrix = chain.yearly_matrices(self.rates[:, :1])[0].T
            for year in range(years):
                path[year + 1] = matrix @ path[year]
            return path
        for year in range(years):
            rates = self.rates.copy()
            rates[WEAR] = np.minimum(rates[WEAR] * self.later_wear ** min((year + 0.5) / LATER_YEARS, 1), FASTEST_RATE)
            fresh_share = (self.first_years - self.years_unseen - year).clip(0, 1)
            if fresh_share.any():
                rates += fresh_share * (self._fresh_rates(self.years_unseen + year, fresh_share) - rates)
            path[year + 1] = chain.advance(path[year], rates, 1.0)
        return path

    def _fresh_rates(self, start: Floats, years: Floats) -> Floats:
        """The mean rates over so many years, from `start` years after the grade was found."""
        mounted = (start + years) ** self.first_shape - start**self.first_shape
        first = self.first_rates.copy()
        first[0] = np.minimum(first[0] * mounted / np.maximum(years, 1e-9), FASTEST_RATE)
        return np.where(MOVE_FROM[:, None] == self.grade, first[_KIND_OF_MOVE], self.rates)
