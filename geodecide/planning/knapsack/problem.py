"""The multiple-choice knapsack: one option for each asset, within a budget and each route's cap and floor."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from geodecide.planning.arrays import Flags, Floats, Indices

NOTHING = 0
"""The option of leaving an asset alone. A choice is an array that holds one option for each asset."""

ROUNDING = 1e-10
"""A generous bound on the relative error of a running sum over a network."""

_CHUNK = 16_384  # assets, whose arrays stay in the processor's cache


@dataclass(frozen=True)
class Problem:
    cost: Floats
    """(assets, options), with the assets in rank order. All is several times quicker if it is stored by column."""
    benefit: Floats
    """(assets, options). Minus infinity bars an option; an asset that must be treated has NOTHING barred."""
    route: Indices
    """Each asset's place in `caps` and `floors`."""
    budget: float
    caps: Floats
    floors: Floats

    @property
    def offered(self) -> Flags:
        return self.benefit > -np.inf

    def only(self, assets: Indices) -> Self:
        cost, benefit = (values.T.take(assets, axis=1).T for values in (self.cost, self.benefit))
        return replace(self, cost=cost, benefit=benefit, route=self.route[assets])

    def barring(self, options: Flags) -> Self:
        return replace(self, benefit=np.where(options, -np.inf, self.benefit))

    def without_floors(self) -> Self:
        return replace(self, floors=np.zeros_like(self.floors))

    def cheapest(self) -> Indices:
        """Each asset's cheapest option, and of equals the best. NOTHING where it has none."""
        cost = np.where(self.offered, self.cost, np.inf)
        least = cost == cost.min(axis=1, keepdims=True)
        return best_options(np.where(least, self.benefit, -np.inf))[0]

    def worth(self, choice: Indices) -> float:
        return float(chosen(self.benefit, choice).sum())

    def by_route(self, choice: Indices) -> Floats:
        return np.bincount(self.route, chosen(self.cost, choice), len(self.caps)).astype(np.float64)

    def room(self, choice: Indices) -> tuple[float, Floats]:
        """What is left of the budget, and of each cap."""
        spent = self.by_route(choice)
        return self.budget - float(spent.sum()), self.caps - spent

    def best_moves(
        self, assets: Indices, now: Indices, merit: Callable[[Floats, Floats, Indices], Floats]
    ) -> tuple[Indices, Floats, Floats]:
        """For each of some assets, the best option to move to from the one it has `now`; its merit; and its extra cost.

        `merit` is given the benefit and the cost that each move adds, and the assets' routes.
        """
        options, (merits, extras) = np.empty_like(now), np.empty((2, len(now)))
        for start in range(0, len(assets), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            part = self.only(assets[chunk])
            gain, extra = (values - chosen(values, now[chunk])[:, None] for values in (part.benefit, part.cost))
            with np.errstate(all="ignore"):
                options[chunk], merits[chunk] = best_options(merit(gain, extra, part.route))
            extras[chunk] = chosen(extra, options[chunk])
        return options, merits, extras

    def lagrangian(self, price: float, route_prices: Floats) -> tuple[float, Floats]:
        """The bound that prices give (see `relaxation`), and the profit that each option forgoes at them."""
        profit = self.cost * -route_prices[self.route][:, None]
        profit += self.benefit
        greatest = profit.max(axis=1)
        limits = np.where(route_prices > price, self.caps, self.floors)
        bound = greatest.sum() + price * self.budget + ((route_prices - price) * limits).sum()
        return float(bound), np.subtract(greatest[:, None], profit, out=profit)

    def allows(self, choice: Indices) -> bool:
        """Whether a choice keeps every limit. A sum that comes close to one is taken again, exactly."""
        cost, spent = chosen(self.cost, choice), self.by_route(choice)
        total, doubt = float(spent.sum()), ROUNDING * self.budget
        if abs(total - self.budget) <= doubt:
            total = math.fsum(cost)
        close = (abs(spent - self.caps) <= doubt) | ((abs(spent - self.floors) <= doubt) & (self.floors > 0))
        for route in np.flatnonzero(close):
            spent[route] = math.fsum(cost[self.route == route])
        return total <= self.budget and bool(((self.floors <= spent) & (spent <= self.caps)).all())


def chosen[Value: np.generic](values: NDArray[Value], choice: Indices) -> NDArray[Value]:
    """Each asset's value under its own option."""
    return values.T.take(choice * len(choice) + np.arange(len(choice)))


def best_options(values: Floats) -> tuple[Indices, Floats]:
    """Each asset's first option of the greatest value, and that value. It is quicker than `argmax` on short rows."""
    greatest, option, found = values.max(axis=1), np.zeros(len(values), np.int8), np.zeros(len(values), bool)
    for column in values.T[:-1]:
        found |= column == greatest
        option += ~found
    return option.astype(np.intp), greatest


def running_totals(amounts: Floats, groups: Indices) -> Floats:
    """The cumulative sum within each group, in the order given."""
    if not groups.any():
        return amounts.cumsum()
    order = np.argsort(groups.astype(np.min_scalar_type(groups.max())), kind="stable")  # a radix sort
    sums = np.concatenate([[0.0], amounts[order].cumsum()])
    sizes = np.bincount(groups)
    totals = np.empty_like(amounts)
    totals[order] = sums[1:] - np.repeat(sums[sizes.cumsum() - sizes], sizes)
    return totals
