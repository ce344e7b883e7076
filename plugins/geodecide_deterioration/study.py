"""What training found, as `deterioration show` prints it and as Python gets it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from os import PathLike
from pathlib import Path

from pydantic import TypeAdapter

from geodecide.api import InputError, suggestion
from geodecide.api.network import load_states
from geodecide.api.wear import IMPROVEMENTS, STAYS, WEAR, Floats, Wear
from geodecide_deterioration.model import MODEL_NAME, STATE_KEY

LEARNT, RULESET = "Learnt rates", "Ruleset's years"
"""Two of the back-test's methods."""


@dataclass(frozen=True)
class Estimate:
    """A value, and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class GradeStudy:
    """One grade of one asset type, for an asset that is average in every covariate."""

    grade: str
    intervals: int
    """How many began in this grade."""
    worsened: int
    years: Estimate | None
    """The mean years before it wears to the next grade. None for the worst grade."""
    ruleset_years: float | None
    improving: float
    """The yearly rate at which it improves with no recorded works."""


@dataclass(frozen=True)
class Effect:
    """How many times faster an asset wears in one case than in another, other things being equal."""

    fact: str
    case: str
    against: str
    factor: Estimate
    first_move_only: bool


@dataclass(frozen=True)
class TypeStudy:
    asset_type: str
    assets: int
    grades: Sequence[GradeStudy]
    effects: Sequence[Effect]
    rates: Sequence[float]
    """Of the chain's moves, a year, for an average asset."""

    @property
    def intervals(self) -> int:
        return sum(grade.intervals for grade in self.grades)

    @property
    def title(self) -> str:
        return self.asset_type or "(no type)"

    @property
    def has_upkeep(self) -> bool:
        return any(self.rates[WEAR.stop :])

    def curve(self, years: int, upkeep: bool = True) -> Floats:
        """(year, grade): the chance of each grade, for an average asset that is in the best grade in year 0."""
        values = {name: 1 / rate for name, rate in zip(STAYS, self.rates[WEAR], strict=True)}
        values |= dict(zip(IMPROVEMENTS, self.rates[WEAR.stop :], strict=True))
        return Wear.of([0], [0], values).grades_ahead(years, upkeep)[:, 0]


@dataclass(frozen=True)
class Score:
    """How well one method foretold the later grades."""

    method: str
    log_loss: float
    picks_worse: float | None
    """The area under the ROC curve for getting worse."""
    poor: float
    """How many assets it expected in the two worst grades."""


@dataclass(frozen=True)
class BackTest:
    split: str
    """The last day whose inspections the methods were given."""
    assets: int
    mean_years: float
    poor: int
    """How many of the assets were found in the two worst grades."""
    scores: Sequence[Score]


@dataclass(frozen=True)
class Study:
    """The result of one training."""

    first_inspection: str
    last_inspection: str
    grade_labels: Sequence[str]
    """What the ruleset calls each grade."""
    types: Sequence[TypeStudy]
    unlearnt_types: Sequence[str]
    """Those with no pair of inspections to learn from. They keep the ruleset's years."""
    with_works: int
    """How many intervals were left out because works fell in them."""
    routine_works: Sequence[str]
    left_out: Sequence[str]
    """The columns that were not used because they tell of today's condition, and earlier inspections lack them."""
    back_test: BackTest | None
    synthetic: bool
    share_of_assets: float = 1.0
    """Below 1 where a very large record was sampled. Every count is then of the sample."""

    def of_types(self, names: Sequence[str]) -> Study:
        """The same for only these asset types. The back-test is still of them all."""
        known = [one.asset_type for one in self.types]
        wanted = ["_".join(name.lower().replace("-", " ").split()) for name in names]
        for name in wanted:
            if name not in known:
                raise InputError(f"No rates were learnt for the type '{name}'.{suggestion(name, known)}")
        return replace(self, types=[one for one in self.types if one.asset_type in wanted], unlearnt_types=[])


def iso_date(day: float) -> str:
    """A date of a batch, as text."""
    return (date(1970, 1, 1) + timedelta(days=int(day))).isoformat()


def stored_study(database: str | PathLike[str], revision: int | None = None) -> Study:
    """What the last training on a database found, by default as it stands now."""
    states = load_states(Path(database), MODEL_NAME, revision)
    if STATE_KEY not in states:
        raise InputError(f"No rates of deterioration have been learnt. Run `geodecide deterioration train {database}`.")
    return TypeAdapter(Study).validate_python(states[STATE_KEY].facts["study"])
