"""Programmes over several years, as a user asks for them."""

import csv
import itertools
import math
from collections import Counter

import numpy as np
import pytest
from scipy.linalg import expm

from geodecide import forecast, make_plan, rank
from geodecide.contract.errors import InputError
from geodecide.forecasting.forecast import forecast_ranking

TODAY = "2025-06-01"
BARE = """
name: bare
rules: {risk: loss}
treatments:
  fix: {cost: price, risk_after: 0, life: 20}
"""
STAYS = {"years_in_a": 20, "years_in_b": 10, "years_in_c": 6, "years_in_d": 8}
RATES = np.array([0.0002, 0.0006, 0.002, 0.006, 0.02])


def asset(asset_id, grade, **columns):
    """It loses 1,000,000 in a failure, and costs 2,000 to maintain, 60,000 to refurbish and 200,000 to renew."""
    plain = {"asset_type": "rock_cutting", "criticality": 3, "length": 100, "height": 5, "inspected_on": TODAY}
    return {"asset_id": asset_id, "grade": grade, **plain, **columns}


def priced(asset_id, loss, price=10, **columns):
    return {"asset_id": asset_id, "asset_type": "dam", "loss": loss, "price": price, **columns}


def chances(grade, years):
    """Of each grade, so many years after one was found."""
    wear = np.array([*(1 / stay for stay in STAYS.values()), 0])
    return expm((np.diag(wear[:-1], 1) - np.diag(wear)) * years)["ABCDE".index(grade)]


def jobs_of(plan):
    return [(row["asset_id"], row["treatment"], row["year"]) for row in plan]


def read(path):
    with path.open(encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def test_a_bare_ruleset_equals_brute_force(network, write):
    rng = np.random.default_rng(2)
    loss, price = rng.uniform(1, 100, 4).round(), rng.uniform(20, 100, 4).round()
    ruleset = write("two.yaml", BARE + "  patch: {cost: price / 4, risk_after: risk * 0.4, life: 2}")

    def outcome(schedule, loss, price):
        left = np.full(30, loss)
        for year, job in enumerate(schedule):
            left[year : year + {"-": 0, "p": 2, "f": 20}[job]] = 0.4 * loss if job == "p" else 0
        return *({"-": 0, "p": price / 4, "f": price}[job] for job in schedule), (loss - left) @ 1.035 ** -np.arange(30)

    allowed = ["---", "p--", "-p-", "--p", "p-p", "f--", "-f-", "--f", "pf-", "p-f", "-pf"]
    options = [[outcome(schedule, *own) for schedule in allowed] for own in zip(loss, price, strict=True)]
    plans = np.array(list(itertools.product(*options))).sum(axis=1)
    with rank(network([priced(at, loss[at], price[at]) for at in range(4)]), ruleset) as ranking:
        for budgets in ([30, 30, 30], [20, 110, 60], [0, 0, 90], [1000, 1000, 1000]):
            plan = make_plan(ranking, budgets)
            best = plans[(plans[:, :3] <= budgets).all(axis=1), 3].max()
            assert (plan.totals.benefit, plan.gap) == (pytest.approx(best), 0)
            assert sum(row["benefit"] for row in plan) == pytest.approx(best)


def test_a_renewed_asset_wears_again_and_the_life_left_is_counted(network):
    with rank(network([asset("X", "E")]), parameters=STAYS, as_of=TODAY) as ranking:
        plan = make_plan(ranking, [0, "200k", 0], years=6, pay_inspections=False)
        assert jobs_of(plan) == [("X", "renew", 2)]
        renewed = [1e6 * chances("A", age) @ RATES for age in range(5)]
        assert [year.risk for year in plan.years] == pytest.approx([20_000, 20_000, *renewed])
        assert plan.years[6].planned.grades == pytest.approx(chances("A", 4))
        saved = 20_000 - np.array(
            [*renewed, *[1e6 * chances("A", 5) @ RATES] * 55]
        )  # then no newer than a renewal in year 1
        assert plan.totals.benefit == pytest.approx(saved @ 1.035 ** -np.arange(1, 61))


def test_work_is_offered_once_an_asset_is_likely_to_need_it(network):
    year = 1 + next(years for years in range(30) if chances("C", years)[3:].sum() > 0.5)
    database = network([asset("fair", "C", criticality=4), asset("sound", "A", criticality=4)])
    with rank(database, parameters=STAYS, as_of=TODAY) as ranking:
        major = [job for job in jobs_of(make_plan(ranking, "1m", years=10)) if job[1] != "maintain"]
        assert [job[:2] for job in major] == [("fair", "refurbish")]
        assert year <= major[0][2]
        assert all(job[1] == "maintain" for job in jobs_of(make_plan(ranking, "1m", years=year - 1)))


def test_a_treatment_helps_only_for_its_life_and_can_be_done_again(network, write):
    ruleset = write("short.yaml", BARE.replace("life: 20", "life: 3"))
    with rank(network([priced("X", 100)]), ruleset) as ranking:
        assert [year.risk for year in make_plan(ranking, [10, 0], years=5).years] == [100, 0, 0, 0, 100, 100]
        assert [job[2] for job in jobs_of(make_plan(ranking, 10, years=7))] == [1, 4, 7]


def test_with_money_to_spare_work_that_is_on_offer_is_not_put_off(network):
    rows = [asset(at, "D", criticality=3 + at % 2, length=50 + 20 * at) for at in range(4)]
    rows.append(asset(4, "D", criticality=4, drainage="poor"))  # a drain would do for a while
    with rank(network([*rows, asset("wet", "B", drainage="failed")]), parameters=STAYS, as_of=TODAY) as ranking:
        first = {name: job for name, *job in reversed(jobs_of(make_plan(ranking, "10m", years=8)))}
        assert first == {**dict.fromkeys("01234", ["refurbish", 1]), "wet": ["drain", 1]}  # noqa: RUF024


def test_a_floor_needs_work_for_every_year(network, write):
    rows = [priced(name, 100, route="North") for name in "ab"]
    with rank(network(rows), write("bare.yaml", BARE)) as ranking:
        assert sorted(job[2] for job in jobs_of(make_plan(ranking, 50, years=2, floors={"North": 10}))) == [1, 2]
        with pytest.raises(InputError, match=r"North comes to 30 over the 3 years, but all the work .* costs 20\."):
            make_plan(ranking, 50, years=3, floors={"North": 10})
        with pytest.raises(InputError, match=r"North comes to 15 .* costs 20\. But no set of whole treatments"):
            make_plan(ranking, 50, years=3, floors={"North": 5})


def test_changes_other_than_the_grade_end_with_the_life(network):
    settings = STAYS | {"refurbish_life": 2}
    with rank(
        network([asset("X", "D", drainage="poor", committed="refurbish")]), parameters=settings, as_of=TODAY
    ) as ranking:
        plan = make_plan(ranking, ["60k", 0], years=4, pay_inspections=False)
        assert jobs_of(plan) == [("X", "refurbish", 1)]
        expected = [factor * 1e6 * chances("B", age) @ RATES for age, factor in enumerate([1, 1, 2, 2])]
        assert [year.risk for year in plan.years[1:]] == pytest.approx(expected)


def test_a_drain_gets_credit_for_lower_pore_pressure(network):
    slope = {"asset_type": "soil_cutting", "angle": 30, "height": 8, "cohesion": 6, "friction_angle": 28}
    wet, dry = {"drainage": "failed", "ru": 0.35, "committed": "drain"}, {"drainage": "good", "ru": 0.1}
    with rank(network([asset("wet", "B", **slope, **wet), asset("dry", "B", **slope, **dry)]), as_of=TODAY) as ranking:
        risks = {row["asset_id"]: row["risk"] for row in ranking}
        (drained,) = (row for row in make_plan(ranking, "20k") if row["asset_id"] == "wet")
        assert drained["risk_after"] == pytest.approx(risks["dry"])
        assert risks["dry"] < risks["wet"] / 4  # the factor for failed drainage alone


def test_obligations_come_as_early_as_money_allows(network):
    rows = [asset(f"E{at}", "E", consequence=100 * at) for at in (1, 2, 3)]
    rows += [asset("promised", "A", committed="renew"), asset("good value", "D", consequence=1e9)]
    with rank(network(rows), as_of=TODAY) as ranking:
        plan = make_plan(ranking, ["200k", "410k", "100k", "200k"], pay_inspections=False)
        major = {name: year for name, treatment, year in jobs_of(plan) if treatment != "maintain"}
        assert major == {"promised": 1, "E3": 2, "E2": 2, "good value": 3, "E1": 4}
        assert ([year.obligations for year in plan.years], plan.totals.breaches) == ([0, 1, 2, 0, 1], 0)


def test_a_floor_may_put_an_obligation_off_but_never_makes_it_a_breach(network):
    rows = [asset(f"E{at}", "E", route="North") for at in (1, 2)]
    rows += [asset(f"D{at}", "D", route="South") for at in (1, 2)]
    with rank(network(rows), as_of=TODAY) as ranking:
        plan = make_plan(ranking, "400k", years=2, floors={"South": "60k"})
        assert ([year.obligations for year in plan.years], plan.floors_first) == ([0, 1, 1], True)
        assert [limit.spent >= 60_000 for limit in plan.limits] == [True, True]
        with pytest.raises(InputError, match="mandatory work, which comes first"):
            make_plan(ranking, "250k", years=2, floors={"South": "60k"})


def test_a_floors_money_goes_first_to_its_own_routes_obligations(network):
    rows = [asset(f"E{at}", "E", route="North", consequence=1e8) for at in (1, 2, 3)]
    rows += [asset("own", "E", route="South", length=30), *(asset(f"D{at}", "D", route="South") for at in (1, 2))]
    with rank(network(rows), as_of=TODAY) as ranking:
        plan = make_plan(ranking, "470k", years=2, floors={"South": "60k"}, pay_inspections=False)
        assert ("own", "renew", 1) in jobs_of(plan)
        assert [year.obligations for year in plan.years] == [0, 3, 1]


def test_more_is_kept_for_a_floor_that_whole_jobs_overshoot(network):
    rows = [asset(f"E{at}", "E", route="North", length=5) for at in range(12)]
    rows += [asset(f"D{at}", "D", route="South") for at in (1, 2, 3)]
    with rank(network(rows), as_of=TODAY) as ranking:
        plan = make_plan(ranking, "110k", years=3, floors={"South": "45k"}, pay_inspections=False)
        assert (min(limit.spent for limit in plan.limits), plan.totals.breaches) == (60_000, 0)


@pytest.mark.parametrize("typed", ["0.4", "40"])
def test_a_share_with_no_percent_sign_is_not_taken_as_a_sum(network, write, typed):
    ranking = rank(network([priced("X", 100, route="North")]), write("bare.yaml", BARE))
    with ranking, pytest.raises(InputError, match="write 40%"):
        make_plan(ranking, "1m", caps={"North": typed})


def test_a_plan_that_pays_for_no_inspections_says_what_they_cost(run, network, tmp_path):
    rows = [asset("renewed", "E"), asset("overdue", "B", inspected_on="2015-01-01"), asset("just seen", "A")]
    result = run("plan", network(rows), "--budget", "200k", "--as-of", TODAY, "--inspections", tmp_path / "due.csv")
    assert "Needed besides this budget: 1,000 for the inspections" in result.out
    assert [row["asset_id"] for row in read(tmp_path / "due.csv")] == ["renewed", "overdue"]


def test_inspections_fall_due_by_grade_and_wait_only_for_obligations(network):
    rows = [
        asset("renewed", "E"),
        asset("overdue", "B", inspected_on="2015-01-01", criticality=1),
        asset("due later", "A", inspected_on="2017-12-01"),
        asset("never seen", "", inspected_on="", height=""),
    ]
    with rank(network(rows), parameters=dict.fromkeys(STAYS, 1000), as_of=TODAY) as ranking:
        plan = make_plan(ranking, "300k", years=7)
        assert [(row["asset_id"], row["year"]) for row in plan.inspections] == [
            ("renewed", 1), ("overdue", 1), ("never seen", 1), ("due later", 3), ("never seen", 4), ("overdue", 6),
            ("never seen", 7),
        ]  # fmt: skip
        assert [year.spent for year in plan.years] == [0, 201_500, 0, 500, 500, 0, 500, 500]
        tight = make_plan(ranking, ["200.5k", "300k"], years=2)
        assert [(year.inspections, year.inspections_waiting) for year in tight.years[1:]] == [(500, 2), (1000, 0)]


def test_investigations_and_frequent_inspections_come_before_optional_work(network, write):
    checks = "inspection_price: 1, inspection_interval: 0.5, investigation_price: survey"
    ruleset = write("checked.yaml", BARE.replace("loss}", f"loss, {checks}}}"))
    with rank(network([priced("doubtful", 100, survey=6), priced("known", 50, survey=0)]), ruleset) as ranking:
        plan = make_plan(ranking, 15, years=3)
        assert [(row["asset_id"], row["kind"], row["visits"]) for row in plan.inspections if row["year"] == 1] == [
            ("doubtful", "inspection", 2), ("doubtful", "investigation", 1), ("known", "inspection", 2),
        ]  # fmt: skip
        assert jobs_of(plan) == [("doubtful", "fix", 2), ("known", "fix", 3)]
        assert [year.spent for year in plan.years] == [0, 10, 14, 14]


def test_schemes_go_by_route_side_and_chainage_or_else_by_position(network, write):
    def along(name, start, end, route="North", side="left"):
        return priced(name, 100, route=route, side=side, chainage_start=start, chainage_end=end)

    def at(name, metres_north):
        return priced(name, 100, route="South", latitude=52 + metres_north / 111_195, longitude=-1)

    rows = [
        along("a", 0, 900), along("b", 100, 150, side="L"), along("c", 1000, 1100), along("far", 1201, 1300),
        along("opposite", 0, 900, side="right"), along("elsewhere", 0, 900, route="East"),
        at("p", 0), at("q", 95), at("r", 190), at("apart", 295), priced("nowhere", 100), priced("nor this", 100),
    ]  # fmt: skip
    with rank(network(rows), write("bare.yaml", BARE)) as ranking:
        plan = make_plan(ranking, 1000)
        first, second = plan.largest_schemes()
        assert (first["assets"], first["chainage_start"], first["chainage_end"], first["cost"]) == (
            "a, b, c",
            0,
            1100,
            30,
        )
        assert second["assets"] == "p, q, r"
        assert len(plan.schemes.rows()) == len({row["scheme"] for row in plan}) == 8


@pytest.mark.parametrize(("second", "together"), [(98, True), (10, False)])
def test_neighbours_share_a_year_only_where_that_loses_little(network, write, second, together):
    places = {"a": (100, 0), "b": (99, 5000), "a next": (second, 50), "c": (second - 1, 9000)}
    rows = [priced(name, loss, route="N", chainage_start=at, chainage_end=at) for name, (loss, at) in places.items()]
    with rank(network(rows), write("bare.yaml", BARE)) as ranking:
        plan, apart = make_plan(ranking, 20, years=2), make_plan(ranking, 20, years=2, scheme_loss=0)
        years = {name: year for name, _, year in jobs_of(plan)}
        assert (years["a"] == years["a next"], len(years), apart.scheme_totals.shared) == (together, 4, 0)
        assert plan.scheme_totals.loss == pytest.approx(apart.totals.benefit - plan.totals.benefit)
        assert plan.scheme_totals.fewer == together


def test_the_budget_that_holds_the_risk_is_the_least(network):
    rows = [asset(at, "BCDD"[at % 4], length=40 + 7 * at, criticality=3 + at % 2) for at in range(12)]
    with rank(network(rows), parameters=STAYS, as_of=TODAY) as ranking:
        plan = make_plan(ranking, years=4, hold_risk=True)
        (budget,) = set(plan.budgets)
        assert max(year.risk for year in plan.years) == plan.total_risk < plan.years[-1].doing_nothing.risk
        assert jobs_of(make_plan(ranking, budget, years=4)) == jobs_of(plan)
        assert max(year.risk for year in make_plan(ranking, 0.98 * budget, years=4).years) > plan.total_risk


def test_holding_the_risk_may_need_nothing_or_be_impossible(network, write):
    with rank(network([priced("X", 100)]), write("bare.yaml", BARE)) as ranking:
        assert make_plan(ranking, years=3, hold_risk=True).budgets == [0, 0, 0]
    with rank(network([asset("X", "A")]), as_of=TODAY) as ranking, pytest.raises(InputError, match="No budget holds"):
        make_plan(ranking, years=3, hold_risk=True)


def test_the_demo_keeps_every_limit_in_every_year(run, demo, tmp_path):
    files = {name: tmp_path / f"{name}.csv" for name in ("output", "yearly", "schemes", "inspections")}
    options = [word for name, path in files.items() for word in (f"--{name}", path)]
    limits = "--cap", "Main Line=45%", "--floor", "Moor Line=100k", "--set", "currency=£"
    result = run("plan", demo, "--years", 3, "--budget", "4m", "--budget", "3m", *limits, *options)
    assert result.code == 0, result.err
    assert "plan for £10,000,000 over 3 years" in result.out
    assert max(map(len, result.out.splitlines())) <= 80
    works, (today, *years), schemes, visits = map(read, files.values())

    def spent(rows, year, route=None):
        return math.fsum(float(r["cost"]) for r in rows if r["year"] == year["year"] and route in (None, r["route"]))

    assert [float(year["budget"]) for year in years] == [4e6, 3e6, 3e6]
    for year in years:
        assert spent(works, year) + spent(visits, year) == float(year["spent"]) <= float(year["budget"])
        assert spent(works, year, "Main Line") <= 0.45 * float(year["budget"])
        assert spent(works, year, "Moor Line") >= 100_000
        assert spent(schemes, year) == pytest.approx(spent(works, year))
    assert Counter(row["scheme"] for row in works) == {row["scheme"]: int(row["jobs"]) for row in schemes}
    with forecast(demo, years=3) as outlook:
        expected = outlook.network.expected.risk
    assert [float(year["risk_doing_nothing"]) for year in (today, *years)] == pytest.approx(expected)


def test_a_network_that_is_read_in_blocks_gets_the_same_plan_and_forecast(network, monkeypatch):
    rows = [asset(at, "CDEB"[at % 4], length=40 + 7 * at, drainage="poor" if at % 3 else "good") for at in range(9)]
    rows.append({"asset_id": "unassessed", "asset_type": "dam"})

    def results():
        plan, outlook = make_plan(ranking, "150k", years=6), forecast_ranking(ranking, 6)
        return [*plan, *plan.yearly, *plan.inspections, *plan.breach_rows, *outlook, *outlook.yearly]

    with rank(network(rows), parameters=STAYS, as_of=TODAY) as ranking:
        whole = results()
        for module in ("planning.survey", "forecasting.forecast"):
            monkeypatch.setattr(f"geodecide.{module}.MOST_IN_A_BLOCK", 5)
        assert results() == [pytest.approx(row) for row in whole]
