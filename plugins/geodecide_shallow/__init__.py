"""Shallow slips: the infinite slope, and its reliability."""

from typer import Typer

from geodecide.api import Model, hookimpl, lazy
from geodecide_shallow.cli import app
from geodecide_shallow.columns import INPUTS, SHALLOW_SLIP, SLOPE_TYPES, summarise

GEODECIDE_API = 1

SHALLOW = Model(
    name="shallow",
    description="Shallow slip of a slope's face: the infinite slope with its ends, and reliability by FORM",
    source="The infinite slope, with seepage along the face and cohesion from roots",
    asset_types=SLOPE_TYPES,
    inputs=INPUTS,
    outputs=SHALLOW_SLIP.outputs,
    assess=lazy("geodecide_shallow.assessment:assess"),
    summary=summarise,
    explain=lazy("geodecide_shallow.explanation:explain"),
    plot=lazy("geodecide_shallow.drawing:draw"),
    sample=lazy("geodecide_shallow.synthetic:sample"),
)


@hookimpl
def geodecide_models() -> list[Model]:
    return [SHALLOW]


@hookimpl
def geodecide_commands() -> list[Typer]:
    return [app]
