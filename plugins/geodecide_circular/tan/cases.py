"""Case histories: slopes that are known to have failed or stood."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.api import Column, InputError
from geodecide.api.file_options import Answers
from geodecide.api.network import read_table
from geodecide_circular.columns import CASE_INPUTS

_FAILED = Column("failed", "Whether the slope failed", "boolean", aliases=("failure", "unstable"))
_GROUP = Column("group", "Shared by cases of one slope or site", "text").optional()
_FLAGS = Column("flags", "Any doubt about the case", "text").optional()

FEWEST_OF_A_CLASS = 5
MOST_CASES = 20_000
"""The support vector machine that the TAN is set beside takes minutes beyond this."""


@dataclass(frozen=True)
class Cases:
    inputs: dict[str, NDArray[np.float64]]
    failed: NDArray[np.intp]
    groups: NDArray[np.intp]
    left_out: tuple[str, ...] = ()
    """What was in the file and is not here, in words."""

    def __len__(self) -> int:
        return len(self.failed)

    def __getitem__(self, rows: NDArray[Any]) -> Cases:
        return Cases({name: values[rows] for name, values in self.inputs.items()}, self.failed[rows], self.groups[rows])

    @property
    def matrix(self) -> NDArray[np.float64]:
        return np.column_stack(list(self.inputs.values()))

    def correlations(self) -> NDArray[np.float64]:
        """Pearson's coefficients between the inputs (equation 2)."""
        return np.asarray(np.corrcoef(self.matrix, rowvar=False))


def read_cases(path: Path, answers: Answers | None = None, *, keep_flagged: bool = False) -> Cases:
    """The usable cases in a user's file. An input that is absent or never varies is done without."""
    table = read_table(path, [*(column.optional() for column in CASE_INPUTS), _FAILED, _GROUP, _FLAGS], answers).values
    if len(table["failed"]) > MOST_CASES:
        raise InputError(f"{path} has more than {MOST_CASES:,} cases. Give a sample of them.")
    flagged = np.array([bool(flag) and not keep_flagged for flag in table["flags"]], np.bool_)
    names = [column.name for column in CASE_INPUTS if not np.isnan(table[column.name][~flagged]).all()]
    gapped = ~flagged & np.isnan([table[name] for name in names]).any(axis=0)
    usable = ~flagged & ~gapped
    left_out = [
        f"{np.count_nonzero(rows):,} of {len(rows):,} cases, {why}"
        for rows, why in ((flagged, "which are flagged"), (gapped, "which have a blank input"))
        if rows.any()
    ]
    failed = table["failed"][usable].astype(np.intp)
    if min(counts := np.bincount(failed, minlength=2)) < FEWEST_OF_A_CLASS:
        raise InputError(
            f"{path} has {counts[1]} failed and {counts[0]} stable cases that can be used. Give at least "
            f"{FEWEST_OF_A_CLASS} of each." + "".join(f" Left out: {words}." for words in left_out)
        )
    inputs = {name: table[name][usable] for name in names if np.ptp(table[name][usable]) > 0}
    if len(inputs) < 2:
        wanted = ", ".join(column.name for column in CASE_INPUTS)
        raise InputError(f"{path} needs at least two of these columns, with values that vary: {wanted}.")
    left_out += [f"{column.name}, which is absent or constant" for column in CASE_INPUTS if column.name not in inputs]
    return Cases(inputs, failed, _groups(table["group"][usable], inputs), tuple(left_out))


def _groups(named: NDArray[Any], inputs: dict[str, NDArray[np.float64]]) -> NDArray[np.intp]:
    """A number for each case. Where no group is named, cases with the same inputs are taken as one slope."""
    numbers: dict[object, int] = {}
    keys = (name or values for name, values in zip(named, zip(*inputs.values(), strict=True), strict=True))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
