"""The record of how a model was found and how well it did, stored with it for `ehc show` and `ehc choose`."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from geodecide.api import InputError, State, suggestion
from geodecide.api.network import load_states, save_state
from geodecide.api.validation import Confusion
from geodecide_ehc.predictor import Predictor, require_format
from geodecide_ehc.settings import MODEL_NAME, SAMPLINGS, Learner, Sampling, Settings
from geodecide_ehc.skill import COMPARISON_KEY


@dataclass(frozen=True)
class Subset:
    """Some features and a hidden size, with the scores of that network."""

    features: tuple[int, ...]
    hidden: int
    search_recall: list[float]
    confusions: dict[Sampling, list[list[int]]]
    """Summed over every run of five-fold validation."""

    def confusion(self, sampling: Sampling) -> Confusion:
        return Confusion(np.array(self.confusions[sampling]))

    def merit(self, sampling: Sampling) -> float:
        """The mean of every class's recall, precision and F1, by which the paper chooses (section 4.2)."""
        confusion = self.confusion(sampling)
        return float(np.mean([confusion.recall, confusion.precision, confusion.f1]))

    @property
    def best_sampling(self) -> Sampling:
        return max(SAMPLINGS, key=self.merit)


@dataclass(frozen=True)
class HeldOut:
    """A learner's scores on the assets that were kept back."""

    confusion: list[list[int]]
    log_loss: float
    auc: float
    auc_from: str
    """The AUC is for this grade or worse."""
    mean_probability: list[float]


@dataclass(frozen=True)
class LearnerComparison:
    """The network beside boosted trees, on the subset in use."""

    hidden: int
    sampling: Sampling
    kept: Learner
    forced: bool
    """Whether the user named the learner to keep."""
    held_out: dict[Learner, HeldOut]
    guess: HeldOut
    """From the classes' shares alone."""
    importances: dict[Learner, list[float]]
    least_inputs: int


@dataclass(frozen=True)
class Search:
    """What the search left to choose from."""

    candidates: int
    subsets: list[Subset]
    """Number 0 holds the features that boosted trees ranked highest. The front follows, best merit first."""
    all_features: Subset
    finalists: dict[int, float]
    """Cross-validated log loss, by subset number."""

    @property
    def front(self) -> list[Subset]:
        return self.subsets[1:]

    @property
    def by_rule(self) -> int:
        return min(self.finalists, key=self.finalists.__getitem__)

    @property
    def frequencies(self) -> list[float]:
        """The share of the front that has each feature."""
        chosen = np.concatenate([subset.features for subset in self.front])
        return list((np.bincount(chosen, minlength=len(self.all_features.features)) / len(self.front)).tolist())


@dataclass(frozen=True)
class Study:
    asset_type: str
    settings: Settings
    fingerprint: str
    columns: list[str]
    left_out: dict[str, str]
    classes: dict[str, int]
    search: Search
    chosen: int
    comparison: LearnerComparison

    @property
    def subset(self) -> Subset:
        return self.search.subsets[self.chosen]

    def relabelled(self, labels: Mapping[str, str]) -> Study:
        """The same study, with each grade's letter replaced by its label."""

        def named(grades: str) -> str:
            return "+".join(labels[grade] for grade in grades.split("+"))

        held_out = {name: replace(one, auc_from=named(one.auc_from)) for name, one in self.comparison.held_out.items()}
        classes = {named(grades): count for grades, count in self.classes.items()}
        return replace(self, classes=classes, comparison=replace(self.comparison, held_out=held_out))

    def to_json(self) -> dict[str, Any]:
        """As it is stored, and as `ehc show --json` prints it."""
        return {COMPARISON_KEY if name == "comparison" else name: value for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Study:
        return TypeAdapter(cls).validate_python({**stored, "comparison": stored[COMPARISON_KEY]})


def store(database: Path, study: Study, predictor: Predictor) -> None:
    state = predictor.to_state()
    save_state(database, MODEL_NAME, study.asset_type, State({**state.facts, "study": study.to_json()}, state.arrays))


def find_type(asked: str, known: Collection[str], complaint: str) -> str:
    """The asset type that a user means: `Soil cutting` is `soil_cutting`."""
    name = asked if asked in known else "_".join(asked.casefold().replace("-", " ").split())
    if name not in known:
        raise InputError(f"{complaint} '{asked}', only {', '.join(known) or 'none'}.{suggestion(asked, known)}")
    return name


def stored_studies(database: Path, asset_type: str | None = None) -> list[Study]:
    """The study of one asset type's model, or of every model."""
    states = load_states(database, MODEL_NAME)
    if not states:
        raise InputError(f"{database} holds no ehc model. Run `geodecide ehc train {database}` first.")
    wanted = list(states.values())
    if asset_type is not None:
        wanted = [states[find_type(asset_type, states, f"{database} holds no ehc model for")]]
    for state in wanted:
        require_format(state)
    return [Study.from_json(state.facts["study"]) for state in wanted]
