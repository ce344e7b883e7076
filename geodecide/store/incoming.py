"""What is checked and put right in a file before it joins the record, where that needs no database."""

import re
from collections.abc import Collection, Mapping
from datetime import date

from geodecide.contract.errors import InputError
from geodecide.contract.standard import (
    ASSET_ID,
    BUILT_ON,
    FAILED_ON,
    GEOMETRY,
    GRADE,
    INSPECTED_ON,
    RETIRED_ON,
    STANDARD_COLUMNS,
    TREATMENT,
)
from geodecide.db import sql
from geodecide.formats.reading.table import Table
from geodecide.formats.text import first_few
from geodecide.store.sources import EVENT_DAYS, LINE, OWN_COLUMNS

# The columns of an exported list that the rules worked out, whatever the ruleset.
_RESULTS = frozenset({
    "rank", "status", "priority", "risk", "annual_probability", "consequence", "action", "cost", "reason", "notes",
    "committed", "as_of", "fingerprint", "revision",
})  # fmt: skip


def prepare(table: Table, stored: Mapping[str, str], outputs: Collection[str]) -> None:
    """Take out the columns that must not become the asset's own.

    `stored` has the types of the database's columns, and `outputs` the names of the models' outputs.
    """
    if not table.workspace.exists(f"FROM {table.name}"):
        raise InputError(f"{table.path} has a header but no rows.")
    header = table.matches[ASSET_ID.name].header
    if again := table.workspace.rows(f"SELECT {LINE} FROM {table.name} WHERE asset_id = {sql.literal(header)} LIMIT 1"):
        raise InputError(
            f"{table.path}, {table.cells.place} {again[0][0]}: a second header starts here, and its columns may be in"
            " another order. Remove it if they are the same, or put each table in a file of its own."
        )
    if reserved := [name for name in table.matches if name.lower() in OWN_COLUMNS]:
        raise InputError(f"{table.path}: geodecide keeps the header '{reserved[0]}' for itself. Rename that column.")
    if stored.get(GEOMETRY) == "VARCHAR" and table.workspace.types(table.name).get(GEOMETRY) == "BLOB":
        table.remark("its shapes replace the text in the column geometry. Earlier revisions keep that text.")
    _leave_out_results(table, stored, outputs)


def report_rows(table: Table, today: date, lists_events: bool) -> None:
    """Add to the table's problems: duplicate ids, a row of totals, and events that have not happened yet.

    In a file that only `lists_events`, works or failures, an id may stand on any number of rows.
    """
    if not lists_events or GRADE.name in table.matches:
        _report_duplicates(table, lists_events)
    table.report(
        table.matches[ASSET_ID.name].header,
        "'this looks like a row of totals, not an asset. Remove it.'",
        f"FROM {table.name} WHERE {LINE} = (SELECT max({LINE}) FROM {table.name})"
        " AND regexp_full_match(asset_id, '(?i)(grand )?(totals?|sum|summe|gesamt):?')",
    )
    for name in (INSPECTED_ON.name, FAILED_ON.name):
        if name in table.matches:
            problem = f"{name} || ' is after today. Correct the date, or remove the row.'"
            table.report(table.matches[name].header, problem, f"FROM {table.name} WHERE {name} > {sql.literal(today)}")
    for name, test in ((RETIRED_ON.name, "<="), (BUILT_ON.name, ">")):
        if name in table.matches:
            off_list = f"SELECT DISTINCT asset_id FROM {table.name} WHERE {name} {test} {sql.literal(today)} ORDER BY 1"
            if ids := [str(asset_id) for (asset_id,) in table.workspace.rows(off_list)]:
                table.remark(f"{name} keeps these assets off today's list: {first_few(ids)}.")


def event_dates(table: Table) -> list[str]:
    """The names of the file's columns that date an inspection, a work or a failure."""
    return [name for name in EVENT_DAYS if name in table.matches]


def _is_exported_list(headers: set[str], stored: Collection[str]) -> bool:
    """A list of chosen columns has no stamp. It shows itself by results that the register never had."""
    if {"as_of", "fingerprint"} <= headers or {"risk", "annual_probability"} <= headers:
        return True
    signs = headers & {"rank", "priority", "risk", "annual_probability", "action"}
    return bool(stored) and ASSET_ID.name in headers and len(signs - {*stored}) >= 2


def _leave_out_results(table: Table, stored: Collection[str], outputs: Collection[str]) -> None:
    """An exported list may come back with overrides added. What the rules worked out must not become a fact."""
    headers = list(table.cells.headers)
    if not _is_exported_list({*headers}, stored):
        return
    results = _RESULTS | {*outputs} | ({TREATMENT.name} if "completed_on" not in table.matches else set())
    if "as_of" in headers:  # the ruleset's own rules stand before it. Only a list of chosen columns has the register's.
        registers = {*STANDARD_COLUMNS, GEOMETRY, *(() if {"status", "annual_probability"} <= {*headers} else stored)}
        before = headers[: headers.index("as_of")]
        results |= {header for header in before if re.fullmatch(r"[a-z][a-z0-9_]*", header) and header not in registers}
    left_out = {name: m.header for name, m in table.matches.items() if m.header in results and not m.chosen}
    left_out.pop(ASSET_ID.name, None)
    for name in left_out:
        del table.matches[name]
    table.workspace.run(f"DELETE FROM {table.problems} WHERE header IN ({sql.literals([*left_out.values(), ''])})")
    table.remarks[:] = [remark for remark in table.remarks if not any(f"'{h}'" in remark for h in left_out.values())]
    table.remarks.append(
        f"{table.path} is a list that geodecide wrote, so its results were left out: {first_few(left_out.values())}."
        " To import one as the register's own, name it with --column."
    )


def _report_duplicates(table: Table, lists_events: bool) -> None:
    """An id may stand on several rows only if each is dated, and no two differ about the same event."""
    workspace, dates = table.workspace, event_dates(table)
    event = ", ".join(["asset_id", *dates, *({TREATMENT.name} & table.matches.keys())])
    undated = " AND ".join(["TRUE", *(f"{name} IS NULL" for name in dates)])
    faulty = []
    if workspace.exists(f"FROM {table.name} WHERE {undated}"):
        ids = f"SELECT asset_id FROM {table.name} GROUP BY 1 HAVING count(*) > 1 AND bool_or({undated})"
        faulty.append(f"SELECT {LINE}, asset_id FROM {table.name} WHERE asset_id IN ({ids})")
    any_twice = f"SELECT count(DISTINCT hash({event})) < count(*) FROM {table.name}"
    if dates and not lists_events and workspace.value(any_twice):
        twice = f"SELECT hash({event}) FROM {table.name} GROUP BY 1 HAVING count(*) > 1"
        content = f"hash({', '.join(map(sql.name, table.matches))})"
        faulty.append(
            f"SELECT {LINE}, asset_id FROM {table.name} WHERE asset_id IS NOT NULL AND hash({event}) IN ({twice})"
            f" QUALIFY min({content}) OVER (PARTITION BY {event}) < max({content}) OVER (PARTITION BY {event})"
        )
    if faulty:
        table.report(
            table.matches[ASSET_ID.name].header,
            f"'duplicate id ''' || asset_id || ''', on {table.cells.place}s ' || lines || '. Keep one row, or give"
            " each inspection its own inspected_on.'",
            f"FROM (WITH faulty AS MATERIALIZED ({' UNION '.join(faulty)}) FROM faulty JOIN (SELECT asset_id,"
            f" array_to_string(min({LINE}, 5), ', ') AS lines FROM faulty GROUP BY 1) USING (asset_id))",
        )
