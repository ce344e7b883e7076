"""The paper's measures of a model: 13 statistics, ranks, errors, leverage and the Gini index."""

from collections.abc import Mapping

import numpy as np

from geodecide.api.reliability import Floats
from geodecide_wall.anfis import with_constant

type Scores = Mapping[str, float]

# Ideal values, from the paper's Table 2.
TREND_IDEALS = {"R2": 1, "AdjR2": 1, "VAF": 100, "WI": 1, "LMI": 1, "a-20": 1, "PI": 2, "KGE": 1}
ERROR_IDEALS = {"RMSE": 0, "SI": 0.1, "NMBE": 0, "MAE": 0, "MBE": 0}
IDEALS = TREND_IDEALS | ERROR_IDEALS
# The paper's Table 4 leaves out AdjR2, which always ranks as R2 does.
RANKED = tuple(name for name in IDEALS if name != "AdjR2")


def scores(observed: Floats, predicted: Floats, inputs: int) -> Scores:
    count, mean, error = len(observed), observed.mean(), predicted - observed
    r2 = 1 - (error**2).sum() / ((observed - mean) ** 2).sum()  # eq. 13
    rmse = np.sqrt((error**2).mean())  # eq. 14
    vaf = 100 * (1 - error.var() / observed.var())  # eq. 15
    adjusted = 1 - (count - 1) / (count - inputs - 1) * (1 - r2)  # eq. 21
    bias = predicted.mean() / mean
    variability = predicted.std() / observed.std() / bias
    found = {
        "R2": r2,
        "AdjR2": adjusted,
        "VAF": vaf,
        "WI": 1 - (error**2).sum() / ((abs(predicted - mean) + abs(observed - mean)) ** 2).sum(),  # eq. 16
        "LMI": 1 - abs(error).sum() / abs(observed - mean).sum(),  # eq. 17
        "a-20": (abs(error) <= 0.2 * abs(predicted)).mean(),  # eq. 19
        "PI": adjusted + 0.01 * vaf - rmse,  # eq. 20
        "KGE": 1 - np.sqrt((r2 - 1) ** 2 + (bias - 1) ** 2 + (variability - 1) ** 2),  # eq. 22
        "RMSE": rmse,
        "SI": rmse / mean,  # eq. 18
        "NMBE": 100 * error.mean() / mean,  # eq. 23
        "MAE": abs(error).mean(),  # eq. 24
        "MBE": error.mean(),  # eq. 25
    }
    return {name: float(value) for name, value in found.items()}


def ranks(models: Mapping[str, Scores]) -> dict[str, dict[str, int]]:
    """Each model's place on each statistic, from 1 for the best. Equals share a place."""
    places: dict[str, dict[str, int]] = {model: {} for model in models}
    for name in RANKED:
        badness = [abs(found[name]) if name in ERROR_IDEALS else -found[name] for found in models.values()]
        for model, place in zip(models, np.unique(badness, return_inverse=True)[1], strict=True):
            places[model][name] = int(place) + 1
    return places


def error_percent(name: str, value: float) -> float:
    """How far a statistic is from its ideal. Accuracy is 100 less this."""
    if name in ERROR_IDEALS:
        return abs(ERROR_IDEALS[name] - abs(value)) * (1 if name == "NMBE" else 100)  # eq. 29; NMBE is in %
    # Eq. 30, less its modulus, by which an R2 of -1 would be perfect.
    return 100 * (TREND_IDEALS[name] - value) / TREND_IDEALS[name]


def leverage(training: Floats, points: Floats) -> Floats:
    """How far each point lies from the middle of the training inputs: the hat matrix's diagonal."""
    middle, spread = training.mean(axis=0), np.maximum(training.std(axis=0), 1e-100)
    inverse = np.linalg.pinv(with_constant((training - middle) / spread))
    return np.asarray(((with_constant((points - middle) / spread) @ inverse) ** 2).sum(axis=1))


def leverage_limit(training: Floats) -> float:
    """The Williams plot's h* (section 6.5)."""
    return float(3 * (training.shape[1] + 1) / len(training))


def gini(values: Floats, fos: Floats) -> float:
    """Eqs. 31 to 33, on cumulative shares of values scaled to 0-1.

    The paper gives no order for the rows; they are taken by rising factor of safety.
    """
    order = np.argsort(fos, kind="stable")
    x, f = (np.cumsum(column[order] - column.min()) for column in (values, fos))
    return float(abs(x[:-1] @ f[1:] - x[1:] @ f[:-1]) / max(x[-1] * f[-1], 1e-300))
