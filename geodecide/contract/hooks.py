"""The hooks. They only register things; a plugin module implements any of them and sets GEODECIDE_API."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

from geodecide.contract.models import Model
from geodecide.contract.weather import DemoWeather

if TYPE_CHECKING:
    from typer import Typer

API_VERSION = 1
ENTRY_POINT_GROUP = "geodecide"

hookimpl = pluggy.HookimplMarker(ENTRY_POINT_GROUP)
_hookspec = pluggy.HookspecMarker(ENTRY_POINT_GROUP)


@_hookspec
def geodecide_models() -> Sequence[Model]:
    """The plugin's model declarations."""
    raise NotImplementedError


@_hookspec
def geodecide_commands() -> Sequence[Typer]:
    """Command groups, each a named Typer app."""
    raise NotImplementedError


@_hookspec
def geodecide_rulesets() -> Sequence[Path]:
    """Ruleset files, each known by its file name less `.yaml`."""
    raise NotImplementedError


@_hookspec
def geodecide_demo_weather() -> Sequence[DemoWeather]:
    """Synthetic weather, which dates the demo's failures and is written beside its database."""
    raise NotImplementedError
