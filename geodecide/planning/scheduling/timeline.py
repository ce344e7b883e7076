"""Schedules followed year by year: the risk that they leave, the benefit that they bring, and what may come next."""

from dataclasses import dataclass

import numpy as np

from geodecide.planning.arrays import Flags, Floats, Indices
from geodecide.planning.scheduling.problem import NO_JOB, Jobs, has_jobs


class Timeline:
    """Some assets at the start of a year, each with its latest job."""

    def __init__(self, jobs: Jobs, assets: Indices | None = None) -> None:
        self.jobs = jobs
        self.assets = np.arange(len(jobs.due)) if assets is None else assets
        self.year = 0
        self.latest = np.full(len(self.assets), NO_JOB)
        self.latest_year = np.zeros(len(self.assets), np.intp)
        self.benefit_to_come = np.zeros(len(self.assets))
        """The part of the latest job's benefit that a new job would take the place of."""

    def risk(self) -> Floats:
        """Each asset's risk in this year, under its latest job."""
        jobs, risk = self.jobs, self.jobs.risk[self.assets, self.year]
        treated = np.flatnonzero(self.latest != NO_JOB)
        offer, age = self.latest[treated], self.year - self.latest_year[treated]
        changes_grade = jobs.changes_grade[offer]
        in_force = np.where(changes_grade, 1, np.clip(jobs.life[offer] - age, 0, 1))
        after = jobs.risk_after[offer, np.where(changes_grade, age, self.year)]
        risk[treated] = in_force * after + (1 - in_force) * risk[treated]
        return np.asarray(risk)

    def possible(self) -> Flags:
        """Which offers can be taken in this year. The timeline must hold every asset."""
        jobs = self.jobs
        possible = jobs.available[:, self.year] & (jobs.cost[:, self.year] < np.inf)
        offers = np.flatnonzero(self.latest[jobs.asset] != NO_JOB)
        latest, age = self.latest[jobs.asset[offers]], self.year - self.latest_year[jobs.asset[offers]]
        possible[offers] |= jobs.changes_grade[latest] & (jobs.cost[offers, self.year] < np.inf)
        possible[offers] &= age >= jobs.wait[latest, jobs.treatment[offers]]
        return possible

    def advance(self, offers: Indices) -> tuple[Floats, Floats]:
        """Do this year's jobs, one or `NO_JOB` for each asset. Return the year's risks, and the benefit of each job."""
        jobs, treated = self.jobs, np.flatnonzero(offers != NO_JOB)
        benefit, added = jobs.benefit[offers[treated], self.year], np.zeros(len(offers))
        added[treated] = benefit - self.benefit_to_come[treated]
        self.latest[treated], self.latest_year[treated] = offers[treated], self.year
        self.benefit_to_come[treated] = benefit
        risk = self.risk()
        self.benefit_to_come -= jobs.discount[self.year] * (jobs.risk[self.assets, self.year] - risk)
        self.year += 1
        return risk, added


@dataclass(frozen=True)
class Outcome:
    """What some schedules achieve."""

    risk: Floats
    """(years,): of all their assets together."""
    risk_removed: float
    """In the last year."""
    benefit: Floats
    """(schedules,)"""
    added: Floats
    """What each job adds to the benefit of those before it, by year and then schedule."""

    @property
    def worth(self) -> float:
        return float(self.benefit.sum())


def follow(jobs: Jobs, schedules: Indices, assets: Indices | None = None) -> Outcome:
    """The outcome of a schedule for each of the `assets`, which are all of them by default."""
    is_treated, untreated = has_jobs(schedules), jobs.risk if assets is None else jobs.risk[assets]
    treated = np.flatnonzero(is_treated)
    timeline = Timeline(jobs, treated if assets is None else assets[treated])
    risk, benefit, added = np.einsum("a,ay->y", ~is_treated, untreated), np.zeros(len(schedules)), []
    for year, offers in enumerate(schedules[treated].T):
        left, adding = timeline.advance(offers)
        risk[year] += left.sum()
        benefit[treated] += adding
        added.append(adding[offers != NO_JOB])
    return Outcome(risk, float((untreated[treated, -1] - left).sum()), benefit, np.concatenate(added))
