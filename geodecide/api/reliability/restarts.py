"""FORM that always gives a beta to rank by: it searches again where one search could mislead, and then falls back."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from geodecide.api.reliability.bounds import beta_by_corners, beta_by_sampling
from geodecide.api.reliability.first_order import Reliability, form
from geodecide.api.reliability.search import BETA_CAP, LimitState, Margin, dot
from geodecide.api.reliability.variables import Floats, Indices, Mask, Variables

_LOOSEST_TOLERANCE = 0.1
"""A search that crawls is repeated with a looser tolerance: many points are almost equally near, and any will do."""
_JUST_SHORT = 0.99


@dataclass(frozen=True)
class Hints:
    """What a model knows of the shape of its limit state."""

    other_ways: Floats | None = None
    """Directions in standard normal space, (count, k), in which a second design point may lie."""
    doubtful: Callable[[Reliability], Mask] | None = None
    """From the first search's answers to the problems that are worth probing in `other_ways`; None is all."""
    overshoot: float = _JUST_SHORT
    """How far out to probe, in multiples of beta. More than 1 finds more second points, and takes longer."""
    stops_at_zero: int | None = None
    """A variable, such as cohesion, that the limit state takes as 0 where a normal one would be negative."""
    monotone: bool = False
    """Whether the margin moves only one way with each variable, which gives a closer bound than sampling."""
    iterations: int = 100
    least_beta: float = -BETA_CAP
    """No beta is given as lower than this, and no time is spent on finding how much lower one is."""
    single_precision: bool = False
    """Whether the limit state takes float32 values too, and answers in kind. That is quicker, and moves beta by about
    1e-5 where the margin is of order 1. Problems that are hard to solve still get float64."""


@dataclass(frozen=True)
class _Problems:
    limit_state: LimitState
    margin: Margin
    variables: Variables
    hints: Hints
    tolerance: float = 0.01

    def take(self, chosen: Indices) -> _Problems:
        return replace(
            self,
            limit_state=lambda x, rows: self.limit_state(x, chosen.take(rows)),
            margin=lambda x, rows: self.margin(x, chosen.take(rows)),
            variables=self.variables.take(chosen),
        )

    def margin_at(self, u: Floats) -> Floats:
        return self.margin(self.variables.at(u), np.arange(u.shape[1]))

    def solve(self, start: Floats | None) -> Reliability:
        found = form(
            self.limit_state,
            self.variables,
            start=start,
            tolerance=self.tolerance,
            iterations=self.hints.iterations,
            least_beta=self.hints.least_beta,
            single_precision=self.hints.single_precision,
        )
        if self.tolerance < _LOOSEST_TOLERANCE and (slow := np.flatnonzero(~found.converged)).size:
            looser = replace(self.take(slow), tolerance=4 * self.tolerance)
            found.put(slow, looser.solve(found.standard_point[:, slow]))
        return found


def reliability(
    limit_state: LimitState,
    variables: Variables,
    hints: Hints | None = None,
    *,
    start: Floats | None = None,
    margin: Margin | None = None,
) -> Reliability:
    """Each problem's beta by `form`, with restarts. Where `converged` is false, beta is on the safe side.

    `margin` is the limit state without its gradient, where that is quicker to compute.
    """
    hints = hints or Hints()
    problems = _Problems(limit_state, margin or (lambda x, rows: limit_state(x, rows)[0]), variables, hints)
    found = problems.solve(start)
    if hints.other_ways is not None:
        doubtful = np.ones_like(found.converged) if hints.doubtful is None else hints.doubtful(found)
        if (rows := np.flatnonzero(doubtful | ~found.converged)).size:
            _try_other_ways(problems.take(rows), rows, found, hints.other_ways)
    if hints.stops_at_zero is not None:
        _try_at_zero(problems, found, hints.stops_at_zero)
    if (lost := np.flatnonzero(~found.converged)).size:
        unsolved, bound = problems.take(lost), beta_by_corners if hints.monotone else beta_by_sampling
        found.beta[lost] = bound(unsolved.margin, unsolved.variables)
    np.maximum(found.beta, hints.least_beta, out=found.beta)
    return found


def _try_other_ways(problems: _Problems, rows: Indices, found: Reliability, ways: Floats) -> None:
    """Search from wherever else the margin changes sign, and keep the nearest design point in `found` at `rows`."""
    precision = np.float32 if problems.hints.single_precision else np.float64
    stands, beta = problems.margin_at(np.zeros(problems.variables.mean.shape, precision)) >= 0, found.beta[rows]
    found.converged[rows] = converged = found.converged[rows] & (np.where(stands, beta, -beta) > -1e-3)
    reach = np.where(stands, 1, -1) * np.where(converged, np.abs(beta), BETA_CAP)
    known = found.standard_point.take(rows, axis=1) * converged
    owner, start = _crossings(problems, stands, known, reach.astype(precision), ways.astype(precision))
    if not owner.size:
        return
    other = problems.take(owner).solve(start)
    distance = np.where(other.converged & ((other.beta >= 0) == stands[owner]), np.abs(other.beta), np.inf)
    nearest = np.where(converged, np.abs(beta), np.inf) - 1e-4
    np.minimum.at(nearest, owner, distance)
    better = np.flatnonzero(np.isfinite(distance) & (distance == nearest[owner]))
    found.put(rows[owner[better]], other.take(better))


def _crossings(problems: _Problems, stands: Mask, known: Floats, reach: Floats, ways: Floats) -> tuple[Indices, Floats]:
    """Problems, which may repeat, and a point of each just past a change in the margin's sign, about `reach` away."""
    varies, overshoot, owners, ends = problems.variables.varies, problems.hints.overshoot, [], []
    for direction in ways[:, :, None]:
        end = direction * varies
        end *= _JUST_SHORT * reach / np.sqrt(np.maximum(dot(end, end), 1))
        if overshoot > _JUST_SHORT:  # Overshooting towards the known design point would only find it again.
            end *= np.where(dot(end, known) < 0.9 * reach**2, overshoot / _JUST_SHORT, 1)
        owners.append(np.flatnonzero((problems.margin_at(end) >= 0) != stands))
        ends.append(end[:, owners[-1]])
    owner, end = np.concatenate(owners), np.hstack(ends)
    crossing, share = problems.take(owner), np.ones(len(owner))
    for halving in range(1, 6) if owner.size else ():
        share -= 0.5**halving * ((crossing.margin_at(end * (share - 0.5**halving)) >= 0) != stands[owner])
    return owner, end * share


def _try_at_zero(problems: _Problems, found: Reliability, index: int) -> None:
    """A normal variable runs out at 1 / cov deviations. The margin has a cusp there, so that is solved apart."""
    variables = problems.variables
    runs_out = ~variables.lognormal & (variables.mean[index] > 0) & (variables.cov[index] > 1 / BETA_CAP)
    rows = np.flatnonzero(runs_out & ((found.beta * variables.cov[index] > 0.8) | ~found.converged))
    if not rows.size:
        return
    chosen, before = problems.take(rows), found.take(rows)
    mean = chosen.variables.mean.copy()
    mean[index] = 0
    rest = replace(chosen, variables=replace(chosen.variables, mean=mean)).solve(None)
    point = rest.standard_point
    point[index] = -1 / chosen.variables.cov[index]
    distance = np.hypot(point[index], rest.beta)
    cusp = Reliability(np.minimum(distance, BETA_CAP), (point / distance) ** 2, point, rest.converged, chosen.variables)
    # A search that stopped beside the cusp may claim a point that still stands well clear of failure.
    clear = chosen.margin_at(before.standard_point) > 0.02 * np.minimum(chosen.margin_at(0 * point), 1)
    misled = ~before.converged | (clear & (before.beta < BETA_CAP))
    better = np.flatnonzero((rest.beta > 0) & rest.converged & (misled | (cusp.beta < before.beta)))
    found.put(rows[better], cusp.take(better))
