"""A forecast as a manager reads it: where risk is heading, each year's grades, and the routes and types."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from geodecide.forecasting.chain import Floats
from geodecide.forecasting.forecast import Forecast
from geodecide.forecasting.outlook import Outlook
from geodecide.formats.wording import amount, count, listed, share
from geodecide.views.console import say, show, show_on_stderr
from geodecide.views.ranking import caveats, show_title, warn_of_caveats
from geodecide.views.sections import Block, Chart, Figure, Figures, Section, Sentence, Series, Table

EXPECTED, NO_UPKEEP = "With upkeep as in the past", "With no upkeep"

_EVERY_YEAR_UP_TO = 15


def show_forecast(forecast: Forecast, database: Path, top: int, written: Sequence[Path] = ()) -> None:
    """Print a forecast, with its first `top` routes and types."""
    show_title(forecast.ranking, f"{database.name}: {count(forecast.years, 'year')} with no new works,")
    say()
    blocks = forecast_section(forecast, top).blocks
    show(*(block for block in blocks if not isinstance(block, Sentence)))
    say()
    show(*_basis(forecast))
    for caveat in caveats(forecast.ranking, forecast.ranking.placeholders):
        say(caveat, "yellow")
    if written:
        say(f"Wrote {listed([str(path) for path in written])}")


def warn_of_forecast_caveats(forecast: Forecast) -> None:
    """Print the caveats to stderr, for a run whose stdout holds only data."""
    show_on_stderr(*_basis(forecast))
    warn_of_caveats(forecast.ranking)


def forecast_section(forecast: Forecast, top: int = 10) -> Section:
    """The headline, charts and tables of a forecast, and what it rests on."""
    blocks: list[Block] = [
        _headline(forecast),
        risk_chart(forecast),
        grades_chart("Assets in each grade", forecast.network.expected.grades, grade_labels(forecast)),
        _years_table(forecast),
        _groups_table(forecast, "route", forecast.by_route, top),
        _groups_table(forecast, "type", forecast.by_type, top),
        *_basis(forecast),
    ]
    return Section(f"The next {count(forecast.years, 'year')}, with no new works", blocks)


def grade_labels(forecast: Forecast) -> list[str]:
    return list(forecast.ranking.evaluation.method.program.grade_labels.values())


def risk_chart(forecast: Forecast) -> Chart:
    series = [Series(EXPECTED if forecast.has_upkeep else "Risk", forecast.network.expected.risk.tolist())]
    if forecast.has_upkeep:
        series.append(Series(NO_UPKEEP, forecast.network.no_upkeep.risk.tolist(), dashed=True))
    return Chart("Risk in each year", "Years from now", "Expected loss a year", range(forecast.years + 1), series)


def grades_chart(title: str, counts: Floats, labels: Sequence[str]) -> Chart:
    """Stacked bars of how many assets are in each grade (year, grade), from year 0."""
    series = [Series(f"Grade {label}", column.tolist()) for label, column in zip(labels, counts.T, strict=True)]
    return Chart(title, "Years from now", "Assets", range(len(counts)), series, "grades")


def _headline(forecast: Forecast) -> Figures:
    expected, unkept, currency = forecast.network.expected, forecast.network.no_upkeep, forecast.ranking.currency
    year, poor = f"in year {forecast.years}", " or ".join(grade_labels(forecast)[-2:])
    figures = [
        Figure(f"Risk {year}", amount(expected.risk[-1], currency), _from_today(expected.risk, currency)),
        Figure(f"Failures {year}", _failures(expected.failures[-1]), f"({_failures(expected.failures[0])} now)"),
        Figure(f"Grade {poor} {year}", _assets(expected.poor[-1]), f"({_assets(expected.poor[0])} now)"),
    ]
    if forecast.has_upkeep:
        detail = f"a year ({_assets(unkept.poor[-1])} at grade {poor})"
        figures.append(Figure(f"Risk {year} with no upkeep", amount(unkept.risk[-1], currency), detail))
    return Figures(figures)


def _from_today(risk: Floats, currency: str) -> str:
    rise = f"up {share(risk[-1] - risk[0], risk[0])} " if risk[-1] > risk[0] > 0 else ""
    return f"a year, {rise}from {amount(risk[0], currency)} now"


def _years_table(forecast: Forecast) -> Table:
    expected, unkept, currency = forecast.network.expected, forecast.network.no_upkeep, forecast.ranking.currency
    shown = [
        year
        for year in range(forecast.years + 1)
        if forecast.years <= _EVERY_YEAR_UP_TO or year <= 5 or year % 5 == 0 or year == forecast.years
    ]
    labels = grade_labels(forecast)
    headers = ["year", *labels, "failures", "risk"]
    rows = [
        [str(y), *map(_assets, expected.grades[y]), _failures(expected.failures[y]), amount(expected.risk[y], currency)]
        for y in shown
    ]
    if forecast.has_upkeep:
        headers += [f"no upkeep: {'+'.join(labels[-2:])}", "no upkeep: risk"]
        rows = [
            [*row, _assets(unkept.poor[y]), amount(unkept.risk[y], currency)]
            for y, row in zip(shown, rows, strict=True)
        ]
    return Table(headers, rows, "Assets in each grade, failures and risk, by year", name="forecast")


def _groups_table(forecast: Forecast, noun: str, outlooks: Sequence[Outlook], top: int) -> Table:
    currency, at_risk = forecast.ranking.currency, with_risk(outlooks)
    headers = [noun, "assets", "+".join(grade_labels(forecast)[-2:]), "failures", "risk", "risk now"]
    rows = [
        [
            outlook.name or "(none)",
            f"{outlook.assets:,}",
            _assets(outlook.expected.poor[-1]),
            _failures(outlook.expected.failures[-1]),
            *(amount(risk, currency) for risk in outlook.expected.risk[[-1, 0]]),
            *([amount(outlook.no_upkeep.risk[-1], currency)] if forecast.has_upkeep else []),
        ]
        for outlook in (at_risk[:top] if len(at_risk) > 1 else [])
    ]
    headers += ["no upkeep"] if forecast.has_upkeep else []
    return Table(headers, rows, f"By {noun}, in year {forecast.years}", len(at_risk))


def with_risk(outlooks: Sequence[Outlook]) -> list[Outlook]:
    """The groups in which some asset has a risk."""
    return [outlook for outlook in outlooks if outlook.unranked < outlook.assets]


def _basis(forecast: Forecast) -> Iterator[Sentence]:
    """Where the rates of wear come from, and which assets the totals miss."""
    network = forecast.network
    if not forecast.learnt:
        yield Sentence(
            "Grades wear at the ruleset's years in each grade, not at rates learnt from the record up to this day.",
            "caveat",
        )
    elif forecast.learnt < network.assets - network.unranked:
        others = network.assets - network.unranked - forecast.learnt
        yield Sentence(f"Rates of wear were learnt from the record, except for {count(others, 'asset')}.", "note")
    else:
        yield Sentence("Rates of wear were learnt from the record.", "note")
    if names := forecast.outranked_settings:
        yield Sentence(
            f"Setting {listed(names)} changes nothing for the {count(forecast.learnt, 'asset')} with learnt rates.",
            "caveat",
        )
    if forecast.has_upkeep:
        yield Sentence(
            "Some grades improve with no recorded works, by upkeep or a change of opinion. The grades above allow for"
            " that, but no asset's risk is lowered for an improvement that nobody has seen.",
            "note",
        )
    else:
        yield Sentence("No grade improves at these rates, so this is also the case with no upkeep.", "note")
    if forecast.assumed_grades:
        yield Sentence(f"An assumed grade stands in for {count(forecast.assumed_grades, 'asset')}.", "note")
    if forecast.unassessed:
        yield Sentence(
            f"The totals leave out {count(forecast.unassessed, 'asset')} that could not be assessed.", "caveat"
        )


def _assets(expected: float) -> str:
    """An expected number of assets, with a decimal where it is small and not whole."""
    return f"{expected:,.0f}" if expected >= 10 else f"{expected:.1f}".removesuffix(".0")


def _failures(expected: float) -> str:
    """An expected number of failures, to two or three figures."""
    decimals = 0 if expected >= 100 or not expected else 1 if expected >= 1 else 1 - math.floor(math.log10(expected))
    return f"{expected:,.{min(decimals, 8)}f}"
