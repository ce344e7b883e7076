"""Opening a file, and saying which column each of its headers is."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import duckdb

from geodecide.contract.columns import Column, Kind
from geodecide.contract.errors import InputError, suggestion
from geodecide.contract.standard import GEOMETRY
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.formats.reading import dates, parsing
from geodecide.formats.reading.aggregates import met_by_any_row
from geodecide.formats.reading.answers import Answers
from geodecide.formats.reading.cells import LINE, MAX_COLUMNS, UNNAMED, Cells, HeaderScore, Source
from geodecide.formats.reading.conversion import Conventions
from geodecide.formats.reading.headers import Match, Vocabulary, match_header, squeeze
from geodecide.formats.reading.likely_matches import uncut_headers
from geodecide.formats.reading.maps import read_instructions
from geodecide.formats.reading.sources import read_cells
from geodecide.formats.reading.table import Question, Table

_LINE = sql.name(LINE)
_MOST_FOOTNOTE_ROWS = 50
_FOOTNOTE = r"(?i)^\s*([*#†©]+ |\*+\pL|(notes?|sources?|remarks?|legend|key|copyright)\b\s*[:\d]|(\S+\s+){6}\S)"
# 007, 12E3 and what has more digits than a double holds are codes, not quantities.
_CODE = r"^ *(0\d|\d{16}|\d+[eE]\d|\+\d{7}|\d+_)"


def open_table(
    workspace: Workspace, path: Path, columns: Sequence[Column], answers: Answers, most_columns: int = MAX_COLUMNS
) -> Table:
    """Load a file's cells and match its headers to the declared columns. No value is converted yet."""
    instructions, vocabulary = read_instructions(answers, columns), Vocabulary(columns)
    answers = instructions.answers
    chosen_names = {squeeze(header): name for name, header in instructions.headers.items()}
    required = {column.name for column in columns if column.required}

    def score(row: Sequence[str]) -> HeaderScore:
        texts = [cell for cell in row if 0 < len(cell) < 200 and not cell.replace(".", "").isdigit()]
        names = {found[0].name for found in map(vocabulary.recognise, texts) if found}
        names |= {chosen_names[word] for word in map(squeeze, row if chosen_names else ()) if word in chosen_names}
        return HeaderScore(len(names & required), len(names))

    cells = read_cells(Source(workspace, path, path, answers, score, most_columns))
    _drop_footnotes(workspace, path, cells)
    chosen = {name: _find(path, cells, header) for name, header in instructions.headers.items()}
    headers = [header for header in cells.headers if header != cells.feature_number]
    matches, doubts = vocabulary.match_or_doubt(headers, chosen, instructions.units)
    zones = dict.fromkeys(cells.headers, answers.timezone) if answers.timezone else cells.timezones
    for zone in set(zones.values()):
        _require_timezone(workspace, path, zone)
    conventions = Conventions(answers.decimal, answers.dates, cells.origin, instructions.recoding, answers.ratio, zones)
    questions = [Question(doubt, (name,)) for name, doubt in doubts.items()]
    table = Table(
        workspace, path, cells, workspace.fresh("typed"), vocabulary, replace(instructions, headers=chosen),
        conventions, matches, list(cells.remarks), questions,
    )  # fmt: skip
    table.matches |= uncut_headers(table)
    return table


def unread_headers(table: Table) -> list[str]:
    """The headers that are no declared column's, less the format's own numbering and any empty, unnamed column."""
    taken = {match.header for match in table.matches.values()} | {table.cells.feature_number}
    taken |= set(table.instructions.headers.values())
    unread = [header for header in table.cells.headers if header not in taken]
    return [header for header in unread if not header.startswith(UNNAMED) or "".join(table.samples[header]).strip()]


def match_others(table: Table, known_text: Iterable[str] = ()) -> None:
    """Keep every other column under its header, as the kind that it seems to be. `known_text` names stay text."""
    chosen = table.instructions.headers
    names = {name: header for name, header in chosen.items() if name not in (*table.vocabulary.columns, GEOMETRY)}
    # A header that was passed over must not pass for the column that it was not chosen for.
    taken = set(map(squeeze, [*table.matches, *names, *(n for q in table.questions for n in q.columns), GEOMETRY]))
    names |= {f"original {header}" if squeeze(header) in taken else header: header for header in unread_headers(table)}
    types, text_names = table.workspace.types(table.cells.table), set(map(squeeze, known_text))
    kinds = {name: _guess_kind(table, name, header, types[header]) for name, header in names.items()}
    numbers = [name for name, header in names.items() if kinds[name] == "number" and types[header] != "DOUBLE"]
    is_code = {name: _is_code(f"{sql.name(names[name])}::VARCHAR") for name in numbers}
    codes = set(met_by_any_row(table.workspace, table.cells.table, is_code))
    for name, header in names.items():
        kind = "text" if name in codes or squeeze(name) in text_names else kinds[name]
        table.matches[name] = Match(header, Column(name, kind=kind).optional(), declared=False, chosen=name in chosen)


def _is_code(text: str) -> str:
    """SQL for whether a number is written as a code. Quicker tests than the pattern clear nearly every cell."""
    signs = [f"{text} < '1'", f"strlen({text}) > 15", *(f"contains({text}, '{mark}')" for mark in "eE_")]
    return f"CASE WHEN {' OR '.join(signs)} THEN regexp_matches({text}, '{_CODE}') END"


def match_wide(table: Table, column: Column) -> None:
    """Read each undeclared column as one of `column`, under its own header."""
    recoding = table.conventions.recoding
    for header in unread_headers(table):
        try:
            match = match_header(header, column, table.instructions.units.get(column.name))
        except InputError:  # a gauge's name may well have brackets
            match = Match(header, column)
        table.matches[header] = replace(match, column=replace(column, name=header))
        if column.name in recoding:
            recoding = {**recoding, header: recoding[column.name]}
    table.conventions = replace(table.conventions, recoding=recoding)


def _guess_kind(table: Table, name: str, header: str, sql_type: str) -> Kind:
    if name in table.conventions.recoding:
        return parsing.guess_kind(meaning for meaning in table.conventions.recoding[name].values() if meaning)
    return parsing.guess_kind(table.samples[header]) if sql_type == "VARCHAR" else sql.kind_of(sql_type)


def _find(path: Path, cells: Cells, wanted: str) -> str:
    """The header that the user means."""
    headers = cells.headers
    alike = [header for header in headers if header == wanted] or [
        header for header in headers if squeeze(header) in (squeeze(wanted), squeeze(wanted[: cells.longest_header]))
    ]
    if not alike and cells.feature_number and squeeze(wanted) == "id":
        return cells.feature_number
    if len(alike) != 1 or (f"{alike[0]}*" in headers and alike[0] != cells.feature_number):
        cause = "more than one column" if alike else "no column"
        raise InputError(f"{path} has {cause} '{wanted}'.{'' if alike else suggestion(wanted, headers)}")
    return alike[0]


def _require_timezone(workspace: Workspace, path: Path, zone: str) -> None:
    try:
        workspace.run(f"SELECT {dates.local_time('now()', zone)}")
    except duckdb.Error as error:
        raise InputError(f"{path}: '{zone}' is no time zone. Give one such as --timezone Europe/London.") from error


def _drop_footnotes(workspace: Workspace, path: Path, cells: Cells) -> None:
    """Pass over notes under a table: last rows that start like a note or a sentence, and have nothing beside."""
    if cells.place not in ("line", "row") or len(cells.headers) < 2 or cells.geometry:
        return
    last = workspace.value(f"SELECT max({_LINE}) FROM {cells.table}") or 0
    first, *others = (f"{sql.name(header)}::VARCHAR" for header in cells.headers)
    foot = f"FROM {cells.table} WHERE {_LINE} > {last - _MOST_FOOTNOTE_ROWS}"
    if not workspace.exists(f"{foot} AND regexp_matches({first}, '{_FOOTNOTE}')"):
        return
    beside = f"trim(concat({', '.join(others)})) <> ''"
    start = None
    for line, is_note, is_filled in workspace.rows(
        f"SELECT {_LINE}, regexp_matches({first}, '{_FOOTNOTE}'), {beside} {foot} ORDER BY 1 DESC"
    ):
        if is_filled and not (is_note and line in cells.ragged):
            break
        start = line if is_note else start
    else:
        return  # every row is like that, so they are the table
    if start:
        view = workspace.fresh("cells")
        workspace.run(f"CREATE VIEW {view} AS FROM {cells.table} WHERE {_LINE} < {start}")
        cells.table, cells.ragged = view, {line: problem for line, problem in cells.ragged.items() if line < start}
        cells.remarks.append(f"{path}: the notes under the table, from {cells.place} {start}, were passed over.")
