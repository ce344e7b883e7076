from datetime import date, timedelta

import numpy as np
import pytest
import yaml

import geodecide
from geodecide.calibration import backtest, days, study
from geodecide.calibration.study import calibrate

DECADE = 3652 / 365.25
PERIOD = ["--from", 2010, "--to", 2019]
NO_WEAR = {f"years_in_{grade}": 10_000 - at * 100 for at, grade in enumerate("abcd")}
STEADY = [f"--set={name}={value}" for name, value in (NO_WEAR | {"past_failure_factor": 1}).items()]
"""Options under which an asset's rate is the same from year to year."""


def asset(asset_id, grade, day="2009-06-01", **more):
    return {"asset_id": asset_id, "asset_type": "rock_cutting", "grade": grade, "inspected_on": day, **more}


def prose(text):
    return " ".join(text.split())


@pytest.fixture
def log(write):
    return lambda *rows, name="log.csv": write(
        name, "asset_id,failed_on\n" + "".join(f"{a},{day}\n" for a, day in rows)
    )


@pytest.fixture(autouse=True)
def rankings(monkeypatch):
    """The back-test is left out, which is quicker, until a test says how many rankings it wants."""

    def at_most(count):
        monkeypatch.setattr(backtest, "_MOST_RANKINGS", count)
        monkeypatch.setattr(study, "backtest", backtest.backtest)

    at_most(1)
    monkeypatch.setattr(study, "backtest", lambda *arguments: None)
    return at_most


def counts(calibration):
    rates = calibration.fit.types["rock_cutting"].rates
    return {grade: (rate.failures, round(rate.years, 1)) for grade, rate in rates.items() if rate.years}


FACTORS = {"poor_drainage_factor": 3, "failed_drainage_factor": 6, "movement_factor": 2.5, "past_failure_factor": 1.4}


def test_known_rates_and_factors_are_recovered_from_a_network_that_decays_and_fails(
    network, log, monkeypatch, rankings
):
    """Simulated here with no use of the ruleset, in yearly steps."""
    rankings(1)
    truth = {"rock_cutting": np.array([2, 8, 20, 50, 150]) / 2000, "embankment": np.array([4, 6, 10, 16, 40]) / 2000}
    rng, size = np.random.default_rng(1), 2500
    kinds, length = rng.choice(list(truth), size), rng.choice([30, 100, 400], size)
    drainage, rates = rng.choice(3, size, p=[0.6, 0.25, 0.15]), np.array([truth[kind] for kind in kinds])
    grade, moving, has_failed = rng.choice(5, size), np.zeros(size, bool), rng.random(size) < 0.2
    changed, inspections, failures = np.ones(size, bool), [], []
    for year in range(2010, 2020):
        for at in np.flatnonzero(changed):
            state = {"drainage": ["good", "poor", "failed"][drainage[at]], "moving": moving[at], "length": length[at]}
            state |= {"asset_type": kinds[at], "failed_before": has_failed[at]}
            inspections.append(asset(at, "ABCDE"[grade[at]], f"{year - 1}-12-31", **state))
        rate = rates[np.arange(size), np.maximum(grade, 3 * moving)] * length / 100
        rate *= np.array([1, 3, 6])[drainage] * np.where(moving, 2.5, 1)
        elapsed = np.zeros(size)
        while (elapsed < 1).any():
            elapsed += rng.exponential(1 / (rate * np.where(has_failed, 1.4, 1)))
            has_failed |= elapsed < 1
            failures += [
                (at, date(year, 1, 1) + timedelta(int(365 * elapsed[at]))) for at in np.flatnonzero(elapsed < 1)
            ]
        changed = rng.random(size) < 0.15
        grade, moving = (
            np.where(changed, rng.choice(5, size), grade),
            np.where(changed, rng.random(size) < 0.15, moving),
        )
    database, failures = network(inspections), log(*failures)

    calibration = calibrate(database, failures, 2010, 2019, parameters=NO_WEAR)
    fit = calibration.fit
    fitted = np.array([[(r.low, r.value, r.high) for r in fit.types[kind].rates.values()] for kind in truth])
    true = np.array(list(truth.values()))
    assert ((fitted[..., 0] < true) & (true < fitted[..., 2])).sum() >= 9
    assert fitted[..., 1] == pytest.approx(true, rel=0.35)
    assert fitted[:, -1, 1] == pytest.approx(true[:, -1], rel=0.15)
    assert {name: factor.value for name, factor in fit.factors.items()} == pytest.approx(FACTORS, rel=0.12)
    assert all(factor.is_settled for factor in fit.factors.values())
    shares = calibration.backtest.shares
    assert shares["probability"][-1] > shares["grade"][-1] > 0.3

    # A network too large to follow exactly is sampled, and gets nearly the same answer.
    monkeypatch.setattr(days, "MOST_SPELLS", 3 * size)
    monkeypatch.setattr(days, "MOST_PEERS", size // 3)
    sampled = calibrate(database, failures, 2010, 2019, parameters=NO_WEAR)
    assert (sampled.fit.failures, sampled.backtest.failures) == (fit.failures, calibration.backtest.failures)
    assert sampled.fit.km_years == pytest.approx(fit.km_years)
    assert [r.value for kind in truth for r in sampled.fit.types[kind].rates.values()] == pytest.approx(
        fitted[..., 1].ravel(), rel=0.12
    )
    assert sampled.backtest.shares["probability"] == pytest.approx(shares["probability"], abs=0.05)


@pytest.mark.parametrize("weight", [0.3, 3])
def test_the_weight_of_the_mechanics_is_recovered(network, log, weight):
    rng = np.random.default_rng(3)
    slopes = zip(rng.choice(list("BCD"), 1500), rng.uniform(10, 40, 1500).round(), strict=True)
    common = {"asset_type": "embankment", "height": 8, "soil_type": "clay", "length": 4000}
    database = network([asset(at, grade, angle=angle, **common) for at, (grade, angle) in enumerate(slopes)])
    fixed = NO_WEAR | {"past_failure_factor": 1}
    with geodecide.rank(database, parameters=fixed | {"mechanics_weight": weight}, as_of="2015-01-01") as ranking:
        rates = {row["asset_id"]: 40 * row["failure_rate"] for row in ranking.rows()}
    failed = np.repeat(list(rates), rng.poisson(DECADE * np.array(list(rates.values()))))
    failures = log(*((at, date(2010, 1, 1) + timedelta(int(rng.integers(3652)))) for at in failed))
    fit = calibrate(database, failures, 2010, 2019, parameters=fixed).fit
    found = fit.factors["mechanics_weight"]
    assert list(fit.factors) == ["mechanics_weight"] and found.low < weight < found.high
    assert found.value == pytest.approx(weight, rel=0.3)
    assert fit.types["embankment"].rates["C"].value == pytest.approx(0.002, rel=0.3)


def test_a_thin_log_leaves_a_factor_near_its_start_and_a_placeholder(network, log, tmp_path):
    database = network([asset(at, "C", drainage="poor" if at < 5 else "good") for at in range(50)])
    calibration = calibrate(database, log((1, "2012-01-01"), (20, "2015-01-01")), 2010, 2019)
    calibration.write(tmp_path / "own.yaml")
    written = yaml.safe_load((tmp_path / "own.yaml").read_bytes())["parameters"]
    assert 2 < written["poor_drainage_factor"]["value"] < 2.4 and written["poor_drainage_factor"]["placeholder"]
    assert "movement_factor" not in written


def test_exposure_is_by_length_so_cutting_assets_into_pieces_changes_nothing(network, log):
    failures, fixed = log(*((at, "2015-01-01") for at in range(20))), NO_WEAR | {"past_failure_factor": 1}
    whole, pieces = (
        calibrate(
            network([asset(at, "C", length=10_000 / count) for at in range(count)]),
            failures,
            2010,
            2019,
            parameters=fixed,
        ).fit
        for count in (20, 200)
    )
    assert whole.km_years == pytest.approx(10 * DECADE) == pieces.km_years
    for fit in whole, pieces:
        assert fit.types["rock_cutting"].rates["C"].value == pytest.approx(20 / (100 * DECADE), rel=0.01)


def test_with_no_log_the_failures_are_those_on_the_record(network, log, run):
    database = network([asset(at, "C") for at in range(30)])
    assert "no failures on its record" in run("calibrate", database).err
    failures = log((1, "2012-03-01"), (2, "2016-05-01"), (2, "2018-05-01"))
    assert run("import", database, failures).code == 0
    recorded, logged = (calibrate(database, source, 2010, 2019) for source in (None, failures))
    assert recorded.fit == logged.fit and recorded.fit.failures == 3 and recorded.remarks == logged.remarks == []
    assert "movement_factor" not in recorded.fit.factors  # No repair is recorded, but nothing was seen to move.
    open_ended = run("calibrate", database, "--from", 2012, "--as-of", "2017-06-01")
    assert "taken to cover 2012-01-01 to 2016-12-31" in open_ended.err
    assert "no failures on its record" in run("calibrate", database, "--revision", 1).err


def test_one_stormy_winter_is_not_taken_for_the_whole_record(network, log, write, run):
    database = network([asset(at, "C") for at in range(30)])
    inspections = write("inspections.csv", "asset_id,inspected_on,grade\n0,2019-05-01,C\n")
    assert run("import", database, inspections, log(*((at, "2014-02-01") for at in range(20)))).code == 0
    refused = run("calibrate", database)
    assert refused.code == 2 and "--from 2009 --to 2019" in prose(refused.err)


def test_a_log_takes_a_map_or_columns(network, write, run):
    database, failures = (
        network([asset("a", "C")]),
        write("log.csv", "Slope,Reported,Slipped\na,2030-01-01,2012-01-01\n"),
    )
    own = write("map.yaml", "columns: {asset_id: Slope, failed_on: Slipped}")
    for options in ["--column", "asset_id=Slope", "--column", "failed_on=Slipped"], ["--map", own]:
        assert "1 failure in 10 asset-years" in prose(run("calibrate", database, failures, *PERIOD, *options).out)
    assert run("calibrate", database, failures, *PERIOD, "--map", own, "-o", own).code == 2


def test_an_asset_counts_only_between_its_building_and_its_retirement(network, log):
    rows = [asset("old", "E", retired_on="2013-01-01"), asset("new", "A", "2018-01-01", built_on="2016-01-01")]
    calibration = calibrate(network(rows), log(("old", "2013-01-01"), ("new", "2012-01-01")), 2010, 2019)
    assert counts(calibration) == {"A": (0, 2), "E": (1, 3)}
    assert calibration.fit.years == pytest.approx(7, abs=0.01)
    assert calibration.left_out == {"of assets that were retired or not yet built": 1}


def test_a_scenario_lies_over_a_calibration(network, log, ranked, tmp_path):
    database, own = network([asset(at, "C", drainage="good") for at in range(20)]), tmp_path / "own.yaml"
    calibrate(database, log(*((at, "2015-01-01") for at in range(10))), 2010, 2019).write(own)
    fitted = yaml.safe_load(own.read_bytes())["parameters"]["rate_c_rock_cutting"]["value"]
    both = ranked(
        database, "--ruleset", own, "--ruleset", "wet-winter", "--set=wet_good_drainage=1.5", "--as-of=2010-01-01"
    )
    assert fitted > 0.02 and both["0"]["failure_rate"] == pytest.approx(1.5 * fitted, rel=0.001)


def test_a_flag_of_past_failure_that_was_set_with_hindsight_is_ignored(network, log):
    database = network([asset(at, "C", failed_before=at < 30) for at in range(300)])
    calibration = calibrate(database, log(*((at, f"{2010 + at % 10}-06-01") for at in range(30))), 2010, 2019)
    assert "hindsight" in calibration.remarks[-1] and calibration.fit.factors["past_failure_factor"].value < 2


def test_time_and_failures_go_to_the_grade_that_was_held(network, log):
    database = network(
        [
            asset("rebuilt", "E"),
            asset("rebuilt", "A", "2014-01-01"),
            asset("seen that day", "B"),
            asset("seen that day", "", "2012-01-01", drainage="good"),
            asset("seen that day", "D", "2016-01-01"),
        ]
    )
    failures = log(("rebuilt", "2011-05-01"), ("rebuilt", "2013-05-01"), ("seen that day", "2016-01-01"))
    assert counts(calibrate(database, failures, 2010, 2019)) == {
        "A": (0, 6),
        "B": (1, 6),
        "D": (0, 4),
        "E": (2, 4),
    }


def test_a_remedy_ends_a_grade_until_the_next_inspection_and_lesser_work_does_not(network, log):
    database = network(
        [
            asset("seen", "E"),
            asset("seen", "", "", completed_on="2012-01-01", treatment="renew"),
            asset("seen", "A", "2015-01-01"),
            asset("tidied", "D"),
            asset("tidied", "", "", completed_on="2013-01-01", treatment="vegetation clearance"),
        ]
    )
    calibration = calibrate(database, log(("seen", "2013-05-01"), ("tidied", "2018-01-01")), 2010, 2019)
    assert counts(calibration) == {"A": (0, 5), "D": (1, 10), "E": (0, 2)}
    assert (calibration.fit.failures, calibration.fit.graded_failures) == (2, 1)


@pytest.mark.parametrize("day", ["2020-06-01", ""], ids=["inspected after the log", "no dates"])
def test_a_grade_that_may_follow_the_failure_sets_only_the_level(network, log, run, tmp_path, day, rankings):
    rankings(1)
    database = network([asset(at, "AE"[at % 2], day) for at in range(100)])
    failures = log(*((at, f"{2010 + at // 4}-03-01") for at in range(0, 40, 2)))  # all are grade A now
    result = run("calibrate", database, failures, *PERIOD, *STEADY, "-o", tmp_path / "own.yaml")
    assert "--backdate" in prose(result.out)
    assert "Not possible" in prose(result.out)
    with geodecide.rank(database, tmp_path / "own.yaml") as ranking:
        rates = {row["ranked_grade"]: row["annual_probability"] for row in ranking.rows()}
        assert "rate_a_rock_cutting" in ranking.placeholders
    assert rates["E"] / rates["A"] == pytest.approx(100, rel=0.01)
    assert 50 * sum(rates.values()) * DECADE == pytest.approx(20, rel=0.01)
    assert counts(calibrate(database, failures, 2010, 2019, backdate=True)) == {
        "A": (20, 499.9),
        "E": (0, 499.9),
    }


def test_a_grade_is_not_backdated_past_a_rebuild(network, log):
    database = network([asset("rebuilt", "A", "2018-01-01", completed_on="2016-01-01"), asset("other", "E", "")])
    calibration = calibrate(database, log(("rebuilt", "2015-01-01")), 2010, 2019, backdate=True)
    assert counts(calibration) == {"A": (0, 4), "E": (0, 10)}


def test_the_written_ruleset_expects_the_failures_that_happened(network, log, run, ranked, tmp_path):
    rng = np.random.default_rng(2)
    rows = [
        asset(
            at,
            rng.choice(list("ABCDE")),
            asset_type=["rock_cutting", "embankment"][at % 2],
            drainage=rng.choice(["good", "poor", "failed"]),
            moving=rng.random() < 0.1,
            height=8,
            angle=rng.integers(20, 40),
            cohesion=rng.integers(3, 12),
            friction_angle=28,
        )
        for at in range(400)
    ]
    database, ruleset = network(rows), tmp_path / "own.yaml"
    failures = log(*((at, f"{2010 + at % 10}-03-01") for at in range(120)))
    assert run("calibrate", database, failures, *PERIOD, *STEADY, "-o", ruleset).code == 0
    before, after = ranked(database).values(), ranked(database, "--ruleset", ruleset).values()

    def expected(ranking, kind):
        return DECADE * sum(row["failure_rate"] for row in ranking if row["asset_type"] == kind)

    assert expected(before, "embankment") > 1.5 * 60
    assert [expected(after, kind) for kind in ("rock_cutting", "embankment")] == pytest.approx([60, 60], rel=0.05)
    assert expected(after, "rock_cutting") + expected(after, "embankment") == pytest.approx(120, rel=0.005)


def test_the_back_test_is_worked_by_hand(network, log, rankings):
    rankings(5)
    # Of 100 assets, 10 are grade E, of which the first has the largest loss. The last is first by risk.
    rows = [asset(at, "E" if at < 10 else "A", consequence=1e9 if at == 99 else 100 - at) for at in range(100)]
    failures = log((1, "2011-01-01"), (2, "2014-12-31"), (0, "2015-01-01"), (50, "2019-12-31"))
    tested = calibrate(network(rows), failures, 2010, 2019).backtest
    assert (tested.fitted_failures, tested.failures, tested.rankings) == (2, 2, 5)
    assert tested.shares["ranking"] == [0, 0.5, 0.5, 0.5]
    assert tested.shares["grade"] == pytest.approx([0.1 / 2, 0.5 / 2, 1 / 2, (1 + 10 / 90) / 2])


@pytest.mark.parametrize("history", [True, False], ids=["with history", "one row an asset"])
def test_the_back_test_sees_nothing_that_came_after_a_failure(network, log, rankings, history):
    rankings(2)  # in 2015 and 2018, so the second is made on the day of the failures
    failed = range(0, 100, 10)
    rows = [asset(at, "C", failed_before="no") for at in range(100)]
    if history:
        after = {"moving": "yes", "failed_before": "yes", "drainage": "failed", "override_priority": "P1"}
        rows += [asset(at, "E", "2018-01-01", **after) for at in failed]
    else:
        rows = [
            row | {"failed_before": "yes", "override_priority": "P1"} if row["asset_id"] in failed else row
            for row in rows
        ]
    database = network(rows)
    tested = calibrate(database, log(*((at, "2018-01-01") for at in failed)), 2010, 2019).backtest
    assert tested.fitted_failures == 0
    for shares in tested.shares.values():
        assert shares == pytest.approx([0.01, 0.05, 0.1, 0.2])


def test_every_row_of_the_log_is_accounted_for(network, log, run, rankings):
    rankings(1)
    database = network([asset("a", "C", route="N"), asset("b", "", route="N"), asset("c", "C", route="S")])
    days = [("a", "2012-01-01")] * 2 + [("a", "2009-12-31"), ("a", "2020-01-01")]
    failures = log(*days, *((name, "2012-01-01") for name in ("b", "c", "[bold]ghost")))
    result = run("calibrate", database, failures, *PERIOD, "--where", "route = 'N'")
    assert "1 failure in 10 asset-years" in prose(result.out) and "The record lacks 3 failures" in result.err
    for words in (
        "1 row repeating",
        "2 rows outside 2010",
        "'[bold]ghost'",
        "outside --where",
        "with no grade",
    ):
        assert words in prose(result.out)


def test_years_to_come_are_not_counted(network, log):
    calibration = calibrate(
        network([asset("a", "C")]), log(("a", "2012-01-01")), "2010-07-01", 2030, as_of="2012-06-30"
    )
    assert counts(calibration) == {"C": (1, 2)}


def test_a_type_with_no_failure_at_all_is_queried(network, log, run):
    database = network([asset(at, "C", asset_type=["rock_cutting", "culvert"][at % 2]) for at in range(40)])
    result = run("calibrate", database, log(*((at, "2012-01-01") for at in range(0, 40, 2))), *PERIOD)
    assert "no failure of the type 'culvert'" in prose(result.out)


def test_users_words_stay_text_in_a_ruleset_that_passes_its_tests(network, log, run, ranked, write, tmp_path):
    kinds = ["no", "on", "1e3", "1", "옹벽", "it's: {a} #wall", ""]
    rows = [asset(at, "C", asset_type=kind) for at, kind in enumerate(kinds)]
    database = network([*rows, asset("new", "", asset_type="culvert")])
    base = write("base.yaml", "name: base\nextends: default\nparameters: {failure_loss: 7}")
    failures = log((0, "2012-01-01"), (4, "2012-01-01"), name="{log}'s #1.csv")
    (tmp_path / "out").mkdir()
    written = tmp_path / "out" / "null.yaml"
    options = ["--ruleset", base, "--set", "movement_factor=3", "-o", written]
    assert run("calibrate", database, failures, *PERIOD, *options).code == 0
    assert run("rules", "test", written).out.split()[-3:] == ["7", "examples", "passed"]
    document = yaml.safe_load(written.read_bytes())
    assert (document["name"], document["extends"]) == ("null", "../base.yaml")
    assert document["parameters"]["movement_factor"]["value"] == 3
    assert document["parameters"]["rate_c"]["source"].startswith(
        "{log}'s #1.csv, 2010-01-01 to 2019-12-31: 2 failures in 7.0 km-years"
    )
    rows = ranked(network([*rows, asset("new", "C", "", asset_type="culvert")]), "--ruleset", written)
    assert rows["new"]["failure_rate"] == document["parameters"]["rate_c"]["value"]
    assert rows["4"]["annual_probability"] > rows["6"]["annual_probability"] > 0.002
    assert run("calibrate", database, failures, *PERIOD, "--ruleset", base, "-o", base).code == 2


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([("a", "2012-05-01"), ("a", "2015-05-01")], [], "as in --from 2012 --to 2015"),
        ([], PERIOD, "lists no failures"),
        ([("z", "2012-05-01")], PERIOD, "not in the database, such as 'z'"),
        ([("a", "")], PERIOD, "line 2, column 'failed_on'"),
        ([("a", "01/02/2012")], PERIOD, "--dates day-first"),
        ([("a", "2012-05-01")], ["--from", 2019, "--to", 2010], "--from 2019 is after --to 2010"),
        ([("a", "2012-05-01")], ["--from", "ten", "--to", 2019], "--from takes a year or a date"),
        ([("a", "2012-05-01")], [*PERIOD, "--ruleset", "matrix"], "no failure rates by grade"),
        ([("a", "2012-05-01")], [*PERIOD, "--set", "rate_a=0"], "above 0"),
        ([("a", "2012-05-01")], [*PERIOD, "--where", "grade = 'E'"], "has a grade"),
        ([("a", "2012-05-01")], [*PERIOD, "-o", "rates.csv"], "end the name in .yaml"),
    ],
)
def test_bad_input_is_refused(network, log, run, rows, options, message):
    result = run("calibrate", network([asset("a", "C")]), log(*rows), *options)
    assert (result.code, result.out) == (2, "")
    assert message in result.err
