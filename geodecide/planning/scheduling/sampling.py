"""A small problem that behaves like a large one, for first guesses at the prices and for the curve."""

from dataclasses import replace

import numpy as np

from geodecide.planning.arrays import Floats
from geodecide.planning.scheduling.problem import Limits, YearsProblem

_ASSETS = 2500
_ASSETS_A_ROUTE = 200


def sample(problem: YearsProblem) -> tuple[YearsProblem, Floats | None]:
    """The smaller problem, and how many assets each of its own stands for. A small problem is its own sample.

    Assets are drawn at even steps down each route's ranking, in proportion to their benefit and their cost. The
    limits are moved so that the sample's obligations leave as much money as the real ones do.
    """
    jobs, limits = problem.jobs, problem.limits
    size, first = max(_ASSETS, _ASSETS_A_ROUTE * len(limits.caps)), problem.first_offer
    assets = np.flatnonzero(np.diff(first))
    if len(assets) <= 2 * size:
        return problem, None
    benefit = np.maximum.reduceat(np.maximum(jobs.benefit[:, -1], 0), first[assets])
    cost = np.maximum.reduceat(np.nan_to_num(jobs.cost[:, -1], posinf=0), first[assets])
    chance = benefit / (benefit.sum() or 1) + cost / (cost.sum() or 1) + 0.1 / len(assets)
    for _ in range(4):  # what is cut from the chances above 1 goes to the others
        chance = np.minimum(1, chance * size / chance.sum())
    order = np.argsort(jobs.route[assets], kind="stable")
    drawn = np.sort(order[np.diff(np.floor(chance[order].cumsum() + 0.5), prepend=0) > 0])
    part = problem.only(assets[drawn], 1 / chance[drawn])
    (total, by_route), (own_total, own_by_route) = (each.least_spending() for each in (problem, part))
    budgets = np.maximum(limits.budgets - total, 0) + own_total
    caps = np.maximum(limits.caps - by_route, 0) + own_by_route
    floors = np.where(limits.floors > by_route, limits.floors - by_route + own_by_route, 0)
    return replace(part, limits=Limits(budgets, caps, floors)), 1 / chance[drawn]
