"""What must hold for any asset, tried on seeded random ones under every shipped ruleset to which it applies."""

import random
from datetime import date, timedelta
from itertools import product

import numpy as np
import pytest

SOILS = ["peat", "soft clay", "London Clay", "clay", "silt", "till", "sand", "gravel", "chalk", "rockfill", "odd"]
JUDGED = [f"usmp_{letter}" for letter in "a b d e g i l m n o p q r s y z aa bb".split()]  # noqa: SIM905
FOR_USMP = {
    **dict.fromkeys(JUDGED, 9),
    "aadt": 400,
    "speed_mph": 45,
    "road_width_ft": 24,
    "sight_distance_ft": 500,
    "rainfall_in": 35,
    "block_size_ft": 2,
}


def random_asset(rng):
    height = rng.uniform(2, 14)
    asset = {"asset_type": rng.choice(["soil_cutting", "embankment", "gravity_wall", "rock_cutting"]), "height": height}
    if asset["asset_type"] == "gravity_wall":
        asset |= {"top_width": 0.3, "base_width": height * rng.uniform(0.25, 0.9)}
        usual = {"water_height": rng.choice([0, rng.uniform(0, 0.6) * height]), "surcharge": rng.uniform(0, 20)}
    else:
        asset |= {"angle": rng.uniform(8, 75)}
        usual = {"ru": rng.uniform(0, 0.4)}
    usual |= {
        "grade": rng.choice("ABCD"),
        "inspected_on": date(2024, 1, 1) - timedelta(days=rng.randint(0, 6000)),
        "criticality": rng.randint(1, 4),
        "length": rng.uniform(10, 500),
        "drainage": rng.choice(["good", "poor"]),
        "moving": rng.random() < 0.1,
        "failed_before": rng.random() < 0.1,
        "soil_type": rng.choice(SOILS),
        "cohesion": rng.choice([0, rng.uniform(1, 30), rng.uniform(1, 90)]),
        "friction_angle": rng.choice([rng.uniform(4, 20), rng.uniform(20, 40), rng.uniform(20, 40)]),
    }
    rare = {
        "kh": rng.uniform(0.05, 0.3),
        "water_depth": rng.uniform(0, 12),
        "plasticity_index": rng.uniform(10, 50),
        "consequence": 10 ** rng.uniform(4, 7),
    }
    asset |= {name: value for name, value in usual.items() if rng.random() < 0.7}
    return asset | {name: value for name, value in rare.items() if rng.random() < 0.2} | FOR_USMP


WORSE_SHAPE = {
    "angle": lambda value: value + 3,
    "height": lambda value: value * 1.2,
    "base_width": lambda value: value * 0.85,
}
WORSE_NEWS = {
    **WORSE_SHAPE,
    "length": lambda value: value * 2,
    "ru": lambda value: value + 0.1,
    "water_height": lambda value: value + 0.5,
    "water_depth": lambda value: value / 3,
    "surcharge": lambda value: value + 10,
    "kh": lambda value: value + 0.1,
    "cohesion": lambda value: value * 0.6,
    "friction_angle": lambda value: value - 3,
    "plasticity_index": lambda value: value + 15,
    "grade": lambda value: chr(ord(value) + 1),
    "inspected_on": lambda value: value - timedelta(days=2000),
    "criticality": lambda value: value + 1,
    "consequence": lambda value: value * 3,
    "drainage": {"good": "poor", "poor": "failed"}.get,
    "moving": lambda value: True,
    "failed_before": lambda value: True,
}
PIECES = (0.5, 0.3, 0.17, 0.03)


@pytest.fixture(scope="module")
def assets():
    rng = random.Random(1)
    return {str(number): random_asset(rng) for number in range(400)}


@pytest.fixture(scope="module")
def rankings(assets, make_network, assess):
    """Each asset, each worse twin of it, and its pieces, ranked by each ruleset."""
    rows = []
    for name, asset in assets.items():
        changes = {f"{name} {key}": {key: WORSE_NEWS[key](asset[key])} for key in WORSE_NEWS if key in asset}
        changes |= {f"{name} piece {share}": {"length": asset.get("length", 100) * share} for share in PIECES}
        changes |= {f"{name} as {grade}": {"grade": grade, "moving": False} for grade in "AE"}
        rows += [asset | change | {"asset_id": twin} for twin, change in {name: {}, **changes}.items()]
    database = make_network(rows)
    return {ruleset: assess(database, ruleset) for ruleset in ("default", "wet-winter", "matrix", "usmp")}


def twins(assets, rows, changes):
    pairs = [(rows[name], rows[f"{name} {key}"]) for name, asset in assets.items() for key in changes if key in asset]
    return [(before, after) for before, after in pairs if before["risk"] is not None]


def is_better(after, before):
    return (
        after["risk"] < before["risk"] * (1 - 1e-9)
        or (after["priority"] or "") > (before["priority"] or "")
        or ("urgent" in (after["action"] or "")) < ("urgent" in (before["action"] or ""))
        or after.get("mandatory", False) < before.get("mandatory", False)
        or not after["offer"] >= before["offer"]
    )


@pytest.mark.parametrize("ruleset", ["default", "wet-winter", "matrix", "usmp"])
def test_worse_news_never_lowers_risk_priority_or_urgency_or_withdraws_a_treatment(assets, rankings, ruleset):
    pairs = twins(assets, rankings[ruleset], WORSE_NEWS)
    assert len(pairs) > 2500
    assert [after["asset_id"] for before, after in pairs if is_better(after, before)] == []


def test_less_strength_is_never_better_across_the_line_between_drained_and_undrained(make_network, assess):
    cohesions, angles = (2, 15, 29, 30, 44, 46, 120), (1, 4, 6, 12, 14.9, 15, 22)
    shapes = [
        {"asset_type": "embankment", "height": 12, "angle": 30, "ru": 0.3},
        {"asset_type": "soil_cutting", "height": 5, "angle": 80, "ru": 0.3, "soil_type": "Gault"},
        {"asset_type": "soil_cutting", "height": 8},
        {"asset_type": "gravity_wall", "height": 5, "base_width": 2, "water_height": 0},
    ]
    network = [
        shape | {"asset_id": number, "grade": "B", "cohesion": cohesion, "friction_angle": angle}
        for number, (shape, cohesion, angle) in enumerate(product(shapes, cohesions, angles))
    ]
    rows = assess(make_network(network))
    risks = np.array([rows[str(at)]["risk"] for at in range(len(network))]).reshape(-1, len(cohesions), len(angles))
    assert (np.diff(risks, axis=1) < 1e-6).all() and (np.diff(risks, axis=2) < 1e-6).all()
    assert (risks[:, 0, 0] > 2 * risks[:, -1, -1]).all()


def test_a_wet_winter_makes_nothing_better(rankings):
    usual, wet = rankings["default"], rankings["wet-winter"]
    assert [name for name, row in usual.items() if is_better(wet[name], row)] == []


@pytest.mark.parametrize("ruleset", ["default", "wet-winter"])
def test_worse_geometry_is_strictly_worse(assets, rankings, ruleset):
    pairs = twins(assets, rankings[ruleset], WORSE_SHAPE)
    assert len(pairs) == 2 * len(assets)
    assert [after["asset_id"] for before, after in pairs if not after["risk"] > before["risk"]] == []


@pytest.mark.parametrize("ruleset", ["default", "wet-winter", "matrix"])
def test_cutting_an_asset_into_pieces_changes_nothing(assets, rankings, ruleset):
    rows = rankings[ruleset]
    for name in assets:
        whole, pieces = rows[name], [rows[f"{name} piece {share}"] for share in PIECES]
        for same in ("priority", "action", "offer"):
            assert [piece[same] for piece in pieces] == [whole[same]] * len(PIECES)
        if ruleset != "matrix":  # whose scores are not sums
            assert sum(piece["risk"] for piece in pieces) == pytest.approx(whole["risk"], rel=1e-9)
            assert sum(piece["cost"] for piece in pieces) == pytest.approx(whole["cost"], abs=0.05)


@pytest.mark.parametrize("ruleset", ["default", "wet-winter"])
def test_a_grade_a_never_passes_its_grade_e_twin(assets, rankings, ruleset):
    rows = rankings[ruleset]
    assert [name for name in assets if rows[f"{name} as A"]["rank"] < rows[f"{name} as E"]["rank"]] == []


def test_the_list_is_by_priority_and_then_risk_and_urgency_goes_with_priority(rankings):
    rows = list(rankings["default"].values())
    assert rows == sorted(rows, key=lambda row: (row["priority"], -row["risk"]))
    assert {row["priority"] for row in rows if "urgently" in row["action"]} == {"P1"}
    assert {row["priority"] for row in rows if "urgently" not in row["action"]} == {"P2", "P3", "P4"}
    assert {row["priority"] for row in rows if row["action"] == "Monitor"} == {"P4"}


def test_every_reason_names_the_grade_and_a_mechanism_leads_only_where_it_drives_the_risk(assets, rankings):
    rows = rankings["default"]
    least_rates = {"A": 0.0002, "B": 0.0006, "C": 0.002, "D": 0.006, None: 0.002}
    for name, asset in assets.items():
        row, rate = rows[name], least_rates[asset.get("grade")]
        assert row["failure_rate"] >= rate
        assert (f"grade {asset['grade'].lower()}" if "grade" in asset else "no grade") in row["reason"].lower()
        if not row["reason"].startswith(("Grade", "No grade", "Moving")):
            assert row["failure_rate"] > 4 * rate * row["condition_factor"]


def test_naming_the_geology_sends_few_assets_to_investigation(make_network, assess):
    """Half of these are in plastic clay or worse, and many stand far steeper than it allows."""
    rng = random.Random(2)
    names = ["London Clay", "Gault", "Oxford Clay", "soft clay", "clay", "boulder clay", "sand", "chalk"]
    network = [
        {
            "asset_id": number,
            "asset_type": rng.choice(["soil_cutting", "embankment"]),
            "grade": rng.choices("ABCDE", [40, 28, 20, 9, 3])[0],
            "criticality": rng.randint(1, 5),
            "height": rng.uniform(2, 15),
            "angle": rng.uniform(18, 42),
            "drainage": rng.choices(["good", "poor", "failed", ""], [50, 25, 10, 15])[0],
            "soil_type": rng.choice(names),
        }
        for number in range(2000)
    ]
    investigated = [row for row in assess(make_network(network)).values() if "investigate" in row["action"].lower()]
    assert 0 < len(investigated) <= len(network) / 20
