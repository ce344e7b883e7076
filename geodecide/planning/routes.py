"""Caps and floors on what a route is given in each year, and why they cannot be met."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from geodecide.contract.errors import InputError, suggestion
from geodecide.engine.ranking import Ranking
from geodecide.formats.wording import money
from geodecide.planning.amounts import parse_share
from geodecide.planning.arrays import Floats
from geodecide.planning.options import Amount, PlanOptions
from geodecide.planning.scheduling.problem import Limits, YearsProblem

EVERY_ROUTE = "*"
_UNMET = "The caps and floors cannot all be met: "


@dataclass(frozen=True)
class RouteLimits:
    """The routes that have a limit, in order of name. Each limit is a sum, plus a percentage of the year's budget."""

    routes: Sequence[str]
    caps: Floats
    """(routes, 2): the sum and the percentage."""
    floors: Floats
    currency: str

    def under(self, budgets: Floats) -> Limits:
        """The limits of years that have these budgets."""
        caps, floors = (given[:, :1] + given[:, 1:] * budgets / 100 for given in (self.caps, self.floors))
        return Limits(budgets, np.vstack([caps, budgets + np.inf]), np.vstack([floors, budgets * 0]))

    def contradiction(self, limits: Limits) -> InputError | None:
        """The error for a floor that is above its cap, if there is one."""
        for route, year in np.argwhere(limits.floors > limits.caps)[:1]:
            floor, cap = (money(sums[route, year], self.currency) for sums in (limits.floors, limits.caps))
            return InputError(f"{_UNMET}the floor of {floor} on {self.routes[route]} is above its cap of {cap}.")
        return None

    def unmet_floors(self, problem: YearsProblem, proven: bool) -> InputError:
        """Why no plan meets the floors. `proven` is whether the solver showed that none can."""
        jobs, limits, dearest = problem.jobs, problem.limits, np.zeros((problem.assets, problem.years))
        np.maximum.at(dearest, jobs.asset, np.where(jobs.available & (jobs.cost < np.inf), jobs.cost, 0))
        asset, years = np.nonzero(dearest)
        possible, obliged = problem.totals(asset, years, dearest[asset, years])[1], problem.least_spending()[1]

        def sum_in(amount: float, year: int) -> str:
            return money(amount, self.currency) + (f" in year {year + 1}" if problem.years > 1 else "")

        for route, year in np.argwhere(limits.floors > possible)[:1]:
            return InputError(
                f"{_UNMET}the floor on {self.routes[route]} is {money(limits.floors[route, year], self.currency)},"
                f" but all the work on offer there costs {sum_in(possible[route, year], year)}. Lower that floor."
            )
        needs = {
            "the floors add up to": limits.floors.sum(axis=0),
            "with the committed and mandatory work, which comes first, they need": np.maximum(
                limits.floors, obliged
            ).sum(axis=0),
        }
        for words, needed in needs.items():
            for year in np.flatnonzero(needed > limits.budgets)[:1]:
                return InputError(
                    f"{_UNMET}{words} {money(needed[year], self.currency)}, over the budget of"
                    f" {sum_in(limits.budgets[year], year)}. Lower a floor, or raise the budget."
                )
        remedy = "Leave more room between each floor and its cap, or between the floors and the budget."
        if problem.years > 1:
            remedy += " A floor holds in every year, so its route needs enough work for all of them."
        if proven:
            return InputError(f"{_UNMET}no set of whole treatments reaches every floor within them. {remedy}")
        return InputError(f"No plan was found that meets every cap and floor, though one may exist. {remedy}")


def read_route_limits(ranking: Ranking, options: PlanOptions) -> RouteLimits:
    """Match the routes that the options name to those of the ranked assets."""
    query = f"SELECT DISTINCT route FROM {ranking.table} WHERE route IS NOT NULL AND status = 'ranked'"
    known = sorted(route for (route,) in ranking.workspace.rows(query)) if options.caps or options.floors else []
    caps, floors = _by_route(known, options.caps, "--cap"), _by_route(known, options.floors, "--floor")
    routes = sorted({*caps, *floors})
    return RouteLimits(
        routes,
        np.array([caps.get(route, (np.inf, 0)) for route in routes], float).reshape(-1, 2),
        np.array([floors.get(route, (0, 0)) for route in routes], float).reshape(-1, 2),
        ranking.evaluation.method.program.currency,
    )


def _by_route(routes: Sequence[str], given: Mapping[str, Amount], option: str) -> dict[str, tuple[float, float]]:
    amounts = {name: parse_share(amount, f"{option} {name}") for name, amount in given.items()}
    if amounts and not routes:
        raise InputError(f"{option}: no ranked asset has a route. Import a `route` column.")
    found = dict.fromkeys(routes, amounts.pop(EVERY_ROUTE)) if EVERY_ROUTE in amounts else {}
    for name, amount in amounts.items():
        alike = [name] if name in routes else [r for r in routes if r.casefold() == name.casefold()]
        if len(alike) != 1:
            hint = suggestion(name, routes) or f" The routes include {', '.join(routes[:5])}."
            raise InputError(f"{option}: no ranked asset is on a route called '{name}'.{hint}")
        found[alike[0]] = amount
    return found
