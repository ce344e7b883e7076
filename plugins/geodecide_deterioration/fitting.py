"""Fit the chain's rates to intervals between inspections, by maximising the likelihood times a normal prior.

The logarithm of each move's rate is linear in the terms, so coefficients have a row for each term and a column for
each move. The first term is 1.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.api.wear import FASTEST_RATE, GRADES, MOVE_FROM, MOVE_TO, Floats
from geodecide_deterioration.likelihood import transition_chances

MOVES = len(MOVE_FROM)
NEVER = -40.0
"""The logarithm of the rate of a move that is not made."""
TOLERANCE = 0.005
"""In log-likelihood."""

_CHUNK = 4096
_TRIED_FOR_POOLING = 50_000
_SAMPLED_OF_EACH_CHANGE = 3000
_LONGEST_STEP = 1.5
_MOST_PASSES, _LEAST_PASSES = 400, 3
_MOST_INTERVALS_READ = 1_000_000  # by one climb, over all its passes
_MOVES_IN_ONE_READ = 4  # an interval with more costs more, in proportion
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_ROUNDING = 1.0  # in the logarithm of a rate
_NEAR = 20.0  # in log-likelihood, from the optimum


@dataclass(frozen=True)
class Transitions:
    """Pairs of successive grades, with the years between them and the terms at the first."""

    start: NDArray[np.int8]
    end: NDArray[np.int8]
    years: Floats
    terms: NDArray[Any]
    """(intervals, terms)"""
    weights: Floats
    """How many intervals each one stands for."""
    ordinary: Floats | None = None
    """Coefficients that are already settled. Those being fitted then add to them, for moves out of `start` only."""

    def take(self, rows: NDArray[Any] | slice) -> Transitions:
        arrays = ("start", "end", "years", "terms", "weights")
        return replace(self, **{name: getattr(self, name)[rows] for name in arrays})

    def pooled(self) -> Transitions:
        """The same, with identical intervals as one, where the first of them show that many are identical."""
        leading = self.take(slice(_TRIED_FOR_POOLING))._fingerprints()
        if len(np.unique(leading)) >= len(leading) / 2:
            return self
        distinct, pool = np.unique(self._fingerprints(), return_inverse=True)
        rows = np.empty(len(distinct), np.int64)
        rows[pool] = np.arange(len(pool))
        return replace(self.take(rows), weights=np.bincount(pool, self.weights).astype(float))

    def _fingerprints(self) -> NDArray[np.uint64]:
        """A 64-bit hash of each interval."""
        mixed = np.zeros(len(self.start), np.uint64)
        for column in (self.start * GRADES + self.end, self.years, *self.terms.T):
            mixed = (mixed ^ (mixed >> np.uint64(29)) ^ column.astype(float).view(np.uint64)) * _ODD_MULTIPLIER
            mixed ^= mixed >> np.uint64(32)
        return mixed

    @cached_property
    def sample(self) -> Transitions:
        return self.sampled(_SAMPLED_OF_EACH_CHANGE)

    def sampled(self, of_each_change: int) -> Transitions:
        """All of the rarer changes of grade and about so many of each common one, weighted to stand for all."""
        rows, weights = sampled_rows(self.start, self.end, of_each_change)
        return self if len(rows) == len(self.start) else replace(self.take(rows), weights=self.weights[rows] * weights)

    def scores(self, coefficients: Floats) -> Iterator[tuple[Transitions, Floats, Floats]]:
        """For each chunk: the chunk, each interval's chance, and its derivatives by the logarithms of the rates."""
        for first in range(0, len(self.start), _CHUNK):
            chunk = self.take(slice(first, first + _CHUNK))
            logarithms = chunk.terms @ coefficients
            if self.ordinary is not None:
                leaving = chunk.start[:, None] == MOVE_FROM
                logarithms = logarithms * leaving + chunk.terms[:, : len(self.ordinary)] @ self.ordinary
            bounded, slopes = _bounded(logarithms)
            chances, scores = transition_chances(np.exp(bounded), chunk.years, chunk.start, chunk.end)
            scores *= slopes if self.ordinary is None else leaving * slopes
            yield chunk, chances, scores


def _bounded(logarithms: Floats) -> tuple[Floats, Floats | NDArray[np.bool_]]:
    """The logarithms of rates, held between never and the fastest; and how much each still follows its own value.

    The corner at the fastest rate is rounded, since a search crawls along a sharp one.
    """
    bend = math.log(FASTEST_RATE) - _ROUNDING / 2
    if logarithms.max() <= bend:
        return np.maximum(logarithms, NEVER), logarithms >= NEVER
    past = (logarithms - bend).clip(0, _ROUNDING)
    return (
        logarithms.clip(NEVER, bend) + past * (1 - past / (2 * _ROUNDING)),
        (1 - past / _ROUNDING) * (logarithms >= NEVER),
    )


def sampled_rows(
    start: NDArray[np.int8], end: NDArray[np.int8], of_each_change: int = _SAMPLED_OF_EACH_CHANGE
) -> tuple[NDArray[np.int64], Floats]:
    """The rows of a sample that is the same on every run, and how many intervals each stands for."""
    change = start * GRADES + end
    stands_for = np.maximum(np.bincount(change) / of_each_change, 1)[change]
    rows = np.flatnonzero(np.random.default_rng(0).random(len(change)) * stands_for < 1)
    return rows, stands_for[rows]


@dataclass(frozen=True)
class Prior:
    """What is believed of the coefficients before the record is seen."""

    mean: Floats
    """(terms, moves)"""
    covariance: Floats
    """(terms, moves, moves). Terms are independent."""

    @cached_property
    def precision(self) -> Floats:
        blocks = np.einsum("st,tmn->smtn", np.eye(len(self.mean)), np.linalg.inv(self.covariance))
        return np.asarray(blocks.reshape(self.mean.size, self.mean.size))


@dataclass(frozen=True)
class Fit:
    coefficients: Floats
    covariance: Floats
    """Of the flattened coefficients."""
    log_likelihood: float


def log_likelihood(transitions: Transitions, coefficients: Floats) -> tuple[float, Floats]:
    """The log-likelihood of the coefficients, and its gradient."""
    total, gradient = 0.0, np.zeros_like(coefficients)
    for chunk, chances, scores in transitions.scores(coefficients):
        total += float(chunk.weights @ np.log(chances))
        gradient += (chunk.terms.T * chunk.weights) @ scores
    return total, gradient


def crude_rates(transitions: Transitions, base: Floats) -> Floats:
    """Where the search starts: the logarithms of moves over years, with one move's worth of the `base` rates."""
    moves = np.zeros(MOVES)
    for move, (start, end) in enumerate(zip(MOVE_FROM, MOVE_TO, strict=True)):
        moves[move] = transitions.weights @ ((transitions.start == start) & (transitions.end == end))
    years = np.bincount(transitions.start, transitions.weights * transitions.years, minlength=GRADES)
    return np.where(base == NEVER, NEVER, np.log((moves + 1) / (years[MOVE_FROM] + np.exp(-base))))


def fit(transitions: Transitions, prior: Prior, start: Floats | None = None, tolerance: float = TOLERANCE) -> Fit:
    """The most probable coefficients, to within `tolerance` of the greatest log-likelihood.

    A sample brings them close. A large record is then read only a few times, and the search ends there even if it
    is short of the tolerance.
    """
    transitions, coefficients = transitions.pooled(), prior.mean if start is None else start
    if len(transitions.start) > 2 * len(transitions.sample.start):
        coefficients = approach(transitions.sample, prior, coefficients)
    coefficients, likelihood = _climb(transitions, prior, coefficients, tolerance)
    return Fit(coefficients, _covariance(transitions, prior, coefficients), likelihood)


def approach(sample: Transitions, prior: Prior, start: Floats) -> Floats:
    """Coefficients that are as near the most probable as a weighted sample can tell."""
    return _climb(sample, prior, start, max(float(sample.weights.mean()), _NEAR / 10))[0]


def _covariance(transitions: Transitions, prior: Prior, coefficients: Floats) -> Floats:
    """The inverse of the information, which is estimated from the outer products of the intervals' scores."""
    information = prior.precision.copy()
    for chunk, _, scores in transitions.sample.scores(coefficients):
        weighted = scores * np.sqrt(chunk.weights)[:, None]
        rows = (chunk.terms[:, :, None] * weighted[:, None, :]).reshape(len(scores), -1)
        information += rows.T @ rows
    return np.asarray(np.linalg.inv(information))


def _passes_allowed(transitions: Transitions, coefficients: Floats) -> int:
    """Fewer over more intervals, and over those that hold many moves, as when inspectors often disagree."""
    moves = min(math.exp(coefficients[0].max()), FASTEST_RATE) * transitions.years.mean()
    cost = len(transitions.start) * max(moves / _MOVES_IN_ONE_READ, 1)
    return int(np.clip(_MOST_INTERVALS_READ / cost, _LEAST_PASSES, _MOST_PASSES))


def _climb(transitions: Transitions, prior: Prior, coefficients: Floats, tolerance: float) -> tuple[Floats, float]:
    """Newton's steps on the estimated information while the optimum is far, then BFGS's corrections to it."""

    def posterior(point: Floats) -> tuple[float, Floats, float]:
        likelihood, gradient = log_likelihood(transitions, point)
        distance = (point - prior.mean).ravel()
        pull = prior.precision @ distance
        return likelihood - float(distance @ pull) / 2, gradient.ravel() - pull, likelihood

    height, gradient, likelihood = posterior(coefficients)
    inverse = _covariance(transitions, prior, coefficients)
    passes = _passes_allowed(transitions, coefficients)
    while passes > 0:
        step = inverse @ gradient
        if gradient @ step / 2 < tolerance:
            break
        passes -= 1
        step *= min(1, _LONGEST_STEP / np.abs(step).max())
        while (reached := posterior(coefficients + step.reshape(coefficients.shape)))[0] < height:
            step, passes = step / 3, passes - 1
            if gradient @ step < tolerance / 100 or passes < 0:
                return coefficients, likelihood
        gain, change = reached[0] - height, gradient - reached[1]
        coefficients, (height, gradient, likelihood) = coefficients + step.reshape(coefficients.shape), reached
        if gain > _NEAR and gradient @ inverse @ gradient / 2 > _NEAR:
            inverse = _covariance(transitions, prior, coefficients)
        elif (curvature := step @ change) > 0:
            pushed = inverse @ change / curvature
            inverse += np.outer(step, step * (1 + change @ pushed) / curvature - pushed) - np.outer(pushed, step)
    return coefficients, likelihood
