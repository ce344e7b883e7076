"""The price of money in each year and on each limited route, and the bound that prices give.

Give each budget, cap and floor a price of zero or more. Money on a route then costs the budget's price, plus its
cap's, less its floor's. No programme is worth more than the Lagrangian

    sum of the assets' greatest profits + budgets x their prices + caps x their prices - floors x their prices

This holds for any prices, so the proof does not depend on finding the best ones. They are sought by Newton's method
on a smoothed Lagrangian, with a logarithmic barrier that keeps them above zero, while the smoothing is cooled.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from geodecide.planning.arrays import Floats, Indices
from geodecide.planning.scheduling import paths
from geodecide.planning.scheduling.graph import Graph
from geodecide.planning.scheduling.problem import YearsProblem
from geodecide.planning.scheduling.sampling import sample

_MOST_STEPS = 25
"""Of Newton's method, at one temperature."""
_MOST_HALVINGS = 8
_SAMPLED_DOWN_TO = 3e-3
"""In a large network, the temperatures down to this one are worked through on a sample."""
_BARRIER = 0.1
"""Times the temperature, the share of the Lagrangian that the barrier adds to it."""
_ELBOW_ROOM = 1e-5
"""The search widens each limit by this share, so that one which leaves no choice still has a finite price."""


@dataclass(frozen=True)
class Prices:
    """Prices, and what they make of each job."""

    of_budgets: Floats
    """(years,)"""
    on_routes: Floats
    """(routes, years)"""
    charge: Callable[[Indices, int], Floats]
    """Of some offers in a year. Infinite where the job cannot be done."""
    profit: Floats
    """(offers, years): the most that a schedule can be worth from a job on, less its charges."""
    bound: float
    graph: Graph
    """Working room for the functions of `paths`."""

    def charges(self) -> Floats:
        """(offers, years): the `charge` of every job."""
        offers = np.arange(len(self.profit))
        return np.column_stack([self.charge(offers, year) for year in range(len(self.of_budgets))])


def find_prices(problem: YearsProblem, coldest: float) -> Prices:
    """Prices that come close to the least bound. `coldest` is the last temperature, as a share of a job's benefit."""
    market, (part, _) = _Market(problem), sample(problem)
    sampled = market if part is problem else _Market(part)
    prices, temperature = sampled.first_guess(), 0.3
    while temperature > coldest:
        temperature = max(temperature / 3.2, coldest)
        if sampled is market or temperature >= _SAMPLED_DOWN_TO:
            prices = sampled.settle(prices, temperature)
        else:
            prices = market.settle(prices, temperature)
    del market.most  # which is as large as the profits that come next
    found = market.exactly(prices)
    idle = market.present & (
        prices * abs(market.limits) < 4 * _BARRIER * coldest * abs(found.bound) / market.present.sum()
    )
    if idle.any():  # the barrier leaves a small price on a limit that does not bind
        found = min(found, market.exactly(np.where(idle, 0, prices)), key=lambda each: each.bound)
    return found


def _charged(cost: Floats, price: Floats) -> Floats:
    """Costs at their prices, written over the prices. An infinite cost stays so at any price."""
    np.copyto(price, 1, where=cost == np.inf)
    price *= cost
    return price


class _Market:
    """The smoothed Lagrangian of a problem.

    An array of prices or limits has a row for the budgets, one for each route's caps, then one for each route's
    floors. Floors are negative, so every limit is an upper one. A limit that is absent has a price of zero.
    """

    def __init__(self, problem: YearsProblem) -> None:
        self.problem, jobs, limits = problem, problem.jobs, problem.limits
        self.routes = len(limits.caps)
        self.present = np.vstack([np.ones(problem.years, bool), limits.caps < limits.budgets, limits.floors > 0])
        self.limits = np.where(self.present, np.vstack([limits.budgets, limits.caps, -limits.floors]), 0)
        self.widened = self.limits + _ELBOW_ROOM * (abs(self.limits) + max(limits.budgets.mean(), 1e-9) / self.routes)
        self.graph = Graph.for_jobs(jobs)
        self.most = paths.most_benefit(jobs)
        self.benefit = self.most.max(axis=1, where=jobs.cost < np.inf, initial=0)
        self.benefit = np.maximum(self.benefit, 1e-9 * self.benefit.max(initial=0) or 1.0)
        self.least_worth = -problem.years * float(np.maximum(jobs.benefit.max(axis=1), -jobs.benefit.min(axis=1)).sum())
        logs = np.bincount(jobs.asset, np.log(self.benefit), problem.assets)
        self.typical_benefit = np.exp(logs / np.maximum(np.diff(problem.first_offer), 1))

    def on_routes(self, prices: Floats) -> Floats:
        return np.asarray(prices[0] + prices[1 : 1 + self.routes] - prices[1 + self.routes :])

    def exactly(self, prices: Floats) -> Prices:
        """What these prices give with no smoothing."""
        jobs, on_routes = self.problem.jobs, self.on_routes(prices)

        def charge(offers: Indices, year: int) -> Floats:
            return _charged(jobs.cost[offers, year], on_routes[jobs.route[jobs.asset[offers]], year])

        profit = _charged(jobs.cost, on_routes[jobs.route[jobs.asset]])
        np.negative(profit, out=profit)
        best = paths.best_profits(jobs, self.problem.first_offer, self.graph, profit)
        return Prices(
            prices[0], on_routes, charge, profit, float(best.sum() + (prices * self.limits).sum()), self.graph
        )

    def first_guess(self) -> Floats:
        """The value for money at which all the budgets together run out, discounted to each year."""
        cost = self.problem.jobs.cost.min(axis=1)
        paid = (cost > 0) & (cost < np.inf)
        value = self.benefit[paid] / cost[paid]
        order = np.argsort(-value)
        last = np.searchsorted(cost[paid][order].cumsum(), self.limits[0].sum())
        price = value[order[min(last, len(order) - 1)]] if paid.any() else 1.0
        shares = np.append(1, np.full(2 * self.routes, 0.1))[:, None]
        return np.asarray(self.present * shares * price * self.problem.jobs.discount)

    def settle(self, prices: Floats, temperature: float) -> Floats:
        """The prices that minimise the Lagrangian at one temperature, from a guess."""
        temperatures, present = temperature * self.typical_benefit, self.present
        value, slack, curvature = self._evaluate(prices, temperatures)
        size = np.clip(value, 1e-6 * self.benefit.sum(), self.benefit.sum())
        barrier = _BARRIER * temperature * size / present.sum()
        expected_slack = np.maximum(slack, barrier / np.where(present, prices, 1))
        for _ in range(_MOST_STEPS):
            if value < self.least_worth:  # the floors cannot be met, and the prices would run away
                break
            positive = np.where(present, prices, 1)
            slope = np.where(present, slack - barrier / positive, 0)
            step = self._newton_step(slope, curvature, np.where(present, prices / expected_slack, 0))
            if -(slope * step).sum() < 0.01 * temperature * size:
                break
            for length in 0.5 ** np.arange(_MOST_HALVINGS):
                trial = np.clip(prices + length * step, prices / 20, prices + 3 * (prices + prices[0].max()))
                found = self._evaluate(trial, temperatures)
                if found[0] - value < barrier * np.log(trial[present] / prices[present]).sum():
                    break
            else:
                break
            prices, (value, slack, curvature) = trial, found
            expected_slack = np.maximum(slack, barrier / np.where(present, prices, 1))
        return prices

    def _evaluate(self, prices: Floats, temperatures: Floats) -> tuple[float, Floats, Floats]:
        """The Lagrangian, what is left of each limit (its slope), and its curvature on each route."""
        problem = self.problem
        profits, spending, curvature = paths.smoothed_demand(
            problem.jobs, problem.first_offer, self.graph, self.most, self.on_routes(prices), temperatures
        )
        slack = self.widened - np.vstack([spending.sum(axis=0), spending, -spending])
        return (
            profits + float((prices * self.widened).sum()),
            slack,
            curvature + np.tril(curvature, -1).transpose(0, 2, 1),
        )

    def _newton_step(self, slope: Floats, curvature: Floats, give: Floats) -> Floats:
        """Routes meet only in the budgets, so each route's prices are eliminated first. `give` is the inverse of
        the barrier's curvature."""
        caps, floors, identity = slice(1, 1 + self.routes), slice(1 + self.routes, None), np.eye(slope.shape[1])
        pull = (give[floors] * slope[floors] - give[caps] * slope[caps])[..., None]
        response = curvature @ np.linalg.inv(identity + (give[caps] + give[floors])[..., None] * curvature)
        budgets = np.linalg.solve(
            response.sum(axis=0) + identity / give[0], -slope[0] - (response @ pull).sum(axis=0)[:, 0]
        )
        saved = (response @ (budgets[:, None] + pull))[..., 0]
        return np.vstack([budgets, -give[caps] * (slope[caps] + saved), -give[floors] * (slope[floors] - saved)])
