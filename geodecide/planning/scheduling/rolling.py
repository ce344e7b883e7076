"""Programmes made one year at a time: by prices that stand for the later years, or as is usual in practice."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from geodecide.planning.arrays import Floats, Indices, stable_order
from geodecide.planning.knapsack.greedy import top_up
from geodecide.planning.knapsack.obligations import obliging
from geodecide.planning.knapsack.problem import Problem, chosen
from geodecide.planning.knapsack.solver import Effort, solve
from geodecide.planning.scheduling.problem import NO_JOB, YearsProblem, as_options
from geodecide.planning.scheduling.timeline import Timeline

if TYPE_CHECKING:
    from geodecide.planning.scheduling.prices import Prices

type _Gains = Callable[[Timeline, Indices], Floats]
"""What each of some offers would gain in the timeline's year."""
type _Chooser = Callable[[Problem, Indices, Timeline], Indices]
"""From a year's knapsack and its assets to an option for each."""

_BY_VALUE = Effort(1, ())
"""Down the list of incremental benefit over cost, with no search."""
_FOR_FLOORS = Effort(0.01, (200,))
"""Where rounding does not meet the floors."""
MANY_OFFERS, _LEAST_RETURN = 500_000, 0.5
"""Among so many offers, one that returns less than this share of its charge is left out, which saves much memory."""


def by_prices(problem: YearsProblem, prices: Prices, effort: Effort) -> Indices:
    """Solve each year's knapsack in turn. A job gains what it adds beyond waiting for the best later year.

    The budgets and caps always hold. A floor that a year cannot meet is missed.
    """
    from geodecide.planning.scheduling.paths import waiting_values

    jobs = problem.jobs

    def gains(now: Timeline, offers: Indices) -> Floats:
        row, _, first = as_options(jobs.asset[offers])
        assets = jobs.asset[offers[first]]
        waiting = waiting_values(
            jobs, problem.first_offer, prices.graph, prices.profit, assets, now.latest, now.latest_year, now.year
        )
        treated = now.latest[assets] != NO_JOB
        latest = assets[treated]
        waiting[treated] -= jobs.benefit[now.latest[latest], now.latest_year[latest]] - now.benefit_to_come[latest]
        waiting[jobs.due[assets] == now.year] = 0
        charge = prices.charge(offers, now.year)
        gain = prices.profit[offers, now.year] + charge - waiting[row]
        if len(offers) > MANY_OFFERS:
            is_free = (jobs.due[assets] != now.year) & (problem.limits.floors[jobs.route[assets], now.year] == 0)
            gain[is_free[row] & (gain < _LEAST_RETURN * charge)] = 0
        return np.asarray(gain)

    return _year_by_year(problem, gains, lambda year, *_: _fill(year, effort))


def worst_first(problem: YearsProblem) -> Indices:
    """Usual practice: go down the list, and give each asset the best treatment that fits. It ignores the floors.

    The first year's list is the ranking. Later lists are in order of that year's risk.
    """

    def choose(year: Problem, assets: Indices, now: Timeline) -> Indices:
        order = stable_order(-now.risk()[assets]) if now.year else np.arange(len(assets))
        return top_up(year, year.cheapest(), down=order)

    return _year_by_year(problem, _own_benefit, choose)


def by_benefit_over_cost(problem: YearsProblem) -> Indices:
    """What most tools do: fund each year's best value for money, with no thought of the next. It ignores the floors."""
    return _year_by_year(problem, _own_benefit, lambda year, *_: _fill(year.without_floors(), _BY_VALUE))


def _fill(year: Problem, effort: Effort) -> Indices:
    choice = solve(year, effort).choice
    if choice is None and effort.tolerance < 1:
        choice = solve(year, _FOR_FLOORS).choice
    return top_up(year, year.cheapest()) if choice is None else choice


def _own_benefit(now: Timeline, offers: Indices) -> Floats:
    return np.asarray(now.jobs.benefit[offers, now.year] - now.benefit_to_come[now.jobs.asset[offers]])


def _year_by_year(problem: YearsProblem, gains_of: _Gains, choose: _Chooser) -> Indices:
    choice, timeline = problem.nothing(), Timeline(problem.jobs)
    for year in range(problem.years):
        knapsack, assets, offer = _knapsack(problem, timeline, gains_of)
        choice[assets, year] = chosen(offer, choose(knapsack, assets, timeline))
        del knapsack, offer  # before the next year's are made
        timeline.advance(choice[:, year])
    return choice


def _knapsack(problem: YearsProblem, now: Timeline, gains_of: _Gains) -> tuple[Problem, Indices, Indices]:
    """As `YearsProblem.one_year` gives it, for the offers that are possible now and that may be wanted."""
    jobs, year, offers = problem.jobs, now.year, np.flatnonzero(now.possible())
    gains, is_needed = gains_of(now, offers), (jobs.due == year) | (problem.limits.floors[jobs.route, year] > 0)
    wanted = (gains > 0) | is_needed[jobs.asset[offers]]
    offers, gains = offers[wanted], gains[wanted]
    knapsack, assets, offer = problem.one_year(year, offers, gains)
    return obliging(knapsack, jobs.due[assets] == year), assets, offer
