"""All that the ruleset has to say for a plan, read a block of assets at a time and put in rank order."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from geodecide.db import sql
from geodecide.engine.evaluation import Evaluation, Progress
from geodecide.engine.ranking import Ranking
from geodecide.forecasting.blocks import MOST_IN_A_BLOCK, Pile, blocks, restricted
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

_MOST_JOBS_IN_A_BLOCK = 10_000_000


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


def read_survey(ranking: Ranking, listing: Listing, options: PlanOptions, rate: float, progress: Progress) -> Survey:
    """A plan of one year takes the assets as they are, with no wear."""
    treatments, assets, done = len(ranking.evaluation.method.program.treatments), len(listing.row), 0
    size = min(MOST_IN_A_BLOCK, _MOST_JOBS_IN_A_BLOCK // (treatments * options.years))
    surveyor = _Surveyor(ranking, listing, options, rate)
    for places, block in blocks(ranking.evaluation, listing.row, size):
        progress((done + len(places) / 4) / (assets or 1))
        surveyor.read(places, block if len(places) == assets else block.only("TRUE"))
        done += len(places)
    return surveyor.survey()


class _Surveyor:
    """Gathers the blocks' arrays. Each has a column `asset`, which is the asset's place in the ranking."""

    def __init__(self, ranking: Ranking, listing: Listing, options: PlanOptions, rate: float) -> None:
        self.ranking, self.listing, self.years, self.rate = ranking, listing, options.years, rate
        evaluation, self.program = ranking.evaluation, ranking.evaluation.method.program
        self.formulas = formula_expressions(self.program)
        self.checks = inspection_expressions(evaluation)
        wears = (options.years > 1 or options.hold_risk) and has_wear(evaluation)
        self.wear = wear_expressions(evaluation) if wears else {}
        nothing = sql.aliased({name: f"NULL::{kind}" for name, kind in OWED.items()})
        self.owed = ranking.workspace.create("owed", f"SELECT {nothing} LIMIT 0")
        self.assets, self.offers, self.checked, self.intervals, self.regraded = (Pile() for _ in range(5))
        self.grades = np.zeros((options.years + 1, GRADES))
        self.faulty, self.first_faulty = Counter[str](), defaultdict[str, int](lambda: len(listing.row))

    def read(self, places: Indices, block: Evaluation) -> None:
        """Add the assets at these places in the ranking, which are those of the block in the order of its rows."""
        numeric = {**Offers.expressions(self.program), **self.formulas, **self.checks, **self.wear}
        table = block.table({**owed_expressions(self.program), **numeric})
        block.workspace.run(f"INSERT INTO {self.owed} SELECT {', '.join(map(sql.name, OWED))} FROM {table}")
        values = stored_numbers(block, table, numeric, "row")
        block.workspace.drop(table)
        self.checked.add({"asset": places, **{name: values.pop(name) for name in self.checks}})

        is_ranked = places < len(self.listing.risk)
        places, values = places[is_ranked], {name: column[is_ranked] for name, column in values.items()}
        offers = Offers.of(self.program, self.listing.row[places], self.listing.risk[places], values)
        wear, formulas = wear_of(values) if self.wear else None, {name: values[name] for name in self.formulas}
        del values
        if wear is not None and len(places) == len(self.listing.risk) and wear.is_still:
            wear = None
        prospects = Prospects.read(restricted(block, offers.row), offers, formulas, wear, self.years)
        assessor = Assessor(prospects, self.rate)
        parts = assessor.effects()
        for part in parts:
            self.offers.add(part._replace(asset=places[part.asset])._asdict())
        obligations = {"committed": offers.committed, "mandatory": offers.mandatory}
        self.assets.add({"asset": places, "risk": prospects.risk, **obligations})
        worn = prospects.worn
        self.intervals.add(NewIntervals(places[worn.asset], worn.year, worn.intervals)._asdict())
        if wearing := prospects.wearing:
            regraded = np.unique(parts[-1].asset[parts[-1].changes_grade])
            self.regraded.add({"asset": places[regraded], **wearing.wear.take(regraded).as_rows()})
            self.grades += wearing.chances.sum(axis=1, where=(wearing.wear.grade >= 0)[:, None])
        not_offered = {
            f"{treatment.name} is not offered where its {cause}": flags[:, at]
            for at, treatment in enumerate(offers.treatments)
            for cause, flags in assessor.unsound.items()
        }
        self._count_faults(places, {**not_offered, **offers.doubts})

    def survey(self) -> Survey:
        listing, assets, offers = self.listing, self.assets.sorted_by("asset"), self.offers.sorted_by("asset")
        jobs = Jobs(
            **{name: offers[name] for name in Jobs._fields if name in offers},
            risk=assets["risk"],
            due=np.full(len(listing.risk), NOT_DUE),
            route=listing.route,
            discount=discount_factors(self.years, self.rate),
        )
        worn = NewIntervals(**self.intervals.sorted_by("year"))
        inspections = Inspections.of(listing, self.checked.sorted_by("asset"), worn, offers["interval_after"])
        grades = None
        if self.grades.any():
            regraded = self.regraded.sorted_by("asset")
            grades = Grades(self.grades, offers["grade_after"], regraded["asset"], Wear.of_rows(regraded))
        faults = [self._fault(what) for what, assets_at_fault in self.faulty.items() if assets_at_fault]
        return Survey(listing, self.owed, assets["committed"], assets["mandatory"], jobs, inspections, grades, faults)

    def _count_faults(self, places: Indices, faults: Mapping[str, Flags]) -> None:
        for what, flags in faults.items():
            self.faulty[what] += int(np.count_nonzero(flags))
            self.first_faulty[what] = int(places[flags].min(initial=self.first_faulty[what]))

    def _fault(self, what: str) -> Fault:
        """Its example is the highest ranked of its assets."""
        first = f"SELECT asset_id FROM {self.ranking.table} WHERE rank = {self.first_faulty[what] + 1}"
        return Fault(what, self.faulty[what], self.ranking.workspace.value(first))
