"""`plan` as a user runs it."""

import csv
import io
import itertools
import json
import math

import numpy as np
import pytest

from geodecide import rank
from geodecide.contract.errors import InputError
from geodecide.planning import make_plan, parse_budget
from geodecide.planning.discounting import years_of_benefit

AS_OF = ("--as-of", "2025-06-01")
BARE = """
name: bare
rules: {risk: loss}
treatments:
  fix: {cost: price, risk_after: 0}
"""


@pytest.fixture
def planned(run, tmp_path):
    """The funded rows by asset id, the breaches' reasons by asset id, and the output as one line."""

    def planned(database, budget, *options):
        funded, breaches = tmp_path / "plan.json", tmp_path / "breaches.json"
        result = run("plan", database, "--budget", budget, *AS_OF, *options, "-o", funded, "--breaches", breaches)
        assert result.code == 0, result.err
        assert max(map(len, result.out.splitlines())) <= 80
        return (
            {row["asset_id"]: row for row in json.loads(funded.read_bytes())},
            {row["asset_id"]: row["why_not"] for row in json.loads(breaches.read_bytes())},
            " ".join(result.out.split()),
        )

    return planned


@pytest.fixture
def priced(network, write):
    """Five assets on two routes and one on none, with a ruleset that has only risk and one treatment."""
    assets = [("N1", 100, 60), ("N2", 90, 30), ("N3", 80, 30), ("S1", 20, 30), ("S2", 5, 20), ("X", 1, 500)]
    routes = {"N": "North", "S": "South", "X": ""}
    rows = [
        {"asset_id": name, "asset_type": "embankment", "route": routes[name[0]], "loss": loss, "price": price}
        for name, loss, price in assets
    ]
    return network(rows), "--ruleset", write("bare.yaml", BARE)


def asset(asset_id, grade, **columns):
    plain = {"asset_type": "rock_cutting", "criticality": 3, "length": 100, "height": 5}
    return {"asset_id": asset_id, "grade": grade, **plain, **columns}


def treatments(funded):
    return {name: row["treatment"] for name, row in funded.items()}


@pytest.mark.parametrize(
    ("typed", "amount"),
    [("2500000", 2.5e6), ("2.5m", 2.5e6), ("800k", 8e5), (" £2,500,000 ", 2.5e6), ("4.1M", 4_100_000),
     ("1.2bn", 1.2e9), ("2.5e6", 2.5e6), ("0", 0), (1234.5, 1234.5)],
)  # fmt: skip
def test_budgets(typed, amount):
    assert parse_budget(typed) == amount


@pytest.mark.parametrize("typed", ["", "lots", "-5", "nan", "inf", "2,5m", "2,500m", "1,00", "5%", "1e99", "2mm"])
def test_doubtful_budgets_are_refused(typed):
    with pytest.raises(InputError, match="--budget"):
        parse_budget(typed)


def test_discounting_is_the_sum_of_each_year():
    years = years_of_benefit(np.array([1.0, 20, 60]), 0.035)
    assert years[0] == 1
    assert years == pytest.approx([sum(1.035**-year for year in range(life)) for life in (1, 20, 60)])
    assert years_of_benefit(np.array([20.0]), 0) == 20


def test_a_bare_ruleset_equals_brute_force(network, write):
    rng = np.random.default_rng(1)
    loss, price = rng.uniform(1, 100, 7).round(2), rng.uniform(1, 100, 7).round(2)
    rows = [{"asset_id": at, "asset_type": "dam", "loss": loss[at], "price": price[at]} for at in range(7)]
    ruleset = write("two.yaml", BARE + "  patch: {when: loss > 30, cost: price / 4, risk_after: risk * 0.6}")
    options = [[(0, 0), (p, r)] + [(p / 4, 0.4 * r)] * int(r > 30) for r, p in zip(loss, price, strict=True)]
    plans = np.array(list(itertools.product(*options))).sum(axis=1)
    with rank(network(rows), ruleset) as ranking:
        for budget in (0, 20, 75, 160, 1000):
            plan = make_plan(ranking, budget)
            best = plans[plans[:, 0] <= budget, 1].max()
            assert sum(row["risk"] - row["risk_after"] for row in plan.rows()) == pytest.approx(best)
            assert (plan.totals.benefit, plan.gap) == (pytest.approx(best), 0)
            assert math.fsum(row["cost"] for row in plan.rows()) == plan.totals.cost <= budget
            for point in plan.curve:
                assert point.benefit == pytest.approx(plans[plans[:, 0] <= point.budget, 1].max(), rel=5e-3)


def test_the_output_reports_the_plan(planned, priced):
    funded, _, printed = planned(priced[0], 60, *priced[1:])
    assert list(funded) == ["N2", "N3"]
    assert "Funded: 2 assets for 60, leaving 0 Risk removed: 170 a year, 57.4% of 296" in printed
    assert "Gain over fixing the worst first: +70.0%" in printed  # N1 alone removes 100
    assert "Proven gap to the optimum: 0%" in printed
    assert "1 N1 100 60 100 other work comes first" in printed
    assert "6 X 1 500 1 over the budget" in printed
    assert "120 270 91.2%" in printed  # twice the budget buys N1 too


def test_stdout_holds_only_the_rows(run, priced):
    result = run("plan", priced[0], "--budget", 60, *priced[1:], "-o", "-")
    header, *rows = csv.reader(io.StringIO(result.out))
    assert header[:5] == ["asset_id", "treatment", "cost", "risk", "risk_after"]
    assert [row[:5] for row in rows] == [
        ["N2", "fix", "30.0", "90.0", "0.0"],
        ["N3", "fix", "30.0", "80.0", "0.0"],
    ]
    assert "Risk removed: 170" in result.err


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        (["--cap", "North=30"], ["N2", "S1", "S2"]),
        (["--cap", "north=50%"], ["N2", "S1", "S2"]),
        (["--floor", "South=25"], ["N2", "N3", "S1"]),
        (["--cap", "*=25", "--cap", "North=60"], ["N2", "N3", "S2"]),
        (["--floor", "South=20", "--cap", "South=20"], ["N2", "N3", "S2"]),
    ],
)
def test_caps_and_floors(planned, priced, limits, expected):
    assert list(planned(priced[0], 90, *priced[1:], *limits)[0]) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            ["--floor", "South=40", "--cap", "South=30"],
            "cannot all be met: the floor of 40 on South is above",
        ),
        (["--floor", "South=51"], "cannot all be met: the floor on South is 51, but all the work"),
        (["--floor", "South=50", "--floor", "North=60"], "cannot all be met: the floors add up to 110"),
        (["--floor", "North=40", "--cap", "North=50"], "cannot all be met: no set of whole treatments"),
        (["--cap", "Nrth=5"], "North"),
        (["--cap", "North"], "NAME=VALUE"),
        (["--floor", "North=some"], "--floor North takes a sum"),
        (["--discount-rate", "3.5"], "0.035 or 3.5%"),
        (["--years", "31"], "from 1 to 30"),
        (["--years", "0"], "from 1 to 30"),
        (["--years", "1", "--budget", "5"], "given 2 times"),
        (["--years", "2", "--hold-risk"], "not both"),
        (["--scheme-loss", "5"], "--scheme-loss takes"),
    ],
)
def test_what_cannot_be_done_is_said_and_nothing_is_written(run, priced, tmp_path, options, message):
    result = run("plan", priced[0], "--budget", 90, *priced[1:], *options, "-o", tmp_path / "plan.csv")
    assert (result.code, (tmp_path / "plan.csv").exists()) == (2, False)
    assert message in result.err


def test_the_discount_rate_decides_between_soon_and_long(planned, network, write):
    database = network([{"asset_id": "A", "asset_type": "dam", "loss": 100, "price": 1}])
    rules = BARE + "  slow: {cost: price, risk_after: 97, life: 100}\n"  # 3 a year is worth 86 at 3.5%
    bare, own = write("bare.yaml", rules), write("own.yaml", rules + "parameters: {discount_rate: 0.01}")
    assert planned(database, 1, "--ruleset", bare)[0]["A"]["benefit"] == 100
    assert planned(database, 1, "--ruleset", bare, "--discount-rate", "0%")[0]["A"]["benefit"] == 300
    assert treatments(planned(database, 1, "--ruleset", own)[0]) == {"A": "slow"}
    assert treatments(planned(database, 1, "--ruleset", own, "--set", "discount_rate=0.2")[0]) == {"A": "fix"}


def test_unsound_values_are_never_funded_and_are_counted(planned, network, write):
    sound = {"asset_type": "dam", "loss": 10, "price": 1, "remains": 2, "years": 1, "width": 1}
    changes = {
        "sound": {}, "free": {"price": 0}, "useless": {"remains": 10}, "no cost": {"price": ""},
        "refund": {"price": -5}, "harmful": {"remains": 11}, "magic": {"remains": -1},
        "no effect": {"remains": ""}, "no life": {"years": 0}, "no width": {"width": ""},
        "no risk": {"loss": ""},
    }  # fmt: skip
    database = network([{"asset_id": name, **sound, **change} for name, change in changes.items()])
    rules = BARE.replace("risk_after: 0", "risk_after: remains, life: years, when: width > 0")
    funded, _, printed = planned(database, 100, "--ruleset", write("odd.yaml", rules))
    assert set(funded) == {"sound", "free"}
    for sentence in (
        "`cost` is unknown or negative: 2 assets", "`risk_after` is unknown or negative: 2 assets",
        "above the risk: 1 asset, such as harmful", "`life` is unknown or not above zero: 1 asset",
        "`when` is unknown: 1 asset", "1 unassessed asset",
    ):  # fmt: skip
        assert sentence in printed


def test_committed_then_mandatory_then_the_rest(planned, network):
    database = network(
        [
            asset("good value", "D", consequence=1e9),  # 60,000 to refurbish
            asset("grade E", "E", consequence=100),  # 200,000 to renew
            asset("signed", "A", committed="Refurbish"),  # 60,000
            asset("dropped", "A", committed="no"),
        ]
    )
    funded, breaches, _ = planned(database, "320k")
    assert treatments(funded) == {"good value": "refurbish", "grade E": "renew", "signed": "refurbish"}
    assert (funded["signed"]["obligation"], breaches) == ("committed", {})
    assert set(planned(database, "260k")[0]) == {"grade E", "signed"}
    funded, breaches, printed = planned(database, "200k")
    assert (set(funded), breaches) == ({"signed", "good value"}, {"grade E": "over the budget"})
    assert "Breach: 1 committed or mandatory asset not funded" in printed


def test_each_breach_has_its_reason(planned, network):
    database = network(
        [
            asset("capped", "E", route="North"),
            asset("misspelt", "C", committed="renw"),
            asset("ungraded", "", committed="yes"),
            asset("agreed", "D", committed="yes"),
            asset("overridden", "D", override_priority="P1"),
            asset("lapsed", "A", override_priority="P1", override_until="2025-01-01"),
        ]
    )
    funded, breaches, _ = planned(database, "1m", "--cap", "North=100k")
    assert treatments(funded) == {"agreed": "refurbish", "overridden": "refurbish"}
    assert breaches == {
        "capped": "over the route's cap",
        "misspelt": "no treatment is called renw",
        "ungraded": "not ranked",
    }


def test_a_ruleset_may_declare_committed_as_boolean(planned, network, write):
    database = network([asset("agreed", "A", committed="yes"), asset("other", "A", committed="no")])
    child = write("child.yaml", "name: child\nextends: default\ninputs: {committed: boolean}")
    assert treatments(planned(database, "1m", "--ruleset", child)[0]) == {"agreed": "maintain"}


def test_a_floor_cannot_take_mandatory_money(run, network):
    database = network([asset("E", "E", route="North"), asset("D", "D", route="South")])
    result = run("plan", database, "--budget", "220k", "--floor", "South=50k")
    assert result.code == 2
    assert "with the committed and mandatory work, which comes first, they need 250,000" in result.err


def test_a_ruleset_with_no_treatments_cannot_plan(run, priced, write):
    result = run("plan", priced[0], "--budget", 90, "--ruleset", write("none.yaml", "name: none\nrules: {risk: loss}"))
    assert (result.code, "has no treatments" in result.err) == (2, True)


def test_only_a_remedy_ends_an_obligation_and_doubt_removes_no_work(planned, network):
    bad = {"asset_type": "embankment", "moving": "yes", "drainage": "failed", "inspected_on": "2024-01-01"}
    cutting = {"asset_type": "soil_cutting", "criticality": 4, "angle": 26, "drainage": "failed"}
    database = network(
        [
            asset("cleared", "E", **bad, treatment="Strimming", completed_on="2025-01-01"),
            asset("renewed", "E", **bad, treatment="renew", completed_on="2025-01-01", committed="renew"),
            asset("priced", "E", cost=1_500_000),
            asset("soil unknown", "D", **cutting),
            asset("soil named", "D", **cutting, soil_type="clay"),
            asset("weak", "D", **cutting, cohesion=2, friction_angle=22, ru=0.4),
        ]
    )
    for years in (1, 4):
        funded, breaches, _ = planned(database, "10m", "--years", years)
        assert (set(funded), breaches) == ({"cleared", "priced", "soil unknown", "soil named", "weak"}, {})
        assert (funded["cleared"]["treatment"], funded["priced"]["cost"]) == ("renew", 1_500_000)


def test_the_shortfall_clears_what_it_says_and_names_what_money_cannot(network):
    database = network(
        [
            *(asset(f"E{metres}", "E", length=metres) for metres in (100, 70, 55, 30)),  # 2,000 a metre
            asset("capped", "E", route="North"),
            asset("misspelt", "C", committed="renw"),
            asset("ungraded", "", committed="yes"),
        ]
    )
    with rank(database, as_of=AS_OF[1]) as ranking:

        def plan(budget, years):
            return make_plan(ranking, budget, years=years, caps={"North": "100k"})

        for years, budget, more in ((1, 150_000, 360_000), (2, 150_000, 110_000)):
            short = plan(budget, years)
            assert short.lasting_breaches == {
                "no treatment is called renw": 1,
                "not ranked": 1,
                "over the route's cap": 1,
            }
            assert short.shortfall == pytest.approx(more, rel=0.02 if years > 1 else 0)
            assert sum(row["money_clears"] for row in short.breach_rows) == short.totals.breaches - 3 > 0
            assert plan(budget + short.shortfall, years).totals.breaches == 3
            assert plan(budget + more - 1, years).totals.breaches > 3


def test_with_money_to_spare_the_plan_is_the_list(planned, network, ranked):
    cases = itertools.product("ABCDE", ("good", "poor", "failed"), ("yes", "no"), (1, 3, 5))
    database = network([asset(at, g, drainage=d, moving=m, criticality=c) for at, (g, d, m, c) in enumerate(cases)])
    works = {"Maintain": "maintain", "Repair": "drain", "Refurbish": "refurbish", "Renew": "renew"}
    listed = {name: row for name, row in ranked(database, *AS_OF).items() if row["action"] != "Monitor"}
    funded = planned(database, "1bn")[0]
    assert {name: (row["treatment"], row["cost"]) for name, row in funded.items()} == {
        name: (works[row["action"].split()[0]], row["cost"]) for name, row in listed.items()
    }
    assert all(0 < row["risk_after"] < row["risk"] == listed[name]["risk"] for name, row in funded.items())


def test_where_narrows_the_plan_even_to_nothing(planned, priced):
    assert list(planned(priced[0], 60, *priced[1:], "--where", "route = 'South'")[0]) == ["S1", "S2"]
    assert planned(priced[0], 60, *priced[1:], "--where", "loss > 1000")[0] == {}


def test_names_stay_text_and_a_ruleset_may_use_the_plans_own(planned, network, write):
    database = network([{"asset_id": "[red]'a", "asset_type": "dam", "route": "O'Hare", "loss": 3, "price": 1}])
    rules = BARE.replace("fix:", '"it\'s \\"Done\\"":').replace("loss}", "loss, held: 1, life: 2, benefit: 7}")
    funded, _, printed = planned(database, 1, "--ruleset", write("odd.yaml", rules), "--cap", "O'Hare=1")
    assert (treatments(funded), funded["[red]'a"]["benefit"]) == ({"[red]'a": 'it\'s "Done"'}, 3)
    assert "[red]'a" in printed
