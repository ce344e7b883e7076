"""Boosted trees as plain arrays, and a way to score them that needs only numpy.

Walking a tree costs a gather for each asset at each level. Here a set of assets is instead a row of bits, so one
AND takes them all through a split. Each leaf gets a number, and each binary digit of the number that an asset
reaches is another such row. The digits of a few trees together are then turned into one index for each asset, into
a table of the sums of those trees' leaves.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from geodecide_ehc.features import Codes, Floats

type Bits = NDArray[np.uint16]
"""A set of assets, sixteen to a word."""
type Split = list[int]

_WORD = 16
_MOST_DIGITS = 15  # in one index: three trees of the usual size
_FEWEST_ONES_FIRST = sorted(range(1, 256), key=lambda number: (number.bit_count(), number))
_ONES = [[digit for digit in range(8) if number >> digit & 1] for number in range(256)]


@dataclass(frozen=True)
class Forest:
    """Several sums of trees, called heads. Every tree has at most 256 leaves."""

    splits: NDArray[np.int16]
    """Each tree's splits in turn, children first, as (row, threshold, left, right).

    An asset goes right if its code in that row is above the threshold. Row 2i is input i, where a gap is
    0 and goes left; row 2i + 1 is that input less one, where a gap wraps round to 255 and goes right.
    A child is a leaf's number, or -1 for a split.
    """
    leaves: Floats
    """Shaped (trees, most leaves)."""
    trees: NDArray[np.int16]
    """For each tree, its head and its number of splits, which is at least one."""
    baselines: Floats
    """Each head's value before any tree."""

    def scores(self, inputs: Codes) -> Floats:
        """From (inputs, assets) to (heads, assets)."""
        assets = inputs.shape[1]
        padded = np.pad(inputs, ((0, 0), (0, -assets % _WORD)))

        @cache
        def goes_right(row: int, threshold: int) -> Bits:
            return np.packbits(padded[row // 2] - np.uint8(row % 2) > threshold, bitorder="little").view("<u2")

        digits = np.empty((_WORD, padded.shape[1] // _WORD), np.uint16)
        rows = list(digits)
        totals = np.tile(self.baselines[:, None, None], digits.shape)
        for head, trees in self._groups():
            digits.fill(0)
            sums, used = np.zeros(1, self.leaves.dtype), 0
            for splits, leaves in trees:
                order = _number_leaves(splits, goes_right, rows[used:])
                sums, used = np.add.outer(leaves.take(order), sums).ravel(), used + len(splits).bit_length()
            _transpose_bits(digits)
            totals[head] += sums.take(digits, mode="wrap")  # Nothing wraps: that mode is only the quickest.
        return totals.transpose(0, 2, 1).reshape(len(totals), -1)[:, :assets]

    def _groups(self) -> Iterator[tuple[int, list[tuple[list[Split], Floats]]]]:
        """A head, and the splits and leaves of as many of its trees as can share an index."""
        group: list[tuple[list[Split], Floats]] = []
        start = used = last_head = 0
        for (head, size), leaves in zip(self.trees.tolist(), self.leaves, strict=True):
            if group and (head != last_head or used + size.bit_length() > _MOST_DIGITS):
                yield last_head, group
                group, used = [], 0
            group.append((self.splits[start : start + size].tolist(), leaves))
            start, used, last_head = start + size, used + size.bit_length(), head
        if group:
            yield last_head, group


def _number_leaves(splits: list[Split], goes_right: Callable[[int, int], Bits], digits: list[Bits]) -> list[int]:
    """Write into `digits` the number that each asset reaches in one tree, and return the leaf that has each number.

    A left child keeps its parent's number. A right child takes a free one that differs from it in few digits.
    """
    count = 1 << len(splits).bit_length()
    leaf_of, free = [0] * count, [False] + [True] * (count - 1) + [False] * (256 - count)
    waiting: list[tuple[Bits | None, int]] = [(None, 0)]  # None is every asset
    for row, threshold, left, right in reversed(splits):
        reached, number = waiting.pop()
        turned = goes_right(row, threshold) if reached is None else reached & goes_right(row, threshold)
        for change in _FEWEST_ONES_FIRST:
            if free[number ^ change]:
                break
        free[number ^ change] = False
        for digit in _ONES[change]:
            digits[digit] ^= turned
        if left < 0:
            waiting.append((~turned if reached is None else reached ^ turned, number))
        else:
            leaf_of[number] = left
        if right < 0:
            waiting.append((turned, number ^ change))
        else:
            leaf_of[number ^ change] = right
    return leaf_of


def _transpose_bits(words: Bits) -> None:
    """In each column of sixteen words, swap bit j of word i with bit i of word j, by swapping ever smaller blocks."""
    for size, low_bits in ((8, 0x00FF), (4, 0x0F0F), (2, 0x3333), (1, 0x5555)):
        upper, lower = words.reshape(_WORD // (2 * size), 2, -1).swapaxes(0, 1)
        differing = upper >> size
        differing ^= lower
        differing &= low_bits
        lower ^= differing
        differing <<= size
        upper ^= differing
