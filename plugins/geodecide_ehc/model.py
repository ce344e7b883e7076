"""The declaration of `ehc`, and how a stored state becomes the model for one asset type."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geodecide.api import Model, Output, State, lazy, standard
from geodecide_ehc.settings import MODEL_NAME, Settings
from geodecide_ehc.skill import COMPARISON_KEY, beats_a_guess

if TYPE_CHECKING:
    from geodecide_ehc.predictor import Predictor

_DEMO = Settings(population=6, generations=3, repeats=1, folds=2, finalists=1)
_OUTPUTS = (
    Output(
        "ehc_class",
        "Hazard category, with rare ones favoured so that fewer are missed",
        "category",
        choices=standard.GRADE.choices,
    ),
    *(
        Output(f"ehc_p_{grade.lower()}", f"Probability that it would be graded {grade}", minimum=0, maximum=1)
        for grade in standard.GRADE.choices
    ),
    Output("ehc_new_level", "the grade model ignored a value that it never saw in training", "boolean", role="note"),
)


def summarise(outputs: Mapping[str, Any], labels: Sequence[str] = standard.GRADE.choices) -> str:
    """The grade that one asset's findings suggest, for a manager. `labels` are what the grades are called."""
    if outputs["ehc_class"] is None:
        return ""
    poor = outputs["ehc_p_d"] + outputs["ehc_p_e"]
    return (
        f"Your graded assets with findings like these suggest grade {outputs['ehc_class']}. "
        f"The chance of {' or '.join(labels[-2:])} is {poor:.0%}."
    )


def _bind(asset_type: str, state: State) -> Model:
    from geodecide_ehc.predictor import Predictor

    predictor = Predictor.from_state(state)
    if "study" in state.facts and not beats_a_guess(state.facts["study"][COMPARISON_KEY]):
        return _withheld(asset_type)
    return _model_of(asset_type, predictor, standard.GRADE.choices)


def _model_of(asset_type: str, predictor: Predictor, labels: Sequence[str]) -> Model:
    return replace(
        EHC,
        asset_types=(asset_type,),
        inputs=tuple(feature.column for feature in predictor.features),
        least_inputs=predictor.least_inputs,
        assess=predictor.assess,
        summary=partial(summarise, labels=labels),
        explain=partial(lazy("geodecide_ehc.sensitivity:explain"), predictor, labels),
        plot=partial(lazy("geodecide_ehc.drawing:draw_asset"), predictor, labels),
        relabel=partial(_model_of, asset_type, predictor),
        bind=None,
    )


def _withheld(asset_type: str) -> Model:
    """A model that gives no answer, and says why."""
    return replace(
        EHC,
        asset_types=(asset_type,),
        inputs=(standard.GRADE.optional(),),  # only to tell the size of a batch
        least_inputs=0,
        assess=lambda batch: {output.name: batch[standard.GRADE.name] * math.nan for output in _OUTPUTS},
        explain=lambda _: ["No class: on held-out assets of this type, the model was not clearly better than a guess."],
        bind=None,
    )


def _quick_train(database: Path) -> None:
    from geodecide_ehc.synthetic import EARTHWORKS
    from geodecide_ehc.training import train, trainable
    from geodecide_ehc.workers import workers

    tables = trainable(database, EARTHWORKS, _DEMO)
    with workers(jobs=1) as one_core:
        list(train(database, tables, _DEMO, one_core))


EHC = Model(
    name=MODEL_NAME,
    description="Earthwork hazard category from inspection findings, learned from your own graded assets",
    source="An Evolutionary Neural Network Approach for Slopes Stability Assessment",
    asset_types=None,
    inputs=(),
    outputs=_OUTPUTS,
    bind=_bind,
    summary=summarise,
    recorded_only=True,
    sample=lazy("geodecide_ehc.synthetic:inspection_form"),
    quick_train=_quick_train,
)
