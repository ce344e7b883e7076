"""The mechanics as a model: its outputs for a batch, and its explanation of one slope."""

import numpy as np

from geodecide.api import Batch, standard
from geodecide.api.loadings import first_asset, without_earthquake
from geodecide.api.reliability import describe_reliability
from geodecide_circular.columns import CIRCULAR_SLIP, DEFAULT_DEPTH, summarise
from geodecide_circular.mechanics.slopes import SOIL, Slopes
from geodecide_circular.mechanics.stability import Stability, stability, variables_of


def analyse(inputs: Batch) -> Stability:
    """F at the mean values, and the reliability, under every load that the inputs give."""
    return stability(Slopes.of(inputs), variables_of(inputs))


def assess(inputs: Batch) -> Batch:
    """The outputs for wet weather, and for an earthquake where `kh` is given."""
    return CIRCULAR_SLIP.assess(analyse, inputs)


def explain(inputs: Batch) -> list[str]:
    """A summary for a manager, and then the detail for an engineer."""
    # The slope as it is, dry, and with a little less friction.
    variants = {name: np.repeat(values, 3) for name, values in without_earthquake(inputs).items()}
    variants["ru"][1] = 0
    variants["friction_angle"][2] *= 0.9
    found, given = analyse(variants), {name: float(values[0]) for name, values in inputs.items()}
    fos, dry_fos, smoother_fos = found.fos
    summary = summarise(first_asset(assess(inputs)))
    sentences = [summary, "The factor of safety is Bishop's, on the critical circle, at the mean values."]
    sentences += describe_reliability(found.reliability, [standard.STANDARD_COLUMNS[name] for name in SOIL])
    if given["ru"] > 0:
        sentences.append(f"With no pore pressure the factor of safety would be {dry_fos:.2f}.")
    if given["cohesion"] == 0 and given["friction_angle"] > 0:
        sentences.append("With no cohesion the critical slip is a shallow one.")
    elif given["friction_angle"] > 0 and smoother_fos > 0.9999 * fos:
        sentences.append(
            "More friction would add nothing: the circle's effective normal forces have turned to tension."
        )
    if np.isnan(given["base_depth"]):
        sentences.append(
            f"With no base_depth, firm ground is taken {DEFAULT_DEPTH * given['height']:.3g} m below the toe "
            f"({DEFAULT_DEPTH:g} times the height)."
        )
    return sentences
