"""`geodecide rain ...`"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from geodecide.api import InputError
from geodecide.api.exports import Columns, Export, Output
from geodecide.api.file_options import NO_ANSWERS, Answers, with_answers
from geodecide.api.ranking_options import Database, RankingOptions, Top, finish, with_bundles
from geodecide_rain.files.options import DatedBy, RainOptions, Unit
from geodecide_rain.levels import LEVELS, WarningLevel

if TYPE_CHECKING:
    from geodecide_rain.watching import Watch

LEVEL_REACHED = 3
"""The exit code for --exit-at."""

app = typer.Typer(name="rain", help="Which assets to watch when rain is coming.", no_args_is_help=True)

_FILES = "Rain, observed and then forecast: tables, GHCN-Daily or Open-Meteo's JSON. The later file stands."


def _option(description: str, metavar: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=description, rich_help_panel="The rain files", **more)


@dataclass(frozen=True)
class FileOptions:
    unit: Annotated[Unit | None, _option("mm, inch, tenths (of a mm), cm or m, where no header says.", "UNIT")] = None
    missing: Annotated[float | None, _option("The number that marks a missing reading, such as -9999.", "N")] = None
    dated_by: Annotated[
        DatedBy | None,
        _option("Whether a reading has the time of its start or its end.", "start|end", show_default="by its header"),
    ] = None
    annual_rain: Annotated[
        float | None, _option("The mean annual rain, for gauges with short records.", "MM", min=10, max=15_000)
    ] = None

    def reading(self, answers: Answers) -> RainOptions:
        return RainOptions(self.unit, self.missing, self.dated_by, self.annual_rain, answers)


@app.command()
@with_bundles
@with_answers
def watch(
    database: Database,
    ranking_options: RankingOptions,
    file_options: FileOptions,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help=_FILES)] = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="The first day. Default: --as-of.")
    ] = None,
    end: Annotated[
        str | None, typer.Option("--to", metavar="DATE", help="The last day. Default: the files' last.")
    ] = None,
    warning: Annotated[
        WarningLevel | None,
        typer.Option(metavar="LEVEL", help="A yellow, amber or red weather warning. --where gives its area."),
    ] = None,
    exit_at: Annotated[
        WarningLevel | None,
        typer.Option(metavar="LEVEL", help="Exit 3 if any asset is at or above this level, else 1 if any is in doubt."),
    ] = None,
    top: Top = 15,
    output: Output = None,
    export_columns: Columns = None,
    stretches: Annotated[Path | None, typer.Option(metavar="FILE", help="Write each stretch of route.")] = None,
    daily: Annotated[Path | None, typer.Option(metavar="FILE", help="Write each gauge's days.")] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw rain, wetness and levels to a .png, .svg or .pdf file.")
    ] = None,
    answers: Answers = NO_ANSWERS,
) -> None:
    """List the assets most likely to fail, and to matter, in the coming rain."""
    from geodecide.api.console import progress
    from geodecide_rain import printing, watching

    files = files or []
    written = [path.resolve() for path in (output, stretches, daily, plot) if path]
    if len(set(written)) < len(written):
        raise InputError("Two of --output, --stretches, --daily and --plot name the same file. Give each its own.")
    exports = [
        Export.checked(path, columns, database=database, inputs=files)
        for path, columns in ((output, export_columns), (stretches, None), (daily, None))
    ]
    weather = watching.Weather(files, file_options.reading(answers), warning, start, end)
    with progress("Watching") as advance:
        result = watching.watch_network(database, ranking_options.request(), weather, advance)
    with result:
        _write(result, exports, plot)
        if not any(export.to_stdout for export in exports):
            printing.show_watch(result, top)
        printing.warn_of_watch(result)
    if exit_at and LEVELS.index(result.level) >= LEVELS.index(exit_at):
        with suppress(typer.Exit):  # a plugin's failure is printed, but the level is the more urgent news
            finish(result.failures)
        raise typer.Exit(LEVEL_REACHED)
    finish(result.failures)
    if exit_at and result.totals.doubts:
        raise typer.Exit(1)


def _write(result: Watch, exports: list[Export], plot: Path | None) -> None:
    from geodecide.api.exports import export_arrays

    if plot:
        from geodecide.api.figures import save_figure
        from geodecide_rain.drawing import draw_watch

        save_figure(draw_watch(result), plot)
    assets, stretches, daily = exports
    assets.write(result.assets)
    if stretches.path:
        export_arrays(stretches, result.totals.stretch_columns())
    if daily.path:
        export_arrays(daily, result.daily())


@app.command()
@with_bundles
@with_answers
def train(
    database: Database,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The rain of the years that failures cover.")],
    ranking_options: RankingOptions,
    file_options: FileOptions,
    test_from: Annotated[
        str | None, typer.Option(metavar="YEAR_OR_DATE", help="Where the back-test starts. Default: the last third.")
    ] = None,
    answers: Answers = NO_ANSWERS,
) -> None:
    """Fit the response to rain to the record's failures, and back-test it on later years."""
    from geodecide.api.console import progress
    from geodecide_rain import printing, training

    with progress("Fitting") as advance:
        options = file_options.reading(answers)
        result = training.train_network(database, ranking_options.request(), files, options, test_from, advance)
    printing.show_training(result)
    finish(result.failures)
