"""CSV and JSON."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path

from geodecide.db import sql
from geodecide.formats.writing.lines import digits, write_lines
from geodecide.formats.writing.rows import POSITION, ExportRows

_NEEDS_QUOTES = ',"\n\r#'  # some readers take # for the start of a comment


def write_csv(rows: ExportRows, path: Path) -> Sequence[str]:
    """UTF-8. Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    header = io.StringIO()
    csv.writer(header).writerow(map(sql.inert_name, rows.types))
    parts: list[str] = []
    for name, sql_type in rows.types.items():
        parts += [*([_csv_cell(sql.name(name), sql_type)] if name in rows.filled else []), _Text(",")]
    write_lines(rows, path, header.getvalue().removesuffix("\r\n") + "\n", _concatenated(parts[:-1]))
    return ()


def _csv_cell(value: str, sql_type: str) -> str:
    if sql_type == "DOUBLE":
        return f"CASE WHEN isfinite({value}) THEN {digits(value, sql_type)} ELSE {value}::VARCHAR END"
    if sql.kind_of(sql_type) != "text":
        return value
    text = value if sql_type == "VARCHAR" else f"{value}::VARCHAR"
    inert, special = sql.inert(text), " OR ".join(f"contains({text}, {sql.literal(mark)})" for mark in _NEEDS_QUOTES)
    return f"""CASE WHEN {special} OR {text} = '' THEN concat('"', replace({inert}, '"', '""'), '"') ELSE {inert} END"""


def write_json(rows: ExportRows, path: Path) -> Sequence[str]:
    """An array with an object for each row."""
    write_json_items(rows, path, "[", f"chr(9), {json_object(rows, rows.types)}", "]")
    return ()


def write_json_items(rows: ExportRows, path: Path, opening: str, item: str, closing: str) -> None:
    """Write a JSON text whose array has an `item` for each row, given as SQL texts with commas between them."""
    comma = f"CASE WHEN {POSITION} < {rows.size - 1} THEN ',' END"
    write_lines(rows, path, f"{opening}\n", f"concat({item}, {comma})", f"{closing}\n")


def json_object(rows: ExportRows, types: Mapping[str, str]) -> str:
    """SQL for the text of an object of these columns. JSON has no infinity, so a number that is not finite is null."""
    parts: list[str] = []
    for name, sql_type in types.items():
        value = sql.name(name)
        text = f"to_json({value})::VARCHAR"
        if sql_type in ("DOUBLE", "FLOAT"):
            text = f"CASE WHEN isfinite({value}) THEN {text} END"
        key = _Text(f"{json.dumps(name, ensure_ascii=False)}:")
        parts += [key, f"coalesce({text}, 'null')" if name in rows.filled else _Text("null"), _Text(",")]
    return _concatenated([_Text("{"), *parts[:-1], _Text("}")])


class _Text(str):
    """A part of a line that is the same in every row, where any other part is SQL."""


def _concatenated(parts: Sequence[str]) -> str:
    """SQL for the parts as one text, with each run of fixed ones joined beforehand."""
    runs = groupby(parts, key=lambda part: isinstance(part, _Text))
    listed = (sql.literal("".join(run)) if fixed else ", ".join(run) for fixed, run in runs)
    return f"concat({', '.join(listed) or 'NULL'})"
