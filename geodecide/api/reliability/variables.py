"""Normal and lognormal variables, and the way to them from standard normal space."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]

_CDF_RANGE = (-39, 9)  # beyond it, a double holds only 0 or 1
_CDF_STEP = 1 / 128
# Gauss and Legendre's rule of four points, on the interval from 0 to 1.
_GAUSS_POINTS = (0.06943184420297371, 0.33000947820757187, 0.6699905217924281, 0.9305681557970263)
_GAUSS_WEIGHTS = (0.17392742256872692, 0.32607257743127305, 0.32607257743127305, 0.17392742256872692)


@dataclass(frozen=True)
class Variables:
    """Independent random variables. One whose mean or coefficient of variation is zero is a constant."""

    mean: Floats
    cov: Floats
    lognormal: Mask
    """For each problem, whether its variables are lognormal rather than normal."""

    @cached_property
    def shape(self) -> Floats:
        """Median, log-scale and scale, (3, k, n), such that x = median exp(log-scale u) + scale u.

        Where every problem is lognormal the scale is 0, and is left off.
        """
        shape = np.empty((2 if self.lognormal.all() else 3, *self.mean.shape))
        spread = 1 + (self.cov * self.lognormal) ** 2
        np.divide(self.mean, np.sqrt(spread), shape[0])
        np.sqrt(np.log(spread), shape[1])
        shape[2:] = np.abs(self.mean) * self.cov * ~self.lognormal if len(shape) == 3 else 0
        return shape

    @cached_property
    def _single_shape(self) -> NDArray[Any]:
        return self.shape.astype(np.float32)

    @property
    def varies(self) -> Mask:
        return np.asarray(self.mean * self.cov != 0)

    def take(self, rows: Indices) -> Variables:
        """The variables of some of the problems."""
        return Variables(self.mean.take(rows, axis=1), self.cov.take(rows, axis=1), self.lognormal.take(rows))

    def at(self, u: Floats) -> Floats:
        """The values at standard normal points (k, n), or (count, k, n), in the precision of the points."""
        return values_at(self._single_shape if u.dtype == np.float32 else self.shape, u)[0]


def normal_cdf(x: ArrayLike) -> Floats:
    """The standard normal distribution function, to twelve figures in the lower tail.

    numpy has no error function, and scipy is slow to import. So the density is integrated from a tabled value.
    """
    bounded = np.asarray(x, dtype=np.float64).clip(*_CDF_RANGE)
    steps = np.floor(np.fmax(bounded, _CDF_RANGE[0]) / _CDF_STEP)
    start = steps * _CDF_STEP
    width = bounded - start
    density = sum(
        w * np.exp(-0.5 * (start + p * width) ** 2) for p, w in zip(_GAUSS_POINTS, _GAUSS_WEIGHTS, strict=True)
    )
    tabled = _cdf_table().take((steps - _CDF_RANGE[0] / _CDF_STEP).astype(np.intp))
    return np.asarray(np.minimum(tabled + density * width / math.sqrt(2 * math.pi), 1))


@cache
def _cdf_table() -> Floats:
    nodes = np.arange(_CDF_RANGE[0], _CDF_RANGE[1] + _CDF_STEP, _CDF_STEP)
    return np.fromiter(map(math.erfc, (nodes / -math.sqrt(2)).tolist()), np.float64) / 2


def beta_of(probability: float) -> float:
    """The reliability index that goes with a probability of failure."""
    from statistics import NormalDist

    return -NormalDist().inv_cdf(min(max(probability, 1e-300), 1 - 1e-15))


def sample(variables: Variables, count: int, rng: np.random.Generator) -> Floats:
    """Random values, (count, k, n). Problems share their draws, so none depends on the rest of its batch."""
    return variables.at(rng.standard_normal((count, len(variables.mean), 1)))


def values_at(shape: Floats, u: Floats) -> tuple[Floats, Floats]:
    """x and dx/du."""
    median, log_scale, *scale = shape
    grown = log_scale * u
    np.exp(grown, out=grown)
    grown *= median
    return (grown + scale[0] * u, grown * log_scale + scale[0]) if scale else (grown, grown * log_scale)
