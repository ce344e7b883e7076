"""What a user can say of rain files where the files themselves do not."""

from dataclasses import dataclass
from typing import Literal

from geodecide.api.file_options import NO_ANSWERS, Answers

Unit = Literal["mm", "inch", "tenths", "cm", "m"]
DatedBy = Literal["start", "end"]

MILLIMETRES: dict[Unit, float] = {"mm": 1, "inch": 25.4, "tenths": 0.1, "cm": 10, "m": 1000}


@dataclass(frozen=True)
class RainOptions:
    unit: Unit | None = None
    """Of a table whose header gives none. `tenths` are of a mm. It also confirms totals that look wrong."""
    missing: float | None = None
    """A number that stands for a missing reading, such as -9999."""
    dated_by: DatedBy | None = None
    """Whether a reading carries the time at which its period starts, or ends. By default it is the start, unless
    the header says "end"."""
    annual_rain: float | None = None
    """The mean annual rain in mm, for each gauge that has neither a long record nor a figure of its own."""
    answers: Answers = NO_ANSWERS
    """How to read a table, as for `import`."""


NO_OPTIONS = RainOptions()
