"""The database file: locks, strangers' files, versions, and surviving a kill or a full disk."""

import io
import resource
import signal
import subprocess
import sys

import duckdb
import numpy as np
import pytest

import geodecide
from geodecide.api import State
from geodecide.api.network import load_states, save_state

GEODECIDE = [sys.executable, "-m", "geodecide"]


def sql(path, statements):
    with duckdb.connect(path) as connection:
        return connection.execute(statements).fetchall()


@pytest.fixture
def small(db, write):
    geodecide.import_files(db, write("small.csv", "id,type,grade\n0,embankment,A\n"))
    return db


@pytest.fixture
def large(write):
    return write("large.csv", "id,asset_type,grade,name\n" + "".join(f"{n},x,B,{n**3:x}\n" for n in range(60_000)))


def test_rank_never_creates_a_database(db, run):
    result = run("rank", db)
    assert (result.code, db.exists()) == (2, False)
    assert "There is no database" in result.err


@pytest.mark.parametrize("text", ["", "asset_id,grade\n1,A\n", "SQLite format 3\0" + "x" * 5000])
def test_a_file_that_is_not_duckdb_is_left_alone(write, run, text):
    path, register = write("register.csv", text), write("other.csv", "id,type\n1,x\n")
    for result in (run("rank", path), run("import", path, register)):
        assert result.code == 2
        assert "is not a DuckDB database" in result.err
    assert path.read_text() == text


def test_a_locked_database(small, run, monkeypatch):
    monkeypatch.setattr("geodecide.store.database._PATIENCE", 0.2)
    hold = f"import duckdb; c = duckdb.connect({str(small)!r}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        result = run("rank", small)
        holder.communicate(b"\n")
    assert result.code == 2
    assert f"(PID {holder.pid}). Close it and try again" in result.err


def test_a_newer_format_is_refused(small, run, write):
    sql(small, "UPDATE geodecide.facts SET value = '3' WHERE name = 'format_version'")
    for result in (run("rank", small), run("import", small, write("r.csv", "id\n0\n"))):
        assert result.code == 2
        assert "format version 3, from a newer geodecide" in result.err


def test_files_are_written_for_duckdb_1(small):
    """Bytes 12 to 20 hold the storage version, which is 64 for DuckDB 1.0."""
    assert int.from_bytes(small.read_bytes()[12:20], "little") == 64


def test_no_stored_column_holds_only_empty_lists(small, load, edit):
    """DuckDB 1.0 fails on such a column, and then cannot save an edit to any table."""
    edit("UPDATE assets SET grade = 'B'")
    geodecide.record(small, "0", inspected_on="2020-01-01", grade="C")
    lists = edit(
        "SELECT schema_name, table_name, column_name FROM duckdb_columns() WHERE NOT internal AND data_type LIKE '%[]'"
    )
    assert len(lists) == 4
    assert all(edit(f'SELECT min(len("{column}")) FROM {schema}.{table}') == [(1,)] for schema, table, column in lists)


def test_a_stored_view_or_macro_has_no_reach(tmp_path, write, run, ranked):
    path, secret = tmp_path / "geodecide.duckdb", write("secret.csv", "asset_id,asset_type\nsecret,x\n")
    sql(path, f"CREATE VIEW assets AS FROM read_csv('{secret}')")
    assert "reads another file" in run("rank", path).err
    sql(
        path,
        "CREATE OR REPLACE VIEW assets AS SELECT 1 AS asset_id, 'x' AS asset_type, 'C' AS grade;"
        " CREATE MACRO least(a, b) AS 9",
    )
    assert ranked(path)["1"]["annual_probability"] == 0.002


def test_a_pickle_in_a_state_is_never_loaded(small, ranked):
    arrays = io.BytesIO()
    np.savez(arrays, weights=np.array([{}], dtype=object))
    with duckdb.connect(small) as connection:
        connection.execute("INSERT INTO geodecide.models VALUES ('ehc', 'x', '{}', ?, NULL)", [arrays.getvalue()])
    with geodecide.rank(small) as ranking:
        assert "allow_pickle=False" in ranking.failures[0]


def count_assets(path):
    with geodecide.rank(path, "matrix") as ranking:
        return len(ranking)


@pytest.mark.parametrize(("point", "assets"), [("UPDATE network.main.assets", 1), ("COMMIT", 60_000)])
def test_a_killed_import_is_all_or_nothing(small, large, killed, point, assets):
    assert killed(point, "import", small, large).returncode == -signal.SIGKILL
    assert count_assets(small) == assets


def test_a_killed_first_import_leaves_no_database(db, large, killed):
    assert killed("COMMIT", "import", db, large).returncode == -signal.SIGKILL
    assert not db.exists()


def test_a_training_can_be_undone_and_an_earlier_one_read(small):
    for number in (1, 2):
        save_state(small, "model", "key", State({"number": number}, {"weights": np.arange(3.0)}))
    assert [load_states(small, "model", at)["key"].facts["number"] for at in (None, 2, 3)] == [2, 1, 2]
    geodecide.undo(small)
    assert (load_states(small, "model")["key"].facts, load_states(small, "model", 1)) == ({"number": 1}, {})


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_killed_export_leaves_the_old_file(small, write, ending):
    old = write(f"list.{ending}", "last month")
    script = "import os, sys; from geodecide.cli.main import main; os.fsync = lambda _: os.kill(os.getpid(), 9); main()"
    command = [sys.executable, "-c", script, "rank", small, "--ruleset", "matrix", "-o", old]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert old.read_text() == "last month"


def with_full_disk(size, *arguments):
    """Run a command that cannot make any file larger than `size`."""
    return subprocess.run(
        [*GEODECIDE, *arguments],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )


def test_a_full_disk_during_import(small, large):
    result = with_full_disk(large.stat().st_size + 1000, "import", small, large, large, large)
    assert (result.returncode, count_assets(small)) == (2, 1)
    assert "File too large" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_full_disk_during_export(small, write, ending):
    old = write(f"list.{ending}", "last month")
    result = with_full_disk(300, "rank", small, "-o", old)
    assert (result.returncode, old.read_text()) == (2, "last month")
    assert "Cannot write" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("exists", [False, True])
def test_two_imports_at_once_lose_nothing(db, write, stored, exists):
    if exists:
        geodecide.import_files(db, write("first.csv", "id,type\na,x\n"))
    files = {name: write(f"{name}.csv", f"id,type\n{name},x\n") for name in "abc"}
    commands = {name: subprocess.Popen([*GEODECIDE, "import", db, file]) for name, file in files.items()}
    codes = {name: command.wait() for name, command in commands.items()}
    assert set(codes.values()) in ({0}, {0, 2})
    assert set(stored(db)) >= {name for name, code in codes.items() if code == 0}


def test_no_export_writes_over_a_database_or_an_imported_file(tmp_path, write, run):
    (tmp_path / "before").mkdir()
    write("before/register.csv", "id,type,grade\n0,embankment,A\n")
    for name in ("db.csv", "other.csv"):
        geodecide.import_files(tmp_path / "before" / name, tmp_path / "before/register.csv")
    folder = (tmp_path / "before").rename(tmp_path / "moved")
    (folder / "link.csv").symlink_to(folder / "register.csv")
    for name, cause in (
        ("db", "being read"),
        ("other", "a DuckDB database"),
        ("register", "imported"),
        ("link", "imported"),
    ):
        before = (folder / f"{name}.csv").read_bytes()
        result = run("rank", folder / "db.csv", "-o", folder / f"{name}.csv")
        assert (result.code, cause in result.err, (folder / f"{name}.csv").read_bytes()) == (2, True, before)
    assert run("rank", folder / "db.csv", "-o", write("register.csv", "last month's list")).code == 0
