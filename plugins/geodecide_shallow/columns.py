"""What the shallow slip model reads and gives."""

from functools import partial

from geodecide.api import Column, standard
from geodecide.api.loadings import Mechanism, describe_safety

SLOPE_TYPES = ("soil_cutting", "embankment")

SLIP_DEPTH = Column(
    "slip_depth",
    "Vertical depth of the weathered layer that could slip",
    unit="m",
    minimum=0.1,
    maximum=20,
    zero_is_unknown=True,
)
WETNESS = Column(
    "wetness", "The share of that layer which is below the water table; from ru if not given", minimum=0, maximum=1
)
ROOT_COHESION = Column("root_cohesion", "What roots add at that depth", unit="kPa", minimum=0, maximum=100)

INPUTS = (
    standard.HEIGHT.within(0.5, standard.HEIGHT.maximum),
    standard.ANGLE.within(1, 90),
    standard.UNIT_WEIGHT,
    standard.COHESION,
    standard.FRICTION_ANGLE,
    standard.RU.optional(0),
    SLIP_DEPTH.optional(1.5),
    WETNESS.optional(),
    ROOT_COHESION.optional(),
    standard.KH.optional(),
    # JCSS Probabilistic Model Code: unit weight 5-10%, drained cohesion 10-50%, tan phi 10-20%.
    standard.UNIT_WEIGHT_COV.optional(0.05),
    standard.COHESION_COV.optional(0.3),
    standard.FRICTION_ANGLE_COV.optional(0.1),
    standard.RU_COV.optional(0.1),
    standard.DISTRIBUTION.optional("lognormal"),
)

SHALLOW_SLIP = Mechanism("shallow", "shallow slip", "Factor of safety of a shallow slip, at the mean values", "water")

summarise = partial(describe_safety, "A shallow slip", "shallow")
