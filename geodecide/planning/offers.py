"""What the ruleset says of each asset today: which treatments are on offer, on what terms, and what must be done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geodecide.contract.errors import InputError
from geodecide.db import sql
from geodecide.engine.evaluation import Evaluation
from geodecide.forecasting.reading import numbers
from geodecide.planning.amounts import parse_rate
from geodecide.planning.arrays import Flags, Floats, Indices
from geodecide.rules import interface
from geodecide.rules.program import CompiledTreatment, Program

MAX_TREATMENTS = 50

OWED = {
    "row": "BIGINT",
    "obligation": "VARCHAR",
    "on_hold": "BOOLEAN",
    "work_completed": "BOOLEAN",
    "unknown_treatment": "VARCHAR",
}
"""The columns of the table of what is owed to each asset, and their types."""

_FLAGS = (interface.MANDATORY, interface.COMMITTED, interface.FUNDABLE, interface.WORK_COMPLETED)


@dataclass(frozen=True)
class Terms:
    """The treatments' terms for some assets, each as (assets, treatments). NaN is unknown."""

    when: Floats
    """1 where the treatment applies, and 0 where it does not or the asset is on hold."""
    cost: Floats
    life: Floats

    @classmethod
    def expressions(cls, program: Program, obliged: str) -> dict[str, str]:
        """SQL for the numbers that `of` takes, by name. An asset that is `obliged` is offered only what is enough."""
        wanted: dict[str, str] = {}
        for at, treatment in enumerate(program.treatments):
            too_little = f"{obliged} AND NOT coalesce({treatment.discharges}, FALSE)"
            when = f"CASE WHEN {_on_hold(program)} OR {too_little} THEN FALSE ELSE {treatment.when} END"
            wanted |= {f"when_{at}": when, f"cost_{at}": treatment.cost, f"life_{at}": treatment.life}
        return wanted

    @classmethod
    def of(cls, values: Mapping[str, Floats], treatments: int) -> Terms:
        return cls(*(_side_by_side(values, part, treatments) for part in ("when", "cost", "life")))

    @property
    def unsound(self) -> dict[str, Flags]:
        """Where a treatment cannot be offered though it may apply, by cause."""
        return {
            "`when` is unknown": np.isnan(self.when),
            "`cost` is unknown or negative": (self.when == 1) & ~(self.cost >= 0),
            "`life` is unknown or not above zero": (self.when == 1) & ~(self.life > 0),
        }

    @cached_property
    def offered(self) -> Flags:
        return np.asarray((self.when == 1) & (self.cost >= 0) & (self.life > 0))


@dataclass(frozen=True)
class Offers:
    """Some ranked assets as they are today, in the order of their rows in the evaluation."""

    treatments: Sequence[CompiledTreatment]
    row: Indices
    risk: Floats
    committed: Flags
    mandatory: Flags
    terms: Terms
    """An obligation is offered only what would meet it."""
    named: Flags
    """(assets, treatments): a commitment that names its treatment is paid for, whatever good it does."""
    doubts: Mapping[str, Flags]
    """The assets for which a yes-or-no rule was unknown, by what was done about it."""

    @staticmethod
    def expressions(program: Program) -> dict[str, str]:
        """SQL for the numbers that `of` takes, by name."""
        obliged = f"({_is_true(program, interface.MANDATORY)} OR {_is_true(program, interface.COMMITTED)})"
        return {
            **Terms.expressions(program, obliged),
            **{flag.name: program.sql(flag) for flag in _FLAGS},
            "on_hold": _on_hold(program),
            "named": f"CASE WHEN {_promised(program)} IS NOT NULL THEN coalesce({_place(program)}, 0) - 1 END",
        }

    @classmethod
    def of(cls, program: Program, row: Indices, risk: Floats, values: Mapping[str, Floats]) -> Offers:
        treatments = program.treatments
        mandatory, committed, _, completed = (values[flag.name] == 1 for flag in _FLAGS)
        stated = Terms.of(values, len(treatments))
        named = (values["on_hold"] == 0)[:, None] & (values["named"][:, None] == np.arange(len(treatments)))
        when = np.where(np.isnan(values["named"])[:, None], stated.when, named)
        terms = Terms(when, stated.cost, np.where(named & ~(stated.life > 0), 1, stated.life))
        doubts = {f"`{f.name}` is taken as false where it is unknown": np.isnan(values[f.name]) for f in _FLAGS}
        return cls(
            treatments, row, risk, committed & ~completed, mandatory & ~committed & ~completed, terms, named, doubts
        )

    @property
    def obliged(self) -> Flags:
        return self.committed | self.mandatory


def discount_rate_of(program: Program) -> float:
    """The ruleset's discount rate, or the usual one if it has none."""
    declared = interface.DISCOUNT_RATE
    place = f"{program.compiled[declared.key].definition.name.place}: " if program.defines(declared) else ""
    return parse_rate(str(program.constant(declared)), f"{place}{declared.name}")


def read_terms(evaluation: Evaluation) -> tuple[Terms, Floats]:
    """The terms for each row of an evaluation, and its years between inspections."""
    program = evaluation.method.program
    terms = Terms.expressions(program, _is_true(program, interface.MANDATORY))
    values = numbers(evaluation, {**terms, "interval": program.sql(interface.INSPECTION_INTERVAL)})
    return Terms.of(values, len(program.treatments)), values["interval"]


def owed_expressions(program: Program) -> dict[str, str]:
    """SQL for each of `OWED`."""
    mandatory, committed, _, completed = (_is_true(program, flag) for flag in _FLAGS)
    return {
        "row": '"row"',
        "obligation": f"CASE WHEN {completed} THEN NULL WHEN {committed} THEN 'committed'"
        f" WHEN {mandatory} THEN 'mandatory' END",
        "on_hold": _on_hold(program),
        "work_completed": program.sql(interface.WORK_COMPLETED),
        "unknown_treatment": f"CASE WHEN {_place(program)} IS NULL THEN {_promised(program)} END",
    }


def _side_by_side(values: Mapping[str, Floats], part: str, treatments: int) -> Floats:
    return np.column_stack([values[f"{part}_{at}"] for at in range(treatments)])


def require_treatments(program: Program) -> None:
    treatments = program.treatments
    if not treatments:
        raise InputError(
            f"The ruleset {program.ruleset.name} has no treatments to plan with. Add `treatments`, each"
            " with a `cost` and its `changes` or `risk_after`, or use a ruleset that extends default."
        )
    if len(treatments) > MAX_TREATMENTS:
        raise InputError(f"{program.ruleset.path} has more than the limit of {MAX_TREATMENTS} treatments.")


def _is_true(program: Program, flag: interface.Declared) -> str:
    return f"coalesce({program.sql(flag)}, FALSE)"


def _on_hold(program: Program) -> str:
    return f"({_is_true(program, interface.WORK_COMPLETED)} OR NOT {_is_true(program, interface.FUNDABLE)})"


def _promised(program: Program) -> str:
    """SQL for the name of the treatment that a commitment is to."""
    return f"CASE WHEN {_is_true(program, interface.COMMITTED)} THEN {program.sql(interface.COMMITTED_TREATMENT)} END"


def _place(program: Program) -> str:
    """SQL for that treatment's place from 1, which is NULL if the ruleset has none of that name."""
    names = sql.literals(treatment.name.lower() for treatment in program.treatments)
    return f"list_position([{names}], lower(trim({_promised(program)})))"
