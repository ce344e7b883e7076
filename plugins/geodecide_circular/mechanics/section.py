"""One slope's critical circle, in words and as a drawing of the section."""

from typing import TYPE_CHECKING

import numpy as np

from geodecide.api import Batch
from geodecide.api.loadings import without_earthquake
from geodecide_circular.mechanics.assessment import analyse
from geodecide_circular.mechanics.search import critical_circles
from geodecide_circular.mechanics.slopes import Slopes, soil_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def critical_circle(inputs: Batch) -> dict[str, float]:
    """For a batch of one: metres from the toe, with x into the slope and y up."""
    circles = critical_circles(Slopes.of(inputs), soil_of(inputs))
    return {
        name: float(values[0]) for name, values in (vars(circles) | {"lowest": circles.lowest}).items() if name != "fos"
    }


def _run(inputs: Batch) -> float:
    return float(inputs["height"][0] / np.tan(np.radians(inputs["angle"][0])))


def describe_circle(inputs: Batch) -> str:
    circle, height = critical_circle(inputs), float(inputs["height"][0])
    if circle["radius"] > 30 * (height + _run(inputs)) and circle["lowest"] >= 0:
        return "The critical circle is so large that the slip is a plane."
    if circle["exit_x"] < -0.05:
        leaves = f"{-circle['exit_x']:.1f} m beyond the toe"
    else:
        leaves = f"on the face, {circle['exit_y']:.1f} m above the toe" if circle["exit_y"] > 0.05 else "at the toe"
    dips = f" It dips {-circle['lowest']:.1f} m below the toe." if circle["lowest"] < -0.05 else ""
    return (
        f"The critical circle has a radius of {circle['radius']:.1f} m. It enters "
        f"{circle['entry_x'] - _run(inputs):.1f} m behind the crest's edge and comes out {leaves}.{dips}"
    )


def draw_section(inputs: Batch) -> Figure:
    from geodecide.api.figures import BLUE, GREY, RED, new_figure

    shaken = analyse(inputs).fos[0] if inputs["kh"][0] > 0 else None
    kh, inputs = inputs["kh"][0], without_earthquake(inputs)
    circle, found, slope = critical_circle(inputs), analyse(inputs), Slopes.of(inputs)
    height, run, base = float(slope.height[0]), _run(inputs), -float(slope.depth[0] * slope.height[0])
    margin = 0.15 * (circle["entry_x"] - min(circle["exit_x"], 0) + 2 * height)
    left, right = min(circle["exit_x"], 0) - margin, circle["entry_x"] + margin
    bottom = min(circle["lowest"], 0) - 0.35 * height
    # A centre far above the slope would shrink the drawing to nothing.
    centred = circle["centre_y"] < height + 0.5 * (right - left) and circle["centre_x"] > left - 2 * height
    top = max(1.35 * height, circle["centre_y"] + 0.2 * height if centred else 0)
    left = min(left, circle["centre_x"] - margin / 2) if centred else left

    figure = new_figure(8, float(np.clip(7.3 * (top - bottom) / (right - left) + 1.5, 2.8, 7)))
    axes = figure.add_subplot(
        xlim=(left, right), ylim=(bottom, top), aspect="equal", xlabel="m from the toe", ylabel="m"
    )
    ground = [left, 0, run, right], [0, 0, height, height]
    axes.fill_between(*ground, max(base, bottom), color="#e8dcc3", linewidth=0)
    axes.plot(*ground, color="black", linewidth=1.2)
    if base > bottom:
        axes.axhspan(bottom, base, facecolor="#cccccc", edgecolor=GREY, hatch="//", label="firm ground")

    ends = np.array([[circle["exit_x"], circle["entry_x"]], [circle["exit_y"], height]])
    first, last = np.arctan2(ends[0] - circle["centre_x"], circle["centre_y"] - ends[1])
    turns = np.linspace(first, last, 200)
    x, y = (
        circle["centre_x"] + circle["radius"] * np.sin(turns),
        circle["centre_y"] - circle["radius"] * np.cos(turns),
    )
    corners = [(run, height), (0, 0)] if circle["exit_x"] < 0 else [(run, height)]
    axes.fill(*np.hstack([[x, y], np.transpose(corners)]), color=RED, alpha=0.25, linewidth=0)
    axes.plot(x, y, color=RED, linewidth=2, label="critical circle")
    if centred:
        spokes = [x[0], circle["centre_x"], x[-1]], [y[0], circle["centre_y"], y[-1]]
        axes.plot(*spokes, color=GREY, linewidth=0.7, linestyle="--", marker="+", markevery=[1], markersize=8)
    if slope.surcharge[0] > 0:
        load = f"surcharge {slope.surcharge[0]:g} kPa"
        axes.fill_between(
            [run, right], height, 1.08 * height, facecolor="none", edgecolor=BLUE, hatch="|||", label=load
        )

    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle(
        f"Factor of safety {found.fos[0]:.2f}, reliability index {found.reliability.beta[0]:.2f}", weight="bold"
    )
    stated = (
        "H {height:g} m at {angle:g}°, c {cohesion:g} kPa, phi {friction_angle:g}°, {unit_weight:g} kN/m³, ru {ru:.2g}"
    )
    shaking = "" if shaken is None else f". With kh {kh:g} the factor is {shaken:.2f}"
    axes.set_title(stated.format(**{name: values[0] for name, values in inputs.items()}) + shaking, size=9)
    return figure
