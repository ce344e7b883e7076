"""The declaration of the `technique` model. Everything heavy is imported when it is first used."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from geodecide.api import Batch, Model, Output, State, lazy
from geodecide_technique.factors import CHOICE_OUTPUTS, FACTORS, MODEL, PAPER_UNITS, UNLIKE, least_known, spelt_out

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from geodecide_technique.trained_map import TrainedMap


def model_of(trained: TrainedMap) -> Model:
    """The model that a map makes: its inputs are the map's factors, and its choices the map's techniques."""
    from geodecide_technique.assessment import assess

    def explain(batch: Batch) -> Sequence[str]:
        from geodecide_technique import map_answer

        return map_answer.explain(trained, batch)

    def plot(batch: Batch) -> Figure:
        from geodecide_technique.drawing import draw_map

        return draw_map(trained, batch)

    projects = trained.projects
    return replace(
        TECHNIQUE,
        inputs=tuple(factor.optional() for factor in projects.factors),
        outputs=_outputs(projects.techniques),
        least_inputs=least_known(len(projects.factors)),
        assess=lambda batch: assess(trained, batch),
        explain=explain,
        plot=plot,
    )


def _outputs(techniques: tuple[str, ...]) -> tuple[Output, ...]:
    """Until there is a map the techniques are not known, and a choice may be any text."""
    kind: Literal["category", "text"] = "category" if techniques else "text"
    outputs = []
    for place, (choice, confidence) in zip(("first", "second", "third", "fourth"), CHOICE_OUTPUTS, strict=True):
        outputs += [
            Output(choice, f"The map's {place} choice, before screening", kind, choices=techniques),
            Output(confidence, f"Confidence in the {place} choice", minimum=0, maximum=1),
        ]
    return (*outputs, Output(UNLIKE, "site unlike any past project", "boolean", role="note"))


def summarise(outputs: Mapping[str, Any]) -> str:
    """The map's first choice for one site, for a manager."""
    choice, confidence = (outputs[name] for name in CHOICE_OUTPUTS[0])
    if choice is None:
        return "The site is unlike any past project, so they suggest no technique." if outputs[UNLIKE] else ""
    return f"Before screening, similar past projects suggest {spelt_out(choice)}, with {confidence:.0%} confidence."


def _bind(key: str, state: State) -> Model:
    from geodecide_technique.trained_map import from_state

    return model_of(from_state(state))


def _quick_train(database: Path) -> None:
    from geodecide_technique.training import train

    train(database, PAPER_UNITS)


TECHNIQUE = Model(
    name=MODEL,
    description="The retaining wall technique that similar past projects used, from a self-organising map",
    source="Selection of Optimized Retaining Wall Technique Using Self-Organizing Maps",
    asset_types=None,
    inputs=tuple(factor.optional() for factor in FACTORS),
    outputs=_outputs(()),
    least_inputs=least_known(len(FACTORS)),
    bind=_bind,
    summary=summarise,
    sample=lazy("geodecide_technique.synthetic:sample"),
    quick_train=_quick_train,
)
