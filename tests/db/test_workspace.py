"""The memory limit holds, and costs no result, on a machine of any size."""

from threading import Event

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


def test_parts_come_in_order_and_a_failed_one_leaves_the_workspace_usable(cramped):
    with cramped.copies([f"FROM range({size})" for size in (300_000, 1, 2)], "HEADER false") as parts:
        assert [len(part.read_text().split()) for part in parts] == [300_000, 1, 2]
    failing = cramped.copies(["SELECT error('torn')", "SELECT 1"], "HEADER false")
    with pytest.raises(duckdb.Error, match="torn"), failing as parts:
        list(parts)
    assert cramped.value("SELECT current_setting('threads')") == workspace.MAX_THREADS


def test_making_room_frees_memory_and_keeps_the_tables(cramped):
    used, limit = "SELECT sum(memory_usage_bytes) FROM duckdb_memory()", "SELECT current_setting('memory_limit')"
    cramped.run("CREATE TABLE numbers AS FROM range(4000000) numbers(n)")
    before = cramped.value(used), cramped.value(limit)
    cramped.make_room()
    assert cramped.value(used) <= 10e6 < before[0]
    assert cramped.value(limit) == before[1]
    assert cramped.value("SELECT sum(n) FROM numbers") == 4_000_000 * 3_999_999 // 2


def test_room_is_left_for_arrays_until_the_block_ends():
    limit = "SELECT current_setting('memory_limit')"
    with Workspace() as roomy:
        with roomy.room_for(2_000_000_000 - 2**30), roomy.room_for(1000):
            roomy.make_room()
            assert roomy.value(limit) == "1.0 GiB"
        assert roomy.value(limit) == "1.8 GiB"


def test_another_threads_tables_are_shared_and_not_dropped_as_temporary():
    with Workspace() as first:
        with first.another_thread() as (thread, second), first.temporary_tables():
            first.create("passing", "SELECT 1")
            kept = thread.submit(second.create, "kept", "SELECT 2").result()
        assert first.rows("SELECT table_name FROM duckdb_tables()") == [(kept,)]


def test_another_threads_task_is_stopped_when_the_block_ends():
    started = Event()

    def endless(own):
        while True:
            started.set()
            own.run("SELECT sum(hash(n)) FROM range(10000000) numbers(n)")

    with Workspace() as first:
        with first.another_thread() as (thread, second):
            task = thread.submit(endless, second)
            started.wait()
        assert isinstance(task.exception(), duckdb.Error)
