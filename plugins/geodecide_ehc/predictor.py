"""A trained model: from observations to calibrated probabilities and a class. Needs only numpy."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from geodecide.api import Batch, InputError, State, standard
from geodecide_ehc.features import GAP, Codes, Feature, Floats, Labels, encode, network_inputs, tree_inputs
from geodecide_ehc.perceptron import Perceptron, ordered_product, probabilities
from geodecide_ehc.trees import Forest

type Scorer = Perceptron | Forest

FORMAT = 1
"""Of the stored state. It must rise with any change to what the stored numbers mean."""


def raw_scores(scorer: Scorer, features: Sequence[Feature], codes: Codes) -> Floats:
    """A learner's outputs before calibration, shaped (scores, assets). Higher is worse."""
    if isinstance(scorer, Forest):
        return scorer.scores(tree_inputs(features, codes)[0])
    return scorer.log_odds(network_inputs(features, codes))


@dataclass(frozen=True)
class Predictor:
    features: Sequence[Feature]
    scorer: Scorer
    calibration: Perceptron
    class_weights: Floats
    """The class given is the one whose probability times its weight is greatest."""
    grade_counts: Floats
    """Training assets of each grade (columns) in each class (rows)."""
    least_inputs: int

    def class_probabilities(self, codes: Codes) -> Floats:
        return probabilities(self.calibration.log_odds(raw_scores(self.scorer, self.features, codes)))

    def classes(self, chances: Floats) -> Labels:
        return np.asarray((chances * self.class_weights[:, None]).argmax(axis=0))

    def grade_probabilities(self, chances: Floats) -> Floats:
        """From (classes, assets) to (grades, assets). Grades learned as one share by their counts."""
        shares = self.grade_counts / self.grade_counts.sum(axis=1, keepdims=True)
        return ordered_product(shares.T, chances)

    def grades(self, chances: Floats) -> Labels:
        return np.asarray(self.grade_counts.argmax(axis=1)[self.classes(chances)])

    def has_enough_inputs(self, codes: Codes) -> Labels:
        """For each asset, whether it has enough inputs. A level that training never saw does not count."""
        return np.asarray(np.count_nonzero(codes != GAP, axis=0) >= self.least_inputs)

    def assess(self, batch: Batch) -> Batch:
        codes = encode(self.features, batch)
        chances = self.class_probabilities(codes)
        names = ["ehc_class", *(f"ehc_p_{grade.lower()}" for grade in standard.GRADE.choices)]
        results = np.vstack([self.grades(chances), self.grade_probabilities(chances)])
        results[:, ~self.has_enough_inputs(codes)] = np.nan
        new_level = np.zeros(codes.shape[1])
        for feature in self.features:
            if feature.choices:
                new_level[batch[feature.name] < 0] = 1
        return {**dict(zip(names, results, strict=True)), "ehc_new_level": new_level}

    def to_state(self) -> State:
        facts = {
            "format": FORMAT,
            "features": [asdict(feature) for feature in self.features],
            "least_inputs": self.least_inputs,
        }
        arrays = {
            "calibration": self.calibration.layers[0],
            "lean": self.class_weights,
            "grade_counts": self.grade_counts,
        }
        if isinstance(self.scorer, Forest):
            return State(facts, arrays | asdict(self.scorer))
        return State(facts, arrays | dict(zip(_LAYERS, self.scorer.layers, strict=False)))

    @classmethod
    def from_state(cls, state: State) -> Predictor:
        require_format(state)
        arrays = state.arrays
        scorer: Scorer
        if "splits" in arrays:
            scorer = Forest(arrays["splits"], arrays["leaves"], arrays["trees"], arrays["baselines"])
        else:
            scorer = Perceptron(tuple(arrays[name] for name in _LAYERS if name in arrays))
        return cls(
            [Feature(**feature) for feature in state.facts["features"]],
            scorer,
            Perceptron((arrays["calibration"],)),
            arrays["lean"],
            arrays["grade_counts"],
            state.facts["least_inputs"],
        )


_LAYERS = ("first_layer", "second_layer")


def require_format(state: State) -> None:
    if state.facts.get("format") != FORMAT:
        raise InputError("Another version of geodecide trained this ehc model. Run `geodecide ehc train` again.")
