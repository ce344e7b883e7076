"""A plan as a manager reads it: what the money buys, what it leaves, and what more would buy."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil, isfinite
from pathlib import Path
from typing import Any

from geodecide.formats.wording import amount, count, listed, money, share
from geodecide.formats.writing.export import Written
from geodecide.planning import Plan
from geodecide.views.console import progress, say, show, show_on_stderr
from geodecide.views.plan_years import scheme_blocks, year_blocks
from geodecide.views.ranking import caveats, show_title, warn_of_caveats
from geodecide.views.sections import (
    AssetId,
    Bar,
    Block,
    Cell,
    Chart,
    Figure,
    Figures,
    Section,
    Sentence,
    Series,
    Strong,
    Table,
)

_NEARLY_ALL = 0.98


def show_plan(plan: Plan, database: Path, top: int, written: Sequence[Written] = ()) -> None:
    """Print the whole plan, with `top` rows in each list of assets."""
    with progress("Trying other budgets", None):
        section = plan_section(plan, top)
    show_title(plan.ranking, f"{database.name}: plan for {budget_words(plan)},")
    say()
    show(*section.blocks)
    say()
    for caveat in caveats(plan.ranking, plan.placeholders):
        say(caveat, "yellow")
    for each in written:
        say(f"Wrote {count(each.rows, 'row')} to {each.path}")


def warn_of_plan(plan: Plan) -> None:
    """Print the headlines to stderr, for a run whose stdout holds only data."""
    show_on_stderr(*_headlines(plan), *_faults(plan))
    warn_of_caveats(plan.ranking)


def plan_section(plan: Plan, top: int, most_breaches: int | None = None) -> Section:
    """All that is said of a plan. Lists of assets have `top` rows; that of breaches may have `most_breaches`."""
    blocks = [
        *_headlines(plan),
        *year_blocks(plan),
        *_funded(plan, top),
        *scheme_blocks(plan, top),
        _routes(plan, max(top, 30)),
        *_left_out(plan, top, top if most_breaches is None else most_breaches),
        *_curve(plan),
        *_faults(plan),
    ]
    return Section(f"The plan for {budget_words(plan)}", blocks)


def budget_words(plan: Plan) -> str:
    """The budget and its years: "15,000,000", "15,000,000 a year for 5 years" or "60,000,000 over 5 years"."""
    budgets = plan.budgets
    if len(budgets) == 1:
        return money(budgets[0], plan.currency)
    if len(set(budgets)) == 1:
        return f"{money(budgets[0], plan.currency)} a year for {len(budgets)} years"
    return f"{money(plan.totals.budget, plan.currency)} over {len(budgets)} years"


def _headlines(plan: Plan) -> Iterator[Block]:
    yield Figures(list(_figures(plan)))
    if plan.gain is not None and round(plan.gain, 3) < 0:
        yield Sentence("Worst first comes out ahead because it does less for the floors or the obligations.", "note")
    if plan.outside_budget:
        yield Sentence("--pay-inspections takes those from the budget, and --inspections FILE lists them.", "hint")
    if plan.totals.breaches:
        yield Sentence(" ".join(_breach_sentences(plan)), "alert")
    if late := [year for year in plan.years if year.inspections_waiting]:
        worst = max(late, key=lambda year: year.inspections_waiting)
        others = f", and others in {count(len(late) - 1, 'more year')}" if len(late) > 1 else ""
        first = (
            "committed and mandatory work, with the floors," if plan.options.floors else "committed and mandatory work"
        )
        cause = f"{first} takes the money" if worst.obligations else "the money runs out"
        yield Sentence(
            f"{count(worst.inspections_waiting, 'inspection or investigation', 'inspections and investigations')}"
            f" will be late in year {worst.year}{others},"
            f" because {cause}.",
            "alert",
        )


def _figures(plan: Plan) -> Iterator[Figure]:
    totals, currency, last = plan.totals, plan.currency, plan.years[-1]
    if plan.options.hold_risk:
        held = f"a year keeps every year's risk within today's {amount(plan.total_risk, currency)}"
        yield Figure("Budget to hold the risk", money(plan.budgets[0], currency), held)
    inspecting = sum(year.inspections for year in plan.years)
    left = f"leaving {_spent(max(totals.budget - totals.cost - inspecting, 0), currency)}"
    yield Figure(
        "Funded",
        count(totals.funded, "asset"),
        f"for {_spent(totals.cost, currency)}{'' if inspecting else f', {left}'}",
    )
    if inspecting:
        yield Figure("Inspections and investigations", _spent(inspecting, currency), f"in all, {left}")
    if plan.outside_budget:
        due = "for the inspections and investigations that fall due"
        yield Figure("Needed besides this budget", _spent(plan.outside_budget, currency), due)
    if last.year > 1 or last.planned.grades:
        others = (
            f"from {amount(plan.total_risk, currency)} today; {amount(last.doing_nothing.risk, currency)} with no works"
        )
        yield Figure(f"Risk in year {last.year}", amount(last.risk, currency), others)
    else:
        part = f"a year, {share(totals.risk_removed, plan.total_risk, 1)} of {amount(plan.total_risk, currency)}"
        yield Figure("Risk removed", amount(totals.risk_removed, currency), part)
    discounted = f"over the treatments' lives, discounted at {100 * plan.discount_rate:.3g}%"
    yield Figure("Benefit", amount(totals.benefit, currency), discounted)
    if plan.gain is None:
        yield Figure("Gain over fixing the worst first", "none", "to measure, as that would remove no risk")
    else:
        usual = f"on its benefit of {amount(plan.worst_first.benefit, currency)}"
        yield Figure("Gain over fixing the worst first", f"{plan.gain:+z.1%}", usual)
    bundled = "before works are joined into schemes" if plan.scheme_totals.loss else ""
    if plan.gap:
        yield Figure("Proven gap to the optimum", f"at most {ceil(1e6 * plan.gap) / 1e4:g}%", bundled)
    else:
        yield Figure("Proven gap to the optimum", "0%", bundled or "(the plan is optimal)")


def _spent(value: float, currency: str) -> str:
    """A sum in full, but without the pence of a large one."""
    return money(round(value) if value >= 1000 else value, currency)


def _breach_sentences(plan: Plan) -> Iterator[str]:
    breaches, lasting = plan.totals.breaches, plan.lasting_breaches
    yield f"Breach: {count(breaches, 'committed or mandatory asset')} not funded."
    if plan.shortfall:
        cleared = breaches - sum(lasting.values())
        which = f"{cleared:,} of them" if lasting else "it" if breaches == 1 else "them all"
        yield f"{money(plan.shortfall, plan.currency)} more{' a year' * (len(plan.budgets) > 1)} would clear {which}."
    if lasting:
        causes = [f"{assets:,} ({why})" for why, assets in lasting.items()]
        if len(causes) > 4:
            causes[3:] = [f"{sum(list(lasting.values())[3:]):,} more"]
        yield f"Money would not clear {listed(causes)}."


def _funded(plan: Plan, top: int) -> Iterator[Block]:
    currency, by_year = plan.currency, ["year"] * (len(plan.budgets) > 1)
    rows = [
        [
            row["treatment"],
            f"{row['assets']:,}",
            *(amount(row[name], currency) for name in ("cost", "risk_removed", "benefit")),
        ]
        for row in plan.subtotals("treatment")
    ]
    yield Table(["treatment", "assets", "cost", "risk removed", "benefit"], rows, "The programme")
    names = [*by_year, "treatment", "cost", "risk", "risk_after", "obligation"]
    yield _assets(plan, plan.rows(top), names, "Funded", plan.scheme_totals.jobs, "funded")


def _assets(
    plan: Plan, rows: Sequence[Mapping[str, Any]], names: Sequence[str], title: str, total: int | None, name: str
) -> Table:
    """A table of assets: each one's rank and id, and then the named sums, numbers and words."""

    def cell(row: Mapping[str, Any], column: str) -> str:
        return amount(row[column], plan.currency) if column in plan.currencies else str(row[column] or "-")

    cells = [[cell(row, "rank"), AssetId(row["asset_id"]), *(cell(row, column) for column in names)] for row in rows]
    return Table(["#", "asset", *(column.replace("_", " ") for column in names)], cells, title, total, name)


def _routes(plan: Plan, most: int) -> Table:
    limits, several = plan.limits, len(plan.budgets) > 1
    rows = [
        [
            limit.route,
            *[str(limit.year)] * several,
            money(limit.floor or None, plan.currency),
            _spent(limit.spent, plan.currency),
            money(limit.cap if isfinite(limit.cap) else None, plan.currency),
        ]
        for limit in limits[:most]
    ]
    return Table(
        ["route", *["year"] * several, "floor", "spent", "cap"], rows, "Routes with a limit", len(limits), "routes"
    )


def _left_out(plan: Plan, top: int, most_breaches: int) -> Iterator[Block]:
    breaches, names, currency = plan.totals.breaches, ["risk", "least_cost", "why_not"], plan.currency
    yield _assets(plan, plan.breaches(most_breaches), ["obligation", *names], "Breaches", breaches, "breaches")
    if 0 < most_breaches < breaches:
        yield Sentence("--breaches FILE writes them all.", "hint")
    title = "Highest risks left unfunded" + (", besides the breaches" if breaches else "")
    yield _assets(
        plan, plan.unfunded(top, breaches=False), [*names[:2], "its_benefit", "why_not"], title, None, "unfunded"
    )
    rows = [
        [row["action"] or "-", f"{row['assets']:,}", amount(row["risk"], currency), amount(row["cost"], currency)]
        for row in plan.waiting()[:top]
    ]
    title = "No works yet" + ("" if plan.options.pay_inspections else ". These costs are outside the budget")
    yield Table(["first", "assets", "risk", "cost"], rows, title, name="waiting")


def _curve(plan: Plan) -> Iterator[Block]:
    points, years, currency = plan.curve, len(plan.budgets), plan.currency
    most, whole = max(point.risk_removed for point in points), plan.years[-1].doing_nothing.risk
    if most <= 0 or len(points) == 1:
        return
    budget, removed = ("budget", "a year") if years == 1 else ("a year", f"in year {years}")
    rows: list[list[Cell]] = [
        [
            (Strong if point is plan.totals else str)(amount(point.budget / years, currency)),
            amount(point.risk_removed, currency),
            share(point.risk_removed, whole, 1),
            amount(point.benefit, currency),
            f"{point.breaches:,}",
            Bar(max(point.risk_removed, 0) / most, "plan" if point is plan.totals else ""),
        ]
        for point in points
    ]
    title = "Risk removed against budget" if years == 1 else f"Risk removed {removed}, against budget"
    line = Series("Risk removed", [point.risk_removed for point in points])
    budgets, marked = [point.budget / years for point in points], (points.index(plan.totals), "This plan")
    yield Chart(title, "Budget" + " a year" * (years > 1), f"Risk removed {removed}", budgets, [line], marked=marked)
    yield Table([budget, "removed", "share", "benefit", "breaches", ""], rows, title, name="curve")
    best = max(point.benefit for point in points)
    enough = next(point for point in points if point.benefit >= _NEARLY_ALL * best)
    if enough is not points[-1] and points[-1].cost < 0.9 * points[-1].budget and not plan.limits:
        yield Sentence(
            f"More than {amount(enough.budget / years, currency)}{' a year' * (years > 1)} buys little, as nearly all"
            f" the work on offer is then funded. The {amount(whole - most, currency)} of risk that no budget"
            " removes is what treatments leave, or is on assets for which the ruleset warrants no more work.",
            "note",
        )


def _faults(plan: Plan) -> Iterator[Sentence]:
    for fault in plan.faults:
        yield Sentence(f"{fault.what}: {count(fault.assets, 'asset')}, such as {fault.example}.", "caveat")
    if plan.unassessed:
        unassessed = count(plan.unassessed, "unassessed asset")
        yield Sentence(f"{unassessed} left out of the works; `geodecide rank` says what each needs.", "caveat")
