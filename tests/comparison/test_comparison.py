import csv
import io
import json

import pytest

import geodecide
from geodecide.comparison.changes import compare
from geodecide.formats.writing.export import FORMATS


def asset(asset_id, grade, loss, **more):
    return {"asset_id": asset_id, "asset_type": "rock_cutting", "grade": grade, "consequence": loss, **more}


RULES = """
name: rates
parameters: {currency: £}
rules:
  ranked_grade: grade
  condition_factor: {cases: [{when: drainage IS NULL, then: 1}, {else: 4}]}
  _rate: {table: {key: grade, values: {A: 0.0002, B: 0.0006, C: 0.002, D: 0.006, E: 0.02}}}
  annual_probability: _rate * condition_factor
  consequence: asset.consequence
  risk: annual_probability * consequence
  stale: inspected_on < as_of
  per_metre: risk / height
"""
# The risks are worked by hand from those rates.
BEFORE = [
    asset("repaired", "E", 1e6),  # 20,000
    asset("=steady", "D", 2e6),  # 12,000
    asset("007", "D", 1e6),  # 6,000
    asset("sold", "C", 2e6),  # 4,000
    asset("worse", "C", 1.5e6),  # 3,000
    asset("lost", "C", 1e6),  # 2,000
    asset("wet", "A", 1e6),  # 200
    asset("graded", "", 1e6),
]
AFTER = [
    asset("worse", "E", 1.5e6),  # 30,000
    asset("=steady", "D", 2e6),
    asset("007", "D", 1e6),
    asset("wet", "A", 1e6, drainage="failed"),  # 800
    asset("graded", "B", 1e6),  # 600
    asset("built", "A", 2e6),  # 400
    asset("repaired", "A", 1e6),  # 200
    asset("lost", "", 1e6),
]


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    """A folder of rankings: `before` in every format, `after`, `passed` by a new asset, and `matrix`."""
    folder = tmp_path_factory.mktemp("exports")
    rules = folder / "rates.yaml"
    rules.write_text(RULES, encoding="utf-8")
    jobs = {
        "before": (BEFORE, rules, FORMATS),
        "after": (AFTER, rules, [".xlsx"]),
        "passed": ([*BEFORE, asset("huge", "E", 1e9)], rules, [".csv"]),
        "matrix": (BEFORE, "matrix", [".csv"]),
    }
    for name, (rows, ruleset, endings) in jobs.items():
        common = {"height": 7 / 3, "inspected_on": "2019-02-03", "latitude": 52.125, "longitude": 1}
        register = folder / f"{name}-register.json"
        register.write_text(json.dumps([row | common for row in rows]))
        geodecide.import_files(register.with_suffix(".duckdb"), register)
        with geodecide.rank(register.with_suffix(".duckdb"), ruleset, as_of="2025-03-04") as ranking:
            for ending in endings:
                ranking.write(folder / f"{name}{ending}")
    return folder


def by_id(*files, **options):
    with compare(*files, **options) as comparison:
        return {row["asset_id"]: row for row in comparison.rows()}


def test_each_kind_of_change_and_the_totals(exports):
    with compare(exports / "before.csv", exports / "after.xlsx", top=2) as comparison:
        rows = {row["asset_id"]: row for row in comparison.rows()}
        totals, moves = comparison.totals(), comparison.moves(5)
    assert [(name, row["change"], row["top"]) for name, row in rows.items()] == [
        ("worse", "up", "entered"),
        ("=steady", "unchanged", "stayed"),
        ("007", "unchanged", None),
        ("wet", "up", None),
        ("graded", "newly ranked", None),
        ("built", "new", None),
        ("repaired", "down", "left"),
        ("sold", "removed", None),
        ("lost", "no longer ranked", None),
    ]
    assert rows["worse"]["places_up"] == 4
    assert rows["worse"]["changed_values"].startswith("annual_probability 0.002 to 0.02; ranked_grade C to E")
    assert [(row["asset_id"], "condition_factor 1 to 4" in row["changed_values"]) for row in moves] == [("wet", True)]
    assert {name: (assets, round(risk)) for name, (assets, risk) in totals.items()} == {
        "risk rose": (2, 27_600),
        "risk fell": (1, -19_800),
        "unchanged": (2, 0),
        "new": (1, 400),
        "removed": (1, -4000),
        "newly ranked": (1, 600),
        "no longer ranked": (1, -2000),
    }
    assert (comparison.before.risk, comparison.after.risk) == pytest.approx((47_200, 50_000))


def test_the_terminal_says_who_moved_and_why(exports, run, tmp_path):
    files = exports / "before.csv", exports / "after.xlsx"
    result = run("compare", *files, "--top", 2, "-o", tmp_path / "moves.csv")
    assert (result.code, result.err) == (0, "")
    entered, left = result.out.split("Entered the top 2")[1].split("Left the top 2")
    assert "ranked_grade C to E" in entered
    assert "ranked_grade E to A" in left
    assert "Total risk £47.2k to £50.0k (+£2.80k, +5.9%)" in result.out
    assert "unknown, not gone" in result.out
    assert (tmp_path / "moves.csv").read_text().startswith("asset_id,change,top,places_up,")


def test_stdout_holds_only_rows(write, run):
    files = write("a.csv", "rank,asset_id,risk\n1,a,5\n"), write("b.csv", "rank,asset_id,risk\n1,b,5\n")
    result = run("compare", *files, "-o", "-")
    assert [row["change"] for row in csv.DictReader(io.StringIO(result.out))] == ["new", "removed"]
    assert "no asset in common" in result.err


def test_an_asset_that_was_only_passed_is_displaced(exports):
    rows = by_id(exports / "before.csv", exports / "passed.csv")
    assert (rows["007"]["change"], rows["007"]["places_up"], rows["007"]["changed_values"]) == (
        "displaced",
        -1,
        None,
    )


@pytest.mark.parametrize("ending", [ending for ending in FORMATS if ending != ".csv"])
def test_every_format_holds_the_same_ranking(exports, ending):
    with compare(exports / "before.csv", exports / f"before{ending}") as comparison:
        assert comparison.remarks == []
        assert comparison.totals() == {"unchanged": (len(BEFORE), 0)}
        assert {row["changed_values"] for row in comparison.rows()} == {None}


def test_a_trip_through_a_german_spreadsheet_changes_nothing(exports, write):
    original = exports / "before.csv"
    header, *rows = csv.reader(io.StringIO(original.read_text("utf-8")))

    def saved(cell):
        if cell[:1].isdigit() and "." in cell:
            return f"{float(cell):.10g}".replace(".", ",")
        return {"true": "WAHR", "false": "FALSCH", "2025-03-04": "04.03.2025"}.get(cell, cell)

    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(
        [["Rangliste"], [], header, *sorted(map(list, (map(saved, r) for r in rows)))[::-1]]
    )
    with compare(original, write("b.csv", text.getvalue(), "cp1252")) as comparison:
        assert all("was read as" in remark for remark in comparison.remarks)
        assert {(row["change"], row["changed_values"]) for row in comparison.rows()} == {("unchanged", None)}
        assert comparison.totals() == {"unchanged": (len(rows), 0)}


def test_scores_are_not_added_to_losses(exports, run, tmp_path):
    files = exports / "before.csv", exports / "matrix.csv"
    result = run("compare", *files, "-o", tmp_path / "moves.json")
    assert {row["risk_change"] for row in json.loads((tmp_path / "moves.json").read_text())} == {None}
    assert "only the ranks compare" in result.out
    assert "Total risk" not in result.out


def test_sums_in_two_currencies_are_not_subtracted(exports, write, run):
    euros = write("euros.csv", (exports / "before.csv").read_text("utf-8").replace("£", "EUR"))
    assert "different currencies" in run("compare", exports / "before.csv", euros).out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",007,", ",sold,", "duplicate id 'sold'"),
        (",6000.0,", ",#REF!,", "'#REF!' is not a number"),
        (",6000.0,", ",,", "both a rank and a risk"),
    ],
)
def test_an_edit_to_an_export_is_checked_like_any_file(exports, write, run, old, new, message):
    edited = write("edited [1].csv", (exports / "before.csv").read_text("utf-8").replace(old, new))
    assert message in run("compare", exports / "before.csv", edited).err


@pytest.mark.parametrize("order", [1, -1])
def test_ids_that_a_spreadsheet_took_for_numbers_are_matched_where_they_can_be(write, order):
    files = (
        write("a.csv", "rank,asset_id,risk\n1,007,5\n2,08,4\n3,008,3\n"),
        write("b.csv", "rank,asset_id,risk\n1,7,5\n2,8,4\n"),
    )
    with compare(*files[::order]) as comparison:
        assert {row["asset_id"] for row in comparison.rows() if row["change"] == "unchanged"} == {"007"}
        assert len(comparison.rows()) == 4
        assert "'7' is taken to be '007'" in comparison.remarks[0] and "for numbers" in comparison.remarks[1]


def test_scores_by_different_rules_are_not_subtracted(write):
    header = "rank,asset_id,risk,annual_probability,fingerprint\n"
    first, same, other = (
        write(f"{at}.csv", f"{header}1,a,{risk},,{rules}\n") for at, (risk, rules) in enumerate(["5x", "7x", "7y"])
    )
    for later, change in ((same, 2), (other, None)):
        with compare(first, later) as comparison:
            assert comparison.rows()[0]["risk_change"] == change


def test_the_stated_decimal_mark_is_for_the_file_that_needs_it(write, run):
    files = (
        write("a.csv", "rank,asset_id,risk\n1,a,1.234\n"),
        write("b.csv", "rank;asset_id;risk\n1;a;1,234\n"),
    )
    assert "--decimal" in run("compare", *files).err
    assert by_id(*files, decimal="comma")["a"]["risk_change"] == 0


def test_an_empty_ranking_compares(write):
    rows = by_id(write("a.csv", "rank,asset_id,risk\n"), write("b.csv", "rank,asset_id,risk\n1,a,5\n"))
    assert (rows["a"]["change"], rows["a"]["risk_change"]) == ("new", 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("asset_id,treatment,cost,risk\na,drain,1,2\n", "is not a ranking"),
        ("rank,asset_id,risk\n1,a,5\n2,a,4\n", "line 3, column 'asset_id': duplicate id 'a'"),
        ("rank,asset_id,risk\n1,a,#REF!\n", "line 2, column 'risk': '#REF!' is not a number"),
        ("rank,asset_id,risk\n1,a,5\n,Total,5\n", "line 3"),
        ("", "is empty"),
    ],
)
def test_a_file_that_is_no_ranking_is_refused(write, run, text, message):
    result = run("compare", write("a.csv", "rank,asset_id,risk\n1,a,5\n"), write("b.csv", text))
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_an_input_is_never_written_over(write, run):
    first = write("a.csv", text := "rank,asset_id,risk\n1,a,5\n")
    assert run("compare", first, first, "-o", first).code == 2
    assert first.read_text() == text
