"""A batch of uniform slopes, in the dimensionless terms that the factor of safety depends on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.api import Batch
from geodecide_circular.columns import DEFAULT_DEPTH, SMALLEST_SLIP

type Floats = NDArray[np.float64]
type Safety = Callable[[Floats, NDArray[np.intp]], tuple[Floats, Floats]]
"""From soil (4, m) and the problem that each column belongs to, to F and its gradient."""

SOIL = ("cohesion", "friction_angle", "unit_weight", "ru")
"""The uncertain inputs, in the order of the rows of a `soil` array."""

# A far tail of a distribution is kept to what a soil can be.
_LEAST = np.array([[0.0], [0.0], [1.0], [0.0]], np.float32)
_MOST = np.array([[np.inf], [80.0], [np.inf], [1.0]], np.float32)


@dataclass(frozen=True)
class Slopes:
    """The geometry and loading, which are taken as certain."""

    height: Floats
    angle: Floats
    surcharge: Floats
    kh: Floats
    depth: Floats
    """From the toe down to firm ground, in slope heights."""

    @classmethod
    def of(cls, inputs: Batch) -> Slopes:
        depth = inputs["base_depth"] / inputs["height"]
        return cls(
            inputs["height"],
            inputs["angle"],
            np.nan_to_num(inputs["surcharge"]),
            np.nan_to_num(inputs["kh"]),
            np.where(np.isnan(depth), DEFAULT_DEPTH, depth),
        )

    def __len__(self) -> int:
        return len(self.height)

    def __getitem__(self, rows: NDArray[Any]) -> Slopes:
        return Slopes(*(field[rows] for field in vars(self).values()))

    @property
    def loaded(self) -> NDArray[np.bool_]:
        return (self.surcharge > 0) | (self.kh > 0)

    @property
    def highest_exit(self) -> Floats:
        """How far up the face a circle may come out, in slope heights."""
        return np.maximum(1 - SMALLEST_SLIP / self.height, 0)


@dataclass(frozen=True)
class Ratios:
    """The soil and surcharge with stresses divided by gamma H."""

    cohesion: Floats
    tan_phi: Floats
    ru: Floats
    surcharge: Floats
    _unit_weight: Floats
    _stress: Floats
    _within_bounds: NDArray[np.bool_]

    @classmethod
    def of(cls, soil: Floats, height: Floats, surcharge: Floats | float = 0.0) -> Ratios:
        bounded = np.minimum(np.maximum(soil, _LEAST), _MOST)
        cohesion, friction_angle, unit_weight, ru = bounded
        stress = unit_weight * height
        tan_phi = np.tan(friction_angle * (np.pi / 180))
        return cls(cohesion / stress, tan_phi, ru, surcharge / stress, unit_weight, stress, bounded == soil)

    def by_soil(
        self, by_cohesion: Floats, by_tan_phi: Floats, by_ru: Floats, by_surcharge: Floats | float = 0.0
    ) -> Floats:
        """The chain rule, from derivatives by these ratios to derivatives by the rows of `soil`."""
        gradient = np.stack(
            [
                by_cohesion / self._stress,
                by_tan_phi * (1 + self.tan_phi**2) * (np.pi / 180),
                (by_cohesion * self.cohesion + by_surcharge * self.surcharge) / -self._unit_weight,
                by_ru,
            ]
        )
        gradient *= self._within_bounds
        return gradient


def soil_of(inputs: Batch) -> Floats:
    return np.stack([inputs[name] for name in SOIL])
