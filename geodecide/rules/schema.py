"""The shape of a ruleset file."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from geodecide.contract.standard import GRADE
from geodecide.formats.documents import LocatedStr, Section


class Formula(Section):
    """An expression, or text with `{name}` placeholders. Neither is NULL."""

    value: LocatedStr | None = None
    text: LocatedStr | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_expression(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"value": given}

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        forms = [
            form for form in ("value", "text", "cases", "table", "classify", "all") if form in self.model_fields_set
        ]
        if len(forms) != 1:
            raise ValueError(f"give one of an expression, text, cases, table, classify or all, not {len(forms)}")
        return self


class Case(Section):
    when: LocatedStr | None = None
    then: Formula | None = None
    otherwise: Formula | None = Field(None, alias="else")
    because: LocatedStr | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        keys = self.model_fields_set - {"because"}
        if keys != {"otherwise"} and (keys != {"when", "then"} or self.when is None):
            raise ValueError("a case has `when` and `then`, or only `else`")
        return self


class Item(Section):
    when: LocatedStr | None = None
    then: Formula


class Table(Section):
    key: list[LocatedStr] = Field(min_length=1, max_length=2)
    values: dict[LocatedStr, Any] = Field(min_length=1)
    otherwise: Formula | None = Field(None, alias="else")

    @model_validator(mode="before")
    @classmethod
    def _one_key_or_two(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        table = {"key" if name == "keys" and "key" not in given else name: to for name, to in given.items()}
        return table | {"key": [table["key"]]} if isinstance(table.get("key"), LocatedStr) else table


class Classes(Section):
    """Names of classes, each with the words that put a text in it. The first that fits is taken."""

    of: LocatedStr
    words: dict[LocatedStr, LocatedStr] = Field(min_length=1)
    otherwise: Formula | None = Field(None, alias="else")


class Rule(Formula):
    cases: list[Case] = Field(default_factory=list, min_length=1)
    table: Table | None = None
    classify: Classes | None = None
    all: list[Item] = Field(default_factory=list, min_length=1)
    separator: LocatedStr = LocatedStr("; ")
    description: LocatedStr | None = None
    export: bool | None = None
    """Whether it is a column of the ranking. By default it is, unless its name starts with an underscore."""

    def inheriting(self, parent: Rule | None) -> Self:
        """This rule, with the description and `export` of the one that it replaces, where it has none of its own."""
        return _inheriting(self, parent, ("description", "export"))


class Parameter(Section):
    value: LocatedStr
    description: LocatedStr | None = None
    source: LocatedStr | None = None
    placeholder: bool = False
    range: tuple[float, float] | None = None
    """The values that a placeholder could plausibly take."""
    limits: tuple[float, float] | None = None
    """The values that make sense at all."""

    @model_validator(mode="before")
    @classmethod
    def _bare_value(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"value": given}

    @field_validator("range", "limits")
    @classmethod
    def _ordered(cls, ends: tuple[float, float] | None) -> tuple[float, float] | None:
        if ends and ends[0] > ends[1]:
            raise ValueError("give the low end first")
        return ends

    def inheriting(self, parent: Parameter | None) -> Self:
        """This parameter, with the description and limits of the one that it replaces, where it has none."""
        return _inheriting(self, parent, ("description", "limits"))


def _inheriting[S: Section](entry: S, parent: Section | None, fields: tuple[str, ...]) -> S:
    if parent is None:
        return entry
    return entry.model_copy(update={name: getattr(parent, name) for name in fields if getattr(entry, name) is None})


class Treatment(Section):
    description: LocatedStr | None = None
    when: Rule | None = None
    discharges: Rule | None = None
    cost: Rule
    changes: dict[LocatedStr, Rule] = Field(default_factory=dict)
    risk_after: Rule | None = None
    life: Rule | None = None

    @model_validator(mode="after")
    def _has_an_effect(self) -> Self:
        if bool(self.changes) == (self.risk_after is not None):
            raise ValueError("say what the treatment does, with either `changes` or `risk_after`")
        return self


class ChainLink(Section):
    """A rule that the chain starts from, is multiplied by, or gives."""

    start: LocatedStr | None = None
    times: LocatedStr | None = None
    gives: LocatedStr | None = None
    detail: Rule | None = None

    @model_validator(mode="after")
    def _one_operation(self) -> Self:
        if [self.start, self.times, self.gives].count(None) != 2:
            raise ValueError("a link has one of `start`, `times` and `gives`")
        return self

    @property
    def operation(self) -> Literal["start", "times", "gives"]:
        return "start" if self.start is not None else "times" if self.times is not None else "gives"

    @property
    def name(self) -> LocatedStr:
        name: LocatedStr = getattr(self, self.operation)
        return name


class Example(Section):
    name: LocatedStr | None = None
    given: dict[LocatedStr, LocatedStr | None] = Field(default_factory=dict)
    expect: dict[LocatedStr, LocatedStr | None] = Field(min_length=1)


class RulesetFile(Section):
    name: LocatedStr
    description: LocatedStr | None = None
    extends: list[LocatedStr] = Field(default_factory=list)
    grade_labels: list[LocatedStr] | None = None
    parameters: dict[LocatedStr, Parameter] = Field(default_factory=dict)
    inputs: dict[LocatedStr, Literal["number", "text", "boolean", "date"]] = Field(default_factory=dict)
    handled_outputs: list[LocatedStr] | None = None
    minor_inputs: list[LocatedStr] | None = None
    assume: dict[LocatedStr, Rule] = Field(default_factory=dict)
    rules: dict[LocatedStr, Rule] = Field(default_factory=dict)
    treatments: dict[LocatedStr, Treatment | None] = Field(default_factory=dict)
    rank_by: list[LocatedStr] | None = Field(None, min_length=1)
    chain: list[ChainLink] | None = None
    withdrawn: dict[LocatedStr, LocatedStr] = Field(default_factory=dict)
    """Names that the ruleset once read, each with what to do instead."""
    examples: list[Example] = Field(default_factory=list)

    @field_validator("grade_labels")
    @classmethod
    def _one_for_each_grade(cls, labels: list[LocatedStr]) -> list[LocatedStr]:
        if len(labels) != len(GRADE.choices) or len(set(labels)) != len(labels):
            raise ValueError("give five different labels, from the best grade to the worst")
        return labels

    @model_validator(mode="before")
    @classmethod
    def _empty_sections(cls, given: dict[LocatedStr, Any]) -> dict[LocatedStr, Any]:
        """A heading with nothing under it is an empty section, and one parent or sort key needs no list."""
        sections = {name: to for name, to in given.items() if to is not None or name not in cls.model_fields}
        single = {name for name, to in sections.items() if name in ("extends", "rank_by") and isinstance(to, str)}
        return {name: [to] if name in single else to for name, to in sections.items()}
