"""Rain gauges, and what they measured on each day."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geodecide.api import InputError

type Floats = NDArray[np.float64]
type Flags = NDArray[np.bool_]
type Indices = NDArray[np.intp]

DAYS_A_YEAR = 365.25
EARTH_RADIUS = 6371.0  # km
MAX_GAUGE_DAYS = 50_000_000

_EPOCH = date(1970, 1, 1)


def day_number(day: date) -> int:
    """Days since 1970, as dates are held in arrays."""
    return (day - _EPOCH).days


def date_of(day: float) -> date:
    return _EPOCH + timedelta(math.floor(day))


def name_key(name: str) -> str:
    """The form in which names of gauges and routes are matched, so that case and spacing do not matter."""
    return " ".join(name.replace("_", " ").casefold().split())


@dataclass(frozen=True)
class Gauge:
    """A place where rain is measured or forecast. Anything may be unknown: an empty name, or NaN."""

    name: str = ""
    latitude: float = math.nan
    longitude: float = math.nan
    routes: tuple[str, ...] = ()
    annual_rain: float = math.nan
    """The mean annual rain in mm, which stands in for a record that is too short."""

    @property
    def has_position(self) -> bool:
        return not math.isnan(self.latitude + self.longitude)

    def filled_from(self, other: Self) -> Self:
        """This gauge, with what it lacks taken from another description of it."""
        placed = self if self.has_position else other
        return replace(
            self,
            name=self.name or other.name,
            latitude=placed.latitude,
            longitude=placed.longitude,
            routes=tuple(dict.fromkeys([*self.routes, *other.routes])),
            annual_rain=other.annual_rain if math.isnan(self.annual_rain) else self.annual_rain,
        )


@dataclass(frozen=True)
class RainRecord:
    """Daily rain. The arrays have a row for each day from `first_day`, and a column for each gauge."""

    gauges: Sequence[Gauge]
    first_day: int
    rain: Floats
    """In mm; NaN where nothing was measured."""
    complete: Flags
    """False where nothing was measured, or where the rain is only the least that fell."""
    remarks: Sequence[str] = ()
    table_unit: float | None = 1
    """The mm in the unit of the table that it was read from; None where that was not said."""

    @classmethod
    def blank(cls, gauges: Sequence[Gauge], first_day: int = 0, last_day: int = -1) -> Self:
        """A record of these days in which nothing was measured."""
        shape = (last_day - first_day + 1, len(gauges))
        if math.prod(shape) > MAX_GAUGE_DAYS:
            raise InputError(
                f"{len(gauges):,} gauges from {date_of(first_day)} to {date_of(last_day)} are more than the limit of"
                f" {MAX_GAUGE_DAYS:,} gauge-days. Check the dates, or keep only the gauges near the network."
            )
        return cls(gauges, first_day, np.full(shape, np.nan), np.zeros(shape, dtype=np.bool_))

    @property
    def last_day(self) -> int:
        return self.first_day + len(self.rain) - 1

    def covering(self, first_day: int, last_day: int) -> Self:
        """The record, lengthened with blank days so that it includes these."""
        if first_day >= self.first_day and last_day <= self.last_day:
            return self
        longer = self.blank(self.gauges, min(first_day, self.first_day), max(last_day, self.last_day))
        days = longer.rows(self.first_day, self.last_day)
        longer.rain[days], longer.complete[days] = self.rain, self.complete
        return replace(longer, remarks=self.remarks)

    def rows(self, first_day: int, last_day: int) -> slice:
        """The rows of the arrays for these days, both included."""
        return slice(max(first_day - self.first_day, 0), max(last_day - self.first_day + 1, 0))


def points(latitude: ArrayLike, longitude: ArrayLike) -> Floats:
    """Positions as rows of x, y and z in km from the Earth's centre."""
    north, east = np.radians(latitude), np.radians(longitude)
    directions = np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    return np.asarray(EARTH_RADIUS * directions)


def gauge_points(gauges: Sequence[Gauge]) -> Floats:
    return points([gauge.latitude for gauge in gauges], [gauge.longitude for gauge in gauges])


def distance_between(these: Floats, those: Floats) -> Floats:
    """The great-circle distance in km between `points`; NaN where either is unknown."""
    chord = np.linalg.norm(these - those, axis=-1)
    return np.asarray(2 * EARTH_RADIUS * np.arcsin(np.minimum(chord / (2 * EARTH_RADIUS), 1)))
