"""A second thread for a report, whose parts each leave most of a second processor idle."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Concatenate

from geodecide.engine.ranking import Ranking
from geodecide.forecasting.blocks import on_another_thread

_MOST_MEMORY, _MOST_ASSETS = 700_000_000, 600_000


@dataclass(frozen=True)
class SecondThread:
    """It does its tasks in turn. The database can be open in only one thread at a time."""

    _ranking: Ranking
    _pool: ThreadPoolExecutor
    _waits: bool

    def start[**Arguments, Answer](
        self,
        task: Callable[Concatenate[Ranking, Arguments], Answer],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Future[Answer]:
        """Queue a task, which is given the thread's own copy of the ranking and then these arguments."""
        future = self._pool.submit(task, self._ranking, *arguments, **keywords)
        if self._waits:
            future.result()
        return future


@contextmanager
def second_thread(ranking: Ranking, memory: int) -> Iterator[SecondThread]:
    """`memory` is the bytes that the first thread needs for arrays. Where that is much, it waits for each task."""
    with on_another_thread(ranking.evaluation) as (pool, evaluation):
        copy = replace(ranking, workspace=evaluation.workspace, evaluation=evaluation)
        yield SecondThread(copy, pool, memory > _MOST_MEMORY or len(ranking) > _MOST_ASSETS)
