"""The model itself: from a batch of slopes to factors of safety and probabilities."""

import numpy as np

from geodecide.api import Batch, standard
from geodecide.api.loadings import LEAST_BETA
from geodecide.api.reliability import Floats, Hints, Indices, Reliability, Variables, reliability
from geodecide_shallow.columns import SHALLOW_SLIP
from geodecide_shallow.mechanics import VARIABLES, Slabs, mean_soil

_COVS = ("cohesion_cov", "friction_angle_cov", "unit_weight_cov", "ru_cov")
_HINTS = Hints(
    # Towards failure by cohesion, by friction and by water.
    other_ways=np.array([[-0.98, 0, 0.2, 0], [0, -1, 0, 0], [-0.25, -0.3, -0.2, 0.9]]),
    doubtful=lambda found: np.abs(found.beta) > 1.5,
    stops_at_zero=VARIABLES.index("cohesion"),
    monotone=True,
    least_beta=LEAST_BETA,
    single_precision=True,
)


def analyse(inputs: Batch) -> tuple[Floats, Reliability]:
    """F at the mean values, and the reliability, under every load that the inputs give. `kh` must be a number."""
    slabs = Slabs.of(inputs)
    lognormal = inputs["distribution"] == standard.DISTRIBUTION.code("lognormal")
    soil = Variables(mean_soil(inputs), np.stack([inputs[name] for name in _COVS]), lognormal)

    def limit_state(values: Floats, rows: Indices) -> tuple[Floats, Floats]:
        """The logarithm of F, which is more nearly linear in lognormal variables than F is."""
        fos, gradient = slabs.safety(values, rows)
        fos += 1e-9  # A slab with no strength still has a logarithm.
        return np.log(fos), gradient / fos

    found = reliability(limit_state, soil, _HINTS, margin=lambda values, rows: slabs.factor(values, rows) - 1)
    return slabs.factor(soil.mean, np.arange(len(lognormal))), found


def assess(inputs: Batch) -> Batch:
    """The outputs for wet weather, and for an earthquake where `kh` is given."""
    return SHALLOW_SLIP.assess(analyse, inputs)
