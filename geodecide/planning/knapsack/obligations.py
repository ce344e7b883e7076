"""Which obligations one year's money is kept for: committed work first, then mandatory work."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from geodecide.planning.arrays import Flags, Floats, Indices
from geodecide.planning.knapsack.greedy import first_fit, safe_room
from geodecide.planning.knapsack.problem import NOTHING, Problem, chosen
from geodecide.planning.knapsack.solver import THOROUGH, Effort, solve

type Reserver = Callable[[Problem, Sequence[Flags]], tuple[Indices, float]]
"""From one year's knapsack and its tiers to the obligations that it meets, and the gap of that choice."""


def least_treatment(problem: Problem) -> Indices:
    """Each asset's cheapest treatment, or NOTHING if it has none."""
    return obliging(problem, np.ones(len(problem.route), bool)).cheapest()


def reserve(problem: Problem, tiers: Sequence[Flags], effort: Effort = THOROUGH) -> tuple[Indices, float]:
    """Meet each tier of obligations in turn. Of a tier that does not fit, fund what removes the most risk.

    Returns the cheapest treatment of each obligation that can be met, and the widest gap of any tier's choice.
    """
    reserved, gap = np.full(len(problem.route), NOTHING), 0.0
    for tier in tiers:
        assets = np.flatnonzero(tier | (reserved != NOTHING))
        part = problem.only(assets)
        choice = least = least_treatment(part)
        if not part.without_floors().allows(least):
            options = np.arange(part.cost.shape[1])
            others = (options != NOTHING) & (options != least[:, None])
            contest = obliging(part.barring(others), reserved[assets] != NOTHING)
            best = solve(contest, effort)
            if best.choice is None:  # other work may yet meet the floors
                best = solve(contest.without_floors(), effort)
            assert best.choice is not None
            choice = _first_fit(part, best.choice, least)  # those that remove no risk are still due
            gap = max(gap, best.gap)
        reserved[assets] = choice
    return reserved, gap


def reserve_by_rank(problem: Problem, tiers: Sequence[Flags]) -> tuple[Indices, float]:
    """Usual practice: meet each tier in rank order, passing over what no longer fits. It seeks no optimum."""
    choice, least = np.full(len(problem.route), NOTHING), least_treatment(problem)
    for tier in tiers:
        choice = _first_fit(problem, choice, np.where(tier, least, NOTHING))
    return choice, 0.0


def reserve_beside_floors(
    problem: Problem, tiers: Sequence[Flags], reserver: Reserver, room: Floats
) -> tuple[Indices, float]:
    """Meet the obligations that fit once the floors have their money, which goes first to a route's own obligations.

    `room` is the multiple of each floor that is kept for it.
    """
    free, floors = problem.without_floors(), np.minimum(room * problem.floors, problem.caps)
    reserved, gap = reserver(replace(free, caps=floors), tiers)
    for _ in range(3):
        kept = float(np.maximum(floors - problem.by_route(reserved), 0).sum())
        reserved, gap = reserver(replace(free, budget=max(problem.budget - kept, 0)), [reserved != NOTHING, *tiers])

    # One more may fit on each route, with what is left of its floor's money and of the rest.
    least = least_treatment(problem)
    cost, benefit = chosen(problem.cost, least), chosen(problem.benefit, least)
    for tier in tiers:
        while True:
            total, under_caps = safe_room(problem, reserved)
            kept_by_route = np.maximum(floors - problem.by_route(reserved), 0)
            most = np.minimum(total - kept_by_route.sum() + kept_by_route, under_caps)[problem.route]
            fitting = np.flatnonzero(tier & (reserved == NOTHING) & (least != NOTHING) & (cost <= most))
            if not len(fitting):
                break
            best = fitting[benefit[fitting].argmax()]
            reserved[best] = least[best]
    return reserved, gap


def _first_fit(problem: Problem, choice: Indices, due: Indices) -> Indices:
    assets = np.flatnonzero((choice == NOTHING) & (due != NOTHING))
    cost = chosen(problem.cost, due)[assets]
    assets = assets[first_fit(cost, problem.route[assets], *safe_room(problem, choice))]
    choice = choice.copy()
    choice[assets] = due[assets]
    return choice


def obliging(problem: Problem, assets: Flags) -> Problem:
    """The problem in which these assets cannot be left alone."""
    benefit = problem.benefit.copy(order="K")
    benefit[assets, NOTHING] = -np.inf
    return replace(problem, benefit=benefit)
