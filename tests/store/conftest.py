import os
import signal
import subprocess
import sys
from datetime import date
from itertools import count

import duckdb
import pytest

import geodecide
from geodecide.contract.standard import STANDARD_COLUMNS
from geodecide.db.keys import FAILURES_KEY, WORKS_KEY, found_key, name_of, since_key
from geodecide.db.workspace import Workspace
from geodecide.host.registry import load_plugins
from geodecide.store import database
from geodecide.store.snapshot import assets_on

KEYS = [*map(found_key, ("grade", "drainage", "moving")), since_key("grade"), WORKS_KEY, FAILURES_KEY]


@pytest.fixture(scope="session")
def registry():
    return load_plugins()


@pytest.fixture(autouse=True)
def plugins_loaded_once(monkeypatch, registry):
    """To look for the installed plugins takes a sixth of a small import, and these tests make hundreds."""
    for module in ("importing", "record"):
        monkeypatch.setattr(f"geodecide.library.{module}.load_plugins", lambda: registry)


@pytest.fixture
def load(db, write):
    """Import CSV texts as one revision, and return what changed."""
    serial = count(1)

    def load(*texts, into=db, **options):
        files = [write(f"file{next(serial)}.csv", text) for text in texts]
        return geodecide.import_files(into, *files, **options)[0].changes

    return load


@pytest.fixture
def edit(db):
    """Run a user's own SQL."""

    def edit(statements, path=db):
        with duckdb.connect(path) as connection:
            return connection.execute(statements).fetchall()

    return edit


@pytest.fixture
def known(db):
    """What a ranking would be given: each asset's values and the record's keys by id, less the empty ones."""

    def known(as_of=None, revision=None, path=db, keys=KEYS):
        day = date.fromisoformat(as_of) if isinstance(as_of, str) else as_of
        with Workspace() as workspace, database.reading(workspace, path):
            snapshot = assets_on(workspace, path, STANDARD_COLUMNS.values(), day, revision)
            rows = workspace.records(snapshot.query(snapshot.columns.values(), keys))
        return {
            row.pop("asset.asset_id"): {
                key if key in keys else name_of(key) or key: value
                for key, value in row.items()
                if value not in (None, [])
            }
            for row in rows
        }

    return known


# Sends itself a signal after the first statement that starts with the given words, or during a query run then.
STOPPED = """
import os, sys, threading
from geodecide.db.workspace import Workspace
from geodecide.cli.main import main
point, number, during, original = *sys.argv[1:4], Workspace.run
def run(self, statement):
    original(self, statement)
    if statement.startswith(point) and during:
        threading.Timer(0.05, os.kill, (os.getpid(), int(number))).start()
        original(self, during)
    elif statement.startswith(point):
        os.kill(os.getpid(), int(number))
Workspace.run = run
main(sys.argv[4:])
"""


@pytest.fixture
def killed(tmp_path):
    """Run a command that gets a signal at a point of its work. Its temporary files go in `tmp_path`."""

    def killed(point, *arguments, number=signal.SIGKILL, during=""):
        command = [sys.executable, "-c", STOPPED, point, str(int(number)), during, *arguments]
        return subprocess.run(command, capture_output=True, text=True, env={**os.environ, "TMPDIR": str(tmp_path)})

    return killed
