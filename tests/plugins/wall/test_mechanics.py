"""Factors of safety against the paper's equations as printed, and against hand calculation."""

import numpy as np
import pytest

from geodecide_wall import mechanics
from geodecide_wall.assessment import assess
from geodecide_wall.columns import FOS_CAP, INPUTS, MODES, NOTES

pytestmark = pytest.mark.filterwarnings("error")

# Ka = 1/3. The wall weighs 96 + 48 = 144 kN/m, and restores 96 x 1.5 + 48 x 2/3 = 176 kNm/m.
PLAIN = {"height": 4, "top_width": 1, "base_width": 2, "unit_weight": 18, "friction_angle": 30, "cohesion": 0}
TAN_30 = 3**-0.5


def notes(outputs):
    return {note.name.removeprefix("wall_") for note in NOTES if outputs[note.name][0]}


def test_overturning_is_equations_8_to_11(paper_walls):
    rng = np.random.default_rng(0)
    h, a, b, c, gamma, phi = rng.uniform([5, 0.2, 0.5, 0, 15, 20], [10, 1, 3, 12, 21, 40], (200, 6)).T
    ka = np.tan(np.pi / 4 - np.radians(phi) / 2) ** 2
    thrust = ka * gamma * h**2 / 2 - 2 * c * h * np.sqrt(ka) + 2 * c**2 / gamma
    printed = (24 * a * h * (b + a / 2) + 24 * b * h / 2 * (2 * b / 3)) / (thrust * h / 3)
    batch = paper_walls(height=h, top_width=a, base_width=a + b, cohesion=c, unit_weight=gamma, friction_angle=phi)
    assert assess(batch)["wall_fos_overturning"] == pytest.approx(printed, rel=1e-9)


@pytest.mark.parametrize(
    ("change", "overturning", "sliding"),
    [
        ({}, 176 / 64, 144 * TAN_30 / 48),
        ({"base_friction_angle": 45}, 176 / 64, 144 / 48),
        # 12 kPa adds 16 kN/m at mid-height.
        ({"surcharge": 12}, 176 / 96, 144 * TAN_30 / 64),
        # 3 m of water pushes 44.145 kN/m at 1 m, less a third for buoyancy, and lifts 29.43 at 4/3 m.
        ({"water_height": 3}, 176 / (64 + 29.43 + 39.24), (144 - 29.43) * TAN_30 / (48 + 29.43)),
        # Rankine's Ka for a 20 degree slope is 0.41421, of which cos 20 is horizontal.
        ({"backfill_angle": 20}, 176 / (192 * 0.38923), 144 * TAN_30 / (144 * 0.38923)),
        ({"backfill_angle": 45}, 176 / (192 * 0.75), 144 * TAN_30 / (144 * 0.75)),
        # The assumed base friction stops at 30 degrees; Ka is 0.17157.
        ({"friction_angle": 45}, 176 / (192 * 0.17157), 144 * TAN_30 / (144 * 0.17157)),
    ],
)
def test_hand_calculations(walls, change, overturning, sliding):
    outputs = assess(walls(**PLAIN | change))
    assert outputs["wall_fos_overturning"] == pytest.approx(overturning, rel=1e-4)
    assert outputs["wall_fos_sliding"] == pytest.approx(sliding, rel=1e-4)
    assert outputs["wall_fos"] == pytest.approx(min(overturning, sliding), rel=1e-4)
    assert MODES[int(outputs["wall_mode"][0])] == ("sliding" if sliding < overturning else "overturning")
    assert np.isnan(outputs["wall_fos_bearing"]) and np.isnan(outputs["wall_beta_bearing"])


@pytest.mark.parametrize(
    ("change", "pressure"),
    [
        ({}, 144 / 2 * (1 + 6 * (1 - 112 / 144) / 2)),
        ({"surcharge": 12}, 2 * 144 / (3 * 80 / 144)),
        ({"cohesion": 50}, 24 * 4),
        ({"surcharge": 100}, np.inf),
    ],
    ids=["middle third", "beyond it", "heel", "outside the base"],
)
def test_bearing_pressure(walls, change, pressure):
    outputs = assess(walls(**PLAIN | change, bearing_capacity=300))
    assert outputs["wall_fos_bearing"] == pytest.approx(300 / pressure)
    assert outputs["wall_beta_bearing"] <= outputs["wall_beta_overturning"]


def test_the_two_forms_of_the_bearing_check_agree(random_walls):
    batch = random_walls(200)
    walls, capacity = mechanics.Walls.of(batch), np.linspace(20, 1000, 200)
    assert mechanics.toe_pressure(walls, mechanics.moment_to_bear(walls, capacity)) == pytest.approx(capacity)


@pytest.mark.parametrize("water_height", [0.01, 1, 3.5, 4])
def test_water_in_the_crack_against_integrating_the_pressure(walls, water_height):
    batch = walls(**PLAIN | {"cohesion": 10, "water_height": water_height})
    soil = mechanics.Soil(batch["cohesion"], batch["unit_weight"], batch["friction_angle"])
    pushes = mechanics.thrusts(mechanics.Walls.of(batch), soil)
    depth = (np.arange(400_000) + 0.5) * 1e-5
    pressure = 9.81 * np.where(depth < 20 / (18 * TAN_30), depth, np.maximum(depth - 4 + water_height, 0))
    force, moment = np.add(pushes["water"], pushes["water in the crack"])
    assert force == pytest.approx(pressure.sum() * 1e-5, rel=1e-4)
    assert moment == pytest.approx(pressure @ (4 - depth) * 1e-5, rel=1e-4)


def test_a_small_wall_owes_everything_to_cohesion_until_its_crack_floods(paper_walls):
    batch = paper_walls(height=3, top_width=0.3, base_width=0.9, cohesion=[11, 0, 11], water_height=[0, 0, 1e-6])
    assert assess(batch)["wall_fos_overturning"] == pytest.approx([20.2, 0.99, 0.62], abs=0.008)


def test_a_wall_lower_than_the_crack_has_no_thrust_and_still_some_risk(paper_walls):
    outputs = assess(paper_walls(height=2, top_width=0.2, base_width=0.4))
    assert outputs["wall_fos"] == FOS_CAP
    assert 1e-5 < outputs["wall_pf"][0] < 0.01
    assert notes(outputs) == {"below_crack", "base_friction_assumed"}


def test_the_coefficient_rises_with_slope_falls_with_friction_and_is_never_below_rankine():
    slope, friction = np.radians(np.mgrid[0:60.1:0.25, 0:60.1:0.25])
    ours = mechanics.active_coefficient(np.sin(friction), np.sin(slope))
    assert (np.diff(ours, axis=0) > -1e-12).all() and (np.diff(ours, axis=1) < 1e-12).all()
    cosine = np.cos(np.minimum(slope, friction))
    root = np.sqrt(cosine**2 - np.cos(friction) ** 2)
    ratio = ours / (cosine**2 * (cosine - root) / (cosine + root))
    assert ratio.min() > 1 - 1e-6 and ratio[slope <= np.radians(35)].max() < 1.14
    assert ratio[slope < 0.75 * friction] == pytest.approx(1)


@pytest.mark.parametrize(
    ("change", "taken_as", "note"),
    [
        ({"water_height": 9}, {"water_height": 4}, "overtopped"),
        ({"top_width": 3}, {"top_width": 2}, "overhangs"),
        ({"backfill_angle": 50}, {"backfill_angle": 30}, "steep_backfill"),
    ],
)
def test_odd_walls_are_read_as_stated_and_noted(walls, change, taken_as, note):
    odd, read = assess(walls(**PLAIN | change)), assess(walls(**PLAIN | taken_as))
    assert odd["wall_fos"] == pytest.approx(read["wall_fos"])
    assert notes(odd) - notes(read) == {note}


def test_an_earthquake_adds_seed_and_whitmans_thrust_and_the_walls_own_inertia(walls):
    """A 4 m by 2 m block of 192 kN holds dry sand with Ka = 1/3: 48 kN at 4/3 m, and then 21.6 kN at 2.4 m."""
    block = {"height": 4, "top_width": 2, "base_width": 2, "unit_weight": 18, "friction_angle": 30, "cohesion": 0}
    outputs = assess(walls(**block, base_friction_angle=[30, 60, 30], kh=[0.2, 0.2, np.nan]))
    assert outputs["wall_fos_sliding"][[0, 2]] == pytest.approx(192 / np.sqrt(3) / 48)
    sliding, overturning = 192 / np.sqrt(3) / (48 + 21.6 + 38.4), 192 / (64 + 21.6 * 2.4 + 38.4 * 2)
    assert overturning < sliding
    assert outputs["wall_fos_seismic"] == pytest.approx([overturning, overturning, np.nan], nan_ok=True)
    slick = assess(walls(**block, base_friction_angle=20, kh=0.2))
    assert slick["wall_fos_seismic"] == pytest.approx(192 * np.tan(np.radians(20)) / 108)
    assert slick["wall_mode_seismic"] == 1


def test_a_strong_earthquake_adds_the_thrust_of_the_worst_trial_wedge():
    """Coulomb's wedges behind a smooth wall, in a 35 degree fill, with a sideways force of kh times their weight."""
    kh, planes = np.array([0, 0.3, 0.45, 0.5, 0.6]), np.radians(np.linspace(0.1, 89.9, 20_000))[:, None]
    wedges = ((kh + np.tan(planes - np.radians(35))) / np.tan(planes)).max(axis=0)
    assert mechanics.earthquake_coefficient(kh) == pytest.approx([0, 0.225, *(wedges[2:] - wedges[0])], abs=1e-6)
    assert (np.diff(mechanics.earthquake_coefficient(np.linspace(0, 1, 101))) > 0).all()


def test_no_top_width_is_the_least_safe_section(random_walls):
    batch = random_walls(500)
    known, assumed = assess(batch), assess(batch | {"top_width": np.full(500, float(INPUTS[1].default))})
    for mode in ("overturning", "sliding"):
        assert (assumed[f"wall_fos_{mode}"] <= known[f"wall_fos_{mode}"]).all()
