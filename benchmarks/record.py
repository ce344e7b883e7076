"""The record's speed and size, each as a ratio to a baseline from the same run.

    python benchmarks/record.py [ASSETS] [PART...]

The parts are rank, import, undo, width and size; the default is all five, with 200,000 assets and ten events each.
Times are of whole commands, start-up included, and are the least of three runs.
"""

import shutil
import subprocess
import sys
import time
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from networks import make_network

import geodecide

GEODECIDE = [sys.executable, "-m", "geodecide"]
EVENTS = {"inspections": 9.4, "works": 0.5, "failures": 0.1}
"""For each asset, over twenty years."""
WIDTHS = (250, 500, 1000)
RUNS = 3


def seconds(*commands, before=lambda: None):
    """The least time of each command. They take turns, so that a busy spell of the machine falls on all alike."""
    times = [[] for _ in commands]
    for _ in range(RUNS):
        for command, taken in zip(commands, times, strict=True):
            before()
            start = time.perf_counter()
            subprocess.run([str(word) for word in command], check=True, capture_output=True)
            taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def write_files(folder, assets):
    """register.csv, which has no dates, and a file for each kind of event."""
    make_network(folder / "synthetic.duckdb", assets)
    with duckdb.connect(folder / "synthetic.duckdb", read_only=True) as connection:
        connection.execute(f"COPY (SELECT * EXCLUDE (inspected_on) FROM assets) TO '{folder}/register.csv'")
        details = {
            "inspections": "day AS inspected_on, ['A', 'A', 'A', 'B', 'B', 'C', 'C', 'D'][1 + luck % 8] AS grade,"
            " ['good', 'good', 'good', 'good', 'poor'][1 + luck % 5] AS drainage, luck % 97 = 0 AS moving",
            "works": "day AS completed_on, ['maintain', 'drain', 'refurbish', 'renew'][1 + luck % 4] AS treatment",
            "failures": "day AS failed_on",
        }
        for kind, share in EVENTS.items():
            events = (
                f"SELECT asset_id, (hash(asset_id, turn, '{kind}') >> 8)::BIGINT AS luck,"
                " current_date - (1 + 730 * turn + luck % 719)::INTEGER AS day"
                f" FROM assets, range(10) turns(turn) WHERE luck // 1000 % 1000 < {100 * share}"
            )
            connection.execute(f"COPY (SELECT asset_id, {details[kind]} FROM ({events})) TO '{folder}/{kind}.csv'")


def with_history(folder):
    path = folder / "history.duckdb"
    if not path.exists():
        geodecide.import_files(path, *(folder / f"{name}.csv" for name in ("register", *EVENTS)))
    return path


def time_rank(folder):
    """Against the same assets, with today's values, in a file that has nothing else."""
    history, plain = with_history(folder), folder / "plain.duckdb"
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH '{history}' AS h (READ_ONLY); ATTACH '{plain}' AS p (STORAGE_VERSION 'v1.0.0')")
        connection.execute("CREATE OR REPLACE TABLE p.assets AS FROM h.assets")
    rank, earlier = [*GEODECIDE, "rank", "-o", folder / "list.csv"], date(date.today().year - 5, 1, 1)
    base, today, past = seconds([*rank, plain], [*rank, history], [*rank, history, "--as-of", earlier])
    print(f"rank with no history: {base:.2f} s; today: {today / base:.2f}x; five years ago: {past / base:.2f}x")


def import_ratio(folder, file, onto=None):
    """The time of an import, into a new database or a copy of `onto`, and its ratio to DuckDB's load of the file."""
    target = folder / "target.duckdb"

    def reset():
        target.unlink(missing_ok=True)
        if onto:
            shutil.copyfile(onto, target)

    load = f"import duckdb; duckdb.connect({str(target)!r}).execute(\"CREATE TABLE loaded AS FROM '{file}'\").close()"
    ours, duckdbs = seconds([*GEODECIDE, "import", target, file], [sys.executable, "-c", load], before=reset)
    return ours, ours / duckdbs


def time_import(folder):
    register = folder / "register.duckdb"
    if not register.exists():
        geodecide.import_files(register, folder / "register.csv")
    for name, file, onto in (
        ("a register", "register.csv", None),
        ("the same register again", "register.csv", register),
        ("its inspections", "inspections.csv", register),
    ):
        print("import {}: {:.2f} s, {:.2f}x".format(name, *import_ratio(folder, folder / file, onto)))


def time_undo(folder):
    """Of one recorded inspection, against the `record` command that made it."""
    recorded, target = folder / "recorded.duckdb", folder / "target.duckdb"
    shutil.copyfile(with_history(folder), recorded)
    geodecide.record(recorded, "EM-0007", inspected_on="today", grade="E")
    record = [*GEODECIDE, "record", target, "EM-0008", "inspected_on=today", "grade=E"]
    made, undone = seconds(record, [*GEODECIDE, "undo", target], before=lambda: shutil.copyfile(recorded, target))
    print(f"record an inspection: {made:.2f} s; undo one: {undone:.2f} s, {undone / made:.2f}x")


def time_width(folder):
    """An older inspection of 200 known assets, in ever more columns."""
    for width in WIDTHS:
        newer, older, path = (
            folder / f"{name}-{width}.{end}" for name, end in (("newer", "csv"), ("older", "csv"), ("wide", "duckdb"))
        )
        for file, day in ((newer, "2024-05-01"), (older, "2020-05-01")):
            header = ",".join(["asset_id,asset_type,inspected_on", *(f"finding_{n}" for n in range(width - 3))])
            rows = (f"A{row},embankment,{day}" + f",{row + int(day[3])}.5" * (width - 3) for row in range(200))
            file.write_text("\n".join([header, *rows]))
        geodecide.import_files(path, newer)
        ours, _ = import_ratio(folder, older, path)
        print(f"import an older inspection of {width} columns: {ours:.2f} s, {1000 * ours / width:.1f} ms a column")


def measure_size(folder):
    path = folder / "repeated.duckdb"
    geodecide.import_files(path, folder / "register.csv")
    first = path.stat().st_size
    for _ in range(12):
        geodecide.import_files(path, folder / "register.csv")
    print(
        f"twelve more imports of the same register: {first / 1e6:.1f} MB grew by {path.stat().st_size / first - 1:.1%}"
    )


PARTS = {"rank": time_rank, "import": time_import, "undo": time_undo, "width": time_width, "size": measure_size}

if __name__ == "__main__":
    with TemporaryDirectory() as name:
        write_files(Path(name), int(sys.argv[1]) if sys.argv[1:] else 200_000)
        for part in sys.argv[2:] or PARTS:
            PARTS[part](Path(name))
