"""A closer bound and a better choice where limits leave each of many routes only a few jobs.

The relaxation part-funds a job on every such route, so its bound is loose. Here only the budget is relaxed: at a
price for its money, each route is solved in whole treatments. Bisection then finds the price that spends the budget.
"""

from dataclasses import dataclass

import numpy as np

from geodecide.planning.arrays import Floats, Indices
from geodecide.planning.knapsack.problem import Problem, chosen
from geodecide.planning.knapsack.relaxation import Relaxation
from geodecide.planning.knapsack.route_search import search_routes

_ROUNDING = 1e-13


@dataclass(frozen=True)
class AtPrice:
    price: float
    choice: Indices
    spent: Floats
    """By route."""
    bound: float


def route_by_route(problem: Problem, relaxed: Relaxation, known: Indices, tolerance: float) -> tuple[Indices, float]:
    """A choice, and a bound on any. A route whose limits the search cannot meet keeps what it has in `known`."""
    tried = [solve_routes(problem, relaxed, known, relaxed.price)]
    scale = relaxed.price or float(np.median(abs(relaxed.route_prices(0)))) or 1.0
    step = 0.05 * scale
    for _ in range(14):
        over = max((t for t in tried if t.spent.sum() > problem.budget), key=lambda t: t.price, default=None)
        within = min((t for t in tried if t.spent.sum() <= problem.budget), key=lambda t: t.price, default=None)
        if within and within.price * (problem.budget - within.spent.sum()) <= tolerance * abs(within.bound):
            break
        if over and within:
            if (within.price - over.price) * (over.spent - within.spent).sum() <= tolerance * abs(within.bound):
                break
            price = (over.price + within.price) / 2
        else:
            price, step = max(tried[-1].price + (step if over else -step), 0), 3 * step
        tried.append(solve_routes(problem, relaxed, known, price))
    choice = _between(problem, within, over) if within and over else tried[-1].choice
    return choice, min(each.bound for each in tried)


def solve_routes(problem: Problem, relaxed: Relaxation, known: Indices, price: float) -> AtPrice:
    """Each route's best choice of whole treatments at one price for the budget's money."""
    prices = relaxed.route_prices(price)
    bound, forgone = problem.lagrangian(price, prices)
    choice = forgone.argmin(axis=1)
    moved = abs(problem.cost - chosen(problem.cost, choice)[:, None])
    rate = np.divide(forgone, moved, out=np.full_like(moved, np.inf), where=moved > 0).min(axis=1)
    order = np.lexsort((rate, problem.route))
    starts = np.searchsorted(problem.route[order], np.arange(len(prices) + 1))
    limits = np.column_stack([np.where(problem.floors > 0, problem.floors, -np.inf), problem.caps])
    limits *= [1 - _ROUNDING, 1 + _ROUNDING]  # so that rounding in a running sum cannot put the bound too low
    cost, forgone = np.ascontiguousarray(problem.cost), np.ascontiguousarray(forgone)
    proven = search_routes(cost, forgone, order, starts, limits, prices - price, choice)
    spent = problem.by_route(choice)
    choice = np.where(((spent < problem.floors) | (spent > problem.caps))[problem.route], known, choice)
    return AtPrice(price, choice, problem.by_route(choice), bound - float(proven.sum()))


def _between(problem: Problem, within: AtPrice, over: AtPrice) -> Indices:
    """The choice that keeps the budget, with as many routes as it can afford taken from the one that does not."""
    extra, left = over.spent - within.spent, problem.budget - within.spent.sum()
    dearer = np.zeros(len(extra), bool)
    for route in np.argsort(-extra, kind="stable")[: np.count_nonzero(extra > 0)]:
        if extra[route] <= left:
            dearer[route], left = True, left - extra[route]
    return np.where(dearer[problem.route], over.choice, within.choice)
