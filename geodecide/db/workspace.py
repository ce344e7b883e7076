"""A private, in-memory DuckDB. Users' databases are attached to it, never opened directly, so that a
stored macro cannot replace a function and a stored view cannot read another file."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from copy import copy
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import duckdb

from geodecide.db import sql

# Past this, DuckDB moves its tables to the scratch folder.
MEMORY_LIMIT = 2_000_000_000
_LEAST_MEMORY = 700_000_000
_RESTING_MEMORY = 100_000_000
# Each thread needs a share of that limit which cannot be moved.
MAX_THREADS = 4


class Workspace:
    """A connection and a scratch folder, both gone once it is closed."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="geodecide-", ignore_cleanup_errors=True)
        self._serial, self._named = count(), list[str]()
        self._memory_limit = MEMORY_LIMIT
        self.scratch = Path(self._folder.name).resolve()
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "memory_limit": f"{MEMORY_LIMIT}B",
                "temp_directory": str(self.scratch / "spill"),
            }
        )
        self.run("SET enable_progress_bar = false")
        self.threads: int = min(self.value("SELECT current_setting('threads')"), MAX_THREADS)
        self.run(f"SET threads = {self.threads}")

    def seal(self) -> None:
        """From here on, touch no file but the attached database and the scratch folder.

        That database, and no other, can be attached again once it has been let go.
        """
        if self.value("SELECT current_setting('lock_configuration')"):
            return
        self.run(f"SET allowed_directories = [{sql.literal(str(self.scratch))}]")
        self.run("SET enable_external_access = false")
        self.run("SET allowed_configs = ['threads', 'memory_limit']")
        self.run("SET lock_configuration = true")

    def make_room(self) -> None:
        """Move large tables to the scratch folder, before Python needs much memory of its own."""
        self.run(f"SET memory_limit = '{_RESTING_MEMORY}B'; SET memory_limit = '{self._memory_limit}B'")

    @contextmanager
    def room_for(self, size: float) -> Iterator[None]:
        """Keep the tables in less memory during the block, so that arrays of so many bytes fit beside them.

        Where even the least that queries need is too much, the tables are moved out until a query next reads them.
        """
        usual = self._memory_limit
        self._limit_memory(min(usual, max(MEMORY_LIMIT - int(size), _LEAST_MEMORY)))
        if size > MEMORY_LIMIT - _LEAST_MEMORY:
            self.make_room()
        try:
            yield
        except KeyboardInterrupt:
            self.connection.interrupt()  # or the next statement would wait for a query that Ctrl-C left running
            raise
        finally:
            self._limit_memory(usual)

    def _limit_memory(self, size: int) -> None:
        self._memory_limit = size
        self.run(f"SET memory_limit = '{size}B'")

    def fresh(self, stem: str) -> str:
        """A name that no other table or scratch file has."""
        self._named.append(name := f"{stem}_{next(self._serial)}")
        return name

    def run(self, statement: str) -> None:
        self.connection.execute(statement)

    def create(self, stem: str, query: str) -> str:
        """Make a table of a query's rows, and return its name."""
        table = self.fresh(stem)
        self.run(f"CREATE TABLE {table} AS {query}")
        return table

    def drop(self, *tables: str) -> None:
        self.run("; ".join(f"DROP TABLE IF EXISTS {table}" for table in tables))

    @contextmanager
    def temporary_tables(self) -> Iterator[None]:
        """Drop every table that is made in the block, when it ends."""
        listing = "SELECT table_name FROM duckdb_tables() WHERE database_name = 'memory'"
        before = len(self._named)
        yield
        tables = {name for (name,) in self.rows(listing)}
        self.drop(*(name for name in self._named[before:] if name in tables))

    @contextmanager
    def another_thread(self) -> Iterator[tuple[ThreadPoolExecutor, Self]]:
        """A thread, and the same tables on a connection for its tasks. Those that outlast the block fail."""
        other = copy(self)
        # A connection cannot be closed while it is busy, so that waits until the thread has ended.
        with self.connection.cursor() as cursor, ThreadPoolExecutor(1) as thread:
            with self.connection.cursor() as closed:
                other.connection, other._named = cursor, []
            try:
                yield thread, other
            finally:
                other.connection = closed
                cursor.interrupt()

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()

    def value(self, query: str) -> Any:
        return self.rows(query)[0][0]

    def exists(self, source: str) -> bool:
        """Whether a FROM clause, with its WHERE, gives any row."""
        return bool(self.rows(f"SELECT 1 {source} LIMIT 1"))

    def records(self, query: str, limit: int | None = None) -> list[dict[str, Any]]:
        result = self.connection.execute(query if limit is None else f"{query} LIMIT {int(limit)}")
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def types(self, relation: str) -> dict[str, str]:
        """The SQL type of each column of a table, a view or a query in brackets."""
        return {row[0]: row[1] for row in self.rows(f"DESCRIBE SELECT * FROM {relation}")}

    def store(self, columns: Mapping[str, Any], select: str = "*") -> str:
        """Make a table from numpy arrays, where NaN and None are NULL, and return its name."""
        table = self.fresh("arrays")
        with registered(self.connection, columns) as arrays:
            self.run(f"CREATE TABLE {table} AS SELECT {select} FROM {arrays}")
        return table

    def copy(self, query: str, path: Path, options: str) -> None:
        """Write a query's rows to a file, by way of the scratch folder."""
        written = self.scratch / self.fresh("export")
        statement = f"COPY ({query}) TO {sql.literal(str(written))} ({options})"
        try:
            self.run(statement)
        except duckdb.OutOfMemoryException:
            # To keep the order, each of several threads holds over 100,000 finished rows. One alone holds none.
            self.run("SET threads = 1")
            self.run(statement)
            self.run(f"SET threads = {self.threads}")
        shutil.move(written, path)

    @contextmanager
    def copies(self, queries: Sequence[str], options: str) -> Iterator[Iterator[Path]]:
        """A scratch file for each query, in order. Later ones are written, a thread each, while the first are read."""

        def copy(query: str, path: Path) -> Path:
            with self.connection.cursor() as cursor:
                cursor.execute(f"COPY ({query}) TO {sql.literal(str(path))} ({options})")
            return path

        self.run("SET threads = 1")
        pool = ThreadPoolExecutor(self.threads)
        try:
            yield pool.map(copy, queries, [self.scratch / self.fresh("export") for _ in queries])
        finally:
            pool.shutdown(cancel_futures=True)
            self.run(f"SET threads = {self.threads}")

    def close(self) -> None:
        with suppress(duckdb.ConnectionException):  # it is closed already
            self.connection.interrupt()  # or closing would wait for a query that Ctrl-C left running
        self.connection.close()
        self._folder.cleanup()

    @contextmanager
    def closed_on_error(self) -> Iterator[Self]:
        """For a workspace that outlives the block, as part of its result."""
        try:
            yield self
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextmanager
def registered(connection: duckdb.DuckDBPyConnection, columns: Mapping[str, Any]) -> Iterator[str]:
    """Numpy arrays as a view, for the length of the block."""
    connection.register("registered", dict(columns))
    try:
        yield "registered"
    finally:
        connection.unregister("registered")


def first_line(error: Exception) -> str:
    """DuckDB's own words for a failure, without its echo of our SQL."""
    return str(error).partition("\n")[0]
