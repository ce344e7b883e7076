"""Cross-validation and classification scores, the same for every plugin."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.api.console import table

type Rows = NDArray[np.intp]
type Fold = tuple[Rows, Rows]


def folds(labels: NDArray[Any], count: int, seed: int, groups: NDArray[Any] | None = None) -> list[Fold]:
    """Shuffled (training, test) rows with each class spread evenly. A group stays in one fold."""
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        return list(splitter(count, shuffle=True, random_state=seed).split(labels, labels, groups))


def out_of_fold(splits: Iterable[Fold], predict: Callable[[Rows, Rows], NDArray[Any]]) -> NDArray[Any]:
    """Each row's prediction from the fold that did not train on it, by `predict(training, test)`."""
    tested, predicted = zip(*((test, predict(training, test)) for training, test in splits), strict=True)
    return np.concatenate(predicted)[np.argsort(np.concatenate(tested))]


@dataclass(frozen=True)
class Confusion:
    """Counts by true class (rows) and predicted class (columns), and the scores that follow from them."""

    counts: NDArray[Any]

    @classmethod
    def of(cls, truth: NDArray[Any], predicted: NDArray[Any], classes: int) -> Confusion:
        """From labels numbered 0 to `classes` - 1."""
        cells = truth.astype(np.intp) * classes + predicted.astype(np.intp)
        return cls(np.bincount(cells, minlength=classes**2).reshape(classes, classes))

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.counts) / self.counts.sum())

    @property
    def recall(self) -> NDArray[np.float64]:
        return self._hits_over(self.counts.sum(axis=1))

    @property
    def precision(self) -> NDArray[np.float64]:
        return self._hits_over(self.counts.sum(axis=0))

    @property
    def f1(self) -> NDArray[np.float64]:
        return self._hits_over((self.counts.sum(axis=0) + self.counts.sum(axis=1)) / 2)

    def _hits_over(self, totals: NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray(np.diag(self.counts) / np.where(totals > 0, totals, 1), dtype=np.float64)

    def show(self, names: Sequence[str], title: str = "Confusion matrix") -> None:
        rows = ([name, *(f"{n:,.0f}" for n in row)] for name, row in zip(names, self.counts, strict=True))
        table(["true \\ predicted", *names], rows, title)
