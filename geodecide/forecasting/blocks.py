"""A large network, read two blocks of assets at a time, which takes little memory and uses two processors."""

import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.engine.evaluation import Evaluation
from geodecide.forecasting.chain import Integers

MOST_IN_A_BLOCK = 125_000
_WORTH_TWO_BLOCKS = 30_000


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


@contextmanager
def on_another_thread(evaluation: Evaluation) -> Iterator[tuple[ThreadPoolExecutor, Evaluation]]:
    """A thread, and the evaluation that its tasks must use. If the block ends early, they fail at their next query."""
    # Models' printing is sent to stderr while they run. Two threads that each did so could leave it that way.
    with redirect_stdout(sys.stderr), evaluation.workspace.another_thread() as (thread, own):
        yield thread, replace(evaluation, workspace=own)


def read_blocks[Found](
    evaluation: Evaluation, rows: Integers, size: int, read: Callable[[Integers, Evaluation], Found]
) -> Iterator[Found]:
    """What `read` finds in each block of at most `size` of these rows. With no rows, there is one empty block.

    It is given the block's places in `rows`, by rising row, and their evaluation. The tables that it makes are dropped.
    """

    def in_block(places: Integers, whole: Evaluation) -> Found:
        with whole.workspace.temporary_tables():
            return read(places, restricted(whole, rows[places]))

    order = np.argsort(rows)
    if len(rows) <= min(size, _WORTH_TWO_BLOCKS):
        yield in_block(order, evaluation)
        return
    blocks = np.array_split(order, 2 * -(-len(rows) // (2 * size)))
    for first, second in zip(blocks[::2], blocks[1::2], strict=True):
        with on_another_thread(evaluation) as (thread, copy):
            other = thread.submit(in_block, second, copy)
            found = [in_block(first, evaluation), other.result()]
        del other
        while found:
            yield found.pop(0)


class Pile:
    """Arrays by name, which grow in place as blocks of rows are added. Joining blocks would hold each row twice."""

    def __init__(self) -> None:
        self._arrays: dict[str, NDArray[Any]] = {}

    def __len__(self) -> int:
        return max(map(len, self._arrays.values()), default=0)

    def add(self, block: Mapping[str, NDArray[Any]]) -> None:
        for name, rows in block.items():
            array = self._arrays.setdefault(name, np.empty((0, *rows.shape[1:]), rows.dtype))
            array.resize((len(array) + len(rows), *rows.shape[1:]), refcheck=False)
            array[len(array) - len(rows) :] = rows

    def sorted_by(self, name: str) -> dict[str, NDArray[Any]]:
        """Give up the arrays, with their rows in the order of one of them. Equal rows keep their order."""
        order = np.argsort(self._arrays[name], kind="stable")
        return {name: self._arrays.pop(name).take(order, axis=0) for name in list(self._arrays)}
