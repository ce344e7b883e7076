"""The inputs and outputs of the two models, and the limits that the mechanics are built on."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from geodecide.api import Column, Output, standard
from geodecide.api.loadings import Mechanism, describe_safety

SLOPE_TYPES = ("soil_cutting", "embankment")

DEFAULT_DEPTH = 2.0
"""Where `base_depth` is not given, firm ground lies this many slope heights below the toe."""
SMALLEST_SLIP = 0.5
"""Metres from the crest down to the highest exit. With no least size, the worst circle under a surcharge
would be a crumb at the crest's edge."""
FLATTEST = 1.0
"""Degrees."""

BASE_DEPTH = Column("base_depth", "From the toe down to firm ground", unit="m", minimum=0, maximum=1000)

MECHANICS_INPUTS = (
    standard.HEIGHT.within(SMALLEST_SLIP, standard.HEIGHT.maximum),
    standard.ANGLE.within(FLATTEST, 90),
    standard.UNIT_WEIGHT,
    standard.COHESION,
    standard.FRICTION_ANGLE,
    standard.RU.optional(0),
    standard.KH.optional(),
    standard.SURCHARGE.optional(),
    BASE_DEPTH.optional(),
    # JCSS Probabilistic Model Code: unit weight 5-10%, drained cohesion 10-50%, tan phi 10-20%.
    # Duncan (2000): unit weight 3-7%, phi 2-13%. Hassan and Wolff (1999): ru of 0.2 +- 0.02.
    standard.UNIT_WEIGHT_COV.optional(0.05),
    standard.COHESION_COV.optional(0.3),
    standard.FRICTION_ANGLE_COV.optional(0.1),
    standard.RU_COV.optional(0.1),
    standard.DISTRIBUTION.optional("lognormal"),
)
CIRCULAR_SLIP = Mechanism(
    "circular",
    "circular slip",
    "Bishop's factor of safety on the critical circle, at the mean values",
    "water and surcharge",
)

CASE_INPUTS = (
    standard.UNIT_WEIGHT,
    standard.COHESION,
    standard.FRICTION_ANGLE,
    standard.ANGLE,
    standard.HEIGHT,
    standard.RU,
)
"""The paper's six factors, in its order."""
WORSE_WHEN_HIGHER = {"cohesion": False, "friction_angle": False, "angle": True, "height": True, "ru": True}
"""Unit weight is left out, since it may work either way."""
TAN_OUTPUTS = (
    Output("circular_tan_p", "Probability of 'failed' among case histories like it", minimum=0, maximum=1),
    Output(
        "circular_tan_concern", "circular_tan_p, smoothed so that a worse slope never has less",
        minimum=0, maximum=1, role="concern", exported=False,
    ),
    Output("circular_tan_outside", "outside the range of the case histories", "boolean", role="note"),
)  # fmt: skip
TAN_MODEL = "circular_tan"
BINS, MOST_BINS, FOLDS, REPEATS = 3, 6, 10, 5
MOST_RIVAL_CASES = 2000
"""The SVM and the random forest, which are only for comparison, learn from no more cases than this."""
THRESHOLD = 0.5
"""Section 2.1: a slope is called failed where that is the likelier class."""

summarise = partial(describe_safety, "A deep, circular slip", "circular")


def summarise_tan(outputs: Mapping[str, Any], *, own_cases: bool) -> str:
    """What the case histories say of one slope, for a manager."""
    cases = "your own case histories" if own_cases else "published slopes (mostly in mines and dams)"
    if outputs["circular_tan_concern"] > THRESHOLD:
        return f"Among {cases}, those like this one mostly failed, which raises concern."
    return f"A comparison with {cases} raises no concern. That does not show that it is safe."
