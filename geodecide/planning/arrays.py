"""The kinds of array that the planner works on, and their sums."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]


def exact_sum(amounts: Floats) -> float:
    """The sum, with no error from rounding along the way."""
    return float(amounts.sum()) if (amounts == np.floor(amounts)).all() else math.fsum(amounts.tolist())
