import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geodecide
import geodecide_deterioration
from geodecide import InputError
from geodecide.api import Column
from geodecide.api.testing import check_plugin
from geodecide_deterioration import fitting, history
from geodecide_deterioration.hindsight import Lives
from geodecide_deterioration.study import LEARNT, stored_study
from geodecide_deterioration.synthetic import simulate_grades
from geodecide_deterioration.training import train

WEAR_ONLY = [0.1, 0.1, 0.1, 0.1] + [0] * 7
IDS = [f"S{at:04}" for at in range(600)]

EXAMPLES = Path(__file__).parents[3] / "examples"


def register(**columns):
    return pd.DataFrame({"asset_id": IDS, "asset_type": "rock_cutting", **columns})


def years(study, at=0):
    return [grade.years.value for grade in study.types[at].grades[:4]]


def rows_by_id(database, **arguments):
    with geodecide.rank(database, **arguments) as ranking:
        return {row["asset_id"]: row for row in ranking}


def test_each_type_gives_back_its_own_rates(trained):
    _, study = trained
    banks, cuttings = study.types
    assert years(study, 0) == pytest.approx([20, 25, 10, 5], rel=0.1)
    assert years(study, 1) == pytest.approx([10, 12.5, 1 / 0.06, 10], rel=0.12)
    assert [grade.improving for grade in cuttings.grades[1:]] == pytest.approx([0.02, 0.03, 0.05, 0.05], rel=0.25)
    assert not banks.has_upkeep
    assert study.unlearnt_types == ["gravity_wall"]


def test_only_the_column_that_matters_is_used(trained):
    _, study = trained
    banks, cuttings = study.types
    (effect,) = cuttings.effects
    assert (effect.fact, banks.effects) == ("bedding", [])
    assert effect.factor.low < (2 if effect.case == "shale" else 0.5) < effect.factor.high
    assert sorted(study.left_out) == ["cracks", "score_today"]


def test_the_back_test_prefers_the_true_model(trained):
    test = trained[1].back_test
    best = min(test.scores, key=lambda score: score.log_loss)
    assert best.method == LEARNT
    assert best.poor == pytest.approx(test.poor, rel=0.05)


def test_the_ranking_takes_the_rates_but_never_from_the_future(trained):
    database, study = trained
    rows = rows_by_id(database, as_of="2026-01-01")
    assert rows["S2000"]["deterioration_years_in_a"] == pytest.approx(years(study)[0])
    assert rows["W1"]["deterioration_years_in_a"] is None
    early = rows_by_id(database, as_of="2010-01-01")["S2000"]
    assert early["deterioration_years_in_a"] is None
    assert "learnt from later inspections are not used" in early["notes"]


def test_the_forecast_follows_the_learnt_chain_from_the_rankings_risk(trained):
    database, study = trained
    with geodecide.forecast(database, years=5, as_of="2026-01-01") as forecast:
        rows = pd.DataFrame(forecast.rows()).set_index(["asset_id", "year"])
        assert rows.risk[:, 0].to_dict() == {row["asset_id"]: row["risk"] for row in forecast.ranking}
        network = forecast.network
    assert (rows.risk.groupby("asset_id").diff().dropna() >= 0).all()
    assert network.expected.risk[0] < network.expected.risk[5] < network.no_upkeep.risk[5]
    sound = rows.p_a.unstack().loc["S1500":"S2999"]
    sound = sound[sound[0] > 0]
    assert (sound[5] / sound[0]).to_numpy() == pytest.approx(np.exp(-5 / years(study)[0]))


def test_the_commands_show_and_draw_what_was_stored(trained, run, tmp_path):
    database, study = trained
    assert stored_study(database) == study
    shown = run("deterioration", "show", database, "--plot", tmp_path / "curves.svg")
    for words in ("95% interval", "bedding", "No change", "Cohort matrix", "with no upkeep", "Did not use"):
        assert words in shown.out
    assert "rock_cutting: no upkeep" in (tmp_path / "curves.svg").read_text()
    one = json.loads(run("deterioration", "show", database, "--json", "--type", "Rock cutting").out)
    assert [of_type["asset_type"] for of_type in one["types"]] == ["rock_cutting"]
    assert "Did you mean" in run("deterioration", "show", database, "--type", "embankmint").err


def test_the_plugin_keeps_the_contract(trained):
    check_plugin(geodecide_deterioration, trained[0])


def test_nothing_after_the_day_is_read(simulated, imported):
    inspections = simulated(IDS, WEAR_ONLY)
    works = {"asset_id": IDS, "treatment": "renew", "completed_on": "2012-06-01"}
    whole = imported(register(), inspections, works)
    earlier = imported(register(), inspections[inspections.inspected_on <= "2010-01-01"])
    assert train(whole, as_of="2010-01-01") == train(earlier)


def test_works_are_not_taken_for_upkeep_and_retired_assets_still_teach(simulated, imported):
    before, after = simulated(IDS, WEAR_ONLY, 1, visits=4), simulated(IDS, WEAR_ONLY, 2, visits=4)
    after["inspected_on"] += pd.Timedelta(days=4400)
    works = {"asset_id": IDS, "treatment": "renew", "completed_on": "2011-01-01"}
    study = train(imported(register(retired_on=["2025-01-01", None] * 300), pd.concat([before, after]), works))
    assert (study.with_works, study.types[0].intervals) == (600, 3600)
    assert not study.types[0].has_upkeep
    assert years(study) == pytest.approx([10] * 4, rel=0.2)


def test_yearly_mowing_does_not_empty_the_record(simulated, imported):
    works = pd.DataFrame([(one, "mow", f"{year}-06-01") for one in IDS for year in range(2000, 2024)])
    works.columns = ["asset_id", "treatment", "completed_on"]
    study = train(imported(register(), simulated(IDS, WEAR_ONLY), works))
    assert study.routine_works == ["mow"]
    assert years(study) == pytest.approx([10] * 4, rel=0.2)


def test_a_thin_record_leans_on_the_ruleset(imported, run):
    rows = [("S1", "2020-01-01", "B"), ("S1", "2021-01-01", "C"), ("S2", "2020-01-01", "A"), ("S2", "2022-01-01", "A")]
    database = imported(
        pd.DataFrame(rows, columns=["asset_id", "inspected_on", "grade"]).assign(asset_type="embankment")
    )
    result = run("deterioration", "train", database, "--set", "years_in_d=100")
    assert "leans on the ruleset" in result.out
    grades = stored_study(database).types[0].grades[:4]
    assert grades[3].ruleset_years == 100
    assert all(0.6 < grade.years.value / grade.ruleset_years < 1.1 for grade in grades)
    assert all(grade.years.high > 5 * grade.years.low for grade in grades)


def test_a_grade_that_was_never_seen_stays_near_the_ruleset(simulated, imported):
    unchanging = simulated(IDS, np.zeros(11), visits=3).query("grade < 'D'")
    grades = train(imported(register(), unchanging)).types[0].grades
    assert grades[0].years.value > 3 * grades[0].ruleset_years
    assert grades[3].years.value < 3 * grades[3].ruleset_years


def test_a_finer_score_of_any_name_and_direction_foretells_the_next_move(imported):
    random = np.random.default_rng(3)
    damage = random.uniform(0, 60, (600, 1)) + random.uniform(1, 3, (600, 7)).cumsum(axis=1) * 2
    inspections = {
        "asset_id": np.repeat(IDS, 7),
        "inspected_on": np.tile([f"{year}-05-01" for year in range(2010, 2024, 2)], 600),
        "grade": np.array(list("ABCDE"))[(damage.ravel() // 20).clip(max=4).astype(int)],
        "defect_points": damage.ravel().round(1),
    }
    database = imported(register(), inspections)
    losses = [train(database, exclude=exclude).back_test.scores[-1].log_loss for exclude in (["Defect_Points"], [])]
    assert losses[1] < 0.8 * losses[0]
    with geodecide.forecast(database, years=2, as_of="2022-05-01") as forecast:
        stays = pd.DataFrame(forecast.rows()).query("year == 2").set_index("asset_id").p_c[IDS].to_numpy()
    last = damage[:, -1]
    assert stays[(last > 57) & (last < 60)].max() < 0.5 < stays[(last > 40) & (last < 45)].min()


def test_age_and_a_drift_of_rates_are_found(simulated, imported):
    ids = [f"S{at:04}" for at in range(2000)]
    built = np.tile([1850, 1990], 1000)
    rates = np.outer(np.where(built == 1850, 1.5, 0.5), WEAR_ONLY)
    before, after = simulated(ids, rates * 3, 1, visits=4), simulated(ids, rates, 2, visits=4)
    after["inspected_on"] += pd.Timedelta(days=4400)
    works = {"asset_id": ids, "treatment": "renew", "completed_on": "2011-01-01"}
    assets = {"asset_id": ids, "asset_type": "embankment", "Year Built": built}
    study = train(imported(assets, pd.concat([before, after]), works))
    factors = {effect.fact: effect.factor for effect in study.types[0].effects}
    assert factors.keys() == {"age in years", "calendar year"}
    assert [factor.value for factor in factors.values()] == pytest.approx([3, 3], rel=0.25)
    assert years(study) == pytest.approx([10 / 0.75**0.5] * 4, rel=0.3)


@pytest.mark.parametrize("unseen_visits", [0, 4])
def test_a_strong_cause_is_not_taken_for_a_result(unseen_visits):
    random, clay = np.random.default_rng(0), np.arange(2000) % 2
    rates = np.outer(np.where(clay, 1.5, 0.5), WEAR_ONLY)
    grades = simulate_grades(random, rates, np.zeros(2000, int), np.full((2000, 9), 2.0))[:, unseen_visits:]
    asset, visit = np.indices(grades.shape).reshape(2, -1)
    lives = Lives.of(2000, asset, visit * 730.0, grades.ravel().astype(float))
    assert not lives.tells_of_condition(Column("clay"), clay.astype(float), inspected=False)


def test_worse_drainage_is_never_learnt_to_slow_wear(simulated, imported):
    drainage = np.tile(["good", "poor"], 300)
    rates = np.outer(np.where(drainage == "good", 2, 0.5), WEAR_ONLY)
    database = imported(register(drainage=drainage), simulated(IDS, rates))
    train(database)
    good, poor = map(rows_by_id(database).get, IDS[:2])
    assert all(poor[f"deterioration_years_in_{g}"] <= good[f"deterioration_years_in_{g}"] for g in "abcd")


def test_mistakes_are_named(network):
    once = network([{"asset_id": "S1", "asset_type": "embankment", "grade": "B", "inspected_on": "2020-01-01"}])
    with pytest.raises(InputError, match="no asset with two graded inspections"):
        train(once)
    with pytest.raises(InputError, match="deterioration train"):
        stored_study(once)
    with pytest.raises(InputError, match="no column 'grde'"):
        train(once, exclude=["grde"])
    with pytest.raises(InputError, match="years in each grade"):
        train(once, "matrix")


def test_a_very_large_record_is_sampled_and_its_small_types_are_kept_whole(simulated, imported, monkeypatch, run):
    types = np.repeat(["embankment", "gravity_wall"], [3000, 100])
    ids, rates = [f"S{at:04}" for at in range(len(types))], [0.1, 0.08, 0.06, 0.1] + [0] * 7
    database = imported({"asset_id": ids, "asset_type": types}, simulated(ids, rates, visits=4))
    monkeypatch.setattr(history, "MOST_ROWS", 8000)
    study = train(database, as_of="2026-01-01")
    banks, walls = study.types
    assert walls.assets == 100 and banks.assets == pytest.approx(1500, rel=0.05)
    assert study.share_of_assets == (banks.assets + 100) / 3100
    assert banks.rates[:4] == pytest.approx(rates[:4], rel=0.2)
    shown = run("deterioration", "show", database, "--ruleset", EXAMPLES / "own-railway.yaml").out
    assert f"a random {study.share_of_assets:.0%} of its assets" in shown and "average grade 1 is 4 or 5" in shown


def test_grades_that_are_mere_noise_take_a_bounded_time_and_forecast_as_noise(imported, monkeypatch):
    random, passes, real = np.random.default_rng(0), [], fitting.log_likelihood
    days = np.datetime64("2000-01-01") + random.integers(300, 1200, (400, 6)).cumsum(axis=1)
    grades = random.choice(list("ABCD"), days.size)
    ids = np.arange(400).repeat(6)
    database = imported({"asset_id": ids, "asset_type": "embankment", "inspected_on": days.ravel(), "grade": grades})
    monkeypatch.setattr(fitting, "_MOST_INTERVALS_READ", 100_000)
    monkeypatch.setattr(fitting, "log_likelihood", lambda *given: passes.append(len(given[0].start)) or real(*given))
    scores = {score.method: score.log_loss for score in train(database, as_of="2026-01-01").back_test.scores}
    assert scores["Learnt rates"] == pytest.approx(np.log(4), abs=0.05)
    assert sum(passes) < 600_000
