"""The commands, and the model's place in `rank`, on the example projects."""

import csv
import shutil
from pathlib import Path

import pytest

from geodecide.api.network import load_states

EXAMPLES = Path(__file__).parents[3] / "examples"
TYPICAL = {
    "excavation_area": 2200, "excavation_depth": 21, "site_shape": "tetragonal", "ground_level_difference": 4,
    "neighbour_count": 2, "neighbour_distance": 18, "water_depth": 8, "soil_thickness": 7,
    "weathered_thickness": 5, "sedimentary_thickness": 9,
}  # fmt: skip
OPTIONS = [word for name, value in TYPICAL.items() for word in ("--" + name.replace("_", "-"), str(value))]


def flat(text):
    return " ".join(text.split())


@pytest.fixture
def untrained(network):
    with (EXAMPLES / "technique-projects.csv").open() as file:
        past = [{name: value or None for name, value in row.items()} for row in csv.DictReader(file)]
    sites = [
        {"asset_id": "typical", "asset_type": "excavation", **TYPICAL},
        {"asset_id": "shaft", "asset_type": "excavation", **TYPICAL, "excavation_depth": 80},
        {"asset_id": "bare", "asset_type": "excavation"},
        {"asset_id": "like", "asset_type": "gravity_wall", "grade": "E", **TYPICAL},
        {"asset_id": "low", "asset_type": "gravity_wall", "grade": "E", **TYPICAL, "excavation_depth": 3},
    ]
    return network(past + [{name: str(value) for name, value in site.items()} for site in sites])


@pytest.fixture
def database(request, run, tmp_path, tmp_path_factory):
    """A copy of `untrained` with a map, which is trained once."""
    kept = tmp_path_factory.getbasetemp() / "technique.duckdb"
    if not kept.exists():
        untrained = request.getfixturevalue("untrained")
        assert run("technique", "train", untrained, "--units", "25").code == 0
        shutil.copy(untrained, kept)
    return shutil.copy(kept, tmp_path / "trained.duckdb")


def test_training_reports_and_stores(untrained, run):
    result = run("technique", "train", untrained)
    assert result.code == 0
    for words in ("65 past", "20 x 15", "chosen", "fold 5", "nearest neighbours", "commonest", "Errors per"):
        assert words in flat(result.out)
    assert "Stored a map of 25 units" in run("technique", "train", untrained, "--units", "25").out
    assert [len(state.arrays["weights"]) for state in load_states(untrained, "technique").values()] == [25]


def test_training_without_past_projects_is_refused(network, run):
    result = run("technique", "train", network([{"asset_id": "a", "asset_type": "embankment"}]))
    assert result.code == 2
    assert "needs at least 10" in flat(result.err)


def test_a_shortlist_needs_no_map_and_no_database(untrained, run):
    for where in ([], [untrained]):
        out = flat(run("technique", "recommend", *where, "--excavation-depth", "35").out)
        assert out.startswith("Shortlist: SW, JetGr, LWGr")
        assert "ruled out: deeper than 30 m" in out
        assert "no trained map" in out


def test_recommend_and_rank_agree(database, run, ranked):
    rows = ranked(database, "--ruleset", "screening")
    for asset_id in ("typical", "shaft", "bare", "NEW-1", "NEW-2"):
        answer = run("technique", "recommend", database, asset_id).out.split("\n\n")[0]
        assert rows[asset_id]["status"] == "advice"
        assert any(
            str(value).startswith(flat(answer).removeprefix(f"{asset_id}: ")) for value in rows[asset_id].values()
        )
    assert rows["typical"]["technique_choice"] == "JetGr"
    assert rows["shaft"]["technique_choice"] is rows["shaft"]["technique_confidence"] is None
    assert "unlike any past project" in rows["shaft"]["notes"]
    assert rows["like"]["renewal_technique"] == "JetGr (limits to check)"
    assert rows["low"]["renewal_technique"] is None
    assert (rows["PAST-01"]["past_project"], rows["typical"]["past_project"]) == (True, False)


def test_options_describe_a_site_or_change_one(database, run):
    described = run("technique", "recommend", database, *OPTIONS).out
    assert described.startswith("Use JetGr")
    assert "Most similar past projects" in described
    assert run("technique", "recommend", database, "shaft", "--excavation-depth", "21").out == f"shaft: {described}"
    changed = run("technique", "recommend", database, "like", "--movement-critical", "yes").out
    assert "Use JetGr" not in changed


def test_a_past_project_is_not_its_own_precedent(database, run):
    out = run("technique", "recommend", database, "PAST-01").out
    assert out.count("PAST-01") == 1
    assert "It was built with" in out


def test_a_users_ruleset_screens_their_own_technique(run):
    ruleset = EXAMPLES / "technique-limits.yaml"
    deep, shallow = (
        flat(run("technique", "recommend", "--excavation-depth", depth, "--ruleset", ruleset).out)
        for depth in ("14", "9")
    )
    assert "Sheet piles ruled out: deeper than 12 m" in deep
    assert "Sheet piles passes" in shallow


@pytest.mark.parametrize("name", ["screening", EXAMPLES / "technique-limits.yaml"])
def test_the_rulesets_examples_hold(run, name):
    assert run("rules", "test", name).code == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "Name a site"),
        (["--excavation-depth", "-3"], "0 to 200"),
        (["--excavation-depth", "nan"], "0 to 200"),
        (["--site-shape", "round"], "tetragonal"),
        (["--movement-critical", "perhaps"], "yes or no"),
    ],
)
def test_bad_sites_are_refused(run, options, message):
    result = run("technique", "recommend", *options)
    assert result.code == 2
    assert message in flat(result.err)


def test_an_unknown_asset_is_refused(untrained, run):
    result = run("technique", "recommend", untrained, "typicl")
    assert result.code == 2
    assert "typicl" in result.err


def test_show_draws_the_map_with_or_without_a_site(database, run, tmp_path):
    for site, placed in (([], False), (["typical"], True), (OPTIONS, True)):
        assert run("technique", "show", database, *site, "-o", tmp_path / "map.svg").code == 0
        drawing = (tmp_path / "map.svg").read_text()
        assert "U-matrix" in drawing
        assert ("is at the star: JetGr" in drawing) == placed


def test_show_needs_a_map(untrained, run, tmp_path):
    result = run("technique", "show", untrained, "-o", tmp_path / "map.png")
    assert result.code == 2
    assert "technique train" in flat(result.err)


def test_own_techniques_go_from_the_register_to_the_advice(network, run, ranked):
    names = ["Sheet piles", "Bob's [b]secant[/b] piles"]
    rows = [
        {"asset_id": f"p{n}", "asset_type": "excavation", "excavation_depth": 8 + n, "water_depth": 2 + n % 5,
         "technique": names[n >= 10], "contractor": "x"}
        for n in range(20)
    ]  # fmt: skip
    database = network([*rows, rows[17] | {"asset_id": "new", "technique": None}])
    assert run("technique", "train", database, "--units", "25").code == 0
    assert run("technique", "recommend", database, "new").out.startswith(f"new: Use {names[1]}")
    row = ranked(database)["new"]
    assert row["technique_choice"] == names[1]
    assert row["renewal_technique"] == f"{names[1]} (limits to check)"


def test_a_users_limit_may_read_their_own_column(network, run, write):
    database = network([{"asset_id": "a", "asset_type": "excavation", "headroom": 4}])
    ruleset = write(
        "low.yaml",
        "name: low\nextends: screening\nrules:\n  _screen_ruled_out:\n    all:\n"
        "      - {when: headroom < 6, then: {text: SW (no headroom)}}\n",
    )
    assert "ruled out: no headroom" in run("technique", "recommend", database, "a", "--ruleset", ruleset).out
