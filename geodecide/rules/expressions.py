"""Checking an expression's types, and writing its SQL so that unknown spreads and nothing is infinite."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from geodecide.contract.errors import suggestion
from geodecide.db import sql
from geodecide.db.keys import name_of
from geodecide.db.sql import Value
from geodecide.db.steps import Step
from geodecide.formats.reading.asset_types import asset_type_of
from geodecide.formats.text import fold
from geodecide.rules.bounds import Bounds, result_bounds
from geodecide.rules.functions import FUNCTIONS, REFUSED, Signature
from geodecide.rules.syntax import Call, Constant, Name, Node, RuleError

UNKNOWN = "null"
"""The type of NULL, which fits anywhere."""

SQL_TYPES = {str(kind): sql_type for kind, sql_type in sql.TYPES.items()} | {"interval": "INTERVAL"}

_COMPARISONS = ("=", "<>", "in")
# These are never NULL unless an argument is.
_CERTAIN = (*_COMPARISONS, "and", "or", "not", "least", "greatest")
# Infinity and NaN survive these, so a chain of them is checked once, at its end.
_ARITHMETIC = ("+", "-", "*")
_DAYS_BETWEEN = Bounds(-1e10, 1e10)
_KEEP_A_TYPE = ("coalesce", "nullif", "lower", "trim")


@dataclass(frozen=True)
class Typed:
    sql: str
    type: str
    simple: bool = False
    """A name or a constant, which costs nothing to repeat."""
    unbounded: bool = False
    constant: Value = None
    choices: tuple[str, ...] = ()
    certain: bool = False
    """Never NULL."""
    asset_type: bool = False
    """It is an asset's type, so a word that it is compared with is read as `import` reads a type."""
    bounds: Bounds = field(default_factory=Bounds)
    """Of a number, once it is finite."""

    def as_type(self, wanted: str) -> Typed:
        return replace(self, sql=f"NULL::{SQL_TYPES[wanted]}", type=wanted) if self.type == UNKNOWN else self

    @property
    def as_text(self) -> str:
        if self.type == "number":
            return f"printf('%.10g', {self.sql})"
        return sql.as_text(self.sql, "boolean" if self.type == "boolean" else "text")


NULL = Typed("NULL", UNKNOWN, simple=True)


def constant(value: Value) -> Typed:
    if value is None:
        return NULL
    kind = {bool: "boolean", float: "number", date: "date"}.get(type(value), "text")
    bounds = Bounds(value, value) if isinstance(value, float) else Bounds()
    return Typed(sql.literal(value), kind, simple=True, constant=value, certain=True, bounds=bounds)


@dataclass
class Writer:
    """Writes the SQL of one rule. Parts that would be repeated become steps of their own, under `key`."""

    key: str
    resolve: Callable[[Name], Typed]
    questions: Mapping[str, Callable[[Writer, Sequence[Node]], Typed]]
    """The functions that write their own SQL, by name."""
    grade_labels: Mapping[str, str]
    steps: dict[str, Step] = field(default_factory=dict)
    record: dict[str, Step] = field(default_factory=dict)
    """What was asked of the record, each with the step that answers where there is none."""
    inline: bool = False
    """Make no steps: the SQL is for each item of a list."""
    checked: list[str] = field(default_factory=list)
    """The SQL of each value that was turned into NULL if it was not finite."""

    def write(self, node: Node) -> Typed:
        if isinstance(node, Constant):
            return constant(node.value)
        if isinstance(node, Name):
            value = self.resolve(node)
            # A parameter's value may be changed after this, so no check may rest on it.
            return value if value.constant is None else replace(value, constant=None)
        if node.function in self.questions:
            return self.questions[node.function](self, node.arguments)
        if node.function not in FUNCTIONS:
            hint = suggestion(node.function, [*FUNCTIONS, *self.questions])
            raise RuleError(REFUSED.get(node.function, f"'{node.function}' is not an allowed function.{hint}"))
        return self._call(node, [self.write(argument) for argument in node.arguments])

    def constant(self, node: Node) -> Value:
        """The value of a constant or a parameter; None for anything else."""
        return (self.resolve(node) if isinstance(node, Name) else self.write(node)).constant

    def column(self, name: str) -> tuple[str, str]:
        """The stored name of one of the register's columns, and the SQL of its value."""
        value = self.resolve(Name(name, "asset")).sql
        (key,) = Step(value).needs
        return name_of(key), value

    def condition(self, node: Node) -> Typed:
        value = self.write(node).as_type("boolean")
        if value.type != "boolean":
            raise RuleError(f"type clash: a condition must be true or false, not {value.type}.")
        return value

    def named(self, value: Typed) -> Typed:
        if value.simple or self.inline:
            return value
        key = f"{self.key}#{len(self.steps)}"
        self.steps[key] = Step(value.sql)
        return replace(value, sql=sql.name(key), simple=True)

    def finite(self, value: Typed) -> Typed:
        if not value.unbounded:
            return value
        raw = self.named(value).sql
        self.checked.append(raw)
        return Typed(f"CASE WHEN isfinite({raw}) THEN {raw} END", "number", bounds=value.bounds)

    def _call(self, node: Call, arguments: list[Typed]) -> Typed:
        function = node.function
        if function in (*_COMPARISONS, "nullif") and any(argument.asset_type for argument in arguments):
            arguments = [as_asset_type(argument) for argument in arguments]
        if function in _COMPARISONS:
            for other in arguments[1:]:
                check_choice(arguments[0], other)
                check_choice(other, arguments[0])
        signature, arguments, same = _overload(function, arguments)
        passes = function in _ARITHMETIC and signature.gives == "number"
        arguments = [
            argument if passes or (function, at) == ("/", 0) else self.finite(argument)
            for at, argument in enumerate(arguments)
        ]
        texts = []
        for at, argument in enumerate(arguments):
            repeated = signature.sql.count(f"{{{at}}}") > 1 or ("{unknown}" in signature.sql and not argument.certain)
            argument = self.named(argument) if repeated or function in ("between", "in") else argument
            texts.append(argument.as_text if signature.takes[0] == "any" else argument.sql)
        doubts = [f"{text} IS NULL" for text, argument in zip(texts, arguments, strict=True) if not argument.certain]
        written = signature.sql.format(
            *texts,
            all=", ".join(texts),
            rest=", ".join(texts[1:]),
            joined=f" {function} ".join(texts),
            chained=" || ".join(texts),
            unknown=" OR ".join(doubts) or "FALSE",
        )
        gives = same if signature.gives == "same" else signature.gives
        numeric = all(argument.type == "number" and not argument.unbounded for argument in arguments)
        bounds = result_bounds(function, [argument.bounds for argument in arguments]) if numeric else None
        unbounded = not bounds and (signature.unbounded or (passes and any(a.unbounded for a in arguments)))
        if (function, signature.takes) == ("-", ("date", "date")):
            bounds = _DAYS_BETWEEN
        choices = shared_choices(arguments) if signature.gives == "same" else ()
        certain = (
            function in ("is null", "is not null")
            or (function == "coalesce" and len(doubts) < len(arguments))
            or (function in _CERTAIN and not doubts)
        )
        is_type = function in _KEEP_A_TYPE and arguments[0].asset_type
        value = Typed(written, gives, unbounded=unbounded, choices=choices, certain=certain, asset_type=is_type)
        return NULL if gives == UNKNOWN else replace(value, bounds=bounds or Bounds())


def stored_type(typed: str) -> str:
    """An asset's type as `import` stores it. One that is already in the stored form stays as it is."""
    return typed if typed == fold(typed) else asset_type_of(typed)


def as_asset_type(value: Typed) -> Typed:
    """A word such as 'Soil cutting', as `import` stores it. Any other value is left as it is."""
    return constant(stored_type(value.constant)) if isinstance(value.constant, str) else value


def check_choice(category: Typed, other: Typed) -> None:
    """A category compared with a word that it can never be is a slip."""
    if category.choices and isinstance(other.constant, str) and other.constant not in category.choices:
        raise RuleError(
            f"'{other.constant}' is never the value here, which is one of {', '.join(category.choices)}."
            f"{suggestion(other.constant, category.choices)}"
        )


def shared_choices(values: Sequence[Typed]) -> tuple[str, ...]:
    """The choices of a category that some values are drawn from, if all of them are."""
    choices = next((value.choices for value in values if value.choices), ())
    fits = all(v.choices == choices or v.constant in choices or v.sql.startswith("NULL") for v in values)
    return choices if fits else ()


def _common_type(values: Sequence[Typed]) -> str | None:
    """The one type that these values have; None if they clash."""
    types = {value.type for value in values} - {UNKNOWN}
    return None if len(types) > 1 else types.pop() if types else UNKNOWN


def _overload(function: str, arguments: list[Typed]) -> tuple[Signature, list[Typed], str]:
    for given in (arguments, [_as_date(argument) for argument in arguments]):
        for signature in FUNCTIONS[function]:
            takes = list(signature.takes)
            if takes[-1:] == ["..."]:
                takes[-1:] = [takes[-2]] * (len(given) - len(takes) + 1)
            if len(takes) != len(given):
                continue
            pairs = list(zip(given, takes, strict=True))
            same = _common_type([value for value, wanted in pairs if wanted == "same"])
            if same and all(wanted in ("same", "any") or v.type in (wanted, UNKNOWN) for v, wanted in pairs):
                stand_in = {"same": "number" if same == UNKNOWN else same, "any": "text"}
                return signature, [value.as_type(stand_in.get(to, to)) for value, to in pairs], same
    forms = " or ".join(f"({', '.join(signature.takes)})" for signature in FUNCTIONS[function])
    wanted = "values of one type" if "same" in forms else forms
    raise RuleError(f"type clash: {function} takes {wanted}, but got ({', '.join(value.type for value in arguments)}).")


def _as_date(value: Typed) -> Typed:
    """'2024-03-31' is a date where a date is wanted."""
    try:
        return constant(date.fromisoformat(value.constant)) if isinstance(value.constant, str) else value
    except ValueError:
        return value
