"""`geodecide ehc ...`"""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from geodecide.api import InputError
from geodecide_ehc.settings import FULL, QUICK, Learner, Sampling

app = typer.Typer(name="ehc", help="Learn hazard categories from your own graded assets.", no_args_is_help=True)

_SEARCH, _MACHINES = "Search", "Machines"


def _effort(text: str, setting: str, least: int, most: int) -> Any:
    default = f"{getattr(FULL, setting)}, or {getattr(QUICK, setting)} with --quick"
    return typer.Option(min=least, max=most, metavar="N", help=text, show_default=default, rich_help_panel=_SEARCH)


Database = Annotated[Path, typer.Argument(help="Holds the assets and their models.")]
OneType = Annotated[str | None, typer.Option("--type", metavar="TYPE", help="The model's asset type.")]
Jobs = Annotated[
    int | None,
    typer.Option(min=1, max=256, metavar="N", help="Processes.", show_default="all cores", rich_help_panel=_MACHINES),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster.", rich_help_panel=_MACHINES)
]


@app.command()
def train(
    database: Database,
    types: Annotated[
        list[str] | None, typer.Option("--type", metavar="TYPE", help="Only this asset type. Repeatable.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="A short search, for a first look.")] = False,
    max_features: Annotated[
        int, typer.Option(min=1, metavar="N", help="The most columns that a model may use.")
    ] = FULL.max_features,
    exclude: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Leave this out. Repeatable.")] = None,
    include: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Keep one that would be left out. Repeatable.")
    ] = None,
    unconstrained: Annotated[
        bool,
        typer.Option("--unconstrained", help="Let a steeper, wetter or weaker asset get a better grade."),
    ] = False,
    population: Annotated[int | None, _effort("Candidates in a generation.", "population", 4, 1000)] = None,
    generations: Annotated[int | None, _effort("Generations.", "generations", 1, 10_000)] = None,
    repeats: Annotated[int | None, _effort("Runs of five-fold validation.", "repeats", 1, 100)] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=2**31, metavar="N", help="Fixes the result.", rich_help_panel=_SEARCH)
    ] = FULL.seed,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Learn grade from the inspection columns, one model for each asset type."""
    from geodecide.api.console import progress, say, warn
    from geodecide_ehc import printing, training
    from geodecide_ehc.workers import workers

    effort = QUICK if quick else FULL
    settings = replace(
        effort,
        population=population or effort.population,
        generations=generations or effort.generations,
        repeats=repeats or effort.repeats,
        max_features=max_features,
        seed=seed,
        exclude=tuple(exclude or ()),
        include=tuple(include or ()),
        constrained=not unconstrained,
    )
    tables = training.trainable(database, types or (), settings, warn)
    try:
        with workers(jobs, scheduler) as pool:
            for study in training.train(database, tables, settings, pool, warn, progress):
                printing.print_summary(study)
    except KeyboardInterrupt:
        warn("Interrupted. Run the same command again to resume.")
        raise
    say()
    say("Stored for `geodecide rank`. `geodecide ehc show` has the details.")


@app.command()
def show(
    database: Database,
    asset_type: OneType = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The figure: .png, .svg or .pdf.", show_default="ehc-TYPE.png"),
    ] = None,
    ruleset: Annotated[
        list[str] | None, typer.Option(metavar="NAME_OR_FILE", help="Whose labels the grades go by. Repeatable.")
    ] = None,
    whole_front: Annotated[bool, typer.Option("--all", help="List the whole front, with its features.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print every result as JSON, and draw nothing.")] = False,
) -> None:
    """Print a model's scores, Pareto front and importances, and draw them."""
    from geodecide.api.console import say
    from geodecide_ehc.printing import print_study
    from geodecide_ehc.study import stored_studies

    if as_json and output:
        raise InputError("--json draws nothing. Leave out --json or --output.")
    studies = stored_studies(database, asset_type)
    if as_json:
        typer.echo(json.dumps([study.to_json() for study in studies]))
        return
    from geodecide.api.figures import grade_labels, save_figure
    from geodecide_ehc.drawing import draw_study

    studies = [study.relabelled(grade_labels(ruleset)) for study in studies] if ruleset else studies
    for study in studies:
        path = output or Path("ehc.png")
        if output is None or len(studies) > 1:
            words = re.sub(r"\W", "_", study.asset_type)[:60]
            path = path.parent / f"{path.stem}-{words}{path.suffix}"
        save_figure(draw_study(study), path)
        print_study(study, whole_front)
        say()
        say(f"Wrote {path}")


@app.command()
def choose(
    database: Database,
    subset: Annotated[int | None, typer.Argument(min=0, help="A subset's number in `ehc show`.")] = None,
    asset_type: OneType = None,
    sampling: Annotated[Sampling | None, typer.Option(help="The network's resampling.")] = None,
    learner: Annotated[Learner | None, typer.Option(help="Keep this one, whichever scores better.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Use another subset from the front, without a new search."""
    from geodecide.api.console import progress
    from geodecide_ehc import printing, training
    from geodecide_ehc.workers import workers

    with workers(jobs, scheduler) as pool:
        study = training.choose(database, asset_type, subset, sampling, learner, pool, progress)
    printing.print_summary(study)
