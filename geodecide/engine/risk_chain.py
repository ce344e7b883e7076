"""One asset's risk as a chain of steps, each in the ruleset's own words and with its number."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from geodecide.db.keys import is_column_key, name_of
from geodecide.db.steps import upstream
from geodecide.engine.tracing import Trace, description_of
from geodecide.formats.wording import shown
from geodecide.rules.interface import RISK
from geodecide.rules.program import chain_key
from geodecide.rules.syntax import Call, Constant, Name, Node

type Operator = Literal["*", "+", ""]

_MOST_FACTS = 3


@dataclass(frozen=True)
class Link:
    """One step towards the risk."""

    key: str
    """The key of the rule, parameter, column or output; empty for a bare number."""
    label: str
    why: str
    value: float
    is_result: bool = False
    """Whether it is no factor, but what the links before it give."""


@dataclass(frozen=True)
class Chain:
    operator: Operator
    """How the links make up the risk. Where it is empty, they are only what its formula uses."""
    links: Sequence[Link]


def risk_chain(trace: Trace) -> Chain:
    """The ruleset's own chain for a ranked asset; failing that, its risk's factors, or terms, or the values used."""
    if links := list(_declared_links(trace)):
        return Chain("*", links)
    operators: tuple[Operator, ...] = ("*", "+")
    for operator in operators:
        if len(links := list(_split(trace, RISK.key, operator))) > 1:
            return Chain(operator, links)
    sources = dict.fromkeys(trace.sources(trace.method.program.compiled[RISK.key]))
    numbers = [_link(trace, key) for key in sources if isinstance(trace.values.get(key), float)]
    return Chain("", [*numbers, _link(trace, RISK.key)])


def _declared_links(trace: Trace) -> Iterator[Link]:
    """The links that the ruleset lists, with one more wherever they do not multiply out to what they should."""
    declared, product = trace.method.chain, 1.0
    if not declared or not all(isinstance(trace.values[link.key], float) for link in declared):
        return
    for position, link in enumerate(declared):
        value, is_result = trace.values[link.key], link.operation == "gives"
        if is_result:
            yield from _unlisted_factors(trace, link.key, product)
        product = value if is_result else product * value
        yield Link(link.key, link.description, trace.values[chain_key(position)] or "", value, is_result)
    yield from _unlisted_factors(trace, RISK.key, product)


def _unlisted_factors(trace: Trace, key: str, product: float) -> list[Link]:
    """What takes a product to the value under a key, as where a ruleset multiplies its parent's risk."""
    value = trace.values[key]
    if math.isclose(product, value):
        return []
    listed, steps = {link.key for link in trace.method.chain}, trace.method.program.steps
    others = [link for link in _split(trace, key, "*", listed) if not upstream(steps, [link.key]) & listed]
    if math.isclose(product * math.prod(link.value for link in others), value):
        return others
    words, why = f"The rule for {plain_name(name_of(key))}", trace.because(trace.method.program.compiled[key])
    return [Link(key, words, why, value / product) if product else Link(key, words, why, value, is_result=True)]


def _split(trace: Trace, key: str, operator: Operator, whole: Collection[str] = ()) -> Iterator[Link]:
    """The links whose product or sum is the value under a key. Those among `whole` are not split further."""
    entry = trace.method.program.compiled.get(key)
    branch = trace.branch(entry) if entry else None
    parts = list(_operands(branch.then.node, operator)) if branch else []
    if not entry or not parts or not all(isinstance(part, Name | Constant) for part in parts):
        yield _link(trace, key)
        return
    links: list[Link] = []
    for part in parts:
        if isinstance(part, Name):
            source = trace.key_of(part, entry)
            links += [_link(trace, source)] if source in whole else _split(trace, source, operator, whole)
        elif isinstance(part, Constant) and isinstance(part.value, float):
            links.append(Link("", f"A constant in {label_of(trace, key).lower()}", "", part.value))
    yield from links if len(links) > 1 else [_link(trace, key)]


def _operands(node: Node, operator: Operator) -> Iterator[Node]:
    if isinstance(node, Call) and node.function == operator:
        for argument in node.arguments:
            yield from _operands(argument, operator)
    else:
        yield node


def _link(trace: Trace, key: str) -> Link:
    return Link(key, label_of(trace, key), reason_for(trace, key), trace.values[key])


def label_of(trace: Trace, key: str) -> str:
    """What a value is: its description, or else its name as words."""
    program = trace.method.program
    entry, output = program.compiled.get(key), program.scope.outputs.get(name_of(key))
    if entry and entry.definition.section != "assume":
        words = description_of(entry) or plain_name(entry.definition.name)
    else:
        words = (output and output.description) or plain_name(entry.definition.name if entry else name_of(key))
    return words[:1].upper() + words[1:]


def reason_for(trace: Trace, key: str) -> str:
    """Why a rule has its value: the `because` of the case taken, or else the register's values that it rests on."""
    entry = trace.method.program.compiled.get(key)
    if entry is None:
        return ""
    facts = (f"{plain_name(name)} {value}" for name, value in list(dict(_facts(trace, key)).items())[:_MOST_FACTS])
    return trace.because(entry) or ", ".join(facts)


def _facts(trace: Trace, start: str) -> Iterator[tuple[str, str]]:
    """The names and values of the known columns behind a value, the nearest first."""
    method, keys = trace.method, [start]
    for key in keys:
        entry, value = method.program.compiled.get(key), trace.values.get(key)
        if value is not None and (is_column_key(key) or (entry and entry.definition.section == "assume")):
            column = method.program.scope.column(name_of(key))
            if key != start and column:
                yield column.name, f"{shown(method.labelled(column, value))} {column.unit}".strip()
        elif entry:
            keys += [source for source in dict.fromkeys(trace.sources(entry)) if source not in keys]


def plain_name(name: str) -> str:
    """A name as words: `_drainage_factor` is "drainage factor"."""
    return " ".join(name.replace("_", " ").split())
