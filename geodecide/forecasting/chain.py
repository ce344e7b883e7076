"""A continuous-time Markov chain over the grades, with rates of its own for each asset.

Arrays here have a row for each grade or move, and a column for each asset.
"""

import math

import numpy as np
from numpy.typing import NDArray

from geodecide.contract.standard import GRADE

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]

GRADES = len(GRADE.choices)

WEAR, UPKEEP, RESTORING = MOVES_BY_KIND = slice(0, 4), slice(4, 8), slice(8, 11)
"""The rows of each kind of move: one grade worse, one grade better, and back to A from C, D or E."""
MOVE_FROM = np.array([0, 1, 2, 3, 1, 2, 3, 4, 2, 3, 4])
MOVE_TO = np.array([1, 2, 3, 4, 0, 1, 2, 3, 0, 0, 0])

_LEAVING = np.eye(GRADES)[:, MOVE_FROM]
_NET_FLOW = np.eye(GRADES)[:, MOVE_TO] - _LEAVING
_TOLERANCE = 1e-11
_MOST_MOVES_IN_A_STEP = 200  # exp(-moves) must not underflow


def fastest_exit(rates: Floats) -> Floats:
    """For each asset, the rate of leaving the grade that it leaves soonest."""
    return np.asarray((_LEAVING @ rates).max(axis=0))


def advance(chances: Floats, rates: Floats, years: Floats | float) -> Floats:
    """From the chance of each grade now and the yearly rate of each move, the chances after so many years.

    This is the matrix exponential by uniformisation: a Poisson number of draws, each of which may make one move.
    Every term is positive, so a small chance keeps its precision.
    """
    expected = rates * years
    draws = float(fastest_exit(expected).max(initial=0))
    if not draws:
        return chances
    steps = math.ceil(draws / _MOST_MOVES_IN_A_STEP)
    per_draw, mean = expected / draws, draws / steps
    for _ in range(steps):
        term, weight, drawn = chances, math.exp(-mean), 0
        chances = weight * term
        while drawn < mean or weight * mean / (drawn + 1) > _TOLERANCE:
            drawn += 1
            term = term + _NET_FLOW @ (term[MOVE_FROM] * per_draw)
            weight *= mean / drawn
            chances += weight * term
    return np.asarray(np.maximum(chances, 0) / chances.sum(axis=0))


def yearly_matrices(rates: Floats) -> Floats:
    """For each asset, the chance of being in each grade (last axis) a year after being in each (middle axis)."""
    starts = (np.broadcast_to(start[:, None], (GRADES, rates.shape[1])) for start in np.eye(GRADES))
    return np.stack([advance(start, rates, 1.0).T for start in starts], axis=1)
