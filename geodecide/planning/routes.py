"""Caps and floors on what a route is given in each year."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from geodecide.contract.errors import InputError, suggestion
from geodecide.engine.ranking import Ranking
from geodecide.formats.wording import money
from geodecide.planning.amounts import parse_share
from geodecide.planning.arrays import Floats
from geodecide.planning.options import Amount, PlanOptions
from geodecide.planning.scheduling.problem import Limits

EVERY_ROUTE = "*"
_LARGE_BUDGET = 100_000
UNMET = "The caps and floors cannot all be met: "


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
            return InputError(f"{UNMET}the floor of {floor} on {self.routes[route]} is above its cap of {cap}.")
        return None


def read_route_limits(ranking: Ranking, options: PlanOptions) -> RouteLimits:
    """Match the routes that the options name to those of the ranked assets."""
    query = f"SELECT DISTINCT route FROM {ranking.table} WHERE route IS NOT NULL AND status = 'ranked'"
    known = sorted(route for (route,) in ranking.workspace.rows(query)) if options.caps or options.floors else []
    caps, floors = _by_route(known, options.caps, "--cap"), _by_route(known, options.floors, "--floor")
    for option, given in (("--cap", caps), ("--floor", floors)):
        _require_no_bare_share(given, option, max(options.budgets, default=0))
    routes = sorted({*caps, *floors})
    return RouteLimits(
        routes,
        np.array([caps.get(route, (np.inf, 0)) for route in routes], float).reshape(-1, 2),
        np.array([floors.get(route, (0, 0)) for route in routes], float).reshape(-1, 2),
        ranking.evaluation.method.program.currency,
    )


def _require_no_bare_share(limits: Mapping[str, tuple[float, float]], option: str, budget: float) -> None:
    """Beside a large budget, a limit of 0.4 or 40 was surely meant as 40%. Taken as a sum, it would starve a route.

    A limit of 1 is let be, since a floor of 1 asks for any work at all.
    """
    for route, (amount, _) in limits.items():
        if 0 < amount <= 100 and amount != 1 and budget >= _LARGE_BUDGET:
            percent = 100 * amount if amount < 1 else amount
            raise InputError(
                f"{option} {route}: {amount:g} is a tiny sum beside the budget. For a share of it, write"
                f" {percent:g}%. For a sum, write it in full, as in {percent:g}k."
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
