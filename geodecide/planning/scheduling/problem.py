"""What there is to choose from over the years, and the limits on the choice.

An *offer* is one treatment for one asset. A *job* is an offer in a year. An asset's *schedule* is its jobs, at most
one a year, and a *choice* holds every asset's: an array of (assets, years), with an offer's position or `NO_JOB`.
Years count from 0 here, and from 1 in what users see.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from geodecide.planning.arrays import Flags, Floats, Indices, exact_sum
from geodecide.planning.knapsack.problem import Problem

NO_JOB = -1
NOT_DUE = -1
NEVER = 1000
"""A wait that is longer than any programme."""


class Jobs(NamedTuple):
    """The jobs on offer. The offers are in order of asset. It is a tuple so that compiled code can take it whole."""

    asset: Indices
    """(offers,)"""
    treatment: Indices
    """(offers,)"""
    cost: Floats
    """(offers, years). Infinite where the job cannot be done."""
    benefit: Floats
    """(offers, years): the discounted risk that the job removes if no other follows it, after the last year too."""
    available: Flags
    """(offers, years): whether it is on offer to the asset as long as no job has changed its grade."""
    changes_grade: Flags
    """(offers,). The asset then wears from its new grade, and only another such job can follow."""
    risk_after: Floats
    """(offers, years): by years since the job where it changes the grade, and else by year of the programme."""
    life: Floats
    """(offers,)"""
    wait: Indices
    """(offers, treatments): the years that must pass before each treatment can follow this one."""
    risk: Floats
    """(assets, years), with no works."""
    due: Indices
    """(assets,): the year in which an obligation must get its first job, or `NOT_DUE`."""
    route: Indices
    """(assets,): each one's row in the caps and floors."""
    discount: Floats
    """(years,): the present value of 1 in each year."""


@dataclass(frozen=True)
class Limits:
    """The money of each year. The assets that are on no limited route share a last route, which has no limits."""

    budgets: Floats
    """(years,)"""
    caps: Floats
    """(routes, years)"""
    floors: Floats
    """(routes, years)"""

    def without_floors(self) -> Self:
        return replace(self, floors=np.zeros_like(self.floors))


@dataclass(frozen=True)
class YearsProblem:
    jobs: Jobs
    limits: Limits

    @property
    def years(self) -> int:
        return len(self.limits.budgets)

    @property
    def assets(self) -> int:
        return len(self.jobs.due)

    @cached_property
    def first_offer(self) -> Indices:
        """(assets + 1,): where each asset's offers begin."""
        return np.searchsorted(self.jobs.asset, np.arange(self.assets + 1))

    def nothing(self) -> Indices:
        """The choice of no jobs."""
        return np.full((self.assets, self.years), NO_JOB, np.int32)

    def with_jobs(self, **changed: Floats | Indices | Flags) -> Self:
        return replace(self, jobs=self.jobs._replace(**changed))  # type: ignore[arg-type]

    def only(self, assets: Indices, weights: Floats) -> Self:
        """The problem of these assets, which are in rising order. Each stands for as many like it as its weight."""
        jobs, place = self.jobs, np.full(self.assets, -1)
        place[assets] = np.arange(len(assets))
        offers = np.flatnonzero(place[jobs.asset] >= 0)
        asset = place[jobs.asset[offers]]
        weight = weights[:, None]
        return self.with_jobs(
            asset=asset,
            **{name: getattr(jobs, name)[offers] * weight[asset] for name in ("cost", "benefit", "risk_after")},
            **{
                name: getattr(jobs, name)[offers]
                for name in ("treatment", "available", "changes_grade", "life", "wait")
            },
            risk=jobs.risk[assets] * weight,
            due=jobs.due[assets],
            route=jobs.route[assets],
        )

    def one_year(self, year: int, offers: Indices, gains: Floats) -> tuple[Problem, Indices, Indices]:
        """The knapsack of some offers in one year, its assets, and the offer behind each of its options."""
        jobs, limits = self.jobs, self.limits
        asset = jobs.asset[offers]
        row, option, first = as_options(asset)
        assets = asset[first]
        shape = len(assets), option.max(initial=0) + 1
        cost, benefit, offer = (np.full(shape, blank, order="F") for blank in (0.0, -np.inf, np.int32(NO_JOB)))
        benefit[:, 0] = 0
        cost[row, option], benefit[row, option], offer[row, option] = jobs.cost[offers, year], gains, offers
        budget, caps, floors = float(limits.budgets[year]), limits.caps[:, year], limits.floors[:, year]
        return Problem(cost, benefit, jobs.route[assets], budget, caps, floors), assets, offer

    def costs(self, schedules: Indices) -> Floats:
        """The cost of each job of some schedules, in their shape."""
        row, year = jobs_in(schedules)
        cost = np.zeros(schedules.shape)
        cost[row, year] = self.jobs.cost[schedules[row, year], year]
        return cost

    @cached_property
    def least_costs(self) -> Floats:
        """(assets,): the cheapest job of each asset that is due, in its year, and zero for any other."""
        jobs = self.jobs
        offers = np.flatnonzero((jobs.due != NOT_DUE)[jobs.asset])
        asset, least = jobs.asset[offers], np.where(jobs.due == NOT_DUE, 0, np.inf)
        year = jobs.due[asset]
        np.minimum.at(least, asset, np.where(jobs.available[offers, year], jobs.cost[offers, year], np.inf))
        return least

    def least_spending(self) -> tuple[Floats, Floats]:
        """The `spending` on those cheapest jobs."""
        asset = np.flatnonzero(self.least_costs)
        return self.totals(asset, self.jobs.due[asset], self.least_costs[asset])

    def totals(self, asset: Indices, year: Indices, cost: Floats) -> tuple[Floats, Floats]:
        """The sums of some costs by year, and by route and year, without rounding."""
        routes = len(self.limits.caps)
        by_route = _exact_sums(cost, self.jobs.route[asset] * self.years + year, routes * self.years)
        return by_route if routes == 1 else _exact_sums(cost, year, self.years), by_route.reshape(routes, self.years)

    def spending(self, choice: Indices) -> tuple[Floats, Floats]:
        """What each year spends, and what each route spends in each year."""
        asset, year = jobs_in(choice)
        return self.totals(asset, year, self.jobs.cost[choice[asset, year], year])

    def allows(self, choice: Indices) -> bool:
        """Whether a choice keeps every budget, cap and floor."""
        (total, by_route), limits = self.spending(choice), self.limits
        return bool((total <= limits.budgets).all() and ((limits.floors <= by_route) & (by_route <= limits.caps)).all())


def jobs_in(schedules: Indices) -> tuple[Indices, Indices]:
    """The schedule and the year of each job, in that order."""
    return np.divmod(np.flatnonzero(schedules != NO_JOB), schedules.shape[1])


def has_jobs(schedules: Indices) -> Flags:
    """Which schedules have any job."""
    flags = np.zeros(len(schedules), bool)
    flags[jobs_in(schedules)[0]] = True
    return flags


def as_options(owners: Indices) -> tuple[Indices, Indices, Indices]:
    """For items in rising order of owner: each one's row and option in a knapsack, and the first item of each row."""
    is_first = np.diff(owners, prepend=-1) > 0
    row, first = is_first.cumsum() - 1, np.flatnonzero(is_first)
    return row, 1 + np.arange(len(owners)) - first[row], first


def _exact_sums(amounts: Floats, groups: Indices, size: int) -> Floats:
    if (amounts == np.floor(amounts)).all():
        return np.bincount(groups, amounts, size).astype(np.float64)
    ends = np.bincount(groups, minlength=size).cumsum()
    return np.array([exact_sum(part) for part in np.split(amounts[np.argsort(groups, kind="stable")], ends[:-1])])
