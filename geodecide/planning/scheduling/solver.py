"""The best programme, with a proven bound: price the years, fill them in turn, then search what is still in doubt."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from geodecide.planning.arrays import Flags
from geodecide.planning.knapsack import solver as knapsack
from geodecide.planning.knapsack.obligations import obliging
from geodecide.planning.knapsack.problem import ROUNDING, chosen
from geodecide.planning.knapsack.solver import Effort, Solution
from geodecide.planning.scheduling import rolling
from geodecide.planning.scheduling.problem import YearsProblem

if TYPE_CHECKING:
    from geodecide.planning.scheduling.prices import Prices


@dataclass(frozen=True)
class YearsEffort:
    one_year: Effort
    """For a plan of one year, and for the obligations of each year."""
    each_year: Effort
    """For each year of a longer one."""
    coldest: float
    """The last temperature of the search for prices."""
    searches: bool
    """Whether to go on from the first programme that the prices give."""


THOROUGH = YearsEffort(knapsack.THOROUGH, Effort(1e-3, ()), 1e-3, searches=True)
QUICK = YearsEffort(knapsack.QUICK, Effort(1, ()), 1e-2, searches=False)

_SMALL = 15_000
"""With more assets than this, the last of the gap is not worth the search."""
_PROMISED_GAP, _LAST_RESORT = 0.01, 12_000
"""With a wider gap than this or no programme, HiGHS is given up to so many schedules, which takes it seconds."""


@dataclass(frozen=True)
class Programme:
    problem: YearsProblem
    """As it was priced, without the jobs that could never fit."""
    solution: Solution
    """Its choice is (assets, years)."""
    prices: Prices | None = None
    """None for one year."""
    missed_floors: Flags | bool = True
    """Where there is no choice, the routes whose floors were the trouble: all, unless that is known."""


def solve(
    problem: YearsProblem, effort: YearsEffort = THOROUGH, progress: Callable[[float], None] = lambda _: None
) -> Programme:
    """The choice of most benefit. The cheapest jobs of the assets that are due must fit the budgets and the caps."""
    if problem.years > 1 and len(problem.jobs.asset) <= rolling.MANY_OFFERS:  # it makes a copy of all the costs
        problem = _affordable(problem)
    if problem.years == 1 or not len(problem.jobs.asset):
        return Programme(problem, _solve_one_year(problem, effort.one_year))
    from geodecide.planning.scheduling import decomposition, swapping  # one year needs no compiled code
    from geodecide.planning.scheduling.prices import find_prices

    prices = find_prices(problem, effort.coldest)
    progress(0.4)
    anchor = rolling.by_prices(problem, prices, effort.each_year)
    best = swapping.better(problem, Solution(None, -np.inf, prices.bound), anchor)
    progress(0.6)
    if effort.searches:
        if best.gap > 0 and problem.assets <= _SMALL:
            best = swapping.search_all(problem, prices, best, anchor)
        if best.gap > decomposition.CLOSE_ENOUGH and best.bound > -np.inf:
            worth, best = best.worth, decomposition.tighten(problem, prices, best, effort.each_year)
            if best.gap > 0 and best.worth > worth:  # fewer schedules are now in doubt
                best = swapping.search_all(problem, prices, best, anchor)
        if best.gap > _PROMISED_GAP and best.bound > -np.inf and problem.assets <= _SMALL:
            best = swapping.search_all(problem, prices, best, anchor, _LAST_RESORT, 0.9 * _PROMISED_GAP)
    if best.choice is not None:
        return Programme(problem, best, prices)
    missed = np.asarray((problem.spending(anchor)[1] < problem.limits.floors).any(axis=1))
    return Programme(problem, best, prices, missed)


def _solve_one_year(problem: YearsProblem, effort: Effort) -> Solution:
    jobs = problem.jobs
    offers = np.flatnonzero(jobs.available[:, 0] & (jobs.cost[:, 0] < np.inf))
    year, assets, offer = problem.one_year(0, offers, jobs.benefit[offers, 0])
    solution = knapsack.solve(obliging(year, jobs.due[assets] == 0), effort)
    if solution.choice is None:
        return solution
    choice = problem.nothing()
    choice[assets, 0] = chosen(offer, solution.choice)
    return replace(solution, choice=choice)


def _affordable(problem: YearsProblem) -> YearsProblem:
    """Without the jobs that cannot fit beside the obligations even alone, which would only loosen the bound."""
    jobs, limits = problem.jobs, problem.limits
    (total, by_route), least = problem.least_spending(), problem.least_costs
    room = np.maximum(np.minimum(limits.budgets - total, limits.caps - by_route) + ROUNDING * limits.budgets, 0)
    most = room[jobs.route[jobs.asset]]
    obliged = np.flatnonzero(least[jobs.asset])
    most[obliged, jobs.due[jobs.asset[obliged]]] += least[jobs.asset[obliged]]
    too_dear = (jobs.cost > most) & (jobs.cost < np.inf)
    del most
    return problem.with_jobs(cost=np.where(too_dear, np.inf, jobs.cost)) if too_dear.any() else problem
