"""Files and corrections that could lower a dangerous asset's rank without a word."""

import json

import openpyxl
import pytest

import geodecide

REGISTER = "asset_id,asset_type,grade,height,length,moving,inspected_on\nX,embankment,B,5,100,no,2025-03-01\n"


def test_older_history_does_not_undo_a_correction_but_a_new_inspection_does(db, write, stored):
    geodecide.import_files(db, write("a.csv", REGISTER))
    geodecide.record(db, "X", grade="E", moving="yes")
    geodecide.import_files(db, write("b.csv", "asset_id,inspected_on,grade,moving\nX,2025-04-01,B,no\n"))
    assert (stored(db)["X"]["grade"], stored(db)["X"]["moving"]) == ("E", True)
    geodecide.record(db, "X", inspected_on="today", grade="C")
    assert stored(db)["X"]["grade"] == "C"


@pytest.mark.parametrize(("day", "grade"), [("2009-04-01", "E"), ("2026-04-01", "A")])
def test_an_archive_does_not_improve_on_todays_register(db, write, stored, day, grade):
    geodecide.import_files(db, write("a.csv", "asset_id,asset_type,grade\nX,embankment,E\n"))
    geodecide.import_files(db, write("b.csv", f"asset_id,inspected_on,grade\nX,{day},A\n"))
    assert stored(db)["X"]["grade"] == grade


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("Consequence (GBP)", "25000000"),
        ("consequence (£k)", "25000"),
        ("Consequence", "£25m"),
        ("Consequence [$ million]", "25"),
    ],
)
def test_the_registers_own_money_is_used_however_it_is_headed(db, write, ranked, header, value):
    geodecide.import_files(db, write("a.csv", f"asset_id,asset_type,grade,{header}\nX,embankment,D,{value}\n"))
    assert ranked(db)["X"]["consequence"] == 25e6


def test_chainage_in_kilometres_and_its_correction(db, write, stored):
    geodecide.import_files(db, write("a.csv", 'asset_id,asset_type,Chainage (km)\nX,embankment,"12,345"\n'))
    assert stored(db)["X"]["chainage_start"] == 12_345
    geodecide.record(db, "X", chainage="14+000 - 14+100")
    assert (stored(db)["X"]["chainage_start"], stored(db)["X"]["chainage_end"]) == (14_000, 14_100)
    geodecide.import_files(db, write("b.csv", "asset_id;asset_type;chainage\nY;embankment;12.345 m\n"))
    assert stored(db)["Y"]["chainage_start"] == 12_345


def test_dates_that_take_an_asset_off_the_list(db, write, stored):
    text = "asset_id,asset_type,retired_on,built_on\nX,wall,2001-01-01,\nY,wall,2999-12-31,25/06/35\n"
    (result,) = geodecide.import_files(db, write("a.csv", text))
    assert any("off today's list: X." in remark for remark in result.remarks)
    assert str(stored(db)["Y"]["built_on"]) == "1935-06-25"


def test_a_second_header_is_refused_even_where_invalid_rows_are_skipped(db, write):
    text = (
        "asset_id,asset_type,height,length\nA,embankment,5,100\nasset_id,asset_type,length,height\nB,embankment,100,5\n"
    )
    with pytest.raises(geodecide.InputError, match="line 3: a second header"):
        geodecide.import_files(db, write("a.csv", text), skip_invalid=True)


def test_compare_does_not_write_over_an_imported_register(db, write, run, tmp_path):
    register = write("a.csv", REGISTER)
    geodecide.import_files(db, register)
    assert run("rank", db, "-o", tmp_path / "list.csv").code == 0
    assert run("compare", tmp_path / "list.csv", tmp_path / "list.csv", "-o", register).code == 2
    assert register.read_text() == REGISTER


def test_a_unit_in_a_cells_format_is_used(db, tmp_path, stored):
    book = openpyxl.Workbook()
    for row in (["asset_id", "asset_type", "height", "angle"], ["X", "embankment", 30, 5]):
        book.active.append(row)
    book.active["C2"].number_format, book.active["D2"].number_format = '0" ft"', '"1 in "0.0'
    book.save(tmp_path / "a.xlsx")
    geodecide.import_files(db, tmp_path / "a.xlsx")
    assert (stored(db)["X"]["height"], stored(db)["X"]["angle"]) == pytest.approx((9.144, 11.3099), abs=1e-4)


def test_esris_numbered_codes_are_read_as_their_words(db, write):
    field = {"name": "criticality", "domain": {"codedValues": [{"code": 1, "name": "Very high"}]}}
    layer = {"fields": [field], "features": [{"attributes": {"asset_id": "X", "criticality": 1}}]}
    with pytest.raises(geodecide.InputError, match="Very high"):
        geodecide.import_files(db, write("a.json", json.dumps(layer)), asset_type="embankment")


def test_a_figure_is_not_drawn_over_a_database(db, write, run, tmp_path):
    geodecide.import_files(db, write("a.csv", REGISTER))
    disguised = db.rename(tmp_path / "network.png")
    before = disguised.read_bytes()
    result = run("circular", "network", "--plot", disguised)
    assert result.code == 2
    assert disguised.read_bytes() == before


def test_a_list_of_chosen_columns_does_not_fix_the_consequence(db, load, stored, tmp_path):
    load(REGISTER)
    geodecide.rank(db).write(tmp_path / "list.csv", columns=["rank", "asset_id", "priority", "consequence", "height"])
    geodecide.import_files(db, tmp_path / "list.csv")
    assert stored(db)["X"].get("consequence") is None


def test_a_header_that_looks_like_a_column_of_the_ranking_is_a_question(db, load, stored):
    load("asset_id,asset_type,Rating,Site name\nX,embankment,B,Mill Lane\n")  # the list will show X as ungraded
    heights = "asset_id,grade,Max Height (m)\nX,B,12\n"
    with pytest.raises(geodecide.InputError, match=r'--column "height=Max Height \(m\)"\.\n.*--keep-headers'):
        load(heights)
    load(heights, keep_headers=True)
    load(heights)
    assert "height" not in stored(db)["X"]
    with pytest.raises(geodecide.InputError, match="'Condition' looks like grade"):
        load("asset_id,inspected_on,Condition\nX,2025-01-01,E\n")
