"""Loading plugins, one at a time, so that a broken one costs only itself."""

import re
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

import geodecide_rulesets
from geodecide.contract import hooks
from geodecide.contract.columns import Column
from geodecide.contract.models import Model, Output
from geodecide.contract.record_dates import RecordDate
from geodecide.contract.standard import STANDARD_COLUMNS
from geodecide.contract.weather import DemoWeather

if TYPE_CHECKING:
    from typer import Typer

# The ranking's own columns.
_TAKEN = (
    "rank", "status", "priority", "risk", "annual_probability", "consequence", "action", "cost", "reason",
    "notes", "advice", "as_of", "fingerprint", "revision",
)  # fmt: skip
_SHIPPED_RULESETS = sorted(Path(geodecide_rulesets.__file__).parent.glob("*.yaml"))
_KINDS_OF_ROLE = {"note": ("boolean",), "mode": ("category", "text")}


class ContractError(Exception):
    """A plugin does not keep to the API."""


@dataclass(frozen=True)
class Plugin:
    name: str
    version: str
    module: object
    models: tuple[Model, ...] = ()
    commands: tuple[Typer, ...] = ()
    rulesets: tuple[Path, ...] = ()
    demo_weather: tuple[DemoWeather, ...] = ()


@dataclass
class Registry:
    plugins: list[Plugin] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """Why each plugin that failed to load did so, by name."""

    @property
    def models(self) -> list[Model]:
        return [model for plugin in self.plugins for model in plugin.models]

    @property
    def columns(self) -> dict[str, Column]:
        """The standard columns, and those that plugins add."""
        added = {c.name: c for model in reversed(self.models) for c in model.inputs if not isinstance(c, RecordDate)}
        return STANDARD_COLUMNS | {name: c for name, c in added.items() if name not in STANDARD_COLUMNS}

    @property
    def outputs(self) -> dict[str, Output]:
        return {output.name: output for model in self.models for output in model.outputs}

    @property
    def rulesets(self) -> dict[str, Path]:
        added = (path for plugin in self.plugins for path in plugin.rulesets)
        return {path.stem.lower(): path for path in (*_SHIPPED_RULESETS, *added)}

    @property
    def complaints(self) -> list[str]:
        return [f"The plugin {name} failed to load: {why}." for name, why in self.failures.items()]

    def add(self, name: str, version: str, module: object) -> None:
        """Register a plugin's module, whole or not at all."""
        wanted = getattr(module, "GEODECIDE_API", hooks.API_VERSION)
        if wanted != hooks.API_VERSION:
            raise ContractError(
                f"it is written for plugin API {wanted}, and this geodecide has API {hooks.API_VERSION}."
                " Upgrade whichever is older"
            )
        manager = pluggy.PluginManager(hooks.ENTRY_POINT_GROUP)
        manager.add_hookspecs(hooks)
        manager.register(module, name)
        manager.check_pending()
        plugin = Plugin(
            name,
            version,
            module,
            tuple(model for models in manager.hook.geodecide_models() for model in models),
            tuple(group for groups in manager.hook.geodecide_commands() for group in groups),
            tuple(Path(path) for paths in manager.hook.geodecide_rulesets() for path in paths),
            tuple(weather for offered in manager.hook.geodecide_demo_weather() for weather in offered),
        )
        self._check(plugin)
        self.plugins.append(plugin)

    def _check(self, plugin: Plugin) -> None:
        columns, models = self.columns, {model.name for model in self.models}
        taken = {*_TAKEN, *columns, *self.outputs}
        for model in plugin.models:
            _claim("model", model.name, models)
            if isinstance(model.asset_types, str) or not (model.assess or model.bind):
                raise ContractError(f"the model {model.name} needs a tuple of asset types, and assess or bind")
            for column in model.inputs:
                first = columns.setdefault(column.name, column)
                if (first.kind, first.unit, first.choices) != (column.kind, column.unit, column.choices):
                    raise ContractError(f"its input {column.name} is already declared, as {first.valid}")
            for output in model.outputs:
                _claim("output", output.name, taken)
                if output.role and output.kind not in _KINDS_OF_ROLE.get(output.role, ("number",)):
                    raise ContractError(f"the output {output.name} has the wrong kind for its role")
        rulesets = set(self.rulesets)
        for path in plugin.rulesets:
            _claim("ruleset", path.stem.lower().replace("-", "_"), {name.replace("-", "_") for name in rulesets})
        for group in plugin.commands:
            if not isinstance(group.info.name, str):
                raise ContractError("each of its command groups needs a name")


def _claim(what: str, name: str, taken: set[str]) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ContractError(f"the {what} name '{name}' must be lower-case letters, digits and underscores")
    if name in taken:
        raise ContractError(f"the {what} name '{name}' is taken")
    taken.add(name)


def describe(error: BaseException) -> str:
    """A plugin's failure in one line."""
    words = " ".join(str(error).split())[:300]
    return words if isinstance(error, ContractError) else f"{type(error).__name__}: {words}"


def load_plugins() -> Registry:
    """Every installed plugin. geodecide's own come first, so that they keep their names."""

    def order(entry: EntryPoint) -> tuple[bool, str]:
        return not entry.dist or entry.dist.name != "geodecide", entry.name

    registry = Registry()
    for entry in sorted(entry_points(group=hooks.ENTRY_POINT_GROUP), key=order):
        try:
            with redirect_stdout(sys.stderr):
                registry.add(entry.name, entry.dist.version if entry.dist else "", entry.load())
        except (Exception, SystemExit) as error:
            registry.failures[entry.name] = describe(error)
    return registry
