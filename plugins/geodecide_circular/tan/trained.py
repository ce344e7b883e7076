"""A TAN with its credit and scores, as it is shipped and as a database stores it."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from geodecide.api import InputError, State
from geodecide_circular.columns import CASE_INPUTS, MOST_BINS, TAN_MODEL
from geodecide_circular.tan.classifier import Factor, Tan

SHIPPED_FILE = Path(__file__).with_name("case-histories.json")
SHIPPED_CAVEAT = "This describes published case histories, mostly high mine and dam slopes, and not your network."
_KEY = "slopes"


@dataclass(frozen=True)
class Settings:
    bins: int
    folds: int
    repeats: int
    seed: int


@dataclass(frozen=True)
class Scores:
    """Lists are by class: stable, then failed."""

    accuracy: float
    precision: list[float]
    recall: list[float]
    f_score: list[float]
    mcc: float
    auc: float
    confusion: list[list[float]]


@dataclass(frozen=True)
class Evaluation:
    settings: Settings
    cases: int
    failed: int
    groups: int
    held_out: dict[str, Scores]
    on_training: Scores


@dataclass(frozen=True)
class Trained:
    tan: Tan
    credit: str
    evaluation: Evaluation
    correlations: NDArray[np.float64]

    def to_state(self) -> State:
        return State(
            {
                "credit": self.credit,
                "prior": self.tan.prior.tolist(),
                "factors": [vars(factor) | {"table": factor.table.tolist()} for factor in self.tan.factors],
                "correlations": self.correlations.tolist(),
                "evaluation": asdict(self.evaluation),
            }
        )

    @classmethod
    def of(cls, state: State) -> Trained:
        facts = state.facts
        try:
            factors = tuple(
                Factor(f["name"], tuple(map(float, f["bounds"])), f["parent"], np.array(f["table"], np.float64))
                for f in facts["factors"]
            )
            tan, scored = Tan(np.array(facts["prior"], np.float64), factors), facts["evaluation"]
            _check(tan)
            evaluation = Evaluation(
                Settings(**scored["settings"]),
                cases=int(scored["cases"]),
                failed=int(scored["failed"]),
                groups=int(scored["groups"]),
                held_out={name: Scores(**scores) for name, scores in scored["held_out"].items()},
                on_training=Scores(**scored["on_training"]),
            )
            correlations = np.array(facts["correlations"], np.float64).reshape(len(factors), len(factors))
            return cls(tan, str(facts["credit"]), evaluation, correlations)
        except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"The stored {TAN_MODEL} model is damaged ({error}). Run `geodecide circular train` again."
            ) from error

    def save(self, database: Path) -> None:
        from geodecide.api.network import save_state

        save_state(database, TAN_MODEL, _KEY, self.to_state())


def _check(tan: Tan) -> None:
    names = [factor.name for factor in tan.factors]
    if len(set(names) & {column.name for column in CASE_INPUTS}) != len(names) or not names:
        raise ValueError("unknown inputs")
    if any(factor.table.shape[2] != factor.bins or factor.bins > MOST_BINS for factor in tan.factors):
        raise ValueError("tables that do not fit their bins")
    if len(tan.joint) != 2 or not (tan.joint > 0).all() or not np.isclose(tan.joint.sum(), 1):
        raise ValueError("tables that are not probabilities")


@cache
def shipped() -> Trained:
    return Trained.of(State(json.loads(SHIPPED_FILE.read_text(encoding="utf-8"))))


def in_use(database: Path | None) -> Trained:
    """The model that `rank` would use: the database's own, or else the shipped one."""
    if database is None:
        return shipped()
    from geodecide.api.network import load_states

    state = load_states(database, TAN_MODEL).get(_KEY)
    return shipped() if state is None else Trained.of(state)
