"""What the ruleset will offer an asset once it has worn, by assessing it again at its likely grade."""

from dataclasses import dataclass

import numpy as np

from geodecide.contract.standard import GRADE
from geodecide.db import sql
from geodecide.db.keys import column_key
from geodecide.engine.evaluation import Evaluation
from geodecide.engine.what_if import ORIGIN, reassess
from geodecide.forecasting.blocks import among
from geodecide.planning.arrays import Flags, Floats, Indices
from geodecide.planning.offers import Terms, read_terms
from geodecide.rules import interface

UNCHANGED = -1
"""In place of a grade: the asset as it is."""


def likely_grades(chances: Floats, found: Indices) -> Indices:
    """(assets, years), from the (years, assets, grades) of chances: the median grade at the start of each year.

    It is `UNCHANGED` in the first year, and for as long as the median is no worse than the grade that was found.
    """
    median, below = np.zeros(chances.shape[:2], np.int8), np.zeros(chances.shape[:2])
    for grade in range(chances.shape[2] - 1):
        below += chances[:, :, grade]
        median += below < 0.5
    median[:1] = UNCHANGED
    median = np.maximum.accumulate(median, axis=0).T
    return np.where((median > found[:, None]) & (found >= 0)[:, None], median, UNCHANGED).astype(np.int8)


def at_grades(evaluation: Evaluation, rows: Indices, grades: Indices, *, to_treat: bool = False) -> Evaluation:
    """These rows of an evaluation, in this order, each as if it had just been found in its grade.

    For assets that are still `to_treat`, the rules of wear are left to follow the grade, which is to change again.
    """
    workspace, program = evaluation.workspace, evaluation.method.program
    asked = workspace.store({ORIGIN: rows, "grade": grades, "place": np.arange(len(rows))})
    letter = f"[{sql.literals(GRADE.choices)}][nullif(grade, {UNCHANGED}) + 1]"
    changes = {column_key(GRADE.name): letter}
    if not to_treat:
        changes[interface.WEAR_GRADE.key] = letter
        changes[interface.WEAR_YEARS.key] = f"CASE WHEN grade <> {UNCHANGED} THEN 0.0::DOUBLE END"
    if (
        program.defines(interface.PRICED_TREATMENT) and not to_treat
    ):  # the register's own cost stays with today's action
        priced = {ORIGIN: '"row"', "priced": f"coalesce({program.sql(interface.PRICED_TREATMENT)}, '')"}
        asked += f" JOIN {evaluation.table(priced, among(evaluation, np.unique(rows)))} USING ({ORIGIN})"
        changes[interface.PRICED_TREATMENT.key] = "priced"
    query = f"SELECT {ORIGIN}, {sql.aliased(changes)} FROM {asked} ORDER BY place"
    return reassess(evaluation, query, fresh=True, wanted=())


@dataclass(frozen=True)
class WornTerms:
    """The terms at each grade that assets are likely to wear to."""

    asset: Indices
    """(states,): the asset of each pair of asset and grade."""
    year: Indices
    """(states,): the first year in that grade."""
    terms: Terms
    """(states, treatments)"""
    intervals: Floats
    """(states,): years between inspections."""
    state: Indices
    """(assets, years): each year's pair, or -1 while the asset is unchanged."""

    def by_year(self, unchanged: Floats, worn: Floats) -> Floats:
        """(assets, years), from a value for each asset and one for each state. NaN leaves last year's value."""
        values = np.repeat(unchanged[:, None], self.state.shape[1], axis=1)
        wearing = np.unique(self.asset)
        now, later = unchanged[wearing], np.append(worn, np.nan)
        for year, state in enumerate(self.state[wearing].T):
            values[wearing, year] = now = np.where(np.isnan(later[state]), now, later[state])
        return values

    def of_assets(self, flags: Flags) -> Flags:
        """Which assets have any of these states."""
        return np.bincount(self.asset[flags], minlength=len(self.state)) > 0


def read_worn_terms(evaluation: Evaluation, rows: Indices, likely: Indices) -> WornTerms:
    """For these rows of an evaluation, with their `likely_grades`."""
    is_new = np.diff(likely, axis=1, prepend=np.int8(UNCHANGED)) > 0
    asset, year = np.nonzero(is_new)
    state = np.where(likely == UNCHANGED, -1, is_new.cumsum(dtype=np.int32).reshape(likely.shape) - 1)
    if not len(asset):
        none = np.empty((0, len(evaluation.method.program.treatments)))
        return WornTerms(asset, year, Terms(none, none, none), np.empty(0), state)
    with evaluation.workspace.temporary_tables():
        return WornTerms(asset, year, *read_terms(at_grades(evaluation, rows[asset], likely[asset, year])), state)
