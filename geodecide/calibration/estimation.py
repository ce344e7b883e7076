"""Rates and factors from counts of failures: two Poisson regressions with normal priors.

The first takes the steps between grades, and the factors, from the failures whose grade is known. The second takes
each type's level from all of them. A class with few failures leans on its neighbours and on the starting values.

Everything here is a logarithm, measured from the starting values.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

CONFIDENCE = 0.95

# Standard deviations of the priors: 0.7 is a factor of two.
_LEVEL_SD = 10.0  # the network against the starting rates, which says next to nothing
_TYPE_SD = 1.0  # a type against the network
_STEEPNESS_SD = 0.4  # every step between grades together
_GRADE_SD = 0.5  # one grade, in all types
_CLASS_SD = 0.5  # one grade of one type

_DRAWS = 4000
_STIFFNESS = 1e7
"""Of the penalty that holds the factors within their bounds."""


@dataclass(frozen=True)
class Values:
    """A set of rates and factors. A leading axis may hold many sets.

    The last type stands for any that the log says nothing of.
    """

    level: Numbers
    """By type. It scales all that the type is expected to suffer."""
    steps: Numbers
    """By type and grade, on top of the level."""
    factors: Numbers

    @classmethod
    def starting(cls, types: int, grades: int, factors: int) -> Values:
        return cls(np.zeros(types + 1), np.zeros((types + 1, grades)), np.zeros(factors))

    @property
    def rates(self) -> Numbers:
        return self.level[..., None] + self.steps

    def __getitem__(self, sets: int | slice) -> Values:
        return Values(self.level[sets], self.steps[sets], self.factors[sets])


@dataclass(frozen=True)
class Evidence:
    """Groups of like assets and days, with the failures that they had and those that some values expect of them."""

    asset_type: NDArray[np.intp]
    grade: NDArray[np.intp]
    grade_known: NDArray[np.bool_]
    failures: Numbers
    expected: Numbers
    grade_share: Numbers
    """The share of the expected failures that is in proportion to the grade's rate."""
    factor_shares: Numbers
    """The same for each factor, (groups, factors)."""


@dataclass(frozen=True)
class Priors:
    rates: Numbers
    """The logarithm of each grade's starting rate."""
    factor_sds: Numbers
    bounds: Numbers
    floors: Numbers
    """The factors must keep to `bounds @ factors >= floors`."""


def estimate(evidence: Evidence, current: Values, priors: Priors, draws: int = _DRAWS) -> Values:
    """The likeliest values, and then draws from their posterior.

    `evidence` is as the `current` values see it. Where a share is neither 0 nor 1, the answer is one step of
    Fisher's scoring: ask again with the new values.
    """
    rng = np.random.default_rng(0)
    steps, factors = _steps_and_factors(evidence, current, priors, rng, draws)
    types, grades = current.steps.shape

    def by_class(values: Numbers) -> Numbers:
        """Sums for each type and grade, weighted by the expected failures at the starting level."""
        weights = evidence.expected * np.exp(-current.level[evidence.asset_type]) * values
        return _sums(evidence.asset_type * grades + evidence.grade, weights, types * grades).reshape(types, -1)

    exposure = by_class(np.ones(len(evidence.expected)))
    shares = np.array([by_class(share) for share in (evidence.grade_share, *evidence.factor_shares.T)])
    shares /= np.maximum(exposure, 1e-300)
    by_factors = np.tensordot(factors - current.factors, shares[1:], 1)
    expected = (exposure * np.exp(shares[0] * (steps - current.steps) + by_factors)).sum(axis=2)
    # What each type would expect with the network's own steps, so that its level is measured against the network.
    usual = (exposure * np.exp(shares[0] * (steps[0, -1] - current.steps) + by_factors[0])).sum(axis=1)
    failures = _sums(evidence.asset_type, evidence.failures, types)
    design = np.column_stack([np.ones(types), np.eye(types)])
    levels = _posterior(design, failures, usual, np.array([_LEVEL_SD, *[_TYPE_SD] * types]), rng, draws) @ design.T
    pooled = (exposure * np.exp(shares[0] * (steps[:, -1:] - current.steps) + by_factors)).sum(axis=(1, 2))
    seen = usual > 0
    correction = np.where(seen, usual / np.where(seen, expected, 1), (pooled[0] / pooled)[:, None])
    return Values(levels + np.log(correction), steps, factors)


def interval(values: Numbers) -> tuple[Numbers, Numbers]:
    """The ends of each value's interval, from the likeliest value and its draws along the first axis."""
    low, high = np.quantile(values[1:], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=0)
    return np.minimum(low, values[0]), np.maximum(high, values[0])


def _steps_and_factors(
    evidence: Evidence, current: Values, priors: Priors, rng: np.random.Generator, draws: int
) -> tuple[Numbers, Numbers]:
    """The steps, under which no worse grade has a lower rate, by draw, type and grade; and the factors, by draw."""
    types, grades = current.steps.shape
    known = Evidence(*(values[evidence.grade_known] for values in vars(evidence).values()))
    classes, grade = known.asset_type * grades + known.grade, np.tile(np.arange(grades), types)
    of_steps = np.column_stack([grade - grade.mean(), np.eye(grades)[grade], np.eye(types * grades)])
    design = np.column_stack(
        [
            np.ones(len(classes)),
            np.eye(types)[known.asset_type],
            known.grade_share[:, None] * of_steps[classes],
            known.factor_shares,
        ]
    )
    sds = [_LEVEL_SD, *[_TYPE_SD] * types, _STEEPNESS_SD, *[_GRADE_SD] * grades, *[_CLASS_SD] * (types * grades)]
    now = current.level[known.asset_type] + known.grade_share * current.steps.ravel()[classes]
    centres, factor_sds = _factor_priors(known, current, priors)
    expected = known.expected * np.exp(-now + known.factor_shares @ (centres - current.factors))
    limits = (
        np.hstack([np.zeros((len(priors.bounds), len(sds))), priors.bounds]),
        priors.floors - priors.bounds @ centres,
    )
    effects = _posterior(design, known.failures, expected, np.concatenate([sds, factor_sds]), rng, draws, limits)
    rates = priors.rates + (effects[:, 1 + types : len(sds)] @ of_steps.T).reshape(-1, types, grades)
    failures = _sums(classes, known.failures, types * grades).reshape(types, grades)
    return _in_order(rates, weights=failures + 1) - priors.rates, centres + effects[:, len(sds) :]


def _factor_priors(known: Evidence, current: Values, priors: Priors) -> tuple[Numbers, Numbers]:
    """Each factor's prior mean and deviation, with a brake about its current value that moves no final answer.

    Where a factor scales only part of a rate and has been pulled far below its start, the likelihood curves more
    than a regression's does. The brake is that extra curvature, without which the steps would swing to and fro.
    """
    weights = known.expected[:, None] * known.factor_shares
    partial = (weights * (1 - known.factor_shares)).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-300)
    brake = partial * np.maximum(-current.factors, 0)
    return current.factors * brake / (1 + brake), priors.factor_sds / np.sqrt(1 + brake)


def _sums(groups: NDArray[np.intp], values: Numbers, count: int) -> Numbers:
    return np.bincount(groups, values, count).astype(np.float64)


def _in_order(values: Numbers, weights: Numbers) -> Numbers:
    """Isotonic regression along the last axis: neighbours that are out of order take their weighted mean.

    This is its max-min form, which does every draw at once where scipy's would take them one by one.
    """
    size = values.shape[-1]
    ordered = np.full_like(values, -np.inf)
    for first in range(size):
        means = np.cumsum((values * weights)[..., first:], axis=-1) / np.cumsum(weights[..., first:], axis=-1)
        least_ahead = np.minimum.accumulate(means[..., ::-1], axis=-1)[..., ::-1]
        ordered[..., first:] = np.maximum(ordered[..., first:], least_ahead)
    return ordered


def _posterior(
    design: Numbers,
    failures: Numbers,
    expected: Numbers,
    spread: Numbers,
    rng: np.random.Generator,
    draws: int,
    limits: tuple[Numbers, Numbers] | None = None,
) -> Numbers:
    """The likeliest effects, by Newton's method, and then draws from Laplace's approximation about them, as rows.

    failures ~ Poisson(expected * exp(design @ effects)), and effects ~ Normal(0, spread). With `limits` of
    (bounds, floors), the likeliest effects keep to `bounds @ effects >= floors`.
    """
    bounds, floors = limits or (np.zeros((0, len(spread))), np.zeros(0))

    def breach(effects: Numbers) -> Numbers:
        return np.minimum(bounds @ effects - floors, 0)

    def cost(effects: Numbers) -> float:
        logs = design @ effects
        penalty = (effects**2 / spread**2).sum() + _STIFFNESS * (breach(effects) ** 2).sum()
        return float(expected @ np.exp(logs.clip(max=200)) - failures @ logs + penalty / 2)

    mode = np.zeros_like(spread)
    for _ in range(200):
        mean, breached = expected * np.exp((design @ mode).clip(max=200)), bounds[breach(mode) < 0]
        gradient = design.T @ (mean - failures) + mode / spread**2 + _STIFFNESS * breach(mode) @ bounds
        curvature = design.T * mean @ design + np.diag(spread**-2)
        step = np.linalg.solve(curvature + _STIFFNESS * breached.T @ breached, -gradient)
        if -gradient @ step < 1e-9:
            break
        lengths = 0.5 ** np.arange(60)
        mode = mode + step * next((length for length in lengths if cost(mode + length * step) < cost(mode)), 0)
    return np.vstack([mode, rng.multivariate_normal(mode, np.linalg.inv(curvature), draws, method="cholesky")])
