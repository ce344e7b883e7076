"""From a ranking and its budgets to a plan."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import Unpack

import numpy as np

from geodecide.contract.errors import InputError
from geodecide.engine.evaluation import quietly
from geodecide.engine.ranking import Ranking
from geodecide.planning.holding import hold_risk
from geodecide.planning.listing import read_listing
from geodecide.planning.offers import discount_rate_of, require_treatments
from geodecide.planning.options import Amount, PlanArguments, PlanOptions
from geodecide.planning.planner import Decision, Planner
from geodecide.planning.programme import Plan
from geodecide.planning.routes import read_route_limits
from geodecide.planning.schemes import read_sites
from geodecide.planning.survey import read_survey
from geodecide.planning.unmet_floors import unmet_floors
from geodecide.rules import interface

_READING_SHARE = 0.58
"""Of a plan's memory, the share that its arrays take before the solver adds its own."""


def make_plan(
    ranking: Ranking,
    budget: Amount | Sequence[Amount] | PlanOptions | None = None,
    *,
    curve: Sequence[float] | None = None,
    progress: Callable[[float], None] = quietly,
    **arguments: Unpack[PlanArguments],
) -> Plan:
    """Choose the treatments, and their years, that remove the most discounted risk.

    `budget` is a sum for each of the `years`, or a list of sums whose last stands for the years that are left.
    With `hold_risk`, the least level budget that keeps the risk from rising is found instead. `caps` and `floors`
    map a route, or `*` for each route, to a sum or to a share of the year's budget: `30%`. `curve` holds the
    multiples of the budget for `Plan.curve`, in place of round sums. `progress` is called with the share that is done.
    Raises InputError if the floors cannot be met.
    """
    options = budget if isinstance(budget, PlanOptions) else PlanOptions.of(budget, **arguments)
    rate = (
        discount_rate_of(ranking.evaluation.method.program) if options.discount_rate is None else options.discount_rate
    )
    memory = options.memory(len(ranking))
    with ranking.workspace.room_for(_READING_SHARE * memory), ThreadPoolExecutor(1) as thread:
        thread.submit(import_module, "scipy.optimize")  # which most plans need, while DuckDB is busy with the rules
        planner = read_planner(ranking, options, rate, lambda done: progress(0.4 * done))
    with ranking.workspace.room_for(memory):
        decision = _decide(planner, options, lambda done: progress(0.4 + 0.6 * done))
        plan = Plan(ranking, options, rate, planner, decision, curve)
    progress(1.0)
    return plan


def _decide(planner: Planner, options: PlanOptions, progress: Callable[[float], None]) -> Decision:
    if options.hold_risk:
        return hold_risk(planner, float(planner.survey.listing.risk.sum()), progress)
    limits = planner.routes.under(np.array(options.budgets))
    if contradiction := planner.routes.contradiction(limits):
        raise contradiction
    decision = planner.decide(limits, progress=progress)
    if decision.choice is None:
        raise unmet_floors(planner.routes, decision.problem, decision.impossible)
    return decision


def read_planner(
    ranking: Ranking, options: PlanOptions, rate: float, progress: Callable[[float], None] = quietly
) -> Planner:
    """A planner for any budgets, with all that the ruleset has to say of the ranking's assets."""
    gap = ranking.evaluation.method.program.constant(interface.SCHEME_GAP)
    if not (isinstance(gap, int | float) and 0 <= gap < np.inf):
        raise InputError(f"{interface.SCHEME_GAP.name} takes a number of metres, of zero or more, not {gap}.")
    routes = read_route_limits(ranking, options)
    require_treatments(ranking.evaluation.method.program)
    survey = read_survey(ranking, read_listing(ranking, routes.routes), options, rate, progress)
    return Planner(survey, routes, read_sites(ranking, gap), options.scheme_loss, options.pay_inspections)
