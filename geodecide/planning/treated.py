"""The assets assessed again by the ruleset, as each treatment would leave them. One what-if serves all treatments."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from geodecide.db import sql
from geodecide.engine.evaluation import Evaluation
from geodecide.engine.what_if import ORIGIN, VARIANT, Variant, what_if
from geodecide.forecasting.blocks import among
from geodecide.forecasting.chain import GRADES
from geodecide.forecasting.reading import by_grade, grade_number, numbers, regradable
from geodecide.planning.arrays import Flags, Floats, Indices
from geodecide.planning.prospects import OnOffer, Prospects, formula_name
from geodecide.planning.worn import UNCHANGED, at_grades
from geodecide.rules import interface


@dataclass(frozen=True)
class Treated:
    """The asset of each offer, once treated. NaN is unknown."""

    evaluation: Evaluation
    row: Indices
    """In that evaluation, for a treatment that has `changes`."""
    risk: Floats
    by_grade: Floats
    """(offers, grades): the risk in each grade. It has no columns where assets do not wear."""
    grade: Floats
    interval: Floats
    """Years between inspections."""

    def only(self, offers: Flags) -> Self:
        names = ("row", "risk", "by_grade", "grade", "interval")
        return replace(self, **{name: getattr(self, name)[offers] for name in names})


def read_treated(prospects: Prospects, offers: OnOffer) -> Treated:
    """A treatment that restarts wear is applied at the asset's likely grade in the last year, so that no year is
    promised too much. Any other is applied to the asset as it is today."""
    size, wearing = len(offers.asset), prospects.wearing
    row, (risk, grade, interval) = np.zeros(size, np.intp), np.full((3, size), np.nan)
    graded, changed = np.empty((size, GRADES if wearing else 0)), np.ones(size, bool)
    for at in range(len(prospects.offers.treatments)):
        if (name := formula_name(at)) in prospects.formulas:
            own = offers.treatment == at
            risk[own], changed[own] = prospects.formulas[name][offers.asset[own]], False
            if wearing:
                graded[own] = wearing.formulas[name][offers.asset[own]]
    if not changed.any():
        return Treated(prospects.evaluation, row, risk, graded, grade, interval)

    evaluation = _with_changes(prospects, offers.asset[changed], offers.treatment[changed])
    program = evaluation.method.program
    wanted = {"risk": program.sql(interface.RISK), "variant": sql.name(VARIANT), "before": sql.name(ORIGIN)}
    if wearing:
        wanted |= {"grade": grade_number(evaluation), "interval": program.sql(interface.INSPECTION_INTERVAL)}
    source = regradable(evaluation, wanted.values()) if wearing else evaluation
    values = numbers(source, wanted)
    order = np.lexsort((values["before"], values["variant"]))
    row[changed], risk[changed] = order, values["risk"][order]
    if wearing:
        grade[changed], interval[changed] = values["grade"][order], values["interval"][order]
        graded[changed] = by_grade(source, {"risk": wanted["risk"]})["risk"][order]
    return Treated(evaluation, row, risk, graded, grade, interval)


def _with_changes(prospects: Prospects, asset: Indices, treatment: Indices) -> Evaluation:
    """An evaluation with a row for each of these offers. By variant and then origin, they are in the same order."""
    evaluation, rows, restarts = prospects.evaluation, prospects.offers.row[asset], prospects.restarts_wear[treatment]
    if restarts.any():
        grades = np.where(restarts, prospects.likely[asset, -1], UNCHANGED)
        evaluation, rows = at_grades(evaluation, rows, grades, to_treat=True), np.arange(len(rows))
    variants = [
        Variant(prospects.offers.treatments[at].changes, among(evaluation, rows[treatment == at]))
        for at in np.unique(treatment)
    ]
    return what_if(evaluation, variants, among(evaluation, np.unique(rows)), fresh=True, wanted=[interface.RISK.key])
