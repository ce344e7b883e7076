"""A plan: what is funded and when, what is not and why, and how good it is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from geodecide.db import sql
from geodecide.db.keys import treatment_key
from geodecide.engine.ranking import Ranking
from geodecide.forecasting.blocks import among
from geodecide.forecasting.results import FromRanking
from geodecide.formats.writing.results import DerivedRows, Result
from geodecide.planning import tables
from geodecide.planning.arrays import Flags, Indices
from geodecide.planning.budgets import Totals, other_budgets, shortfall, totals_of
from geodecide.planning.inspections import Visits
from geodecide.planning.options import PlanOptions
from geodecide.planning.planner import Decision, Planner
from geodecide.planning.scheduling.problem import NO_JOB, has_jobs
from geodecide.planning.scheduling.timeline import follow
from geodecide.planning.survey import Fault
from geodecide.planning.yearly import Year, as_columns, conditions
from geodecide.rules import interface

_EXPORTED = f"asset_id, treatment, cost, risk, risk_after, life, benefit, obligation, {tables.CONTEXT}"
_UNFUNDED = "rank, asset_id, route, priority, risk, action, obligation, least_cost, why_not, its_benefit"
_SUMS = (
    "cost", "risk", "risk_after", "benefit", "least_cost", "its_benefit", "risk_removed", "budget", "spent", "works",
    "inspections", "risk_doing_nothing", "risk_worst_first",
)  # fmt: skip


@dataclass(frozen=True)
class RouteLimit:
    """A route's limits in one year, and what the plan spends there."""

    route: str
    year: int
    floor: float
    cap: float
    """Infinite if there is none."""
    spent: float


@dataclass(frozen=True)
class Schemes:
    """How the jobs fall into schemes."""

    jobs: int
    schemes: int
    shared: int
    """The schemes that have more than one job."""
    fewer: int
    """How many were saved by bringing neighbours' works into the same year."""
    loss: float
    """The benefit that was given up for that."""


class Plan(FromRanking):
    """A programme of treatments, with a row for each job. What needs more planning, such as the curve, is worked out
    when it is first asked for."""

    def __init__(
        self, ranking: Ranking, options: PlanOptions, discount_rate: float, planner: Planner, decision: Decision,
        multiples: Sequence[float] | None,
    ) -> None:  # fmt: skip
        assert decision.choice is not None
        self._survey, self._planner, self._decision, self._choice = planner.survey, planner, decision, decision.choice
        self._multiples = multiples
        self._outcome = follow(planner.survey.jobs, self._choice)
        self._works, self._by_route = decision.problem.spending(self._choice)
        self.ranking, self.options = ranking, options
        self.discount_rate = discount_rate
        self.memory = options.memory(len(planner.survey.listing.row))
        self.budgets: list[float] = decision.limits.budgets.tolist()
        """One for each year."""
        self.gap = decision.gap
        """Proven: the share of the greatest possible benefit that the plan may miss, besides the schemes' loss."""
        self.floors_first = decision.floors_first
        """Whether obligations wait so that the floors can be met."""
        self.total_risk = float(planner.survey.listing.risk.sum())
        """Today's."""
        self.faults: Sequence[Fault] = planner.survey.faults
        self.works_table = tables.works_view(ranking, planner, self._choice, self._outcome)
        """A view of every job: the exported columns, `row`, `side`, `chainage_start` and `chainage_end`."""
        self.table = tables.assets_view(ranking, planner, decision, self.works_table)
        """A view of every asset, with the `treatment`, `year`, `scheme` and `cost` of its first job, or `why_not`."""
        self.unassessed, self._unranked_breaches = self.workspace.rows(
            f"SELECT count(*) FILTER (status = 'unassessed'), count(obligation) FROM {planner.survey.owed}"
            f' JOIN (SELECT "row", status FROM {ranking.table} WHERE status <> \'ranked\') USING ("row")'
        )[0]
        self.totals = self._totals(self._choice)

    # As a result

    @property
    def query(self) -> str:
        """SQL for the jobs, by year and then rank."""
        return f"SELECT {_EXPORTED}, year, scheme, revision FROM {self.works_table} ORDER BY year, rank"

    @property
    def currency(self) -> str:
        return self.ranking.evaluation.method.program.currency

    @property
    def currencies(self) -> Mapping[str, str]:
        return dict.fromkeys(_SUMS, self.currency)

    # How good it is

    @cached_property
    def worst_first(self) -> Totals:
        """The same budgets and caps, spent down the ranking."""
        return self._totals(self._usual_choice)

    @property
    def gain(self) -> float | None:
        """The benefit beyond that of fixing the worst first, as a share of it. None if that has none."""
        return self.totals.benefit / self.worst_first.benefit - 1 if self.worst_first.benefit else None

    @cached_property
    def curve(self) -> list[Totals]:
        """By rising budget, the plan's own among them. A budget that cannot meet the floors is left out."""
        others = other_budgets(self._planner, self._decision.limits, self._multiples, self._unranked_breaches)
        with self.workspace.room_for(self.memory):
            return sorted([self.totals, *others], key=lambda point: point.budget)

    @property
    def placeholders(self) -> list[str]:
        """The parameters with no published source on which the risks, costs and benefits rest."""
        program = self.ranking.evaluation.method.program
        names = [treatment.name for treatment in program.treatments]
        keys = [key for key in program.compiled for name in names if key.startswith(treatment_key(name, ""))]
        choices = {treatment_key(name, part) for name in names for part in ("when", "discharges")}
        keys = [*sorted(set(keys) - choices), interface.RISK.key]
        keys += [
            price.key for price in (interface.INSPECTION_PRICE, interface.INVESTIGATION_PRICE) if program.defines(price)
        ]
        return list(dict.fromkeys(name for key in keys for name in program.placeholders(key)))

    # Year by year

    @cached_property
    def years(self) -> list[Year]:
        """Today, and then each year."""
        jobs, grades, today = self._survey.jobs, self._survey.grades, self.total_risk
        inspecting, unpaid = np.zeros(len(self.budgets)), np.zeros(len(self.budgets), int)
        for year, visits in enumerate(self._visits() if self.options.pay_inspections else ()):
            inspecting[year], unpaid[year] = visits.spent, visits.unpaid
        money = self._decision.limits.budgets, self._works, inspecting
        due = self._decision.problem.jobs.due
        counts = (self._choice != NO_JOB).sum(axis=0), np.bincount(due[due >= 0], minlength=len(self.budgets))
        return [
            Year(year, *values)
            for year, values in enumerate(
                zip(
                    *(np.append(0, column).tolist() for column in (*money, *counts, unpaid)),
                    conditions(grades, today, self._outcome.risk, self._choice),
                    conditions(grades, today, follow(jobs, self._decision.problem.nothing()).risk),
                    conditions(grades, today, follow(jobs, self._usual_choice).risk, self._usual_choice),
                    strict=True,
                )
            )
        ]

    @property
    def yearly(self) -> Result:
        """`years` as rows to write: `year`, `budget`, `spent` and `risk`, and then the details."""
        return DerivedRows(self, f"FROM {self.workspace.store(as_columns(self.years))}")

    @property
    def inspections(self) -> Result:
        """The inspections and investigations as rows: those that the budget pays for, or if it pays none, all."""
        return DerivedRows(self, tables.visits_query(self.ranking, self._survey.inspections.row, self._visits()))

    @cached_property
    def outside_budget(self) -> float:
        """The cost of the inspections and investigations that fall due in these years, if the budget pays for none."""
        return 0.0 if self.options.pay_inspections else sum(visits.spent for visits in self._visits())

    @property
    def limits(self) -> list[RouteLimit]:
        """For each route that has a limit, in each year."""
        limits = self._decision.limits
        return [
            RouteLimit(
                route, year + 1, *(float(sums[at, year]) for sums in (limits.floors, limits.caps, self._by_route))
            )
            for at, route in enumerate(self._planner.routes.routes)
            for year in range(len(self.budgets))
        ]

    def subtotals(self, column: str) -> list[dict[str, Any]]:
        """`assets`, `jobs`, `cost`, `risk_removed` and `benefit` by `treatment`, `route`, `obligation` or `year`."""
        name = {name: name for name in ("treatment", "route", "obligation", "year")}[column]
        return self.workspace.records(
            f"SELECT {name}, count(DISTINCT rank) AS assets, count(*) AS jobs, {tables.WORKS_SUMS}"
            f" FROM {self.works_table} GROUP BY 1 ORDER BY cost DESC, 1"
        )

    # Schemes

    @property
    def schemes(self) -> Result:
        """A row for each scheme, with its extent, cost and benefit."""
        return DerivedRows(self, tables.schemes_query(self.works_table, "scheme"))

    def largest_schemes(self, limit: int | None = None) -> list[dict[str, Any]]:
        """The schemes of more than one job, dearest first."""
        dearest = (
            f"SELECT scheme FROM {self.works_table} GROUP BY 1 HAVING count(*) > 1"
            f" ORDER BY fsum(cost ORDER BY year, rank) DESC, 1 LIMIT {'NULL' if limit is None else int(limit)}"
        )
        works = f"(FROM {self.works_table} WHERE scheme IN ({dearest}))"
        return self.workspace.records(tables.schemes_query(works, "cost DESC, scheme"))

    @cached_property
    def scheme_totals(self) -> Schemes:
        sizes = f"SELECT count(*) AS jobs FROM {self.works_table} GROUP BY scheme"
        counts = "coalesce(sum(jobs), 0), count(*), count(*) FILTER (jobs > 1)"
        jobs, schemes, shared = self.workspace.rows(f"SELECT {counts} FROM ({sizes})")[0]
        return Schemes(jobs, schemes, shared, self._decision.fewer_schemes, self._decision.scheme_loss)

    # What is left out

    def breaches(self, limit: int | None = None) -> list[dict[str, Any]]:
        """The committed assets that are not funded, then the mandatory ones, each with `why_not`."""
        return self.workspace.records(self.breach_query, limit)

    @property
    def breach_query(self) -> str:
        return self._unfunded("obligation IS NOT NULL", "obligation, rank, asset_id")

    @property
    def breach_rows(self) -> Result:
        """Every breach, as rows to write. `money_clears` says whether the `shortfall` would fund it."""
        more = f", {self._money_clears} AS money_clears"
        return DerivedRows(self, self._unfunded("obligation IS NOT NULL", "obligation, rank, asset_id", more))

    @property
    def shortfall(self) -> float:
        """The sum which, added to each year's budget, clears every breach but the `lasting_breaches`."""
        return self._shortfall[0]

    @cached_property
    def lasting_breaches(self) -> dict[str, int]:
        """How many breaches no money would clear, by what they wait for."""
        cause = f"CASE WHEN least_cost IS NULL OR on_hold THEN why_not ELSE {sql.literal(tables.CAPPED)} END"
        lasting = f"FROM {self.table} WHERE obligation IS NOT NULL AND NOT {self._money_clears}"
        return dict(self.workspace.rows(f"SELECT {cause}, count(*) {lasting} GROUP BY 1 ORDER BY 2 DESC, 1"))

    def unfunded(self, limit: int | None = None, *, breaches: bool = True) -> list[dict[str, Any]]:
        """The ranked assets that are not funded, highest risk first, each with `why_not`."""
        rows = "rank IS NOT NULL" if breaches else "rank IS NOT NULL AND obligation IS NULL"
        return self.workspace.records(self._unfunded(rows, "risk DESC, rank"), limit)

    def waiting(self) -> list[dict[str, Any]]:
        """The `assets` that get no works yet, by the list's `action`, with their `risk` and its `cost`."""
        return self.workspace.records(
            "SELECT action, count(*) AS assets, fsum(risk ORDER BY rank) AS risk,"
            f" fsum(action_cost ORDER BY rank) AS cost FROM {self.table}"
            " WHERE on_hold AND rank IS NOT NULL AND treatment IS NULL GROUP BY 1 ORDER BY 3 DESC, 1"
        )

    @cached_property
    def _usual_choice(self) -> Indices:
        with self.workspace.room_for(self.memory):
            return self._planner.worst_first(self._decision.limits)

    def _visits(self) -> Iterator[Visits]:
        return self._planner.visits(self._decision.limits.budgets, self._choice, self._works)

    @cached_property
    def _shortfall(self) -> tuple[float, Flags]:
        return shortfall(self._planner, self._decision)

    @cached_property
    def _money_clears(self) -> str:
        """SQL over `table` for whether the shortfall would fund an obligation."""
        staying = self._survey.listing.ranked_rows[self._shortfall[1]]
        return f"(rank IS NOT NULL AND NOT ({among(self.ranking.evaluation, staying)}))"

    def _totals(self, choice: Indices) -> Totals:
        unmet = self._planner.obliged & ~has_jobs(choice)
        owed = int(unmet.sum()) + self._unranked_breaches
        return totals_of(self._decision.problem, choice, sum(self.budgets), owed)

    def _unfunded(self, rows: str, order: str, more: str = "") -> str:
        return f"SELECT {_UNFUNDED}{more} FROM {self.table} WHERE treatment IS NULL AND {rows} ORDER BY {order}"
