"""The factor of safety of plain slopes, from a table that the solver made. Needs only numpy.

With no surcharge or shaking and the default firm base, F / (c / (gamma H) + tan phi) depends only on
cohesion's share of that sum, the angle and ru. The table is read linearly in the share, which makes F
linear in c and tan phi within a cell. So wherever the nodes fall in order, so does everything between them.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from geodecide.api.reliability import Indices
from geodecide_circular.columns import DEFAULT_DEPTH, FLATTEST
from geodecide_circular.mechanics.slopes import Floats, Ratios, Slopes

TABLE_FILE = Path(__file__).with_name("plain-slopes.npz")

_RU_CELLS, _SHARE_CELLS = 36, 56
_TINY = 1e-30


def _ru_at(node: Floats) -> Floats:
    """Closest at 0, since a little water does most to a steep face."""
    return (node / _RU_CELLS) ** 2


def _share_at(node: Floats) -> Floats:
    """Closest at the ends, where F bends most: node i is where sqrt(c) / (sqrt(c) + sqrt(tan phi)) is i / 56."""
    square = node**2
    return square / (square + (_SHARE_CELLS - node) ** 2)


ANGLES = np.concatenate([np.geomspace(FLATTEST, 20, 22)[:-1], np.linspace(20, 90, 57)])
RUS = _ru_at(np.arange(_RU_CELLS + 1.0))
SHARES = _share_at(np.arange(_SHARE_CELLS + 1.0))

_BOTTOMLESS = 20.0
_REACH_STEP = 0.01


@dataclass(frozen=True)
class Table:
    fos: NDArray[np.float32]
    """F / (c / (gamma H) + tan phi) at each node, (angle, ru, share)."""
    reach: NDArray[np.uint8]
    """For each cell, the most that a circle goes below the toe when no base stops it, in hundredths of H."""

    def save(self, path: Path) -> None:
        np.savez_compressed(path, fos=self.fos, reach=self.reach)


@cache
def shipped() -> Table:
    with np.load(TABLE_FILE) as arrays:
        return Table(**arrays)


def generate() -> Table:
    """Solve every node, and put the search's last-digit noise in order."""
    from geodecide_circular.mechanics.search import critical_circles

    nodes = np.meshgrid(ANGLES, RUS, SHARES, indexing="ij")
    angle, ru, share = (axis.ravel() for axis in nodes)
    ones = np.ones(len(angle))
    soil = np.stack([share, np.degrees(np.arctan(1 - share)), ones, ru])
    plain, bottomless = (
        critical_circles(Slopes(ones, angle, 0 * ones, 0 * ones, depth * ones), soil)
        for depth in (DEFAULT_DEPTH, _BOTTOMLESS)
    )
    # A search can only err high, so a node is lowered to any node that must not be below it: one that is
    # gentler, drier, has more cohesion for its friction, or more friction for its cohesion.
    fos = np.minimum.accumulate(np.minimum.accumulate(plain.fos.reshape(nodes[0].shape), axis=0), axis=1)
    per_friction = fos[..., :-1] / (1 - SHARES[:-1])
    fos[..., :-1] = np.minimum.accumulate(per_friction[..., ::-1], axis=2)[..., ::-1] * (1 - SHARES[:-1])
    fos[..., 1:] = np.minimum.accumulate(fos[..., 1:] / SHARES[1:], axis=2) * SHARES[1:]
    corners = sliding_window_view(-bottomless.lowest.reshape(fos.shape), (2, 2, 2))
    reach = np.ceil(corners.max(axis=(3, 4, 5)) / _REACH_STEP - 0.01).clip(0, 255)
    return Table(fos.astype(np.float32), reach.astype(np.uint8))


def angle_position(angle: Floats) -> Floats:
    """Each angle's fractional index. On gentle slopes F goes as 1 / angle, so that is the scale used."""
    return np.interp(-1 / angle, -1 / ANGLES, np.arange(len(ANGLES), dtype=np.float64))


def look_up(position: Floats, ratios: Ratios) -> tuple[Floats, Floats, Floats, Floats]:
    """F, and its derivatives by the cohesion ratio, tan phi and ru, in the precision of the arguments."""
    total = ratios.cohesion + ratios.tan_phi + _TINY
    i, j, k = _cell(position, ratios)
    table, first, steeper = shipped().fos.ravel(), _index(i, j, k, shipped().fos), position - i

    def across_angle(offset: int) -> Floats:
        gentle = table[offset:].take(first, mode="wrap")  # Nothing wraps: that mode is only the quickest.
        steep = table[offset + len(RUS) * len(SHARES) :].take(first, mode="wrap")
        return np.asarray(gentle + steeper * (steep - gentle))

    share, low, driest = ratios.cohesion / total, _share_at(k), _ru_at(j)
    width, span = _share_at(k + 1) - low, _ru_at(j + 1) - driest
    dry, wet = across_angle(0), across_angle(len(SHARES))
    dry_rise, wet_rise = (across_angle(1) - dry) / width, (across_angle(len(SHARES) + 1) - wet) / width
    past, wetter = share - low, (ratios.ru - driest) / span
    dry += dry_rise * past
    by_cell = wet + wet_rise * past - dry
    value, rise = dry + by_cell * wetter, dry_rise + (wet_rise - dry_rise) * wetter
    by_tan_phi = value - rise * share
    return np.maximum(total * value, 0), by_tan_phi + rise, by_tan_phi, total * by_cell / span


def reach(position: Floats, ratios: Ratios) -> Floats:
    """A depth below the toe, in slope heights, from which down a firm base makes no difference."""
    return np.asarray(shipped().reach.take(_index(*_cell(position, ratios), shipped().reach)) * _REACH_STEP)


def _cell(position: Floats, ratios: Ratios) -> tuple[Floats, Floats, Floats]:
    """The numbers of the nodes of angle, ru and share at the first corner of each slope's cell."""
    root = np.sqrt(ratios.cohesion)
    wetness, share = np.sqrt(ratios.ru), root / (root + np.sqrt(ratios.tan_phi) + _TINY)
    return (
        np.floor(np.fmin(position, len(ANGLES) - 2)),
        np.floor(np.fmin(wetness * _RU_CELLS, _RU_CELLS - 1)),
        np.floor(np.fmin(share * _SHARE_CELLS, _SHARE_CELLS - 1)),
    )


def _index(i: Floats, j: Floats, k: Floats, table: NDArray[Any]) -> Indices:
    """The position of each cell in the flattened table."""
    return np.asarray((i * table.shape[1] + j) * table.shape[2] + k).astype(np.intp)
