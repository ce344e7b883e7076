"""A closer bound and better programmes where a year's limits leave room for only a few jobs.

One price for all the money of a route and year cannot see that jobs are whole. So each job gets a *fee* of its own, on
top of the budget's price. Each asset pays the fees of its best schedule, and each route and year collects the most
fees that whole jobs within its limits can. Whatever the fees, those two sums and the budgets at their prices bound
every programme (Lagrangian decomposition). A subgradient search raises the fee of a job that only its asset wants,
and lowers that of a job that only its route wants. The same fees guide better programmes.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from geodecide.planning.arrays import Flags, Floats, Indices
from geodecide.planning.highs import Swaps
from geodecide.planning.knapsack.problem import Problem
from geodecide.planning.knapsack.relaxation import relax
from geodecide.planning.knapsack.small_routes import solve_routes
from geodecide.planning.knapsack.solver import Effort, Solution
from geodecide.planning.scheduling import paths, rolling
from geodecide.planning.scheduling.prices import Prices
from geodecide.planning.scheduling.problem import YearsProblem, as_options
from geodecide.planning.scheduling.swapping import better, search_swaps
from geodecide.planning.scheduling.timeline import follow

CLOSE_ENOUGH = 0.003
_STEPS_A_ROUND = 10
_MOST_ROUNDS = 36
_GOALS = {CLOSE_ENOUGH: 300_000, 0.009: 30_000_000}
"""Each gap that is sought, and the most rounds times jobs that it is worth. These are limits on work and not on time,
so that the same input gives the same plan."""
_ROUNDS_TO_MIX = 3
_SHARE_OF_ADVANTAGE = 0.3
"""How much of a job's advantage to its asset is in its first fee."""
_MOMENTUM = 0.7
_VERSIONS_A_ROUTE = 4


def tighten(problem: YearsProblem, prices: Prices, best: Solution, effort: Effort) -> Solution:
    """Improve a solution and its bound, until they are `CLOSE_ENOUGH` or the work is done."""
    fees, rolled = _Fees(problem, prices), list[Indices]()
    while len(rolled) < _MOST_ROUNDS and any(
        best.gap > gap and len(rolled) * len(fees.offer) < work for gap, work in _GOALS.items()
    ):
        for _ in range(_STEPS_A_ROUND):
            bound = fees.step(best.worth if best.choice is not None else best.bound - 0.1 * abs(best.bound))
            best = replace(best, bound=max(best.worth, min(best.bound, bound)))
        if best.bound == -np.inf:
            return best
        rolled.append(rolling.by_prices(problem, fees.as_prices(), effort))
        best = better(problem, best, rolled[-1])
        if len(rolled) % _ROUNDS_TO_MIX == 0 and best.gap > CLOSE_ENOUGH and len(problem.limits.caps) > 2:
            best = _best_of_each_route(problem, best, rolled, fees.of_budgets)
    return best


class _Fees:
    """The search for fees. Only the jobs in `offer` and `year` have one: no route would take any of the others."""

    def __init__(self, problem: YearsProblem, prices: Prices) -> None:
        self.problem, self.prices, jobs, limits = problem, prices, problem.jobs, problem.limits
        alone = len(limits.caps) == 1  # the budgets are then the caps of the one route
        self.of_budgets = prices.of_budgets * (not alone)
        _, _, advantage = paths.best_schedules(jobs, problem.first_offer, prices.graph, prices.charges())
        year, offer = np.nonzero(((jobs.cost < np.inf) & (advantage > -np.inf)).T)
        route, cost = jobs.route[jobs.asset[offer]], jobs.cost[offer, year]
        fee = (prices.on_routes - self.of_budgets)[route, year] * cost + _SHARE_OF_ADVANTAGE * advantage[offer, year]
        price = np.maximum(abs(prices.on_routes).mean(axis=0), 1e-3 * abs(prices.on_routes).max())
        kept = (fee > -0.2 * price[year] * cost) | (limits.floors[route, year] > 0)
        self.offer, self.year, self.fee = offer[kept], year[kept], fee[kept]
        self.scale = (price[year] * cost)[kept]
        self.budget_scale = 0.3 * price / np.maximum(limits.budgets, limits.budgets.mean() / 100 or 1) * (not alone)

        # One knapsack holds them all, with an asset for each asset and year, and a route for each route and year.
        self.row, self.option, first = as_options(self.year * problem.assets + jobs.asset[self.offer])
        costs = np.zeros((len(first), self.option.max(initial=0) + 1), order="F")
        costs[self.row, self.option] = cost[kept]
        cells = (route * problem.years + year)[kept][first]
        caps = np.minimum(limits.caps, limits.budgets).ravel()
        self.knapsack = Problem(costs, costs, cells, 2 * float(costs.sum()) + 1, caps, limits.floors.ravel())
        self.direction, self.budget_direction = np.zeros(len(self.fee)), np.zeros(problem.years)
        self.length, self.least, self.stalled = 2.0, np.inf, 0

    def step(self, target: float) -> float:
        """Return the bound at the present fees, and move them by Polyak's rule towards a bound of `target`."""
        problem, jobs = self.problem, self.problem.jobs
        profits, wanted, _ = paths.best_schedules(jobs, problem.first_offer, self.prices.graph, self._charge())
        collected, taken = self._collect()
        bound = profits + collected + float(self.of_budgets @ problem.limits.budgets)
        self.stalled = 0 if bound < self.least else self.stalled + 1
        self.least = min(self.least, bound)
        if self.stalled and self.stalled % 5 == 0:
            self.length *= 0.7
        slope = wanted[self.offer, self.year].astype(float) - taken
        excess = np.where(wanted, jobs.cost, 0).sum(axis=0) - problem.limits.budgets
        excess[(self.of_budgets == 0) & (excess < 0)] = 0
        steepness = self.scale @ slope**2 + self.budget_scale @ excess**2
        if steepness > 0 and bound > -np.inf:
            self.direction += (1 - _MOMENTUM) * (slope - self.direction)
            self.budget_direction += (1 - _MOMENTUM) * (excess - self.budget_direction)
            length = self.length * max(bound - target, 0) / steepness
            self.fee += length * self.scale * self.direction
            self.of_budgets = np.maximum(self.of_budgets + length * self.budget_scale * self.budget_direction, 0)
        return bound

    def as_prices(self) -> Prices:
        charge = self._charge()
        profit = -charge
        paths.best_profits(self.problem.jobs, self.problem.first_offer, self.prices.graph, profit)
        return replace(self.prices, charge=lambda offers, year: charge[offers, year], profit=profit)

    def _charge(self) -> Floats:
        cost = self.problem.jobs.cost
        charge = np.multiply(cost, self.of_budgets, out=cost.copy(), where=cost < np.inf)
        charge[self.offer, self.year] += self.fee
        return charge

    def _collect(self) -> tuple[float, Flags]:
        """A bound on the fees that the routes can collect, and the jobs that they would take."""
        fees = np.full_like(self.knapsack.cost, -np.inf)
        fees[:, 0], fees[self.row, self.option] = 0, self.fee
        knapsack = replace(self.knapsack, benefit=fees)
        relaxed = relax(knapsack, knapsack.cheapest())
        solved = solve_routes(knapsack, relaxed, relaxed.rounded, 0.0)
        return solved.bound, solved.choice[self.row] == self.option


def _best_of_each_route(problem: YearsProblem, best: Solution, rolled: list[Indices], of_budgets: Floats) -> Solution:
    """Routes share only the budgets, so each may take its schedules from a different programme."""
    anchor, route, limits = rolled[-1] if best.choice is None else best.choice, problem.jobs.route, problem.limits

    def by_route(choices: list[Indices]) -> Iterator[tuple[Floats, Floats]]:
        for choice in choices:
            benefit = follow(problem.jobs, choice).benefit
            yield np.bincount(route, benefit, len(limits.caps)).astype(float), problem.spending(choice)[1]

    worth, spent = map(np.array, zip(*by_route([anchor, *rolled]), strict=True))
    keeps_limits = ((limits.floors <= spent[1:]) & (spent[1:] <= limits.caps)).all(axis=2)
    merit = np.where(keeps_limits & (worth[1:] != worth[0]), (worth - spent @ of_budgets)[1:], -np.inf)
    version = np.argsort(-merit, axis=0, kind="stable")[:_VERSIONS_A_ROUTE]
    at, routes = np.nonzero(np.take_along_axis(merit, version, axis=0) > -np.inf)
    version = version[at, routes]

    def swapped(taken: Flags) -> Indices:
        source = np.full(len(limits.caps), -1)
        source[routes[taken]] = version[taken]
        choice = anchor.copy()
        for each in np.unique(version[taken]):
            choice[source[route] == each] = rolled[each][source[route] == each]
        return choice

    swaps = Swaps(routes, routes, (worth[1:] - worth[0])[version, routes], (spent[1:] - spent[0])[version, routes])
    _, choice = search_swaps(problem, anchor, swaps, swapped, CLOSE_ENOUGH / 5)
    return best if choice is None else better(problem, best, choice)
