"""Loops compiled by numba. Importing this is slow, so a plan imports it only when it has such a loop to run."""

from collections.abc import Callable
from typing import Any, cast

import numba


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """The function in machine code, kept on disk between runs where there is a folder to keep it in."""
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:  # numba found no folder that it may write to
        return cast(Function, numba.njit(nogil=True, error_model="numpy")(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A small function that is written out in each compiled function that calls it."""
    return cast(Function, numba.njit(inline="always")(function))
