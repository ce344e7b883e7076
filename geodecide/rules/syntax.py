"""From the text of an expression to a small tree, by DuckDB's own parser.

Only what is listed here gets through, and the SQL that runs is written afresh from the tree. So no
expression can read a file or a table, or run a second statement.
"""

import json
import math
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from string import Formatter
from typing import Any

import duckdb

from geodecide.db import sql

MAX_LENGTH = 10_000
MAX_DEPTH = 100


class RuleError(Exception):
    """A mistake in an expression. The caller knows its file and line."""


@dataclass(frozen=True)
class Constant:
    value: sql.Value


@dataclass(frozen=True)
class Name:
    name: str
    scope: str = ""
    """`asset`, `parent` or nothing."""


@dataclass(frozen=True)
class Call:
    function: str
    arguments: tuple[Node, ...]


type Node = Constant | Name | Call

_OPERATORS = {
    "COMPARE_EQUAL": "=", "COMPARE_NOTEQUAL": "<>", "COMPARE_LESSTHAN": "<", "COMPARE_GREATERTHAN": ">",
    "COMPARE_LESSTHANOREQUALTO": "<=", "COMPARE_GREATERTHANOREQUALTO": ">=", "COMPARE_BETWEEN": "between",
    "COMPARE_IN": "in", "CONJUNCTION_AND": "and", "CONJUNCTION_OR": "or", "OPERATOR_NOT": "not",
    "OPERATOR_IS_NULL": "is null", "OPERATOR_IS_NOT_NULL": "is not null", "OPERATOR_COALESCE": "coalesce",
}  # fmt: skip
_REFUSALS = {
    "CASE": "SQL's CASE would hide an unknown value. Use `cases`.",
    "SUBQUERY": "an expression cannot hold a query, or read other tables or files.",
    "COMPARISON": "IS TRUE and IS DISTINCT FROM would hide an unknown value. Use coalesce or IS NULL.",
}
_BARE_NAME = re.compile(r"(?!(true|false|null|yes|no)$)[a-z_]\w*", re.IGNORECASE | re.ASCII)
_FORMAT = re.compile(r",?(\.\d\d?)?[efg%]")
_MOST_REMEMBERED = 10_000  # expressions
_PARSER_LOCK = threading.Lock()
_ahead: dict[str, str] = {}


def parse_ahead(texts: Iterable[str]) -> None:
    """Have DuckDB read these in one query, which is six times quicker than one for each call of `parse`."""
    fit = {text.strip() for text in texts if len(text) <= MAX_LENGTH and _bracket_depth(text) <= MAX_DEPTH}
    if len(_ahead) > _MOST_REMEMBERED:
        _ahead.clear()
    if new := [text for text in fit - _ahead.keys() if not _BARE_NAME.fullmatch(text)]:
        _ahead.update(_serialised(new))


@lru_cache(maxsize=_MOST_REMEMBERED)
def parse(text: str) -> Node:
    text = text.strip()
    if len(text) > MAX_LENGTH:
        raise RuleError(f"the expression is longer than the limit of {MAX_LENGTH:,} characters. Split it.")
    if _BARE_NAME.fullmatch(text):
        return Name(text)
    if re.fullmatch(r"\d+(\.\d+)?", text, re.ASCII):
        return _number(text)
    if text.lower() in ("yes", "no"):
        return Constant(text.lower() == "yes")
    too_deep = RuleError(f"the expression is nested deeper than the limit of {MAX_DEPTH}. Split it.")
    if _bracket_depth(text) > MAX_DEPTH:
        raise too_deep
    answer = _ahead.get(text) or _serialised([text])[text]
    try:
        return _node(_only_expression(json.loads(answer), text), 0)
    except RecursionError:
        raise too_deep from None


def parse_text(template: str) -> Node:
    """Text with `{name}` and `{name:.2f}` placeholders."""
    try:
        pieces = list(Formatter().parse(template))
    except ValueError as error:
        raise RuleError(f"{error}. Write a brace that is meant as text twice.") from error
    parts: list[Node] = []
    for words, field, style, _ in pieces:
        if words:
            parts.append(Constant(words))
        if style and not _FORMAT.fullmatch(style):
            raise RuleError(f"'{style}' is no number format. Use one like .2f, ,.0f, .1e or .0%.")
        if field is not None:
            parts.append(_formatted(parse(field), style) if style else parse(field))
    if all(isinstance(part, Constant) for part in parts) and "{" not in template.replace("{{", ""):
        return Constant("".join(words for words, *_ in pieces))
    return Call("concat", tuple(parts))


def names_in(node: Node) -> Iterator[Name]:
    if isinstance(node, Name):
        yield node
    elif isinstance(node, Call):
        for argument in node.arguments:
            yield from names_in(argument)


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"enable_external_access": False, "threads": 1})


def _serialised(texts: Sequence[str]) -> dict[str, str]:
    """DuckDB's tree for each text, or its complaint, as JSON."""
    tree = "json_serialize_sql('SELECT ' || typed, skip_null := true, skip_empty := true, skip_default := true)"
    with _PARSER_LOCK:
        trees = _parser().execute(f"SELECT {tree} FROM unnest([{sql.literals(texts)}]::VARCHAR[]) t(typed)").fetchall()
    return {text: answer for text, (answer,) in zip(texts, trees, strict=True)}


def _bracket_depth(text: str) -> int:
    depth = deepest = 0
    for bracket in re.findall(r"[()\[\]]", text):
        depth += 1 if bracket in "([" else -1
        deepest = max(deepest, depth)
    return deepest


def _formatted(number: Node, style: str) -> Node:
    if style.endswith("%"):
        return Call("format", (Constant(f"{{:{style[:-1]}f}}%"), Call("*", (number, Constant(100.0)))))
    return Call("format", (Constant(f"{{:{style}}}"), number))


def _only_expression(answer: dict[str, Any], text: str) -> dict[str, Any]:
    hint = "For text, write {text: ...}."
    not_scalar = RuleError("give one scalar expression, with no second statement and no FROM or other clause.")
    if answer["error"]:
        cause = str(answer["error_message"]).partition("\n")[0]
        if cause.startswith("Only SELECT"):
            raise not_scalar
        raise RuleError(f"'{text[:80]}' is not one expression: {cause}. {hint}")
    query = answer["statements"][0]["node"]
    clauses = {key for key, value in query.items() if value} - {"type", "aggregate_handling", "select_list"}
    plain = clauses == {"from_table"} and query["from_table"]["type"] == "EMPTY"
    if len(answer["statements"]) != 1 or not plain or len(query.get("select_list", ())) != 1:
        raise not_scalar
    expression: dict[str, Any] = query["select_list"][0]
    if expression.get("alias"):
        raise RuleError(f"an operator is missing before '{expression['alias']}'. {hint}")
    return expression


def _node(tree: dict[str, Any], depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise RecursionError

    def call(function: str, *trees: dict[str, Any]) -> Call:
        return Call(function, tuple(_node(inner, depth + 1) for inner in trees))

    kind = tree["class"]
    if kind == "CONSTANT":
        return _constant(tree["literal"])
    if kind == "COLUMN_REF":
        *scope, name = tree["column_names"]
        if scope and ".".join(scope).lower() not in ("asset", "parent"):
            raise RuleError(f"'{'.'.join(scope)}.{name}' is unknown: only asset. and parent. go before a name.")
        return Name(name, ".".join(scope).lower())
    if kind == "CAST":
        return call(f"cast as {str(tree['type_expr'].get('type_name')).lower()}", tree["child"])
    if kind == "FUNCTION":
        arguments = tree.get("arguments", [])
        extras = {"schema", "catalog", "filter", "distinct"} & tree.keys() or tree["order_bys"].get("orders")
        if extras or any(argument.get("name") for argument in arguments):
            raise RuleError(f"call {tree['function_name']} plainly, as in round(height, 1).")
        made = call(tree["function_name"].lower(), *(argument["expression"] for argument in arguments))
        if made.function == "found_on":  # it asks about the register's column, whatever else has that name
            return Call(
                made.function, tuple(Name(a.name, "asset") if isinstance(a, Name) else a for a in made.arguments)
            )
        return made
    inner = [tree[key] for key in ("left", "right", "input", "lower", "upper") if key in tree]
    if tree["type"] == "COMPARE_NOT_IN":
        return Call("not", (call("in", *tree["children"]),))
    if tree["type"] in _OPERATORS:
        return call(_OPERATORS[tree["type"]], *inner, *tree.get("children", []))
    raise RuleError(_REFUSALS.get(kind, f"SQL's {tree['type'].lower().replace('_', ' ')} is not allowed here."))


def _constant(literal: dict[str, str]) -> Constant:
    kind, text = literal["kind"], literal.get("text", "")
    if kind in ("INTEGER", "NUMERIC"):
        return _number(text)
    if kind not in ("NULL_LITERAL", "BOOLEAN", "STRING"):
        raise RuleError(f"a {kind.lower()} constant is not allowed here.")
    return Constant(None if kind == "NULL_LITERAL" else text == "true" if kind == "BOOLEAN" else text)


def _number(text: str) -> Constant:
    if not math.isfinite(float(text)):
        raise RuleError(f"{text[:20]} is too large a number.")
    return Constant(float(text))
