import csv
import io

import numpy as np
import pytest
from scipy.stats import poisson

import geodecide

TODAY = "2026-01-01"
TEN_YEARS_EACH = {f"years_in_{grade}": 10 for grade in "abcd"}
CHANCES = [f"p_{grade}" for grade in "abcde"]


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("forecast") / "register.csv"
    path.write_text(
        "asset_id,asset_type,route,grade,inspected_on,moving,criticality,height,angle,soil_type\n"
        + "".join(f"{grade},rock_cutting,North,{grade},{TODAY},,3,,,\n" for grade in "ABCDE")
        + "stale,rock_cutting,South,B,2006-01-01,,3,,,\n"
        + f"moving,embankment,South,A,{TODAY},yes,3,,,\n"
        + "steep,soil_cutting,[bold]South,B,2019-03-05,,4,12,38,clay\n"
        + "ungraded,soil_cutting,,,,,4,6,25,clay\n"
        + "unknown,culvert,,,,,,,,\n"
    )
    geodecide.import_files(path.with_suffix(".duckdb"), path)
    return path.with_suffix(".duckdb")


@pytest.fixture(scope="module")
def forecast(database):
    with geodecide.forecast(database, years=20, as_of=TODAY, parameters=TEN_YEARS_EACH) as forecast:
        yield forecast


@pytest.fixture(scope="module")
def rows(forecast):
    return {(row["asset_id"], row["year"]): row for row in forecast}


def test_every_asset_comes_out_in_order_and_year_0_is_the_rankings(forecast):
    ranked = [(row["asset_id"], row["risk"]) for row in forecast.ranking]
    assert [(row["asset_id"], row["risk"]) for row in forecast if row["year"] == 0] == ranked
    assert [row["year"] for row in forecast] == list(range(21)) * 10
    assert forecast.columns[:8] == ["asset_id", "year", *CHANCES, "risk"]


def test_grades_follow_the_closed_form_from_the_day_that_they_were_found(rows):
    assert [rows["A", 20][p] for p in CHANCES] == pytest.approx([*poisson.pmf(range(4), 2), poisson.sf(3, 2)])
    assert [rows["stale", 0][p] for p in CHANCES] == pytest.approx([rows["B", 20][p] for p in CHANCES])
    assert [rows["unknown", 3][name] for name in (*CHANCES, "risk")] == [None] * 6


def test_a_years_risk_is_the_mean_of_the_grades_risks_and_what_rank_would_then_give(database, rows):
    in_grade = [rows[grade, 0]["risk"] for grade in "ABCDE"]
    assert rows["A", 8]["risk"] == pytest.approx(np.dot([rows["A", 8][p] for p in CHANCES], in_grade))
    with geodecide.rank(database, as_of="2034-01-01", parameters=TEN_YEARS_EACH) as later:
        risks = {row["asset_id"]: row["risk"] for row in later}
    for asset in ("A", "C", "E", "stale", "steep"):
        assert rows[asset, 8]["risk"] == pytest.approx(risks[asset], rel=0.005)


def test_risk_rises_with_no_jump_and_worse_stays_worse(rows):
    risk = {
        asset: np.array([rows[asset, year]["risk"] for year in range(21)]) for asset, _ in rows if asset != "unknown"
    }
    for asset, path in risk.items():
        steps = np.diff(path)
        assert (steps >= 0).all()
        assert steps[0] <= 1.2 * steps[1], asset
    assert (np.diff([risk[grade] for grade in "ABCDE"], axis=0) > 0).all()
    assert (risk["stale"] > risk["B"]).all()


def test_totals_add_up_by_route_and_type(forecast, rows):
    network, last = forecast.network, [row for (_, year), row in rows.items() if year == 20 and row["risk"]]
    assert (network.assets, forecast.unassessed, forecast.assumed_grades) == (10, 1, 1)
    assert network.expected.risk[20] == pytest.approx(sum(row["risk"] for row in last))
    assert network.expected.failures[20] == pytest.approx(sum(row["expected_failures"] for row in last))
    assert network.expected.grades.sum(axis=1) == pytest.approx(9)
    for groups in (forecast.by_route, forecast.by_type):
        assert sum(group.expected.risk for group in groups) == pytest.approx(network.expected.risk)
    north = [row for row in forecast.yearly if row["name"] == "North"]
    assert north[20]["risk"] == pytest.approx(sum(rows[grade, 20]["risk"] for grade in "ABCDE"))


def test_the_command_prints_writes_and_draws(run, database, tmp_path):
    files = ["-o", tmp_path / "assets.csv", "--yearly", tmp_path / "years.csv", "--plot", tmp_path / "forecast.svg"]
    result = run("forecast", database, "--years", 3, "--as-of", TODAY, *files)
    assert result.code == 0
    for words in ("Risk in year 3", "By route", "[bold]South", "ruleset's years in each grade", "leave out 1 asset"):
        assert words in " ".join(result.out.split())
    assert len((tmp_path / "assets.csv").read_text().splitlines()) == 1 + 10 * 4
    assert "Risk by type" in (tmp_path / "forecast.svg").read_text()


def test_a_selection_goes_to_stdout_alone(run, database):
    result = run(
        "forecast", database, "--years", 1, "--where", "route = 'South'", "-o", "-", "--columns", "asset_id,year,grade"
    )
    assert [list(row.values()) for row in csv.DictReader(io.StringIO(result.out))] == [
        ["moving", "0", "A"], ["moving", "1", "A"], ["stale", "0", "B"], ["stale", "1", "B"],
    ]  # fmt: skip
    assert run("forecast", database, "--where", "route = 'East'").code == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--years", 0], "from 1 to 100"),
        (["--ruleset", "matrix"], "does not say how grades wear"),
        (["--plot", "chart.doc"], ".png"),
        (["-o", "same.csv", "--yearly", "same.csv"], "same file"),
    ],
)
def test_mistakes_are_named(run, database, options, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("forecast", database, *options)
    assert (result.code, words in result.err) == (2, True), result.err


def test_years_that_are_set_but_give_way_to_learnt_rates_are_named(run, demo):
    result = run("forecast", demo, "--years", 1, "--set", "years_in_c=5", "--set", "rate_a=0.0003")
    assert "Setting years_in_c changes nothing for the" in result.out
