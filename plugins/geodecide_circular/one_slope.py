"""Both models' answers for one slope, as `geodecide circular assess` gives them."""

import math
from collections.abc import Mapping

from geodecide.api import Batch
from geodecide.api.loadings import without_earthquake
from geodecide_circular.columns import CIRCULAR_SLIP, MECHANICS_INPUTS, TAN_OUTPUTS
from geodecide_circular.mechanics import assessment as mechanics
from geodecide_circular.mechanics.section import critical_circle, describe_circle
from geodecide_circular.mechanics.slopes import SOIL
from geodecide_circular.tan import assessment as tan
from geodecide_circular.tan.trained import shipped


def sentences(inputs: Batch, given: Mapping[str, object]) -> dict[str, list[str]]:
    """Sentences, under their headings."""
    sections = {
        "Mechanics": [*mechanics.explain(inputs), describe_circle(without_earthquake(inputs))],
        "Case histories": tan.explain(shipped(), inputs),
    }
    assumed = [f"{c.name} {c.default}" for c in MECHANICS_INPUTS if c.default is not None and c.name not in given]
    if assumed:
        dry = ["No ru was given, so the slope is taken as dry. Few are."] if "ru" not in given else []
        sections["Assumed"] = [", ".join(assumed) + ".", *dry]
    return sections


def figures(inputs: Batch) -> dict[str, object]:
    """The outputs that have a value, each input's importance and the critical circle, for JSON."""
    static = without_earthquake(inputs)
    outputs = {**mechanics.assess(inputs), **tan.assess(shipped(), inputs)}
    return {
        **{
            c.name: (bool if c.kind == "boolean" else float)(outputs[c.name][0])
            for c in CIRCULAR_SLIP.outputs + TAN_OUTPUTS
            if c.kind != "category" and not math.isnan(outputs[c.name][0])
        },
        "importance": dict(zip(SOIL, mechanics.analyse(static).reliability.importance[:, 0].tolist(), strict=True)),
        "circle": critical_circle(static),
    }
