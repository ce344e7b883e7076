"""`import`: read every file, report every problem, and only then write, as one revision."""

import json
import os
import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import date
from itertools import count
from pathlib import Path

from geodecide.contract.columns import Column
from geodecide.contract.errors import InputError
from geodecide.contract.standard import ASSET_TYPE, CHAINAGE_END, CHAINAGE_START, INSPECTED_ON
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.formats.files import printable, whole_file
from geodecide.formats.reading.answers import NO_ANSWERS, Answers
from geodecide.formats.reading.asset_types import asset_type_of
from geodecide.formats.reading.headers import Match
from geodecide.formats.reading.registers import read_register, register_columns
from geodecide.formats.reading.table import Table
from geodecide.formats.text import fold
from geodecide.store import changes, database, event_lists, incoming, known_places, likely_headers
from geodecide.store.changes import Changes
from geodecide.store.event_lists import AssetRows
from geodecide.store.known_assets import KnownAssets, SimilarIds
from geodecide.store.revising import Writer, revising
from geodecide.store.sources import CLEARED, LINE


@dataclass(frozen=True)
class Declarations:
    """What the core and the plugins declare."""

    columns: Sequence[Column]
    outputs: Collection[str]
    """The names of the models' outputs, which an exported list holds."""
    asset_types: Collection[str]
    """The types that models assess, which are never taken for another."""


@dataclass(frozen=True)
class ImportOptions:
    answers: Answers = NO_ANSWERS
    asset_type: str | None = None
    on: date | None = None
    """The date of the inspection that a file's undated rows record."""
    similar_ids: SimilarIds | None = None
    keep_headers: bool = False
    """Whether a header that looks like a declared column is one of the user's own."""
    skip_invalid: bool = False
    dry_run: bool = False
    by: str | None = None
    why: str | None = None


@dataclass(frozen=True)
class Imported:
    """What became of one file."""

    path: Path
    added: int
    updated: int
    """How many of its assets were known already."""
    rejected: int
    rejects: Path | None
    matches: Sequence[Match]
    remarks: Sequence[str]
    changes: Changes
    """What the whole import changed. It is the same for each of its files."""


@dataclass(frozen=True)
class _Checked:
    table: Table
    complaint: str
    rejected: int
    added: int
    updated: int
    asset_rows: AssetRows | None
    stale_metres: str | None
    """A table of the lines that take away their assets' `chainage_start` and `chainage_end`."""


def import_files(
    path: Path, files: Sequence[Path], declarations: Declarations, options: ImportOptions
) -> list[Imported]:
    """Import files as one revision. The database is made if there is none."""
    if not files:
        raise InputError("Name a file to import.")
    if options.on and options.on > date.today():
        raise InputError(f"--on {options.on} is after today. Give the date of the inspection.")
    if options.asset_type is not None:
        if not (name := fold(options.asset_type)):
            raise InputError("--type needs a name, such as soil_cutting.")
        options = replace(
            options, asset_type=name if name in declarations.asset_types else asset_type_of(options.asset_type)
        )
    columns = register_columns(declarations.columns, options.asset_type)
    with _target(path, options.dry_run) as target, Workspace() as workspace, ExitStack() as rejects_files:
        stored = _stored_types(path)
        known_text = [header for header, sql_type in stored.items() if sql_type == "VARCHAR"]
        tables = [
            read_register(workspace, file, columns, options.answers, known_text, declarations.asset_types)
            for file in files
        ]
        for table in tables:
            incoming.prepare(table, stored, declarations.outputs)
        with revising(workspace, target, create=True) as writer:
            checked = _check(KnownAssets.of(writer.record), tables, stored, options)
            rejects = [
                _write_rejects(file.table, path, at, rejects_files) if file.rejected and not options.dry_run else None
                for at, file in enumerate(checked)
            ]
            for table in tables:
                table.cells.drop(workspace)
            changed = _write(writer, checked, options)
    return [
        Imported(
            f.table.path, f.added, f.updated, f.rejected, file, [*f.table.matches.values()], f.table.remarks, changed
        )
        for f, file in zip(checked, rejects, strict=True)
    ]


@contextmanager
def _target(path: Path, dry_run: bool) -> Iterator[Path]:
    """The database to write. A dry run does the whole import on a copy, which is then thrown away."""
    if not dry_run:
        yield path
        return
    with Workspace() as workspace:
        copy = workspace.scratch / path.name
        if path.exists():
            with database.reading(workspace, path, needs_assets=False):
                for original in filter(Path.exists, (path.resolve(), Path(f"{path.resolve()}.wal"))):
                    shutil.copyfile(original, f"{copy}{original.name.removeprefix(path.resolve().name)}")
        yield copy


def _stored_types(path: Path) -> dict[str, str]:
    """The columns of `assets`, if the database exists and may be imported into."""
    if not path.exists():
        return {}
    with Workspace() as workspace, database.reading(workspace, path, needs_assets=False):
        if "synthetic" in database.facts(workspace):
            raise InputError(
                f"{path} is the synthetic demo, whose models must never score real assets. Import into a new file."
            )
        found = database.table_type(workspace, database.ASSETS)
        if found == "VIEW":
            raise InputError(f"In {path}, assets is a view. Change the tables behind it, or import into a new file.")
        return workspace.types(database.ASSETS) if found else {}


def _check(
    known: KnownAssets, tables: Sequence[Table], stored: Collection[str], options: ImportOptions
) -> list[_Checked]:
    """Hold each file against the assets known before it, and take out its invalid rows. Registers go first."""
    in_turn = sorted(tables, key=lambda table: ASSET_TYPE.name not in table.matches)
    by_name = {table.name: _check_file(known, table, stored, options) for table in in_turn}
    checked = [by_name[table.name] for table in tables]
    complaints = "\n".join(file.complaint for file in checked if file.complaint)
    if "in a map" in complaints:
        complaints += "\n`--write-map FILE` lists the words to recode."
    if complaints and not options.skip_invalid:
        raise InputError(
            f"{complaints}\nNothing was imported. Mend these, or add --skip-invalid to load the other rows."
        )
    if not any(file.added or file.updated for file in checked):
        raise InputError(f"{complaints}\nNo row is valid, so nothing was imported.")
    for file in checked:
        _require_types(file, known.untyped(file.table))
    return checked


def _check_file(known: KnownAssets, table: Table, stored: Collection[str], options: ImportOptions) -> _Checked:
    is_typed = ASSET_TYPE.name in table.matches or options.asset_type is not None
    known.refuse_row_numbers(table)
    known.settle_twins(table, options.similar_ids)
    events = event_lists.find_event_rows(table, known, is_typed)
    lists_events = bool(events and events.is_whole_file)
    if not options.keep_headers:
        likely_headers.require_answer(table, known, stored, lists_events)
    known_places.check_against_network(table, known, lists_events)
    if options.on:
        _date_as_inspection(table, options.on)
    incoming.report_rows(table, date.today(), lists_events)
    complaint = table.complaint()
    invalid = f"{LINE} IN (SELECT line FROM {table.problems})"
    rejected = table.workspace.value(f"DELETE FROM {table.name} WHERE {invalid}") if complaint else 0
    if ASSET_TYPE.name in table.matches and not table.matches[ASSET_TYPE.name].chosen:
        known.refuse_guessed_retyping(table)
    if options.asset_type is not None:
        known.give_type(table, options.asset_type)
    asset_rows = event_lists.take_asset_rows(table, known, events) if events else None
    if events:
        event_lists.keep_with_events(table, events)
    if not lists_events:
        known_places.keep_extents(table, known, is_typed)
    known.keep_lengths(table)
    stale_metres = known_places.stale_metres(table, known)
    added, updated = known.learn(table, asset_rows.table if asset_rows else None)
    return _Checked(table, complaint, rejected, added, updated, asset_rows, stale_metres)


def _date_as_inspection(table: Table, day: date) -> None:
    if INSPECTED_ON.name not in table.matches:
        table.matches[INSPECTED_ON.name] = Match("--on", INSPECTED_ON)
        table.workspace.run(f"ALTER TABLE {table.name} ADD COLUMN inspected_on DATE")
    # In a register with grades, the date of the last work or failure does not date the grade.
    findings = [f"{name} IS NOT NULL" for name in ("grade", "drainage", "moving") if name in table.matches]
    no_event = " AND ".join(f"{name} IS NULL" for name in incoming.event_dates(table))
    table.workspace.run(
        f"UPDATE {table.name} SET inspected_on = {sql.literal(day)}"
        f" WHERE inspected_on IS NULL AND ({' OR '.join([no_event, *findings])})"
    )


def _require_types(file: _Checked, untyped: int) -> None:
    table = file.table
    if untyped and untyped == file.added and not file.updated and ASSET_TYPE.name not in table.matches:
        raise InputError(
            f"{table.path} has no asset_type column, and none of its ids is in the database. Say what its assets"
            " are with --type, as in --type soil_cutting. Nothing was imported."
        )
    if untyped := min(untyped, file.added):
        table.remarks.append(
            f"{table.path}: {untyped:,} new assets have no asset_type. Check their ids, or give --type."
        )


def _write(writer: Writer, checked: Sequence[_Checked], options: ImportOptions) -> Changes:
    names = [printable(file.table.path.name) for file in checked]
    revision = writer.begin("import", ", ".join(names), options.by, options.why)
    for file, name in zip(checked, names, strict=True):
        if file.asset_rows:
            writer.add("file", name, file.asset_rows.table, file.asset_rows.matches)
        if file.added or file.updated:
            writer.add("file", name, *_rows_to_save(writer, file))
        # Its place is kept twice, since the database may move with its files or without them.
        place = file.table.path.resolve()
        folder = writer.record.path.resolve().parent
        paths = [printable(place), printable(os.path.relpath(place, folder) if place.drive == folder.drive else place)]
        row = [revision.made_at, name, file.added, file.updated, file.rejected, revision.number]
        writer.record.workspace.connection.execute(
            f"INSERT INTO {database.IMPORTS} VALUES (?, ?, ?, ?, ?, ?, ?)", [*row, json.dumps(paths)]
        )
    return changes.finish(writer)


def _rows_to_save(writer: Writer, file: _Checked) -> tuple[str, dict[str, Match]]:
    """A file's rows and columns as `Writer.add` takes them."""
    table = file.table
    if not file.stale_metres:
        return table.name, table.matches
    ends = {column.name: Match(column.name, column) for column in (CHAINAGE_START, CHAINAGE_END)}
    absent = "".join(f", NULL::DOUBLE AS {name}" for name in ends if name not in table.matches)
    headers = sql.literals(["", *(match.header for match in writer.stored_columns(ends).values())])
    cleared = f"CASE WHEN {LINE} IN (FROM {file.stale_metres}) THEN [{headers}] ELSE [''] END"
    return f"(SELECT *{absent}, {cleared} AS {CLEARED} FROM {table.name})", table.matches | ends


def _write_rejects(table: Table, path: Path, position: int, pending: ExitStack) -> Path:
    """Write the rows that have problems beside the database, in a file that appears once the import has succeeded."""
    names = (f"{table.path.stem}-rejects{f'-{serial + 1}' if serial else ''}.csv" for serial in count(position))
    rejects = next(file for file in map(path.with_name, names) if not file.exists())
    cells = (f"{sql.inert(f'({sql.name(h)}::VARCHAR)')} AS {sql.name(sql.inert_name(h))}" for h in table.cells.headers)
    problems = (
        f"SELECT line AS {LINE}, string_agg(concat_ws(': ', header, problem), ' ' ORDER BY header)"
        f' AS "geodecide problem" FROM {table.problems} GROUP BY 1'
    )
    table.workspace.copy(
        f"SELECT {', '.join(cells)}, {LINE} AS rejected_line, {sql.inert(sql.name('geodecide problem'))} AS"
        f" rejected_because FROM {table.cells.table} JOIN ({problems}) USING ({LINE}) ORDER BY {LINE}",
        pending.enter_context(whole_file(rejects)),
        "FORMAT csv",
    )
    return rejects
