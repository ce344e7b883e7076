"""Which columns a model may learn from, and why the others are left out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from geodecide.api import Batch, Column, InputError, standard, suggestion
from geodecide.api.validation import folds, out_of_fold
from geodecide_ehc.features import MOST_CODES, Floats, Labels, name_words
from geodecide_ehc.settings import Settings

_ABOUT_THE_RECORD = (
    standard.NAME, standard.ROUTE, standard.CHAINAGE, standard.INSPECTED_ON, standard.CRITICALITY,
    standard.TREATMENT, standard.COMPLETED_ON, standard.TECHNIQUE, standard.OVERRIDE_PRIORITY,
    standard.OVERRIDE_REASON, standard.OVERRIDE_BY, standard.OVERRIDE_UNTIL, standard.DISTRIBUTION,
    standard.UNIT_WEIGHT_COV, standard.COHESION_COV, standard.FRICTION_ANGLE_COV, standard.RU_COV,
    standard.CHAINAGE_START, standard.CHAINAGE_END, standard.FAILED_ON, standard.LENGTH,
)  # fmt: skip
_DECISIONS = {"committed", "consequence", "cost"}
_NOT_OBSERVED = {column.name for column in _ABOUT_THE_RECORD} | _DECISIONS
_NEVER = {standard.ASSET_ID.name, standard.ASSET_TYPE.name, standard.GRADE.name}
_ID_WORDS = {"id", "uid", "uuid", "guid", "gid", "fid", "objectid", "ref", "reference", "serial", "key", "no"}
_LEAST_VALUES = 10
_SENTENCE_WORDS = 6
_LEAK_CORRELATION = 0.9
_LEAK_EVIDENCE = 20  # assets on each side of a cut between grades
_LEAK_ROWS = 20_000


def select_columns(
    columns: Iterable[Column], batch: Batch, labels: Labels, settings: Settings
) -> tuple[list[tuple[Column, Floats]], dict[str, str]]:
    """The columns to learn from, text turned to categories, and the reason for each that is left out."""
    named = {column.name: column for column in columns}
    exclude, include = _resolve(settings.exclude, named), _resolve(settings.include, named)
    kept, left_out = [], {}
    for name, column in named.items():
        values = batch[name]
        if column.kind == "text":
            column, values = _as_category(column, values)
        if name in _NEVER or np.isnan(values).all():
            continue
        reason = "excluded" if name in exclude else _why_unusable(column, values)
        if not reason and name not in include:
            reason = _why_suspect(column, values, labels)
        if reason:
            left_out[name] = reason
        else:
            kept.append((column, values))
    return kept, left_out


def _resolve(asked: Iterable[str], known: Iterable[str]) -> set[str]:
    """The columns that an option names, in any letter case, one at a time or separated by commas."""
    names = {name.casefold(): name for name in known}
    parts = [part.strip() for text in asked for part in ([text] if text.casefold() in names else text.split(","))]
    for part in parts:
        if part.casefold() not in names:
            raise InputError(f"The assets have no column '{part}'.{suggestion(part, names.values())}")
    return {names[part.casefold()] for part in parts}


def _as_category(column: Column, texts: NDArray[Any]) -> tuple[Column, Floats]:
    """Spellings that differ only in letter case or surrounding spaces are one level, as in `rank`."""
    spellings = Counter(text for text in texts if text and text.strip())
    levels: dict[str, str] = {}
    for text in sorted(spellings, key=lambda text: (-spellings[text], text)):
        levels.setdefault(text.strip().lower(), text.strip())
    places = {level: place for place, level in enumerate(levels)}
    codes = {text: places[text.strip().lower()] for text in spellings}
    values = np.array([codes.get(text, np.nan) for text in texts], dtype=np.float64)
    return replace(column, kind="category", choices=tuple(levels.values())), values


def _why_unusable(column: Column, values: Floats) -> str:
    """What rules a column out, even if the user asks for it."""
    known = values[~np.isnan(values)]
    if column.kind == "date":
        return "not an observation" if column.name in _NOT_OBSERVED else "a date"
    if len(column.choices) > MOST_CODES:
        return "not an observation" if column.name in _NOT_OBSERVED else "an id or free text"
    if len(known) < _LEAST_VALUES:
        return f"fewer than {_LEAST_VALUES} values"
    if len(known) == len(values) and known.min() == known.max():
        return "the same for all"
    return ""


def _why_suspect(column: Column, values: Floats, labels: Labels) -> str:
    """What rules a column out unless the user asks for it."""
    known = ~np.isnan(values)
    if column.name in _NOT_OBSERVED:
        return "not an observation"
    if _is_id_or_prose(column, values[known]):
        return "an id or free text" if column.kind == "category" else "an id"
    # A column may give the grade away only where it is filled in, or by being filled in at all.
    views = [
        (values[known], labels[known]),
        *([] if known.all() else [(np.nan_to_num(values, nan=-1e30), labels)]),
    ]
    if any(_predicts_a_cut(column, *view) for view in views):
        return "gives the grade away"
    return ""


def _is_id_or_prose(column: Column, known: Floats) -> bool:
    distinct = len(np.unique(known))
    if column.kind == "category":
        words = np.mean([len(level.split()) for level in column.choices])
        return bool(distinct > max(len(known) / 4, 8) or (distinct > 20 and words >= _SENTENCE_WORDS))
    if (known != known.round()).any():
        return False
    if distinct > 0.5 * len(known) and _ID_WORDS.intersection(name_words(column.name)[-1:]):
        return True
    # Measurements this dense would repeat by chance some ten times or more: the birthday problem.
    return bool(distinct == len(known) and distinct**2 > 20 * (np.ptp(known) + 1))


def _predicts_a_cut(column: Column, values: Floats, labels: Labels) -> bool:
    """Whether this column alone tells the grades above some cut from those below, on rows it did not see."""
    every = slice(None, None, -(-len(labels) // _LEAK_ROWS))
    values, labels = values[every], labels[every]
    cuts = [cut for cut in np.unique(labels) if _LEAK_EVIDENCE <= np.sum(labels > cut) <= len(labels) - _LEAK_EVIDENCE]
    if not cuts:
        return False
    place = np.unique(values, return_inverse=True)[1]
    if column.kind == "category":
        place = np.unique(np.bincount(place, labels) / np.bincount(place), return_inverse=True)[1][place]
    tree = DecisionTreeClassifier(max_leaf_nodes=8, random_state=0)
    guessed = out_of_fold(
        folds(labels, 2, 0),
        lambda fit, test: tree.fit(place[fit, None], labels[fit]).predict(place[test, None]),
    )
    return any(
        guessed.min() <= cut < guessed.max() and np.corrcoef(labels > cut, guessed > cut)[0, 1] >= _LEAK_CORRELATION
        for cut in cuts
    )
