"""All that the ruleset has to say for a plan, read a block of assets at a time and put in rank order."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.db import sql
from geodecide.engine.evaluation import Evaluation, Progress
from geodecide.engine.ranking import Ranking
from geodecide.forecasting.blocks import MOST_IN_A_BLOCK, Pile, read_blocks, restricted
from geodecide.forecasting.chain import GRADES
from geodecide.forecasting.reading import has_wear, stored_numbers, wear_expressions, wear_of
from geodecide.forecasting.wear import Wear
from geodecide.planning.arrays import Flags, Floats, Indices
from geodecide.planning.discounting import discount_factors
from geodecide.planning.effects import Assessor
from geodecide.planning.inspections import Inspections, NewIntervals, inspection_expressions
from geodecide.planning.listing import Listing
from geodecide.planning.offers import OWED, Offers, owed_expressions
from geodecide.planning.options import PlanOptions
from geodecide.planning.prospects import Prospects, formula_expressions
from geodecide.planning.scheduling.problem import NOT_DUE, Jobs

_MOST_JOBS_IN_A_BLOCK = 4_000_000


@dataclass(frozen=True)
class Fault:
    """A value that the ruleset could not give soundly, and what the plan did about it."""

    what: str
    assets: int
    example: str


@dataclass(frozen=True)
class Grades:
    """How the ranked assets' grades change."""

    with_no_works: Floats
    """(years + 1, grades): the assets expected in each grade, from today."""
    after: Indices
    """(offers,): the grade that a job leaves, or `UNCHANGED` if it leaves none."""
    assets: Indices
    """Those that have such a job on offer, in rising order."""
    wear: Wear
    """Of those assets."""


@dataclass(frozen=True)
class Survey:
    """The ranked assets in rank order: their jobs, what is owed to them, and what else the years bring."""

    listing: Listing
    owed: str
    """A table of `OWED`, for every asset."""
    committed: Flags
    mandatory: Flags
    jobs: Jobs
    inspections: Inspections
    grades: Grades | None
    """None if no grade changes with time."""
    faults: Sequence[Fault]


@dataclass(frozen=True)
class _Block:
    """What was found in one block of assets."""

    arrays: Sequence[tuple[str, Mapping[str, NDArray[Any]]]]
    """Sets of arrays, each with the name of its pile and a column `asset`, which is a place in the ranking."""
    grades: Floats
    """Its part of `Grades.with_no_works`."""
    faults: Mapping[str, Indices]
    """The places of the assets of which each sentence is true."""


def read_survey(ranking: Ranking, listing: Listing, options: PlanOptions, rate: float, progress: Progress) -> Survey:
    """A plan of one year takes the assets as they are, with no wear."""
    treatments = len(ranking.evaluation.method.program.treatments)
    size = min(MOST_IN_A_BLOCK, _MOST_JOBS_IN_A_BLOCK // (treatments * options.years))
    reader = _Reader(ranking.evaluation, listing, options, rate)
    piles, at_fault = defaultdict[str, Pile](Pile), defaultdict[str, list[Indices]](list)
    expected = np.zeros((options.years + 1, GRADES))
    for block in read_blocks(ranking.evaluation, listing.row, size, reader.read):
        for name, arrays in block.arrays:
            piles[name].add(arrays)
        for what, places in block.faults.items():
            at_fault[what].append(places)
        expected += block.grades
        progress(len(piles["checks"]) / (len(listing.row) or 1))
        del block, arrays  # before the next ones are read

    assets, offers = piles["assets"].sorted_by("asset"), piles["offers"].sorted_by("asset")
    jobs = Jobs(
        **{name: offers[name] for name in Jobs._fields if name in offers},
        risk=assets["risk"],
        due=np.full(len(listing.risk), NOT_DUE),
        route=listing.route,
        discount=discount_factors(options.years, rate),
    )
    worn = NewIntervals(**piles["intervals"].sorted_by("year"))
    inspections = Inspections.of(listing, piles["checks"].sorted_by("asset"), worn, offers["interval_after"])
    grades = None
    if expected.any():
        regraded = piles["regraded"].sorted_by("asset")
        grades = Grades(expected, offers["grade_after"], regraded["asset"], Wear.of_rows(regraded))
    faults = [
        _fault(ranking, what, np.concatenate(places)) for what, places in at_fault.items() if any(map(len, places))
    ]
    return Survey(listing, reader.owed, assets["committed"], assets["mandatory"], jobs, inspections, grades, faults)


def _fault(ranking: Ranking, what: str, places: Indices) -> Fault:
    """Its example is the highest ranked of its assets."""
    first = f"SELECT asset_id FROM {ranking.table} WHERE rank = {places.min() + 1}"
    return Fault(what, len(places), ranking.workspace.value(first))


class _Reader:
    """Reads blocks, on any thread."""

    def __init__(self, evaluation: Evaluation, listing: Listing, options: PlanOptions, rate: float) -> None:
        self.listing, self.years, self.rate, self.program = listing, options.years, rate, evaluation.method.program
        self.formulas, self.checks = formula_expressions(self.program), inspection_expressions(evaluation)
        wears = (options.years > 1 or options.hold_risk) and has_wear(evaluation)
        self.wear = wear_expressions(evaluation) if wears else {}
        nothing = sql.aliased({name: f"NULL::{kind}" for name, kind in OWED.items()})
        self.owed = evaluation.workspace.create("owed", f"SELECT {nothing} LIMIT 0")

    def read(self, places: Indices, block: Evaluation) -> _Block:
        """The assets at these places in the ranking, which are those of the block in the order of its rows."""
        if len(self.listing.row) > 2 * MOST_IN_A_BLOCK:  # or each query would pick them out of the network again
            block = block.only("TRUE")
        values = self._today(block)
        checks = {"asset": places, **{name: values.pop(name) for name in self.checks}}
        is_ranked = places < len(self.listing.risk)
        places, values = places[is_ranked], {name: column[is_ranked] for name, column in values.items()}
        offers = Offers.of(self.program, self.listing.row[places], self.listing.risk[places], values)
        wear, formulas = wear_of(values) if self.wear else None, {name: values[name] for name in self.formulas}
        del values
        if wear is not None and len(places) == len(self.listing.risk) and wear.is_still:
            wear = None
        prospects = Prospects.read(restricted(block, offers.row), offers, formulas, wear, self.years)
        assessor = Assessor(prospects, self.rate)
        parts, worn, grades = assessor.effects(), prospects.worn, np.zeros((self.years + 1, GRADES))
        obligations = {"committed": offers.committed, "mandatory": offers.mandatory}
        arrays: list[tuple[str, Mapping[str, NDArray[Any]]]] = [
            ("checks", checks),
            ("assets", {"asset": places, "risk": prospects.risk, **obligations}),
            ("intervals", NewIntervals(places[worn.asset], worn.year, worn.intervals)._asdict()),
            *(("offers", part._replace(asset=places[part.asset])._asdict()) for part in parts),
        ]
        if wearing := prospects.wearing:
            regraded = np.unique(parts[-1].asset[parts[-1].changes_grade])
            arrays.append(("regraded", {"asset": places[regraded], **wearing.wear.take(regraded).as_rows()}))
            grades = np.array([chances[wearing.wear.grade >= 0].sum(axis=0) for chances in wearing.chances])
        faults = {
            f"{treatment.name} is not offered where its {cause}": flags[:, at]
            for at, treatment in enumerate(offers.treatments)
            for cause, flags in assessor.unsound.items()
        }
        return _Block(arrays, grades, {what: places[flags] for what, flags in {**faults, **offers.doubts}.items()})

    def _today(self, block: Evaluation) -> dict[str, Floats]:
        """All the numbers that need no what-if, from one query. What is owed goes to its table."""
        numeric = {**Offers.expressions(self.program), **self.formulas, **self.checks, **self.wear}
        table = block.table({**owed_expressions(self.program), **numeric})
        block.workspace.run(f"INSERT INTO {self.owed} SELECT {', '.join(map(sql.name, OWED))} FROM {table}")
        values = stored_numbers(block, table, numeric, "row")
        block.workspace.drop(table)
        return values
