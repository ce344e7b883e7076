"""YAML documents whose every word remembers its file and line, validated by pydantic."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, ValidationError
from pydantic_core import CoreSchema, ErrorDetails, core_schema

from geodecide.contract.errors import InputError, suggestion
from geodecide.formats.text import read_bytes

MAX_BYTES = 1_000_000
MAX_DEPTH = 20

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")


class LocatedStr(str):
    """A scalar as it was typed. YAML's guesses (`no` is false, `010` is 8) are never made."""

    place: str

    def __new__(cls, text: str, place: str = "") -> LocatedStr:
        word = super().__new__(cls, text)
        word.place = place
        return word

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.is_instance_schema(cls)


class Section(BaseModel):
    """A mapping with fixed keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def read_document[S: Section](path: Path, schema: type[S]) -> S:
    """Read and validate a file, reporting every mistake at its line."""
    try:
        # Text copied from a page brings no-break spaces, which YAML does not take for spaces.
        events = yaml.parse(read_bytes(path, MAX_BYTES).replace("\u00a0".encode(), b" "), Loader=_LOADER)
        starts = [_node(event, events, str(path), 0) for event in events if isinstance(event, yaml.NodeEvent)]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line}: not valid YAML: {error.problem}. Indent with spaces, and put quotes"
            " around a value that holds ': ' or starts with a bracket or a quote."
        ) from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    if len(starts) != 1 or not isinstance(starts[0], dict):
        raise InputError(f"{path}, line 1: expected one YAML document of `key: value` lines.")
    try:
        return schema.model_validate(starts[0])
    except ValidationError as error:
        keys = list(_keys(Section))
        mistakes = (_mistake(details, starts[0], f"{path}, line 1", keys) for details in error.errors())
        raise InputError("\n".join(dict.fromkeys(mistakes))) from error


def _node(event: yaml.Event, events: Iterator[yaml.Event], path: str, depth: int) -> Any:
    place = f"{path}, line {event.start_mark.line + 1 if event.start_mark else 1}"
    if depth > MAX_DEPTH:
        raise InputError(f"{place}: nested deeper than the limit of {MAX_DEPTH} levels.")
    if isinstance(event, yaml.AliasEvent):
        raise InputError(f"{place}: YAML aliases are not read. Write the value out, or make it a rule.")
    if getattr(event, "tag", None):
        raise InputError(f"{place}: a value that starts with '!' is a YAML tag. Put quotes around it.")
    if isinstance(event, yaml.ScalarEvent):
        return None if not event.style and event.value in _NULLS else LocatedStr(event.value, place)
    items = []
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        items.append(_node(inner, events, path, depth + 1))
    if isinstance(event, yaml.SequenceStartEvent):
        return items
    mapping: dict[LocatedStr, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, LocatedStr):
            raise InputError(f"{place}: a key must be a word or a number. Put quotes around it.")
        if key in mapping:
            raise InputError(f"{key.place}: duplicate key '{key}'. Remove or rename one of the two.")
        mapping[key] = value
    return mapping


def _keys(section: type[Section]) -> Iterable[str]:
    yield from (field.alias or name for name, field in section.model_fields.items())
    for kind in section.__subclasses__():
        yield from _keys(kind)


def _mistake(details: ErrorDetails, document: Any, place: str, keys: list[str]) -> str:
    """One of pydantic's complaints, at the deepest place that its path reaches in the document."""
    node, trail = document, []
    for step in details["loc"]:
        if isinstance(node, dict) and step in node:
            place, node = next(key.place for key in node if key == step), node[step]
            trail.append(str(step))
        elif isinstance(node, list) and isinstance(step, int):
            node = node[step]
            first = next(iter(node), None) if isinstance(node, dict) else node
            place = getattr(first, "place", place)
    last = str(details["loc"][-1]) if details["loc"] else ""
    if details["type"] == "extra_forbidden":
        return f"{place}: unknown key '{last}'.{suggestion(last, set(keys) - {last})}"
    complaint = {
        "missing": f"the key '{last}' is missing",
        "is_instance_of": "expected a single value",
        "model_type": "expected `key: value` lines",
        "dict_type": "expected `key: value` lines",
    }.get(details["type"], details["msg"].removeprefix("Value error, "))
    return f"{place}: {'.'.join(trail) + ': ' if trail else ''}{complaint}."
