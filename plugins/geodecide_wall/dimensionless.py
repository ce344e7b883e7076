"""The shipped ANFIS. `python -m geodecide_wall.dimensionless` trains it again and rewrites its parameters.

For a dry wall behind level, unloaded ground, the overturning moment over gamma H^3 depends only on
c / (gamma H) and phi, so one network serves every size of wall. It learns the square root of that number,
which falls smoothly to zero as the tension crack nears the base.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from geodecide.api import Batch, standard
from geodecide.api.reliability import Floats
from geodecide_wall.anfis import Anfis
from geodecide_wall.mechanics import Soil, Walls, overturning_moment

PARAMETERS = Path(__file__).with_suffix(".json")
LARGEST_FOS = 5.0
# Below this root the crack all but reaches the base, and a small error would be a large share of the moment.
_SMALLEST_ROOT = 0.001


def factor_of_safety(batch: Batch, walls: Walls, by_mechanics: Floats) -> Floats:
    """Against overturning. NaN outside the network's domain, of which the mechanics' answer is one bound."""
    plain = (walls.water_height == 0) & (walls.surcharge == 0) & (walls.slope_sine == 0) & (walls.kh == 0)
    rows = np.flatnonzero(plain & (by_mechanics <= LARGEST_FOS))
    height, unit_weight = walls.height[rows], batch["unit_weight"][rows]
    inputs = np.column_stack([batch["cohesion"][rows] / (unit_weight * height), batch["friction_angle"][rows]])
    root = _shipped()(inputs)
    moment = np.where(root >= _SMALLEST_ROOT, root, np.nan) ** 2 * unit_weight * height**3
    fos = np.full(len(plain), np.nan)
    fos[rows] = walls.restoring_moment[rows] / moment
    return fos


def retrain() -> Anfis:
    """Fit to the mechanics of a unit wall, over every friction angle and every crack short of the base."""
    from geodecide_wall.training import train_hybrid

    grid = np.meshgrid(np.linspace(0, standard.FRICTION_ANGLE.maximum, 31), np.linspace(0, 1, 9))
    friction_angle, crack = (axis.ravel() for axis in grid)
    cohesion = crack / 2 * np.tan(np.radians(45 - friction_angle / 2))
    one, nothing = np.ones_like(crack), np.zeros_like(crack)
    unloaded = dict.fromkeys(("water_height", "surcharge", "slope_sine", "kh", "earthquake_coefficient"), nothing)
    walls = Walls(one, one, one, one, centroid_height=one, **unloaded)
    root = np.sqrt(overturning_moment(walls, Soil(cohesion, one, friction_angle)))
    return train_hybrid(np.column_stack([cohesion, friction_angle]), root, "PSO", rules=4, seed=0, generations=100)


@cache
def _shipped() -> Anfis:
    stored = json.loads(PARAMETERS.read_text(encoding="utf-8"))
    return Anfis(**{name: np.array(values) for name, values in stored.items()})


if __name__ == "__main__":
    fields = (f'  "{name}": {json.dumps(values.tolist())}' for name, values in vars(retrain()).items())
    PARAMETERS.write_text("{\n" + ",\n".join(fields) + "\n}\n", encoding="utf-8")
