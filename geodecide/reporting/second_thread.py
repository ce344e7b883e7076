"""A second thread for a report, whose parts each leave most of a second processor idle."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from typing import Concatenate, ParamSpec, TypeVar

from geodecide.engine.ranking import Ranking

_MOST_MEMORY, _MOST_ASSETS = 700_000_000, 600_000

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class SecondThread:
    """It does its tasks in turn. The database can be open in only one thread at a time."""

    _ranking: Ranking
    _pool: ThreadPoolExecutor
    _waits: bool

    def start(
        self,
        task: Callable[Concatenate[Ranking, _Arguments], _Answer],
        *arguments: _Arguments.args,
        **keywords: _Arguments.kwargs,
    ) -> Future[_Answer]:
        """Queue a task, which is given the thread's own copy of the ranking and then these arguments."""
        future = self._pool.submit(task, self._ranking, *arguments, **keywords)
        if self._waits:
            future.result()
        return future


@contextmanager
def second_thread(ranking: Ranking, memory: int) -> Iterator[SecondThread]:
    """`memory` is the bytes that the first thread needs for arrays. Where that is much, it waits for each task.

    If the block ends early, as with Ctrl-C, the tasks fail at their next query.
    """
    # Models' printing is sent to stderr while they run. Two threads that each did so could leave it that way.
    with redirect_stdout(sys.stderr), ThreadPoolExecutor(1) as pool, ranking.workspace.for_another_thread() as own:
        copy = replace(ranking, workspace=own, evaluation=replace(ranking.evaluation, workspace=own))
        yield SecondThread(copy, pool, memory > _MOST_MEMORY or len(ranking) > _MOST_ASSETS)
