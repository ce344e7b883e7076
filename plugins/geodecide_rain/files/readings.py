"""From a file's readings, at whatever interval, to daily totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from geodecide.api import InputError
from geodecide_rain.gauges import Flags, Floats, Gauge, Indices, RainRecord, date_of

MINUTES_A_DAY = 1440
# A day of finer readings is complete with this share of them. The day on which clocks go forward has 23 hours of 24.
_COMPLETE_SHARE = 0.95
_SHORTEST_DAY = 23 * 60
_HALF_A_MINUTE = 0.5 / MINUTES_A_DAY  # so that rounding cannot put midnight in the day before


@dataclass(frozen=True)
class Readings:
    """One entry for each reading."""

    path: Path
    gauges: Sequence[Gauge]
    gauge: Indices
    """The position in `gauges`."""
    time: Floats
    """Days since 1970, with the time of day as a fraction."""
    rain: Floats
    """In mm; NaN where it is missing."""
    suspect: Flags | None = None
    """Where the rain may be real but is not trusted, so that it can raise a level and never clear one."""


def daily_totals(readings: Readings, *, dated_by_end: bool = False) -> RainRecord:
    """Add the readings up by day. With `dated_by_end`, a reading's time is the end of the period that it covers."""
    gaps = np.isnan(readings.rain)
    if gaps.all():
        return RainRecord.blank(readings.gauges)
    interval = _intervals(readings)
    lead = _HALF_A_MINUTE - interval[readings.gauge] / MINUTES_A_DAY if dated_by_end else _HALF_A_MINUTE
    day = np.floor(readings.time + lead)
    record = RainRecord.blank(readings.gauges, int(day.min()), int(day.max()))  # a blank day is one of its days too
    known = ~gaps if gaps.any() else slice(None)
    gauge, rain, time, day = readings.gauge[known], readings.rain[known], readings.time[known], day[known]
    suspect = np.zeros(len(rain), dtype=np.bool_) if readings.suspect is None else readings.suspect[known]
    cell = ((day - record.first_day) * len(readings.gauges) + gauge).astype(np.intp)
    counts = np.bincount(cell, minlength=record.rain.size)
    if counts.max() > 1:
        minute = np.where(interval[gauge] < MINUTES_A_DAY, np.rint(time % 1 * MINUTES_A_DAY).astype(np.intp), -1)
        kept = _without_repeats(readings, cell, minute, rain, record)
        cell, rain, suspect = cell[kept], rain[kept], suspect[kept]
        counts = np.bincount(cell, minlength=record.rain.size)
    in_a_day = counts.reshape(record.rain.shape)
    totals = np.bincount(cell, rain, minlength=record.rain.size).reshape(record.rain.shape)
    np.copyto(record.rain, totals, where=in_a_day > 0)
    record.complete[:] = in_a_day >= _COMPLETE_SHARE * MINUTES_A_DAY / interval
    record.complete.flat[cell[suspect]] = False
    return record


def _intervals(readings: Readings) -> Indices:
    """Each gauge's usual minutes between readings, which is at most a day."""
    intervals = np.full(len(readings.gauges), MINUTES_A_DAY)
    if (readings.time == np.floor(readings.time)).all():
        return intervals
    order = np.lexsort((readings.time, readings.gauge))
    ends = np.cumsum(np.bincount(readings.gauge, minlength=len(intervals)))
    for at, times in enumerate(np.split(readings.time[order], ends[:-1])):
        steps = np.rint(np.diff(times) * MINUTES_A_DAY)
        if (steps := steps[steps > 0]).size and (usual := int(np.median(steps))) < _SHORTEST_DAY:
            intervals[at] = usual
        elif not steps.size and (times % 1).any():  # a lone reading with a time of day may cover only minutes
            intervals[at] = 1
    return intervals


def _without_repeats(readings: Readings, cell: Indices, minute: Indices, rain: Floats, record: RainRecord) -> Indices:
    """The readings to keep. One that is repeated counts once. `minute` is -1 for a daily reading.

    Two different readings for one time of day are both real on the night when clocks go back. Two different
    totals for one day are refused.
    """
    order = np.lexsort((rain, minute, cell))
    same_time = (np.diff(cell[order]) == 0) & (np.diff(minute[order]) == 0)
    repeated = same_time & (np.diff(rain[order]) == 0)
    conflicts = np.flatnonzero(same_time & ~repeated & (minute[order][1:] == -1))
    if conflicts.size:
        first, second = order[conflicts[0]], order[conflicts[0] + 1]
        row, column = divmod(int(cell[first]), len(readings.gauges))
        name = readings.gauges[column].name
        raise InputError(
            f"{readings.path} gives both {rain[first]:g} and {rain[second]:g} mm for {date_of(record.first_day + row)}"
            + (f" at {name}. Keep one." if name else ". Keep one, or name the gauges with --column gauge=HEADER.")
        )
    return np.asarray(order[np.append(True, ~repeated)])
