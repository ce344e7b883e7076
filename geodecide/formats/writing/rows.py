"""The rows of an export: the columns that were asked for, from the result and the register, with geometry."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from geodecide.contract.errors import InputError, suggestion
from geodecide.contract.standard import ASSET_ID, GEOMETRY, LATITUDE, LONGITUDE
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.formats.text import fold

if TYPE_CHECKING:
    from geodecide.formats.writing.results import Result

POSITION = '"export.position"'
"""A row's place in an export, from 0."""

_USUAL = "*"
_REGISTER = "register."
_POINT_BYTES = 21  # of WKB
_PLACE = (GEOMETRY, LATITUDE.name, LONGITUDE.name)


@dataclass(frozen=True)
class ExportRows:
    """What a writer is given."""

    workspace: Workspace
    numbered: str
    """SQL that reads the rows in order from a table, with their `POSITION`. Any run of them is cheap to get."""
    currencies: Mapping[str, str]
    named: frozenset[str]
    """The columns that the user asked for by name."""
    progress: Callable[[float], None]

    @property
    def query(self) -> str:
        """SQL for the rows, in order."""
        return f"SELECT * EXCLUDE ({POSITION}) FROM ({self.numbered})"

    @cached_property
    def size(self) -> int:
        return int(self.workspace.value(f"SELECT count(*) FROM ({self.numbered})"))

    @cached_property
    def filled(self) -> frozenset[str]:
        """The columns that have a value in some row."""
        (counts,) = self.workspace.rows(f"SELECT count(COLUMNS(*)) FROM ({self.query})")
        return frozenset(name for name, values in zip(self.types, counts, strict=True) if values)

    @cached_property
    def types(self) -> dict[str, str]:
        """The SQL type of each column."""
        return self.workspace.types(f"({self.query})")


@dataclass(frozen=True)
class _Source:
    """Where an exported column comes from."""

    name: str
    in_register: bool = False

    @property
    def sql(self) -> str:
        return f"{'register' if self.in_register else 'result'}.{sql.name(self.name)}"


@contextmanager
def export_rows(
    result: Result, wanted: Sequence[str], progress: Callable[[float], None], *, with_geometry: bool
) -> Iterator[ExportRows]:
    """The `wanted` columns of a result, or all of its own. Each of `wanted` may be several names with commas.

    `with_geometry` adds the column `geometry`, of DuckDB's GEOMETRY type. Otherwise it is WKT, if asked for.
    """
    own, register = result.columns, list(result.register_columns)
    offered = _offered(own, register)
    names = [name for text in wanted for name in _split(text, offered)] if wanted else [_USUAL]
    chosen = _chosen(names, own, offered)
    values = {name: source.sql for name, source in chosen.items()}
    sources = [source for name, source in chosen.items() if name != GEOMETRY]
    if with_geometry or GEOMETRY in chosen:
        place = {name: offered[name] for name in _PLACE if name in own or name in register}
        sources += place.values()
        values = _with_geometry(values, _geometry(place) if with_geometry else f"ST_AsText({_geometry(place)})")
    select, workspace, query = f"SELECT {sql.aliased(values)}", result.workspace, result.query
    named = frozenset(_chosen([name for name in names if not name.endswith(_USUAL)], own, offered))
    with workspace.temporary_tables():
        if from_register := list(dict.fromkeys(source.name for source in sources if source.in_register)):
            table = result.register_table([name for name in from_register if name != ASSET_ID.name])
            in_order = result.numbered or f"SELECT *, row_number() OVER () AS {POSITION} FROM ({query})"
            joined = f"({in_order}) result LEFT JOIN {table} register ON register.asset_id = result.asset_id"
            numbered = _stored(workspace, f"{select} FROM {joined} ORDER BY {POSITION}")
        elif result.numbered:
            numbered = f"{select}, {POSITION} FROM ({result.numbered}) result"
        else:
            numbered = _stored(workspace, f"{select} FROM ({query}) result")
        yield ExportRows(workspace, numbered, result.currencies, named, progress)


def _stored(workspace: Workspace, query: str) -> str:
    """Keep a query's rows in a table, and return SQL for them with their `POSITION`."""
    names = list(workspace.types(f"({query})"))
    # The columns go by number there, since one that is called rowid would hide the table's own.
    table = workspace.create("export", f"FROM ({query}) columns({', '.join(f'c{at}' for at in range(len(names)))})")
    return f"SELECT {sql.aliased({name: f'c{at}' for at, name in enumerate(names)})}, rowid AS {POSITION} FROM {table}"


def _offered(own: Sequence[str], register: Sequence[str]) -> dict[str, _Source]:
    """Every column that can be exported, by its header. Where the result has a column of the same name as the
    register's, such as `cost`, the register's is `register_cost`."""
    offered = {name: _Source(name) for name in own}
    taken = {name.lower() for name in own}  # DuckDB and GeoPackage do not tell capitals apart
    for name in register:
        header = name
        while header.lower() in taken:
            header = f"register_{header}"
        taken.add(header.lower())
        offered[header] = _Source(name, in_register=True)
    if {LATITUDE.name, LONGITUDE.name} <= offered.keys():
        offered.setdefault(GEOMETRY, _Source(GEOMETRY))
    return offered


def _split(text: str, offered: Mapping[str, _Source]) -> list[str]:
    """The names in one `--columns`. A header that holds a comma can be given alone."""
    names = [text] if text in offered else [name.strip() for name in text.split(",") if name.strip()]
    if not names:
        raise InputError("--columns names no column. Give names with commas between them, such as rank,asset_id.")
    return names


def _chosen(names: Sequence[str], own: Sequence[str], offered: Mapping[str, _Source]) -> dict[str, _Source]:
    """The columns that these names stand for, in order, each once."""
    in_register = {source.name: header for header, source in offered.items() if source.in_register}
    spellings = {
        **{fold(_REGISTER + name): header for name, header in in_register.items()},
        **{fold(header): header for header in reversed(list(offered))},
    }
    headers: list[str] = []
    for name in names:
        if name == _USUAL:
            headers += own
        elif name == _REGISTER + _USUAL:
            headers += [header for header in in_register.values() if header not in (GEOMETRY, "register_asset_id")]
        elif header := (name if name in offered else spellings.get(fold(name))):
            headers.append(header)
        else:
            raise InputError(
                f"--columns: there is no column '{name}'.{suggestion(name, offered)} Nothing was written.\n"
                f"The columns are {', '.join(offered)}."
            )
    return {header: offered[header] for header in headers}


def _geometry(place: Mapping[str, _Source]) -> str:
    """SQL for an asset's own line or area, or else its point.

    For a point, the latitude and longitude come before the stored geometry, since they may have been corrected.
    """
    stored = place[GEOMETRY].sql if GEOMETRY in place else "NULL::BLOB"
    north, east = (place[name].sql if name in place else "NULL" for name in (LATITUDE.name, LONGITUDE.name))
    return (
        f"coalesce(CASE WHEN octet_length({stored}) > {_POINT_BYTES} THEN ST_GeomFromWKB({stored}) END,"
        f" ('POINT (' || {east} || ' ' || {north} || ')')::GEOMETRY, ST_GeomFromWKB({stored}))"
    )


def _with_geometry(values: Mapping[str, str], geometry: str) -> dict[str, str]:
    """The columns with `geometry` where it was asked for, or else after `longitude`, or else last."""
    names = list(values)
    if GEOMETRY not in names:
        names.insert(names.index(LONGITUDE.name) + 1 if LONGITUDE.name in names else len(names), GEOMETRY)
    return {name: geometry if name == GEOMETRY else values[name] for name in names}
