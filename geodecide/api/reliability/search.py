"""The search for the design point, which must cope with kinks and flat regions."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.api.reliability.variables import Floats, Indices, values_at

type LimitState = Callable[[Floats, Indices], tuple[Floats, Floats]]
"""From values x (k, m) and the problem that each column belongs to (m,), which may repeat, to the margin
g (m,) and dg/dx (k, m). Failure is g < 0. It must take any x within BETA_CAP standard deviations, so
clip a normal variable that cannot be negative. The nearer g is to linear, the fewer calls are made."""

type Margin = Callable[[Floats, Indices], Floats]
"""A limit state without its gradient."""

BETA_CAP = 8.0
"""Beta is held within plus or minus this: a probability of 6e-16 stands for "cannot happen"."""


@dataclass(frozen=True)
class Found:
    beta: Floats
    alpha: Floats
    u: Floats
    converged: NDArray[np.bool_]

    def record(self, rows: Indices, beta: Floats, alpha: Floats) -> None:
        """Keep the answers of problems that converged."""
        self.beta[rows], self.converged[rows] = beta, True
        for index, component in enumerate(alpha):  # Row by row: quicker than one assignment to both axes.
            self.alpha[index][rows], self.u[index][rows] = component, component * beta


@dataclass(frozen=True)
class _Tangent:
    """The limit state linearised at u: the plane alpha . u = beta, which lies `gap` away from u."""

    u: Floats
    g: Floats
    alpha: Floats
    beta: Floats
    gap: Floats
    """NaN where g is flat or not finite."""
    steepness: Floats
    step: Floats
    """From u to the plane's nearest point to the origin, or to the cap if that is nearer."""

    def take(self, index: Indices) -> _Tangent:
        return _Tangent(*(field.take(index, axis=-1) for field in vars(self).values()))

    def put(self, index: Indices, other: _Tangent) -> None:
        for field, new in zip(vars(self).values(), vars(other).values(), strict=True):
            field[..., index] = new


@dataclass(frozen=True)
class _Rival:
    """A second tangent, from across a kink or a sharp bend. NaN for a problem that has refused no step."""

    u: Floats
    alpha: Floats
    beta: Floats

    def take(self, index: Indices) -> _Rival:
        return _Rival(self.u.take(index, axis=1), self.alpha.take(index, axis=1), self.beta[index])

    def steer(self, kept: _Tangent, dropped: _Tangent, refused: NDArray[np.bool_], radius: Floats) -> Floats:
        """The next step: to where the two tangents meet, if they hem the design point in between them."""
        rows = np.flatnonzero(refused | ~np.isnan(self.beta))
        here, old = kept.take(rows), self.take(rows)
        # The older rival stays while it is close by and the more oblique.
        stays = (_length(old.u - here.u) < 4 * radius[rows]) & (
            dot(old.alpha, here.alpha) < dot(dropped.alpha[:, rows], here.alpha)
        )
        new = rows[~stays]
        self.u[:, new], self.alpha[:, new], self.beta[new] = (
            dropped.u[:, new],
            dropped.alpha[:, new],
            dropped.beta[new],
        )
        alpha, beta = self.alpha[:, rows], self.beta[rows]
        cosine = dot(here.alpha, alpha)
        own, other = here.beta - cosine * beta, beta - cosine * here.beta
        meeting = (own * here.alpha + other * alpha) / np.maximum(1 - cosine**2, 1e-9)
        hemmed = (np.sign(own) == np.sign(other)) & (np.abs(cosine) < 1 - 1e-9)
        # Otherwise one tangent governs. If that is the rival, just met by a refused step, aim for it.
        across = refused[rows] & (np.abs(beta) > np.abs(here.beta)) & (beta * here.beta > 0)
        step = kept.step.copy()
        aim = within_cap(np.where(hemmed, meeting, alpha * beta))
        step[:, rows[hemmed | across]] = (aim - here.u)[:, hemmed | across]
        return step


@dataclass(frozen=True)
class Search:
    limit_state: LimitState
    shape: Floats
    tolerance: float
    iterations: int
    found: Found
    least_beta: float

    def beyond_limits(self, beta: Floats) -> Floats:
        """How far beta lies outside the range in which it matters; negative inside it."""
        return np.asarray(np.maximum(beta - BETA_CAP, self.least_beta - beta))

    def near_enough(self, beta: Floats) -> Floats:
        """The step that counts as arrival. The further beyond its limits beta is, the less its direction matters."""
        return np.asarray((self.beyond_limits(beta) / 2).clip(self.tolerance, max(self.tolerance, 1)))

    def tangent(self, u: Floats, rows: Indices) -> _Tangent:
        x, stretch = values_at(self.shape.take(rows, axis=-1), u)
        g, gradient = self.limit_state(x, rows)
        slope = gradient * stretch
        steepness = _length(slope)
        inverse = 1 / np.where(np.isfinite(g) & (steepness > 1e-100) & (steepness < np.inf), steepness, np.nan)
        alpha, gap = slope * -inverse, g * inverse
        beta = dot(alpha, u) + gap
        step = alpha * beta.clip(-BETA_CAP, BETA_CAP) - u
        return _Tangent(u, np.array(g, np.float64), alpha, beta, gap, steepness, step)

    def descend(self, here: _Tangent, rows: Indices) -> Indices:
        """Rackwitz and Fiessler's iteration, kept within a trust radius. Returns the rows that got stuck."""
        step, stuck, rival = here.step, [], None
        radius, weight = np.full(len(rows), np.inf), np.zeros(len(rows))
        for iteration in range(1, self.iterations + 1):
            length, slack = _length(step), np.minimum(self.beyond_limits(here.beta) / 2, 1)
            arrived = _length(here.step) < self.near_enough(here.beta)
            cornered = (radius < self.tolerance) & ((length < self.tolerance) | (radius < self.tolerance / 8))
            if (stalled := radius < slack / 2).any():
                arrived |= stalled & (self.beyond_limits(np.copysign(_length(here.u), here.beta)) > -1)
                cornered |= stalled
            stopped = arrived | cornered | np.isnan(here.gap) | (iteration == self.iterations)
            if stopped.any():
                on_surface = cornered & (np.abs(here.gap) < 2 * self.tolerance)
                done, live = np.flatnonzero(stopped), np.flatnonzero(~stopped)
                self.record(rows[done], here.take(done), arrived[done], on_surface[done])
                stuck.append(rows[(cornered | np.isnan(here.gap)) & ~arrived & ~on_surface])
                if not live.size:
                    break
                here, step, rival = here.take(live), step.take(live, axis=1), rival and rival.take(live)
                rows, length, radius, weight = rows[live], length[live], radius[live], weight[live]
            taken = np.minimum(length, radius)
            trial = self.tangent(here.u + step * (taken / np.maximum(length, 1e-300)), rows)
            # A weight that only grows rules out cycles; the first few, from far off, are no guide.
            weight = np.maximum(_weight(here), weight * (iteration > 8))
            improved = (_gain(here, trial, weight) > 0.2 * taken**2) & ~np.isnan(trial.gap)
            # A step that was short of its own accord says nothing against a longer one.
            radius = np.minimum(np.maximum(length, self.tolerance), radius) * np.where(improved, 2, 0.5)
            if (back := np.flatnonzero(~improved)).size:
                refused = trial.take(back)
                trial.put(back, here.take(back))
                here.put(back, refused)
                rival = rival or _Rival(step * np.nan, step * np.nan, taken * np.nan)
            step = trial.step if rival is None else rival.steer(trial, here, ~improved, radius)
            here = trial
        return np.concatenate(stuck)

    def record(self, rows: Indices, at: _Tangent, arrived: NDArray[Any], on_surface: NDArray[Any]) -> None:
        beta, alpha = at.beta.copy(), at.alpha.copy()
        # At a kink neither side's tangent points at the origin, but the point itself is right.
        if (kink := np.flatnonzero(on_surface & ~arrived & at.u.any(axis=0))).size:
            centre = self.tangent(np.zeros((len(at.u), len(kink))), rows[kink]).g
            distance = np.copysign(_length(at.u[:, kink]), centre)
            beta[kink], alpha[:, kink] = distance + at.gap[kink], at.u[:, kink] / distance
        self.found.beta[rows] = beta = beta.clip(-BETA_CAP, BETA_CAP)
        self.found.alpha[:, rows] = np.where(np.isnan(alpha), 0, alpha)
        self.found.u[:, rows] = np.where(np.isnan(alpha), at.u, alpha * beta)
        self.found.converged[rows] = arrived | on_surface

    def look_around(self, rows: Indices) -> None:
        """Where the gradient led nowhere, seek g = 0 along each axis and diagonal, and descend from there."""
        count = self.shape.shape[1]
        diagonals = np.array(list(product((-1.0, 1.0), repeat=count))).T / math.sqrt(count)
        rays = BETA_CAP * np.hstack([np.eye(count), -np.eye(count), diagonals])
        centre = self.tangent(np.zeros((count, len(rows))), rows).g
        owner, ends = np.repeat(np.arange(len(rows)), rays.shape[1]), np.tile(rays, len(rows))
        outer = self.tangent(ends, rows[owner]).g
        crosses = ((outer < 0) != (centre < 0)[owner]) & ~np.isnan(outer + centre[owner])
        settled = ~(crosses | np.isnan(outer)).reshape(len(rows), -1).any(axis=1) & ~np.isnan(centre)
        self.found.beta[rows[settled]] = np.where(centre[settled] < 0, -BETA_CAP, BETA_CAP)
        self.found.converged[rows[settled]] = True
        if not crosses.any():
            return
        owner, ends, reach = owner[crosses], ends[:, crosses], np.ones(np.count_nonzero(crosses))
        for halving in range(1, 11):
            nearer = reach - 0.5**halving
            beyond = (self.tangent(ends * nearer, rows[owner]).g < 0) != (centre < 0)[owner]
            reach = np.where(beyond, nearer, reach)
        order = np.lexsort((reach, owner))
        nearest = order[np.unique(owner[order], return_index=True)[1]]
        rows = rows[owner[nearest]]
        self.descend(self.tangent((ends * reach)[:, nearest], rows), rows)


def _weight(here: _Tangent) -> Floats:
    """The merit's weight on |g|: twice the Lagrange multiplier, which at a corner is |u| / cos(u, alpha)."""
    square = dot(here.u, here.u)
    multiplier = square / np.maximum(np.abs(here.beta - here.gap), 0.1 * np.sqrt(square) + 1e-12)
    return np.asarray(2 * np.maximum(multiplier, np.abs(here.beta)) / here.steepness)


def _gain(here: _Tangent, trial: _Tangent, weight: Floats) -> Floats:
    """The fall in Zhang and Der Kiureghian's merit, |u|^2 / 2 + weight |g|."""
    nearer = (dot(here.u, here.u) - dot(trial.u, trial.u)) / 2
    return np.asarray(nearer + weight * (np.abs(here.g) - np.abs(trial.g)))


def within_cap(u: Floats) -> Floats:
    return u * (BETA_CAP / np.maximum(_length(u), BETA_CAP))


def dot(a: Floats, b: Floats) -> Floats:
    """The dot product of each column of `a` with that of `b`."""
    total = a[0] * b[0]
    for index in range(1, len(a)):  # Row by row: quicker than a sum over the short axis.
        total += a[index] * b[index]
    return np.asarray(total)


def _length(a: Floats) -> Floats:
    return np.sqrt(dot(a, a))
