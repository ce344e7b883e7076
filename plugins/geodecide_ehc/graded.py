"""One asset type's graded assets, coded and split, ready to learn from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from geodecide.api import InputError, standard
from geodecide.api.network import Rows
from geodecide.api.validation import folds
from geodecide_ehc.column_selection import select_columns
from geodecide_ehc.features import Codes, Feature, Floats, Labels, learn_feature
from geodecide_ehc.settings import Settings

GRADES = standard.GRADE.choices
LEAST_ASSETS = 50
LEAST_IN_CLASS = 10  # SMOTE's three neighbours are then in every training fold
MOST_COLUMNS = 300

# By name, since some are other plugins' columns.
_WORSE_WITH_MORE = (
    "height", "angle", "ru", "kh", "surcharge", "water_height", "backfill_angle", "drainage", "moving",
    "failed_before", "plasticity_index", "wetness", "slip_depth",
)  # fmt: skip
_BETTER_WITH_MORE = (
    "cohesion", "friction_angle", "base_friction_angle", "bearing_capacity", "base_width", "root_cohesion",
)  # fmt: skip
_DIRECTIONS = dict.fromkeys(_WORSE_WITH_MORE, 1) | dict.fromkeys(_BETTER_WITH_MORE, -1)


class TooLittleError(InputError):
    """One type's assets cannot train a model. Another type's still may."""


@dataclass(frozen=True)
class Examples:
    """Coded assets and their classes, numbered from the best."""

    features: Sequence[Feature]
    codes: Codes
    labels: Labels
    classes: int

    def rows(self, rows: Labels) -> Examples:
        return replace(self, codes=self.codes.take(rows, axis=1), labels=self.labels[rows])

    def columns(self, columns: Sequence[int]) -> Examples:
        return replace(self, features=[self.features[at] for at in columns], codes=self.codes[list(columns)])

    def plus(self, other: Examples) -> Examples:
        return replace(self, codes=np.hstack([self.codes, other.codes]), labels=np.hstack([self.labels, other.labels]))

    @property
    def counts(self) -> Labels:
        return np.bincount(self.labels, minlength=self.classes)


@dataclass(frozen=True)
class Graded:
    asset_type: str
    training: Examples
    held_out: Examples
    """A fifth of each class. No coding, search or fit sees these grades before the last comparison."""
    grade_counts: Floats
    """Assets of each grade (columns) in each class (rows): one grade, and any too rare to learn."""
    left_out: dict[str, str]

    @property
    def class_names(self) -> list[str]:
        return ["+".join(GRADES[grade] for grade in np.flatnonzero(row)) for row in self.grade_counts]

    @property
    def fingerprint(self) -> str:
        examples = self.training.plus(self.held_out)
        described = repr((examples.features, self.grade_counts.tolist())).encode()
        return hashlib.sha256(described + examples.codes.tobytes() + examples.labels.tobytes()).hexdigest()


def prepare(asset_type: str, assets: Rows, settings: Settings) -> Graded:
    grades = assets.values.get(standard.GRADE.name, np.full(len(assets), np.nan))
    known = grades >= 0
    grades = grades[known].astype(np.intp)
    if len(grades) < LEAST_ASSETS:
        raise TooLittleError(
            f"{asset_type}: too few graded assets to learn from ({len(grades)} of {len(assets):,} have a"
            f" grade; at least {LEAST_ASSETS} must). Import more assets with a grade."
        )
    grade_counts = _classes(asset_type, np.bincount(grades, minlength=len(GRADES)))
    labels = grade_counts.argmax(axis=0)[grades]
    batch = {name: values[known] for name, values in assets.values.items()}
    kept, left_out = select_columns(assets.columns.values(), batch, labels, settings)
    if not kept:
        reasons = "".join(f" Left out {name}: {reason}." for name, reason in left_out.items())
        raise TooLittleError(f"{asset_type}: no column to learn from.{reasons} Import the inspections' findings.")
    if len(kept) > MOST_COLUMNS:
        raise InputError(f"{asset_type}: {len(kept)} columns is over the limit of {MOST_COLUMNS}. Use --exclude.")

    training, held_out = folds(labels, 5, settings.seed)[0]
    features, codes = [], []
    for column, values in kept:
        direction = _DIRECTIONS.get(column.name, 0) if settings.constrained else 0
        feature = learn_feature(column, values[training], labels[training], direction)
        recode = np.array([0, *(feature.choices.index(level) + 1 for level in column.choices)], dtype=np.uint8)
        features.append(feature)
        codes.append(recode[feature.encode(values)] if column.choices else feature.encode(values))
    examples = Examples(features, np.stack(codes), labels, len(grade_counts))
    return Graded(asset_type, examples.rows(training), examples.rows(held_out), grade_counts, left_out)


def _classes(asset_type: str, counts: Labels) -> Floats:
    """Join each grade that is too rare to learn to a neighbour: the worse one, where there is a choice."""
    classes = [row for row in np.diag(counts) if row.any()]
    while len(classes) > 1:
        rarest = int(np.argmin(np.sum(classes, axis=1)))
        if classes[rarest].sum() >= LEAST_IN_CLASS:
            return np.array(classes, dtype=np.float64)
        rare = classes.pop(rarest)
        neighbour = min(rarest, len(classes) - 1)
        classes[neighbour] = classes[neighbour] + rare
    found = ", ".join(f"{count:,} {grade}" for grade, count in zip(GRADES, counts, strict=True) if count)
    raise TooLittleError(
        f"{asset_type}: too few assets in all but one grade ({found}). Learning needs two grades with"
        f" at least {LEAST_IN_CLASS} assets each. Import more assets of the other grades."
    )
