"""Whether a row's size, cost and place describe the asset, or a work or a failure on it.

A repair of 8 m must not make a 300 m embankment 8 m long, and a register that has the date of each asset's last work
must still give its length. `find_event_rows` is the one place that tells them apart.
"""

from dataclasses import dataclass

from geodecide.contract.errors import InputError
from geodecide.contract.standard import ASSET_ID, ASSET_TYPE, COMPLETED_ON, FAILED_ON, GRADE, INSPECTED_ON, TREATMENT
from geodecide.db import sql
from geodecide.formats.reading.event_details import ORIGINAL_FAILED_ON, PLACE, detail_names
from geodecide.formats.reading.headers import Match, column_option
from geodecide.formats.reading.table import Table
from geodecide.formats.wording import listed
from geodecide.store.known_assets import KnownAssets
from geodecide.store.sources import LINE

_EVERY_ROW = "TRUE"


@dataclass(frozen=True)
class EventRows:
    """The rows of a file whose details are those of a work or a failure."""

    condition: str
    """SQL over the file's table."""
    details: dict[str, str]
    """By column, the name under which those rows' values are kept."""

    @property
    def is_whole_file(self) -> bool:
        return self.condition == _EVERY_ROW


@dataclass(frozen=True)
class AssetRows:
    """What a list of works or failures says of the assets themselves, in a table with `LINE`."""

    table: str
    matches: dict[str, Match]


def find_event_rows(table: Table, known: KnownAssets, is_typed: bool) -> EventRows | None:
    """The rows that record only a work or a failure, or None if the file has none.

    `is_typed` says whether the file gives types, in a column or by `--type`.
    """
    signs = [name for name in (COMPLETED_ON.name, FAILED_ON.name) if name in table.matches]
    if not signs:
        return None
    signs += {TREATMENT.name, ORIGINAL_FAILED_ON} & table.matches.keys()
    is_event = f"({' OR '.join(f'{sql.name(name)} IS NOT NULL' for name in signs)})"
    details = {name: kept for name, kept in detail_names(table.matches).items() if not table.matches[name].chosen}
    if INSPECTED_ON.name not in table.matches:
        return EventRows(_EVERY_ROW, details) if _lists_events(table, known, is_event, details, is_typed) else None
    # In a log of all that happened, a row is a work or a failure if it is no inspection.
    tests = [is_event, *(f"{name} IS NULL" for name in (INSPECTED_ON.name, GRADE.name) if name in table.matches)]
    if is_typed:  # a register has one row for each asset, though some were never inspected
        tests.append(f"asset_id IN (SELECT asset_id FROM {table.name} GROUP BY 1 HAVING count(*) > 1)")
    condition = " AND ".join(tests)
    return EventRows(condition, details) if table.workspace.exists(f"FROM {table.name} WHERE {condition}") else None


def _lists_events(table: Table, known: KnownAssets, is_event: str, details: dict[str, str], is_typed: bool) -> bool:
    """Whether a file with no dates of inspection is a list of works or failures, and not a register."""
    ((rows, events, assets, known_rows),) = table.workspace.rows(
        f"SELECT count(*), count(*) FILTER ({is_event}), count(DISTINCT asset_id) FILTER ({is_event}),"
        f" count(*) FILTER (asset_id IN (SELECT asset_id FROM {known.table})) FROM {table.name}"
    )
    is_graded = GRADE.name in table.matches
    if not (is_typed or is_graded):
        return bool(events)
    if 2 * events <= rows:
        return False
    if assets < events or not is_typed:
        return True
    may_be_register = is_graded or events < rows
    if not known_rows:
        return known.any and not may_be_register
    sizes = [name for name in details if name not in PLACE and table.columns[name].kind == "number"]
    same, other, new = _compare(table, known, sizes)
    if is_graded and other > same:
        raise InputError(_question(table, {name: details[name] for name in sizes}))
    repeats_the_register = same > other + new and (may_be_register or not other + new)
    return not (is_graded or repeats_the_register)


def _compare(table: Table, known: KnownAssets, names: list[str]) -> tuple[int, int, int]:
    """How many of the values in these columns are their known assets' own, how many differ, and how many are new."""
    counts = [(0, 0, 0)]
    for name in names:
        given = f"SELECT asset_id, {sql.name(name)} AS given FROM {table.name} SEMI JOIN {known.table} USING (asset_id)"
        own = known.values(table.columns[name], "DOUBLE")
        counts += table.workspace.rows(
            "SELECT count(*) FILTER (given = value), count(*) FILTER (given <> value), count(*) FILTER (value IS NULL)"
            f" FROM ({given}) LEFT JOIN ({own}) USING (asset_id) WHERE given IS NOT NULL"
        )
    same, other, new = map(sum, zip(*counts, strict=True))
    return same, other, new


def _question(table: Table, sizes: dict[str, str]) -> str:
    headers = {name: table.matches[name].header for name in sizes}
    return (
        f"{table.path} has types and grades, as a register does, but most of its rows are works or failures, and"
        f" differ from their assets in {listed([*headers.values()])}. If those are the assets' own, add"
        f" {' '.join(column_option(name, header) for name, header in headers.items())}; if not, add"
        f" {' '.join(column_option(sizes[name], header) for name, header in headers.items())}. Nothing was imported."
    )


def take_asset_rows(table: Table, known: KnownAssets, events: EventRows) -> AssetRows | None:
    """From a list of events, the type of each new or retyped asset and the place of each new one; None if it has none.

    They are recorded as a register's rows are, and the rest of the file as a list with no types.
    """
    if not events.is_whole_file or ASSET_TYPE.name not in table.matches:
        return None
    places = [name for name in events.details if name in PLACE]
    is_new = "old.asset_id IS NULL"
    values = {name: f"CASE WHEN {is_new} THEN new.{sql.name(name)} END" for name in places}
    rows = table.workspace.create(
        "asset_rows",
        f"SELECT {LINE}, new.asset_id, {sql.aliased({ASSET_TYPE.name: 'new.asset_type'} | values)}"
        f" FROM {table.name} new LEFT JOIN {known.table} old ON old.asset_id = new.asset_id"
        " WHERE new.asset_type IS NOT NULL AND new.asset_type IS DISTINCT FROM old.asset_type"
        f" QUALIFY {LINE} = max({LINE}) OVER (PARTITION BY new.asset_id)",
    )
    matches = {name: table.matches[name] for name in (ASSET_ID.name, ASSET_TYPE.name, *places)}
    return AssetRows(rows, matches) if table.workspace.exists(f"FROM {rows}") else None


def keep_with_events(table: Table, events: EventRows) -> None:
    """Put the details of works and failures under names of their own, so that the assets' stay as they are."""
    if events.is_whole_file and ASSET_TYPE.name in table.matches:
        table.drop_column(ASSET_TYPE.name)
    if events.details:
        table.move_values(events.details, None if events.is_whole_file else events.condition)
        kinds = listed(sorted({f"{name.partition('_')[0]}s" for name in events.details.values()}))
        table.remarks.append(
            f"{table.path} lists {kinds}, so their {listed([*events.details])} did not change the assets' own: see"
            f" {listed([*events.details.values()])}. To change the assets' own, name the column with --column."
        )
