"""The record as arrays: every graded inspection, with what was known of the asset on that day."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.api import Column, InputError, standard, suggestion
from geodecide.api.record import ASSET, DAY, Record
from geodecide.api.tables import Rows
from geodecide.api.wear import Floats
from geodecide_deterioration import columns as roles
from geodecide_deterioration.findings import dated_facts
from geodecide_deterioration.hindsight import RESULTS_OF_WEAR, Lives, is_finer_score

type Positions = NDArray[np.int64]

MOST_ROWS = 2_500_000
"""Of assets and inspections together. It bounds the memory and time that training takes."""

_MOST_CHOICES = 200
_CELLS_READ_AT_ONCE = 20_000_000
_CHANGES_OFTEN = 0.02
_LARGEST = 1e30
_DAYS = 1 << 23  # more than lie between any two dates


@dataclass(frozen=True)
class Events:
    """Events in order of asset and day."""

    asset: Positions
    day: Floats
    value: Floats

    @classmethod
    def of(cls, rows: Rows, name: str) -> Events:
        return cls(rows.values[ASSET.name], rows.values[DAY.name], rows.values[name])

    def take(self, rows: NDArray[Any] | slice) -> Events:
        return Events(self.asset[rows], self.day[rows], self.value[rows])

    def count_to(self, others: Events) -> Positions:
        """For each of the others, how many of these events sort no later than its asset and day."""
        wanted = others.asset * _DAYS + others.day
        return np.searchsorted(self.asset * _DAYS + self.day, wanted, side="right")

    def latest(self, values: Floats, others: Events) -> Floats:
        """For each of the others, the value at its asset's last event up to its day; NaN if there was none."""
        position = self.count_to(others)
        return np.where(
            np.append(-1, self.asset)[position] == others.asset, np.append(np.nan, values)[position], np.nan
        )


@dataclass(frozen=True)
class History:
    """What training reads. Nothing in it is dated after the day on which the record was opened."""

    types: Sequence[str]
    type_of: Positions
    """For each asset, its position in `types`. The last of them is "", for assets with no type."""
    grades: Events
    """The inspections that gave a grade."""
    works: Events
    """Their values are positions in `treatments`."""
    treatments: Sequence[str]
    since: Floats
    """For each inspection, the day of the first in its unbroken run of one grade."""
    worked_on: Floats
    """For each inspection, the day of the last works up to it."""
    built: Floats
    """For each asset, the day on which it was built."""
    built_column: Column | None
    columns: dict[str, Column]
    """Those that may explain wear."""
    fixed: dict[str, Floats]
    """For each asset, the values of the columns that do not change."""
    found: dict[str, NDArray[np.float32]]
    """For each inspection, the latest values of those that do."""
    scores: frozenset[str]
    """Which of those are finer scores of the condition."""
    left_out: Sequence[str]
    """The columns that tell of today's condition, and that earlier inspections did not record."""

    def facts(self, inspections: Positions, names: Collection[str] | None = None) -> dict[str, Floats]:
        """What was known at these inspections: the facts from dates, and the named columns or else all."""
        found, wanted = self.grades.take(inspections), self.columns if names is None else names
        built = self.built[found.asset]
        return {
            **dated_facts(found.value, found.day, self.since[inspections], self.worked_on[inspections], built),
            **{name: values[found.asset] for name, values in self.fixed.items() if name in wanted},
            **{name: values[inspections].astype(float) for name, values in self.found.items() if name in wanted},
        }


def sample_of(record: Record) -> tuple[Record, float]:
    """The record, or that of a random sample of its assets if it is very large; and the sample's share of them.

    Each asset type gets an equal part of the room, and one that needs less is kept whole.
    """
    sizes = record.count_rows("inspections") + 1
    if sizes.sum() <= MOST_ROWS:
        return record, 1.0
    codes = record.assets([standard.ASSET_TYPE], coded=True).values[standard.ASSET_TYPE.name]
    type_of = np.unique(codes, return_inverse=True)[1]
    of_type = np.bincount(type_of, sizes)
    ascending = np.sort(of_type)
    room = ((MOST_ROWS - (ascending.cumsum() - ascending)) / np.arange(len(ascending), 0, -1)).max()
    rows = np.flatnonzero(np.random.default_rng(0).random(len(sizes)) < (room / of_type)[type_of])
    return record.only(rows), len(rows) / len(sizes)


def read_history(
    record: Record, exclude: Sequence[str], include: Sequence[str], progress: Callable[[float], None]
) -> History:
    """Read the graded inspections, the works, and the columns that may explain wear or are included."""
    excluded, included = _named(record, "--exclude", exclude), _named(record, "--include", include)
    if own := included & {standard.ASSET_ID.name, standard.ASSET_TYPE.name, standard.GRADE.name}:
        raise InputError(f"--include: {own.pop()} cannot be a covariate, since the rates are already learnt by it.")
    if dates := [name for name in included if record.columns[name].kind == "date"]:
        raise InputError(f"--include: {dates[0]} is a date. Only numbers, words and yes or no can be covariates.")
    available = [column for name, column in record.columns.items() if name not in excluded]
    dated = roles.may_give_age(available)
    assets = record.assets([standard.ASSET_TYPE, *dated], coded=True)
    days = ((column, roles.day_built(column, assets.values[column.name])) for column in dated)
    built_column, built = next(
        ((column, day) for column, day in days if not np.isnan(day).all()), (None, np.full(len(assets), np.nan))
    )
    types = [*assets.columns[standard.ASSET_TYPE.name].choices, ""]

    grades = Events.of(record.events("inspections", [standard.GRADE]), standard.GRADE.name)
    grades = grades.take(grades.value >= 0)
    grades = grades.take((np.diff(grades.asset, append=-1) != 0) | (np.diff(grades.day, append=0) != 0))
    starts_run = (np.diff(grades.asset, prepend=-1) != 0) | (np.diff(grades.value, prepend=-1) != 0)
    treated = record.events("works", [standard.TREATMENT], coded=True, most_choices=_MOST_CHOICES)
    works = Events.of(treated, standard.TREATMENT.name)
    history = History(
        types=types,
        type_of=np.nan_to_num(assets.values[standard.ASSET_TYPE.name], nan=len(types) - 1).astype(np.int64),
        grades=grades,
        works=works,
        treatments=treated.columns[standard.TREATMENT.name].choices,
        since=grades.day[starts_run][np.cumsum(starts_run) - 1],
        worked_on=works.latest(works.day, grades),
        built=built,
        built_column=built_column,
        columns={},
        fixed={},
        found={},
        scores=frozenset(),
        left_out=[],
    )
    candidates = [
        column
        for column in available
        if column != built_column and (roles.may_explain_wear(column) or column.name in included)
    ]
    recorded = record.recorded("inspections")
    at_once, names = max(1, _CELLS_READ_AT_ONCE // (len(grades.day) + 1)), [column.name for column in candidates]
    # Reading inspections is the slow part, so the columns that they have are read together.
    candidates.sort(key=lambda column: column.name not in recorded)
    for first in range(0, len(candidates) if len(grades.day) else 0, at_once):
        progress((first + at_once / 2) / (len(candidates) + at_once))
        history = _with_columns(history, record, candidates[first : first + at_once], recorded, included)
    return replace(
        history,
        columns={name: history.columns[name] for name in names if name in history.columns},
        left_out=[name for name in names if name in history.left_out],
    )


def _with_columns(
    history: History, record: Record, columns: Sequence[Column], on_forms: Collection[str], included: Collection[str]
) -> History:
    """Add columns. One that changes between inspections is taken as it then stood; any other, as it now stands.

    `on_forms` names those that an inspection may have recorded.
    """
    assets = record.assets(columns, coded=True, most_choices=_MOST_CHOICES)
    of_inspections = [column for column in columns if column.name in on_forms]
    if of_inspections:
        inspections = record.events("inspections", of_inspections, coded=True, most_choices=_MOST_CHOICES)
    grades = history.grades
    lives = Lives.of(len(assets), grades.asset, grades.day, grades.value)
    kept, fixed, found = dict(history.columns), dict(history.fixed), dict(history.found)
    scores, left_out = set(history.scores), list(history.left_out)
    for column in columns:
        name = column.name
        recorded = Events.of(inspections, name) if name in on_forms else grades.take(slice(0))
        recorded = recorded.take(np.isfinite(recorded.value))
        inspected = bool(len(recorded.day))
        changes = np.diff(recorded.value)[np.diff(recorded.asset) == 0] != 0
        if changes.sum() > _CHANGES_OFTEN * len(changes) or (name in RESULTS_OF_WEAR and len(changes)):
            values = recorded.latest(recorded.value, grades)
            kept[name], found[name] = inspections.columns[name], values.clip(-_LARGEST, _LARGEST).astype(np.float32)
            if column.kind == "number" and is_finer_score(values, grades.value):
                scores.add(name)
        elif not np.isfinite(assets.values[name]).any():
            continue
        elif name not in included and lives.tells_of_condition(assets.columns[name], assets.values[name], inspected):
            left_out.append(name)
        else:
            kept[name], fixed[name] = assets.columns[name], assets.values[name]
    return replace(history, columns=kept, fixed=fixed, found=found, scores=frozenset(scores), left_out=left_out)


def _named(record: Record, option: str, names: Sequence[str]) -> set[str]:
    """The record's names for the columns that an option gives, in any case."""
    by_folded_name = {name.lower(): name for name in record.columns}
    names = [names] if isinstance(names, str) else names
    for name in names:
        if name.lower() not in by_folded_name:
            raise InputError(f"{option}: the database has no column '{name}'.{suggestion(name, record.columns)}")
    return {by_folded_name[name.lower()] for name in names}
