"""Why no plan meets the floors."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from geodecide.contract.errors import InputError
from geodecide.formats.wording import money
from geodecide.planning.arrays import Floats
from geodecide.planning.routes import UNMET, RouteLimits
from geodecide.planning.scheduling.problem import YearsProblem
from geodecide.planning.scheduling.solver import solve

_MOST_ROUTES_SEARCHED = 3


def unmet_floors(routes: RouteLimits, problem: YearsProblem, proven: bool) -> InputError:
    """The error for a problem with no choice. `proven` is whether the solver showed that there can be none."""
    for cause in _causes(routes, problem):
        return InputError(UNMET + cause)
    remedy = "Leave more room between each floor and its cap, or between the floors and the budget."
    if problem.years > 1:
        remedy += " A floor holds in every year, so its route needs enough work for all of them."
    if proven:
        return InputError(f"{UNMET}no set of whole treatments reaches every floor within them. {remedy}")
    return InputError(f"No plan was found that meets every cap and floor, though one may exist. {remedy}")


def _causes(routes: RouteLimits, problem: YearsProblem) -> Iterator[str]:
    """Each cause that can be proven, those that are quickest to find first."""
    jobs, limits, names = problem.jobs, problem.limits, routes.routes

    def sum_in(amount: float, year: int) -> str:
        return money(amount, routes.currency) + (f" in year {year + 1}" if problem.years > 1 else "")

    dearest = np.zeros((problem.assets, problem.years))
    np.maximum.at(dearest, jobs.asset, np.where(jobs.available & (jobs.cost < np.inf), jobs.cost, 0))
    asset, years = np.nonzero(dearest)
    possible = problem.totals(asset, years, dearest[asset, years])[1]
    for route, year in np.argwhere(limits.floors > possible):
        yield (
            f"the floor on {names[route]} is {money(limits.floors[route, year], routes.currency)},"
            f" but all the work on offer there costs {sum_in(possible[route, year], year)}. Lower that floor."
        )
    with_obligations = np.maximum(limits.floors, problem.least_spending()[1])
    needs = {
        "the floors add up to": limits.floors.sum(axis=0),
        "with the committed and mandatory work, which comes first, they need": with_obligations.sum(axis=0),
    }
    for words, needed in needs.items():
        for year in np.flatnonzero(needed > limits.budgets).tolist():
            yield (
                f"{words} {money(needed[year], routes.currency)}, over the budget of"
                f" {sum_in(limits.budgets[year], year)}. Lower a floor, or raise the budget."
            )
    if problem.years > 1:
        yield from _work_runs_out(routes, problem)


def _work_runs_out(routes: RouteLimits, problem: YearsProblem) -> Iterator[str]:
    """The routes whose work would cover any one year's floor, but not those of all the years."""
    limits, most = problem.limits, _most_spending(problem)
    needed = limits.floors.sum(axis=1)
    floored = np.flatnonzero(needed)
    for route in floored[np.argsort(most[floored] / needed[floored], kind="stable")][:_MOST_ROUTES_SEARCHED]:
        floor = f"the floor on {routes.routes[route]} comes to {money(needed[route], routes.currency)}"
        floor += f" over the {problem.years} years"
        work = f"all the work that could be done there in that time costs {money(most[route], routes.currency)}"
        if most[route] < needed[route]:
            yield f"{floor}, but {work}. Lower that floor."
        assets = np.flatnonzero(problem.jobs.route == route)
        own_floors = np.where(np.arange(len(needed))[:, None] == route, limits.floors, 0)
        alone = replace(problem.only(assets, np.ones(len(assets))), limits=replace(limits, floors=own_floors))
        if solve(alone).solution.bound == -np.inf:
            yield (
                f"{floor}, and {work}. But no set of whole treatments reaches the floor in every"
                " year, within the limits and with committed and mandatory work done first. Lower that floor."
            )


def _most_spending(problem: YearsProblem) -> Floats:
    """(routes,): what each would spend over all the years if each of its assets had its dearest schedule."""
    from geodecide.planning.scheduling import paths  # compiled, so slow to import
    from geodecide.planning.scheduling.graph import Graph

    jobs = problem.jobs._replace(benefit=np.zeros_like(problem.jobs.benefit), discount=np.zeros(problem.years))
    profit = np.where(jobs.cost < np.inf, jobs.cost, -np.inf)
    dearest = paths.best_profits(jobs, problem.first_offer, Graph.for_jobs(jobs), profit)
    return np.bincount(jobs.route, dearest, len(problem.limits.caps)).astype(float)
