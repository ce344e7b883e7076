"""Figures: a study (after the paper's figures 4, 5, 6, 8 and 9), and one asset."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from geodecide.api import Batch
from geodecide.api.figures import BLUE, GREY, ORANGE, RED, SKY, new_figure
from geodecide_ehc.predictor import Predictor
from geodecide_ehc.printing import LEARNER_NAMES
from geodecide_ehc.sensitivity import explain_asset
from geodecide_ehc.study import Study

_BARS = 20
_LABEL_WIDTH = 34


def draw_study(study: Study) -> Figure:
    figure = new_figure(12, 8)
    figure.suptitle(f"Hazard category: {study.asset_type}", fontweight="bold")
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=[2, 3]).flat
    front, sizes, confusion = top.subplots(1, 3, width_ratios=[3, 2, 2])
    _draw_front(front, study)
    _draw_confusion(confusion, study)
    counts = np.bincount([len(subset.features) for subset in study.search.front])
    sizes.bar(np.flatnonzero(counts), counts[counts > 0], color=BLUE)
    sizes.set(title="Sizes of the front's subsets", xlabel="features", ylabel="subsets")
    for axis in (sizes.xaxis, sizes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))

    importance, frequency = bottom.subplots(1, 2)
    kept = study.comparison.kept
    _draw_largest(importance, [study.columns[at] for at in study.subset.features], study.comparison.importances[kept])
    importance.set(title=f"Relative importance ({LEARNER_NAMES[kept]})", xlabel="% of the response")
    _draw_largest(frequency, study.columns, [100 * share for share in study.search.frequencies])
    frequency.set(title="How often the front chose each feature", xlabel="% of subsets", xlim=(0, 100))
    return figure


def draw_asset(predictor: Predictor, labels: Sequence[str], batch: Batch) -> Figure:
    explanation = explain_asset(predictor, batch, labels)
    figure = new_figure(8, 3.4)
    chances, contributions = figure.subplots(1, 2, width_ratios=[1, 2])
    colours = [ORANGE if grade == explanation.grade else GREY for grade in explanation.chances]
    bars = chances.bar(list(explanation.chances), list(explanation.chances.values()), color=colours)
    chances.bar_label(bars, fmt="{:.0%}")
    chances.set(title=f"Class {explanation.grade}", ylabel="probability", ylim=(0, 1.08))
    largest = explanation.contributions[:10]
    _draw_bars(
        contributions,
        [contribution.observation for contribution in largest],
        [contribution.grades for contribution in largest],
    )
    for bar, contribution in zip(contributions.patches, largest, strict=True):
        bar.set_color(RED if contribution.grades > 0 else BLUE)
    contributions.axvline(0, color=GREY, linewidth=0.8)
    contributions.set(title="What pushed it", xlabel="grades worse than a typical asset")
    return figure


def _draw_front(axes: Axes, study: Study) -> None:
    names = list(study.classes)
    lines = axes.plot(names, np.transpose([s.search_recall for s in study.search.front]), color=SKY, alpha=0.5, lw=0.8)
    lines[0].set_label("front")
    axes.plot(names, study.search.all_features.search_recall, "s--", color=GREY, label="all features")
    axes.plot(names, study.subset.search_recall, "o-", color=RED, label=f"subset {study.chosen}, in use")
    axes.set(title="Pareto front", xlabel="class", ylabel="recall in the search", ylim=(-0.02, 1.02))
    axes.legend(frameon=False)


def _draw_confusion(axes: Axes, study: Study) -> None:
    counts = np.array(study.comparison.held_out[study.comparison.kept].confusion)
    shares = counts / counts.sum(axis=1, keepdims=True)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(range(len(counts)), list(study.classes))
    axes.set(title="Held-out assets", xlabel="class given", ylabel="recorded grade")


def _draw_largest(axes: Axes, names: Sequence[str], values: Sequence[float]) -> None:
    order = np.argsort(-np.array(values), kind="stable")[:_BARS]
    _draw_bars(axes, [names[at] for at in order], [values[at] for at in order])


def _draw_bars(axes: Axes, names: Sequence[str], values: Sequence[float]) -> None:
    labels = [name if len(name) <= _LABEL_WIDTH else name[: _LABEL_WIDTH - 1] + "\u2026" for name in names]
    axes.barh(range(len(values)), values, color=BLUE)
    axes.set_yticks(range(len(values)), labels)
    axes.invert_yaxis()
