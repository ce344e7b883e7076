"""Inspection columns as the models see them: one byte a value, from which both learners' inputs follow.

A value's code is 0 for a gap, else from 1 up: a number's quantile bin, or a category's place when the
levels are put in order of the mean grade of their assets.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from geodecide.api import Batch, Column

type Codes = NDArray[np.uint8]
"""Shaped (features, assets)."""
type Floats = NDArray[np.floating[Any]]
type Labels = NDArray[np.intp]

GAP = 0
MOST_CODES = 255
_MOST_INDICATORS = 12  # a category's rarer levels share the network's all-zero input
_MOST_CODED_NUMBERS = 32
_SHRINKAGE = 20  # assets' worth of pull towards the overall mean grade
_NORTH, _EAST = {"lat", "latitude", "northing"}, {"lon", "long", "lng", "longitude", "easting"}
_BEARINGS = np.radians([22.5, 45, 67.5, 112.5, 135, 157.5])


@dataclass(frozen=True)
class Feature:
    """One column, and how its values are coded. Plain values only, so that it is stored as JSON."""

    name: str
    kind: Literal["number", "boolean", "category"]
    choices: Sequence[str]
    """A category's levels, in the order of their codes."""
    values: Sequence[float]
    """The least value that takes each code from 1 up, as a batch holds it."""
    counts: Sequence[int]
    """Training assets with each code from 0 up."""
    by_grade: Sequence[int] = ()
    """For a number that may be a category in disguise: each code's place in order of mean grade."""
    direction: int = 0
    """1 if more is never better, -1 if more is never worse."""

    @property
    def column(self) -> Column:
        return Column(self.name, "Learned from", self.kind, choices=tuple(self.choices), required=False)

    @property
    def nominal(self) -> bool:
        """Whether the levels have no order of their own."""
        return self.kind == "category" and not self.direction

    @property
    def typical(self) -> int:
        """The median code. For a category, that is the middle asset's level, in order of mean grade."""
        known = np.array(self.counts[1:])
        return 1 + int(np.searchsorted(known.cumsum(), known.sum() / 2))

    def encode(self, values: Floats) -> Codes:
        """A level that training never saw is a gap. A number beyond the training range takes the end code."""
        if self.kind != "number":
            return np.where(values >= 0, values + 1, GAP).astype(np.uint8)
        # A binary search of all the values at once, which has no branches and so is quicker than `searchsorted`.
        starts = np.array([-np.inf, *self.values[1:], *[np.nan] * len(self.values)])
        codes = np.zeros(len(values), np.uint8)
        for digit in reversed(range(len(self.values).bit_length())):
            step = np.uint8(1 << digit)
            codes += (starts[step - 1 :].take(codes, mode="wrap") <= values) * step
        return codes

    def words(self, value: float) -> str:
        if self.kind == "number":
            return f"{value:.8g}"
        return self.choices[int(value)] if self.kind == "category" else "yes" if value else "no"

    def network_table(self) -> Floats:
        """The network's inputs (rows) for each code (columns).

        Each input has mean 0 in training, so that a network can lose a feature and still be a good start
        for the smaller one.
        """
        share = np.array(self.counts) / sum(self.counts)
        indicators = np.eye(len(share))
        if self.nominal:
            table = indicators[np.argsort(-share, kind="stable")[: min(_MOST_INDICATORS, len(share) - 1)]]
        else:
            known = share[1:] / max(share[1:].sum(), 1e-12)
            quantile = np.concatenate([[0.5], known.cumsum() - known / 2])
            table = np.array([quantile * 12**0.5, indicators[GAP]][: 2 if share[GAP] else 1])
        return np.asarray(table - (table @ share)[:, None], dtype=np.float32)


def learn_feature(column: Column, values: Floats, labels: Labels, direction: int) -> Feature:
    """Choose the codes of a column from its training values. A category's levels may be reordered."""
    known = ~np.isnan(values)
    choices = column.choices
    assert column.kind != "text" and column.kind != "date"
    if column.kind == "number":
        starts = np.unique(values[known]) if known.any() else np.zeros(1)
        if len(starts) > MOST_CODES:
            starts = np.unique(np.quantile(values[known], np.arange(MOST_CODES) / MOST_CODES, method="lower"))
    else:
        starts = np.arange(len(choices) or 2, dtype=np.float64)
    codes = Feature(column.name, column.kind, choices, starts.tolist(), ()).encode(values)
    counts = np.bincount(codes, minlength=len(starts) + 1)
    excess = np.bincount(codes, labels - labels.mean(), minlength=len(counts))
    order = np.argsort((excess / (counts + _SHRINKAGE))[1:], kind="stable")
    by_grade: list[int] = []
    if column.kind == "category" and not direction:
        choices = tuple(choices[level] for level in order)
        counts[1:] = counts[1:][order]
    elif not direction and 2 < len(starts) <= _MOST_CODED_NUMBERS and (starts == starts.round()).all():
        by_grade = [GAP, *(np.argsort(order) + 1).tolist()]
    return Feature(column.name, column.kind, choices, starts.tolist(), counts.tolist(), by_grade, direction)


def encode(features: Sequence[Feature], batch: Batch) -> Codes:
    return np.stack([feature.encode(batch[feature.name]) for feature in features])


def network_inputs(features: Sequence[Feature], codes: Codes) -> Floats:
    """Shaped (inputs, assets): quantiles for numbers, indicators for categories and for gaps."""
    pairs = zip(features, codes, strict=True)
    return np.concatenate([feature.network_table().take(row, axis=1) for feature, row in pairs])


def input_owners(features: Sequence[Feature]) -> Labels:
    """The feature that each of the network's inputs comes from."""
    return np.repeat(np.arange(len(features)), [len(feature.network_table()) for feature in features])


def input_directions(features: Sequence[Feature]) -> Labels:
    """The direction of each of the network's inputs. Only a feature's first input can have one."""
    owners = input_owners(features)
    first = np.diff(owners, prepend=-1) > 0
    return np.where(first, np.array([feature.direction for feature in features])[owners], 0)


def tree_inputs(features: Sequence[Feature], codes: Codes) -> tuple[Codes, list[int]]:
    """The rows that trees may split on, and the feature that each comes from.

    Beside the codes there are two kinds of row that save a tree many splits: numbers such as "drain type 3"
    in order of mean grade, and the position along six more bearings, since ground does not change only from
    north to south and from east to west.
    """
    rows, owners = list(codes), list(range(len(features)))
    for index, feature in enumerate(features):
        if feature.by_grade:
            rows.append(np.array(feature.by_grade, dtype=np.uint8)[codes[index]])
            owners.append(index)
    north, east = _coordinate(features, _NORTH), _coordinate(features, _EAST)
    if north is not None and east is not None and north != east:
        y, x = (codes[index] / np.float32(len(features[index].values)) - 0.5 for index in (north, east))
        known = (codes[north] != GAP) & (codes[east] != GAP)
        for bearing in _BEARINGS.tolist():
            along = y * float(np.cos(bearing)) + x * float(np.sin(bearing))  # within 0.71 of 0
            rows.append((128 + 178 * along).astype(np.uint8) * known)
            owners.append(north if abs(np.cos(bearing)) > 0.5 else east)
    return np.stack(rows), owners


def name_words(name: str) -> list[str]:
    """The words of a column's name: "drainRef_02" has "drain" and "ref"."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def _coordinate(features: Sequence[Feature], names: set[str]) -> int | None:
    for index, feature in enumerate(features):
        words = name_words(feature.name)
        if feature.kind == "number" and words and (words[0] in names or words[-1] in names):
            return index
    return None
