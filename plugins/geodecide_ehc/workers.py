"""Running tasks side by side through joblib: on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from threadpoolctl import ThreadpoolController

from geodecide.api import InputError

_CLUSTER_TIMEOUT = 10  # seconds


@dataclass(frozen=True)
class Workers:
    parallel: Parallel
    count: int

    def map[Result](self, function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
        """The function's result for each task's arguments, in order, as they become ready."""
        yield from self.parallel(delayed(_on_one_thread)(function, *task) for task in tasks)


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """`jobs` processes, by default one for each core, or else the workers of the scheduler at an address."""
    with ExitStack() as stack:
        stack.enter_context(_thread_pools().limit(limits=1))
        if scheduler is not None:
            stack.enter_context(_cluster(scheduler))
            stack.enter_context(parallel_config(backend="dask"))
        count = effective_n_jobs(jobs or -1)
        parallel = Parallel(count, return_as="generator", batch_size=1, max_nbytes=None)
        yield Workers(stack.enter_context(parallel), count)


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install it with: pip install 'geodecide[dask]'") from error
    try:
        client = Client(address, timeout=_CLUSTER_TIMEOUT)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at '{address}': {error}. Give an address such as tcp://HOST:8786."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CLUSTER_TIMEOUT)
            client.run(_on_one_thread, int)  # fails where geodecide is not installed
        except (TimeoutError, ImportError) as error:
            raise InputError(
                f"The Dask cluster at '{address}' cannot train: {error}. It needs workers with geodecide installed."
            ) from error
        yield


def _on_one_thread[Result](function: Callable[..., Result], *arguments: Any) -> Result:
    """Threads gain nothing on matrices this small, and their number would change the last digits."""
    with _thread_pools().limit(limits=1):
        return function(*arguments)


@cache
def _thread_pools() -> ThreadpoolController:
    import sklearn.ensemble  # noqa: F401  (loads BLAS and OpenMP, so that the controller finds them)

    return ThreadpoolController()
