"""How an asset got from its inputs to its rank, read from the evaluation that ranked it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from geodecide.contract.columns import Column
from geodecide.contract.models import Model
from geodecide.contract.standard import ASSET_TYPE
from geodecide.db import sql
from geodecide.db.keys import branch_key, column_key, model_key, output_key, parameter_key
from geodecide.engine import ranking_columns
from geodecide.engine.evaluation import Evaluation
from geodecide.engine.method import Method
from geodecide.engine.missing_inputs import missing_reason
from geodecide.formats.documents import LocatedStr
from geodecide.formats.wording import exact
from geodecide.rules import interface
from geodecide.rules.forms import Branch
from geodecide.rules.names import Definition
from geodecide.rules.program import Compiled, chain_key
from geodecide.rules.schema import Parameter
from geodecide.rules.syntax import Name, names_in

_RESULTS = (interface.RISK, interface.PRIORITY, interface.ACTION, interface.COST)


@dataclass(frozen=True)
class Input:
    """A column of the register, as it was recorded and as it was used."""

    column: Column
    recorded: sql.Value
    used: sql.Value
    assumption: str = ""
    """Why the used value is not the recorded one, as the ruleset writes it: a formula, a reason or both."""
    because: str = ""
    """The same in words alone. Empty where the ruleset gives none."""

    @property
    def words(self) -> tuple[str, str, str]:
        """Its name, its value with the unit, and what was assumed."""
        replaced = "" if self.recorded is None else f" in place of {exact(self.recorded)}"
        why = self.assumption and f"assumed{replaced}: {self.assumption}"
        return self.column.name, f"{exact(self.used)} {self.column.unit}".strip(), why


@dataclass(frozen=True)
class RuleValue:
    name: str
    value: sql.Value
    how: str
    """The formula or the case that gave the value."""


@dataclass(frozen=True)
class Trace:
    """Every value that was computed for one asset."""

    method: Method
    row: int
    result: Mapping[str, Any]
    """The asset's row of the ranking, less its rank."""
    values: Mapping[str, Any]
    """By key."""
    _wordings: dict[tuple[str, int | None], str] = field(default_factory=dict, repr=False, compare=False)
    """What `_how` gave, by key and case. Traces that are made together share it."""

    @cached_property
    def models(self) -> list[Model]:
        """The models that assessed it."""
        asset_type = self.values[column_key(ASSET_TYPE.name)]
        return [
            model
            for model in self.method.models
            if (model.asset_types is None or asset_type in model.asset_types)
            and self.values[model_key(model.name, "assessed")]
        ]

    @property
    def refusals(self) -> Iterator[tuple[Model, str]]:
        """The models of its type that could not assess it, each with why."""
        for model in self.method.registry.models:
            missing, outside = (self.values[model_key(model.name, part)] for part in ("missing", "outside"))
            if outside:
                yield model, f"{outside} is invalid, or outside the model's range"
            elif missing:
                yield model, f"{missing} not known"

    @cached_property
    def outputs(self) -> dict[str, dict[str, sql.Value]]:
        """The outputs of those models, by model and name."""
        return {
            model.name: {o.name: self.method.labelled(o, self.values[output_key(o.name)]) for o in model.outputs}
            for model in self.models
        }

    @cached_property
    def inputs(self) -> list[Input]:
        """The columns that have a value, recorded or assumed."""
        defaults = {c.name: (m.name, c.default) for m in self.models for c in m.inputs if c.default is not None}
        found = []
        for key, column in self.method.columns.items():
            recorded, entry = self.values[key], self.method.assumptions.get(key)
            if recorded is None and entry is None and column.name not in defaults:
                continue
            given = Input(column, recorded, recorded)
            if entry and self.values[entry.definition.key] != recorded:
                because = self.because(entry) or description_of(entry)
                given = Input(column, recorded, self.values[entry.definition.key], self._how(entry), because)
            if given.used is None and column.name in defaults:
                model, default = defaults[column.name]
                given = Input(column, recorded, default, *[f"the {model} model's default"] * 2)
            if given.used is not None or recorded is not None:
                found.append(given)
        return found

    @cached_property
    def rules(self) -> list[RuleValue]:
        """Every rule but the reason and the notes, in the ruleset's order."""
        return [
            RuleValue(name, self.values[entry.definition.key], self._how(entry))
            for name, entry in self.method.program.section("rule").items()
            if name not in (interface.REASON.name, interface.NOTES.name)
        ]

    @cached_property
    def parameters(self) -> dict[str, tuple[sql.Value, Parameter]]:
        """The parameters that led to its risk, priority, action, cost or assumptions, by name."""
        program = self.method.program
        assumed = (entry.definition.key for entry in self.method.assumptions.values())
        used, waiting = set(), [*(result.key for result in _RESULTS), *assumed]
        while waiting:
            if (key := waiting.pop()) not in used and key in program.compiled:
                used.add(key)
                waiting += self.sources(program.compiled[key]) if self.values.get(key) is not None else []
        overridden = Parameter.model_construct(source=LocatedStr("--set"))
        stated = program.ruleset.parameters | dict.fromkeys(program.settings, overridden)
        return {name: (self.values[key], stated[name]) for name in stated if (key := parameter_key(name)) in used}

    def branch(self, entry: Compiled) -> Branch | None:
        """The case or formula that gave a rule its value; None where no single one did."""
        key = branch_key(entry.definition.key)
        if entry.body is None or entry.body.separator is not None:
            return None
        position = self.values.get(key, 0)
        return None if position is None else entry.body.branches[position]

    def because(self, entry: Compiled) -> str:
        """The ruleset's words for the case that gave a rule its value."""
        branch = self.branch(entry)
        return " ".join(branch.because.split()) if branch else ""

    def key_of(self, name: Name, entry: Compiled) -> str:
        """The key that a name stands for, in one of the ruleset's entries."""
        meaning = self.method.program.scope.resolve(name, entry.definition)
        return meaning.key if isinstance(meaning, Definition) else meaning[0]

    def sources(self, entry: Compiled) -> Iterator[str]:
        """The keys of the values that a rule's case tested and used."""
        if entry.body is not None:
            taken = self.branch(entry)
            branches: Sequence[Branch] = [taken] if taken else entry.body.branches
            for part in (*entry.body.keys, *(part for b in branches for part in (b.when, b.then) if part)):
                yield from (self.key_of(name, entry) for name in names_in(part.node))

    def _how(self, entry: Compiled) -> str:
        case = entry.definition.key, self.values.get(branch_key(entry.definition.key))
        if case not in self._wordings:
            self._wordings[case] = self._worded(entry)
        return self._wordings[case]

    def _worded(self, entry: Compiled) -> str:
        assert entry.body is not None
        branch, position = self.branch(entry), self.values.get(branch_key(entry.definition.key))
        if branch is None:
            return "" if entry.body.separator is not None else "no case is known to hold"
        formula = " ".join(branch.then.text.split())
        if position is None:
            return formula
        label = self.because(entry) or entry.body.condition(position)
        return f"{formula} ({label})" if any(names_in(branch.then.node)) else label


def description_of(entry: Compiled) -> str:
    """The ruleset's own description of a parameter, an assumption or a rule."""
    return " ".join((entry.definition.entry.description or "").split())


def traces(evaluation: Evaluation) -> list[Trace]:
    """A trace for each row of an evaluation, in order."""
    method, shown = evaluation.method, ranking_columns.columns(evaluation)
    entries = [key for key, entry in method.program.compiled.items() if entry.definition.section != "treatment"]
    keys = [
        *method.columns,
        *method.record_keys,
        *entries,
        *(branch_key(key) for key in entries if branch_key(key) in evaluation.steps),
        *map(output_key, method.program.scope.outputs),
        *(model_key(m.name, part) for m in method.registry.models for part in ("assessed", "missing", "outside")),
    ]
    reason, steps = missing_reason(method.program)
    shown["reason"] = f"coalesce({shown['reason']}, {reason})"
    details = {chain_key(position): link.detail for position, link in enumerate(method.chain)}
    table = evaluation.table({**{key: sql.name(key) for key in ["row", *keys]}, **details, **shown}, steps=steps)
    wordings: dict[tuple[str, int | None], str] = {}
    return [
        Trace(method, values["row"], {name: values[name] for name in shown}, values, wordings)
        for values in evaluation.workspace.records(f'FROM {table} ORDER BY "row"')
    ]
