"""What the wall model reads and gives."""

from collections.abc import Mapping
from typing import Any, Literal

from geodecide.api import Column, Output, standard
from geodecide.api.loadings import describe_safety, seismic_outputs

WALL_TYPES = ("gravity_wall", "retaining_wall")
"""A retaining wall of no stated kind is checked as a gravity wall, if its base width is known."""

FOS_CAP = 999.0
FOSM_CAP = 99.0
MODES = ("overturning", "sliding", "bearing")

# Backfill is often better than the ground under the wall, so it vouches for the base only this far.
ASSUMED_BASE_FRICTION_LIMIT = 30.0
# The middle of the JCSS Probabilistic Model Code's range for undrained strength.
ASSUMED_BEARING_COV = 0.25
# The same code's target for an existing structure whose failure would have moderate consequences.
TARGET_BETA = 3.3

Training = Literal["hybrid", "paper"]
STUDY_REPEATS = 5

TOP_WIDTH = Column("top_width", "Width of the wall's top", unit="m", minimum=0, maximum=50)
BASE_WIDTH = Column("base_width", "Width of the wall's base", unit="m", minimum=0.05, maximum=100, zero_is_unknown=True)
WALL_UNIT_WEIGHT = Column("wall_unit_weight", "Unit weight of the wall", unit="kN/m3", minimum=5, maximum=40)
BASE_FRICTION_ANGLE = Column("base_friction_angle", "Under the base", unit="deg", minimum=0, maximum=60)
BACKFILL_ANGLE = Column("backfill_angle", "Slope of the backfill", unit="deg", minimum=0, maximum=60, is_slope=True)
BEARING_CAPACITY = Column("bearing_capacity", "Ultimate, of the ground", unit="kPa", minimum=1, maximum=1e5)

INPUTS = (
    standard.HEIGHT,
    TOP_WIDTH.optional(0),  # A triangle is the lightest section, and so the safe one to assume.
    BASE_WIDTH,
    standard.UNIT_WEIGHT,
    standard.FRICTION_ANGLE,
    standard.COHESION,
    standard.WATER_HEIGHT.optional(0),
    standard.SURCHARGE.optional(0),
    standard.KH.optional(),
    BACKFILL_ANGLE.optional(0),
    WALL_UNIT_WEIGHT.optional(24),
    BASE_FRICTION_ANGLE.optional(),
    BEARING_CAPACITY.optional(),
    # Within the JCSS ranges: 5-10% for unit weight, 10-20% for tan phi, 10-50% for drained cohesion.
    standard.UNIT_WEIGHT_COV.optional(0.05),
    standard.FRICTION_ANGLE_COV.optional(0.10),
    standard.COHESION_COV.optional(0.30),
    Column("bearing_capacity_cov", "Coefficient of variation", minimum=0, maximum=1).optional(),
    standard.DISTRIBUTION.optional("lognormal"),
)


def _note(name: str, text: str) -> Output:
    return Output(f"wall_{name}", text, "boolean", role="note")


SAMPLED = _note(
    "sampled", "the wall's probability is a cautious estimate from sampling, since its search did not converge"
)
NOTES = (
    _note("base_friction_assumed", "base friction assumed from the backfill"),
    _note("below_crack", "wall is lower than the tension crack: only cohesion holds the fill"),
    _note("crack_floods", "tension crack taken as full of water"),
    _note("steep_backfill", "backfill is steeper than its friction angle: check it as a slope"),
    _note("overtopped", "water above the wall taken as level with its top"),
    _note("overhangs", "top wider than base: overhang not counted"),
    _note("resultant_outside", "resultant falls outside the base"),
    SAMPLED,
)

BY_LOADING = (
    Output(
        "wall_fos", "The least factor of safety, at the mean soil", minimum=0, maximum=FOS_CAP, role="factor_of_safety"
    ),
    Output("wall_mode", "The mode with the least factor of safety", "category", choices=MODES, role="mode"),
    Output("wall_pf", "Probability of failure by any mode", minimum=0, maximum=1, role="conditional_probability"),
)
"""The outputs that are given again for an earthquake."""

OUTPUTS = (
    *BY_LOADING,
    *seismic_outputs(BY_LOADING),
    *(Output(f"wall_fos_{mode}", f"Factor of safety: {mode}", minimum=0, maximum=FOS_CAP) for mode in MODES),
    *(Output(f"wall_beta_{mode}", f"Reliability index by FORM: {mode}") for mode in MODES),
    Output("wall_beta_fosm", "Reliability index by FOSM: overturning", minimum=-FOSM_CAP, maximum=FOSM_CAP),
    Output("wall_fos_anfis", "Factor of safety by ANFIS: overturning of a dry, unloaded wall", minimum=0),
    *NOTES,
)


def summarise(outputs: Mapping[str, Any]) -> str:
    """One wall's weakest mode, for a manager."""
    mode = "failure of the ground" if outputs["wall_mode"] == "bearing" else outputs["wall_mode"]
    return describe_safety(f"Checked as a gravity wall, {mode}", "wall", outputs)
