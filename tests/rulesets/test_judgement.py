"""Orders that an engineer expects of `default`. The assets are invented, and the orders are model-labelled."""

from itertools import pairwise

import pytest


def slope(grade, height, angle, soil=None, **more):
    usual = {"asset_type": "soil_cutting", "criticality": 3, "drainage": "good"}
    return usual | {"grade": grade, "height": height, "angle": angle, "soil_type": soil} | more


def wall(grade, base, **more):
    return slope(grade, 5, None) | {"asset_type": "gravity_wall", "base_width": base} | more


TESTED = {"unit_weight": 19, "cohesion": 5, "friction_angle": 26}
DEFECTS = {"drainage": "failed", "failed_before": True}
SOILS = {
    "Fibrous PEAT": "peat",
    "soft grey silty clay": "soft clay",
    "Kimmeridge Clay Formation": "plastic clay",
    "firm sandy clay with sandstone cobbles": "clay",
    "clean fine sand": "sand",
    "limestone rock-fill": "rockfill",
}
ASSETS = {
    "unseen": slope(None, 7, 22, cohesion=25, friction_angle=27, **DEFECTS),
    "seen": slope("A", 7, 22, cohesion=25, friction_angle=27),
    "untested": slope("B", 9, 33, "Weald Clay"),
    **{f"undrained {phi}": slope("B", 9, 33, "Weald Clay", cohesion=110, friction_angle=phi) for phi in (0, 3, 11)},
    "too soft": slope("B", 9, 33, cohesion=18, friction_angle=0, ru=0),
    **{f"clay at {angle}": slope("B", 11, angle, "Oxford Clay") for angle in (12, 19, 27, 44, 58, 75)},
    "cliff of clay": slope("A", 14, 62, "Oxford Clay"),
    "no cohesion given": slope("B", 10, 33, friction_angle=26),
    "no cohesion": slope("B", 10, 33, friction_angle=26, cohesion=0),
    "thin wall": wall("B", 0.5, soil_type="clay"),
    "stout wall": wall("B", 3.8, top_width=1.2, soil_type="clay"),
    "retaining wall": wall("B", 0.5, soil_type="clay", asset_type="retaining_wall"),
    "unsurveyed wall": wall("B", None),
    "unsurveyed, loaded wall": wall("B", None, surcharge=40, backfill_angle=20),
    "flat plastic clay": slope("B", 7, 18.4, "Gault"),
    "steeper gravel": slope("B", 7, 26.6, "gravel"),
    **{name: slope("C", 6, 31, name) for name in SOILS},
    "by plasticity": slope("C", 6, 31, "sandy clay", plasticity_index=55),
    "siltstone": slope("C", 6, 48, "siltstone"),
    "silt": slope("C", 6, 48, "silt"),
    **{f"rock at {angle}": slope("C", 20, angle, asset_type="rock_cutting") for angle in (30, 60, 85)},
    "shale at 60": slope("C", 20, 60, "shale", asset_type="rock_cutting"),
    "wet rock": slope("C", 20, 60, asset_type="rock_cutting", ru=0.3),
    "rock under water": slope("C", 20, 60, asset_type="rock_cutting", water_depth=0),
    "shaken rock": slope("C", 20, 60, asset_type="rock_cutting", kh=0.4),
    **{f"{soil}, no angle": slope("C", 5, None, soil) for soil in ("peat", "Gault", "clay", "gravel")},
    "wet, no angle": slope("C", 5, None, ru=0.45),
    "shale, no angle": slope("C", 5, None, "shale", asset_type="rock_cutting"),
    "unsurveyed wall in peat": wall("B", None, soil_type="peat"),
    "water in the slope": slope("B", 9, 25, **TESTED, water_height=8),
    "wall with ru": wall("A", 2.6, top_width=1, friction_angle=33, ru=0.4),
    "wall in soft clay": wall("A", 3.4, top_width=1.6, cohesion=20, friction_angle=0, water_height=0),
    "zeros": slope("B", 9, 33, "Weald Clay", cohesion=0, friction_angle=0),
    "old E": slope("E", 5, None, inspected_on="1990-06-01"),
    "grade E": slope("E", 5, None),
    "undrained wall": wall("A", 3.4, top_width=1.6, cohesion=80, friction_angle=0, water_height=0),
    "shaken": slope("A", 5, 27, **TESTED, ru=0.05, kh=0.35),
    "still": slope("A", 5, 27, **TESTED, ru=0.05),
    "shaken wall": wall("A", 2.6, top_width=1, friction_angle=33, kh=0.35),
    "still wall": wall("A", 2.6, top_width=1, friction_angle=33),
    "granular bank": slope("A", 5, 27, friction_angle=34, cohesion=0, drainage=None),
    "moving A": slope("A", 5, None, moving=True),
    "still C": slope("C", 5, None),
    "short, moving E": slope("E", 3, None, moving=True, length=8),
    "long B": slope("B", 5, None, length=6000),
    "old A": slope("A", 5, None, inspected_on="1990-06-01"),
    "new A": slope("A", 5, None, inspected_on="2024-01-15"),
    **{state: slope("B", 9, 25, **TESTED, drainage=state) for state in ("good", "poor", "failed")},
    **{f"measured, {state}": slope("B", 9, 25, **TESTED, drainage=state, ru=0.33) for state in ("good", "failed")},
    "waterlogged": slope("B", 9, 25, **TESTED, water_depth=0),
    "D": slope("D", 9, 25, **DEFECTS),
    "D in clay": slope("D", 9, 25, "London Clay", **DEFECTS),
    "D below 1": slope("D", 9, 25, cohesion=1, friction_angle=23, ru=0.35, **DEFECTS),
    "lowered": slope("D", 5, None, criticality=5, override_priority="P4"),
    "raised": slope("A", 5, None, override_priority="priority 2"),
    "misspelt": slope("A", 5, None, override_priority="none"),
    "priced": slope("D", 5, None, cost=940_000),
}


@pytest.fixture(scope="module")
def rows(make_network, assess):
    return assess(make_network([{"asset_id": name} | asset for name, asset in ASSETS.items()]))


@pytest.mark.parametrize(
    "worst_first",
    [
        ["unseen", "seen"],
        [f"clay at {angle}" for angle in (75, 58, 44, 27, 19, 12)],
        ["flat plastic clay", "steeper gravel"],
        list(SOILS),
        ["by plasticity", "firm sandy clay with sandstone cobbles"],
        ["silt", "siltstone"],
        ["rock at 85", "shale at 60", "rock at 60", "rock at 30"],
        ["rock under water", "wet rock", "rock at 60"],
        ["shaken rock", "rock at 60"],
        [f"{soil}, no angle" for soil in ("peat", "Gault", "clay", "gravel")],
        ["wet, no angle", "still C"],
        ["shale, no angle", "still C"],
        ["unsurveyed wall in peat", "unsurveyed wall"],
        ["unsurveyed, loaded wall", "stout wall"],
        ["grade E", "undrained wall"],
        ["grade E", "shaken", "still"],
        ["grade E", "shaken wall", "still wall"],
        ["grade E", "granular bank"],
        ["moving A", "still C"],
        ["short, moving E", "long B"],
        ["old A", "new A"],
        ["failed", "poor", "good"],
        ["waterlogged", "water in the slope", "good"],
        ["wall with ru", "still wall"],
        ["grade E", "wall in soft clay"],
        ["too soft", "untested"],
        ["grade E", "raised", "still C", "lowered", "misspelt"],
    ],
    ids=" > ".join,
)
def test_order(rows, worst_first):
    for worse, better in pairwise(rows[name] for name in worst_first):
        assert worse["rank"] < better["rank"]
        assert worse["priority"] < better["priority"] or worse["risk"] > 1.01 * better["risk"]


@pytest.mark.parametrize(
    "alike",
    [
        ["untested", "undrained 0", "undrained 3", "undrained 11", "zeros"],
        ["gravel, no angle", "still C"],
        ["no cohesion given", "no cohesion"],
        ["thin wall", "retaining wall"],
    ],
    ids=" = ".join,
)
def test_alike(rows, alike):
    assert len({rows[name]["risk"] for name in alike}) == 1


def test_what_is_doubtful_is_looked_at(rows):
    assert rows["unseen"]["action"].startswith("Inspect and grade")
    assert rows["cliff of clay"]["action"].startswith("Investigate")
    assert rows["thin wall"]["action"].startswith("Investigate")
    assert rows["thin wall"]["risk"] > 5 * rows["stout wall"]["risk"]
    assert rows["old A"]["action"].startswith("Re-inspect")
    assert rows["old E"]["action"] == "Re-inspect urgently; renew" and "renew" in rows["old E"]["offer"]
    assert rows["Gault, no angle"]["reason"] == "Grade C, weak or wet ground"
    assert rows["unsurveyed wall"]["reason"] == "Grade B, not checked for want of base_width"


def test_drainage_counts_once(rows):
    """Through the water or as a factor, whichever way, failed drains never come to the product of the two."""
    through_water = rows["waterlogged"]["risk"] / rows["good"]["risk"]
    assert rows["failed"]["risk"] / rows["good"]["risk"] < 4 + through_water
    added = rows["measured, failed"]["failure_rate"] - rows["measured, good"]["failure_rate"]
    assert added == pytest.approx(3 * 0.0006)


def test_doubt_removes_no_work(rows):
    assert rows["D"]["offer"] == rows["D in clay"]["offer"] == {"maintain", "drain", "refurbish"}
    assert rows["D below 1"]["offer"] >= rows["D"]["offer"]
    assert rows["D below 1"]["action"].endswith("; check inputs")


def test_overrides_and_the_registers_own_cost(rows):
    assert [rows[name]["priority"] for name in ("lowered", "raised", "misspelt")] == ["P4", "P2", "P4"]
    assert "invalid: override_priority 'none'" in rows["misspelt"]["notes"]
    assert (rows["priced"]["action"], rows["priced"]["cost"]) == ("Refurbish", 940_000)


def test_a_slender_wall_is_not_cleared_by_its_backfills_cohesion(make_network, assess):
    """By Rankine's closed form, this wall has F = 20.2 on its cohesion and 0.99 without."""
    section = {"height": 3, "top_width": 0.3, "water_height": 0, "wall_unit_weight": 24}
    database = make_network([{"id": "w"} | wall("B", 0.9, **section, unit_weight=16, cohesion=11, friction_angle=29)])
    row = assess(database)["w"]
    assert row["wall_fos_overturning"] == pytest.approx(0.99, abs=0.005)
    assert row["action"].startswith("Check inputs")
    assert assess(database, backfill_cohesion_credit=1)["w"]["wall_fos_overturning"] == pytest.approx(20.2, abs=0.05)
