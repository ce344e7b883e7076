"""Spending what is left by going down a list."""

from dataclasses import replace

import numpy as np

from geodecide.planning.arrays import Flags, Floats, Indices, stable_order
from geodecide.planning.knapsack.problem import ROUNDING, Problem, chosen, running_totals


def safe_room(problem: Problem, choice: Indices) -> tuple[float, Floats]:
    """What is left of the budget and each cap, less a margin for rounding. Whole sums need none."""
    total, by_route = problem.room(choice)
    margin = 0.0 if (problem.cost == np.floor(problem.cost)).all() else ROUNDING * problem.budget
    return max(total - margin, 0), np.maximum(by_route - margin, 0)


def first_fit(cost: Floats, route: Indices, total: float, by_route: Floats) -> Flags:
    """Take items in order, passing over those that the budget or their route's cap no longer covers."""
    if (by_route >= total).all():
        if cost.sum() < total * (1 - ROUNDING):
            return np.ones(len(cost), bool)
        return _fit_groups(cost, np.zeros_like(route), np.array([total]))
    taken, by_route = np.zeros(len(cost), bool), by_route.copy()
    while len(left := np.flatnonzero(~taken & (cost <= np.minimum(total, by_route)[route]))):
        left = left[_fit_groups(cost[left], route[left], by_route)]
        left = left[_fit_groups(cost[left], np.zeros_like(left), np.array([total]))]
        taken[left] = True
        total -= cost[left].sum()
        by_route -= np.bincount(route[left], cost[left], len(by_route))
    return taken


def _fit_groups(cost: Floats, group: Indices, room: Floats) -> Flags:
    """First fit in each group at once. A round takes every group's next run of items that fit."""
    taken, left = np.zeros(len(cost), bool), np.arange(len(cost))
    while len(left := left[cost[left] <= room[group[left]]]):
        fits = running_totals(cost[left], group[left]) <= room[group[left]]
        fits[0] = True  # it fits by the test above, whatever rounding says
        taken[left[fits]] = True
        room = room - np.bincount(group[left[fits]], cost[left[fits]], len(room))
        left = left[~fits]
    return taken


def top_up(problem: Problem, choice: Indices, *, down: Indices | None = None) -> Indices:
    """Improve a choice until no better option fits.

    Upgrades go in order of benefit for cost; or else each asset in turn, `down` a list, gets the best that fits.
    """
    choice, by_rank = choice.copy(), down is not None
    assets = np.arange(len(choice)) if down is None else down
    total, by_route = safe_room(problem, choice)

    def merit_of(gain: Floats, extra: Floats, route: Indices) -> Floats:
        fits = (gain > 0) & (extra >= 0) & (extra <= np.minimum(total, by_route)[route][:, None])
        return np.where(fits, gain if by_rank else gain / extra, -1)

    while len(assets):
        best, merit, extra = problem.best_moves(assets, choice[assets], merit_of)
        route = problem.route[assets]
        order = np.flatnonzero(merit >= 0)
        assets_left = assets[order]
        if not by_rank:
            order = order[stable_order(-merit[order])]
        order = order[first_fit(extra[order], route[order], total, by_route)]
        choice[assets[order]] = best[order]
        total -= extra[order].sum()
        by_route = by_route - np.bincount(route[order], extra[order], len(by_route))
        assets = assets_left
    return choice


def reach_floors(problem: Problem, choice: Indices) -> Indices:
    """Fill each route up to its floor, then cross the floor by the least that one upgrade can."""
    choice = top_up(replace(problem, caps=problem.floors), choice)
    short = (problem.floors - problem.by_route(choice))[problem.route][:, None]
    extra = problem.cost - chosen(problem.cost, choice)[:, None]
    extra = np.where(problem.offered & (short > 0) & (extra >= short), extra, np.inf)
    assets = np.flatnonzero(extra.min(axis=1) < np.inf)
    assets = assets[np.argsort(extra[assets].min(axis=1), kind="stable")]
    assets = assets[np.unique(problem.route[assets], return_index=True)[1]]
    choice[assets] = extra[assets].argmin(axis=1)
    return choice
