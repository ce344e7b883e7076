"""The order of spending: on committed work, mandatory work, inspections, and then what does most good."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from geodecide.planning.arrays import Flags, Floats, Indices
from geodecide.planning.inspections import Visits
from geodecide.planning.knapsack.obligations import (
    Reserver,
    reserve,
    reserve_beside_floors,
    reserve_by_rank,
)
from geodecide.planning.routes import RouteLimits
from geodecide.planning.scheduling import rolling
from geodecide.planning.scheduling.obligations import Reservation, reserve_years, with_obligations
from geodecide.planning.scheduling.problem import Limits, YearsProblem
from geodecide.planning.scheduling.solver import THOROUGH, Programme, YearsEffort, solve
from geodecide.planning.schemes import Sites
from geodecide.planning.survey import Survey

UNLIMITED = 1e18
"""A budget that pays for everything."""

_FLOOR_ROOM, _MORE_FLOOR_ROOM = 1.05, 1.25
"""Whole jobs seldom add up to a floor exactly, so a multiple of each floor is kept for it. Where the floor is missed
all the same, that is raised by a factor."""
_ATTEMPTS_AT_FLOORS = 4


@dataclass(frozen=True)
class Decision:
    """The jobs that were chosen under some limits."""

    limits: Limits
    problem: YearsProblem
    """As it was solved: with each obligation's year, and with the inspections' money taken from the budgets."""
    choice: Indices | None
    """None if none was found that meets the floors."""
    gap: float
    """The widest of any stage, before neighbours' works were brought together."""
    impossible: bool = False
    """Whether it is proven that no choice meets the floors."""
    floors_first: bool = False
    """Whether obligations were put off to leave money for the floors."""
    fewer_schemes: int = 0
    scheme_loss: float = 0.0


@dataclass(frozen=True)
class Planner:
    """A network's jobs and obligations, ready to be planned for any budgets. Assets are in rank order."""

    survey: Survey
    routes: RouteLimits
    sites: Sites
    most_scheme_loss: float | None
    pays_inspections: bool
    floor_room: Floats | float = _FLOOR_ROOM
    """For all routes, or (routes, 1)."""

    @property
    def years(self) -> int:
        return len(self.survey.jobs.discount)

    @property
    def obliged(self) -> Flags:
        return self.survey.committed | self.survey.mandatory

    def decide(
        self, limits: Limits, effort: YearsEffort = THOROUGH, progress: Callable[[float], None] = lambda _: None
    ) -> Decision:
        """The best programme. A thorough one also brings neighbours' works together."""
        reservation, problem, programme = self._solve(limits, effort, lambda done: progress(0.8 * done))
        solution, prices = programme.solution, programme.prices
        decision = Decision(
            limits,
            problem,
            solution.choice,
            max(reservation.gap, solution.gap),
            solution.bound == -np.inf,
            reservation.floors_first,
        )
        if solution.choice is None or prices is None or effort is not THOROUGH or self.most_scheme_loss == 0:
            return decision
        from geodecide.planning.bundling import bundle  # compiled, so slow to import

        bundled = bundle(
            programme.problem, prices, solution.choice, self.sites, self.most_scheme_loss, effort.each_year
        )
        return replace(decision, choice=bundled.choice, fewer_schemes=bundled.fewer_schemes, scheme_loss=bundled.loss)

    def worst_first(self, limits: Limits) -> Indices:
        """What usual practice would choose under the same budgets and caps."""
        limits = limits.without_floors()
        return rolling.worst_first(self.remaining_problem(limits, self.reserve(limits, reserve_by_rank)))

    def reserve(self, limits: Limits, reserver: Reserver = reserve) -> Reservation:
        """Each obligation's year. Floors that would not fit beside them may put some off, but never make a breach."""
        problem, tiers = YearsProblem(self.survey.jobs, limits), (self.survey.committed, self.survey.mandatory)
        soonest = reserve_years(problem, tiers, reserver)
        if self.years == 1 or not limits.floors.any():
            return soonest
        obliged = with_obligations(problem, self.obliged, soonest.due).least_spending()[1]
        if (np.maximum(obliged, self._for_floors(limits)).sum(axis=0) <= limits.budgets).all():
            return soonest
        later = reserve_years(
            problem, tiers, partial(reserve_beside_floors, reserver=reserver, room=np.ravel(self.floor_room))
        )
        if (later.due >= 0).sum() < (soonest.due >= 0).sum() or (later.due == soonest.due).all():
            return soonest
        return replace(later, floors_first=True)

    def remaining_problem(self, limits: Limits, reservation: Reservation) -> YearsProblem:
        """What is left to decide once obligations have their years, and inspections have their money."""
        problem = with_obligations(YearsProblem(self.survey.jobs, limits), self.obliged, reservation.due)
        if not (self.pays_inspections and len(self.survey.inspections.row)):
            return problem
        obliged, by_route = problem.least_spending()
        kept = np.maximum(obliged, np.maximum(by_route, self._for_floors(limits)).sum(axis=0))
        inspecting = self.survey.inspections.spending(less(limits.budgets, kept))
        for_works = np.maximum(less(limits.budgets, inspecting), np.minimum(obliged, limits.budgets))
        return replace(problem, limits=replace(limits, budgets=for_works))

    def visits(self, budgets: Floats, choice: Indices, works: Floats) -> Iterator[Visits]:
        """Each year's inspections and investigations that go with a choice, whose `works` cost so much in each."""
        room = less(budgets, works) if self.pays_inspections else np.full(self.years, UNLIMITED)
        return self.survey.inspections.after_works(choice).schedule(room)

    def _solve(
        self, limits: Limits, effort: YearsEffort, progress: Callable[[float], None]
    ) -> tuple[Reservation, YearsProblem, Programme]:
        """The first attempt that meets the floors, each with more money kept for those missed; or else the first."""
        planner, failed = self, list[tuple[Reservation, YearsProblem, Programme]]()
        for _ in range(_ATTEMPTS_AT_FLOORS):
            reservation = planner.reserve(limits, partial(reserve, effort=effort.one_year))
            problem = planner.remaining_problem(limits, reservation)
            if failed and _is_same(problem, failed[-1][1]):
                break
            programme = solve(problem, effort, progress)
            if programme.solution.choice is not None:
                return reservation, problem, programme
            failed.append((reservation, problem, programme))
            more = np.where(programme.missed_floors, _MORE_FLOOR_ROOM, 1)
            planner = replace(planner, floor_room=planner.floor_room * more.reshape(-1, 1))
        return failed[0]

    def _for_floors(self, limits: Limits) -> Floats:
        return np.minimum(self.floor_room * limits.floors, limits.caps)


def _is_same(problem: YearsProblem, other: YearsProblem) -> bool:
    return bool((problem.jobs.due == other.jobs.due).all() and (problem.limits.budgets == other.limits.budgets).all())


def less(budgets: Floats, spent: Floats) -> Floats:
    """What is left of each budget, rounded down where spending all of it would pass the budget in the last digit."""
    left = np.maximum(budgets - spent, 0)
    return np.where(left + spent > budgets, np.nextafter(left, 0), left)
