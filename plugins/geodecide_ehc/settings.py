"""How hard to search, and over what. Imports nothing heavy, since the commands' help reads it."""

from dataclasses import dataclass
from typing import Literal, get_args

MODEL_NAME = "ehc"

Sampling = Literal["none", "smote", "over"]
Learner = Literal["network", "trees"]
SAMPLINGS: tuple[Sampling, ...] = get_args(Sampling)
LEARNERS: tuple[Learner, ...] = get_args(Learner)


@dataclass(frozen=True)
class Settings:
    """Everything but the assets that decides the result. The search's defaults are the paper's."""

    population: int = 100
    generations: int = 100
    repeats: int = 5
    """Runs of cross-validation when the front is retrained."""
    folds: int = 5
    finalists: int = 3
    """Subsets from the front that go on to the last comparison."""
    max_features: int = 32
    seed: int = 0
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    constrained: bool = True
    """Whether a steeper, wetter or weaker asset is kept from getting a better grade."""


FULL = Settings()
QUICK = Settings(population=20, generations=10, repeats=1, finalists=2)
