"""How a network is to be ranked: the ruleset compiled, and the models bound to what they learnt."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from geodecide.contract.columns import Column
from geodecide.contract.errors import InputError, suggestion
from geodecide.contract.models import Model
from geodecide.contract.record_dates import RecordDate
from geodecide.contract.standard import ASSET_ID, ASSET_TYPE, GRADE, INSPECTED_ON, STANDARD_COLUMNS
from geodecide.db.keys import assumption_key, column_key, found_key, output_key, since_key
from geodecide.db.sql import Value
from geodecide.db.steps import upstream
from geodecide.engine import model_outputs
from geodecide.engine.request import Request
from geodecide.formats.text import fold
from geodecide.host.registry import ContractError, Registry, describe
from geodecide.rules.compiler import compile_ruleset
from geodecide.rules.interface import RISK
from geodecide.rules.loading import load_ruleset
from geodecide.rules.names import AS_OF_KEY, PLACE, Known
from geodecide.rules.program import Compiled, Link, Program
from geodecide.store.states import StoredState


@dataclass(frozen=True)
class Method:
    """A compiled ruleset and the models, ready for any table of assets."""

    program: Program
    registry: Registry
    models: Sequence[Model]
    """Those that can run: trained ones in place of their declarations."""
    failures: Mapping[str, str]
    """Why each plugin or trained model that could not be loaded could not, by name."""
    fingerprint: str
    as_of: date

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The register's columns that are read, by key."""
        shown = [ASSET_ID, ASSET_TYPE, INSPECTED_ON, *(STANDARD_COLUMNS[name] for name in PLACE)]
        fed = [
            self.as_stored(column)
            for model in self.models
            for column in model.inputs
            if not isinstance(column, RecordDate)
        ]
        return {column_key(column.name): column for column in [*shown, *fed]} | self.program.columns

    @cached_property
    def record_keys(self) -> list[str]:
        """The keys of what the rules and the models ask of the record."""
        dates = (self.input_key(m, c) for m in self.models for c in m.inputs if isinstance(c, RecordDate))
        return sorted({*self.program.record_keys, *dates} - {AS_OF_KEY})

    @cached_property
    def assumptions(self) -> dict[str, Compiled]:
        """The ruleset's assumptions, by the key of the column that each fills."""
        program = self.program
        return {program.meaning(name, "asset")[0]: entry for name, entry in program.section("assume").items()}

    @cached_property
    def has_placeholders(self) -> bool:
        """Whether risks rest on any parameter that has no published source."""
        return bool(self.program.placeholders())

    @cached_property
    def chain(self) -> list[Link]:
        """The steps to the risk that the ruleset lists for `explain`."""
        return self.program.chain

    @cached_property
    def risk_inputs(self) -> dict[str, Column]:
        """The columns on which a risk can depend, through the rules or the models, by key. Places are left out."""
        return self._behind_risk(self.models)

    @cached_property
    def main_risk_inputs(self) -> dict[str, Column]:
        """The same, less those that only a trained model reads, which may be every column of the register."""
        return self._behind_risk([model for model in self.models if not model.recorded_only])

    def _behind_risk(self, models: Sequence[Model]) -> dict[str, Column]:
        used = upstream(self.program.steps, [RISK.key])
        by_role = bool(used & {output_key(summary.name) for summary in model_outputs.SUMMARIES})
        read = (m for m in models if used & self.result_keys(m) or (by_role and model_outputs.gives_probability(m)))
        used |= upstream(self.program.steps, (self.input_key(m, column) for m in read for column in m.inputs))
        return {key: column for key, column in self.columns.items() if key in used and column.name not in PLACE}

    def labelled(self, column: Column, value: Value) -> Value:
        """A column's or an output's value as the user knows it: a grade goes by the ruleset's label for it."""
        return self.program.grade_labels.get(str(value), value) if column.choices == GRADE.choices else value

    def result_keys(self, model: Model) -> set[str]:
        """The keys of a model's outputs, and of how it fared with each asset."""
        return set(model_outputs.join_results("", [model], {})[1])

    def input_key(self, model: Model, column: Column) -> str:
        """The key of the value that a model is given."""
        if isinstance(column, RecordDate):
            return {"as_of": AS_OF_KEY, "found_on": found_key(column.of), "since": since_key(column.of)}[column.fact]
        assumed = assumption_key(fold(column.name))
        if assumed in self.program.steps and not model.recorded_only:
            return assumed
        return column_key(self.as_stored(column).name)

    def as_stored(self, column: Column) -> Column:
        """A model's input as the register holds it, which may be of another kind or have a wider range."""
        return self.program.scope.column(column.name) or column


def compile_method(
    registry: Registry,
    request: Request,
    stored: Mapping[str, Column] | None = None,
    states: Sequence[StoredState] = (),
) -> Method:
    produced = registry.outputs | {column.name: column for column in model_outputs.SUMMARIES}
    ruleset = load_ruleset(request.rulesets, registry.rulesets)
    program = compile_ruleset(ruleset, Known(registry.columns, produced, stored or {}), request.settings, request.where)
    for name in ruleset.handled_outputs:
        if name not in program.scope.outputs and name not in program.scope.columns:
            raise InputError(f"{name.place}: '{name}' is no model's output.{suggestion(name, produced)}")
    models, failures = [], {name: f"failed to load: {why}" for name, why in registry.failures.items()}
    for model in registry.models:
        try:
            bound = _bound(model, [state for state in states if state.model == model.name])
            models += [each.relabel(tuple(program.grade_labels.values())) if each.relabel else each for each in bound]
        except Exception as error:
            failures[model.name] = f"failed to load its trained state: {describe(error)}. Train it again"
    parts = [
        *sorted(f"{key} {step.sql}" for key, step in program.steps.items() if not key.startswith("option.")),
        *(f"{plugin.name} {plugin.version}" for plugin in registry.plugins),
        *(state.digest for state in states),
        str([program.order, ruleset.handled_outputs]),
    ]
    fingerprint = hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]
    return Method(program, registry, models, failures, fingerprint, request.as_of)


def _bound(model: Model, states: Sequence[StoredState]) -> list[Model]:
    if not (model.bind and states):
        return [model] if model.assess else []
    trained = [model.bind(state.key, state.load()) for state in states]
    for bound in trained:
        if (bound.name, [o.name for o in bound.outputs]) != (model.name, [o.name for o in model.outputs]):
            raise ContractError("bind changed the model's name or outputs")
    types = [name for bound in trained for name in bound.asset_types or ()]
    if len(set(types)) < len(types) or (len(trained) > 1 and not all(bound.asset_types for bound in trained)):
        raise ContractError("two of its trained models are for the same asset type")
    return trained
