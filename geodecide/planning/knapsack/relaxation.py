"""The problem with treatments that can be part-funded, which one sort solves. It bounds every real plan.

Price each route's money at p, and let each asset take the option of greatest profit, benefit - p * cost.
With the budget's own price m >= 0, no plan is worth more than the Lagrangian

    sum of the greatest profits + m * budget + sum over routes of (p - m) * (cap if p > m else floor)

and a plan that uses an option is worth at most that, less the profit which the option forgoes. This holds for
any prices, so the proof does not depend on finding the best ones.
"""

from dataclasses import dataclass

import numpy as np

from geodecide.planning.arrays import Flags, Floats, Indices, stable_order
from geodecide.planning.knapsack.greedy import safe_room
from geodecide.planning.knapsack.problem import Problem, running_totals


@dataclass(frozen=True)
class Relaxation:
    bound: float
    forgone: Floats
    """(assets, options): the reduced costs. Infinite where an option is barred."""
    rounded: Indices
    """The solution in whole treatments. It may miss a floor, or overspend to reach one."""
    up_to_floors: Indices
    """Only the part of it that the floors call for, stopping short of each."""
    price: float
    """Of the budget's money."""
    at_caps: Floats
    """The price below which each route would overspend its cap."""
    at_floors: Floats
    """The price above which each route would miss its floor."""

    def route_prices(self, price: float) -> Floats:
        """The price on each route, for a price of the budget's money."""
        return np.minimum(np.maximum(price, self.at_caps), self.at_floors)


@dataclass(frozen=True)
class _Steps:
    """Moves from one option to a dearer one along each asset's upper convex hull, best value first."""

    asset: Indices
    option: Indices
    cost: Floats
    value: Floats
    """Benefit for each unit of cost."""

    def taking(self, taken: Flags, start: Indices) -> Indices:
        choice = start.copy()
        choice[self.asset[taken]] = self.option[taken]  # an asset's last step stands
        return choice


def relax(problem: Problem, cheapest: Indices) -> Relaxation:
    steps = _hull_steps(problem, cheapest)
    route, spent = problem.route[steps.asset], problem.by_route(cheapest)
    before = spent[route] + running_totals(steps.cost, route) - steps.cost
    forced = np.clip(problem.floors[route] - before, 0, steps.cost)
    allowed = np.clip(problem.caps[route] - before, 0, steps.cost)
    optional = np.where(steps.value > 0, allowed - forced, 0)

    # Money is priced at the step where it runs out: the budget's, or a route's at its cap or its floor.
    beyond = (optional > 0) & (optional.cumsum() > problem.budget - spent.sum() - forced.sum())
    price = float(steps.value[beyond].max(initial=0))
    at_caps, at_floors = np.full(len(problem.caps), -np.inf), np.full(len(problem.caps), np.inf)
    np.maximum.at(at_caps, route[allowed < steps.cost], steps.value[allowed < steps.cost])
    np.minimum.at(at_floors, route[forced > 0], steps.value[forced > 0])
    bound, forgone = problem.lagrangian(price, np.clip(price, at_caps, at_floors))

    total, by_route = safe_room(problem, cheapest)
    under_cap = before - spent[route] + steps.cost <= by_route[route]
    needed = under_cap & (forced > 0)
    wanted = under_cap & ~needed & (steps.value > 0)
    taken = needed | (wanted & ((steps.cost * wanted).cumsum() <= total - steps.cost[needed].sum()))
    rounded, up_to_floors = steps.taking(taken, cheapest), steps.taking(forced == steps.cost, cheapest)
    return Relaxation(bound, forgone, rounded, up_to_floors, price, at_caps, at_floors)


def _hull_steps(problem: Problem, cheapest: Indices) -> _Steps:
    """Wrap every asset's hull at once. A step that loses benefit matters only under a floor."""
    assets, at, ceiling = np.arange(len(cheapest)), cheapest, np.full(len(cheapest), np.inf)
    found = []
    for _ in range(problem.cost.shape[1]):
        at, value, extra = problem.best_moves(
            assets, at, lambda gain, extra, _: np.where(extra > 0, gain / extra, -np.inf)
        )
        value = np.minimum(value, ceiling)  # rounding must not put a later step first
        moves = np.flatnonzero(value > np.where(problem.floors > 0, -np.inf, 0)[problem.route[assets]])
        assets, at, ceiling = assets[moves], at[moves], value[moves]
        found.append((assets, at, extra[moves], ceiling))
    asset, option, cost, value = (np.concatenate(parts) for parts in zip(*found, strict=True))
    del found
    order = stable_order(-value)
    return _Steps(asset[order], option[order], cost[order], value[order])
