"""The commands, and the model as `rank` and `explain` use it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import geodecide_wall
from geodecide.api.testing import check_plugin
from geodecide_wall import training
from geodecide_wall.assessment import assess
from geodecide_wall.model import WALL
from geodecide_wall.sizing import base_width_for
from geodecide_wall.study import analysis

RUNS = Path(__file__).parents[3] / "examples" / "wall-runs.csv"
SIZES = {
    "height": 6,
    "top_width": 0.4,
    "base_width": 1.8,
    "unit_weight": 16,
    "friction_angle": 29,
    "cohesion": 11,
}


def options(**changes):
    given = {name: value for name, value in (SIZES | changes).items() if value is not None}
    return [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]


def words(text):
    return " ".join(text.split())


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(analysis, "DRAWS", 20_000)


def test_the_plugin_keeps_the_contract():
    check_plugin(geodecide_wall)


def test_assess_gives_the_least_width_that_reaches_the_target(run, walls, tmp_path):
    result = run("wall", "assess", *options(), "--target-beta", 3, "--plot", tmp_path / "wall.svg")
    assert result.code == 0 and re.search(r"overturning +2\.50", result.out)
    assert "<svg" in (tmp_path / "wall.svg").read_text()
    width = float(re.search(r"needs a base width of ([\d.]+) m", result.out)[1])
    enough, short = assess(walls(**SIZES | {"base_width": [width, width - 0.01]}))["wall_pf"]
    assert enough <= 0.0013499 < short


def test_no_width_helps_a_wall_with_no_friction_under_it(run, walls):
    assert base_width_for(walls(**SIZES, base_friction_angle=0), 3) is None
    assert "No base up to 3 times the height" in run("wall", "assess", *options(base_friction_angle=0)).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["assess", *options(height=None)], "--height"),
        (["assess", *options(friction_angle=80)], "--friction-angle"),
        (["assess", *options(cohesion="nan")], "--cohesion"),
        (["assess", *options(), "--target-beta", "nan"], "from 0 to 7"),
        (["study", "--samples", 5], "Give 20 to 2,000"),
        (["study", "--height", 0.1, "--cohesion-cov", 0], "nothing to learn"),
        (["study", RUNS], "--from"),
        (["study", "--from", RUNS, "--height", 3], "not both"),
        (["study", "--input", "cohesion"], "--from FILE"),
        (["study", "--from", RUNS, "--input", "cohesoin"], "Did you mean 'cohesion'?"),
        (["study", "--from", RUNS, "--input", "cohesion=5"], "NAME=MEAN,COV"),
        (["study", "--from", RUNS, "--target", "margin"], "margin"),
        (["study", "--from", RUNS, "--distribution", "uniform"], "lognormal"),
    ],
)
def test_bad_input_is_refused_with_a_remedy(run, arguments, message):
    result = run("wall", *arguments)
    assert (result.code, result.out) == (2, "")
    assert message in words(result.err)


@pytest.mark.parametrize(("line", "message"), [("7,soft,19,30,10,1.5", "soft"), ("7,,19,30,10,1.5", "cohesion")])
def test_a_slip_in_the_table_is_reported_not_dropped(run, write, line, message):
    result = run("wall", "study", "--from", write("runs.csv", f"{RUNS.read_text()}{line}\n"))
    assert result.code == 2 and message in result.err and "102" in result.err


@pytest.fixture
def brief_training(monkeypatch):
    """Three generations, for tests of what is read and printed. test_study.py tests how well it learns."""
    minimise = training.minimise
    monkeypatch.setattr(training, "minimise", lambda *given: minimise(*given[:-1], 3))


@pytest.mark.usefixtures("brief_training")
def test_the_papers_study_prints_every_part_and_draws_every_figure(run, tmp_path):
    result = run("wall", "study", "--repeats", 2, "--plots", tmp_path / "figures")
    assert result.code == 0 and max(map(len, result.out.splitlines())) <= 80
    for part in (
        "Conclusion The probability of overturning is 9.0e-04",
        "No optimiser can be called the best",
        "Table 5",
        "AdjR2",
        "Rank analysis",
        "Accuracy matrix",
        "Error matrix",
        "Gini",
        "If cohesion is",
        "outside the data",
    ):
        assert part in words(result.out)
    assert re.search(r"Mechanics .* 3\.12 +9\.0e-04", result.out)
    drawn = {path.stem for path in (tmp_path / "figures").glob("*.png")}
    assert drawn == {"correlation", "regression", "williams", "matrices"}


@pytest.mark.parametrize(("mean", "outside"), [(11, False), (20, True)])
def test_a_table_gives_the_closed_form_beta_and_says_where_it_extrapolates(run, write, mean, outside):
    rng = np.random.default_rng(0)
    resistance, load = rng.uniform([7, 7], [13, 13], (100, 2)).T
    rows = "".join(f"{n},{r},{s},{r / s}\n" for n, (r, s) in enumerate(zip(resistance, load, strict=True)))
    table = write("runs.csv", "Run,strength,demand,Factor of safety\n" + rows)
    scatter = ["--input", f"strength={mean},0.06", "--input", "demand=9,0.2", "--distribution", "lognormal"]
    study = json.loads(run("wall", "study", "--from", table, *scatter, "--repeats", 1, "--json").out)
    best = study["models"][study["best"]]
    exact = np.log(mean / 9 * np.sqrt(1.04 / 1.0036)) / np.sqrt(np.log(1.04 * 1.0036))
    assert best["reliability"]["form"]["beta"] == pytest.approx(exact, abs=0.3 if outside else 0.01)
    assert bool(best["design_point_outside_data"]) == outside


@pytest.mark.usefixtures("brief_training")
def test_a_wall_from_the_database_is_studied_as_it_is_ranked(run, network, ranked, tmp_path):
    database = network(
        [{"asset_id": "W1", "asset_type": "gravity_wall", **SIZES, "base_width": 2.4, "water_height": 0}]
    )
    row = ranked(database)["W1"]
    study = json.loads(run("wall", "study", database, "W1", "--repeats", 1, "--json").out)
    assert study["mechanics"]["form"]["beta"] == pytest.approx(row["wall_beta_overturning"], abs=1e-3)
    assert row["wall_fos_anfis"] == pytest.approx(row["wall_fos_overturning"], rel=0.02)
    explained = run("explain", database, "W1", "--all", "--plot", tmp_path / "wall.png")
    assert "The likeliest failure is sliding" in words(explained.out) and (tmp_path / "wall.png").exists()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "change",
    [{"height": 0}, {"height": 1}, {"water_height": 9, "wall_unit_weight": 5, "bearing_capacity": 50}],
    ids=["no height", "no thrust", "floats"],
)
def test_odd_walls_are_explained_and_drawn(walls, change):
    wall = walls(**SIZES | change)
    assert not re.search(r"\b(nan|inf)\b", " ".join(WALL.explain(wall)))
    WALL.plot(wall).draw_without_rendering()


def test_most_demo_walls_stand_wet_and_cohesionless_and_frail_ones_least(walls):
    frailty = np.linspace(0, 1, 1000)
    drawn = dict(WALL.sample(np.random.default_rng(0), "gravity_wall", frailty))
    assert set(drawn.pop("soil_type")) == {"clay", "silt", "sand", "gravel", "fill"}
    whole = ~np.isnan(drawn["base_width"] + drawn["friction_angle"])
    known = {name: drawn[name][whole] for name in SIZES}
    fos = assess(walls(**known | {"cohesion": 0, "water_height": known["height"] / 3}))["wall_fos"]
    assert 0.5 < whole.mean() < 0.8 and (fos > 1).mean() > 0.95
    assert np.corrcoef(frailty[whole], fos)[0, 1] < -0.4
    assert WALL.sample(np.random.default_rng(0), "embankment", frailty) == {}


def test_the_plugin_loads_without_numpy_and_assesses_without_scipy():
    script = (
        "import sys, geodecide_wall; assert 'numpy' not in sys.modules; import geodecide_wall.assessment; "
        "assert not {'scipy', 'pymoo', 'matplotlib', 'pandas'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.usefixtures("brief_training")
def test_a_tables_other_columns_or_an_option_settle_its_decimal_mark(run, write):
    def study(text, *options):
        return run("wall", "study", "--from", write("runs.csv", text), "--repeats", 1, "--json", *options)

    runs = "".join(RUNS.read_text().splitlines(keepends=True)[:31])
    assert study(runs.replace(",", ";")).out == study(runs).out != ""
    open_mark = "x;fos\n" + "".join(f"{n};1.{500 + n * n}\n" for n in range(20))
    assert "Answer with --decimal point" in study(open_mark).err
    assert study(open_mark, "--decimal", "point").out == study(open_mark.replace(";", ",")).out != ""
