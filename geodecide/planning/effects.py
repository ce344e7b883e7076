"""From a ruleset's treatments to the jobs that a programme can choose from: what each costs and does, year by year."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from geodecide.planning.arrays import Flags, Floats, Indices
from geodecide.planning.discounting import benefits
from geodecide.planning.prospects import OnOffer, Prospects
from geodecide.planning.scheduling.problem import NEVER
from geodecide.planning.treated import Treated, read_treated
from geodecide.planning.worn import UNCHANGED, likely_grades, read_worn_terms


class Effects(NamedTuple):
    """What some offers cost and do. The fields that `Jobs` has too mean the same here."""

    asset: Indices
    treatment: Indices
    cost: Floats
    available: Flags
    life: Floats
    benefit: Floats
    changes_grade: Flags
    risk_after: Floats
    wait: Indices
    interval_after: Floats
    """Years between inspections just after a job that changes the grade, and NaN after any other."""
    grade_after: Indices
    """The grade that a job leaves, or `UNCHANGED` if it leaves none."""


class Assessor:
    """Works out what each treatment does, and notes where the ruleset gives no sound answer."""

    def __init__(self, prospects: Prospects, rate: float) -> None:
        self.prospects, self.offers, self.years, self.rate = prospects, prospects.offers, prospects.years, rate
        self.unsound = prospects.unsound()
        """(assets, treatments): where a treatment is not offered, by cause."""
        self.stopgap = np.zeros(prospects.risk.shape)
        """The most that a treatment which leaves the grade saves in each year."""

    def effects(self) -> list[Effects]:
        """Of the treatments that leave the grade to wear on, and then of any that restart wear."""
        offers = self.prospects.on_offer()
        treated, restarts = read_treated(self.prospects, offers), self.prospects.restarts_wear[offers.treatment]
        parts = [self._useful(self._lasting(offers.only(~restarts), treated.only(~restarts)))]
        if restarts.any():
            parts.append(self._useful(self._restarting(offers.only(restarts), treated.only(restarts))))
        return parts

    def _lasting(self, offers: OnOffer, treated: Treated) -> Effects:
        """Treatments that leave the grade to wear on, and lower the risk for their life."""
        asset, life, wearing, years = offers.asset, offers.life, self.prospects.wearing, self.years
        risk, path = self.prospects.risk[asset], treated.risk[:, None]
        sound, offers = self._where_sound(offers, treated.risk, self.offers.risk[asset])
        if wearing:
            path = wearing.wear.take(asset).risk_given(wearing.chances[:, asset], treated.risk, treated.by_grade)[1:].T
        path = np.where(sound[:, None], np.minimum(path, risk), risk)
        saved, in_force = risk - path, _in_force(life, years)
        benefit, after = self._benefits(lambda year: saved[:, year:] * in_force[:, : years - year], offers, False)
        if self.prospects.restarts_wear.any():
            np.maximum.at(self.stopgap, asset, saved * offers.available)

        # Within its life, only a treatment that lasts longer may take its place.
        wait = np.where(self.offers.terms.life[asset] > life[:, None], 1, _whole_years(life)[:, None])
        wait[np.arange(len(asset)), offers.treatment] = _whole_years(life)
        no_interval, no_grade = np.full(len(asset), np.nan), np.full(len(asset), UNCHANGED)
        return Effects(*offers, benefit + after, np.zeros(len(asset), bool), path, wait, no_interval, no_grade)

    def _restarting(self, offers: OnOffer, treated: Treated) -> Effects:
        """Treatments that change the grade, from which the asset wears again. Other changes last for the life."""
        prospects, asset, life, years = self.prospects, offers.asset, offers.life, self.years
        assert prospects.wearing
        wear, untreated = prospects.wearing.wear.take(asset), prospects.wearing.risk[asset]
        risk = prospects.risk[asset]
        before = _in_grade(untreated, prospects.likely[asset, -1], risk[:, 0])
        sound, offers = self._where_sound(offers, treated.risk, before)
        grade = np.where(sound & (treated.grade >= 0), treated.grade, wear.grade).astype(np.intp)
        restarted = wear.restarted(grade)
        chances = restarted.grades_ahead(years - 1)
        path = restarted.risk_given(chances, treated.risk, treated.by_grade).T
        if (life < years).any():
            lapsed = restarted.risk_given(chances, _in_grade(untreated, grade, risk[:, 0]), untreated).T
            in_force = _in_force(life, years)
            path = in_force * path + (1 - in_force) * np.fmax(lapsed, path)
        path = np.where(sound[:, None], path, risk)
        benefit, after = self._benefits(lambda year: risk[:, year:] - path[:, : years - year], offers, True)
        _no_reward_for_waiting(offers, after)

        # Another may follow once the asset has worn enough to be offered it, and the same again after its life.
        again = read_worn_terms(treated.evaluation, treated.row, likely_grades(chances, grade))
        offered = np.vstack([again.terms.offered, np.zeros(len(self.offers.treatments), bool)])[again.state]
        wait = np.where(offered.any(axis=1) & prospects.restarts_wear, offered.argmax(axis=1) + 1, NEVER)
        same = np.arange(len(asset)), offers.treatment
        wait[same] = np.minimum(wait[same], _whole_years(life))
        return Effects(*offers, benefit + after, np.ones(len(asset), bool), path, wait, treated.interval, grade)

    def _benefits(self, saved_from: Callable[[int], Floats], offers: OnOffer, restarts: bool) -> tuple[Floats, Floats]:
        first_year = offers.available.argmax(axis=1)
        stopgap = self.stopgap[offers.asset, first_year] * restarts
        return benefits(saved_from, offers.life, first_year, stopgap, self.years, self.rate)

    def _where_sound(self, offers: OnOffer, after: Floats, before: Floats) -> tuple[Flags, OnOffer]:
        """Where the risk after a treatment makes sense, and the offers with it withdrawn elsewhere unless promised."""
        unknown, above = ~(after >= 0), (after > before) & ~np.isclose(after, before, 1e-9, 0)
        promised = self.offers.named[offers.asset, offers.treatment]
        for cause, flags in {"is unknown or negative": unknown, "is above the risk": above}.items():
            noted = self.unsound.setdefault(f"`risk_after` {cause}", np.zeros_like(self.offers.named))
            noted[offers.asset, offers.treatment] = flags & ~promised
        sound = ~unknown & ~above
        return sound, offers._replace(cost=np.where((sound | promised)[:, None], offers.cost, np.inf))

    def _useful(self, part: Effects) -> Effects:
        """A job that does no good is offered only to meet an obligation. Small numbers get small types."""
        part.cost[~(part.benefit > 0) & ~self.offers.obliged[part.asset, None]] = np.inf
        priced = part.cost < np.inf
        small = {name: getattr(part, name).astype(np.int16) for name in ("treatment", "wait", "grade_after")}
        kept = np.flatnonzero(priced.any(axis=1))
        return Effects._make(
            each.take(kept, axis=0) for each in part._replace(available=part.available & priced, **small)
        )


def _no_reward_for_waiting(offers: OnOffer, benefit_after: Floats) -> None:
    """Of treatments that change the grade, one that comes on offer later leaves no more value after the last year
    than the best of those before it. It would otherwise pay to let an asset decay until it qualifies for more."""
    first_year = np.isinf(offers.cost).sum(axis=1)
    by_treatment = [np.flatnonzero(offers.treatment == at) for at in np.unique(offers.treatment)]
    for later in by_treatment:
        limit = np.full((len(later), benefit_after.shape[1]), np.nan)
        for sooner in by_treatment:
            _, own, other = np.intersect1d(offers.asset[later], offers.asset[sooner], True, return_indices=True)
            is_sooner = first_year[sooner[other]] < first_year[later[own]]
            limit[own[is_sooner]] = np.fmax(limit[own[is_sooner]], benefit_after[sooner[other[is_sooner]]])
        benefit_after[later] = np.fmin(benefit_after[later], limit)


def _in_grade(by_grade: Floats, grade: Indices, otherwise: Floats) -> Floats:
    """Each asset's value in a grade, where it is given one."""
    return np.where(grade >= 0, by_grade[np.arange(len(grade)), grade], otherwise)


def _in_force(life: Floats, years: int) -> Floats:
    """(offers, years): the share of each year after a job that is within its life."""
    return np.asarray(np.clip(life[:, None] - np.arange(years), 0, 1))


def _whole_years(life: Floats) -> Indices:
    return np.ceil(np.minimum(life, NEVER)).astype(np.intp)
