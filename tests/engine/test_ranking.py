import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import duckdb
import openpyxl
import pytest

import geodecide

EXAMPLES = Path(__file__).parents[2] / "examples"
LEADING = "rank asset_id asset_type status priority risk annual_probability consequence action cost reason notes"
ASSETS = [
    {"id": "b", "type": "embankment", "grade": "C", "route": "North", "latitude": 52, "longitude": -1.5},
    {"id": "=cmd|[/x]", "type": "rock_cutting", "grade": "E", "name": "@SUM(A1)\x1b[2J", "route": "South"},
    {"id": "a", "type": "embankment", "grade": "C", "route": "North"},
    {"id": "small", "type": "embankment", "criticality": 1},
    {"id": "vital", "type": "tunnel", "criticality": 5},
    {"id": "dig", "type": "excavation", "excavation_depth": 35},
]
ORDER = ["=cmd|[/x]", "a", "b", "vital", "small", "dig"]


def test_every_asset_comes_out_with_a_status_and_a_reason(network, ranked):
    rows = ranked(network(ASSETS))
    assert list(rows) == ORDER
    assert [(row["rank"], row["status"]) for row in rows.values()] == [
        (1, "ranked"), (2, "ranked"), (3, "ranked"), (None, "unassessed"), (None, "unassessed"), (None, "advice"),
    ]  # fmt: skip
    assert all(row["reason"] and row["action"] for row in rows.values())
    assert list(rows["a"])[:13] == [*LEADING.split(), "name"]
    assert list(rows["a"])[-3:] == ["as_of", "fingerprint", "revision"]


def test_the_terminal_list(network, run):
    shown = run("rank", network(ASSETS), "--top", 2).out
    assert max(map(len, shown.splitlines())) <= 80
    assert shown.index("=cmd|[/x]") < shown.index("vital") < shown.index("6 assets: 3 ranked, 2 unassessed, 1 advice")
    assert "placeholders" in shown
    assert "\x1b" not in shown + run("explain", network(ASSETS), "=cmd|[/x]").out


def test_the_list_says_where_each_asset_is_and_which_are_tied(network, run, write):
    rules = write("r.yaml", "name: r\nparameters: {currency: EUR}\nrules: {annual_probability: 0.5, risk: height}")
    places = [{"route": "North", "chainage_start": 12_345, "side": "left"}, {"latitude": 52, "longitude": -1.5}]
    heights = {"a": 9, "b": 7, "c": 7, "d": 5, "e": 4, "f": 4, "g": 4}
    rows = [{"id": name, "type": "x", "height": height} for name, height in heights.items()]
    database = network([row | place for row, place in zip(rows, [*places, *[{}] * 5], strict=True)])
    shown = " ".join(run("rank", database, "--ruleset", rules, "--top", 5).out.split())
    assert "1 a North km 12.345 left EUR 9" in shown
    assert "=2 b 52.0000, -1.5000 EUR 7" in shown
    assert "Tied: ranks 2 to 3 and 5 to 7." in shown
    assert "Tied" not in run("rank", database, "--ruleset", rules, "--top", 1).out


def test_a_stretch_of_line_with_the_registers_own_columns(network, run):
    rows = [
        {
            "id": n,
            "type": "x",
            "grade": "C",
            "route": "N",
            "chainage_start": n,
            "chainage_end": n + 90,
            "Owner": f"o{n}",
        }
        for n in (100, 200, 300, 400)
    ]
    stretch = "route = 'N' AND chainage_end > 250 AND chainage_start < 350"
    result = run("rank", network(rows), "--where", stretch, "-o", "-", "--columns", "asset_id,chainage_end,Owner")
    assert result.out.split() == ["asset_id,chainage_end,Owner", "200,290.0,o200", "300,390.0,o300"]


def test_a_later_ruleset_lies_over_an_earlier_one(network, ranked, write):
    rates = write("rates.yaml", "name: rates\nextends: default\nparameters: {rate_c: 0.003}")
    losses = write("losses.yaml", "name: losses\nextends: default\nrules: {consequence: 1000}")
    database = network([{"id": "a", "type": "x", "grade": "C", "length": 100}])
    assert ranked(database, "--ruleset", rates, "--ruleset", losses)["a"]["risk"] == pytest.approx(3)


def test_exports(network, run, tmp_path):
    database = network(ASSETS)
    endings = ("csv", "parquet", "xlsx", "geojson", "json")
    for turn in range(2):
        with geodecide.rank(database, as_of="2026-01-01") as ranking:
            for ending in endings:
                ranking.write(tmp_path / f"{turn}.{ending}")
    for ending in endings:
        assert (tmp_path / f"0.{ending}").read_bytes() == (tmp_path / f"1.{ending}").read_bytes()
    piped = run("rank", database, "--as-of", "2026-01-01", "--top", 1, "-o", "-")
    assert piped.out == (tmp_path / "0.csv").read_bytes().decode()
    assert "placeholders" in piped.err
    rows = list(csv.DictReader(io.StringIO(piped.out)))
    assert (rows[0]["asset_id"], rows[0]["name"][:5], rows[2]["longitude"]) == ("'=cmd|[/x]", "'@SUM", "-1.5")
    cells = openpyxl.load_workbook(tmp_path / "0.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in ORDER]
    assert [row[1] for row in duckdb.connect().read_parquet(str(tmp_path / "0.parquet")).fetchall()] == ORDER
    features = json.loads((tmp_path / "0.geojson").read_bytes())["features"]
    assert [feature["properties"]["asset_id"] for feature in features] == ORDER
    assert [feature["geometry"] for feature in features[1:3]] == [
        None,
        {"type": "Point", "coordinates": [-1.5, 52]},
    ]


def test_where_set_and_the_fingerprint(network, ranked, run):
    database = network(ASSETS)
    north = ranked(database, "--where", "route = 'North' AND risk > 0")
    assert [(name, row["rank"]) for name, row in north.items()] == [("a", 1), ("b", 2)]
    assert "3 assets left out" in run("rank", database, "--where", "route = 'North'", "-o", "-").err
    assert list(ranked(database, "--where", "status = 'unassessed'")) == ["vital", "small"]
    changed = ranked(database, "--set", "rate_c=0.5")
    assert (changed["a"]["rank"], changed["a"]["annual_probability"]) == (1, 0.5)
    assert ranked(database)["a"]["fingerprint"] == north["a"]["fingerprint"] != changed["a"]["fingerprint"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "rate_cc=1"], "Did you mean 'rate_c'"),
        (["--set", "rate_c=high"], "'high' does not fit"),
        (["--set", "rate_c=nan"], "'nan' does not fit"),
        (["--set", "backfill_cohesion_credit=2"], "Expected 0 to 1"),
        (["--set", "rate_c"], "NAME=VALUE"),
        (["--where", "rout = 'x'"], "--where: unknown name 'rout'"),
        (["--where", "true; DROP TABLE assets"], "no second statement"),
        (["--where", "height"], "type clash"),
        (["--as-of", "soon"], "--as-of"),
        (["-o", "list.txt"], ".csv"),
        (["-o", "nowhere/list.csv"], "no folder"),
    ],
)
def test_bad_options(network, run, options, message):
    result = run("rank", network(ASSETS[:1]), *options)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_a_bare_ruleset_still_gives_reasons_and_notes(network, ranked, write):
    rules = write("r.yaml", "name: r\nrules:\n  risk: height / surcharge * coalesce(length, 1)")
    rows = [
        {"id": "ok", "height": 2, "surcharge": 4},
        {"id": "flat", "height": 2, "surcharge": 0},
        {"id": "gap", "height": 1},
    ]
    got = ranked(network([row | {"type": "x"} for row in rows]), "--ruleset", rules)
    assert (got["ok"]["risk"], got["ok"]["reason"]) == (0.5, "risk = height / surcharge * coalesce(length, 1)")
    assert (got["flat"]["status"], got["flat"]["notes"]) == ("unassessed", "not a finite number: risk")
    assert got["gap"]["reason"] == "Needs surcharge"


@pytest.fixture
def made_with_sql(tmp_path):
    def made_with_sql(select):
        with duckdb.connect(tmp_path / "own.duckdb") as connection:
            connection.execute(f"CREATE OR REPLACE TABLE assets AS {select}")
        return tmp_path / "own.duckdb"

    return made_with_sql


def test_a_database_made_with_sql_is_validated_like_an_import(made_with_sql, ranked):
    database = made_with_sql(
        """FROM (VALUES (1, 'Soil Cutting', 'd', '10', 30.0::DOUBLE, 5), (2, 'embankment', 'Z', 'tall', 'nan', 5),
        (3, 'embankment', 'A', '10', 30, -1))
        t("Asset ID", asset_type, "Grade", "Height (ft)", angle, surcharge), (SELECT 'clay' AS soil_type)"""
    )
    rows = ranked(database)
    assert (rows["1"]["asset_type"], rows["1"]["ranked_grade"]) == ("soil_cutting", "D")
    assert rows["1"]["circular_fos"] > 0
    assert rows["2"]["status"] == "unassessed"
    assert all(said in rows["2"]["notes"] for said in ("invalid:", "grade (Z)", "height (tall)", "angle (nan)"))
    assert rows["3"]["circular_fos"] is None  # an invalid load is not taken for no load
    assert [(found.column, found.assets) for found in geodecide.check(database).invalid] == [
        ("angle", 1), ("grade", 1), ("height", 1), ("surcharge", 1),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("select", "message"),
    [
        ("SELECT unnest(['a', 'a ']) AS asset_id, 'x' AS asset_type", "duplicate asset_id 'a'"),
        ("SELECT unnest(['a', NULL]) AS asset_id, 'x' AS asset_type", "asset_id is missing"),
        ("SELECT 'a' AS asset_id", "no column asset_type"),
    ],
)
def test_assets_that_cannot_be_told_apart_are_refused(made_with_sql, select, message):
    with pytest.raises(geodecide.InputError, match=message):
        geodecide.rank(made_with_sql(select))


def test_an_empty_network(made_with_sql, run):
    assert "0 assets" in run("rank", made_with_sql("SELECT 'a' AS asset_id, 'x' AS asset_type LIMIT 0")).out


def test_changwon(real_data, run, ranked, tmp_path):
    database = tmp_path / "changwon.duckdb"
    run("import", database, real_data("changwon-slopes.csv"), "--map", EXAMPLES / "changwon-map.yaml")
    rows = ranked(database).values()
    assert [row["rank"] for row in rows] == list(range(1, 215))
    for row in rows:
        leader = {"grade": "Grade", "mechanics": ("Circular slip", "Shallow slip", "Face")}[row["source"]]
        assert row["reason"].startswith(leader), row["reason"]
        assert f"grade {row['ranked_grade']}".lower() in row["reason"].lower()


def test_the_demo_is_synthetic_and_keeps_to_itself(demo, run, write):
    assert "synthetic" in run("rank", demo).out
    assert "already exists" in run("demo", demo).err
    assert "must never score real assets" in run("import", demo, write("r.csv", "id,type\n1,x\n")).err


HEAVY = {"scipy", "sklearn", "imblearn", "pgmpy", "pymoo", "minisom", "pandas", "numba", "matplotlib"}


def test_what_commands_import(demo):
    def imported(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "geodecide", *arguments]
        result = subprocess.run(command, capture_output=True, text=True, check=True)
        return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}

    assert not imported("--help") & {*HEAVY, "numpy", "duckdb", "pydantic"}
    assert imported("rank", demo) & {*HEAVY, "duckdb"} == {"duckdb"}
