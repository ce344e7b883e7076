"""`geodecide circular ...`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from geodecide.api import InputError, suggestion
from geodecide.api.column_options import GivenOptions, scatter_apart, with_column_options
from geodecide.api.file_options import NO_ANSWERS, Answers, with_answers
from geodecide_circular.columns import BINS, CASE_INPUTS, FOLDS, MECHANICS_INPUTS, MOST_BINS, REPEATS

if TYPE_CHECKING:
    from geodecide_circular.tan.cases import Cases
    from geodecide_circular.tan.classifier import Tan
    from geodecide_circular.tan.trained import Trained

app = typer.Typer(name="circular", help="Circular slips: mechanics, and case histories.", no_args_is_help=True)

Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw it, to a .png, .svg or .pdf.")]
Database = Annotated[Path | None, typer.Argument(help="Use its trained model in place of the shipped one.")]
CasesFile = Annotated[Path, typer.Argument(help="A table of the six inputs and failed; perhaps group and flags.")]
Bins = Annotated[int, typer.Option(min=2, max=MOST_BINS, help="Equal-frequency bins for each input.")]
Folds = Annotated[int, typer.Option(min=2, max=50, help="Folds. A group stays in one.")]
Repeats = Annotated[int, typer.Option(min=1, max=50, help="Times to shuffle and cross-validate.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="For the folds and the forest.")]
KeepFlagged = Annotated[bool, typer.Option("--keep-flagged", help="Also use cases with text under flags.")]
Given = Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A known input. Repeatable.")]


@app.command()
@with_column_options(MECHANICS_INPUTS, scatter_apart("Slope"))
def assess(
    given: GivenOptions,
    plot: Plot = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Assess one slope given as options, with no database."""
    from geodecide.api.console import heading, say
    from geodecide.api.network import given_inputs
    from geodecide_circular import one_slope

    inputs = given_inputs(MECHANICS_INPUTS, given.by_column())
    if plot:
        from geodecide.api.figures import save_figure
        from geodecide_circular.mechanics.section import draw_section

        save_figure(draw_section(inputs), plot)
    if as_json:
        typer.echo(json.dumps(one_slope.figures(inputs), indent=2))
        return
    for title, sentences in one_slope.sentences(inputs, given.by_column()).items():
        heading(title)
        for sentence in sentences:
            say(sentence)


@app.command()
@with_answers
def train(
    database: Annotated[Path, typer.Argument(help="Gets the model, in place of the shipped one.")],
    cases: CasesFile,
    bins: Bins = BINS,
    folds: Folds = FOLDS,
    repeats: Repeats = REPEATS,
    seed: Seed = 0,
    keep_flagged: KeepFlagged = False,
    answers: Answers = NO_ANSWERS,
) -> None:
    """Fit the TAN to your own case histories, and rank with it from now on."""
    from geodecide.api.console import progress, say, warn
    from geodecide.api.network import asset_types
    from geodecide_circular.tan import evaluation, printing
    from geodecide_circular.tan.trained import Settings

    asset_types(database)  # Refuse a wrong database before the wait, not after.
    usable = _read(cases, answers, keep_flagged)
    with progress("Cross-validating") as report:
        trained = evaluation.train(usable, Settings(bins, folds, repeats, seed), cases.name, report)
    trained.save(database)
    printing.print_evaluation(trained.evaluation)
    say()
    say(f"Stored in {database}, in place of the shipped model.")
    if (auc := trained.evaluation.held_out["TAN"].auc) < 0.65:
        warn(f"An AUC of {auc:.2f} is little better than chance (0.5). Do not rely on this model.")


@app.command()
@with_answers
def evaluate(
    cases: CasesFile,
    bins: Bins = BINS,
    folds: Folds = FOLDS,
    repeats: Repeats = REPEATS,
    seed: Seed = 0,
    keep_flagged: KeepFlagged = False,
    answers: Answers = NO_ANSWERS,
) -> None:
    """Cross-validate the TAN beside naive Bayes, an SVM and a random forest."""
    from geodecide.api.console import progress
    from geodecide_circular.tan import evaluation, printing
    from geodecide_circular.tan.trained import Settings

    usable = _read(cases, answers, keep_flagged)
    with progress("Cross-validating") as report:
        scores = evaluation.evaluate(usable, Settings(bins, folds, repeats, seed), report)
    printing.print_evaluation(scores)


@app.command()
def network(database: Database = None, plot: Plot = None) -> None:
    """Show or draw the TAN in use: its credit, structure, bins and scores."""
    from geodecide.api.console import say
    from geodecide_circular.tan import printing

    trained = _in_use(database)
    if plot:
        from geodecide.api.figures import save_figure
        from geodecide_circular.tan.drawing import draw_network

        save_figure(draw_network(trained.tan), plot)
    printing.print_network(trained)
    say()
    printing.print_evaluation(trained.evaluation)


@app.command()
def diagnose(database: Database = None, given: Given = None) -> None:
    """Given that a slope failed, how likely each state of each input is."""
    from geodecide_circular.tan.printing import print_diagnosis

    tan = _in_use(database).tan
    print_diagnosis(tan, _evidence(tan, given or []))


@app.command()
def explanation(
    database: Database = None,
    given: Given = None,
    stable: Annotated[bool, typer.Option("--stable", help="Explain a slope that stood.")] = False,
) -> None:
    """Find the most probable explanation of a failure."""
    from geodecide_circular.tan.classifier import FAILED, STABLE
    from geodecide_circular.tan.printing import print_most_probable

    tan = _in_use(database).tan
    print_most_probable(tan, _evidence(tan, given or []), STABLE if stable else FAILED)


@app.command()
def sensitivity(database: Database = None) -> None:
    """Rank the inputs by their mutual information with failure."""
    from geodecide_circular.tan.printing import print_sensitivity

    print_sensitivity(_in_use(database).tan)


@app.command()
@with_answers
def correlations(
    database: Database = None,
    cases: Annotated[Path | None, typer.Option(metavar="FILE", help="Of these case histories instead.")] = None,
    keep_flagged: KeepFlagged = False,
    answers: Answers = NO_ANSWERS,
) -> None:
    """Show the correlations between the inputs in the TAN's case histories."""
    from geodecide_circular.tan.printing import print_correlations

    if cases and database:
        raise InputError("Give a database or --cases, not both.")
    if cases:
        usable = _read(cases, answers, keep_flagged)
        print_correlations(list(usable.inputs), usable.correlations())
    else:
        trained = _in_use(database)
        print_correlations([factor.name for factor in trained.tan.factors], trained.correlations)


def _in_use(database: Path | None) -> Trained:
    """The TAN that `rank` would use, with a warning where it describes other slopes than the user's."""
    from geodecide.api.console import warn
    from geodecide_circular.tan.trained import SHIPPED_CAVEAT, in_use, shipped

    trained = in_use(database)
    if trained is shipped():
        warn(f"{SHIPPED_CAVEAT} `geodecide circular train` fits one to your own.")
    return trained


def _read(path: Path, answers: Answers, keep_flagged: bool) -> Cases:
    from geodecide.api.console import warn
    from geodecide_circular.tan.cases import read_cases

    cases = read_cases(path, answers, keep_flagged=keep_flagged)
    for words in cases.left_out:
        warn(f"Left out: {words}.")
    return cases


def _evidence(tan: Tan, given: list[str]) -> dict[str, float]:
    from geodecide.api.console import warn
    from geodecide.api.network import given_inputs

    names, evidence = [factor.name for factor in tan.factors], {}
    for pair in given:
        name, _, value = (part.strip() for part in pair.partition("="))
        if name not in names:
            raise InputError(f"--given {pair}: the inputs are {', '.join(names)}.{suggestion(name, names)}")
        try:
            evidence[name] = float(value)
        except ValueError:
            raise InputError(f"--given {pair}: give a number, as in {name}=12.") from None
    if len(evidence) == len(names):
        raise InputError("Every input is given, so nothing is left to infer. Leave one out.")
    columns = [column if column.name in evidence else column.optional() for column in CASE_INPUTS]
    for name, outside in zip(names, tan.outside(given_inputs(columns, evidence))[:, 0], strict=True):
        if outside:
            warn(f"The given {name} is outside the range of the case histories; the nearest bin is used.")
    return evidence
