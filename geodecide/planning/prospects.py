"""The ranked assets' future with no works, and the years in which each treatment is on offer to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from geodecide.contract.standard import GRADE
from geodecide.db.keys import column_key
from geodecide.engine.evaluation import Evaluation
from geodecide.forecasting.reading import by_grade, regradable
from geodecide.forecasting.wear import Wear
from geodecide.planning.arrays import Flags, Floats, Indices
from geodecide.planning.offers import Offers
from geodecide.planning.worn import UNCHANGED, WornTerms, likely_grades, read_worn_terms
from geodecide.rules import interface
from geodecide.rules.program import Program

_GRADE_KEYS = {column_key(GRADE.name), interface.WEAR_GRADE.key}


@dataclass(frozen=True)
class Wearing:
    """How the assets' grades change, and what each grade would mean."""

    wear: Wear
    chances: Floats
    """(years + 1, assets, grades), from today."""
    risk: Floats
    """(assets, grades)"""
    formulas: Mapping[str, Floats]
    """The same after each treatment that is only a `risk_after`, by `formula_name`."""


class OnOffer(NamedTuple):
    """Each treatment, for each asset to which it is ever on offer. They are in order of treatment and then asset."""

    asset: Indices
    treatment: Indices
    cost: Floats
    """(offers, years). Infinite before the first year in which it is on offer."""
    available: Flags
    """(offers, years): whether it applies at the asset's likely grade with no works."""
    life: Floats

    def only(self, offers: Flags) -> OnOffer:
        return OnOffer._make(column[offers] for column in self)


def formula_name(treatment: int) -> str:
    return f"formula_{treatment}"


def formula_expressions(program: Program) -> dict[str, str]:
    """SQL for the `risk_after` of each treatment that is only a formula, by `formula_name`."""
    return {formula_name(at): t.risk_after for at, t in enumerate(program.treatments) if t.risk_after and not t.changes}


@dataclass(frozen=True)
class Prospects:
    """Assets are in the order of `Offers`."""

    evaluation: Evaluation
    offers: Offers
    risk: Floats
    """(assets, years)"""
    likely: Indices
    """(assets, years): as `likely_grades` gives them."""
    formulas: Mapping[str, Floats]
    """Today's value of each of `formula_expressions`."""
    worn: WornTerms
    wearing: Wearing | None

    @classmethod
    def read(
        cls, evaluation: Evaluation, offers: Offers, formulas: Mapping[str, Floats], wear: Wear | None, years: int
    ) -> Self:
        """With no `wear`, every asset stays as it is today."""
        risk, wearing = np.repeat(offers.risk[:, None], years, axis=1), None
        likely: Indices = np.full(risk.shape, UNCHANGED, np.int8)
        if wear is not None and len(risk):
            program = evaluation.method.program
            wanted = {"risk": program.sql(interface.RISK), **formula_expressions(program)}
            with evaluation.workspace.temporary_tables():
                graded = by_grade(regradable(evaluation, wanted.values()), wanted)
            wearing = Wearing(wear, wear.grades_ahead(years), graded.pop("risk"), graded)
            risk = np.ascontiguousarray(wear.risk_given(wearing.chances, offers.risk, wearing.risk)[1:].T)
            likely = likely_grades(wearing.chances[:years], wear.grade)
        return cls(evaluation, offers, risk, likely, formulas, read_worn_terms(evaluation, offers.row, likely), wearing)

    @property
    def years(self) -> int:
        return int(self.risk.shape[1])

    @cached_property
    def restarts_wear(self) -> Flags:
        """Which treatments change the grade of assets that wear."""
        return np.array([bool(self.wearing and _GRADE_KEYS & t.changes.keys()) for t in self.offers.treatments])

    def unsound(self) -> dict[str, Flags]:
        """(assets, treatments): where one cannot be offered, now or once worn, though it may apply; by cause."""
        unsound = self.offers.terms.unsound
        for cause, worn in self.worn.terms.unsound.items():
            state, treatment = np.nonzero(worn)
            unsound[cause][self.worn.asset[state], treatment] = True
        return unsound

    def on_offer(self) -> OnOffer:
        parts = map(self._on_offer, range(len(self.offers.treatments)))
        return OnOffer._make(map(np.concatenate, zip(*parts, strict=True)))

    def _on_offer(self, at: int) -> OnOffer:
        """A treatment keeps its last cost in the years when it is withdrawn, for an asset that other work has saved."""
        today, worn = self.offers.terms, self.worn
        now, later = today.offered[:, at], worn.terms.offered[:, at]
        assets = np.flatnonzero(now | worn.of_assets(later))
        cost = worn.by_year(np.where(now, today.cost[:, at], np.inf), np.where(later, worn.terms.cost[:, at], np.nan))
        life = np.where(now, today.life[:, at], np.inf)
        np.minimum.at(life, worn.asset[later], worn.terms.life[later, at])
        state = worn.state[assets]
        available = np.where(state < 0, now[assets, None], np.append(later, False)[state])
        return OnOffer(assets, np.full(len(assets), at), cost[assets], available, life[assets])
