"""GeoPackage, GeoJSON and GeoParquet: each row with its asset's own geometry, in WGS 84."""

from collections.abc import Sequence
from pathlib import Path

from geodecide.contract.standard import ASSET_ID, GEOMETRY
from geodecide.db import sql
from geodecide.formats.wording import count
from geodecide.formats.writing.plain_text import json_object, write_json_items
from geodecide.formats.writing.priorities import priority_tones
from geodecide.formats.writing.qgis_style import style_by_priority, style_record
from geodecide.formats.writing.rows import ExportRows

LAYER = "assets"

# By the code in the second byte of little-endian WKB.
_GEOMETRY_TYPES = {
    "01": "Point", "02": "LineString", "03": "Polygon",
    "04": "MultiPoint", "05": "MultiLineString", "06": "MultiPolygon",
}  # fmt: skip
_GDAL_TYPES = ("BOOLEAN", "INTEGER", "BIGINT", "DOUBLE", "DATE", "VARCHAR")
_UNDATED = "2000-01-01T00:00:00.000Z"  # so that the same rows give the same bytes


def write_geojson(rows: ExportRows, path: Path) -> Sequence[str]:
    """A row with no position has a null geometry, as RFC 7946 allows."""
    properties = json_object(rows, {name: sql_type for name, sql_type in rows.types.items() if name != GEOMETRY})
    shape = f"coalesce(ST_AsGeoJSON({GEOMETRY})::VARCHAR, 'null')"
    feature = f"""'{{"type":"Feature","geometry":', {shape}, ',"properties":', {properties}, '}}'"""
    write_json_items(rows, path, '{"type":"FeatureCollection","features":[', feature, "]}")
    return _unplaced(rows, path)


def write_geoparquet(rows: ExportRows, path: Path) -> Sequence[str]:
    """DuckDB adds GeoParquet's metadata to any file with a GEOMETRY column."""
    rows.workspace.copy(rows.query, path, "FORMAT parquet")
    return _unplaced(rows, path)


def write_parquet(rows: ExportRows, path: Path) -> Sequence[str]:
    """GeoParquet where any row has a position, and otherwise a plain table."""
    if GEOMETRY in rows.named or rows.workspace.exists(f"FROM ({rows.query}) WHERE {GEOMETRY} IS NOT NULL"):
        return write_geoparquet(rows, path)
    rows.workspace.copy(f"SELECT * EXCLUDE ({GEOMETRY}) FROM ({rows.query})", path, "FORMAT parquet")
    return ()


def write_geopackage(rows: ExportRows, path: Path) -> Sequence[str]:
    """One layer of every row, and a default style by priority for QGIS."""
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    connection, kinds = rows.workspace.connection, _geometry_types(rows)
    geometry_column = _unused("geom", rows)
    fields = [
        sql.name(name) if sql_type in _GDAL_TYPES
        else f"{sql.name(name)}::{sql.TYPES[sql.kind_of(sql_type)]} AS {sql.name(name)}"
        for name, sql_type in rows.types.items()
        if name != GEOMETRY
    ]  # fmt: skip
    select = ", ".join([*fields, f"ST_AsWKB({GEOMETRY}) AS {geometry_column}"])
    tones = priority_tones(rows.workspace, rows.query) if "priority" in rows.types else {}
    pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": _UNDATED})
    try:
        pyogrio.write_arrow(
            connection.sql(f"SELECT {select} FROM ({rows.query})"),
            str(path),
            layer=LAYER,
            driver="GPKG",
            geometry_name=geometry_column,
            geometry_type=kinds[0] if len(kinds) == 1 else "Unknown",
            crs="EPSG:4326",
            dataset_options={"VERSION": "1.2"},  # older desktop GIS warns of later versions
            layer_options={"FID": _unused("fid", rows), "GEOMETRY_NAME": geometry_column},
        )
        if tones and kinds:
            record = style_record(LAYER, geometry_column, style_by_priority(tones, kinds))
            pyogrio.write_arrow(
                connection.sql(record), str(path), layer="layer_styles", driver="GPKG", layer_options={"FID": "id"}
            )
    except (DataSourceError, DataLayerError) as error:
        raise OSError(str(error)) from error
    finally:
        pyogrio.set_gdal_config_options({"OGR_CURRENT_DATE": None})
    return _unplaced(rows, path)


def _geometry_types(rows: ExportRows) -> list[str]:
    """The types of geometry among the rows, by GDAL's names."""
    codes = rows.workspace.rows(
        f"SELECT DISTINCT hex(ST_AsWKB({GEOMETRY})[2:2]) FROM ({rows.query}) WHERE {GEOMETRY} IS NOT NULL ORDER BY 1"
    )
    return [_GEOMETRY_TYPES.get(code, "Unknown") for (code,) in codes]


def _unused(name: str, rows: ExportRows) -> str:
    """A name for one of GeoPackage's own columns that none of the register's has, as one called FID would."""
    taken = {column.lower() for column in rows.types}
    while name in taken:
        name += "_"
    return name


def _unplaced(rows: ExportRows, path: Path) -> list[str]:
    """A sentence on the rows that a map of the file will not show, if there are any."""
    by_asset = ASSET_ID.name in rows.types
    missing = f"FROM ({rows.query}) WHERE {GEOMETRY} IS NULL"
    unplaced = rows.workspace.value(f"SELECT count({'DISTINCT asset_id' if by_asset else '*'}) {missing}")
    if not unplaced:
        return []
    example = f", such as {rows.workspace.value(f'SELECT asset_id {missing} LIMIT 1')}" if by_asset else ""
    return [
        f"{path.name} has {count(unplaced, 'asset' if by_asset else 'row')} with no position{example}."
        " They are in its table, but a map will not show them."
    ]
