"""Reading a file that `rank -o` wrote, whether or not it has since been through a spreadsheet."""

import glob
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from geodecide.contract.columns import Column, Kind
from geodecide.contract.errors import InputError
from geodecide.contract.models import Output
from geodecide.contract.standard import ASSET_ID
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.engine.ranking import STAMPS
from geodecide.formats.reading.answers import Answers
from geodecide.formats.reading.cells import LINE
from geodecide.formats.reading.parsing import guess_kind
from geodecide.formats.reading.typed_table import read_file
from geodecide.rules.names import PLACE
from geodecide.sensitivity_analysis.rank_ranges import COLUMNS as SENSITIVITY_COLUMNS

SIDE_BY_SIDE = ("rank", "risk", "status", "priority", "action", "reason")
LOSS = ("annual_probability", "consequence")
LABELS = ("asset_type", "name", "route")
NO_CAUSES = (*SIDE_BY_SIDE, "cost", "notes", *PLACE, "geometry", *STAMPS, *SENSITIVITY_COLUMNS)
"""The columns that follow from a move, or have nothing to do with one."""

_UNUSED = set(NO_CAUSES) - {*SIDE_BY_SIDE, *LABELS, *STAMPS}
_FIRST_HEADERS, _LAST_HEADERS = b"rank,asset_id,asset_type,status,", b",as_of,fingerprint,revision\n"
_LONGEST_HEADER_LINE = 200_000


@dataclass(frozen=True)
class RankingFile:
    """An exported ranking, in the workspace."""

    path: Path
    table: str
    kinds: Mapping[str, Kind]
    """Of its columns, in the file's order."""
    remarks: Sequence[str] = ()

    def cell(self, alias: str, name: str) -> str:
        """SQL for a column that the file may lack, where its table goes by `alias`."""
        return f"{alias}.{sql.name(name)}" if name in self.kinds else "NULL::VARCHAR"


def read_ranking(workspace: Workspace, path: Path, outputs: Mapping[str, Output], answers: Answers) -> RankingFile:
    """Read a ranking in any format. The kinds of the models' `outputs` are known, and a ruleset's are guessed."""
    kinds: dict[str, Kind] = {
        **{name: "text" if output.kind == "category" else output.kind for name, output in outputs.items()},
        **dict.fromkeys((ASSET_ID.name, *NO_CAUSES, *LABELS), "text"),
        **dict.fromkeys(("rank", "risk", *LOSS), "number"),
    }
    untouched = None if answers.map or answers.columns else _read_untouched_csv(workspace, path, kinds)
    return untouched or _read_any(workspace, path, kinds, answers)


def _read_untouched_csv(workspace: Workspace, path: Path, known: Mapping[str, Kind]) -> RankingFile | None:
    """A CSV file just as `rank` writes it needs none of the care that a user's table does, and is read three
    times as fast. None for any other file, or one with any fault, which `_read_any` will name."""
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        line = stream.readline(_LONGEST_HEADER_LINE)
    if not (line.startswith(_FIRST_HEADERS) and line.endswith(_LAST_HEADERS) and line.isascii() and b'"' not in line):
        return None
    headers = line.decode().strip().split(",")
    kinds = {name: known.get(name, "text") for name in headers if name not in _UNUSED}
    types = {name: sql.TYPES[kinds.get(name, "text")] for name in headers} | {"as_of": "DATE"}
    declared = ", ".join(f"{sql.literal(name)}: '{sql_type}'" for name, sql_type in types.items())
    values = {name: sql.from_inert(sql.name(name)) if types[name] == "VARCHAR" else sql.name(name) for name in kinds}
    source = (
        f"read_csv({sql.literal(glob.escape(str(path.resolve())))}, auto_detect = false, header = true, delim = ',',"
        f" quote = '\"', escape = '\"', compression = 'none', hive_partitioning = false, columns = {{{declared}}})"
    )
    try:
        table = workspace.create("ranking", f"SELECT {sql.aliased(values)} FROM {source}")
        is_sound = workspace.value(
            "SELECT count(DISTINCT asset_id) = count(*)"
            f" AND bool_and(coalesce(rank >= 1 AND isfinite(rank + risk), rank IS NULL AND risk IS NULL)) FROM {table}"
        )
    except duckdb.Error, UnicodeError:
        return None
    if not is_sound:
        return None
    kinds |= {name: _guess(workspace, table, name) for name in kinds if name not in known}
    return RankingFile(path, table, kinds)


def _guess(workspace: Workspace, table: str, name: str) -> Kind:
    """The kind of a column of text, which must hold for every value."""
    cell = sql.name(name)
    kind = guess_kind(text for (text,) in workspace.rows(f"SELECT {cell} FROM {table} WHERE {cell} NOTNULL LIMIT 100"))
    misfits = f"FROM {table} WHERE {cell} NOTNULL AND try_cast({cell} AS {sql.TYPES[kind]}) IS NULL"
    return "text" if kind == "text" or workspace.exists(misfits) else kind


def _read_any(workspace: Workspace, path: Path, known: Mapping[str, Kind], answers: Answers) -> RankingFile:
    columns = {name: Column(name, kind=kind).optional() for name, kind in known.items()}
    columns |= {ASSET_ID.name: replace(ASSET_ID, aliases=()), "rank": columns["rank"].within(1, 1e12)}
    del columns["geometry"]
    # Often only one of the two files has been through a spreadsheet, so the stated mark is a last resort.
    table = read_file(workspace, path, list(columns.values()), replace(answers, decimal=None), others=True)
    if answers.decimal and (table.complaint() or table.remarks):
        table = read_file(workspace, path, list(columns.values()), answers, others=True)
    if absent := [name for name in ("rank", "risk") if name not in table.matches]:
        raise InputError(f"{path} is not a ranking: it has no column {absent[0]}. `geodecide rank -o` writes one.")
    table.report(
        table.matches[ASSET_ID.name].header,
        "'duplicate id ''' || asset_id || '''. Keep one row for each asset.'",
        f"FROM {table.name} SEMI JOIN (SELECT asset_id FROM {table.name} GROUP BY 1 HAVING count(*) > 1)"
        " USING (asset_id)",
    )
    table.report(
        table.matches["risk"].header,
        "'a row has both a rank and a risk, or neither. Export the ranking again.'",
        f"FROM {table.name} WHERE (rank IS NULL) <> (risk IS NULL)"
        f" AND {sql.name(LINE)} NOT IN (SELECT line FROM {table.problems})",
    )
    if complaint := table.complaint():
        raise InputError(complaint)
    positions = {header: position for position, header in enumerate(table.cells.headers)}
    names = sorted(table.matches, key=lambda name: positions.get(table.matches[name].header, len(positions)))
    return RankingFile(path, table.name, {name: table.columns[name].kind for name in names}, table.remarks)
