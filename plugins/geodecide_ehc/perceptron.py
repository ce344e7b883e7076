"""The paper's network (section 3.1): one hidden layer of logistic units, or none, under a softmax.

Each output is the log odds of a grade against the next better one. That is the usual softmax in other
coordinates, and in these a sign on the weights is enough to keep "worse is never better".
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide_ehc.features import Floats

HIDDEN_SIZES = (0, 2, 4, 6, 8)


def ordered_product(weights: Floats, inputs: Floats) -> Floats:
    """A matrix product that always adds in one order. BLAS's last digit depends on the batch's size."""
    total = np.zeros((len(weights), inputs.shape[1]))
    for weight, row in zip(weights.T, inputs, strict=True):
        total += weight[:, None] * row
    return total


def centred_logistic(x: Floats) -> Floats:
    """1 / (1 + exp(-x)) less a half, in place. The next bias makes up the half, and fits take fewer steps."""
    with np.errstate(over="ignore", under="ignore"):
        np.exp(x, out=x)
        x += 1
        np.divide(1, x, out=x)
    return np.subtract(0.5, x, out=x)


@dataclass(frozen=True)
class Perceptron:
    layers: tuple[Floats, ...]
    """One matrix, or two. Each has a row for each unit: its weights, and last its bias."""

    def log_odds(self, inputs: Floats, product: Callable[[Floats, Floats], Floats] = ordered_product) -> Floats:
        """From (inputs, assets) to (classes - 1, assets)."""
        for layer in self.layers[:-1]:
            inputs = centred_logistic(product(layer[:, :-1], inputs) + layer[:, -1:])
        return product(self.layers[-1][:, :-1], inputs) + self.layers[-1][:, -1:]

    def keeping(self, inputs: NDArray[Any]) -> Perceptron:
        """The same network with only the inputs that a mask picks."""
        return Perceptron((self.layers[0][:, np.append(inputs, True)], *self.layers[1:]))


def probabilities(log_odds: Floats) -> Floats:
    """From (classes - 1, assets) to (classes, assets)."""
    logits = np.zeros((len(log_odds) + 1, log_odds.shape[1]), dtype=log_odds.dtype)
    for grade, step in enumerate(log_odds):
        logits[grade + 1] = logits[grade] + step
    odds = np.exp(np.maximum(logits - logits.max(axis=0), -60))
    return np.asarray(odds / odds.sum(axis=0))
