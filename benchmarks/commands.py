"""Times every command and the Python API as whole processes, beside DuckDB alone in the same run.

    python benchmarks/commands.py [--assets 1000 200000 2000000] [--only rank] [--skip python:] [--repeats 3]

The peer of `import` is a Python process in which DuckDB loads the same CSV. The peer of the others is one in
which DuckDB reads the same table, sorts it and writes it as CSV. Each figure is the best of its repeats.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"
GEODECIDE = str(Path(sys.executable).with_name("geodecide"))
SHEET_ROWS = 1_048_576

SORT = "duckdb.connect('plain.duckdb', read_only=True).sql(\"COPY (FROM assets ORDER BY height, asset_id) TO 'a.csv'\")"
LOAD = "duckdb.connect('new.duckdb').sql(\"CREATE TABLE assets AS FROM 'assets.csv'\")"
PEERS = {"sort": f"import duckdb; {SORT}", "load": f"import duckdb; {LOAD}"}

# `plain` has the shipped models, and `names` is the same with soil names in place of strengths. `trained` has the
# learnt models too, and site columns for each wall. `history` has ten events for each asset, and `edited` is a copy
# of it for the commands that write.
SIZED = [
    "import new.duckdb assets.csv",
    "rank plain.duckdb -o a.csv",
    "rank names.duckdb -o a.csv",
    "rank trained.duckdb -o a.csv",
    "rank trained.duckdb --ruleset wet-winter -o a.csv",
    "rank trained.duckdb",
    *(f"rank trained.duckdb -o a.{ending}" for ending in ("parquet", "json", "geojson", "gpkg", "xlsx")),
    "rank trained.duckdb --sensitivity",
    "explain trained.duckdb EM-0007",
    "check trained.duckdb",
    "compare usual.csv wet.csv",
    "calibrate trained.duckdb failures.csv --from 2017 --to 2026 --backdate -o rates.yaml",
    "forecast trained.duckdb --years 10",
    "plan trained.duckdb --budget {budget} -o plan.csv",
    "plan trained.duckdb --budget {budget} --years 10 -o plan.csv",
    "report trained.duckdb --budget {budget} -o report.html",
    "rain watch trained.duckdb long.csv gauges.csv forecast.csv -o a.csv",
    "history history.duckdb EM-0007",
    "record edited.duckdb EM-0007 inspected_on=today grade=E",
    "undo edited.duckdb",
    "calibrate history.duckdb -o rates.yaml",
    "deterioration train edited.duckdb",
    "rain train edited.duckdb long.csv gauges.csv",
    "python: geodecide.import_files('new.duckdb', 'assets.csv')",
    "python: geodecide.write_map('new.yaml', 'assets.csv')",
    "python: geodecide.rank('trained.duckdb').write('a.csv')",
    "python: geodecide.sensitivity(geodecide.rank('trained.duckdb'))",
    "python: geodecide.explain('trained.duckdb', 'EM-0007')",
    "python: geodecide.check('trained.duckdb')",
    "python: geodecide.compare('usual.csv', 'wet.csv').rows(20)",
    "python: geodecide.calibrate('trained.duckdb', 'failures.csv', 2017, 2026, backdate=True)",
    "python: geodecide.forecast('trained.duckdb', years=10).network",
    "python: geodecide.make_plan(geodecide.rank('trained.duckdb'), {budget}).write('plan.csv')",
    "python: geodecide.write_report('trained.duckdb', 'report.html', budget={budget})",
    "python: geodecide.history('history.duckdb', 'EM-0007')",
    "python: geodecide.record('edited.duckdb', 'EM-0007', inspected_on='today', grade='E')",
    "python: geodecide.undo('edited.duckdb')",
    "python: geodecide_rain.watch('trained.duckdb', 'long.csv', 'gauges.csv', 'forecast.csv').assets.write('a.csv')",
    "python: geodecide_rain.train('edited.duckdb', 'long.csv', 'gauges.csv')",
]
UNSIZED = [
    "--help",
    "demo new.duckdb",
    "plugins",
    "plugins new tunnel",
    "rules list",
    "rules show",
    "rules names",
    "rules test",
    "deterioration show demo.duckdb",
    "shallow assess --height 6 --angle 27 --unit-weight 19 --cohesion 2 --friction-angle 24",
    "circular assess --height 10 --angle 30 --unit-weight 19 --cohesion 8 --friction-angle 28",
    "circular evaluate {examples}/circular-cases.csv",
    "circular train teacher.duckdb {examples}/circular-cases.csv",
    *(f"circular {name}" for name in ("network", "diagnose", "explanation", "sensitivity", "correlations")),
    "wall assess --height 6 --top-width 0.4 --base-width 3 --unit-weight 18 --cohesion 0 --friction-angle 32",
    "wall study",
    "ehc show teacher.duckdb",
    "ehc choose teacher.duckdb --type embankment",
    "technique train teacher.duckdb",
    "technique show teacher.duckdb EX-0011",
    "technique recommend teacher.duckdb EX-0011",
]

PREPARE = """
import sys, duckdb
from pathlib import Path
from geodecide.api.network import load_states, save_state
with duckdb.connect('trained.duckdb') as network:
    network.sql('''ATTACH 'teacher.duckdb' (READ_ONLY);
        CREATE OR REPLACE TABLE assets AS SELECT * EXCLUDE (site) FROM assets LEFT JOIN (
            SELECT row_number() OVER () - 1 AS site, COLUMNS('^(excavation|site|ground|neighbour)_|_thickness|r_depth')
            FROM teacher.assets WHERE asset_type = 'excavation'
        ) ON site = CASE WHEN asset_type = 'gravity_wall' THEN hash(asset_id) % 120 END''')
for teacher, model in (('teacher', 'technique'), ('teacher', 'ehc'), ('demo', 'deterioration')):
    for key, state in load_states(Path(f'{teacher}.duckdb'), model).items():
        save_state(Path('trained.duckdb'), model, key, state)
with duckdb.connect('plain.duckdb', read_only=True) as network:
    network.sql("COPY assets TO 'assets.csv'")
    network.sql('''COPY (SELECT asset_id, DATE '2017-01-01' + (hash(name) % 3650)::INT AS failed_on FROM assets
        WHERE hash(asset_id) % 1000 < 3 ** (ascii(grade) - 64)) TO 'failures.csv' ''')
"""
RAIN = "import rain; rain.write_rain('plain.duckdb', {gauges})"
HISTORY = """
import pathlib, record, shutil
folder = pathlib.Path('events').resolve()
folder.mkdir()
record.write_files(folder, {assets})
shutil.move(record.with_history(folder), 'history.duckdb')
shutil.rmtree(folder)
"""


def measure(command, repeats=1):
    """The least wall time in seconds, and the peak memory in MB."""
    # An installed package has its bytecode, so it is kept here too.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    results = []
    for _ in range(repeats):
        for made in Path().glob("new*"):
            made.unlink()
        shutil.rmtree("geodecide-tunnel", ignore_errors=True)
        if "edited.duckdb" in " ".join(map(str, command)):
            shutil.copy("history.duckdb", "edited.duckdb")
            if "undo" in " ".join(map(str, command)):
                subprocess.run([GEODECIDE, "record", "edited.duckdb", "EM-0007", "height=9"], capture_output=True)
        with tempfile.TemporaryFile() as log:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=log, stderr=log, env=environment | {"PYTHONPATH": str(HERE)})
            _, process.returncode, usage = os.wait4(process.pid, 0)
            results.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
            if process.returncode:
                log.seek(0)
                sys.exit(f"{command} failed:\n{log.read().decode()}")
        if results[-1][0] > 15:
            break
    return min(results)


def command_of(line, **values):
    if (call := line.removeprefix("python: ")) != line:
        return [sys.executable, "-c", f"import {call.partition('.')[0]}; {call.format(**values)}"]
    return [GEODECIDE, *(word.format(**values) for word in line.split())]


def make_network(name, assets, seed, *options):
    Path(name).unlink(missing_ok=True)
    measure([sys.executable, HERE / "networks.py", name, str(assets), str(seed), *options])


def prepare(assets, lines):
    """Make the files that these lines read. Models are trained on other networks than those that are timed."""
    wanted = " ".join(lines)
    make_network("plain.duckdb", assets, assets)
    shutil.copy("plain.duckdb", "trained.duckdb")
    measure([sys.executable, "-c", PREPARE])
    if "names.duckdb" in wanted:
        make_network("names.duckdb", assets, assets, "names")
    if "usual.csv" in wanted:
        measure(command_of("rank trained.duckdb -o usual.csv"))
        measure(command_of("rank trained.duckdb --ruleset wet-winter -o wet.csv"))
    if "gauges.csv" in wanted:
        measure([sys.executable, "-c", RAIN.format(gauges=min(1000, assets // 200))])
    if "history.duckdb" in wanted or "edited.duckdb" in wanted:
        measure([sys.executable, "-c", HISTORY.format(assets=assets)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assets", type=int, nargs="*", default=[1000, 200_000, 2_000_000])
    parser.add_argument("--only", nargs="*", default=[""], help="Only the commands that hold one of these texts.")
    parser.add_argument("--skip", nargs="*", default=[], help="Not the commands that hold one of these.")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    def chosen(lines):
        kept = (line for line in lines if any(text in line for text in options.only))
        return [line for line in kept if not any(text in line for text in options.skip)]

    measure(command_of("demo demo.duckdb"))
    make_network("teacher.duckdb", 20_000, 0)
    print(f"ehc train --quick, on 20,000 assets: {measure(command_of('ehc train teacher.duckdb --quick'))[0]:.0f} s")
    measure(command_of("technique train teacher.duckdb"))
    print("\n| Command | Seconds | MB |\n|---|---|---|")
    for line in chosen(UNSIZED):
        seconds, memory = measure(command_of(line, examples=EXAMPLES), options.repeats)
        print(f"| `{line}` | {seconds:.2f} | {memory:.0f} |", flush=True)
    for assets in options.assets:
        lines = [line for line in chosen(SIZED) if "xlsx" not in line or assets < SHEET_ROWS]
        prepare(assets, lines)
        peers = {name: [sys.executable, "-c", code] for name, code in PEERS.items()}
        commands = peers | {line: command_of(line, budget=5000 * assets) for line in lines}
        # Each round runs every command once, so that a slow spell of the machine does not take all of one's runs.
        rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(options.repeats)]
        rounds.append({name: measure(command, 2) for name, command in peers.items()})
        best = {name: min(timed[name] for timed in rounds if name in timed) for name in commands}
        print(f"\n{assets:,} assets\n\n| Command | Seconds | x DuckDB | MB |\n|---|---|---|---|")
        for name in peers:
            seconds, memory = best[name]
            print(f"| DuckDB alone: {name} | {seconds:.2f} | 1.0 | {memory:.0f} |")
        for line in lines:
            seconds, memory = best[line]
            ratio = seconds / best["load" if "assets.csv" in line else "sort"][0]
            print(f"| `{line}` | {seconds:.2f} | {ratio:.1f} | {memory:.0f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
