"""A workbook is read as its cells look."""

from datetime import date, datetime, time, timedelta
from zipfile import ZipFile

import pytest
import xlsxwriter

from geodecide import InputError


def test_the_sheet_is_the_visible_one_with_ids(read, workbook):
    def add_sheets(notes):
        book = notes.parent
        for name, state, rows in [
            ("Old", "hidden", [["id", "grade"], ["gone", "A"]]),
            ("Lists", "visible", [["Type", "Grade"], ["embankment", "A"]]),
            ("Assets", "visible", [["Register"], [], ["id", "inspected"], [1477, datetime(2024, 3, 4)]]),
            *extra,
        ]:
            sheet = book.create_sheet(name)
            sheet.sheet_state = state
            for row in rows:
                sheet.append(row)

    extra = []
    assert read(workbook([["Read me first"]], add_sheets)).rows == {"1477": {"inspected_on": date(2024, 3, 4)}}
    extra = [("More", "visible", [["asset_id"], ["b"]])]
    path = workbook([["Read me first"]], add_sheets)
    with pytest.raises(InputError, match=r"Assets, More\. Choose with --sheet"):
        read(path)
    assert list(read(path, sheet="old").rows) == ["gone"]


def test_true_numbers_beside_text(read, workbook):
    path = workbook([["asset_id", "length", "height"], [1.234, "1.250", 2.345], ["b\u00a0c", 1.125, "12,5"]])
    with pytest.raises(InputError, match=r"^[^\n]*'1\.250' could have a decimal mark or a thousands mark[^\n]*$"):
        read(path)
    assert read(path, decimal="comma").rows == {
        "1.234": {"length": 1250, "height": 2.345},
        "b c": {"length": 1.125, "height": 12.5},
    }


def test_a_percentage_is_what_its_cell_shows(read, workbook):
    def format_cells(sheet):
        for cell, code in zip(sheet[2][1:], ["0%", "0.0%", "0.00%", "0%", '0"%"', "0.000%"], strict=True):
            cell.number_format = code

    headers = ["id", "ru (%)", "kh", "angle", "plasticity index (%)", "cohesion_cov (%)", "Cover"]
    (row,) = read(workbook([headers, ["a", 0.25, 0.125, 1, 0.35, 20, 0.01234]], format_cells)).rows.values()
    expected = {"ru": 0.25, "kh": 0.125, "angle": 45, "plasticity_index": 35, "cohesion_cov": 0.2, "Cover": 0.01234}
    assert row == pytest.approx(expected)


def test_a_ratio_that_became_a_time_is_a_ratio(read, workbook):
    ratios = [time(1, 2), time(0, 1, 1, 500_000), time(3, 1), timedelta(hours=25, minutes=1)]
    path = workbook([["id", "angle"], *enumerate(ratios, 11)])
    with pytest.raises(InputError, match=r"--ratio v:h.*\(4 rows"):
        read(path)
    assert read(path, ratio="v:h").column("angle") == pytest.approx([26.565, 33.690, 71.565, 87.709], abs=1e-3)


def test_merged_cells_are_filled_and_headings_passed_over(read, workbook):
    def merge(sheet):
        for area in ("A1:E1", "A2:A3", "B2:B3", "C2:C3", "D2:D3", "A4:E4", "B5:B7", "C6:D7"):
            sheet.merge_cells(area)

    rows = [
        ["Register"], ["id", "grade", "moving", "failed_before", "height"], [None, None, None, None, "ft"],
        ["Northern region"], ["a", "E", "yes", "no", 10], ["b", None, "no"], ["c"],
    ]  # fmt: skip
    register = read(workbook(rows, merge))
    assert register.rows == {
        "a": {"grade": "E", "moving": True, "failed_before": False, "height": pytest.approx(3.048)},
        "b": {"grade": "E", "moving": False, "failed_before": False},
        "c": {"grade": "E", "moving": False, "failed_before": False},
    }
    assert "rows 4" in register.remarks


def test_a_formula_with_no_value_is_named(read, workbook, tmp_path):
    with pytest.raises(InputError, match="row 3, column 'grade': its formula was saved with no value"):
        read(workbook([["id", "grade"], ["a", "B"], ["b", "=B2"]]))
    assert "formulas under 'Twice'" in read(workbook([["id", "height", "Twice"], ["a", 2, "=B2*2"]])).remarks

    def save(*values):
        with xlsxwriter.Workbook(tmp_path / "written.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["id", "cohesion"])
            for row, value in enumerate(values, 1):
                sheet.write(row, 0, f"s{row}")
                sheet.write_formula(row, 1, "=1+1", None, value)
        return tmp_path / "written.xlsx"

    with pytest.raises(InputError, match="row 2, column 'cohesion': its formula"):
        read(save(0, 0))  # which is what the library writes when it is given no value
    register = read(save(0, 2, "#DIV/0!", "#N/A"))
    assert register.column("cohesion") == [0, 2, None, None]
    assert register.remarks.endswith("#DIV/0! in row 4.")


def test_open_document(read, tmp_path):
    def cell(text, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'

    share = (
        '<table:table-cell office:value-type="percentage" office:value="0.2"><text:p>20%</text:p></table:table-cell>'
    )
    rows = [
        cell("id") + cell("grade") + cell("ru (%)"),
        cell("a") + cell("D", 'table:number-rows-spanned="2"') + share,
        cell("b") + "<table:covered-table-cell/>" + share,
    ]
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with ZipFile(tmp_path / "r.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="S">{body}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert read(tmp_path / "r.ods").rows == {"a": {"grade": "D", "ru": 0.2}, "b": {"grade": "D", "ru": 0.2}}


def test_a_number_that_its_format_pads_is_the_code_that_it_shows(read, workbook):
    codes = ["000", "000", '"EM-"0000', r"00\-000", "0", "0.00"]

    def format_cells(sheet):
        for row, code in zip(sheet.iter_rows(min_row=2), codes, strict=True):
            row[0].number_format, row[1].number_format = code, "00"

    rows = [["id", "height"], [7, 5], [1234, 5.5], [7, 5], [1042, 5], [8, 5], [9, 5]]
    register = read(workbook(rows, format_cells))
    assert list(register.rows) == ["007", "1234", "EM-0007", "01-042", "8", "9"]
    assert register.column("height") == [5, 5.5, 5, 5, 5, 5]
