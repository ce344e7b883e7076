"""Bringing neighbours' works into the same year, where that loses little.

The prices say what an asset's first job would forgo in each other year. Along each run of neighbours, dynamic
programming trades that against a fee for each change of year. The jobs that then share a year are fixed, and the
rest of the programme is made again around them.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from geodecide.planning.arrays import Floats, Indices
from geodecide.planning.compiling import compiled
from geodecide.planning.knapsack.greedy import first_fit
from geodecide.planning.knapsack.problem import ROUNDING
from geodecide.planning.knapsack.solver import Effort
from geodecide.planning.scheduling.problem import NO_JOB, NOT_DUE, YearsProblem, has_jobs, jobs_in
from geodecide.planning.scheduling.rolling import by_prices
from geodecide.planning.scheduling.timeline import follow
from geodecide.planning.schemes import Sites

if TYPE_CHECKING:
    from geodecide.planning.scheduling.prices import Prices

MOST_FORGONE = 0.05
"""No job is moved to a year in which it would forgo more than this share of its own benefit."""
USUAL_LOSS = 0.0005
"""The share of the benefit that may be given up by default. A small programme may give up as much as one job may."""
_ATTEMPTS = 3
_MANY_SCHEMES = 1000


@dataclass(frozen=True)
class Bundled:
    choice: Indices
    fewer_schemes: int = 0
    loss: float = 0.0
    """The benefit that was given up for that."""


def bundle(
    problem: YearsProblem, prices: Prices, choice: Indices, sites: Sites, most_loss: float | None, effort: Effort
) -> Bundled:
    """A choice with fewer schemes that loses at most the share `most_loss` of the benefit; else the same choice."""
    assets = np.flatnonzero(has_jobs(choice))
    runs = sites.groups(assets, np.zeros_like(assets))
    has_neighbour = np.bincount(runs)[runs] > 1
    order = sites.along(assets[has_neighbour], runs[has_neighbour])
    assets, runs = assets[has_neighbour][order], runs[has_neighbour][order]
    year = (choice[assets] != NO_JOB).argmax(axis=1)
    if not ((np.diff(runs) == 0) & (np.diff(year) != 0)).any():
        return Bundled(choice)

    offer, worth, schemes = choice[assets, year], follow(problem.jobs, choice).worth, _count_schemes(choice, sites)
    if most_loss is None:
        most_loss = max(USUAL_LOSS, MOST_FORGONE / np.count_nonzero(choice != NO_JOB))
    forgone, allowance = _forgone_by_year(problem, prices, offer, year), most_loss * worth / 2
    for _ in range(_ATTEMPTS):
        years = _best_within(forgone, runs, allowance)
        groups = sites.groups(assets, years)
        together = np.flatnonzero(np.bincount(groups)[groups] > 1)
        together = together[np.argsort(years[together] != year[together], kind="stable")]  # those that stay go first
        moved = by_prices(_fixing(problem, offer[together], years[together]), prices, effort)
        loss, fewer = worth - follow(problem.jobs, moved).worth, schemes - _count_schemes(moved, sites)
        if loss <= most_loss * worth and fewer > 0 and problem.allows(moved):
            return Bundled(moved, fewer, max(loss, 0.0))
        if fewer <= 0 and schemes > _MANY_SCHEMES:  # fewer moves would save no more, and each attempt is slow
            break
        allowance = min(allowance, float(forgone[np.arange(len(years)), years].sum())) / 3
    return Bundled(choice)


def _count_schemes(choice: Indices, sites: Sites) -> int:
    return int(np.count_nonzero(np.bincount(sites.groups(*jobs_in(choice)))))


def _forgone_by_year(problem: YearsProblem, prices: Prices, offer: Indices, year: Indices) -> Floats:
    """(jobs, years): the profit that each job would forgo by a move to each year. Infinite where it may not move."""
    jobs, at = problem.jobs, np.arange(len(offer))
    profit = prices.profit[offer]
    forgone = np.maximum(profit[at, year][:, None] - profit, 0)
    movable = jobs.available[offer] & (jobs.due[jobs.asset[offer]] == NOT_DUE)[:, None]
    forgone[~movable | (forgone > MOST_FORGONE * jobs.benefit[offer, year][:, None])] = np.inf
    forgone += ROUNDING * jobs.benefit[offer, year][:, None]  # of equals, a job stays where it is
    forgone[at, year] = 0
    return np.asarray(forgone)


def _best_within(forgone: Floats, runs: Indices, allowance: float) -> Indices:
    """The years at the highest fee for which the jobs forgo no more than the allowance."""
    low, high, best = 1e-9 * allowance, 4 * allowance, forgone.argmin(axis=1)
    for _ in range(12):
        fee = (low * high) ** 0.5
        years = _cheapest_years(forgone, runs, fee)
        if forgone[np.arange(len(years)), years].sum() <= allowance:
            low, best = fee, years
        else:
            high = fee
    return np.asarray(best)


@compiled
def _cheapest_years(forgone: Floats, runs: Indices, fee: float) -> Indices:
    """Viterbi's algorithm: the year of each job, for the least forgone plus a fee for each change within a run."""
    total, cheapest = forgone.copy(), np.zeros(len(runs), np.intp)
    for job in range(len(runs)):
        for year in range(total.shape[1]):
            if job > 0 and runs[job] == runs[job - 1]:
                total[job, year] += min(total[job - 1, year], total[job - 1, cheapest[job - 1]] + fee)
            if total[job, year] < total[job, cheapest[job]]:
                cheapest[job] = year
    for job in range(len(runs) - 2, -1, -1):
        if runs[job] == runs[job + 1] and total[job, cheapest[job + 1]] <= total[job, cheapest[job]] + fee:
            cheapest[job] = cheapest[job + 1]
    return cheapest


def _fixing(problem: YearsProblem, offers: Indices, years: Indices) -> YearsProblem:
    """The problem in which each of these jobs is its asset's first, as far as the budgets and caps have room."""
    jobs, limits = problem.jobs, problem.limits
    total, by_route = problem.least_spending()
    free = jobs.due[jobs.asset[offers]] == NOT_DUE
    offers, years, fits = offers[free], years[free], np.zeros(np.count_nonzero(free), bool)
    for year, budget in enumerate(limits.budgets):
        here, margin = np.flatnonzero(years == year), ROUNDING * budget * (jobs.cost[offers, years] % 1 != 0).any()
        room = max(budget - total[year] - margin, 0), np.maximum(limits.caps[:, year] - by_route[:, year] - margin, 0)
        fits[here] = first_fit(jobs.cost[offers[here], year], jobs.route[jobs.asset[offers[here]]], *room)
    offers, years = offers[fits], years[fits]
    fixed, due = np.full(problem.assets, -1), jobs.due.copy()
    fixed[jobs.asset[offers]] = due[jobs.asset[offers]] = years
    available = jobs.available & (np.arange(problem.years) > fixed[jobs.asset, None])
    available[offers, years] = True
    return problem.with_jobs(available=available, due=due)
