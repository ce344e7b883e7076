"""Beta against closed forms and sampling, and the promise that worse is never better."""

from dataclasses import replace
from functools import partial
from statistics import NormalDist

import numpy as np
import pytest

from geodecide.api.reliability import restarts
from geodecide_circular.columns import CIRCULAR_SLIP
from geodecide_circular.mechanics.assessment import analyse
from geodecide_circular.mechanics.slopes import SOIL
from geodecide_circular.models import MECHANICS

assess_one_loading = partial(CIRCULAR_SLIP.assess_one_loading, analyse)
NO_SCATTER = {f"{name}_cov": 0 for name in SOIL}
ASSUMED = {"cohesion_cov": 0.5, "friction_angle_cov": 0.2}


@pytest.mark.parametrize("given", [{}, {"base_depth": 3}, {"kh": 0.1}], ids=str)
def test_undrained_beta_in_closed_form(slopes, given):
    """With phi = 0, F goes as c / gamma, so it is lognormal when they are."""
    found = assess_one_loading(slopes(friction_angle=0, cohesion=[25, 45, 70, 120], **given))
    variances = np.log1p(np.array([0.3, 0.05]) ** 2)
    expected = (np.log(found["circular_fos"]) - (variances[0] - variances[1]) / 2) / np.sqrt(variances.sum())
    assert found["circular_beta"] == pytest.approx(expected, abs=0.02)
    assert found["circular_pf"] == pytest.approx([NormalDist().cdf(-beta) for beta in found["circular_beta"]])


def test_dry_sand_beta_in_closed_form(slopes):
    """It fails when phi is below the slope's angle."""
    angle = np.array([22, 30, 38])
    found = assess_one_loading(slopes(cohesion=0, friction_angle=35, angle=angle, distribution=1))
    assert found["circular_beta"] == pytest.approx((35 - angle) / 3.5, abs=0.01)


def test_hassan_and_wolff(slopes):
    """They give 2.336 from F's mean and deviation, which is a near relation of FORM's beta, not the same."""
    inputs = slopes(unit_weight=18, cohesion=18, friction_angle=30, angle=45, ru=0.2, base_depth=5, cohesion_cov=0.2)
    assert assess_one_loading(inputs)["circular_beta"] == pytest.approx(2.336, abs=0.1)


@pytest.mark.parametrize(
    ("special", "scatter"),
    [(False, {}), (True, {}), (False, ASSUMED), (False, {"distribution": 1, "cohesion_cov": 0.2})],
    ids=["plain", "special", "assumed", "normal"],
)
def test_beta_agrees_with_sampling_through_the_solver(scattered, solve, special, scatter):
    """Importance sampling about the design point, which is unbiased wherever that is."""
    inputs = scattered(300, seed=3, special=special, **scatter)
    found = analyse(inputs).reliability
    half = np.random.default_rng(0).standard_normal((4, 2000))
    for target in (-0.9, 0.5, 2, 3.4):
        row = np.abs(found.beta - target).argmin()
        slope = {name: np.full(4000, values[row]) for name, values in inputs.items()}
        centre = found.standard_point[:, row] * (target > 0)
        u = np.hstack([half, -half]) + centre[:, None]
        for name, draws in zip(SOIL, u, strict=True):
            cov = slope[f"{name}_cov"]
            sigma = np.sqrt(np.log1p(cov**2))
            slope[name] *= np.where(slope["distribution"], 1 + cov * draws, np.exp(sigma * draws - sigma**2 / 2))
        pf = np.mean((solve(slope).fos < 1) * np.exp(centre @ centre / 2 - centre @ u))
        assert found.beta[row] == pytest.approx(-NormalDist().inv_cdf(pf), abs=0.1)


WORSE = {
    "steeper": lambda s, step: {"angle": np.minimum(s["angle"] * (1 + step), 90)},
    "taller": lambda s, step: {"height": s["height"] * (1 + step)},
    "wetter": lambda s, step: {"ru": s["ru"] + 0.3 * step},
    "less cohesion": lambda s, step: {"cohesion": s["cohesion"] * (1 - step)},
    "no cohesion": lambda s, step: {"cohesion": 0 * step},
    "less friction": lambda s, step: {"friction_angle": s["friction_angle"] * (1 - step)},
    "no friction": lambda s, step: {"friction_angle": 0 * step},
    "more surcharge": lambda s, step: {"surcharge": np.nan_to_num(s["surcharge"]) + 30 * step},
    "more shaking": lambda s, step: {"kh": np.nan_to_num(s["kh"]) + 0.1 * step},
    "deeper base": lambda s, step: {
        "base_depth": np.where(np.isnan(s["base_depth"]), 2 * s["height"], s["base_depth"]) + 10 * step
    },
}


@pytest.fixture(scope="module", params=["plain", "assumed", "special"])
def before(request, scattered):
    inputs = scattered(500, seed=4, special=request.param == "special", **ASSUMED if request.param == "assumed" else {})
    return inputs, assess_one_loading(inputs)["circular_beta"]


@pytest.mark.parametrize("change", WORSE)
def test_worse_never_lowers_pf(before, change):
    """To FORM's tolerance of 0.01 in beta, for steps from 0.1% to 60%."""
    inputs, beta = before
    step = np.exp(np.random.default_rng(5).uniform(-7, -0.5, len(beta)))
    after = assess_one_loading(inputs | WORSE[change](inputs, step))["circular_beta"]
    assert (after - beta).max() < 0.01
    assert (after < beta - 0.01).any()


def test_a_toe_failure_that_only_a_weaker_soil_shows_is_found(slopes):
    """At the means this shaken slope has just a deep critical circle, whose beta is 2.68 at either angle."""
    shaken = {"ru": 0.29, "kh": 0.24, "surcharge": 7.85, "base_depth": 13.2, "angle": [14.37, 14.8]}
    inputs = slopes(height=3.43, unit_weight=17.34, cohesion=13.36, friction_angle=21.15, **shaken)
    gentler, steeper = assess_one_loading(inputs)["circular_beta"]
    assert steeper < gentler < 2.5


@pytest.mark.parametrize("output", ["circular_fos", "circular_beta"])
def test_no_step_the_wrong_way_between_table_and_solver(scattered, output):
    plain = scattered(400, seed=6)
    tabled, default = assess_one_loading(plain)[output], 2 * plain["height"]
    for worse in (
        {"surcharge": 0 * default + 1e-6},
        {"kh": 0 * default + 1e-9},
        {"base_depth": default * 1.0001},
    ):
        solved = assess_one_loading(plain | worse)[output]
        assert (solved <= tabled).all()
        assert solved == pytest.approx(tabled, abs=0.03, rel=0.005)
    assert (assess_one_loading(plain | {"base_depth": default * 0.9999})[output] >= tabled).all()


@pytest.mark.parametrize("given", [{}, {"surcharge": 10}], ids=str)
def test_no_scatter_is_certainty(slopes, given):
    found = assess_one_loading(slopes(cohesion=[0, 2, 30], friction_angle=[0, 20, 30], **NO_SCATTER, **given))
    assert found["circular_pf"] == pytest.approx([1, 1, 0], abs=1e-6)
    assert not found["circular_unconverged"].any()


def test_a_constant_has_no_importance(slopes):
    importance = analyse(slopes(ru=0.3, cohesion_cov=0, ru_cov=0)).reliability.importance[:, 0]
    assert dict(zip(SOIL, importance > 0, strict=True)) == {
        "cohesion": False, "friction_angle": True, "unit_weight": True, "ru": False,
    }  # fmt: skip


def test_a_normal_cohesion_that_runs_out(slopes):
    """This slope stands with no cohesion, so it fails only if phi also falls to 13 degrees."""
    inputs = slopes(height=4, angle=13, cohesion=120, cohesion_cov=0.9, friction_angle=30, distribution=1)
    assert assess_one_loading(inputs)["circular_beta"] == pytest.approx(np.hypot(1 / 0.9, 17 / 3), abs=0.01)


@pytest.mark.parametrize("special", [False, True])
def test_an_unconverged_form_gives_a_noted_bound_on_the_safe_side(scattered, monkeypatch, special):
    inputs = scattered(200, seed=7, special=special)
    true = assess_one_loading(inputs)["circular_beta"]
    form = restarts.form

    def hopeful(*arguments, **options):
        found = form(*arguments, **options)
        return replace(found, beta=np.full_like(found.beta, 8), converged=np.zeros_like(found.converged))

    monkeypatch.setattr(restarts, "form", hopeful)
    found = assess_one_loading(inputs)
    assert found["circular_unconverged"].all()
    assert (found["circular_beta"] <= true + 0.02).all()
    assert (found["circular_beta"][true > 2] > 0.4 * true[true > 2]).all()
    assert "did not converge" in " ".join(MECHANICS.explain({name: v[:1] for name, v in inputs.items()}))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("plain", [True, False])
def test_any_valid_input_gets_an_answer_in_range(plain):
    rng, count = np.random.default_rng(8), 3000 if plain else 1500
    inputs = {}
    for column in MECHANICS.inputs:
        low, high = (0, 1) if column.choices else (column.minimum, column.maximum)
        share = np.where(rng.random(count) < 0.4, rng.integers(0, 2, count), rng.random(count) ** 4)
        inputs[column.name] = low + (high - low) * (share.round() if column.choices else share)
    if plain:
        inputs |= dict.fromkeys(["kh", "surcharge", "base_depth"], np.full(count, np.nan))
    found = assess_one_loading(inputs)
    for output in CIRCULAR_SLIP.by_loading:
        assert (
            np.isfinite(values := found[output.name]) & (output.minimum <= values) & (values <= output.maximum)
        ).all()
    assert found["circular_fos"].max() < 1e6


def test_the_answer_does_not_depend_on_the_batch(scattered):
    inputs = scattered(150, seed=9, special=True)
    whole = assess_one_loading(inputs)
    for cut in [5, 9, 5, 5, 120, 9], slice(0, 0), slice(0, 1), slice(1, 70), slice(70, None):
        for name, values in assess_one_loading({name: values[cut] for name, values in inputs.items()}).items():
            np.testing.assert_array_equal(values, whole[name][cut])
