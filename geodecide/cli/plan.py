from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from geodecide.cli import options
from geodecide.cli.output_options import Columns, Export, Output
from geodecide.contract.errors import InputError

if TYPE_CHECKING:
    from geodecide.formats.writing.results import Result
    from geodecide.planning import PlanOptions

Budgets = Annotated[
    list[str] | None,
    typer.Option(
        "--budget", metavar="SUM", help="The most to spend in a year: 2500000, 2.5m or 800k. Repeat it to vary it by"
        " year; the last stands for the rest.",
    ),
]  # fmt: skip
Years = Annotated[
    int | None, typer.Option(metavar="N", help="Plan up to 30 years at once. Default: one for each --budget.")
]
HoldRisk = Annotated[
    bool, typer.Option("--hold-risk", help="Find the least level budget under which no year's risk is above today's.")
]
Caps = Annotated[
    list[str] | None,
    typer.Option(
        "--cap", metavar="ROUTE=SUM", help="The most for a route in each year: a sum, or a share such as 30%."
        " The route * is each route. Repeatable.",
    ),
]  # fmt: skip
Floors = Annotated[
    list[str] | None,
    typer.Option("--floor", metavar="ROUTE=SUM", help="The least for a route in each year. Repeatable."),
]
DiscountRate = Annotated[
    str | None, typer.Option(metavar="RATE", help="Such as 3.5%. Default: the ruleset's discount_rate.")
]
PayInspections = Annotated[
    bool | None,
    typer.Option(
        "--pay-inspections/--no-pay-inspections", show_default=False, help="Whether the budget pays for inspections"
        " and investigations. Default: it does in a plan of several years.",
    ),
]  # fmt: skip
SchemeLoss = Annotated[
    str | None,
    typer.Option(
        metavar="SHARE",
        help="The most benefit to give up for bringing neighbours' works into one year. Default: 0.05%.",
    ),
]


def _file_option(name: str, help_text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, metavar="FILE", help=help_text)
    return option


Breaches = Annotated[
    Path | None, _file_option("--breaches", "Write the committed and mandatory work that is not funded.")
]
Yearly = Annotated[Path | None, _file_option("--yearly", "Write each year's budget, spending, risk and grades.")]
Schemes = Annotated[Path | None, _file_option("--schemes", "Write the programme by scheme.")]
Inspections = Annotated[Path | None, _file_option("--inspections", "Write the inspections and investigations by year.")]


@dataclass(frozen=True)
class FundingOptions:
    """The options that shape a plan. A command takes them through `with_bundles`."""

    budgets: Budgets = None
    years: Years = None
    hold_risk: HoldRisk = False
    caps: Caps = None
    floors: Floors = None
    discount_rate: DiscountRate = None
    pay_inspections: PayInspections = None
    scheme_loss: SchemeLoss = None

    @property
    def any_given(self) -> bool:
        return self != FundingOptions()

    def checked(self) -> PlanOptions:
        """What `make_plan` takes in place of a budget. Raises InputError if the options do not make a plan."""
        from geodecide.planning import PlanOptions

        return PlanOptions.of(
            self.budgets,
            years=self.years,
            hold_risk=self.hold_risk,
            caps=options.pairs("--cap", self.caps),
            floors=options.pairs("--floor", self.floors),
            discount_rate=self.discount_rate,
            pay_inspections=self.pay_inspections,
            scheme_loss=self.scheme_loss,
        )


@options.with_bundles
def plan(
    context: typer.Context,
    database: options.Database,
    funding: FundingOptions,
    ranking_options: options.RankingOptions,
    top: options.Top = 10,
    output: Output = None,
    columns: Columns = None,
    yearly: Yearly = None,
    schemes: Schemes = None,
    inspections: Inspections = None,
    breaches: Breaches = None,
) -> None:
    """Choose the treatments, and their years, that remove the most risk within a budget."""
    from geodecide.planning import make_plan
    from geodecide.views.console import progress
    from geodecide.views.plan import show_plan, warn_of_plan

    wanted = funding.checked()
    paths = {"output": output, "yearly": yearly, "schemes": schemes, "inspections": inspections, "breaches": breaches}
    exports = {n: Export.checked(p, columns if n == "output" else None, database=database) for n, p in paths.items()}
    _require_different(paths)
    with options.ranked(context, database, ranking_options.request()) as ranking:
        with progress("Planning") as advance:
            made = make_plan(ranking, wanted, progress=advance)
        results: dict[str, Callable[[], Result]] = {
            "output": lambda: made,
            "yearly": lambda: made.yearly,
            "schemes": lambda: made.schemes,
            "inspections": lambda: made.inspections,
            "breaches": lambda: made.breach_rows,
        }
        with ranking.workspace.room_for(made.memory):
            written = [exports[name].write(result()) for name, result in results.items() if paths[name]]
            if any(export.to_stdout for export in exports.values()):
                warn_of_plan(made)
            else:
                show_plan(made, database, top, [each for each in written if each])
        options.finish(ranking.failures)


def _require_different(paths: dict[str, Path | None]) -> None:
    seen: dict[Path, str] = {}
    for name, path in paths.items():
        if path and seen.setdefault(path.resolve(), name) != name:
            raise InputError(f"--{seen[path.resolve()]} and --{name} name the same file. Give each its own.")
