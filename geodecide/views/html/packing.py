"""Columns in few bytes, compressed and in base64. static/columns.js reads what this writes.

Sums are labelled here, so that the page and the terminal show the same figures.
"""

import base64
import gzip
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.formats.wording import amount
from geodecide.reporting.entries import Coded
from geodecide.reporting.paths import Paths

type Packed = dict[str, str]
"""A column's parts, by name."""
type PackedTable = dict[str, Packed]


def size(table: PackedTable) -> int:
    """How many bytes the columns take in the page."""
    return sum(len(part) for column in table.values() for part in column.values())


def pack_json(value: object) -> Packed:
    return {"json": _compress(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode())}


def pack_codes(codes: NDArray[Any]) -> Packed:
    """Whole numbers from 0, as all their lowest bytes, then all their next: like bytes together compress best."""
    width = (int(codes.max(initial=1)).bit_length() + 7) // 8
    planes = np.ascontiguousarray(codes, "<u4").view(np.uint8).reshape(-1, 4)[:, :width].T
    return {"codes": _compress(bytes([width]) + planes.tobytes())}


def pack_steps(values: NDArray[np.float64], origin: float, steps_per_unit: float) -> Packed:
    """Measures as the number of steps from `origin`, counted from 1. NaN is 0."""
    return pack_codes(np.nan_to_num(1 + np.rint((values - origin) * steps_per_unit)))


def pack_numbers(values: NDArray[np.float64]) -> Packed:
    """Numbers in full."""
    return {"numbers": _compress(values.astype("<f8").tobytes())}


def pack_words(column: Coded) -> Packed:
    return pack_codes(column.codes) | {"labels": pack_json(column.values)["json"]}


def pack_amounts(column: Coded, currency: str) -> Packed:
    values = [float(number) for number in column.values]
    labels = [amount(number, currency) for number in values]
    return pack_codes(column.codes) | {"values": pack_json(values)["json"], "labels": pack_json(labels)["json"]}


def pack_paths(paths: Paths, steps_per_degree: int) -> PackedTable:
    """Each line's length, and the steps from each point to the next: 0, -1, 1, -2 and on are coded 0, 1, 2, 3."""
    steps = np.diff(np.rint(paths.points * steps_per_degree).astype(np.int64), axis=0, prepend=0)
    east, north = (2 * np.abs(steps) - (steps < 0)).T
    return {"lengths": pack_codes(paths.lengths), "east": pack_codes(east), "north": pack_codes(north)}


def _compress(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode()
