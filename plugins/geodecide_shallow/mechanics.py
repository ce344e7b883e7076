"""The factor of safety of a slab that slides parallel to the face of a slope.

For a slab of vertical depth z whose lower share m is wet, with seepage along a face at angle b:

    F = [c + c_root + (gamma - m gamma_w) z cos^2(b) tan(phi)] / (gamma z sin(b) cos(b))

That is the infinite slope. A bank of height H has a head and a toe, where the slip must also cut through the
slab. Rankine's pressures there each gain 2 c z cos(b) from cohesion, which adds 4 c / (gamma H) to F.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geodecide.api import Batch
from geodecide.api.reliability import Floats, Indices

WATER = 9.81  # kN/m3
_RADIANS = np.pi / 180
_ROUGHEST = 80  # degrees

VARIABLES = ("cohesion", "friction_angle", "unit_weight", "wetness")
"""The uncertain inputs, in the order of the rows of a `soil` array. Cohesion includes that of the roots."""


@dataclass(frozen=True)
class Slabs:
    """The geometry and shaking, which are taken as certain, as the three numbers that F depends on:

    F = by_cohesion c / gamma + (dry - by_water m / gamma) tan(phi)
    """

    by_cohesion: Floats
    dry: Floats
    by_water: Floats

    @classmethod
    def of(cls, inputs: Batch) -> Slabs:
        kh, gradient = inputs["kh"], np.tan(inputs["angle"] * _RADIANS)
        base, ends = 1 / slip_depth(inputs), 4 / inputs["height"]
        # At a fixed vertical depth a slab thins as the face steepens, so that past 45 degrees (less, if
        # shaken) cohesion would count for more. It is held to its least worth, or steeper would be safer.
        held = np.minimum(gradient, np.sqrt(np.maximum(1 + kh * (kh - ends / base), kh**2)) - kh)
        driving = gradient + kh
        return cls((base * (1 + held**2) + ends * held) / (held + kh), (1 - kh * gradient) / driving, WATER / driving)

    def factor(self, soil: Floats, rows: Indices) -> Floats:
        """F of the slabs at `rows` in the given soil."""
        terms = self._terms(soil, rows)
        return terms.cohesive + terms.pressing * terms.tan_phi

    def safety(self, soil: Floats, rows: Indices) -> tuple[Floats, Floats]:
        """F, and its gradient by each row of `soil`."""
        cohesive, pressing, tan_phi, by_cohesion, by_water, lightness = self._terms(soil, rows)
        gradient = np.empty_like(soil)
        gradient[0] = by_cohesion * (soil[0] >= 0)
        gradient[1] = pressing * (1 + tan_phi**2) * _RADIANS * ((soil[1] >= 0) & (soil[1] <= _ROUGHEST))
        gradient[3] = -by_water * tan_phi * ((pressing > 0) & (soil[3] >= 0))
        gradient[2] = -(gradient[3] * soil[3] + cohesive) * lightness
        return cohesive + pressing * tan_phi, gradient

    def _terms(self, soil: Floats, rows: Indices) -> _Terms:
        # A far tail of a normal distribution is held to what a soil can be.
        lightness, tan_phi = 1 / np.maximum(soil[2], 1), np.tan(soil[1].clip(0, _ROUGHEST) * _RADIANS)
        by_cohesion, dry, by_water = (term.take(rows).astype(soil.dtype, copy=False) for term in vars(self).values())
        by_cohesion, by_water = by_cohesion * lightness, by_water * lightness
        # A slab that floats has no friction, and never less.
        pressing = np.maximum(dry - by_water * np.maximum(soil[3], 0), 0)
        return _Terms(by_cohesion * np.maximum(soil[0], 0), pressing, tan_phi, by_cohesion, by_water, lightness)


class _Terms(NamedTuple):
    """F = cohesive + pressing tan(phi). The rest are for its gradient: `lightness` is 1 / gamma."""

    cohesive: Floats
    pressing: Floats
    tan_phi: Floats
    by_cohesion: Floats
    by_water: Floats
    lightness: Floats


def slip_depth(inputs: Batch) -> Floats:
    """A slab is no deeper than its bank is high."""
    return np.asarray(np.minimum(inputs["slip_depth"], inputs["height"]))


def wetness(inputs: Batch) -> Floats:
    """As given, or else what has the pore pressure of `ru` on the slip plane: ru = m (gamma_w / gamma) cos^2(b)."""
    from_ru = inputs["ru"] * inputs["unit_weight"] / WATER * (1 + np.tan(inputs["angle"] * _RADIANS) ** 2)
    return np.where(np.isnan(inputs["wetness"]), np.minimum(from_ru, 1), inputs["wetness"])


def mean_soil(inputs: Batch) -> Floats:
    """The means of `VARIABLES`, (4, n). Roots that were not recorded are not relied on."""
    cohesion = inputs["cohesion"] + np.fmax(inputs["root_cohesion"], 0)
    return np.stack([cohesion, inputs["friction_angle"], inputs["unit_weight"], wetness(inputs)])
