"""From site factors to points whose distances mean something (section 5 of the paper)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geodecide.api import Batch, Column

type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]

# The mean square difference of two numbers spread evenly over 0 to 1.
_ORDINARY_SQUARE = 1 / 6

# A category gets one axis for each choice, so that no choice lies between two others. Two choices are 0.5
# apart, so three even choices have the ordinary mean square difference, and weigh as much as a number does.
_CHOICE_LENGTH = 0.5 / np.sqrt(2)


def as_sites(batch: Batch, factors: Sequence[Column]) -> Floats:
    """A row for each site and a column for each factor, with NaN for what is unknown."""
    # A batch codes a word that is not among a category's choices as -1.
    floors = [0 if factor.choices else -np.inf for factor in factors]
    sites = np.column_stack([batch[factor.name] for factor in factors])
    return np.where(sites < floors, np.nan, sites)


def count_known(sites: Floats) -> Indices:
    return np.asarray(np.count_nonzero(~np.isnan(sites), axis=1))


def blocks(count: int, size: int = 256) -> list[slice]:
    """Runs of sites few enough for their distances to everything else to stay in the processor's cache."""
    return [slice(start, start + size) for start in range(0, count, size)]


@dataclass(frozen=True)
class Scaling:
    """The range of each factor over the past projects, which becomes 0 to 1."""

    factors: tuple[Column, ...]
    low: Floats
    high: Floats

    @classmethod
    def of(cls, factors: tuple[Column, ...], sites: Floats) -> Scaling:
        return cls(factors, np.nan_to_num(np.fmin.reduce(sites)), np.nan_to_num(np.fmax.reduce(sites)))

    @property
    def span(self) -> Floats:
        """A factor that never varied is measured against its own size."""
        return np.where(self.high > self.low, self.high - self.low, np.maximum(np.abs(self.high), 1))

    @property
    def owners(self) -> Indices:
        """The factor that each axis belongs to."""
        return np.repeat(np.arange(len(self.factors)), [len(factor.choices) or 1 for factor in self.factors])

    def points(self, sites: Floats) -> Floats:
        """Scaled sites. A value beyond the range is not clipped, and an unknown one stays NaN."""
        axes = []
        for factor, values, low, span in zip(self.factors, sites.T, self.low, self.span, strict=True):
            if factor.choices:
                chosen = values[:, None] == np.arange(len(factor.choices))
                axes.append(np.where(np.isnan(values)[:, None], np.nan, _CHOICE_LENGTH * chosen))
            else:
                axes.append((values[:, None] - low) / span)
        return np.hstack(axes)

    def sites(self, points: Floats) -> Floats:
        """Complete points back in the factors' own units, with the nearest choice for a category."""
        columns = []
        for index, factor in enumerate(self.factors):
            axes = points[:, self.owners == index]
            columns.append(axes.argmax(axis=1) if factor.choices else self.low[index] + axes[:, 0] * self.span[index])
        return np.column_stack(columns)

    def differences(self, sites: Floats, others: Floats) -> Floats:
        """Root mean square difference of each pair, over the factors that the site has.

        A factor that the other lacks counts as an ordinary mismatch, so that a thin record
        does not pass for a close match.
        """
        unmatched = (~np.isnan(sites)).astype(float) @ np.isnan(others).T
        squares = squared_distances(self.points(sites), self.points(others)) + unmatched * _ORDINARY_SQUARE
        return np.asarray(np.sqrt(squares / np.maximum(count_known(sites), 1)[:, None]))


def squared_distances(points: Floats, others: Floats) -> Floats:
    """Between each pair, over the axes that both have: the norm of equation 1, as one matrix product."""
    known, others_known = ~np.isnan(points), ~np.isnan(others)
    a, b = np.where(known, points, 0), np.where(others_known, others, 0)
    squares: Floats = np.hstack([a * a, a, known]) @ np.hstack([others_known, -2 * b, b * b]).T
    return np.maximum(squares, 0, out=squares)
