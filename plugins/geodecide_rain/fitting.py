"""Fitting the response to dated failures, by a posterior over a grid of the exponent and the dry share.

A failure's day has the likelihood d + (1 - d) W^p / mean(W^p), which is the day's rate over the mean day's. So only
the timing of failures counts, and not how many there are. Failures come in storms, so they weigh as much as the
number of days on which they fell, and intervals come from resampling whole months.
"""

from dataclasses import dataclass, replace

import numpy as np

from geodecide_rain.gauges import Flags, Floats, Indices, RainRecord
from geodecide_rain.wetness import Settings, mean_powers

_EXPONENTS = np.arange(0.5, 5.01, 0.1)
_DRY_SHARES = 1 / (1 + np.exp(-np.linspace(-4.5, 3, 38)))
# The standard deviations of the prior about the ruleset's values: of ln(exponent), and of the dry share's log-odds.
_EXPONENT_SCATTER, _DRY_SHARE_SCATTER = 0.3, 1.0
_RESAMPLES = 400
_LAGS = range(-3, 4)


@dataclass(frozen=True)
class Failures:
    """One entry for each failure whose rain is known."""

    row: Indices
    """Its day, as a row of the record."""
    gauge: Indices
    month: Indices
    """Months since 1970."""
    dry_weight: Floats
    """Its asset's dry share over a typical asset's."""

    def __len__(self) -> int:
        return len(self.row)

    def only(self, chosen: Flags) -> Failures:
        return Failures(self.row[chosen], self.gauge[chosen], self.month[chosen], self.dry_weight[chosen])


@dataclass(frozen=True)
class Estimate:
    start: float
    value: float
    low: float
    high: float
    """`low` to `high` is a 90% interval."""


@dataclass(frozen=True)
class Fit:
    exponent: Estimate
    dry_share: Estimate
    failures: int
    failure_days: int

    def applied_to(self, settings: Settings) -> Settings:
        return replace(settings, exponent=self.exponent.value, dry_share=self.dry_share.value)


def fit_response(failures: Failures, wetness: Floats, exposed: Flags, start: Settings) -> Fit:
    """`exposed` is the days, at each gauge, on which a failure would have been recorded."""
    used, gauge = np.unique(failures.gauge, return_inverse=True)
    wetness, exposed = wetness[:, used].astype(np.float32), exposed[:, used]
    month = np.unique(failures.month, return_inverse=True)[1]
    dry = np.minimum(_DRY_SHARES[:, None] * failures.dry_weight, 1)
    by_month = np.empty((month.max() + 1, len(_EXPONENTS), len(_DRY_SHARES)))
    for at, exponent in enumerate(_EXPONENTS):
        response = wetness[failures.row, gauge] ** exponent / mean_powers(wetness, exposed, exponent)[gauge]
        logs = np.log(np.maximum(dry + (1 - dry) * response, 1e-9))
        by_month[:, at] = np.transpose([np.bincount(month, log) for log in logs])
    days = len(np.unique(failures.row))
    by_month = by_month.reshape(len(by_month), -1) * days / len(failures)

    exponent, log_odds = (grid.ravel() for grid in np.meshgrid(_EXPONENTS, _log_odds(_DRY_SHARES), indexing="ij"))

    def log_prior(centres: Floats) -> Floats:
        """One row for each pair of a ln(exponent) and a log-odds."""
        away = (np.log(exponent) - centres[:, :1]) / _EXPONENT_SCATTER, (log_odds - centres[:, 1:]) / _DRY_SHARE_SCATTER
        return np.asarray(-(away[0] ** 2 + away[1] ** 2) / 2)

    # The first row is the fit. Each other draws its months, and its prior's centre, at random.
    rng = np.random.default_rng(0)
    weights = np.vstack([np.ones(len(by_month)), rng.exponential(size=(_RESAMPLES, len(by_month)))])
    shifts = np.vstack([np.zeros(2), rng.normal(size=(_RESAMPLES, 2)) * (_EXPONENT_SCATTER, _DRY_SHARE_SCATTER)])
    centre = np.array([np.log(start.exponent), _log_odds(np.clip(start.dry_share, 0.01, 0.95))])
    logs = weights @ by_month + log_prior(centre + shifts)
    posterior = np.exp(logs - logs.max(axis=1, keepdims=True))
    posterior /= posterior.sum(axis=1, keepdims=True)

    def estimate(first: float, values: Floats) -> Estimate:
        low, high = np.quantile(values[1:], [0.05, 0.95])
        return Estimate(first, float(values[0]), float(low), float(high))

    return Fit(
        estimate(start.exponent, np.exp(posterior @ np.log(exponent))),
        estimate(start.dry_share, 1 / (1 + np.exp(-(posterior @ log_odds)))),
        len(failures),
        days,
    )


def _log_odds(share: Floats) -> Floats:
    return np.log(share / (1 - share))


def rain_lag(failures: Failures, record: RainRecord) -> int:
    """How many days after a failure its heaviest rain clearly falls. It is negative for rain before, and 0 if unclear.

    Each gauge's rain counts over its own mean, and the lag must beat 0 in 95% of resamples of whole months.
    """
    rain = np.nan_to_num(record.rain)
    usual = np.maximum(rain.sum(axis=0) / np.maximum(record.complete.sum(axis=0), 1), 1e-9)[failures.gauge]
    month = np.unique(failures.month, return_inverse=True)[1]
    if month.max() < 5:
        return 0
    shifted = (rain[np.clip(failures.row + lag, 0, len(rain) - 1), failures.gauge] / usual for lag in _LAGS)
    by_month = np.transpose([np.bincount(month, values) for values in shifted])
    best = int(by_month.sum(axis=0).argmax())
    resampled = np.random.default_rng(0).exponential(size=(_RESAMPLES, len(by_month))) @ by_month
    return _LAGS[best] if (resampled[:, best] > resampled[:, _LAGS.index(0)]).mean() >= 0.95 else 0
