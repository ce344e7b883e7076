"""The paper's Figures 4 and 5: component planes, the U-matrix and the class map, with a site on them."""

from textwrap import fill

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from geodecide.api import Batch, Column
from geodecide.api.figures import PALETTE, new_figure
from geodecide_technique.factors import in_words
from geodecide_technique.map_answer import consult_map
from geodecide_technique.scaling import Floats, as_sites
from geodecide_technique.trained_map import TrainedMap

_CORNERS = np.radians(np.arange(30, 390, 60))
_HEXAGON = np.column_stack([np.cos(_CORNERS), np.sin(_CORNERS)]) / np.sqrt(3)
_MARKERS = "osD^vP<>hp"
_PLANES_ACROSS = 4


def draw_map(trained: TrainedMap, site: Batch | None = None, name: str = "The site") -> Figure:
    """The class map and U-matrix above a plane for each factor. `site` is a batch of one."""
    factors, lattice = trained.projects.factors, trained.map.lattice
    rows = -(-len(factors) // _PLANES_ACROSS)
    figure = new_figure(12, 4.6 + 1.9 * rows)
    above, below = figure.subfigures(2, 1, height_ratios=[4.3, 1.9 * rows], squeeze=False)[:, 0]
    classes, u_matrix = above.subplots(1, 2)
    planes = [below.add_subplot(rows, _PLANES_ACROSS, index + 1) for index in range(len(factors))]

    legend = _draw_classes(classes, trained)
    cells = _draw_cells(u_matrix, lattice.positions, "U-matrix: dark ridges divide groups of sites")
    cells.set(array=lattice.u_matrix, cmap="Greys", clim=(0, 1))
    above.colorbar(cells, ax=u_matrix, shrink=0.7, label="Distance to neighbouring units (largest = 1)")
    values = np.full(len(factors), np.nan) if site is None else as_sites(site, factors)[0]
    at_units = trained.map.scaling.sites(lattice.weights)
    for axes, factor, plane, value in zip(planes, factors, at_units.T, values, strict=True):
        _draw_plane(axes, lattice.positions, factor, plane, value)

    title = f"Wall techniques of {len(trained.projects.ids)} past projects, on {len(at_units)} units"
    if site is not None:
        title += "\n" + _draw_site([classes, u_matrix, *planes], trained, site, name)
    classes.legend(handles=legend, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False,
                   ncols=1 + len(legend) // 18)  # fmt: skip
    figure.suptitle(title, fontsize=12)
    return figure


def _draw_cells(axes: Axes, positions: Floats, title: str) -> PolyCollection:
    cells = PolyCollection(list(positions[:, None] + _HEXAGON), edgecolors="white", linewidths=0.3)
    axes.add_collection(cells)
    axes.set(title=title, aspect="equal")
    axes.margins(0.02)
    axes.autoscale_view()
    axes.set_axis_off()
    return cells


def _draw_classes(axes: Axes, trained: TrainedMap) -> list[Line2D]:
    """Each unit in its leading technique's colour, and each project as a marker in its winning unit."""
    projects, shares, positions = trained.projects, trained.map.shares, trained.map.lattice.positions
    colours = np.array([to_rgb(PALETTE[index % len(PALETTE)]) for index in range(len(projects.techniques))])
    cells = _draw_cells(axes, positions, "Class map: paler is less sure; markers are past projects")
    cells.set_facecolor(1 - 0.7 * shares.max(axis=1, keepdims=True) * (1 - colours[shares.argmax(axis=1)]))

    # Projects that share a unit spiral out from its centre, so that none hides another.
    unit = trained.map.place(projects.sites).unit
    turn = np.tril(unit[:, None] == unit, -1).sum(axis=1)
    radius = 0.36 * np.sqrt(turn / np.maximum(np.bincount(unit)[unit] - 1, 1))
    spots = positions[unit] + radius[:, None] * np.column_stack([np.cos(2.4 * turn), np.sin(2.4 * turn)])
    legend = []
    for index, technique in enumerate(projects.techniques):
        x, y = spots[projects.built == index].T
        label = fill(f"{technique} ({len(x)})", 22, max_lines=2)
        legend += axes.plot(
            x, y, _MARKERS[index % len(_MARKERS)], color=colours[index], markersize=5,
            markeredgecolor="black", markeredgewidth=0.5, label=label,
        )  # fmt: skip
    return legend


def _draw_plane(axes: Axes, positions: Floats, factor: Column, plane: Floats, value: float) -> None:
    """High values are red and low ones blue, as in the paper."""
    title = factor.name + (f" ({factor.unit})" if factor.unit else "")
    if not np.isnan(value):
        title = f"{factor.name}: site {in_words(factor, value)}"
    cells = _draw_cells(axes, positions, title)
    axes.title.set_fontsize(9)
    cells.set(array=plane, cmap="coolwarm")
    if factor.choices:
        cells.set(cmap=colormaps["cividis"].resampled(len(factor.choices)), clim=(-0.5, len(factor.choices) - 0.5))
    bar = axes.figure.colorbar(cells, ax=axes, shrink=0.85)
    if factor.choices:
        bar.set_ticks(range(len(factor.choices)), labels=factor.choices)


def _draw_site(panels: list[Axes], trained: TrainedMap, site: Batch, name: str) -> str:
    """Mark the site's unit on every panel, and say what the mark means."""
    map_answer = consult_map(trained, site)
    if map_answer.unit is None:
        return f"{name} has too few site factors to be placed"
    x, y = trained.map.lattice.positions[map_answer.unit]
    for index, axes in enumerate(panels):
        axes.plot(x, y, "*" if map_answer.confidence else "X", color="white", markeredgecolor="black",
                  markersize=18 if index < 2 else 12)  # fmt: skip
    if not map_answer.confidence:
        return f"{name} is unlike any past project: the cross marks only its nearest unit"
    technique, confidence = next(iter(map_answer.confidence.items()))
    return f"{name} is at the star: {technique}, {confidence:.0%} confidence before screening"
