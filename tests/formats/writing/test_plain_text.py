"""CSV and JSON are composed in SQL, so they are checked against Python's readers and DuckDB's own writer."""

import csv
import json
import math

import numpy as np
import pytest

from geodecide.formats.writing import lines
from geodecide.formats.writing.arrays import array_rows

MARKS = [*"ab ,\"#\n\r\t=+-@\\'{}é漢😀", ""]
ROWS = 1000


@pytest.fixture(scope="module")
def awkward():
    rng = np.random.default_rng(4)
    numbers = rng.integers(0, 2**63, ROWS).view(np.float64) * rng.choice([1, -1], ROWS)
    numbers[:6] = [0.1, 1e-5, 1e21, 5e-324, np.inf, np.nan]
    values = {
        "empty": np.full(ROWS, np.nan),
        'a "text", of sorts': ["".join(rng.choice(MARKS, rng.integers(0, 5))) for _ in range(ROWS)],
        "rowid": numbers,
        "whole": rng.integers(-5, 5, ROWS),
        "flag": rng.random(ROWS) < 0.5,
        "day": np.datetime64("2020-01-01") + rng.integers(0, 999, ROWS),
        "also empty": [""] * ROWS,
    }
    with array_rows(values) as rows:
        yield rows


@pytest.fixture(autouse=True)
def several_parts(monkeypatch):
    monkeypatch.setattr(lines, "MOST_IN_A_PART", 333)


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as stream:
        header, *rows = csv.reader(stream)
    return [header, *([*row[:2], row[2] and float(row[2]), *row[3:]] for row in rows)]


def test_csv_holds_what_duckdb_would_write_with_formulas_made_inert(awkward, tmp_path):
    awkward.write(tmp_path / "composed.csv")
    awkward.workspace.copy(awkward.query, tmp_path / "peer.csv", "FORMAT csv")
    expected = read_csv(tmp_path / "peer.csv")
    for row in expected:
        row[1] = f"'{row[1]}" if row[1].startswith(tuple("=+-@\t\r")) else row[1]
    assert read_csv(tmp_path / "composed.csv") == expected


def test_json_holds_every_value_exactly(awkward, tmp_path):
    awkward.write(tmp_path / "rows.json")
    expected = [
        row | {"day": str(row["day"]), "rowid": row["rowid"] if math.isfinite(row["rowid"] or math.inf) else None}
        for row in awkward.rows()
    ]
    assert json.loads((tmp_path / "rows.json").read_text(encoding="utf-8")) == expected


def test_no_rows_give_a_header_or_an_empty_array(tmp_path):
    with array_rows({"height": np.array([])}) as rows:
        rows.write(tmp_path / "none.csv")
        rows.write(tmp_path / "none.json")
    assert (tmp_path / "none.csv").read_bytes() == b"height\n"
    assert json.loads((tmp_path / "none.json").read_text()) == []
