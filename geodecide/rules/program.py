"""A compiled ruleset: its steps, and typed ways to all that the commands read from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from geodecide.contract.columns import Column
from geodecide.db import sql
from geodecide.db.keys import (
    WORKS_KEY,
    branch_key,
    is_output_key,
    name_of,
    parameter_key,
    rule_key,
    treatment_key,
)
from geodecide.db.sql import Value
from geodecide.db.steps import Step, upstream
from geodecide.rules.expressions import NULL, Typed, constant
from geodecide.rules.forms import Body, as_column
from geodecide.rules.interface import CURRENCY, RISK, Declared
from geodecide.rules.loading import Ruleset
from geodecide.rules.names import AS_OF_KEY, Definition, Scope
from geodecide.rules.schema import Parameter
from geodecide.rules.syntax import Name


@dataclass(frozen=True)
class Compiled:
    definition: Definition
    value: Typed
    """Its `sql` refers to the step."""
    body: Body | None = None
    checked: tuple[str, ...] = ()
    """The SQL of each value that became NULL if it was not finite."""


@dataclass(frozen=True)
class CompiledTreatment:
    """A treatment's parts, as SQL over the untreated asset."""

    name: str
    description: str
    when: str
    discharges: str
    """Whether it is enough for an asset whose work is mandatory or committed."""
    cost: str
    life: str
    risk_after: str | None
    """None where the asset is to be assessed again under the `changes`."""
    changes: Mapping[str, str]
    """Each new value by key, for a what-if in which changed columns are freshly found. NULL is no change."""


@dataclass(frozen=True)
class Link:
    """One line of the chain that leads to the risk."""

    key: str
    operation: Literal["start", "times", "gives"]
    """`gives` is the product of the links before it."""
    description: str
    detail: str
    """SQL for a few words on why it has its value, which may be NULL."""


@dataclass
class Program:
    ruleset: Ruleset
    scope: Scope
    steps: dict[str, Step] = field(default_factory=dict)
    compiled: dict[str, Compiled] = field(default_factory=dict)
    """Every parameter, assumption, rule, part of a treatment and sort key, by key."""
    columns: dict[str, Column] = field(default_factory=dict)
    """The register's columns that it reads, by key."""
    record_keys: list[str] = field(default_factory=list)
    """What it asks of the record. Each has a step, which answers from plain columns where there is no record."""
    order: list[tuple[str, str]] = field(default_factory=list)
    """The sort keys, each with ASC or DESC."""
    settings: dict[str, Value] = field(default_factory=dict)

    def section(self, section: str) -> dict[str, Compiled]:
        """The parameters, assumptions or rules in force, by name, in the ruleset's order."""
        keys = (definition.key for definition in self.scope.definitions() if definition.section == section)
        return {name_of(key): self.compiled[key] for key in keys}

    def defines(self, declared: Declared) -> bool:
        return declared.key in self.compiled

    def sql(self, declared: Declared) -> str:
        """SQL for a declared name's value, or for its fallback where the ruleset does not define it."""
        value = self.compiled[declared.key].value if self.defines(declared) else constant(declared.fallback)
        return _as_kind(value, declared.kind)

    def constant(self, declared: Declared) -> Value:
        """A declared parameter's value, with `--set` applied, or else its fallback."""
        return self.compiled[declared.key].value.constant if self.defines(declared) else declared.fallback

    def rule(self, name: str, kind: str) -> str:
        """SQL for any rule's value as that type; NULL if the ruleset has no such rule."""
        return _as_kind(self.compiled[rule_key(name)].value if rule_key(name) in self.compiled else NULL, kind)

    @property
    def currency(self) -> str:
        """The label of every sum, which is empty if the ruleset has none."""
        return str(self.constant(CURRENCY))

    @cached_property
    def grade_labels(self) -> dict[str, str]:
        """What the user calls each grade, by its letter."""
        return self.ruleset.grade_labels

    @property
    def exported(self) -> dict[str, Compiled]:
        """The rules that are columns of the ranking, by name."""
        return {name: entry for name, entry in self.section("rule").items() if entry.definition.exported}

    @property
    def treatments(self) -> list[CompiledTreatment]:
        return [self._treatment(name) for name in self.ruleset.treatments]

    def _treatment(self, name: str) -> CompiledTreatment:
        stated = next(entry for known, entry in self.ruleset.treatments.items() if known == name)

        def part(part: str, otherwise: str = "") -> str:
            entry = self.compiled.get(treatment_key(name, part))
            return entry.value.sql if entry else otherwise

        changes = {self.target(changed)[0]: part(change_part(changed)) for changed in stated.changes}
        if changes and WORKS_KEY in self.record_keys:
            work = f"{{'treatment': {sql.literal(name)}, 'completed_on': {sql.name(AS_OF_KEY)}}}"
            changes[WORKS_KEY] = f"list_append({sql.name(WORKS_KEY)}, {work})"
        return CompiledTreatment(
            str(name),
            stated.description or "",
            part("when", "TRUE"),
            part("discharges", "TRUE"),
            part("cost"),
            part("life", "1"),
            part("risk_after") or None,
            changes,
        )

    @property
    def chain(self) -> list[Link]:
        """The ruleset's `chain`. It is empty where there is none, or where the risk no longer rests on all of it."""
        links = []
        for position, link in enumerate(self.ruleset.chain):
            entry = self.compiled[self.meaning(link.name)[0]]
            detail = self.compiled.get(chain_key(position))
            words = _as_kind(detail.value, "text") if detail else self.because(entry.definition.key)
            description = entry.definition.entry.description or link.name.replace("_", " ").strip().capitalize()
            links.append(Link(entry.definition.key, link.operation, str(description), words))
        used = upstream(self.steps, [RISK.key])
        return links if all(link.key in used for link in links if link.operation != "gives") else []

    def because(self, key: str) -> str:
        """SQL for the `because` of the case that gave the value under a key; NULL if that case has none."""
        body = self.compiled[key].body
        texts = [branch.because or None for branch in body.branches] if body else []
        if not any(texts) or branch_key(key) not in self.steps:
            return "NULL::VARCHAR"
        return f"[{sql.literals(texts)}][{sql.name(branch_key(key))} + 1]"

    def meaning(self, name: str, scope: str = "") -> tuple[str, Column]:
        """The key and kind of the value that a name stands for. Raises RuleError for an unknown name."""
        found = self.scope.resolve(Name(name, scope))
        if isinstance(found, tuple):
            return found
        return found.key, as_column(name, self.compiled[found.key].value)

    def target(self, name: str) -> tuple[str, Column]:
        """The same for a name that is given a value: it is the register's column, if there is one."""
        return self.meaning(name, "asset" if self.scope.column(name) else "")

    def placeholders(self, key: str = RISK.key) -> dict[str, Parameter]:
        """The placeholder parameters that a value rests on, directly or through what the models are given."""
        used = upstream(self.steps, [key])
        if any(map(is_output_key, used)):
            used |= upstream(self.steps, (entry.definition.key for entry in self.section("assume").values()))
        return {
            name: parameter
            for name, parameter in self.ruleset.parameters.items()
            if parameter.placeholder and parameter_key(name) in used and name not in self.settings
        }


def change_part(name: str) -> str:
    """The part of a treatment that gives a column or rule its new value."""
    return f"changes.{name.lower()}"


def chain_key(position: int) -> str:
    """The key of the `detail` of a link in the chain."""
    return f"chain.{position}"


def _as_kind(value: Typed, kind: str) -> str:
    return value.as_type(kind).as_text if kind == "text" else value.as_type(kind).sql
