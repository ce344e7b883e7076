"""`report`: rank, forecast, plan if there is a budget, and write the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

from geodecide.engine.evaluation import Progress, quietly
from geodecide.engine.quality import check_quality
from geodecide.engine.ranking import Ranking, rank_network
from geodecide.engine.request import Request
from geodecide.engine.totals import Totals, totals
from geodecide.forecasting.forecast import forecast_ranking, require_years
from geodecide.forecasting.reading import has_wear
from geodecide.formats.files import require_writable, whole_file
from geodecide.formats.wording import with_currency
from geodecide.host.registry import Registry
from geodecide.planning import Plan, PlanOptions, make_plan
from geodecide.reporting.entries import OTHER
from geodecide.reporting.foundations import swings
from geodecide.reporting.matrix import matrices
from geodecide.reporting.rows import report_rows
from geodecide.reporting.second_thread import second_thread
from geodecide.store.guard import require_safe_output
from geodecide.views.forecast import forecast_section
from geodecide.views.html.basis import basis_section
from geodecide.views.html.commands import commands
from geodecide.views.html.embedding import Embedded, embed, start_explanations
from geodecide.views.html.headline import headline_figures
from geodecide.views.html.rendering import render
from geodecide.views.html.sections import html
from geodecide.views.plan import plan_section
from geodecide.views.quality import quality_section
from geodecide.views.sections import Figures, Section, Table

MOST_BYTES = 4_700_000
"""Of data and sections. The scripts, the styles and the rest of the page are far less than the remainder of 5 MB."""
TOP = 20
"""The length of the top of the list: in the headline, and on the first page of rows."""
FORECAST_YEARS = 5

_MOST_PLAN_ROWS, _FIRST_PLAN_ROWS = 1000, 200
"""A programme of no more jobs than the first is given whole. Of a longer one, the tables have the second."""
_WEIGHTIEST = 3
_BYTES_AN_ASSET = 300  # in arrays, while the page is put together


@dataclass(frozen=True)
class Contents:
    """What a report holds besides the ranking."""

    title: str | None = None
    plan: PlanOptions | None = None
    years: int | None = None
    """Of the forecast. With None, it covers the plan's years or `FORECAST_YEARS`, if the ruleset's grades wear."""

    def __post_init__(self) -> None:
        if self.years is not None:
            require_years(self.years)

    @property
    def forecast_years(self) -> int:
        return self.years or (self.plan.years if self.plan and self.plan.years > 1 else FORECAST_YEARS)


@dataclass(frozen=True)
class Report:
    """What was written."""

    path: Path
    size: int
    """In bytes."""
    assets: int
    listed: int
    """How many assets have a row in the page's list."""
    explained: int
    synthetic: bool
    placeholders: Sequence[str]
    breaches: int
    """Committed or mandatory assets that the plan does not fund."""
    failures: Sequence[str]


def report_network(
    database: Path, registry: Registry, request: Request, path: Path, contents: Contents, progress: Progress = quietly
) -> Report:
    """Write the report of a database to `path`, whole or not at all."""
    require_writable(path, (".html", ".htm"))
    require_safe_output(path, database)
    with (
        rank_network(database, registry, request, lambda done: progress(0.3 * done)) as ranking,
        ranking.workspace.room_for(_BYTES_AN_ASSET * len(ranking)),
        second_thread(ranking, contents.plan.memory(len(ranking)) if contents.plan else 0) as other,
    ):
        total, years = totals(ranking, TOP), contents.forecast_years
        checking = other.start(check_quality)
        forecasting = other.start(_forecast_sections, total, contents)
        plan = None
        if contents.plan:
            plan = make_plan(ranking, contents.plan, progress=lambda done: progress(0.3 + 0.3 * done))
        rows = report_rows(ranking, total.ranked, plan)
        explaining = start_explanations(rows, other)
        placeholders = plan.placeholders if plan and total.ranked else ranking.placeholders
        moving = swings(ranking, placeholders)
        sections = {
            **({"plan": _plan_section(plan)} if plan else {}),
            **forecasting.result(),
            "quality": quality_section(checking.result()),
            "basis": basis_section(ranking, total.ranked, checking.result(), placeholders, moving),
        }
        progress(0.7)
        grids = matrices(rows)
        bodies = {name: (section.title, html(section.blocks)) for name, section in sections.items()}
        room = MOST_BYTES - sum(len(body.encode()) for _, body in bodies.values())
        embedded = embed(rows, grids, explaining, room, lambda done: progress(0.7 + 0.3 * done))
        page = render(
            {
                "title": contents.title or database.stem,
                "database": database.name,
                "version": metadata.version("geodecide"),
                "where": request.where,
                "commands": commands(database, request, ranking.revision, contents.plan, years),
                "ranking": ranking,
                "method": ranking.evaluation.method,
                "top": TOP,
                "total": total,
                "plan": plan,
                "headline": html([Figures(list(headline_figures(rows, total, plan, TOP)))]),
                "placeholders": placeholders,
                "weightiest": [swing.parameter.name for swing in moving[:_WEIGHTIEST]],
                "rows": rows,
                "matrices": grids,
                "sections": bodies,
                "embedded": embedded,
                "data": _script_data(ranking, total, plan, embedded),
            }
        )
        with whole_file(path) as draft:
            draft.write_bytes(page)
        return Report(
            path,
            len(page),
            total.assets,
            embedded.listed,
            embedded.explained,
            ranking.evaluation.synthetic,
            placeholders,
            plan.totals.breaches if plan else 0,
            ranking.failures,
        )


def _forecast_sections(ranking: Ranking, total: Totals, contents: Contents) -> dict[str, Section]:
    """The forecast's section by its name, if one was asked for or the ruleset allows one."""
    if not (contents.years or (total.ranked and has_wear(ranking.evaluation))):
        return {}
    return {"forecast": forecast_section(forecast_ranking(ranking, contents.forecast_years), TOP)}


def _plan_section(plan: Plan) -> Section:
    """The programme at length, and the first few of the risks that it leaves."""
    section = plan_section(plan, _MOST_PLAN_ROWS if plan.scheme_totals.jobs <= _MOST_PLAN_ROWS else _FIRST_PLAN_ROWS)
    blocks = [
        replace(block, rows=block.rows[: TOP // 2]) if isinstance(block, Table) and block.name == "unfunded" else block
        for block in section.blocks
    ]
    return Section(section.title, blocks)


def _script_data(ranking: Ranking, total: Totals, plan: Plan | None, embedded: Embedded) -> Mapping[str, object]:
    """All that static/columns.js reads."""
    return {
        "assets": total.assets,
        "losses": total.loss is not None,
        "planned": plan is not None,
        "asOf": str(ranking.evaluation.method.as_of),
        "currencyPrefix": with_currency("", ranking.currency),
        "otherLabel": OTHER,
        **embedded.scales,
        "tables": embedded.tables,
    }
