"""Which value stands, on which day, when dated rows, undated rows and corrections meet."""

from datetime import date, timedelta

import duckdb
import pytest

import geodecide
from geodecide.contract.standard import ASSET_ID, GRADE, RETIRED_ON
from geodecide.db.keys import FAILURES_KEY, WORKS_KEY, found_key
from geodecide.db.workspace import Workspace
from geodecide.store import database
from geodecide.store.snapshot import assets_on

FOUND = found_key("grade")
TOMORROW = date.today() + timedelta(1)


def examples(column_changes):
    return {
        (change.column, one.asset_id, one.before, one.after) for change in column_changes for one in change.examples
    }


def test_a_year_of_files_gives_the_list_that_an_engineer_expects(db, load, ranked):
    names = ["CLEARED", "RENEWED", "SEEN_AFTER", "PROMISED", "SLIPPED", "NO_ACCESS", "OVERRIDDEN"]
    states = [
        "E,yes,failed,",
        "D,no,good,",
        "E,yes,failed,",
        "E,no,poor,renew",
        "B,no,good,",
        "D,no,good,",
        "A,no,good,",
    ]
    load(
        "asset_id,asset_type,criticality,length,inspected_on,grade,moving,drainage,committed\n"
        + "".join(
            f"{name},embankment,4,80,{2019 if name == 'NO_ACCESS' else 2024}-02-01,{state}\n"
            for name, state in zip(names, states, strict=True)
        )
        + "UNSEEN,embankment,4,80,,,,,\n",
        "asset_id,treatment,completed_on\nCLEARED,Vegetation cut,2024-09-01\nRENEWED,renew,2024-08-01\n"
        "RENEWED,drain,2011-08-01\nSEEN_AFTER,renew,2024-08-01\nPROMISED,renew,2024-08-01\n",
        "asset_id,inspected_on,grade\nSEEN_AFTER,2024-11-01,A\nPROMISED,2024-11-01,A\nNO_ACCESS,2024-11-01,\n",
        "asset_id,failed_on\nSLIPPED,2024-12-28\n",
        "asset_id,override_priority,override_until\nOVERRIDDEN,P3,2024-04-30\n",
        "asset_id,override_priority,override_until\nOVERRIDDEN,P1,\n",
    )
    rows = ranked(db, "--as-of", "2025-01-06")
    assert {name for name, row in rows.items() if row["mandatory"]} == {"CLEARED", "SLIPPED"}
    assert [rows[name]["priority"] for name in ("CLEARED", "SLIPPED", "OVERRIDDEN")] == ["P1"] * 3
    assert rows["CLEARED"]["action"] == "Renew urgently"
    assert rows["RENEWED"]["action"].startswith("Re-inspect")
    assert [rows[name]["action"] for name in ("SEEN_AFTER", "PROMISED")] == ["Monitor"] * 2
    assert (rows["NO_ACCESS"]["overdue"], rows["NO_ACCESS"]["inspection_due"]) == (True, "2020-02-01")
    assert rows["UNSEEN"]["overdue"]
    assert ranked(db, "--as-of", "2024-12-27")["SLIPPED"]["priority"] == "P4"


def test_an_undated_finding_counts_only_as_bad_news(load, known):
    register = "asset_id,asset_type,grade,moving,height\nX,embankment,{},no,{}\nY,embankment,E,no,4\n"
    load(register.format("B", 5), "asset_id,inspected_on,grade,moving\nX,2024-12-20,D,yes\nY,2024-12-20,B,no\n")
    changes = load(register.format("A", 6))
    assert examples(changes.passed_over) == {
        ("grade", "X", "D", "A"),
        ("moving", "X", True, False),
        ("grade", "Y", "B", "E"),
    }
    assert examples(changes.changed) == {("height", "X", 5, 6)}
    assert known()["X"][FOUND] == date(2024, 12, 20)
    assert examples(load(register.format("E", 6)).worse) == {("grade", "X", "D", "E")}
    assert FOUND not in known()["X"]
    assert known("2024-12-19")["X"]["grade"] == "B"


def test_of_two_findings_on_one_day_the_worse_stands_until_it_is_corrected(db, load, known, edit):
    rows = [f"asset_id,asset_type,inspected_on,grade\nX,embankment,2024-05-01,{grade}\n" for grade in "BEC"]
    assert ("grade", "X", "E", "C") in examples(load(*rows).passed_over)
    geodecide.record(db, "X", inspected_on="2024-05-01", grade="C")
    assert known()["X"]["grade"] == "C"
    assert edit("SELECT inspected_on, grade FROM geodecide.inspections") == [(date(2024, 5, 1), "C")]


def test_a_past_day_has_the_assets_but_not_what_was_found_later(load, known, edit):
    load(
        "asset_id,asset_type,height,grade,score,inspected_on,treatment,completed_on,failed_on\n"
        "X,embankment,7,E,31,2024-03-01,drain,2020-06-01,2022-01-05\n",
        "asset_id,asset_type,grade,score,region\nCOPY,embankment,D,40,north\n",
        "asset_id,inspected_on,grade,score\nCOPY,2023-01-01,D,40\n",
    )
    work = {"treatment": "drain", "completed_on": date(2020, 6, 1)}
    assert known("2021-01-01") == {
        "X": {"asset_type": "embankment", "height": 7, **work, WORKS_KEY: [work]},
        "COPY": {"asset_type": "embankment", "region": "north"},
    }
    assert known("2022-01-05")["X"][FAILURES_KEY] == [date(2022, 1, 5)]
    assert edit("FROM geodecide.works") == [("X", date(2020, 6, 1), "drain")]
    assert edit("FROM geodecide.failures") == [("X", date(2022, 1, 5))]


def test_an_undated_grade_is_not_known_before_the_day_it_came(load, known, edit):
    load("asset_id,asset_type,grade,height\nX,embankment,B,5\n")
    edit("UPDATE geodecide.sources SET known_on = '2024-01-10', recorded_on = '2024-01-10'")
    load("asset_id,asset_type,grade,height\nX,embankment,E,6\n")
    assert [known(day)["X"]["grade"] for day in ("2023-01-01", "2024-06-01", None)] == ["B", "B", "E"]
    assert known("2024-06-01")["X"]["height"] == 6


def test_a_correction_outlives_extracts_that_repeat_the_mistake(db, load, known, edit):
    extract = "asset_id,asset_type,height,grade,name,inspected_on\nX,embankment,{},E,{},{}\nY,embankment,3,B,y,\n"
    load(extract.format(50, "old", "2023-01-01"))
    edit("UPDATE assets SET height = 5, grade = 'D' WHERE asset_id = 'X'; DELETE FROM assets WHERE asset_id = 'Y'")
    changes = load(extract.format(50, "new", "2023-01-01"))
    assert (changes.captured.summary, changes.still_deleted) == ("With SQL: 1 asset changed, 1 asset deleted", 1)
    assert list(known()) == ["X"]
    assert {"height": 5, "grade": "D", FOUND: date(2023, 1, 1), "name": "new"}.items() <= known()["X"].items()
    load(extract.format(50, "new", "2024-01-01"))
    assert {"height": 5, "grade": "E"}.items() <= known()["X"].items()
    assert examples(load(extract.format(6, "new", "2024-01-01")).replaced_corrections) == {("height", "X", 5, 6)}


def test_undoing_a_wrong_file_keeps_what_the_right_one_repeated(db, load, known):
    load("asset_id,asset_type\nX,embankment\nY,embankment\n")
    for grade in "AD":
        load(f"asset_id,inspected_on,grade\nX,2024-01-01,C\nY,2024-0{2 if grade == 'A' else 1}-01,{grade}\n")
    assert examples(geodecide.undo(db, 2).worse) == {("grade", "Y", "A", "D")}
    assert {id: row["grade"] for id, row in known().items()} == {"X": "C", "Y": "D"}
    for number, cause in ((2, "undo revision 4"), (9, "its last is 4")):
        with pytest.raises(geodecide.InputError, match=cause):
            geodecide.undo(db, number)
    assert [geodecide.undo(db).revision.withdraws for _ in range(2)] == [3, 1]
    assert (known(), list(known(revision=1))) == ({}, ["X", "Y"])


def test_retired_and_unbuilt_assets_are_off_the_list(db, load, run):
    load("asset_id,asset_type,grade,built_on,retired_on\nOLD,x,E,,2022-01-01\nNEW,x,A,2021-01-01,\nALWAYS,x,B,,\n")
    for day, listed in (("2020-12-31", "OLD ALWAYS"), ("2021-01-01", "OLD ALWAYS NEW"), ("2022-01-01", "ALWAYS NEW")):
        with geodecide.rank(db, "matrix", as_of=day) as ranking:
            assert [row["asset_id"] for row in ranking.rows()] == listed.split()
    assert "retired" in run("rank", db).out
    assert "retired on 2022-01-01" in run("explain", db, "OLD").err
    assert geodecide.history(db, "OLD")[0].values["grade"] == "E"


def test_planned_work_counts_from_its_date(load, known):
    assert load("asset_id,asset_type\nX,x\n", f"asset_id,treatment,completed_on\nX,renew,{TOMORROW}\n").planned == 1
    assert (known()["X"], known(TOMORROW)["X"]["treatment"]) == ({"asset_type": "x"}, "renew")


def test_many_days_at_once_agree_with_one_at_a_time(db, load, known):
    load(
        "asset_id,asset_type,grade,retired_on\nX,x,,2023-01-01\nY,x,C,\n",
        "asset_id,inspected_on,grade\nX,2020-01-01,A\nX,2021-01-01,D\nY,2022-01-01,B\n",
        "asset_id,failed_on\nX,2021-06-01\n",
    )
    geodecide.record(db, "Y", grade="D")
    days, keys = [date(year, 7, 1) for year in range(2019, 2024)], [FOUND, FAILURES_KEY]
    with Workspace() as workspace, database.reading(workspace, db):
        pairs = workspace.create(
            "pairs",
            "FROM unnest(['X', 'Y']) a(asset_id), (SELECT make_date(range, 7, 1) AS day FROM range(2019, 2024))",
        )
        query = assets_on(workspace, db, [ASSET_ID, GRADE, RETIRED_ON]).query_on_days(pairs, [GRADE], keys)
        found = {(row[0], row[1]): row[2:5] for row in workspace.rows(query)}
    assert found == {
        (id, day): (row.get("grade"), row.get(FOUND), row.get(FAILURES_KEY, []))
        for day in days
        for id, row in known(day).items()
    }
    assert len(found) == 9


def test_record_history_and_undo_from_the_command_line(db, load, run, known):
    load("asset_id,asset_type,height,grade,inspected_on\nAB-1,embankment,50,E,2023-05-01\n")
    for values, cause in [
        (["grade=B"], "add inspected_on=DATE"),
        (["hieght=5"], "Did you mean 'height'?"),
        (["height=-5"], "outside the valid range"),
        (["grade=F"], "not one of A, B"),
        ([f"failed_on={TOMORROW}"], "after today"),
        (["inspected_on=03/04/2024"], "Write it as"),
        (["treatment=renew"], "add completed_on"),
    ]:
        result = run("record", db, "AB-1", *values)
        assert (result.code, cause in result.err) == (2, True), result.err
    assert "Did you mean 'AB-1'?" in run("record", db, "ab1", "asset_type=x").err
    assert "AB-1 E to B" in run("record", db, "AB-1", "inspected_on=2024-05-01", "grade=b", "height=10 ft").out
    run("record", db, "AB-1", "override_priority=P1", "--by", "route engineer", "--why", "[red]crack")
    run("record", db, "AB-1", "height=")
    assert "height" not in known()["AB-1"]
    assert "withdraws revision 4" in run("undo", db).out
    assert {"height": 3.048, "override_by": "route engineer", "override_reason": "[red]crack"}.items() <= known()[
        "AB-1"
    ].items()
    assert [(entry.kind, entry.day, entry.source) for entry in geodecide.history(db, "AB-1")] == [
        ("register", None, "file1.csv"),
        ("inspection", date(2023, 5, 1), "file1.csv"),
        ("inspection", date(2024, 5, 1), "record"),
        ("override", None, "record"),
    ]
    assert "[red]crack" in run("history", db, "AB-1").out
    assert "withdrawn by 5" in " ".join(run("history", db).out.split())
    assert "its last is 5" in run("rank", db, "--revision", 6).err


def test_a_table_made_with_sql_is_ranked_on_a_past_day_and_left_alone(db, edit, known):
    edit(
        """CREATE TABLE assets AS FROM (VALUES (1, 'x', 'e', '31/03/2024', 10), (2, 'x', 'D', '31/03/2062', 20))
        t("ID", "Type", ehc, "Last inspected", "Height (ft)")"""
    )
    before = db.read_bytes()
    assert {id: (row.get("grade"), row["height"]) for id, row in known("2024-03-30").items()} == {
        "1": (None, 3.048),
        "2": ("D", 6.096),
    }
    today = known()
    assert (today["1"]["grade"], db.read_bytes()) == ("E", before)
    geodecide.record(db, "2", height="3.048")
    assert known(revision=1) == today
    assert edit('SELECT "Height (ft)" FROM assets') == [(10,), (10,)]


def test_the_views_serve_a_file_under_any_name(tmp_path, load):
    path = tmp_path / "geodecide.duckdb"
    load("asset_id,asset_type,inspected_on,grade\nX,x,2020-01-01,B\n", into=path)
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH '{path}' AS mine (READ_ONLY)")
        assert connection.sql("SELECT asset_id, grade FROM mine.geodecide.inspections").fetchall() == [("X", "B")]


def test_ontario_is_ranked_from_what_was_known_by_then(db, tmp_path, real_data, ranked):
    files = [real_data(f"ontario-{name}.csv") for name in ("assets", "inspections", "works")]
    geodecide.import_files(db, *files)
    for day in ("2010-12-31", "2020-12-31"):
        cut = [tmp_path / file.name for file in files[1:]]
        for file, early, dated in zip(files[1:], cut, ("inspected_on", "completed_on"), strict=True):
            duckdb.sql(f"COPY (FROM '{file}' WHERE {dated} <= '{day}') TO '{early}'")
        geodecide.import_files(tmp_path / f"{day}.duckdb", files[0], *cut)
        rows = ranked(db, "--as-of", day)
        assert rows == ranked(tmp_path / f"{day}.duckdb", "--as-of", day)
        graded = duckdb.sql(f"SELECT count(DISTINCT asset_id) FROM '{cut[0]}' WHERE grade IS NOT NULL").fetchall()[0][0]
        assert (len(rows), sum(row["status"] == "ranked" for row in rows.values())) == (5004, graded)


def test_undoing_a_round_of_most_assets_leaves_the_others_alone(db, load, known, edit):
    load("asset_id,asset_type,inspected_on,grade\n" + "".join(f"{id},x,2020-01-01,B\n" for id in "XYZ"))
    before = known()
    load("asset_id,inspected_on,grade\nX,2024-01-01,D\nY,2024-01-01,E\n")
    geodecide.undo(db)
    assert (known(), edit("SELECT count(*) FROM geodecide.latest")) == (before, [(3,)])
