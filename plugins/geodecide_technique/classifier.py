"""A map labelled with techniques, and the confidence in each that it gives a site.

The paper reads the label of the one winning unit, but with 300 units and 100 projects most units have no
label. Here each project lends its technique to the units near it, and a site reads the units near it, both
through one Gaussian kernel. As the kernel narrows, this becomes the paper's rule.
"""

from dataclasses import dataclass

import numpy as np

from geodecide_technique.scaling import Floats, Indices, Scaling, blocks, count_known, squared_distances
from geodecide_technique.som import Lattice

_LEAST_VARIANCE = 1e-4  # for a map that fits its projects exactly
_NEGLIGIBLE = -50.0  # a log weight; far lower ones would underflow


@dataclass(frozen=True)
class Smoothing:
    width: float
    """The kernel's variance, as a multiple of the projects' own about their units."""
    sharpness: float = 1.0


@dataclass(frozen=True)
class Placement:
    """Where sites fall on a map, a row for each."""

    unit: Indices
    """The winning unit (equation 1)."""
    distance: Floats
    """From that unit: the root mean square over the site's known factors, each scaled 0 to 1."""
    confidence: Floats
    """In each technique; a row adds up to 1."""


@dataclass(frozen=True)
class LabelledMap:
    scaling: Scaling
    lattice: Lattice
    shares: Floats
    """Of each technique (columns) at each unit (rows)."""
    variance: float
    """Of the kernel."""

    def place(self, sites: Floats) -> Placement:
        """A site with gaps is near many units, and its confidence is spread over their techniques."""
        points, weights = self.scaling.points(sites), self.lattice.weights
        known = ~np.isnan(points)
        points[~known] = 0
        # Squared distances less each site's own squared length, which is the same for every unit, as one product.
        if known.all():
            of_sites, of_units = np.c_[points, np.ones(len(points))], np.c_[-2 * weights, (weights**2).sum(axis=1)]
        else:
            of_sites, of_units = np.c_[points, known], np.c_[-2 * weights, weights**2]
        of_units = np.ascontiguousarray(of_units.T / (-2 * self.variance))
        unit, support = np.empty(len(sites), dtype=np.intp), np.empty((len(sites), self.shares.shape[1]))
        for rows in blocks(len(sites)):
            log_weights = of_sites[rows] @ of_units
            unit[rows] = nearest = log_weights.argmax(axis=1)
            log_weights -= log_weights[np.arange(len(nearest)), nearest, None]
            support[rows] = _kernel(log_weights) @ self.shares
        least = ((points - weights[unit]) ** 2 * known).sum(axis=1)
        return Placement(
            unit=unit,
            distance=np.sqrt(least / np.maximum(count_known(sites), 1)),
            confidence=support / support.sum(axis=1, keepdims=True),
        )


def label_map(
    scaling: Scaling, lattice: Lattice, sites: Floats, built: Indices, techniques: int, smoothing: Smoothing
) -> LabelledMap:
    """Give each unit its shares of the techniques. `built` numbers them from 0."""
    squares = squared_distances(scaling.points(sites), lattice.weights)
    least = squares.min(axis=1, keepdims=True)
    variance = smoothing.width * max(float(least.sum() / count_known(sites).sum()), _LEAST_VARIANCE)

    # Each project has one vote to share out. Logs keep the nearest voters of a unit that is far from all.
    spread = _kernel((least - squares) / (2 * variance)).sum(axis=1, keepdims=True)
    log_votes = (least - squares) / (2 * variance) - np.log(spread)
    votes = _kernel(log_votes - log_votes.max(axis=0))
    shares = votes.T @ np.eye(techniques)[built] / votes.sum(axis=0)[:, None]

    # A wide kernel blurs a clear lead. Raising the shares to a power restores it.
    shares **= smoothing.sharpness
    shares /= shares.sum(axis=1, keepdims=True)

    # A technique built n times keeps n / (n + 1) of its share, so that one precedent is never a certainty.
    times = np.bincount(built, minlength=techniques)
    shares *= times / (times + 1)
    shares += (1 - shares.sum(axis=1, keepdims=True)) / techniques
    return LabelledMap(scaling, lattice, shares, variance)


def _kernel(log_weights: Floats) -> Floats:
    """Gaussian weights from their logarithms, which it overwrites."""
    return np.exp(np.maximum(log_weights, _NEGLIGIBLE, out=log_weights), out=log_weights)
