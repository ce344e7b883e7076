"""Many lines in a few arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Paths:
    """The points of several lines, one line after another."""

    line: NDArray[np.int64]
    """For each point, the number of its line. These never fall."""
    points: NDArray[np.float64]
    """Longitude and latitude, in degrees."""

    def where(self, kept: NDArray[np.bool_]) -> Paths:
        """Only the points for which `kept` is true."""
        return Paths(self.line[kept], self.points[kept])

    @property
    def lengths(self) -> NDArray[np.int64]:
        """How many points each line has, leaving out lines that have none."""
        return np.unique(self.line, return_counts=True)[1]
