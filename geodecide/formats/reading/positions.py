"""Each row's latitude and longitude: from its geometry, from its own columns, or from a grid."""

import re
from dataclasses import replace

import numpy as np

from geodecide.contract.columns import Array, Column
from geodecide.contract.standard import EASTING, GEOMETRY, LATITUDE, LENGTH, LONGITUDE, NORTHING
from geodecide.db import sql
from geodecide.formats.reading import coordinate_systems as systems
from geodecide.formats.reading import grid_references
from geodecide.formats.reading.cells import LINE, fetch_objects, within_nesting_limit
from geodecide.formats.reading.coordinate_systems import System
from geodecide.formats.reading.headers import Match, split_brackets, squeeze
from geodecide.formats.reading.land import is_on_earth
from geodecide.formats.reading.matching import unread_headers
from geodecide.formats.reading.parsing import NOT_AVAILABLE
from geodecide.formats.reading.table import Table
from geodecide.formats.text import first_few
from geodecide.formats.wording import count

_LINE = sql.name(LINE)
_WKT = re.compile(
    r"\s*(SRID=\d+;\s*)?(MULTI)?(POINT|LINESTRING|POLYGON|GEOMETRYCOLLECTION)\s*(ZM|Z|M)?\s*(\(\s*[-\d.(A-Z]|EMPTY)",
    re.I,
)
_OTHER_ENCODING = re.compile(r'0[01][0-9A-F]{40}|\{.*"coordinates"', re.I | re.S)
_GEOMETRY_HEADERS = ("geometry", "wkt", "geom", "thegeom", "shape", "wktgeom", "wkbgeometry", "geoshape")
_GRID_HEADERS = (
    ("x", "y"), ("pointx", "pointy"), ("xcoord", "ycoord"), ("east", "north"), ("e", "n"), ("eastings", "northings"),
)  # fmt: skip
_FAR_APART = 0.02  # degrees, about 2 km


def wants_positions(table: Table) -> bool:
    columns = table.vocabulary.columns
    return all(name in columns and columns[name].kind == "number" for name in (LATITUDE.name, LONGITUDE.name))


def prepare_positions(table: Table) -> None:
    """Before the cells are converted: find a column of shapes or a grid's columns, and swap where that is asked."""
    if not wants_positions(table):
        return
    instructions, matches = table.instructions, table.matches
    if not table.cells.geometry and GEOMETRY not in instructions.headers and (header := _geometry_header(table)):
        table.instructions = replace(instructions, headers={**instructions.headers, GEOMETRY: header})
    if instructions.answers.coordinates == "swapped" and {LATITUDE.name, LONGITUDE.name} <= matches.keys():
        first, second = matches[LATITUDE.name], matches[LONGITUDE.name]
        matches[LATITUDE.name] = replace(first, header=second.header)
        matches[LONGITUDE.name] = replace(second, header=first.header)
    if EASTING.name not in matches and (grid := _grid_headers(table)):
        if systems.stated_system(table):
            for column, header in zip((EASTING, NORTHING), grid, strict=True):
                matches[column.name] = Match(header, column.optional())
        elif not _has_positions(table):
            _remark_on_grid(table, *grid)


def fill_positions(table: Table, keep_shapes: bool) -> None:
    """After the cells are converted: set `latitude` and `longitude`, and with `keep_shapes` the geometry and the
    length of lines. Geometry comes first, since a GIS does not update the columns when a feature is moved."""
    if not wants_positions(table):
        return
    has_columns = {LATITUDE.name, LONGITUDE.name} <= table.matches.keys()
    if has_columns:
        _forget_zeros(table, LONGITUDE.name, LATITUDE.name)
    has_shapes = table.cells.geometry or GEOMETRY in table.instructions.headers
    placed = _from_shapes(table, keep_shapes) if has_shapes else None
    if placed is None and {EASTING.name, NORTHING.name} <= table.matches.keys():
        _from_grid(table)
    if placed is None and has_columns and not table.questions:
        _check_degrees(table)
    if not table.questions and (header := grid_references.find_reference_header(table)):
        _from_references(table, header)


def _has_positions(table: Table) -> bool:
    return bool(table.cells.geometry or GEOMETRY in table.instructions.headers or LATITUDE.name in table.matches)


def _geometry_header(table: Table) -> str | None:
    """The header of a column of WKT; or of other encoded shapes, if it is named as one."""
    types, found = table.workspace.types(table.cells.table), []
    for header in unread_headers(table):
        texts, is_named = table.samples[header][:10], squeeze(header) in _GEOMETRY_HEADERS
        shapes = sum(bool(_WKT.match(text) or (is_named and _OTHER_ENCODING.match(text))) for text in texts)
        if (shapes and (is_named or 2 * shapes > len(texts))) or (is_named and types[header] == "BLOB"):
            found.append((not is_named, header))
    return min(found, key=lambda entry: entry[0])[1] if found else None


def _grid_headers(table: Table) -> tuple[str, str] | None:
    """Two headers such as X and Y over numbers, which are a position only if a coordinate system is given."""
    headers = {squeeze(split_brackets(header)[0]): header for header in unread_headers(table)}
    for x, y in (*_GRID_HEADERS, (EASTING.name, NORTHING.name)):
        if x in headers and y in headers and any(re.match(r"-?\d", text) for text in table.samples[headers[x]]):
            return headers[x], headers[y]
    return None


def _remark_on_grid(table: Table, x: str, y: str) -> None:
    if table.instructions.answers.crs is None:
        table.unplaced_grid = x, y
        table.remark(
            f"'{x}' and '{y}' give no position until their coordinate system is known. Name it, as in --crs"
            " EPSG:27700, or --crs EPSG:4326 for degrees."
        )


def _forget_zeros(table: Table, x: str, y: str) -> None:
    """0, 0 is what a GIS writes for no position."""
    table.workspace.run(f"UPDATE {table.name} SET {x} = NULL, {y} = NULL WHERE {x} = 0 AND {y} = 0")


def _fetch_pairs(table: Table, x: str, y: str, condition: str = "TRUE", source: str = "") -> tuple[Array, Array, Array]:
    """The lines that have both coordinates, and the coordinates: of the typed table, or else of `source`."""
    query = f"SELECT {_LINE}, {x}, {y} FROM {source or table.name} WHERE {x} + {y} IS NOT NULL AND {condition}"
    lines, xs, ys = map(np.asarray, table.workspace.connection.execute(query).fetchnumpy().values())
    return lines, xs, ys


def _check_degrees(table: Table) -> None:
    """Check the file's own latitudes and longitudes, and bring them from any other datum that is stated."""
    lines, x, y = _fetch_pairs(table, LONGITUDE.name, LATITUDE.name)
    stated = systems.stated_system(table)
    is_datum = stated and not stated.is_grid and EASTING.name not in table.matches
    if len(x) and not System().suits(x[:1000], y[:1000]):
        if stated and stated.is_grid:  # a grid under the wrong headers
            if system := systems.settle_system(table, x, y, [stated], False):
                _set_positions(table, system, lines, *system.to_degrees(x, y), "--crs")
        elif np.abs(x).max() > 1000:
            table.ask(
                f"positions such as {x[0]:.10g}, {y[0]:.10g} are not degrees. If they are on a grid, name it, as in"
                " --crs EPSG:27700.", LATITUDE.name, LONGITUDE.name,
            )  # fmt: skip
    elif system := systems.settle_system(table, x, y, [stated if is_datum else System()], False):
        if system.transformer:
            _set_positions(table, system, lines, *system.to_degrees(x, y), "--crs")
        else:
            _report_strays(table, system, lines, x, y, table.matches[LATITUDE.name].header)


def _from_grid(table: Table) -> None:
    """Give the rows that have no latitude and longitude the ones of their easting and northing."""
    easting, northing = (table.matches[column.name].header for column in (EASTING, NORTHING))
    _forget_zeros(table, EASTING.name, NORTHING.name)
    has_columns = {LATITUDE.name, LONGITUDE.name} <= table.matches.keys()
    unplaced = "latitude + longitude IS NULL" if has_columns else "TRUE"
    lines, x, y = _fetch_pairs(table, EASTING.name, NORTHING.name, unplaced)
    if not len(lines):
        return
    if (stated := systems.stated_system(table)) is None:
        _remark_on_grid(table, easting, northing)
    elif system := systems.settle_system(table, x, y, [stated], table.instructions.answers.coordinates == "swapped"):
        _set_positions(table, system, lines, *system.to_degrees(x, y), northing, easting)


def _from_references(table: Table, header: str) -> None:
    """Give the rows that still have no position the one of their lettered grid reference."""
    if (table.instructions.answers.crs or "").lower() == systems.NO_CRS:
        return
    is_placed = (
        "latitude + longitude IS NOT NULL" if {LATITUDE.name, LONGITUDE.name} <= table.matches.keys() else "FALSE"
    )
    references = table.workspace.create(
        "references",
        f"FROM {grid_references.eastings_and_northings(table, header)}"
        f" WHERE {_LINE} IN (SELECT {_LINE} FROM {table.name} WHERE NOT ({is_placed}))",
    )
    if unclear := [text for (text,) in table.workspace.rows(f"SELECT text FROM {references} WHERE x IS NULL")]:
        rows = count(len(unclear), table.cells.place)
        table.remark(f"'{header}' is no grid reference, and gives no position, in {rows}: {first_few(unclear)}.")
    lines, x, y = _fetch_pairs(table, "x", "y", source=references)
    if len(lines) and (system := systems.find_system(grid_references.BRITISH_GRID)):
        _set_positions(table, system, lines, *system.to_degrees(x, y), header)


def _load_shapes(table: Table) -> tuple[Array, Array, bool, str | None]:
    """The lines, each one's encoded shape, whether that is text, and the coordinate system that the file states."""
    header = table.instructions.headers.get(GEOMETRY)
    if header is None and table.cells.geometry:
        encoded = table.cells.geometry.load()
        return np.arange(1, len(encoded) + 1), encoded, False, table.cells.geometry.crs
    workspace, cells, cell = table.workspace, table.cells.table, sql.name(header or "")
    lines = np.asarray(fetch_objects(workspace, f"SELECT {_LINE} FROM {cells}"), dtype=int)
    if workspace.types(cells)[header or ""] == "BLOB":
        return lines, fetch_objects(workspace, f"SELECT {cell} FROM {cells}"), False, None
    text = f"{cell}::VARCHAR"
    code = next(
        (found[1] for sample in table.samples[header or ""] if (found := re.match(r"SRID=(\d+);", sample))), None
    )
    bare = rf"regexp_replace({text}, '^SRID=\d+;', '')" if code else text
    is_given = f"strlen({text}) > 40 OR NOT regexp_full_match(trim({text}), '{NOT_AVAILABLE}')"
    given = f"CASE WHEN {is_given} THEN {within_nesting_limit(bare)} END"
    return lines, fetch_objects(workspace, f"SELECT {given} FROM {cells}"), True, code and f"EPSG:{code}"


def _from_shapes(table: Table, keep_shapes: bool) -> System | None:
    """Place the rows that have a shape. Returns the shapes' system, or None if no row was placed."""
    lines, encoded, is_text, crs = _load_shapes(table)
    if not encoded.astype(bool).any():
        return None
    from geodecide.formats.reading import shapes

    header = table.instructions.headers.get(GEOMETRY, GEOMETRY)
    own, stated = systems.find_system(crs) if crs else None, systems.stated_system(table)
    x, y = shapes.sample_middles(encoded, is_text)
    candidates = [own, stated] if own or stated else [System()]
    has_spare = is_text and LATITUDE.name in table.matches and not (own or stated) and not System().suits(x, y)
    swapped = table.instructions.answers.coordinates == "swapped"
    if has_spare or (system := systems.settle_system(table, x, y, candidates, swapped)) is None:
        if is_text:
            table.keep_as_text(f"original {header}" if squeeze(header) == GEOMETRY else header, header)
        if has_spare:
            table.remark(f"'{header}' is kept only as text, since its coordinate system is not known. Give --crs.")
        return None
    if own and stated and own.name != stated.name and system.name == own.name:
        table.remark(f"it says that it is in {own.name}, so {stated.name} was not used.")
    unmeasured = np.full(len(lines), keep_shapes and LENGTH.name in table.vocabulary.columns)
    if unmeasured.any() and LENGTH.name in table.matches:
        query = f"SELECT {_LINE} FROM {table.name} WHERE length IS NULL"
        unmeasured = np.isin(lines, np.asarray(fetch_objects(table.workspace, query), dtype=int))
    placed = shapes.place_shapes(encoded, is_text, system, unmeasured)
    if unreadable := [str(line) for line in lines[placed.unreadable]]:
        rows = count(len(unreadable), table.cells.place)
        table.remark(f"the geometry cannot be read, and is left out, in {rows}: {first_few(unreadable)}.")
    _set_positions(
        table, system, lines, placed.longitude, placed.latitude, header, wkb=placed.wkb if keep_shapes else None
    )
    if (measured := np.isfinite(placed.length)).any():
        table.measured_lengths = table.workspace.store({LINE: lines[measured], "metres": placed.length[measured]})
        table.set_values({Match(header, table.vocabulary.columns[LENGTH.name]): "new.metres"}, table.measured_lengths)
    return system


def _set_positions(
    table: Table,
    system: System,
    lines: Array,
    x: Array,
    y: Array,
    header: str,
    x_header: str = "",
    wkb: Array | None = None,
) -> None:
    """Write longitudes and latitudes over the file's own, whose problems then no longer count."""
    workspace, columns = table.workspace, table.vocabulary.columns
    table.system = system
    nowhere = ~np.isnan(x) & ~is_on_earth(x, y)
    given = ~np.isnan(x) & ~nowhere
    arrays = {LINE: lines[given], "x": x[given], "y": y[given]} | ({} if wkb is None else {"wkb": wkb[given]})
    if given.any():
        new = workspace.store(arrays)
        own = [table.matches[name].header for name in (LATITUDE.name, LONGITUDE.name) if name in table.matches]
        if len(own) == 2 and header != "--crs":
            _remark_on_stale_columns(table, new)
        replaced = f"header IN ({sql.literals(['', *own])}) AND line IN (SELECT {_LINE} FROM {new})"
        workspace.run(f"DELETE FROM {table.problems} WHERE {replaced}")
        values = {
            Match(header, columns[LATITUDE.name]): "new.y",
            Match(x_header or header, columns[LONGITUDE.name]): "new.x",
        }
        if wkb is not None:
            values[Match(header, Column(GEOMETRY, kind="text").optional(), declared=False)] = "new.wkb"
        table.set_values(values, new)
        workspace.drop(new)
    _report_lines(table, lines[nowhere], header, f"the position cannot be in {system.name}. Correct it, or clear it.")
    _report_strays(table, system, lines, x, y, header)


def _remark_on_stale_columns(table: Table, new: str) -> None:
    apart = f"greatest(abs(latitude - new.y), abs(longitude - new.x)) > {_FAR_APART}"
    if stale := table.workspace.value(
        f"SELECT count(*) FROM {table.name} JOIN {new} new USING ({_LINE}) WHERE {apart}"
    ):
        rows = count(stale, table.cells.place)
        table.remark(f"in {rows}, the latitude and longitude are far from the geometry. The geometry was used.")


def _report_strays(table: Table, system: System, lines: Array, longitude: Array, latitude: Array, header: str) -> None:
    if not table.instructions.answers.coordinates:
        for cause, strays in systems.find_strays(system, longitude, latitude).items():
            problem = f"the position {cause}. Correct it, or accept it with --coordinates as-given."
            _report_lines(table, lines[strays], header, problem)


def _report_lines(table: Table, lines: Array, header: str, problem: str) -> None:
    if len(lines):
        table.report(header, sql.literal(problem), f"FROM {table.workspace.store({LINE: lines})}", once=True)
