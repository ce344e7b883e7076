"""A study as tables in the terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict

import numpy as np

from geodecide.api.console import heading, say, table, warn
from geodecide.api.validation import Confusion
from geodecide_ehc.settings import LEARNERS, SAMPLINGS
from geodecide_ehc.skill import beats_a_guess
from geodecide_ehc.study import HeldOut, Study, Subset

LEARNER_NAMES = {"network": "network", "trees": "boosted trees"}
_SAMPLING_NAMES = {"none": "no resampling", "smote": "SMOTE", "over": "oversampling"}
_FRONT_ROWS = 10


def print_summary(study: Study) -> None:
    """Which model is in use and why, and how it did on the held-out rows."""
    comparison, subset = study.comparison, study.subset
    classes = ", ".join(f"{count:,} {name}" for name, count in study.classes.items())
    heading(f"{study.asset_type}: {sum(study.classes.values()):,} graded assets ({classes})")
    by = "the lowest log loss of the finalists" if study.chosen == study.search.by_rule else "your choice"
    say(f"Subset:  {study.chosen}, with {len(subset.features)} of {len(study.columns)} features ({by})")
    say(f"Network: {comparison.hidden} hidden units (the best for log loss), {_SAMPLING_NAMES[comparison.sampling]}")
    by = "your choice" if comparison.forced else "the lower held-out log loss"
    say(f"In use:  {LEARNER_NAMES[comparison.kept]} ({by})")
    say(f"Needs:   {comparison.least_inputs} of those features, to give an asset a class")

    kept = comparison.held_out[comparison.kept]
    rows = [_scores(LEARNER_NAMES[learner], comparison.held_out[learner]) for learner in LEARNERS]
    table(
        ["", "balanced accuracy", "macro F1", "log loss", f"AUC, {kept.auc_from} or worse"],
        [*rows, _scores("a guess", comparison.guess)],
        f"On {np.sum(kept.confusion):,} held-out assets, which the search never saw",
    )
    if not beats_a_guess(asdict(comparison)):
        warn(
            f"{study.asset_type}: the model is not clearly better than a guess, so `rank` will not use it. Train it"
            " again with more graded assets or more telling columns."
        )


def print_study(study: Study, whole_front: bool) -> None:
    print_summary(study)
    _print_held_out(study)
    _print_validation(study)
    _print_front(study, whole_front)
    _print_features(study)


def _scores(name: str, result: HeldOut) -> list[str]:
    confusion = Confusion(np.array(result.confusion))
    return [name, *_figures([confusion.recall.mean(), confusion.f1.mean(), result.log_loss, result.auc], 3)]


def _figures(values: Iterable[float], digits: int = 2) -> list[str]:
    return [f"{value:.{digits}f}" for value in values]


def _print_held_out(study: Study) -> None:
    result = study.comparison.held_out[study.comparison.kept]
    confusion, name = Confusion(np.array(result.confusion)), LEARNER_NAMES[study.comparison.kept]
    shares = confusion.counts.sum(axis=1) / confusion.counts.sum()
    columns = np.array([confusion.recall, confusion.precision, confusion.f1, shares, result.mean_probability])
    table(
        ["class", "recall", "precision", "F1", "true share", "mean probability"],
        ([grade, *_figures(row, 3)] for grade, row in zip(study.classes, columns.T, strict=True)),
        f"Held-out assets by class ({name})",
    )
    confusion.show(list(study.classes), f"Confusion matrix of the held-out assets ({name})")


def _print_validation(study: Study) -> None:
    def rows(name: str, subset: Subset) -> Iterator[list[str]]:
        for sampling in SAMPLINGS:
            confusion = subset.confusion(sampling)
            yield [name if sampling == SAMPLINGS[0] else "", sampling, "recall", *_figures(confusion.recall)]
            yield ["", "", "precision", *_figures(confusion.precision)]
            yield ["", "", "F1", *_figures(confusion.f1)]

    table(
        ["features", "resampling", "score", *study.classes],
        [
            *rows(f"subset {study.chosen} (H = {study.subset.hidden})", study.subset),
            *rows(f"all features (H = {study.search.all_features.hidden})", study.search.all_features),
        ],
        f"Networks by {study.settings.repeats} x {study.settings.folds}-fold cross-validation",
    )
    say("The search saw these assets, so the subset's scores are too high.", "dim")


def _print_front(study: Study, whole: bool) -> None:
    search = study.search
    rows = [
        [
            f"{'* ' if number == study.chosen else ''}{number}",
            str(len(subset.features)),
            str(subset.hidden),
            subset.best_sampling,
            *_figures(subset.confusion(subset.best_sampling).recall),
            f"{subset.merit(subset.best_sampling):.3f}",
            f"{search.finalists[number]:.3f}" if number in search.finalists else "",
        ]
        for number, subset in enumerate(search.subsets)
        if whole or number <= _FRONT_ROWS or number == study.chosen
    ]
    table(
        ["subset", "features", "H", "resampling", *study.classes, "merit", "log loss"],
        rows,
        f"Pareto front: {len(search.front)} of {search.candidates:,} candidates, with recall by class",
    )
    say("* In use. Subset 0 is not from the front: it has the trees' top features.", "dim")
    say("Merit is the mean of recall, precision and F1. Finalists have a log loss.", "dim")
    if len(rows) < len(search.subsets):
        say("--all lists the whole front, with each subset's features.", "dim")
    if whole:
        names = ([str(n), ", ".join(study.columns[at] for at in s.features)] for n, s in enumerate(search.subsets))
        table(["subset", "features"], names, "Each subset's features")
    sizes = sorted(Counter(len(subset.features) for subset in search.front).items())
    table(
        ["features", "subsets", ""],
        ([str(size), str(n), "#" * min(n, 50)] for size, n in sizes),
        "Sizes of the front's subsets",
    )


def _print_features(study: Study) -> None:
    comparison, frequencies = study.comparison, study.search.frequencies
    shares = {
        learner: dict(zip(study.subset.features, comparison.importances[learner], strict=True)) for learner in LEARNERS
    }
    order = sorted(range(len(frequencies)), key=lambda at: (-shares[comparison.kept].get(at, -1), -frequencies[at]))
    table(
        ["feature", *(LEARNER_NAMES[learner] for learner in LEARNERS), "chosen by the front"],
        (
            [
                study.columns[at],
                *(f"{shares[learner][at]:.1f}%" if at in shares[learner] else "-" for learner in LEARNERS),
                f"{frequencies[at]:.0%}",
            ]
            for at in order
        ),
        "Importance by gradient sensitivity analysis (7 levels)",
    )
    if study.left_out:
        table(["column", "why"], list(study.left_out.items()), "Left out")
