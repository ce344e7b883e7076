"""Learn every asset type's rates from a database's record, and store them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from datetime import date
from os import PathLike
from pathlib import Path

import numpy as np

from geodecide.api import InputError, State
from geodecide.api.network import save_state
from geodecide.api.record import open_record
from geodecide.api.wear import Rulesets, ruleset_wear
from geodecide_deterioration.backtest import back_test
from geodecide_deterioration.estimates import study_type
from geodecide_deterioration.history import read_history, sample_of
from geodecide_deterioration.intervals import intervals_to
from geodecide_deterioration.learning import learn_each_type
from geodecide_deterioration.model import MODEL_NAME, STATE_KEY
from geodecide_deterioration.predictor import Predictor
from geodecide_deterioration.study import Study, iso_date

_READ, _LEARNT = 0.3, 0.7  # how much of the work is done by then


def train(
    database: str | PathLike[str],
    ruleset: Rulesets = "default",
    *,
    parameters: Mapping[str, object] | None = None,
    as_of: date | str | None = None,
    exclude: Sequence[str] = (),
    include: Sequence[str] = (),
    progress: Callable[[float], None] = lambda _: None,
) -> Study:
    """Learn how grades change from the record up to `as_of`, store the rates, and return what was found.

    Where the record is thin, the rates lean on the ruleset's years in each grade, which `parameters` may replace.
    `exclude` names columns that must not be used to explain wear, and `include` those that should be tried too.
    """
    with open_record(database, as_of, retired=True) as record:
        sample, share_of_assets = sample_of(record)
        history = read_history(sample, exclude, include, lambda done: progress(_READ * done))
        given = ruleset_wear(history.types, record.columns, ruleset, parameters)
    intervals = intervals_to(history, np.inf)
    if not len(intervals.first):
        reason = "has works between every two" if intervals.with_works else "has no asset with two"
        raise InputError(
            f"Up to {record.as_of}, the record {reason} graded inspections, so there is nothing to learn from."
            " Import earlier inspections, each with `inspected_on` and `grade`. Until then the ruleset's years in"
            " each grade are used."
        )
    type_of = history.type_of[history.grades.asset[intervals.first]]
    chains, studies = {}, []
    for code, first, learnt in learn_each_type(history, intervals.first, given.stays):
        name = history.types[code]
        chains[name] = learnt.chain
        studies.append(study_type(name, history, first, learnt, given.stays[name]))
        progress(_READ + (_LEARNT - _READ) * (type_of <= code).mean())
    first_day, last_day = history.grades.day[intervals.first].min(), history.grades.day[intervals.first + 1].max()
    study = Study(
        first_inspection=iso_date(first_day),
        last_inspection=iso_date(last_day),
        grade_labels=given.grade_labels,
        types=studies,
        unlearnt_types=[history.types[code] for code in np.setdiff1d(history.type_of, type_of).tolist()],
        with_works=intervals.with_works,
        routine_works=intervals.routine,
        left_out=history.left_out,
        back_test=back_test(history, given.stays, lambda done: progress(_LEARNT + (1 - _LEARNT) * done)),
        synthetic=record.synthetic,
        share_of_assets=share_of_assets,
    )
    used = set().union(*(chain.facts_used for chain in chains.values()))
    columns = [column for name, column in history.columns.items() if name in used]
    predictor = Predictor(chains, columns, history.built_column, float(last_day))
    save_state(Path(database), MODEL_NAME, STATE_KEY, State({"predictor": predictor.to_json(), "study": asdict(study)}))
    return study


def quick_train(database: Path) -> None:
    train(database)
