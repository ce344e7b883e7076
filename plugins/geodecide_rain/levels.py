"""The levels of the watch. This module imports nothing heavy."""

from typing import Literal, get_args

WarningLevel = Literal["yellow", "amber", "red"]

WARNING_LEVELS: tuple[WarningLevel, ...] = get_args(WarningLevel)
LEVELS = ("green", "unknown", *WARNING_LEVELS)
"""In order of concern. What is unknown is worse than green."""
GREEN, UNKNOWN, YELLOW, AMBER, RED = range(len(LEVELS))
