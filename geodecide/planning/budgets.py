"""Questions about other budgets: what they would buy, and what would clear the breaches."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from geodecide.planning.arrays import Flags, Floats, Indices, exact_sum
from geodecide.planning.knapsack.obligations import reserve
from geodecide.planning.planner import Decision, Planner
from geodecide.planning.scheduling.obligations import with_obligations
from geodecide.planning.scheduling.problem import NOT_DUE, Limits, YearsProblem, has_jobs, jobs_in
from geodecide.planning.scheduling.sampling import sample
from geodecide.planning.scheduling.solver import QUICK, solve
from geodecide.planning.scheduling.timeline import follow


@dataclass(frozen=True)
class Totals:
    """What one way of spending the budgets achieves."""

    budget: float
    """Of all the years together."""
    cost: float
    """Of the works."""
    funded: int
    """Assets that get any treatment."""
    risk_removed: float
    """A year: how far the last year's risk is below what it would be with no works."""
    benefit: float
    """The risk removed over each treatment's life, discounted. This is what the plan maximises."""
    breaches: int
    """Committed or mandatory assets that get no treatment."""


def totals_of(
    problem: YearsProblem, choice: Indices, budget: float, owed: int, weights: Floats | None = None
) -> Totals:
    """`owed` is the number of breaches. `weights` are those of a sample."""
    outcome, funded = follow(problem.jobs, choice), has_jobs(choice)
    asset, year = jobs_in(choice)
    return Totals(
        budget,
        cost=exact_sum(problem.jobs.cost[choice[asset, year], year]),
        funded=int(funded.sum() if weights is None else weights[funded].sum().round()),
        risk_removed=outcome.risk_removed,
        benefit=outcome.worth,
        breaches=owed,
    )


def other_budgets(
    planner: Planner, limits: Limits, multiples: Sequence[float] | None, unranked: int
) -> Iterator[Totals]:
    """A quick plan for each multiple of the budgets, or by default for round sums, that can meet the floors.

    Caps and floors keep their sums. Over several years, a large network is planned on a sample.
    `unranked` obligations are breaches at any budget.
    """
    mean = float(limits.budgets.mean())
    if not mean:
        return
    others = _round_sums(mean) if multiples is None else [mean * multiple for multiple in multiples]
    for other in sorted(set(others) - {mean}):
        scaled = replace(limits, budgets=limits.budgets / mean * other)
        reservation = planner.reserve(scaled, partial(reserve, effort=QUICK.one_year))
        problem, weights = planner.remaining_problem(scaled, reservation), None
        if planner.years > 1:
            problem, weights = sample(problem)
        if (choice := solve(problem, QUICK).solution.choice) is not None:
            owed = int((planner.obliged & (reservation.due == NOT_DUE)).sum()) + unranked
            yield totals_of(problem, choice, float(scaled.budgets.sum()), owed, weights)


def _round_sums(budget: float) -> list[float]:
    """Even steps from zero to about twice the budget, and then three times it: 0, 5m ... 30m and 45m for 15m."""
    power = math.floor(math.log10(budget / 4))
    step = next(step for digit in (1, 2, 2.5, 5, 10) if (step := float(f"{digit}e{power}")) >= budget / 4)
    return [step * steps for steps in (*range(round(2 * budget / step) + 1), round(3 * budget / step))]


def shortfall(planner: Planner, decision: Decision) -> tuple[float, Flags]:
    """The sum which, added to each year's budget, clears every breach that money can; and the breaches that stay.

    It is tried before it is given. Caps and floors that are shares of the budget rise with it.
    """
    jobs, budgets = planner.survey.jobs, decision.limits.budgets
    breaches = planner.obliged & (decision.problem.jobs.due == NOT_DUE)
    offers = planner.obliged[jobs.asset] & jobs.available[:, 0]
    if not breaches[jobs.asset[offers]].any():
        return 0.0, breaches

    @cache
    def with_more(extra: float) -> tuple[Flags, Floats, bool]:
        """The breaches, the cost of each obligation that is met, and whether that leaves enough for the floors."""
        limits = planner.routes.under(budgets + extra)
        due = planner.reserve(limits.without_floors() if extra == ample else limits).due
        problem = with_obligations(YearsProblem(jobs, limits), planner.obliged, due)
        fits = np.maximum(problem.least_spending()[1], limits.floors).sum(axis=0) <= limits.budgets
        return planner.obliged & (due == NOT_DUE), problem.least_costs, bool(fits.all())

    ample = float(math.ceil(1000 * jobs.cost[offers, 0].sum()))
    staying, costs, _ = with_more(ample)
    if staying.sum() >= breaches.sum():
        return 0.0, breaches

    def clears(extra: float) -> bool:
        left, _, fits = with_more(extra)
        return fits and bool(left.sum() <= staying.sum())

    least = max((exact_sum(costs) - budgets.sum()) / planner.years, costs.max() - budgets.max())
    low = high = max(math.ceil(least), 1)
    step = max(math.ceil(0.02 * (budgets.mean() + low)), 1)
    while high < ample and not clears(high):
        low, high, step = high, min(high + step, int(ample)), 2 * step
    while high - low > max(1, 0.01 * high):
        middle = (low + high) // 2
        low, high = (low, middle) if clears(middle) else (middle, high)
    return float(high), with_more(high)[0]
