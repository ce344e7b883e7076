"""The record's promises, on random histories. RECORD_SEEDS=200 makes a longer search."""

import os
import random
from datetime import date, timedelta

import pytest

import geodecide
from geodecide.db.keys import FAILURES_KEY, WORKS_KEY, found_key, since_key

SEEDS = range(int(os.environ.get("RECORD_SEEDS", 1)))
IDS = [f"A{n}" for n in range(12)]
REGISTER = "asset_id,asset_type,grade,height\n" + "".join(
    f"{id},embankment,{'BDC'[n % 3]},5\n" for n, id in enumerate(IDS)
)
CHOICES = {"grade": "ABCDE", "drainage": ("good", "poor", "failed"), "moving": ("yes", "no")}
# All within ten years, past which an inspection no longer improves on the undated register.
DAYS = [date.today() - timedelta(3500 - 400 * n) for n in range(9)]


def as_csv(rows):
    names = list(dict.fromkeys(name for row in rows for name in row))
    return "\n".join([",".join(names), *(",".join(str(row.get(name, "")) for name in names) for row in rows)])


def findings(rng):
    found = {name: rng.choice(words) for name, words in CHOICES.items() if rng.random() < 0.6}
    return found | {name: rng.randint(2, 4) for name in ("height", "score") if rng.random() < 0.4}


def dated_rows(rng, number):
    """Inspections, works and failures, some of them on one row and many on one day."""
    rows = {}
    for _ in range(number):
        row, kind = {"asset_id": rng.choice(IDS)}, rng.choice("iiiiwwfb")
        if kind in "ib":
            row |= {"inspected_on": rng.choice(DAYS), **findings(rng)}
        if kind in "wb":
            row |= {"completed_on": rng.choice(DAYS), "treatment": rng.choice(["renew", "drain", "maintain"])}
        if kind == "f":
            row |= {"failed_on": rng.choice(DAYS)}
        rows[row["asset_id"], row.get("inspected_on", len(rows))] = row
    return list(rows.values())


def expected(rows, asset_id, day):
    """The plain reading of one asset's dated rows, worked out one row at a time."""
    rows = [row for row in rows if row["asset_id"] == asset_id]
    visits = sorted((r for r in rows if r.get("inspected_on", date.max) <= day), key=lambda row: row["inspected_on"])
    result = {}
    for visit in visits:
        for name in CHOICES.keys() & visit.keys():
            result |= {
                name: {"yes": True, "no": False}.get(visit[name], visit[name]),
                found_key(name): visit["inspected_on"],
            }
    graded = [visit for visit in visits if "grade" in visit]
    while graded and graded[-1]["grade"] == result["grade"]:
        result[since_key("grade")] = graded.pop()["inspected_on"]
    works = sorted(
        {(row["completed_on"], row["treatment"]) for row in rows if row.get("completed_on", date.max) <= day}
    )
    result[WORKS_KEY] = [{"treatment": treatment, "completed_on": done} for done, treatment in works]
    result[FAILURES_KEY] = sorted({row["failed_on"] for row in rows if row.get("failed_on", date.max) <= day})
    return {key: value for key, value in result.items() if value != []}


@pytest.mark.parametrize("seed", SEEDS)
def test_dated_rows_give_the_same_list_in_any_order_and_division(seed, db, tmp_path, load, known):
    rng, other = random.Random(seed), tmp_path / "other.duckdb"
    rows = dated_rows(rng, 90)
    load(REGISTER, as_csv(rows))
    rng.shuffle(rows)
    load(REGISTER, as_csv(rows[:20]), as_csv(rows[20:45]), into=other)
    load(as_csv(rows[40:]), into=other)
    for day in (date.today(), rng.choice(DAYS)):
        assets = known(day)
        assert known(day, path=other) == assets
        for asset_id in IDS:
            wanted = expected(rows, asset_id, day)
            assert {key: assets[asset_id].get(key) for key in wanted} == wanted
    first, second = ([row | {"revision": 0} for row in geodecide.rank(path, "matrix").rows()] for path in (db, other))
    assert first == second


def random_file(rng):
    if rng.random() < 0.5:
        return as_csv(dated_rows(rng, 12))
    rows = [{"asset_id": id, "asset_type": "embankment", **findings(rng)} for id in rng.sample([*IDS, "B1", "B2"], 8)]
    rows[0] |= {"override_priority": rng.choice(["P1", "P2"]), rng.choice(["override_reason", "override_by"]): "x"}
    rows[1] |= {rng.choice(["note", "remark"]): "high"}
    return as_csv(rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_undo_leaves_what_the_other_imports_alone_would_have(seed, db, tmp_path, load, known, stored):
    rng, other = random.Random(seed), tmp_path / "other.duckdb"
    files = [REGISTER, *(random_file(rng) for _ in range(3))]
    files.append(rng.choice(files))
    for file in files:
        load(file)
    whole, withdrawn = (stored(db), known()), rng.randrange(1, len(files))
    load(*files[:withdrawn], *files[withdrawn + 1 :], into=other)
    undo = geodecide.undo(db, withdrawn + 1)
    assert stored(db) == stored(other)
    for day in (None, rng.choice(DAYS)):
        assert known(day) == known(day, path=other)
    geodecide.undo(db, undo.revision.number)
    assert (stored(db), known()) == whole


def random_sql(rng):
    dates = ["inspected_on", "completed_on", "failed_on"]
    who = f"WHERE asset_id IN ('{rng.choice(IDS)}', '{rng.choice(IDS)}')"
    return rng.choice(
        [
            f"UPDATE assets SET grade = '{rng.choice('ABCDE')}', height = {rng.randint(6, 9)} {who}",
            f"UPDATE assets SET {rng.choice(['grade', 'height', *dates])} = NULL {who}",
            f"UPDATE assets SET {rng.choice(dates)} = '{rng.choice(DAYS)}' {who}",
            f"UPDATE assets SET treatment = 'repair', drainage = 'good' {who}",
            f"DELETE FROM assets {who}",
            f"INSERT INTO assets (asset_id, asset_type, grade) VALUES ('N{rng.random()}', 'embankment', 'D')",
            f"ALTER TABLE assets ADD COLUMN IF NOT EXISTS owner INTEGER; UPDATE assets SET owner = 3 {who}",
            "ALTER TABLE assets DROP COLUMN IF EXISTS score",
            "ALTER TABLE assets ALTER COLUMN height TYPE INTEGER",
        ]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_edits_with_sql_count_at_once_and_outlive_an_import_and_its_undo(seed, db, load, edit, known, stored):
    rng = random.Random(seed)
    load(REGISTER, as_csv(dated_rows(rng, 60)))
    states = {1: known()}
    for _ in range(2):
        edit("; ".join(random_sql(rng) for _ in range(3)))
        table, before = stored(db), known()
        assert {id: {name: before[id].get(name) for name in row} for id, row in table.items()} == table
        assert {id: {name for name in row if "." not in name} for id, row in before.items()} == {
            id: {*row} for id, row in table.items()
        }
        revision = load(random_file(rng)).revision.number
        states |= {revision - 1: before, revision: known()}
        geodecide.undo(db)
        assert (stored(db), known()) == (table, before)
    assert {revision: known(revision=revision) for revision in states} == states


def test_revision_and_as_of_give_an_old_exports_bytes(demo, db, tmp_path, run, edit):
    db.write_bytes(demo.read_bytes())
    edit("UPDATE assets SET height = height + 1 WHERE asset_id LIKE 'EM-00%'")
    day, old, again = date.today(), tmp_path / "old.csv", tmp_path / "again.csv"
    assert run("rank", db, "--as-of", day, "-o", old).code == 0
    revisions = geodecide.history(db)
    assert old.read_text().splitlines()[1].endswith(f",{revisions[-1].number}")
    geodecide.record(db, "SC-0001", inspected_on=day - timedelta(9), grade="E", remark="new column")
    geodecide.undo(db, next(revision.number for revision in revisions if revision.summary == "ehc embankment"))
    edit("DELETE FROM assets WHERE asset_id = 'RC-0002'")
    assert run("rank", db, "--as-of", day, "--revision", revisions[-1].number, "-o", again).code == 0
    assert again.read_bytes() == old.read_bytes()
