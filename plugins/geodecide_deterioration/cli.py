"""`geodecide deterioration ...`"""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(name="deterioration", help="Learn how fast grades change, from the record.", no_args_is_help=True)

Database = Annotated[Path, typer.Argument(metavar="DB", help="The network's DuckDB file.", show_default=False)]


@app.command()
def train(
    database: Database,
    as_of: Annotated[str | None, typer.Option(metavar="DATE", help="Use nothing dated later. Default: today.")] = None,
    ruleset: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME_OR_FILE", help="Whose years in each grade a thin record leans on. Repeatable."),
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="PARAMETER=VALUE", help="Replace a parameter. Repeatable.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Do not explain wear by this column. Repeatable.")
    ] = None,
    include: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Try one that would be left out. Repeatable.")
    ] = None,
) -> None:
    """Learn each asset type's rates of wear from its inspections, for rank, forecast and plan."""
    from geodecide.api.console import progress, say
    from geodecide.api.wear import pairs
    from geodecide_deterioration import training
    from geodecide_deterioration.printing import print_summary

    with progress("Learning") as advance:
        study = training.train(
            database,
            ruleset or (),
            parameters=pairs("--set", settings),
            as_of=as_of,
            exclude=exclude or (),
            include=include or (),
            progress=advance,
        )
    print_summary(study)
    say()
    say("Stored. `geodecide rank`, `forecast` and `plan` now use these rates.")
    say("`geodecide deterioration show` has the details.")


@app.command()
def show(
    database: Database,
    types: Annotated[
        list[str] | None, typer.Option("--type", metavar="TYPE", help="Only this asset type. Repeatable.")
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option("--plot", "--output", "-o", metavar="FILE", help="Draw the curves: .png, .svg or .pdf."),
    ] = None,
    revision: Annotated[
        int | None, typer.Option(metavar="N", help="Show the rates that stood at this revision.")
    ] = None,
    ruleset: Annotated[
        list[str] | None, typer.Option(metavar="NAME_OR_FILE", help="Whose labels the grades go by. Repeatable.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every result as JSON.")] = False,
) -> None:
    """Show the years in each grade, what speeds wear, the curves and the back-test."""
    from geodecide.api.console import say
    from geodecide_deterioration.printing import print_study
    from geodecide_deterioration.study import stored_study

    study = stored_study(database, revision)
    study = study.of_types(types) if types else study
    if ruleset:
        from geodecide.api.figures import grade_labels

        study = replace(study, grade_labels=list(grade_labels(ruleset).values()))
    if plot:
        from geodecide.api.figures import require_figure_file, save_figure
        from geodecide_deterioration.drawing import draw_study

        require_figure_file(plot, database)
        save_figure(draw_study(study), plot)
    if as_json:
        print(json.dumps(asdict(study), indent=2))
        return
    print_study(study)
    say()
    say(f"Wrote {plot}" if plot else "Add --plot FILE to draw the curves.")
