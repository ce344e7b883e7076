"""The least level budget under which no year's risk is above today's."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from geodecide.contract.errors import InputError
from geodecide.formats.wording import amount
from geodecide.planning.arrays import Flags, Floats
from geodecide.planning.knapsack.problem import ROUNDING
from geodecide.planning.planner import UNLIMITED, Decision, Planner
from geodecide.planning.scheduling.problem import Limits
from geodecide.planning.scheduling.solver import QUICK, THOROUGH, YearsEffort
from geodecide.planning.scheduling.timeline import follow
from geodecide.planning.unmet_floors import unmet_floors

# Budgets are tried to three significant figures, and numbered in order: 0 is 100, 1 is 101, and 900 is 1,000.
_STEPS_A_DECADE = 900
_NO_MONEY = -8 * _STEPS_A_DECADE
_USUAL_ATTEMPTS = 18


def hold_risk(planner: Planner, today: float, progress: Callable[[float], None]) -> Decision:
    """The plan of a budget that holds the risk at `today`'s, where the next lower one's plan does not.

    Quick plans find the place, and thorough ones settle it. Raises InputError if no budget is enough.
    """
    jobs = planner.survey.jobs

    @cache
    def holding(step: int, effort: YearsEffort) -> Decision | None:
        progress(min(holding.cache_info().currsize / _USUAL_ATTEMPTS, 1))
        limits = _limits(planner, step)
        decision = None if planner.routes.contradiction(limits) else planner.decide(limits, effort)
        if decision is None or decision.choice is None:
            return None
        return None if _above(follow(jobs, decision.choice).risk, today).any() else decision

    works = float(np.where(jobs.cost < np.inf, jobs.cost, 0).max(axis=1).sum())
    ample = _step_of(2 * (works + planner.survey.inspections.spending(np.full(planner.years, UNLIMITED)).max()))
    step = _step_of(works / 30 / planner.years) if _above(jobs.risk.sum(axis=0), today).any() else _NO_MONEY
    step = _least(lambda step: holding(step, QUICK) is not None, step, _STEPS_A_DECADE // 4, ample)
    step = _least(lambda step: holding(step, THOROUGH) is not None, step, 1, ample)
    if decision := holding(step, THOROUGH):
        return decision
    raise _cannot_hold(planner, _limits(planner, ample), today)


def _least(holds: Callable[[int], bool], guess: int, stride: int, most: int) -> int:
    """A step that holds, just above one that does not; or `most` if none does. Strides double, and then it bisects."""
    low = high = min(guess, most)
    while not holds(high):
        if high == most:
            return most
        low, high, stride = high, min(high + stride, most), 2 * stride
    while low > _NO_MONEY and holds(low):
        low, high, stride = max(low - stride, _NO_MONEY), low, 2 * stride
    if holds(low):
        return low
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return high


def _above(risk: Floats, today: float) -> Flags:
    return risk > today * (1 + ROUNDING)


def _limits(planner: Planner, step: int) -> Limits:
    power, digits = divmod(step, _STEPS_A_DECADE)
    return planner.routes.under(np.full(planner.years, 0.0 if step <= _NO_MONEY else float(f"{100 + digits}e{power}")))


def _step_of(budget: float) -> int:
    if budget <= 0:
        return _NO_MONEY
    power = math.floor(math.log10(budget)) - 2
    return max(power * _STEPS_A_DECADE + math.ceil(budget / 10.0**power) - 100, _NO_MONEY)


def _cannot_hold(planner: Planner, ample: Limits, today: float) -> InputError:
    routes = planner.routes
    if contradiction := routes.contradiction(ample):
        return contradiction
    decision = planner.decide(ample)
    if decision.choice is None:
        return unmet_floors(routes, decision.problem, decision.impossible)
    risk = follow(planner.survey.jobs, decision.choice).risk
    year = int(_above(risk, today).argmax())
    capped = " within the caps" if np.isfinite(ample.caps).any() else ""
    return InputError(
        f"No budget holds the risk at today's {amount(today, routes.currency)}. With money for all that is on"
        f" offer{capped}, it is still {amount(risk[year], routes.currency)} in year {year + 1}, since assets wear"
        " before their grade calls for work. Ask for fewer years, or use a ruleset that offers treatments sooner."
    )
