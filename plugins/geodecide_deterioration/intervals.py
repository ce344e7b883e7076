"""The pairs of inspections from which rates are learnt: successive ones of an asset, with no works between."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geodecide_deterioration.history import Events, History, Positions

_LEAST_TO_JUDGE = 50
_RARELY_IMPROVES = 0.1  # of the intervals that could improve


@dataclass(frozen=True)
class Intervals:
    """Each runs from one of a history's inspections to the next."""

    first: Positions
    """The position of each one's first inspection."""
    with_works: int
    """How many were left out because works fell in them."""
    routine: list[str]
    """The treatments that are so common, and so seldom improve the grade, that they leave out no interval."""
    works: Events
    """The works that are not routine."""


def intervals_to(history: History, last_day: float) -> Intervals:
    """The intervals that end by a day. Works on the day of the second inspection count as between the two."""
    grades, works = history.grades, history.works
    first = np.flatnonzero((np.diff(grades.asset) == 0) & (grades.day[1:] <= last_day))
    starts, ends = grades.take(first), grades.take(first + 1)

    def spanning(chosen: Events) -> NDArray[np.bool_]:
        return np.asarray(chosen.count_to(ends) > chosen.count_to(starts))

    worked, routine = spanning(works), []
    if worked.sum() > len(first) / 2:
        improvable, improved = starts.value > 0, ends.value < starts.value
        unworked = improvable & ~worked
        most = max(_RARELY_IMPROVES, 1.5 * int(improved[unworked].sum()) / max(int(unworked.sum()), _LEAST_TO_JUDGE))
        for code in np.unique(works.value[works.value >= 0]).astype(int):
            treated = spanning(works.take(works.value == code)) & improvable
            if treated.sum() >= max(_LEAST_TO_JUDGE, improvable.sum() / 10) and improved[treated].mean() <= most:
                routine.append(code)
        works = works.take(~np.isin(works.value, routine))
        worked = spanning(works)
    return Intervals(first[~worked], int(worked.sum()), [history.treatments[code] for code in routine], works)
