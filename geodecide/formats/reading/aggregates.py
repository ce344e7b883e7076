"""Asking the same of each column of a table, in a time that grows only in proportion to the columns."""

from collections.abc import Mapping
from typing import Any

from geodecide.db.workspace import Workspace

# The time and memory that DuckDB needs to plan a query grow with the square of its aggregates.
_MOST_IN_A_QUERY = 50


def aggregate[Key](workspace: Workspace, source: str, expressions: Mapping[Key, str]) -> dict[Key, Any]:
    """The value of each aggregate expression over `source`, which is what would follow FROM."""
    every = list(expressions.values())
    values: list[Any] = []
    for start in range(0, len(every), _MOST_IN_A_QUERY):
        values += workspace.rows(f"SELECT {', '.join(every[start : start + _MOST_IN_A_QUERY])} FROM {source}")[0]
    return dict(zip(expressions, values, strict=True))


def met_by_any_row[Key](workspace: Workspace, source: str, conditions: Mapping[Key, str]) -> list[Key]:
    """The keys of the conditions that at least one row meets."""
    found = aggregate(workspace, source, {key: f"bool_or({condition})" for key, condition in conditions.items()})
    return [key for key, is_met in found.items() if is_met]
