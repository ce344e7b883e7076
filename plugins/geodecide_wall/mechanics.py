"""The statics of a gravity wall with a vertical back and a battered face, per metre run, in kN and m.

Equation numbers are those of "Reliability Analysis of Gravity Retaining Wall Using Hybrid ANFIS", which
treats overturning of a dry wall behind level, unloaded ground.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geodecide.api import Batch
from geodecide.api.reliability import Floats, Indices
from geodecide_wall.columns import FOS_CAP

WATER = 9.81  # kN/m3
_RADIANS = np.pi / 180


@dataclass(frozen=True)
class Walls:
    """What is taken as certain about each wall."""

    height: Floats
    base_width: Floats
    weight: Floats
    restoring_moment: Floats
    water_height: Floats
    surcharge: Floats
    slope_sine: Floats
    kh: Floats
    earthquake_coefficient: Floats
    centroid_height: Floats

    @classmethod
    def of(cls, batch: Batch) -> Walls:
        height, base, top = batch["height"], batch["base_width"], top_width(batch)
        batter, kh = base - top, np.nan_to_num(batch["kh"])
        stem, wedge = (batch["wall_unit_weight"] * height * width for width in (top, batter / 2))  # eq. 11
        return cls(
            height,
            base,
            weight=stem + wedge,
            restoring_moment=stem * (batter + top / 2) + wedge * batter * 2 / 3,  # eqs. 8 and 11
            water_height=np.minimum(batch["water_height"], height),  # The rest spills over the top.
            surcharge=batch["surcharge"],
            slope_sine=np.sin(np.radians(batch["backfill_angle"])),
            kh=kh,
            earthquake_coefficient=earthquake_coefficient(kh),
            centroid_height=height / 3 * (base + 2 * top) / (base + top),
        )

    def take(self, rows: Indices) -> Walls:
        return Walls(*(field.take(rows) for field in vars(self).values()))

    @property
    def uplift(self) -> Floats:
        """Water pressure under the base, falling from the heel to nothing at the toe."""
        return WATER / 2 * self.water_height * self.base_width

    @property
    def uplift_moment(self) -> Floats:
        return self.uplift * self.base_width * (2 / 3)

    @property
    def normal_force(self) -> Floats:
        """What presses the base on the ground; negative for a wall that would float."""
        return self.weight - self.uplift


class Soil(NamedTuple):
    cohesion: Floats
    unit_weight: Floats
    friction_angle: Floats

    @classmethod
    def of(cls, values: Floats) -> Soil:
        """From the first three random variables, less the impossible values in their far tails."""
        return cls(np.maximum(values[0], 0), np.maximum(values[1], 0.1), values[2].clip(0, 85))


class Thrust(NamedTuple):
    """A horizontal force on the back of the wall, and its moment about the toe."""

    force: Floats
    moment: Floats


def top_width(batch: Batch) -> Floats:
    """An overhang is not counted: such a wall is taken as a rectangle as wide as its base."""
    return np.asarray(np.minimum(batch["top_width"], batch["base_width"]))


def active_coefficient(friction_sine: Floats, slope_sine: Floats) -> Floats:
    """Rankine's horizontal coefficient, which on level ground is eq. 10.

    The downward part of a sloping fill's thrust is left out, or a steeper fill could look safer. Rankine has
    no answer for a fill steeper than phi; it keeps the value at phi, the square of cos phi.
    """
    level = (1 - friction_sine) / (1 + friction_sine)
    if not slope_sine.any():
        return level
    slope_square = np.minimum(slope_sine, friction_sine) ** 2
    room, near = friction_sine**2 - slope_square, slope_square / 4 + 1e-300
    # Rankine's root turns vertical as phi nears the slope, which no search can follow. Over that last
    # eighth of the angle a tangent parabola stands in for it, on the safe side.
    share = np.minimum(room, near) / near
    cosine, root = np.sqrt(1 - slope_square), np.sqrt(np.maximum(room, near)) * share * (3 - share) / 2
    return np.where(slope_sine > 0, (1 - slope_square) * (cosine - root) / (cosine + root), level)


def earthquake_coefficient(kh: Floats) -> Floats:
    """What an earthquake adds to the active coefficient: Seed and Whitman's 3/4 kh.

    That is a straight line through Mononobe and Okabe's curve for a friction angle of 35 degrees. From a kh of about
    0.4 the curve rises above it, and is taken in its place.
    """
    if not kh.any():
        return kh
    friction, tilt = 35 * _RADIANS, np.arctan(kh)
    spare = np.maximum(friction - tilt, 0)
    curve = (np.cos(spare) / np.cos(tilt) / (1 + np.sqrt(np.sin(friction) * np.sin(spare) / np.cos(tilt)))) ** 2
    return np.asarray(np.maximum(0.75 * kh, curve - np.tan(np.pi / 4 - friction / 2) ** 2) * (kh > 0))


def _sine(degrees: Floats) -> Floats:
    """By the tangent of the half angle, which numpy computes several times as fast."""
    half = np.tan(degrees * (_RADIANS / 2))
    return np.asarray(2 * half / (1 + half**2))


def crack_depth(soil: Soil) -> Floats:
    """2c / (gamma sqrt(Ka)), whatever the slope. A surcharge is not relied on to close the crack."""
    if not soil.cohesion.any():
        return np.zeros_like(soil.cohesion)
    return np.asarray(2 * soil.cohesion / soil.unit_weight * np.tan((45 + soil.friction_angle / 2) * _RADIANS))


def thrusts(walls: Walls, soil: Soil) -> dict[str, Thrust]:
    """Every push on the back of the wall, by its cause."""
    height, level = walls.height, walls.water_height
    coefficient = active_coefficient(_sine(soil.friction_angle), walls.slope_sine)
    crack = np.minimum(crack_depth(soil), height)
    contact = height - crack
    # Eq. 9 is this square multiplied out; written so, it vanishes for a wall lower than the crack.
    dry = coefficient * soil.unit_weight * contact**2 / 2
    submerged = np.minimum(level, contact)
    buoyancy = coefficient * np.minimum(soil.unit_weight, WATER) * submerged**2 / 2
    surcharge = coefficient * walls.surcharge * height
    water = WATER / 2 * level**2
    pushes = {
        "soil": Thrust(dry - buoyancy, (dry * height - buoyancy * submerged) / 3),  # eq. 11: z = H / 3
        "surcharge": Thrust(surcharge, surcharge * height / 2),
        "water": Thrust(water, water * level / 3),
    }
    if (flooded := crack * (level > 0)).any():
        pushes["water in the crack"] = _crack_water(walls, flooded)
    if walls.kh.any():
        pushes |= _earthquake(walls, soil)
    return pushes


def _earthquake(walls: Walls, soil: Soil) -> dict[str, Thrust]:
    """The wall's own inertia, and the extra thrust of `earthquake_coefficient`, at 0.6 H.

    The fill counts at its full weight, since pore water moves with it, and cohesion takes nothing off.
    """
    fill = walls.earthquake_coefficient * walls.height * (soil.unit_weight * walls.height / 2 + walls.surcharge)
    inertia = walls.kh * walls.weight
    return {
        "earthquake on the fill": Thrust(fill, fill * 0.6 * walls.height),
        "earthquake on the wall": Thrust(inertia, inertia * walls.centroid_height),
    }


def _crack_water(walls: Walls, crack: Floats) -> Thrust:
    """What a crack full to the brim adds to the groundwater's pressure: a triangle, then a rectangle."""
    above = np.minimum(crack, walls.height - walls.water_height)
    triangle, rectangle = WATER / 2 * above**2, WATER * above * (crack - above)
    moment = triangle * (walls.height - above * 2 / 3) + rectangle * (walls.height - (above + crack) / 2)
    return Thrust(triangle + rectangle, moment)


def total_thrust(walls: Walls, soil: Soil) -> Thrust:
    forces, moments = zip(*thrusts(walls, soil).values(), strict=True)
    return Thrust(sum(forces[1:], forces[0]), sum(moments[1:], moments[0]))


def overturning_moment(walls: Walls, soil: Soil) -> Floats:
    return total_thrust(walls, soil).moment + walls.uplift_moment


def sliding_resistance(walls: Walls, base_friction_angle: Floats) -> Floats:
    """Friction alone: adhesion, and any soil in front of the toe, are not relied on."""
    return np.asarray(np.maximum(walls.normal_force, 0) * np.tan(base_friction_angle.clip(0, 85) * _RADIANS))


def toe_pressure(walls: Walls, net_moment: Floats) -> Floats:
    """UFC 3-220-20: a trapezium while the resultant is in the middle third, then a triangle.

    Infinite once the resultant has left the base.
    """
    force, base = walls.normal_force, walls.base_width
    triangle = np.divide(2 * force**2, 3 * net_moment, np.full_like(force, np.inf), where=net_moment > 1e-100)
    return np.where(net_moment >= np.abs(force) * base / 3, 4 * force / base - 6 * net_moment / base**2, triangle)


def moment_to_bear(walls: Walls, capacity: Floats) -> Floats:
    """`toe_pressure` inverted: the least net moment about the toe at which the ground holds."""
    force, base = np.maximum(walls.normal_force, 0), walls.base_width
    triangle = 2 * force**2 / (3 * np.maximum(capacity, 1e-9))
    trapezium = (4 * force - capacity * base) * base / 6
    return np.asarray(np.where(capacity * base >= 2 * force, triangle, trapezium))


def factor_of_safety(resistance: Floats, load: Floats) -> Floats:
    """Eq. 8, capped so that a wall with no load on it still has a number."""
    capped = np.full_like(load, FOS_CAP)
    np.divide(resistance, load, capped, where=load > resistance / FOS_CAP)
    return capped.clip(max=FOS_CAP)
