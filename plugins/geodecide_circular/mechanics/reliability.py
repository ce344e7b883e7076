"""The reliability index of slopes, given their factor of safety as a function of the soil."""

from dataclasses import replace

import numpy as np

from geodecide.api.loadings import LEAST_BETA
from geodecide.api.reliability import Hints, Indices, Reliability, Variables, reliability
from geodecide_circular.mechanics.slopes import SOIL, Floats, Safety

HINTS = Hints(
    # Towards failure by cohesion, by friction and by water.
    other_ways=np.array([[-0.98, 0, 0.2, 0], [0, -1, 0, 0], [-0.25, -0.3, 0.05, 0.92]]),
    doubtful=lambda found: found.beta > 1.5,
    stops_at_zero=SOIL.index("cohesion"),
    monotone=True,
    iterations=40,
    least_beta=LEAST_BETA,
)


def slope_reliability(
    safety: Safety, soil: Variables, start: Floats | None = None, single_precision: bool = False
) -> Reliability:
    """Beta for the limit state F = 1. With `single_precision`, `safety` takes float32 too."""

    def limit_state(x: Floats, rows: Indices) -> tuple[Floats, Floats]:
        factor, gradient = safety(x, rows)
        return factor - 1, gradient

    return reliability(limit_state, soil, replace(HINTS, single_precision=single_precision), start=start)
