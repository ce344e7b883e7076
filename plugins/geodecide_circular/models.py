"""The declarations of the two models."""

from dataclasses import replace
from functools import partial

from geodecide.api import Batch, Model, State, lazy
from geodecide_circular.columns import (
    CASE_INPUTS,
    CIRCULAR_SLIP,
    MECHANICS_INPUTS,
    SLOPE_TYPES,
    TAN_MODEL,
    TAN_OUTPUTS,
    summarise,
    summarise_tan,
)


def _assess_by_shipped_tan(inputs: Batch) -> Batch:
    from geodecide_circular.tan import assessment, trained

    return assessment.assess(trained.shipped(), inputs)


def _explain_by_shipped_tan(inputs: Batch) -> list[str]:
    from geodecide_circular.tan import assessment, trained

    return assessment.explain(trained.shipped(), inputs)


def _bind_tan(key: str, state: State) -> Model:
    from geodecide_circular.tan.assessment import assess, explain
    from geodecide_circular.tan.trained import Trained

    trained = Trained.of(state)
    names = {factor.name for factor in trained.tan.factors}
    return replace(
        TAN,
        inputs=tuple(column for column in TAN.inputs if column.name in names),
        assess=partial(assess, trained),
        summary=partial(summarise_tan, own_cases=True),
        explain=partial(explain, trained),
    )


MECHANICS = Model(
    name="circular",
    description="Circular slip in a uniform slope: Bishop's factor of safety, and reliability by FORM",
    source="Bishop's simplified method, with a search for the critical circle",
    asset_types=SLOPE_TYPES,
    inputs=MECHANICS_INPUTS,
    outputs=CIRCULAR_SLIP.outputs,
    assess=lazy("geodecide_circular.mechanics.assessment:assess"),
    summary=summarise,
    explain=lazy("geodecide_circular.mechanics.assessment:explain"),
    plot=lazy("geodecide_circular.mechanics.section:draw_section"),
    sample=lazy("geodecide_circular.synthetic:sample"),
)

TAN = Model(
    name=TAN_MODEL,
    description="A second opinion on circular slip, from case histories",
    source="'Prediction of slope stability using Tree Augmented Naive-Bayes classifier'",
    asset_types=SLOPE_TYPES,
    inputs=tuple(column.optional() for column in CASE_INPUTS),
    outputs=TAN_OUTPUTS,
    assess=_assess_by_shipped_tan,
    least_inputs=2,
    bind=_bind_tan,
    summary=partial(summarise_tan, own_cases=False),
    explain=_explain_by_shipped_tan,
)
