"""The size, cost and place of a work, a failure or an inspection must not become the asset's."""

from datetime import date

import pytest
import shapely

import geodecide

REGISTER = "asset_id,asset_type,length,height\nX,embankment,100,5\nY,embankment,50,4\n"
LINES = (
    "asset_id,asset_type,inspected_on,chainage,wkt\n"
    'X,embankment,2024-01-01,12+345 - 12+500,"LINESTRING (10 50, 10.002 50)"\nY,embankment,,,\n'
)


def sizes(rows):
    return {id: (row.get("length"), row.get("cost")) for id, row in rows.items()}


@pytest.mark.parametrize(
    "events",
    [
        "asset_id,treatment,completed_on,length,cost\nX,drain,2025-12-01,8,900\nY,drain,,6,500\n",
        "asset_id,asset_type,failed_on,length,cost\nX,embankment,2025-12-01,8,900\nX,embankment,unknown,7,700\n",
        "asset_id,inspected_on,grade,completed_on,length,cost\nX,2025-01-01,C,,,\nX,,,2025-12-01,8,900\n",
        "asset_id,failed_on,completed_on,height,length\nX,2025-11-01,2025-12-01,2,8\n",
    ],
    ids=["an unfinished job", "a failure with no date", "a log of everything", "a slip and its repair"],
)
def test_a_list_of_events_leaves_the_assets_sizes(db, load, stored, events):
    load(REGISTER, events)
    assert (sizes(stored(db)), stored(db)["X"]["height"]) == ({"X": (100, None), "Y": (50, None)}, 5)


def test_a_list_of_works_may_add_and_retype_assets(db, load, stored, edit):
    works = (
        "asset_id,asset_type,treatment,completed_on,length,cost,name\nX,embankment,drain,2025-06-01,8,900,Job 1\n"
        "Y,gravity_wall,renew,2025-06-01,6,700,Job 2\nN,embankment,drain,2025-06-01,5,500,Mill Lane\n"
    )
    load(REGISTER)
    assert load(works).added == 1
    rows = stored(db)
    assert sizes(rows) == {"X": (100, None), "Y": (50, None), "N": (None, None)}
    assert [(row["asset_type"], row.get("name")) for row in rows.values()] == [
        ("embankment", None),
        ("gravity_wall", None),
        ("embankment", "Mill Lane"),
    ]
    assert edit("SELECT sum(work_length), sum(work_cost) FROM geodecide.works") == [(19, 2100)]
    load(works)
    assert stored(db) == rows


def test_a_register_with_the_date_of_each_last_work_sets_the_assets_sizes(db, load, stored):
    register = "asset_id,completed_on,length\nX,2025-06-01,{}\nY,2020-01-01,50\nZ,2021-01-01,20\nW,,10\n"
    for length in (100, 120):
        load(register.format(length), asset_type="embankment")
        assert [row["length"] for row in stored(db).values()] == [length, 50, 20, 10]


def test_a_file_that_could_be_either_is_a_question(db, load, stored):
    load(REGISTER)
    slips = "asset_id,asset_type,grade,failed_on,length\nX,embankment,E,2025-06-01,8\n"
    with pytest.raises(
        geodecide.InputError, match="--column length=length; if not, add --column failure_length=length"
    ):
        load(slips)
    load(slips, columns={"failure_length": "length"})
    assert stored(db)["X"]["length"] == 100


def test_a_written_map_does_not_make_a_works_length_the_assets(db, load, write, stored, tmp_path):
    load(REGISTER)
    works = write("works.csv", "asset_id,completed_on,Length (ft)\nX,2025-06-01,10\n")
    geodecide.write_map(tmp_path / "map.yaml", works)
    geodecide.import_files(db, works, map=tmp_path / "map.yaml")
    assert (stored(db)["X"]["length"], stored(db)["X"]["work_length"]) == (100, 3.048)


def test_where_an_event_was_does_not_replace_the_assets_line(db, load, stored):
    point, defect = "POINT (10.0005 50)", '"LINESTRING (10 50, 10.0001 50)"'
    load(f"asset_id,inspected_on,chainage,wkt\nX,2025-01-01,12+400,{point}\nY,2025-01-01,13+000,{point}\n", LINES)
    load(
        f"asset_id,asset_type,inspected_on,chainage,wkt\nX,embankment,2025-02-01,12+400,{point}\n",
        f"asset_id,inspected_on,chainage,wkt\nX,2025-03-01,12+350 - 12+357,{defect}\n",
        "asset_id,inspected_on,latitude,longitude\nX,2025-04-01,50.001,10\n",
        f"asset_id,grade,wkt\nX,D,{point}\n",
        f"asset_id,asset_type,completed_on,wkt\nX,embankment,2025-05-01,{defect}\nN,embankment,2025-05-01,{point}\n",
    )
    x, y, new = (stored(db)[id] for id in "XYN")
    assert shapely.from_wkb(x["geometry"]).wkt == "LINESTRING (10 50, 10.002 50)"
    assert [x[name] for name in ("longitude", "latitude", "chainage_start", "chainage_end", "length")] == pytest.approx(
        [10.001, 50, 12_345, 12_500, 143.39]
    )
    assert (x["inspected_on"], x["grade"]) == (date(2025, 4, 1), "D")
    assert (y["longitude"], y["chainage_start"], new["longitude"]) == (10.0005, 13_000, 10.0005)
    load(f"asset_id,wkt\nX,{defect}\n")
    assert stored(db)["X"]["length"] == pytest.approx(7.17)


def test_record_corrects_a_works_treatment_and_says_what_it_took_back(db, load, run, edit, stored):
    load(REGISTER, "asset_id,treatment,completed_on,cost\nX,renew,2025-06-01,900\nX,drain,2020-01-01,500\n")
    works = "SELECT treatment, work_cost FROM geodecide.works ORDER BY completed_on"
    result = run("record", db, "X", "treatment=maintain", "completed_on=2025-06-01")
    assert "New: 1 work.\nWithdrawn: 1 work." in result.out
    assert (edit(works), stored(db)["X"]["treatment"]) == ([("drain", 500), ("maintain", 900)], "maintain")
    assert geodecide.history(db, "X")[-1].values == {"treatment": "maintain", "replaces": "renew"}
    assert "Withdrawn: 2 works." in run("record", db, "X", "completed_on=").out
    assert geodecide.undo(db).events == {"works": 2}
    geodecide.undo(db)
    assert edit(works) == [("drain", 500), ("renew", 900)]


def test_a_work_that_is_recorded_by_hand_leaves_the_assets_sizes(db, load, run, stored, edit):
    load(REGISTER)
    result = run("record", db, "X", "treatment=repair", "completed_on=2025-06-01", "length=10 ft", "cost=900")
    assert "Kept as work_length and work_cost" in result.err
    assert sizes(stored(db))["X"] == (100, None)
    assert edit("SELECT work_length, work_cost FROM geodecide.works") == [(3.048, 900)]
