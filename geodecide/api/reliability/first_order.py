"""FORM, for a batch of problems."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.api.reliability.plain_iteration import settle_smooth_problems
from geodecide.api.reliability.search import BETA_CAP, Found, LimitState, Margin, Search, within_cap
from geodecide.api.reliability.variables import Floats, Indices, Mask, Variables, normal_cdf

_BLOCK = 16384
"""Problems that are iterated together: few enough for their arrays to stay in the processor's cache."""


@dataclass(frozen=True)
class Reliability:
    beta: Floats
    """Negative where the medians fail. Where `converged` is false, `form` gives only a last estimate, or NaN."""
    importance: Floats
    """Each variable's share of the risk, summing to 1; all 0 where no variable has any effect."""
    standard_point: Floats
    """The design point in standard normal space: a `start` for a similar problem."""
    converged: Mask
    variables: Variables

    @property
    def pf(self) -> Floats:
        return normal_cdf(-self.beta)

    @property
    def design_point(self) -> Floats:
        """The likeliest values at which g = 0."""
        return self.variables.at(self.standard_point)

    def take(self, rows: Indices) -> Reliability:
        """A copy of the answers to some of the problems."""
        beta, importance, point, converged = (answer.take(rows, axis=-1) for answer in self._answers)
        return Reliability(beta, importance, point, converged, self.variables.take(rows))

    def put(self, rows: Indices, other: Reliability) -> None:
        """Replace the answers at `rows` with those of another search of the same problems."""
        for kept, new in zip(self._answers, other._answers, strict=True):
            kept[..., rows] = new

    @property
    def _answers(self) -> tuple[NDArray[Any], ...]:
        return self.beta, self.importance, self.standard_point, self.converged


def with_gradient(margin: Margin, variables: Variables, step: float = 1e-3) -> LimitState:
    """A limit state from a margin alone, by forward differences of `step` standard deviations.

    The margin is called once for the points and once for each variable, leaving out the constants.
    """
    steps = step * np.abs(variables.mean) * variables.cov

    def limit_state(x: Floats, rows: Indices) -> tuple[Floats, Floats]:
        g, gradient = margin(x, rows), np.zeros_like(x)
        for index, nudge in enumerate(steps.take(rows, axis=1)):
            if nudge.any():
                varies = slice(None) if nudge.all() else np.flatnonzero(nudge)
                nudged = x[:, varies].copy()
                nudged[index] += nudge[varies]
                gradient[index, varies] = (margin(nudged, rows[varies]) - g[varies]) / nudge[varies]
        return g, gradient

    return limit_state


def form(
    limit_state: LimitState,
    variables: Variables,
    *,
    start: Floats | None = None,
    tolerance: float = 0.01,
    iterations: int = 100,
    least_beta: float = -BETA_CAP,
    single_precision: bool = False,
) -> Reliability:
    """Hasofer and Lind's beta for each problem. Only unfinished problems are evaluated again.

    `start` is a first guess in standard normal space. A problem is done once its next step is shorter than
    `tolerance` standard deviations; where g is smooth, the error in beta is about the square of that.
    The search is local: give each mode of failure its own limit state. `Hints` describes the other options.
    """
    rows = np.arange(variables.mean.shape[1])
    u = np.zeros(variables.mean.shape) if start is None else within_cap(start)
    found = Found(np.full(len(rows), np.nan), np.zeros_like(u), u.copy(), np.zeros(len(rows), np.bool_))
    search = Search(limit_state, variables.shape, tolerance, iterations, found, least_beta)
    blocks = (slice(first, first + _BLOCK) for first in range(0, len(rows), _BLOCK))
    first_guess: NDArray[Any] = u.astype(np.float32) if single_precision else u
    rows = np.concatenate([rows[:0], *(settle_smooth_problems(search, first_guess[:, at], rows[at]) for at in blocks)])
    if rows.size:
        u = u.take(rows, axis=1)
        first = search.tangent(u, rows)
        at_medians = np.sign(first.g) * ~u.any(axis=0)
        stuck = search.descend(first, rows)
        # A sign at odds with the medians' means that the search leapt to the far side of a band.
        leapt = rows[found.converged[rows] & (found.beta[rows] * at_medians < -tolerance)]
        found.converged[leapt] = False
        stuck = np.concatenate([stuck, leapt])
        if stuck.size:
            search.look_around(stuck)
    return Reliability(found.beta, found.alpha**2, found.u, found.converged, variables)
