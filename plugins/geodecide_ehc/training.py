"""From a database to stored models. The database is open only to read the assets and to store each model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from geodecide.api import InputError
from geodecide.api.network import Rows, asset_types, read_assets
from geodecide_ehc.graded import LEAST_IN_CLASS, Graded, TooLittleError, prepare
from geodecide_ehc.journal import Journal
from geodecide_ehc.model_selection import select_learner
from geodecide_ehc.predictor import FORMAT
from geodecide_ehc.procedure import Procedure
from geodecide_ehc.settings import Learner, Sampling, Settings
from geodecide_ehc.study import Study, find_type, store, stored_studies
from geodecide_ehc.workers import Workers

type Progress = Callable[[str], AbstractContextManager[Callable[[float], None]]]


def _no_progress(description: str) -> AbstractContextManager[Callable[[float], None]]:
    return nullcontext(lambda done: None)


def trainable(
    database: Path,
    types: Sequence[str],
    settings: Settings,
    warn: Callable[[str], None] = lambda message: None,
) -> list[Graded]:
    """The graded assets of the types named, or if none is, of every type that has enough."""
    present = asset_types(database)
    types = [find_type(name, present, f"{database} has no assets of type") for name in types]
    tables, shortfalls = [], []
    for name in dict.fromkeys(types or present):
        try:
            tables.append(prepare(name, read_assets(database, name), settings))
        except TooLittleError as error:
            shortfalls.append(str(error))
    if not tables or (types and shortfalls):
        raise InputError("\n".join(shortfalls) or f"{database} has no assets. Import some first.")
    for shortfall in shortfalls:
        warn(f"Skipped {shortfall}")
    for graded in tables:
        for message in _remarks(graded):
            warn(f"{graded.asset_type}: {message}")
    return tables


def train(
    database: Path,
    tables: Sequence[Graded],
    settings: Settings,
    workers: Workers,
    warn: Callable[[str], None] = lambda message: None,
    progress: Progress = _no_progress,
) -> Iterator[Study]:
    """Train and store a model for each table in turn. The journals stay until the last is stored."""
    journals = []
    for graded in tables:
        name = graded.asset_type
        journal = Journal(database, name, f"{FORMAT} {graded.fingerprint} {settings}")
        journals.append(journal)
        if journal.results:
            warn(f"{name}: resuming an interrupted search, with {len(journal.results):,} results in hand.")
        elif journal.superseded:
            warn(f"{name}: starting afresh, since the interrupted search had other assets or options.")
        with progress(f"{name}: searching") as report:
            search = Procedure(graded.training, settings, journal, workers).run(report)
        subset = search.subsets[search.by_rule]
        with progress(f"{name}: network against trees") as report:
            comparison, predictor = select_learner(
                graded, subset.features, subset.best_sampling, None, settings, workers, report
            )
        columns = [feature.name for feature in graded.training.features]
        classes = dict(zip(graded.class_names, graded.grade_counts.sum(axis=1).astype(int).tolist(), strict=True))
        study = Study(
            name,
            settings,
            graded.fingerprint,
            columns,
            graded.left_out,
            classes,
            search,
            search.by_rule,
            comparison,
        )
        store(database, study, predictor)
        yield study
    for journal in journals:
        journal.discard()


def choose(
    database: Path,
    asset_type: str | None,
    number: int | None,
    sampling: Sampling | None,
    learner: Learner | None,
    workers: Workers,
    progress: Progress = _no_progress,
) -> Study:
    """Put another of a finished search's subsets in use. What is not named is chosen by the usual rule."""
    study, *others = stored_studies(database, asset_type)
    if others:
        names = ", ".join(each.asset_type for each in (study, *others))
        raise InputError(f"{database} holds models for {names}. Name one with --type.")
    subsets = study.search.subsets
    number = study.search.by_rule if number is None else number
    if number >= len(subsets):
        raise InputError(f"There is no subset {number}: they run from 0 to {len(subsets) - 1}. See `ehc show`.")
    graded = _as_searched(database, study)
    subset = subsets[number]
    with progress(f"{study.asset_type}: network against trees") as report:
        comparison, predictor = select_learner(
            graded,
            subset.features,
            sampling or subset.best_sampling,
            learner,
            study.settings,
            workers,
            report,
        )
    study = replace(study, chosen=number, comparison=comparison)
    store(database, study, predictor)
    return study


def _as_searched(database: Path, study: Study) -> Graded:
    """The table that the search saw. On any other, the held-out rows would no longer be unseen."""
    assets = read_assets(database, study.asset_type)
    columns = {name: assets.columns[name] for name in study.columns if name in assets.columns}
    settings = replace(study.settings, exclude=(), include=tuple(columns))
    graded = prepare(study.asset_type, Rows(columns, assets.values), settings)
    if graded.fingerprint != study.fingerprint:
        raise InputError(
            f"The graded {study.asset_type} assets have changed since the search, so its front is stale."
            f" Run `geodecide ehc train {database}` again."
        )
    return graded


def _remarks(graded: Graded) -> Iterator[str]:
    for reason in dict.fromkeys(graded.left_out.values()):
        names = ", ".join(name for name, why in graded.left_out.items() if why == reason)
        remedy = " If it is a real observation, add --include." if reason == "gives the grade away" else ""
        yield f"left out {names} ({reason}).{remedy}"
    for name, counts in zip(graded.class_names, graded.grade_counts, strict=True):
        if "+" in name:
            found = ", ".join(f"{n:,.0f} {grade}" for grade, n in zip(name.split("+"), counts[counts > 0], strict=True))
            yield (
                f"a grade with fewer than {LEAST_IN_CLASS} assets is too few to learn, so {name} is learned"
                f" as one class ({found}), and its probability is shared in that ratio."
            )
