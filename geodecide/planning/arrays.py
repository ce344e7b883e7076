"""The kinds of array that the planner works on, with their sums and orders."""

import math

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]
type Flags = NDArray[np.bool_]


def stable_order(values: Floats) -> Indices:
    """What a stable `argsort` gives, in a fraction of its time: numpy's other sort uses vector instructions."""
    order = np.argsort(values)
    in_order = values[order]
    # Equal values are then put in order of position, by sorting each position under the number of its run.
    run = np.append(0, in_order[1:] != in_order[:-1])[: len(order)].cumsum()
    return np.asarray(np.sort(run << 32 | order) & (2**32 - 1))


def exact_sum(amounts: Floats) -> float:
    """The sum, with no error from rounding along the way."""
    return float(amounts.sum()) if (amounts == np.floor(amounts)).all() else math.fsum(amounts.tolist())
