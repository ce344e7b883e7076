"""Writing SQL. Every name and value from a user passes through `name` or `literal`."""

import math
from collections.abc import Iterable, Mapping
from datetime import date

from geodecide.contract.columns import Kind

type Value = float | bool | str | date | None

TYPES: dict[Kind, str] = {
    "number": "DOUBLE",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "category": "VARCHAR",
    "text": "VARCHAR",
}

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def name(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def literal(value: Value) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date):
        return f"DATE '{value.isoformat()}'"
    if isinstance(value, str):
        return "'" + value.replace("\0", "").replace("'", "''") + "'"
    # With an exponent, a number is a DOUBLE and not a DECIMAL.
    digits = repr(float(value))
    return f"({digits}{'' if 'e' in digits else 'e0'})" if math.isfinite(value) else f"'{digits}'::DOUBLE"


def literals(values: Iterable[Value]) -> str:
    return ", ".join(map(literal, values))


def aliased(expressions: Mapping[str, str]) -> str:
    """The list of a SELECT, from each column's name and its SQL."""
    return ", ".join(f"{expression} AS {name(alias)}" for alias, expression in expressions.items())


def kind_of(sql_type: str) -> Kind:
    """The kind of value that a stored column holds."""
    if sql_type.endswith("]") or sql_type.startswith(("STRUCT", "MAP", "UNION", "ENUM")):
        return "text"
    if sql_type.endswith(("INT", "INTEGER")) or sql_type.startswith(("DOUBLE", "FLOAT", "DECIMAL")):
        return "number"
    if sql_type == "DATE" or sql_type.startswith("TIMESTAMP"):
        return "date"
    return "boolean" if sql_type == "BOOLEAN" else "text"


def as_text(value: str, kind: Kind) -> str:
    """A value as a person would have typed it: 6 and not 6.0, yes and not true."""
    if kind == "number":
        return rf"regexp_replace({value}::VARCHAR, '\.0$', '')"
    if kind == "boolean":
        return f"['no', 'yes'][{value}::INTEGER + 1]"
    return f"{value}::VARCHAR"


def joined(parts: Iterable[str], separator: str) -> str:
    """The parts that are not NULL, as one text; NULL if there are none."""
    listed = ", ".join(parts)
    return f"nullif(concat_ws({literal(separator)}, {listed}), '')" if listed else "NULL::VARCHAR"


def inert(text: str) -> str:
    """Text that a spreadsheet will not run: an apostrophe goes before what starts like a formula."""
    is_formula = f"{text} < 'A' AND {text} <> '' AND contains({literal(''.join(_FORMULA_STARTS))}, {text}[1])"
    return f"CASE WHEN {is_formula} THEN '''' || {text} ELSE {text} END"


def from_inert(text: str) -> str:
    """The text that `inert` was given."""
    guarded = f"ascii({text}) = 39 AND {text}[2] IN ({literals(_FORMULA_STARTS)})"
    return f"CASE WHEN {guarded} THEN {text}[2:] ELSE {text} END"


def inert_name(header: str) -> str:
    """The same guard, for a header."""
    return f"'{header}" if header.startswith(_FORMULA_STARTS) else header
