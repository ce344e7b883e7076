"""A decision as tables beside the ranking: the works, each asset's standing, and the inspections."""

from collections.abc import Iterable

import numpy as np

from geodecide.db import sql
from geodecide.engine.ranking import Ranking
from geodecide.planning.arrays import Floats, Indices
from geodecide.planning.inspections import Visits
from geodecide.planning.planner import Decision, Planner
from geodecide.planning.scheduling.problem import YearsProblem, jobs_in
from geodecide.planning.scheduling.timeline import Outcome

CONTEXT = "rank, priority, asset_type, reason, name, route, chainage, latitude, longitude, as_of, fingerprint"
"""The ranking's columns that are exported after a plan's own."""
PLACE = "side, chainage_start, chainage_end"
CAPPED = "over the route's cap"
WORKS_SUMS = ", ".join(
    f"fsum({value} ORDER BY year, rank) AS {name}"
    for name, value in {"cost": "cost", "risk_removed": "risk - risk_after", "benefit": "benefit"}.items()
)


def works_view(ranking: Ranking, planner: Planner, choice: Indices, outcome: Outcome) -> str:
    """A view with a row for each job. Schemes are numbered by year, and then by their highest ranked asset."""
    survey, jobs, workspace = planner.survey, planner.survey.jobs, ranking.workspace
    year, asset = jobs_in(choice.T)
    is_first = np.zeros(len(asset), bool)
    is_first[np.unique(asset, return_index=True)[1]] = True
    offer = choice[asset, year]
    _, first, group = np.unique(planner.sites.groups(asset, year), return_index=True, return_inverse=True)
    stored = workspace.store(
        {
            "row": survey.listing.row[asset],
            "year": year + 1,
            "scheme": np.argsort(np.argsort(first))[group] + 1,
            "option": jobs.treatment[offer] + 1,
            "cost": jobs.cost[offer, year],
            "risk": jobs.risk[asset, year],
            "risk_after": jobs.risk_after[offer, np.where(jobs.changes_grade[offer], 0, year)],
            "life": jobs.life[offer],
            "benefit": outcome.added,
            "is_first": is_first,
        }
    )
    view = workspace.fresh("works")
    names = sql.literals(treatment.name for treatment in ranking.evaluation.method.program.treatments)
    workspace.run(
        f'CREATE VIEW {view} AS SELECT "row", asset_id, [{names}][option] AS treatment, cost, risk, risk_after, life,'
        f" benefit, CASE WHEN is_first THEN obligation END AS obligation, year, scheme, is_first, {CONTEXT}, {PLACE},"
        f' revision FROM {stored} JOIN (SELECT "row", obligation FROM {survey.owed}) USING ("row")'
        f' JOIN (SELECT "row", asset_id, {CONTEXT}, {PLACE}, revision FROM {ranking.table}) USING ("row")'
    )
    return view


def assets_view(ranking: Ranking, planner: Planner, decision: Decision, works: str) -> str:
    """A view with a row for each asset: its first job, or else why it has none."""
    assert decision.choice is not None
    workspace, problem, limits = ranking.workspace, decision.problem, decision.limits
    jobs, largest = problem.jobs, float(limits.budgets.max())
    least_cost, its_benefit = _cheapest_jobs(problem)

    def room_under_cap(by_route: Floats) -> Floats:
        return np.asarray((limits.caps - by_route).max(axis=1)[jobs.route])

    beside_obligations, beside_all = problem.least_spending()[1], problem.spending(decision.choice)[1]
    room = np.where(planner.obliged, room_under_cap(beside_obligations), room_under_cap(beside_all))
    standing = workspace.store(
        {
            "row": planner.survey.listing.ranked_rows,
            "least_cost": np.where(least_cost < np.inf, least_cost, np.nan),
            "its_benefit": its_benefit,
            "capped": (least_cost > room) & (least_cost <= largest),
        }
    )
    why_not = (
        "CASE WHEN treatment IS NOT NULL THEN NULL WHEN rank IS NULL THEN 'not ranked'"
        " WHEN work_completed THEN 'work completed, not yet inspected'"
        " WHEN on_hold THEN coalesce('first: ' || action, 'not fundable')"
        " WHEN unknown_treatment IS NOT NULL THEN 'no treatment is called ' || unknown_treatment"
        " WHEN least_cost IS NULL THEN 'no treatment on offer'"
        f" WHEN capped THEN {sql.literal(CAPPED)}"
        f" WHEN obligation IS NOT NULL OR least_cost > {sql.literal(largest)} THEN 'over the budget'"
        " ELSE 'other work comes first' END"
    )
    view, listed = workspace.fresh("plan"), f'"row", asset_id, status, risk, action, {CONTEXT}'
    owed = "obligation, on_hold, coalesce(work_completed, FALSE) AS work_completed, unknown_treatment"
    workspace.run(
        f"CREATE VIEW {view} AS SELECT {listed}, action_cost, treatment, year, scheme, cost, obligation, on_hold,"
        f" least_cost, its_benefit, {why_not} AS why_not"
        f" FROM (SELECT {listed}, cost AS action_cost FROM {ranking.table})"
        f' JOIN (SELECT "row", {owed} FROM {planner.survey.owed}) USING ("row") LEFT JOIN {standing} USING ("row")'
        f' LEFT JOIN (SELECT "row", treatment, year, scheme, cost FROM {works} WHERE is_first) USING ("row")'
    )
    return view


def _cheapest_jobs(problem: YearsProblem) -> tuple[Floats, Floats]:
    """The cost of each asset's cheapest job, which is infinite if it has none, and the most benefit at that cost."""
    jobs, least, benefit = problem.jobs, np.full(problem.assets, np.inf), np.full(problem.assets, np.nan)
    np.minimum.at(least, jobs.asset, jobs.cost.min(axis=1, where=jobs.available, initial=np.inf))
    cheapest = jobs.available & (jobs.cost == least[jobs.asset, None]) & (jobs.cost < np.inf)
    np.fmax.at(benefit, jobs.asset, np.fmax.reduce(jobs.benefit, axis=1, where=cheapest, initial=np.nan))
    return least, benefit


def schemes_query(works: str, order: str) -> str:
    """SQL for the schemes of some works. Each stands at its highest ranked asset."""
    start, end = "least(chainage_start, chainage_end)", "greatest(chainage_start, chainage_end)"
    return (
        "SELECT scheme, min(year) AS year, min(route) AS route, arg_min(side, rank) AS side,"
        f" min({start}) AS chainage_start, max({end}) AS chainage_end, count(*) AS jobs, {WORKS_SUMS},"
        " count(obligation) AS obligations, min(rank) AS highest_rank,"
        " array_to_string(list_sort(list(DISTINCT treatment)), ', ') AS treatments,"
        f" string_agg(asset_id, ', ' ORDER BY {start}, rank) AS assets,"
        " arg_min(latitude, rank) AS latitude, arg_min(longitude, rank) AS longitude"
        f" FROM {works} GROUP BY scheme ORDER BY {order}"
    )


def visits_query(ranking: Ranking, rows: Indices, years: Iterable[Visits]) -> str:
    """SQL for the inspections and investigations, by year and then rank. `rows` are their assets' in the ranking."""
    asset, is_investigation, number, cost, _ = zip(*years, strict=True)
    stored = ranking.workspace.store(
        {
            "row": rows[np.concatenate(asset)],
            "year": np.repeat(np.arange(1, len(asset) + 1), list(map(len, asset))),
            "is_investigation": np.concatenate(is_investigation),
            "visits": np.concatenate(number),
            "cost": np.concatenate(cost),
        }
    )
    return (
        "SELECT asset_id, year, CASE WHEN is_investigation THEN 'investigation' ELSE 'inspection' END AS kind, visits,"
        f' cost, {CONTEXT}, revision FROM {stored} JOIN (SELECT "row", asset_id, {CONTEXT}, revision'
        f' FROM {ranking.table}) USING ("row") ORDER BY year, rank, asset_id, kind'
    )
