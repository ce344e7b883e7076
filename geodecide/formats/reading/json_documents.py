"""GeoJSON, Esri JSON, and a JSON list of records.

DuckDB parses the document. GDAL would force each property to one type, and would follow a link to a coordinate system.
"""

import json
import re
from pathlib import Path
from typing import Any

import duckdb

from geodecide.contract.errors import InputError
from geodecide.db import sql
from geodecide.formats.reading.cells import (
    MAX_CELL_CHARACTERS,
    NO_SHAPE,
    Cells,
    Geometry,
    Source,
    distinct_headers,
    fetch_objects,
    numbered,
    within_nesting_limit,
)
from geodecide.formats.reading.parsing import EITHER_MARK

FEATURE_ID = "feature id"
"""The header of the id that GeoJSON gives a feature, beside its properties."""

_FEATURES_START = re.compile(rb'"features"\s*:\s*(?=\[)')
_LIST_END = re.compile(rb'\](?=\s*(,\s*"|}\s*$))')
_MOST_BYTES_BESIDE_FEATURES = 200_000
_NO_TABLE = "is neither GeoJSON or Esri features nor a JSON list of records."


def read_json(source: Source) -> Cells:
    copy, remarks = source.copy_text()
    workspace = source.workspace
    members, items, is_list = _parse(source, copy)
    if workspace.exists(f"FROM {items} WHERE NOT starts_with(item, '{{')"):
        raise InputError(f"{source.path} {_NO_TABLE}")
    first = f"FROM {items} WHERE rowid = 0"
    is_esri = not is_list and workspace.exists(f"{first} AND json_exists(item, '/attributes')")
    has_features = not is_list or workspace.exists(f"{first} AND json_extract_string(item, '/type') = 'Feature'")
    prefix = "/attributes" if is_esri else "/properties" if has_features else ""
    _require_whole(source, members, workspace.value(f"SELECT count(*) FROM {items}"))
    cells = _properties(source, items, prefix, _coded_values(members) if is_esri else {})
    cells.remarks += remarks
    if has_features:
        cells.geometry = _esri_geometry(source, copy, items) if is_esri else _geometry(source, items, members)
    return cells


def _geometry(source: Source, items: str, members: dict[str, Any]) -> Geometry:
    shapes = f"SELECT {within_nesting_limit('text')} AS shape FROM (SELECT item ->> 'geometry' AS text FROM {items})"
    unquoted = r"""regexp_replace(shape, '"(-?[\d.]+)"', '\1', 'g')"""  # some programs write coordinates as text
    attempts = ", ".join(f"try(st_aswkb(st_geomfromgeojson({shape})))" for shape in ("shape", unquoted))
    wkb = f"CASE WHEN shape IS NOT NULL THEN coalesce({attempts}, '{NO_SHAPE.decode()}'::BLOB) END"
    query = f"SELECT {wkb} FROM ({shapes})"
    return Geometry(lambda: fetch_objects(source.workspace, query), _crs(members))


def _esri_geometry(source: Source, copy: Path, items: str) -> Geometry | None:
    has_numbers = rf"SELECT coalesce(regexp_matches(item ->> 'geometry', '\d'), FALSE) FROM {items}"
    given = fetch_objects(source.workspace, has_numbers).astype(bool)
    if not given.any():
        return None
    from geodecide.formats.reading.gis_layers import read_esri_shapes

    wkb, crs = read_esri_shapes(source, copy)
    if wkb is None or len(wkb) != len(given):
        raise InputError(f"{source.path}: its geometry cannot be read as Esri JSON. Save it as a GeoPackage.")
    wkb[given & ~wkb.astype(bool)] = NO_SHAPE
    return Geometry(lambda: wkb, crs)


def _parse(source: Source, copy: Path) -> tuple[dict[str, Any], str, bool]:
    """The document's own members, a table with the JSON of each feature or record, and whether it is a bare list."""
    document, listing = copy.read_bytes().strip(), source.scratch()
    is_list = document.startswith(b"[")
    members, span = ({}, slice(None)) if is_list else _find_features(document)
    if span:
        listing.write_bytes(memoryview(document)[span])
    else:
        members = _load(source, copy)
        features = [members] if members.get("type") == "Feature" else members.get("features")
        if "error" in members:
            raise InputError(f"{source.path} holds a server's error, and no assets: {str(members['error'])[:200]}")
        if not isinstance(features, list):
            raise InputError(f"{source.path} {_NO_TABLE}")
        listing.write_text(json.dumps(features), encoding="utf-8")
    del document
    read = (
        f"read_json_objects({sql.literal(str(listing))}, format = 'array', maximum_object_size = {MAX_CELL_CHARACTERS})"
    )
    try:
        items = source.workspace.create("items", f"SELECT json AS item FROM {read}")
    except duckdb.InvalidInputException as error:
        _load(source, copy)  # which names the line
        raise InputError(f"{source.path} cannot be read as JSON: a feature is too large, or is not Unicode.") from error
    listing.unlink()
    return members, items, is_list


def _find_features(document: bytes) -> tuple[dict[str, Any], slice | None]:
    """A document's other members, and where its list of features is, so that the list need not be parsed whole.

    The list is the shortest stretch that leaves valid JSON when it is cut out. None if it is not found that way.
    """
    for start in _FEATURES_START.finditer(document, 0, _MOST_BYTES_BESIDE_FEATURES):
        if _as_object(document[: start.end()] + b"0}") is None:
            continue
        for end in _LIST_END.finditer(document, max(start.end(), len(document) - _MOST_BYTES_BESIDE_FEATURES)):
            if (members := _as_object(document[: start.end()] + b"0" + document[end.end() :])) is not None:
                return members, slice(start.end(), end.end())
    return {}, None


def _as_object(text: bytes) -> dict[str, Any] | None:
    try:
        found = json.loads(text)
    except ValueError, RecursionError:
        return None
    return found if isinstance(found, dict) else None


def _load(source: Source, copy: Path) -> dict[str, Any]:
    """The whole document, if it is an object."""
    try:
        document = json.loads(copy.read_bytes())
    except json.JSONDecodeError as error:
        raise InputError(f"{source.path}, line {error.lineno}: not valid JSON: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source.path} {_NO_TABLE}") from error
    return document if isinstance(document, dict) else {}


def _require_whole(source: Source, members: dict[str, Any], count: int) -> None:
    """Refuse a download that says that the server had more to give."""
    totals = [total for name in ("numberMatched", "totalFeatures") if isinstance(total := members.get(name), int)]
    places = (members, members.get("properties"))
    exceeded = any(isinstance(place, dict) and place.get("exceededTransferLimit") for place in places)
    if (exceeded or max(totals, default=0) > count) and not source.answers.partial:
        why = "exceededTransferLimit" if exceeded else f"of {max(totals):,}"
        raise InputError(
            f"{source.path} is a partial register: the server stopped at {count:,} features ({why}), so assets are"
            " missing. Download the whole layer, or add --partial if the other pages are imported too."
        )


def _coded_values(members: dict[str, Any]) -> dict[str, dict[str, str]]:
    """For each of Esri's fields that has a domain of numbered codes, the words that a user of the layer sees."""
    try:
        domains = {field["name"]: (field.get("domain") or {}).get("codedValues") for field in members.get("fields", ())}
        return {
            name: {str(value["code"]): str(value["name"]) for value in values}
            for name, values in domains.items()
            if values and not any(isinstance(value["code"], str) for value in values)
        }
    except KeyError, TypeError, AttributeError:
        return {}


def _decoded(text: str, words: dict[str, str]) -> str:
    arms = " ".join(f"WHEN {sql.literal(code)} THEN {sql.literal(word)}" for code, word in words.items())
    return f"CASE {text} {arms} ELSE {text} END" if arms else text


def _properties(source: Source, items: str, prefix: str, coded: dict[str, dict[str, str]]) -> Cells:
    """A column of text for each key of the object at `prefix`, and one for the feature's id."""
    workspace = source.workspace
    layouts = f"SELECT json_keys(item, '{prefix}') AS keys, min(rowid) AS first FROM {items} GROUP BY 1"
    listing = f"SELECT key FROM ({layouts}), unnest(keys) WITH ORDINALITY t(key, position) GROUP BY 1"
    keys = [key for (key,) in workspace.rows(f"{listing} ORDER BY min((first, position))")]
    paths = [f"{prefix}/{key.replace('~', '~0').replace('/', '~1')}" for key in keys]
    has_ids = prefix == "/properties" and workspace.exists(f"FROM {items} WHERE item ->> 'id' IS NOT NULL")
    if has_ids:
        keys, paths = [*keys, FEATURE_ID], [*paths, "/id"]
    if not keys and not workspace.exists(f"FROM {items} WHERE item ->> 'geometry' IS NOT NULL"):
        raise InputError(f"{source.path} is empty.")
    headers = distinct_headers(source, keys or [""])
    texts = sql.aliased({h: _decoded(_as_text(f"value[{at}]"), coded.get(h, {})) for at, h in enumerate(headers, 1)})
    values = f"SELECT json_extract(item, [{sql.literals(paths or ['/id'])}])::VARCHAR[] AS value FROM {items}"
    table = numbered(workspace, workspace.create("properties", f"SELECT {texts} FROM ({values})"))
    return Cells(table, headers, "mixed", "feature", feature_number=headers[-1] if has_ids else None)


def _as_text(value: str) -> str:
    """SQL for a JSON value as a cell. A whole number loses its point, and others are marked as `true_number` does."""
    unescaped = rf"nfc_normalize(replace(replace({value}::JSON ->> '$', chr(0), ''), chr(160), ' '))"
    return (
        rf"""CASE WHEN {value} IN ('null', 'NaN', '""') THEN NULL WHEN starts_with({value}, '"') THEN"""
        rf" CASE WHEN contains({value}, '\') OR strlen({value}) > length({value}) THEN {unescaped}"
        f" ELSE {value}[2:-2] END WHEN ends_with({value}, '.0') THEN {value}[:-3]"
        f" WHEN {value} = 'true' THEN 'yes' WHEN {value} = 'false' THEN 'no'"
        f" WHEN {value} LIKE '%.___' AND regexp_full_match({value}, '{EITHER_MARK}') THEN {value} || 'e0'"
        f" ELSE {value} END"
    )


def _crs(members: dict[str, Any]) -> str | None:
    """GeoJSON is on WGS 84, unless it names another system as its first specification allowed."""
    if not isinstance(crs := members.get("crs"), dict):
        return "OGC:CRS84"
    details = given if isinstance(given := crs.get("properties"), dict) else {}
    name = details.get("name") or (f"EPSG:{details['code']}" if "code" in details else None)
    return name if isinstance(name, str) and re.fullmatch(r"[\w:./-]+", name) else None
