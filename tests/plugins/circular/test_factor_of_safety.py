"""F against published problems, closed forms, peers and a textbook Bishop written out here."""

from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq

from geodecide_circular.mechanics import table
from geodecide_circular.mechanics.assessment import analyse
from geodecide_circular.models import MECHANICS


@pytest.fixture(params=["model", "solver"])
def fos(request, solve):
    """What `rank` gives, which is mostly from the table, and what the solver gives."""
    if request.param == "solver":
        return lambda inputs: solve(inputs).fos
    return lambda inputs: analyse(inputs).fos


def read(path, slopes):
    rows = np.genfromtxt(path, delimiter=",", names=True)
    return slopes(**{c.name: rows[c.name] for c in MECHANICS.inputs if c.name in rows.dtype.names}), rows["fos"]


@pytest.mark.parametrize(("name", "tolerance"), [("slope-xslope-bishop.csv", 0.01), ("slope-benchmarks.csv", 0.015)])
def test_reference_tables(fos, slopes, real_data, name, tolerance):
    inputs, expected = read(real_data(name), slopes)
    assert fos(inputs) == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        # As reported in the Slide2 verification manual and xslope's verification pages.
        pytest.param({"cohesion": 3, "friction_angle": 19.6, "angle": 26.565}, 0.987, id="ACADS 1a"),
        pytest.param(
            {"unit_weight": 18, "cohesion": 18, "friction_angle": 30, "angle": 45, "ru": 0.2,
             "base_depth": 5},
            1.334, id="Hassan and Wolff 1999",
        ),
        pytest.param(
            {"cohesion": 25, "friction_angle": 30, "angle": 18.435, "height": 25, "kh": 0.432,
             "base_depth": 25},
            0.991, id="Loukidis",
        ),
        pytest.param(
            {"cohesion": 23, "friction_angle": 0, "angle": 26.565, "height": 5, "base_depth": 5},
            1.356, id="Cho 2010, undrained",
        ),
    ],
)  # fmt: skip
def test_published_problems(fos, slopes, problem, expected):
    assert fos(slopes(**problem)) == pytest.approx(expected, rel=0.005)


def test_pyslope(fos, slopes):
    """Recorded by `benchmarks/circular.py --record`. pyslope's search can only err high, and does so
    on steep faces, where the worst circle enters vertically."""
    inputs, expected = read(Path(__file__).with_name("pyslope.csv"), slopes)
    errors = fos(inputs) / expected - 1
    assert errors.max() < 0.002
    assert errors[inputs["angle"] <= 70].min() > -0.01
    assert errors.min() > -0.025


def test_taylors_numbers_for_clay(fos, slopes):
    """Taylor's c / (F gamma H) for phi = 0: three toe circles, then 0.181 for gentle slopes on deep clay."""
    numbers = np.array([0.261, 0.219, 0.191, 0.181, 0.181, 0.181])
    inputs = slopes(
        angle=[90, 75, 60, 45, 20, 5],
        cohesion=200 * numbers,
        friction_angle=0,
        base_depth=[np.nan] * 3 + [1000] * 3,
    )
    assert fos(inputs) == pytest.approx(1, rel=0.004)


@pytest.mark.parametrize("kh", [0, 0.2])
def test_no_cohesion_is_the_infinite_slope(fos, slopes, kh):
    angle, ru = (axis.ravel() for axis in np.meshgrid([5, 11, 23.3, 37, 52, 70, 90], [0, 0.17, 0.35, 0.6]))
    sin, cos = np.sin(np.radians(angle)), np.cos(np.radians(angle))
    expected = np.tan(np.radians(35)) * (cos * (cos - kh * sin) - ru) / (cos * (sin + kh * cos))
    found = fos(slopes(angle=angle, ru=ru, kh=kh, cohesion=0, friction_angle=35))
    assert found == pytest.approx(expected.clip(0), rel=0.002, abs=0.002)


def textbook_bishop(slope, centre_x, centre_y, exit_x, entry_x, radius):
    """Equal slices, and the root of Bishop's equation by bracketing."""
    run = slope["height"] / np.tan(np.radians(slope["angle"]))
    edges = np.linspace(exit_x, entry_x, 1500)
    x, width = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    turns = np.arcsin(((edges - centre_x) / radius).clip(-1, 1))
    alpha = (turns[1:] + turns[:-1]) / 2
    top, bottom = (x / run).clip(0, 1) * slope["height"], centre_y - radius * np.cos(alpha)
    if (top - bottom).min() < -1e-3 or bottom.min() < -slope["base_depth"] - 1e-3:
        return np.inf
    soil, load = slope["unit_weight"] * (top - bottom) * width, slope["surcharge"] * width * (x > run)
    tan_phi = np.tan(np.radians(slope["friction_angle"]))
    driving = ((soil + load) * np.sin(alpha) + slope["kh"] * soil * (centre_y - (top + bottom) / 2) / radius).sum()
    strength = slope["cohesion"] * width + (soil * (1 - slope["ru"]) + load) * tan_phi

    def excess(factor):
        return (strength / (np.cos(alpha) + np.sin(alpha) * tan_phi / factor)).sum() / driving - factor

    least = max(-tan_phi * np.tan(alpha[0]) * 1.0001, 1e-3)
    return brentq(excess, least, 1e4) if driving > 0 and excess(least) > 0 > excess(1e4) else np.inf


def random_circles(slope, rng, count):
    height, run = slope["height"], slope["height"] / np.tan(np.radians(slope["angle"]))
    for _ in range(count):
        exit_x = rng.choice([0, rng.uniform(0, 0.8) * run, -rng.uniform(0, 3) * height])
        exit_y, entry_x = max(exit_x, 0) / run * height, run + height * np.exp(rng.uniform(-2.5, 1.3))
        centre_y = height + (entry_x - exit_x) * rng.uniform(0, 1.3) ** 2
        centre_x = (exit_x + entry_x) / 2 - (height - exit_y) * (centre_y - (height + exit_y) / 2) / (entry_x - exit_x)
        yield centre_x, centre_y, exit_x, entry_x, np.hypot(entry_x - centre_x, centre_y - height)


@pytest.mark.parametrize(
    "problem",
    [
        {"ru": 0.6, "angle": 5},
        {"ru": 0.6, "angle": 35, "cohesion": 20},
        {"ru": 0.3, "angle": 55, "cohesion": 25},
        {"angle": 90, "cohesion": 36, "friction_angle": 20},
        {"angle": 75, "cohesion": 55, "friction_angle": 13},
        {"ru": 0.2, "kh": 0.15, "surcharge": 30},
        {"angle": 12, "friction_angle": 0, "cohesion": 20, "base_depth": 0},
        {"angle": 40, "friction_angle": 3, "cohesion": 40},
        {"angle": 20, "friction_angle": 6, "cohesion": 30, "kh": 0.1, "base_depth": 8},
        {"cohesion": 1, "friction_angle": 35, "surcharge": 80},
    ],
    ids=str,
)
def test_the_critical_circle_is_right_and_no_other_is_worse(slopes, solve, problem):
    inputs = slopes(**{"kh": 0, "surcharge": 0, "base_depth": 20} | problem)
    slope = {name: values[0] for name, values in inputs.items()}
    found = {name: values[0] for name, values in vars(solve(inputs)).items()}
    circle = (found[name] for name in ("centre_x", "centre_y", "exit_x", "entry_x", "radius"))
    assert textbook_bishop(slope, *circle) == pytest.approx(found["fos"], rel=0.002)
    others = [textbook_bishop(slope, *other) for other in random_circles(slope, np.random.default_rng(0), 500)]
    assert min(others) > 0.998 * found["fos"]


def test_toe_deep_and_face_circles(slopes, solve):
    found = solve(slopes(angle=[45, 30, 12], friction_angle=[30, 0, 0], base_depth=[20, 6, 0]))
    assert (found.exit_x[0], found.exit_y[0]) == (0, 0)
    assert found.exit_x[1] < -3
    assert found.exit_y[2] > 0.5
    assert found.lowest[1:] == pytest.approx([-6, 0], abs=1e-3)


def test_the_default_base_is_twice_the_height_down(fos, slopes):
    shallower, default, stated, deeper = fos(slopes(friction_angle=0, base_depth=[15, np.nan, 20, 30]))
    assert shallower > default == stated > deeper


def test_friction_never_counts_against_a_steep_wet_slope(fos, slopes):
    found = fos(slopes(angle=85, ru=0.6, cohesion=50, friction_angle=np.linspace(0, 60, 31)))
    assert found.min() > 0.9
    assert np.diff(found).min() > -2e-4


def test_the_shipped_table_is_what_the_solver_makes(monkeypatch):
    """At five pairs of angles. If this fails, run `python -m geodecide_circular.regenerate table`."""
    shipped = table.shipped()
    for first in range(0, len(table.ANGLES) - 1, 19):
        with monkeypatch.context() as patch:
            patch.setattr(table, "ANGLES", table.ANGLES[first : first + 2])
            made = table.generate()
        np.testing.assert_allclose(shipped.fos[first : first + 2], made.fos, rtol=5e-4, atol=4e-3)
        assert np.mean(np.abs(shipped.fos[first : first + 2] - made.fos) > 5e-4 * made.fos + 1e-6) < 0.02
        assert np.mean(np.abs(shipped.reach[first].astype(int) - made.reach[0]) > 3) < 0.01


def test_the_table_follows_the_solver_between_its_nodes(scattered, solve):
    inputs = scattered(5000, seed=1)
    tabled, exact = MECHANICS.assess(inputs)["circular_fos"], solve(inputs).fos
    errors = np.abs(tabled / exact.clip(0.5) - 1)[exact > 0.5]
    assert errors.max() < 0.007
    assert np.quantile(errors, 0.99) < 0.0025
    assert np.abs(tabled - exact)[exact <= 0.5].max() < 0.015


def test_a_base_that_the_table_ignores_makes_no_difference(scattered, solve):
    inputs = scattered(3000, seed=2, special=True, kh=0, surcharge=0)
    assert MECHANICS.assess(inputs)["circular_fos"] == pytest.approx(solve(inputs).fos, rel=0.007, abs=0.015)
