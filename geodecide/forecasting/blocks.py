"""A large network, read a block of assets at a time so that the memory needed for the reading does not grow with it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.engine.evaluation import Evaluation
from geodecide.forecasting.chain import Integers

MOST_IN_A_BLOCK = 250_000


def among(evaluation: Evaluation, rows: Integers) -> str:
    """SQL for whether an asset of the evaluation is one of these rows, which are distinct."""
    if not len(rows):
        return "FALSE"
    span = f'"row" BETWEEN {rows.min()} AND {rows.max()}'  # which lets DuckDB pass over the other rows unread
    if np.ptp(rows) + 1 == len(rows):
        return span
    return f'{span} AND "row" IN (FROM {evaluation.workspace.store({"row": rows})})'


def restricted(evaluation: Evaluation, rows: Integers) -> Evaluation:
    """The evaluation of only these rows. Nothing is copied."""
    return replace(evaluation, source=f"(FROM {evaluation.source} WHERE {among(evaluation, rows)})")


def blocks(evaluation: Evaluation, rows: Integers, size: int) -> Iterator[tuple[Integers, Evaluation]]:
    """Each block of at most `size` of these rows: their places in `rows`, by rising row, and their own evaluation.

    Tables that are made during a block's turn are dropped when it ends. With no rows, there is one empty block.
    """
    for places in np.array_split(np.argsort(rows), max(-(-len(rows) // size), 1)):
        with evaluation.workspace.temporary_tables():
            yield places, restricted(evaluation, rows[places])


class Pile:
    """Arrays by name, which grow in place as blocks of rows are added. Joining blocks would hold each row twice."""

    def __init__(self) -> None:
        self._arrays: dict[str, NDArray[Any]] = {}

    def add(self, block: Mapping[str, NDArray[Any]]) -> None:
        for name, rows in block.items():
            array = self._arrays.setdefault(name, np.empty((0, *rows.shape[1:]), rows.dtype))
            array.resize((len(array) + len(rows), *rows.shape[1:]), refcheck=False)
            array[len(array) - len(rows) :] = rows

    def sorted_by(self, name: str) -> dict[str, NDArray[Any]]:
        """Give up the arrays, with their rows in the order of one of them. Equal rows keep their order."""
        order = np.argsort(self._arrays[name], kind="stable")
        return {name: self._arrays.pop(name).take(order, axis=0) for name in list(self._arrays)}
