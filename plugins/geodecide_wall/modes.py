"""Each way in which a wall fails, as a resistance and a load that depend on random variables."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from geodecide.api import Batch, standard
from geodecide.api.reliability import Floats, Indices, Variables
from geodecide_wall import mechanics
from geodecide_wall.columns import ASSUMED_BASE_FRICTION_LIMIT, ASSUMED_BEARING_COV
from geodecide_wall.mechanics import Soil, Walls

type Balance = Callable[[Floats, Indices], tuple[Floats, Floats]]
"""Resistance and load, from the variables' values (k, m) and the row of each column's wall (m,)."""


@dataclass(frozen=True)
class Mode:
    """One limit state over a batch of walls. The first three variables are always the backfill's."""

    names: tuple[str, ...]
    variables: Variables
    balance: Balance

    def margin(self, values: Floats, rows: Indices) -> Floats:
        """Negative on failure. Thrust grows as a square, so FORM finds its root nearly linear."""
        resistance, load = self.balance(values, rows)
        return np.asarray(np.sqrt(resistance) - np.sqrt(load))

    def take(self, chosen: Indices) -> Mode:
        return replace(
            self, variables=self.variables.take(chosen), balance=lambda x, rows: self.balance(x, chosen[rows])
        )


def mean_soil(batch: Batch) -> Soil:
    return Soil(*(batch[name] for name in Soil._fields))


def base_friction_angle(batch: Batch) -> Floats:
    assumed = np.minimum(batch["friction_angle"], ASSUMED_BASE_FRICTION_LIMIT)
    return np.where(np.isnan(batch["base_friction_angle"]), assumed, batch["base_friction_angle"])


def heel_pressure(batch: Batch) -> Floats:
    """The wall's full height, which the ground must carry even on a day when nothing pushes it forward."""
    return np.asarray(batch["wall_unit_weight"] * batch["height"])


def overturning(batch: Batch, walls: Walls) -> Mode:
    def balance(values: Floats, rows: Indices) -> tuple[Floats, Floats]:
        these = walls.take(rows)
        return these.restoring_moment, mechanics.overturning_moment(these, Soil.of(values))

    return _mode(batch, balance)


def sliding(batch: Batch, walls: Walls) -> Mode:
    """A base friction that was given varies on its own. One assumed from the backfill varies with it."""
    given = np.nan_to_num(batch["base_friction_angle"])
    tied = (base_friction_angle(batch) - given) / np.maximum(batch["friction_angle"], 1e-100)

    def balance(values: Floats, rows: Indices) -> tuple[Floats, Floats]:
        these = walls.take(rows)
        resistance = mechanics.sliding_resistance(these, values[3] + tied[rows] * values[2])
        return resistance, mechanics.total_thrust(these, Soil.of(values)).force

    return _mode(batch, balance, base_friction_angle=(given, batch["friction_angle_cov"]))


def toe_bearing(batch: Batch, walls: Walls) -> Mode:
    """Balanced in moments, which unlike the pressure stay finite as the resultant leaves the base."""

    def balance(values: Floats, rows: Indices) -> tuple[Floats, Floats]:
        these = walls.take(rows)
        load = mechanics.overturning_moment(these, Soil.of(values))
        return these.restoring_moment, load + mechanics.moment_to_bear(these, values[3])

    return _mode(batch, balance, bearing_capacity=_capacity(batch))


def heel_bearing(batch: Batch) -> Mode:
    pressure = heel_pressure(batch)
    return _mode(batch, lambda x, rows: (x[3].clip(0), pressure[rows]), bearing_capacity=_capacity(batch))


def _capacity(batch: Batch) -> tuple[Floats, Floats]:
    return batch["bearing_capacity"], np.nan_to_num(batch["bearing_capacity_cov"], nan=ASSUMED_BEARING_COV)


def _mode(batch: Batch, balance: Balance, **ground: tuple[Floats, Floats]) -> Mode:
    """`ground` gives the mean and the coefficient of variation of any variable besides the backfill's."""
    scatter = {name: (batch[name], batch[f"{name}_cov"]) for name in Soil._fields} | ground
    mean, cov = map(np.stack, zip(*scatter.values(), strict=True))
    lognormal = batch["distribution"] == standard.DISTRIBUTION.code("lognormal")
    return Mode(tuple(scatter), Variables(mean, cov, lognormal), balance)
