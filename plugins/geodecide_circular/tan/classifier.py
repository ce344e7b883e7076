"""A fitted TAN as plain tables, and every inference from them. Needs only numpy.

With six factors of a few states each the joint distribution is small, so inference is exact summation.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.api import Batch
from geodecide_circular.columns import WORSE_WHEN_HIGHER

STABLE, FAILED = 0, 1

_STATE_NAMES = {2: ("low", "high"), 3: ("low", "medium", "high")}


@dataclass(frozen=True)
class Factor:
    """One input: its bins, and how likely each is given the class and its parent's bin."""

    name: str
    bounds: tuple[float, ...]
    """The least value in training, the cuts between bins, and the greatest value."""
    parent: str | None
    table: NDArray[np.float64]
    """(class, parent's bin, own bin). With no parent the middle axis has length 1."""

    @property
    def bins(self) -> int:
        return len(self.bounds) - 1

    def label(self, state: int) -> str:
        name = _STATE_NAMES[self.bins][state] if self.bins in _STATE_NAMES else f"bin {state + 1}"
        return f"{name} ({self.bounds[state]:.3g} to {self.bounds[state + 1]:.3g})"


def bin_of(bounds: tuple[float, ...], values: NDArray[Any]) -> NDArray[np.intp]:
    """Each value's bin. One beyond the range goes in the nearest, and a missing one in one past the last."""
    bins = np.isnan(values) * np.uint8(len(bounds) - 1)
    for cut in bounds[1:-1]:
        bins += values > cut
    return np.asarray(bins, np.intp)


@dataclass(frozen=True)
class Tan:
    prior: NDArray[np.float64]
    """Of stable and of failed."""
    factors: tuple[Factor, ...]

    @cached_property
    def joint(self) -> NDArray[np.float64]:
        """P(class, bin of each factor)."""
        axis = {factor.name: index for index, factor in enumerate(self.factors, 1)}
        operands: list[Any] = [self.prior, [0]]
        for factor in self.factors:
            if factor.parent is None:
                operands += [factor.table[:, 0], [0, axis[factor.name]]]
            else:
                operands += [factor.table, [0, axis[factor.parent], axis[factor.name]]]
        return np.asarray(np.einsum(*operands, [0, *axis.values()]))

    @cached_property
    def _posterior(self) -> NDArray[np.float64]:
        """P(failed | bins), with one more place along each axis for "not known"."""
        joint = self.joint
        for axis in range(1, joint.ndim):
            joint = np.concatenate([joint, joint.sum(axis, keepdims=True)], axis)
        return np.asarray(joint[FAILED] / joint.sum(axis=0))

    @cached_property
    def _ordered_posterior(self) -> NDArray[np.float64]:
        """Halfway between the most of any milder slope and the least of any worse: the nearest table in order."""
        most, least = self._posterior.copy(), self._posterior.copy()
        for axis, factor in enumerate(self.factors):
            if factor.name in WORSE_WHEN_HIGHER:
                step = 1 if WORSE_WHEN_HIGHER[factor.name] else -1
                mildest_first = np.moveaxis(most, axis, 0)[:-1][::step]
                worst_first = np.moveaxis(least, axis, 0)[:-1][::-step]
                mildest_first[:] = np.maximum.accumulate(mildest_first)
                worst_first[:] = np.minimum.accumulate(worst_first)
        return (most + least) / 2

    def _bins(self, inputs: Batch) -> tuple[NDArray[np.intp], ...]:
        return tuple(bin_of(factor.bounds, inputs[factor.name]) for factor in self.factors)

    def concern(self, inputs: Batch) -> NDArray[np.float64]:
        """`p_failed`, put in order: it cannot fall as a slope gets steeper, higher, wetter or weaker."""
        return self._ordered_posterior[self._bins(inputs)]

    def p_failed(self, inputs: Batch) -> NDArray[np.float64]:
        """Missing inputs are summed out."""
        return self._posterior[self._bins(inputs)]

    def outside(self, inputs: Batch) -> NDArray[np.bool_]:
        """(factor, row): beyond the training range, within which alone predictions hold (section 2.2)."""
        return np.array([(inputs[f.name] < f.bounds[0]) | (inputs[f.name] > f.bounds[-1]) for f in self.factors])

    def _given(self, evidence: Mapping[str, float], outcome: int | None) -> NDArray[np.float64]:
        """The joint distribution, conditional on some inputs and perhaps on the class."""
        cells: list[Any] = [slice(None) if outcome is None else outcome]
        for factor in self.factors:
            known = factor.name in evidence
            cells.append(int(bin_of(factor.bounds, np.array(evidence[factor.name]))) if known else slice(None))
        kept = np.zeros_like(self.joint)
        kept[tuple(cells)] = self.joint[tuple(cells)]
        return np.asarray(kept / kept.sum())

    def beliefs(self, evidence: Mapping[str, float], outcome: int | None = None) -> list[NDArray[np.float64]]:
        """P(bin) of each factor. Given FAILED, this is the diagnosis of section 4.3."""
        joint = self._given(evidence, outcome)
        return [_with_class(joint, axis).sum(axis=0) for axis in range(1, joint.ndim)]

    def most_probable(self, evidence: Mapping[str, float], outcome: int) -> tuple[list[int], float]:
        """Section 4.4: the likeliest bins of all the factors together, and their probability."""
        joint = self._given(evidence, outcome)
        return [int(state) for state in np.unravel_index(joint.argmax(), joint.shape)[1:]], float(joint.max())

    def mutual_information(self) -> list[float]:
        """Section 4.5: bits that each factor tells about the class."""
        pairs = (_with_class(self.joint, axis) for axis in range(1, self.joint.ndim))
        return [entropy(pair.sum(axis=0)) + entropy(self.prior) - entropy(pair) for pair in pairs]


def _with_class(joint: NDArray[np.float64], axis: int) -> NDArray[np.float64]:
    """P(class, one factor's bin)."""
    return np.asarray(joint.sum(axis=tuple(other for other in range(1, joint.ndim) if other != axis)))


def entropy(probabilities: NDArray[np.float64]) -> float:
    """In bits."""
    return float(-(probabilities * np.log2(probabilities)).sum())
