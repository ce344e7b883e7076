"""Improving a programme by giving HiGHS the schedules that are still in doubt."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from geodecide.planning.arrays import Flags, Indices
from geodecide.planning.highs import Core, Room, Swaps, solve_core
from geodecide.planning.knapsack.problem import ROUNDING
from geodecide.planning.knapsack.solver import Solution
from geodecide.planning.scheduling.paths import near_best
from geodecide.planning.scheduling.prices import Prices
from geodecide.planning.scheduling.problem import YearsProblem
from geodecide.planning.scheduling.timeline import follow


def better(problem: YearsProblem, best: Solution, choice: Indices) -> Solution:
    """The solution with this choice, if that keeps the limits and is worth more."""
    worth = follow(problem.jobs, choice).worth
    return Solution(choice, worth, max(best.bound, worth)) if worth > best.worth and problem.allows(choice) else best


def search_all(
    problem: YearsProblem, prices: Prices, best: Solution, anchor: Indices, most: int = 1500, gap: float = 0
) -> Solution:
    """Seek the optimum to within `gap`, if at `most` so many schedules are in doubt.

    `anchor` stands in for a missing choice. A schedule that forgoes more profit than the gap to the prices' bound is
    in no better programme.
    """
    jobs, anchor = problem.jobs, anchor if best.choice is None else best.choice
    margin = prices.bound + ROUNDING * abs(prices.bound) - best.worth
    schedules = np.empty((problem.assets + most + 1, problem.years), anchor.dtype)
    assets = near_best(jobs, problem.first_offer, prices.graph, prices.charges(), prices.profit, margin, schedules)
    others = np.flatnonzero((schedules[: len(assets)] != anchor[assets]).any(axis=1))
    if len(others) > most:
        return best
    assets, schedules = assets[others], schedules[others]
    gain = follow(jobs, schedules, assets).benefit - follow(jobs, anchor[assets], assets).benefit
    extra = problem.costs(schedules) - problem.costs(anchor[assets])

    def swapped(taken: Flags) -> Indices:
        choice = anchor.copy()
        choice[assets[taken]] = schedules[taken]
        return choice

    core, choice = search_swaps(problem, anchor, Swaps(assets, jobs.route[assets], gain, extra), swapped, gap)
    best = best if choice is None else better(problem, best, choice)
    return replace(best, bound=max(best.worth, min(best.bound, core.bound)))


def search_swaps(
    problem: YearsProblem, anchor: Indices, swaps: Swaps, swapped: Callable[[Flags], Indices], gap: float
) -> tuple[Core, Indices | None]:
    """The best choice that some of the swaps make of the anchor. `swapped` gives the choice for a set of them."""
    (total, by_route), limits = problem.spending(anchor), problem.limits
    to_floors = np.where(limits.floors > 0, limits.floors - by_route, -np.inf)
    room = Room(limits.budgets - total, limits.caps - by_route, to_floors)
    core = solve_core(
        swaps, room, follow(problem.jobs, anchor).worth, lambda taken: problem.allows(swapped(taken)), gap
    )
    return core, None if core.taken is None else swapped(core.taken)
