"""Whether a trained model has shown enough skill to be used. Every ranking asks, so this imports nothing heavy."""

from collections.abc import Mapping
from typing import Any

COMPARISON_KEY = "contest"
"""Under which a stored study has its `LearnerComparison`."""

_LEAST_GAIN = 0.05  # on the log loss of a guess
_LEAST_EVIDENCE = 3  # a log likelihood ratio that luck passes at most one time in twenty


def beats_a_guess(comparison: Mapping[str, Any]) -> bool:
    """From a stored `LearnerComparison`: whether the learner in use did clearly better than the grades' shares."""
    kept, guess = comparison["held_out"][comparison["kept"]], comparison["guess"]["log_loss"]
    gain, assets = guess - kept["log_loss"], sum(map(sum, kept["confusion"]))
    return bool(gain >= _LEAST_GAIN * guess and gain * assets >= _LEAST_EVIDENCE)
