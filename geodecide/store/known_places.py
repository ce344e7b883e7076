"""Holding a file's positions and chainages against the places that the network is known to have."""

import numpy as np

from geodecide.contract.columns import Array, Column
from geodecide.contract.errors import InputError
from geodecide.contract.standard import (
    CHAINAGE,
    CHAINAGE_END,
    CHAINAGE_START,
    EASTING,
    GEOMETRY,
    INSPECTED_ON,
    LATITUDE,
    LENGTH,
    LONGITUDE,
    NORTHING,
)
from geodecide.db import sql
from geodecide.formats.reading.coordinate_systems import System
from geodecide.formats.reading.event_details import POSITION, STRETCH
from geodecide.formats.reading.table import Table
from geodecide.formats.wording import count, listed
from geodecide.store.known_assets import KnownAssets
from geodecide.store.roles import role_of
from geodecide.store.sources import EVENT_DAYS, LINE

_SHAPE = Column(GEOMETRY)
# In degrees. A position is taken as swapped if it is `_FAR` from where it should be, and its mirror image is many
# times closer.
_FAR, _FAR_FROM_ITS_ASSET, _TIMES_CLOSER = 0.5, 0.05, 5
_SAME_POSITION = 1e-5


def keep_extents(table: Table, known: KnownAssets, is_typed: bool) -> None:
    """Where an inspection was made does not replace its asset's line, area or stretch of chainage.

    A file that gives types may be the register itself, so only its points are held back, and not its lines;
    and of its chainages, only a single place within the stretch.
    """
    if not known.any:
        return
    signs = [name for name in table.matches if name in EVENT_DAYS or (role_of(name) == "finding" and not is_typed)]
    if not signs:
        return
    observed = " OR ".join(f"new.{sql.name(name)} IS NOT NULL" for name in signs)
    kept: list[str] = []
    for names, extents in ((POSITION, _shapes_at_stake), (STRETCH, _stretches_at_stake)):
        moved = {name: f"inspection_{name}" for name in names if name in table.matches}
        if not moved or not (rows := extents(table, known, is_typed)):
            continue
        lines = table.workspace.create("lines", f"SELECT DISTINCT {LINE} {rows} AND ({observed})")
        if table.workspace.exists(f"FROM {lines}"):
            at_stake = f"{LINE} IN (FROM {lines})"
            table.move_values(moved, at_stake)
            if GEOMETRY in moved and table.measured_lengths and LENGTH.name in table.matches:
                table.set_values(
                    {table.matches[LENGTH.name]: "NULL"}, f"(FROM {table.measured_lengths} WHERE {at_stake})"
                )
            kept += moved.values()
    if kept:
        table.remark(
            f"the place of an inspection does not replace its asset's line or stretch: see {listed(kept)}. To move"
            f" the assets, import their places with no {INSPECTED_ON.name} and no findings."
        )


def _shapes_at_stake(table: Table, known: KnownAssets, is_typed: bool) -> str | None:
    """FROM and WHERE for the rows, as `new`, whose position would take the place of a line or an area."""
    has_shapes = table.workspace.types(table.name).get(GEOMETRY) == "BLOB"
    if not (has_shapes or (_has_positions(table) and not is_typed)):
        return None
    shape = f"new.{GEOMETRY}" if has_shapes else "NULL::BLOB"
    rows = f"FROM {table.name} new JOIN ({known.values(_SHAPE, 'BLOB')}) old USING (asset_id)"
    if is_typed:
        return f"{rows} WHERE NOT {_is_point('old.value')} AND {_is_point(shape)}"
    moves = f"abs(new.latitude - y) + abs(new.longitude - x) > {_SAME_POSITION}"
    return (
        f"{rows} LEFT JOIN ({_positions(known)}) USING (asset_id) WHERE NOT {_is_point('old.value')}"
        f" AND coalesce({shape} <> old.value, {moves}, new.latitude IS NOT NULL)"
    )


def _stretches_at_stake(table: Table, known: KnownAssets, is_typed: bool) -> str:
    """The same for the rows whose chainage would take the place of a stretch."""
    start, end, text = (name if name in table.matches else "NULL" for name in STRETCH[1:] + STRETCH[:1])
    differs = f"({start}, {end}) IS DISTINCT FROM (first, last)"
    if is_typed:
        differs = f"{start} = {end} AND {start} BETWEEN first AND last"
    return (
        f"FROM {table.name} new JOIN ({_stretches(known)}) USING (asset_id)"
        f" WHERE first < last AND {differs} AND coalesce({start}::VARCHAR, {end}::VARCHAR, {text}) IS NOT NULL"
    )


def _is_point(wkb: str) -> str:
    """SQL for whether a shape is one point or several. The first byte says at which end its type's low byte is."""
    return rf"(CASE {wkb}[1:1] WHEN '\x01'::BLOB THEN {wkb}[2:2] ELSE {wkb}[5:5] END IN ('\x01'::BLOB, '\x04'::BLOB))"


def _has_positions(table: Table) -> bool:
    return {LATITUDE.name, LONGITUDE.name} <= table.matches.keys()


def _positions(known: KnownAssets) -> str:
    return known.columns({"x": LONGITUDE, "y": LATITUDE})


def _stretches(known: KnownAssets) -> str:
    return known.columns({"first": CHAINAGE_START, "last": CHAINAGE_END})


def check_against_network(table: Table, known: KnownAssets, lists_events: bool) -> None:
    """Ask about places that the rest of the network shows to be swapped, or to lack the option that reads them."""
    if not known.any:
        return
    if not lists_events:
        _require_grid(table, known)
        _require_chainage_unit(table, known)
    if not _has_positions(table) or table.instructions.answers.coordinates:
        return
    given = f"(SELECT {LINE}, asset_id, latitude, longitude FROM {table.name})"
    swapped, placed = find_swapped(known, given, table.system or System())
    if 2 * len(swapped) > placed > 1:
        axes = "easting and northing" if table.system and table.system.is_grid else "latitude and longitude"
        raise InputError(
            f"{table.path}: most positions are far from the known assets, and would not be if {axes} changed places."
            " Are they swapped? Answer with --coordinates swapped, or --coordinates as-given if these are right."
            " Nothing was imported."
        )
    if len(swapped):
        problem = (
            "the position has its coordinates swapped, to judge by the known assets. Correct it, or accept it with"
            " --coordinates as-given."
        )
        header = table.matches[LATITUDE.name].header
        unreported = f"{LINE} NOT IN (SELECT line FROM {table.problems} WHERE header = {sql.literal(header)})"
        lines = table.workspace.store({LINE.strip('"'): swapped})
        table.report(header, sql.literal(problem), f"FROM {lines} WHERE {unreported}", once=True)


def find_swapped(known: KnownAssets, rows: str, system: System) -> tuple[Array, int]:
    """The lines whose positions lie where they should only when swapped, and the number that have a position.

    `rows` is a query in brackets of `LINE`, `asset_id`, `latitude` and `longitude`, which were given in `system`.
    An asset should lie where it is known to be; one with no known position, within the bounds of the network.
    """
    workspace, positions = known.workspace, _positions(known)
    ((west, south, east, north),) = workspace.rows(f"SELECT min(x), min(y), max(x), max(y) FROM ({positions})")
    placed = workspace.value(f"SELECT count(latitude + longitude) FROM {rows}")
    if west is None or south is None:
        return np.empty(0, int), placed
    limits = {"west": ("x", west), "south": ("y", south), "east": ("x", east), "north": ("y", north)}
    bounds = sql.aliased({name: f"coalesce({own}, {sql.literal(edge)})" for name, (own, edge) in limits.items()})
    away = "greatest(west - longitude, longitude - east, south - latitude, latitude - north)"
    far = workspace.connection.execute(
        f"SELECT {LINE} AS line, longitude, latitude, {bounds}, {away} AS away, x IS NOT NULL AS is_known FROM {rows}"
        f" LEFT JOIN (FROM ({positions}) WHERE x + y IS NOT NULL) USING (asset_id)"
        f" WHERE latitude + longitude IS NOT NULL"
        f" AND away > CASE WHEN is_known THEN {_FAR_FROM_ITS_ASSET} ELSE {_FAR} END"
    ).fetchnumpy()
    x, y = system.mirrored(np.asarray(far["longitude"]), np.asarray(far["latitude"]))
    mirror_away = np.max([far["west"] - x, x - far["east"], far["south"] - y, y - far["north"]], axis=0)
    swapped = _TIMES_CLOSER * mirror_away < far["away"]
    if system.is_grid:  # its mirror image is in the same country, so one new asset may well lie there
        is_whole_file = 2 * (swapped & (mirror_away < _FAR / _TIMES_CLOSER)).sum() > placed > 1
        swapped &= np.asarray(far["is_known"]) | is_whole_file
    return np.unique(np.asarray(far["line"])[swapped]), placed


def _require_grid(table: Table, known: KnownAssets) -> None:
    """Where the known assets were placed by their eastings, a new or changed easting must not go without a position."""
    names = {match.header: sql.name(name) for name, match in table.matches.items()}
    if not table.unplaced_grid or not names.keys() >= {*table.unplaced_grid}:
        return
    x, y = (f"try_cast(new.{names[header]} AS DOUBLE)" for header in table.unplaced_grid)
    grid = known.columns({"east": EASTING, "north": NORTHING, "y": LATITUDE})
    unplaced = f"{x} + {y} IS NOT NULL{' AND new.latitude IS NULL' * _has_positions(table)}"
    if table.workspace.exists(f"FROM ({grid}) WHERE east + north + y IS NOT NULL") and (
        rows := table.workspace.value(
            f"SELECT count(*) FROM {table.name} new ANTI JOIN ({grid}) old ON old.asset_id = new.asset_id"
            f" AND east = {x} AND north = {y} WHERE {unplaced}"
        )
    ):
        raise InputError(
            f"{table.path} has new eastings and northings in {count(rows, table.cells.place)}, whose assets would keep"
            " an old position or have none. Which grid are they on? Answer as in --crs EPSG:27700, or with --crs none"
            " to do without them. Nothing was imported."
        )


def _require_chainage_unit(table: Table, known: KnownAssets) -> None:
    """Where the known assets' bare chainages were given a unit, new ones must not go without it."""
    if CHAINAGE.name not in table.matches or table.instructions.answers.chainage:
        return
    is_bare = r"regexp_full_match({}, '[\d\s.,-]*\d')"
    texts = known.values(CHAINAGE, "VARCHAR")
    unread = (
        f"FROM {table.name} new ANTI JOIN ({texts}) old ON old.asset_id = new.asset_id AND value = chainage"
        f" WHERE {is_bare.format('chainage')}{' AND chainage_start IS NULL' * (CHAINAGE_START.name in table.matches)}"
    )
    with_metres = f"FROM ({texts}) JOIN ({_stretches(known)}) USING (asset_id) WHERE first IS NOT NULL"
    if (example := table.workspace.value(f"SELECT min(chainage) {unread}")) and table.workspace.exists(
        f"{with_metres} AND {is_bare.format('value')}"
    ):
        raise InputError(
            f"{table.path}: the known assets' chainages have a unit, and this file's, such as '{example}', have none."
            " Answer with --chainage km, or m, ft, miles, miles.yards or miles.chains. Nothing was imported."
        )


def stale_metres(table: Table, known: KnownAssets) -> str | None:
    """A table of the lines whose chainage is new and not clear, so that their assets' metres must go; or None."""
    if CHAINAGE.name not in table.matches or not known.any:
        return None
    unclear = "".join(f" AND {name} IS NULL" for name in STRETCH[1:] if name in table.matches)
    lines = table.workspace.create(
        "stale",
        f"SELECT DISTINCT {LINE} FROM {table.name} JOIN ({known.values(CHAINAGE, 'VARCHAR')}) USING (asset_id)"
        f" JOIN ({_stretches(known)}) USING (asset_id) WHERE chainage <> value AND first IS NOT NULL{unclear}",
    )
    return lines if table.workspace.exists(f"FROM {lines}") else None
