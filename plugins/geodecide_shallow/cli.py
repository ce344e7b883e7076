"""`geodecide shallow assess`"""

import json
import math
from pathlib import Path
from typing import Annotated

import typer

from geodecide.api.column_options import GivenOptions, scatter_apart, with_column_options
from geodecide_shallow.columns import INPUTS, SHALLOW_SLIP

app = typer.Typer(name="shallow", help="Shallow slips of a slope's face.", no_args_is_help=True)


@app.command()
@with_column_options(INPUTS, scatter_apart("Slope"))
def assess(
    given: GivenOptions,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw it, to a .png, .svg or .pdf.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Assess one slope given as options, with no database."""
    from geodecide.api.console import say
    from geodecide.api.network import given_inputs
    from geodecide_shallow import assessment, explanation

    inputs = given_inputs(INPUTS, given.by_column())
    if plot:
        from geodecide.api.figures import save_figure
        from geodecide_shallow.drawing import draw

        save_figure(draw(inputs), plot)
    if as_json:
        outputs = assessment.assess(inputs)
        numbers = {output.name: outputs[output.name][0] for output in SHALLOW_SLIP.outputs if output.kind == "number"}
        typer.echo(json.dumps({name: value for name, value in numbers.items() if not math.isnan(value)}, indent=2))
        return
    for sentence in explanation.explain(inputs):
        say(sentence)
    if not given.by_column().keys() & {"ru", "wetness"}:
        say("Neither ru nor wetness was given, so the slope is taken as dry. Few are.")
