"""The memory limit holds, and costs no result, on a machine of any size."""

import duckdb
import pytest

from geodecide.db import workspace
from geodecide.db.workspace import Workspace


@pytest.fixture
def cramped(monkeypatch):
    """A sealed workspace with little memory, on a machine with 64 cores."""
    connect = duckdb.connect
    monkeypatch.setattr(duckdb, "connect", lambda config: connect(config={**config, "threads": 64}))
    monkeypatch.setattr(workspace, "MEMORY_LIMIT", 100_000_000)
    monkeypatch.setattr(workspace, "_RESTING_MEMORY", 10_000_000)
    with Workspace() as made:
        made.seal()
        yield made


def test_long_rows_are_exported_in_order(cramped, tmp_path):
    cramped.run("CREATE TABLE numbers AS FROM range(250000) numbers(n)")
    query = "SELECT lpad(n::VARCHAR, 400, '0') FROM numbers"
    with pytest.raises(duckdb.OutOfMemoryException):
        cramped.run(f"COPY ({query}) TO '{cramped.scratch / 'unaided.csv'}'")
    cramped.copy(query, tmp_path / "long.csv", "FORMAT csv, HEADER false")
    with (tmp_path / "long.csv").open() as lines:
        assert list(map(int, lines)) == list(range(250_000))
    assert cramped.value("SELECT current_setting('threads')") == workspace.MAX_THREADS


@pytest.mark.parametrize("size", [0, 1, 130_001])
def test_a_table_written_in_parts_has_the_same_bytes(cramped, tmp_path, size):
    cramped.run(f"CREATE TABLE notes AS SELECT n, 'a,\n' || n AS note FROM range({size}) numbers(n)")
    cramped.copy("FROM notes", tmp_path / "whole.csv", "FORMAT csv")
    cramped.copy_stored_csv("FROM notes", tmp_path / "parts.csv")
    assert (tmp_path / "parts.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert cramped.value("SELECT current_setting('threads')") == workspace.MAX_THREADS


def test_making_room_frees_memory_and_keeps_the_tables(cramped):
    used, limit = "SELECT sum(memory_usage_bytes) FROM duckdb_memory()", "SELECT current_setting('memory_limit')"
    cramped.run("CREATE TABLE numbers AS FROM range(4000000) numbers(n)")
    before = cramped.value(used), cramped.value(limit)
    cramped.make_room()
    assert cramped.value(used) <= 10e6 < before[0]
    assert cramped.value(limit) == before[1]
    assert cramped.value("SELECT sum(n) FROM numbers") == 4_000_000 * 3_999_999 // 2


def test_room_that_is_left_for_arrays_stays_left():
    with Workspace() as roomy:
        roomy.leave_room(2_000_000_000 - 2**30)
        roomy.leave_room(1000)
        roomy.make_room()
        assert roomy.value("SELECT current_setting('memory_limit')") == "1.0 GiB"
