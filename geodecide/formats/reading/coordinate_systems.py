"""Which coordinate system a file's positions are in, and whether they can be right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from geodecide.contract.columns import Array
from geodecide.contract.errors import InputError
from geodecide.contract.standard import LATITUDE, LONGITUDE
from geodecide.formats.reading.land import is_on_earth, is_on_land
from geodecide.formats.reading.table import Table

if TYPE_CHECKING:
    from pyproj import Transformer

NO_CRS = "none"
"""As `--crs`, says to import without the positions whose system is not known."""

_PLAIN_DEGREES = ("OGC:CRS84", "EPSG:4326")
# A grid is often used somewhat beyond its area, and a UTM zone across its neighbours.
_LATITUDE_MARGIN, _MOST_LONGITUDE_MARGIN = 1.0, 12.0
_NEAR = 6.0  # degrees from the middle of a network, within which no position is a stray
_SAMPLE = 2000


@dataclass(frozen=True)
class System:
    """The way from a file's x and y to longitude and latitude on WGS 84."""

    name: str = "WGS 84"
    transformer: Transformer | None = None
    area: tuple[float, float, float, float] | None = None
    """West, south, east and north of where a grid is meant to be used."""
    is_grid: bool = False
    swapped: bool = False

    def to_degrees(self, x: Array, y: Array) -> tuple[Array, Array]:
        x, y = (y, x) if self.swapped else (x, y)
        if not self.transformer:
            return x, y
        longitude, latitude = self.transformer.transform(x, y)  # which gives infinity for NaN, as for a failure
        return np.where(np.isnan(x), np.nan, longitude), np.where(np.isnan(x), np.nan, latitude)

    def mirrored(self, longitude: Array, latitude: Array) -> tuple[Array, Array]:
        """Where these positions would be if the file's x and y changed places."""
        if not self.transformer or not len(longitude):
            return latitude, longitude
        x, y = self.transformer.transform(longitude, latitude, direction="INVERSE")
        return replace(self, swapped=True).to_degrees(np.asarray(x), np.asarray(y))

    def covers(self, longitude: Array, latitude: Array) -> Array:
        """Whether each position can be right: in the grid's area, or on land if there is no grid."""
        if not self.area:
            return is_on_land(longitude, latitude)
        west, south, east, north = self.area
        width = (east - west) % 360 or 360
        margin = min(2 * width, _MOST_LONGITUDE_MARGIN) if north - south > 40 else _LATITUDE_MARGIN
        with np.errstate(invalid="ignore"):
            is_between = (longitude - west + margin) % 360 <= width + 2 * margin
        return np.asarray(is_between & (latitude >= south - _LATITUDE_MARGIN) & (latitude <= north + _LATITUDE_MARGIN))

    def share_covered(self, x: Array, y: Array) -> float:
        return float(self.covers(*self.to_degrees(x, y)).mean())

    def suits(self, x: Array, y: Array) -> bool:
        """Whether the numbers are of this system's sort: degrees for degrees, and larger for a grid."""
        return self.is_grid != bool((is_on_earth(x, y) | is_on_earth(y, x)).mean() > 0.5)


def find_system(crs: str) -> System | None:
    """The system that a code, WKT or PROJJSON names; None if it has no known place on the earth."""
    if crs.upper() in _PLAIN_DEGREES:
        return System()
    from pyproj import CRS, Transformer
    from pyproj.exceptions import ProjError

    try:
        found = CRS.from_user_input(crs).to_2d()
        if not (found.is_projected or found.is_geographic):
            return None
        transformer = Transformer.from_crs(found, "OGC:CRS84", always_xy=True)
        code = found.to_authority() if found.area_of_use is None else None  # a .prj file gives no area
        area = (CRS.from_authority(*code) if code else found).area_of_use
    except ProjError:
        return None
    return System(found.name, transformer, area.bounds if area and found.is_projected else None, found.is_projected)


def stated_system(table: Table) -> System | None:
    """The system that `--crs` or the map names, if any."""
    crs = table.instructions.answers.crs
    if crs is None or str(crs).lower() == NO_CRS:
        return None
    if (system := find_system(str(crs).strip())) is None:
        raise InputError(f"'{crs}' is not a known coordinate system. Give its code, as in --crs EPSG:27700.")
    return system


def settle_system(
    table: Table, x: Array, y: Array, candidates: Sequence[System | None], swapped: bool
) -> System | None:
    """The first of the candidates that suits the positions. None, with a question, if it is in doubt."""
    answers, systems = table.instructions.answers, [system for system in candidates if system]
    if not len(x):
        return System()
    x, y = (values[:: 1 + len(values) // _SAMPLE] for values in (x, y))
    example = f"{x[0]:.10g}, {y[0]:.10g}"
    suited = [system for system in systems if system.suits(x, y)]
    system = max(suited, key=lambda system: not system.area or system.share_covered(x, y) >= 0.5, default=None)
    if answers.coordinates and systems[0].is_grid:
        system = system or systems[0]
    if system is None:
        if str(answers.crs or "").lower() != NO_CRS:
            cause = f"cannot be in {systems[0].name}" if systems[0].is_grid else "are not degrees"
            _ask(table, f"positions such as {example} {cause}. Which system are they in? Answer as in --crs"
                 f" EPSG:27700, or with --crs {NO_CRS} to do without them.")  # fmt: skip
        return None
    system = replace(system, swapped=swapped)
    if answers.coordinates or system.share_covered(x, y) >= 0.5:
        return system
    where = f"outside the area of {system.name}" if system.area else "at sea, or nowhere on earth"
    axes = "easting and northing" if system.is_grid else "latitude and longitude"
    if replace(system, swapped=True).share_covered(x, y) > 0.8:
        _ask(table, f"most positions are {where}, and would not be if {axes} changed places. Are they swapped?"
             " Answer with --coordinates swapped or --coordinates as-given.")  # fmt: skip
    elif system.area:
        _ask(table, f"most positions, such as {example}, are {where}. Is that the right system? Answer with another"
             " --crs, or with --coordinates as-given.")  # fmt: skip
    else:
        if is_on_earth(*system.to_degrees(x, y)).all():
            table.remark("most positions are at sea. Check them for a lost minus sign.")
        return system
    return None


def _ask(table: Table, text: str) -> None:
    table.ask(text, LATITUDE.name, LONGITUDE.name)


def find_strays(system: System, longitude: Array, latitude: Array) -> dict[str, Array]:
    """The positions that are far from all the rest, and cannot be right: by what is wrong with them, a mask of each."""
    known = is_on_earth(longitude, latitude)
    step = 1 + int(known.sum()) // _SAMPLE
    x, y = longitude[known][::step], latitude[known][::step]
    covered = system.covers(x, y)
    if not known.any() or covered.mean() <= 0.5:
        return {}
    middle_x, middle_y = np.median(x[covered]), np.median(y[covered])
    reach = max(_NEAR, 5 * np.median(np.abs(x[covered] - middle_x) + np.abs(y[covered] - middle_y)))
    is_far = known & (np.abs(longitude - middle_x) + np.abs(latitude - middle_y) > reach)
    if not is_far.any():
        return {}
    swapped = is_far & (np.abs(latitude - middle_x) + np.abs(longitude - middle_y) < reach / 2) & (not system.is_grid)
    outside = f"is outside the area of {system.name}" if system.area else "is at sea, far from the others"
    return {
        "has latitude and longitude swapped, to judge by the others": swapped,
        outside: is_far & ~swapped & ~system.covers(longitude, latitude),
    }
