"""What a trained model responds to: in general (paper, section 3.4), and for one asset."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geodecide.api import Batch, standard
from geodecide_ehc.features import GAP, Feature, encode
from geodecide_ehc.predictor import Predictor

LEVELS = 7
_LEAST_CONTRIBUTION = 0.02  # grades
_MOST_CONTRIBUTIONS = 5
_ORDERS = 12  # each is also taken backwards


def importances(predictor: Predictor) -> list[float]:
    """Each feature's share of the response, in per cent, as it alone runs from end to end of its codes."""
    features = predictor.features
    baseline = np.array([feature.typical for feature in features], dtype=np.uint8)
    codes = np.tile(baseline[:, None, None], (1, len(features), LEVELS))
    for index, feature in enumerate(features):
        codes[index, index] = np.linspace(1, len(feature.values), LEVELS).round()
    responses = predictor.class_probabilities(codes.reshape(len(features), -1)).reshape(-1, len(features), LEVELS)
    gradients = np.abs(np.diff(responses)).sum(axis=2).mean(axis=0) / (LEVELS - 1)  # equation 1
    return list((100 * gradients / (gradients.sum() or 1)).tolist())  # equation 2


@dataclass(frozen=True)
class Contribution:
    feature: Feature
    value: float
    grades: float
    """Its share of how much worse the expected grade is than a typical asset's."""

    @property
    def observation(self) -> str:
        return f"{self.feature.name} = {self.feature.words(self.value)}"


@dataclass(frozen=True)
class AssetExplanation:
    """A model's view of one asset."""

    grade: str
    chances: dict[str, float]
    contributions: list[Contribution]
    """The largest first."""


def explain_asset(
    predictor: Predictor, batch: Batch, names: Sequence[str] = standard.GRADE.choices
) -> AssetExplanation:
    """Turn a typical asset into this one a feature at a time, and average each step over many orders.

    These are Shapley values, sampled. Taking one bad finding away from a slope with several changes next
    to nothing, and would hide them all.
    """
    features = predictor.features
    count, own = len(features), encode(features, batch)
    turns = np.random.default_rng(0).random((count, _ORDERS)).argsort(axis=0)
    turns = np.hstack([turns, count - 1 - turns])[:, :, None]
    typical = np.array([feature.typical for feature in features], dtype=np.uint8)
    paths = np.where(turns < np.arange(count + 1), own[:, :, None], typical[:, None, None])
    chances = predictor.class_probabilities(paths.reshape(count, -1))  # the last is the asset as it is
    by_grade = predictor.grade_probabilities(chances)
    steps = np.diff((np.arange(len(names)) @ by_grade).reshape(-1, count + 1))
    effects = np.take_along_axis(steps, turns[:, :, 0].T, axis=1).mean(axis=0)
    contributions = [
        Contribution(feature, float(batch[feature.name][0]), float(effect))
        for feature, code, effect in zip(features, own[:, 0], effects, strict=True)
        if code != GAP and abs(effect) >= _LEAST_CONTRIBUTION
    ]
    learned = np.flatnonzero(predictor.grade_counts.any(axis=0)).tolist()
    return AssetExplanation(
        names[predictor.grades(chances)[-1]],
        {names[grade]: float(by_grade[grade, -1]) for grade in learned},
        sorted(contributions, key=lambda contribution: -abs(contribution.grades)),
    )


def explain(predictor: Predictor, labels: Sequence[str], batch: Batch) -> list[str]:
    """Sentences about a batch of one asset, which call the grades by these labels."""
    values = {feature.name: batch[feature.name][0] for feature in predictor.features}
    blank = [name for name, value in values.items() if np.isnan(value)]
    new = [feature.name for feature in predictor.features if feature.choices and values[feature.name] < 0]
    unknowns = [f"Not recorded: {', '.join(blank)}."] if blank else []
    if new:
        unknowns.append(f"Taken as not recorded, since training never saw the value: {', '.join(new)}.")
    if not predictor.has_enough_inputs(encode(predictor.features, batch))[0]:
        return [
            f"No class: that needs {predictor.least_inputs} of the model's {len(values)} inputs.",
            *unknowns,
        ]

    explanation = explain_asset(predictor, batch, labels)
    chances = ", ".join(f"{grade}: {chance:.0%}" for grade, chance in explanation.chances.items())
    sentences = [f"Its findings suggest hazard category {explanation.grade} ({chances})."]
    likeliest = max(explanation.chances, key=explanation.chances.__getitem__)
    if likeliest != explanation.grade:
        sentences.append(f"Grade {likeliest} is likelier, but rare grades are favoured so that fewer are missed.")
    for contribution in explanation.contributions[:_MOST_CONTRIBUTIONS]:
        typical = contribution.feature.words(contribution.feature.values[contribution.feature.typical - 1])
        way = "worse" if contribution.grades > 0 else "better"
        sentences.append(
            f"{contribution.observation} pushed it {abs(contribution.grades):.2f} grades {way} (typical: {typical})."
        )
    if not explanation.contributions:
        sentences.append("No one observation sets it apart from a typical asset.")
    return sentences + unknowns
