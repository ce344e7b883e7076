"""The metres of a chainage that was corrected, with `record` or with SQL."""

from dataclasses import replace

from geodecide.contract.standard import CHAINAGE, CHAINAGE_END, CHAINAGE_START
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.formats.reading.distances import Notation, read_distances
from geodecide.store import database
from geodecide.store.record import Layout, Record, cast
from geodecide.store.register import Register
from geodecide.store.sources import CLEARED, LINE, Source

_AS_TYPED = Notation(None, None, decimal_comma=False)


def metres_of(chainage: sql.Value) -> tuple[float | None, float | None]:
    """The metres at which a chainage starts and ends; None for both where it is not clear."""
    place = f"(SELECT 0 AS {LINE}, {sql.literal(chainage)}::VARCHAR AS place)"
    with Workspace() as workspace:
        distances = read_distances(workspace, place, _AS_TYPED)
        start, end = workspace.rows(f"SELECT start, finish FROM {distances}")[0] if distances else (None, None)
    return start, end


def with_metres(record: Record, edit: Source) -> Source:
    """An edit made with SQL, in which each row that changes only `chainage` changes its start and end to match.

    Where the new chainage is not clear, they are cleared, since the old ones must not stay.
    """
    workspace, stored_types = record.workspace, record.workspace.types(database.ASSETS)
    register = Register.open(workspace, record.path, [CHAINAGE, CHAINAGE_START, CHAINAGE_END], stored_types)
    chainage, start, end = map(register.stored_as, (CHAINAGE, CHAINAGE_START, CHAINAGE_END))
    layout = Layout(edit.kind, workspace.types(edit.table), [edit], edit.table)
    ends = {match: part for match, part in ((start, "start"), (end, "finish")) if match}
    if not (chainage and ends and layout.holds(chainage.header)):
        return edit
    follows = f"{layout.gives(chainage.header)} AND NOT ({' OR '.join(layout.gives(match.header) for match in ends)})"
    places = f"(SELECT {LINE}, {layout.value(chainage.header, 'VARCHAR')} AS place FROM {edit.table} WHERE {follows})"
    distances = read_distances(workspace, places, _AS_TYPED) or f"(SELECT -1 AS {LINE}, 0 AS start, 0 AS finish)"
    values = {}
    for match, part in ends.items():
        sql_type = stored_types[match.header]
        metres = cast(f"(metres.{part} / {sql.literal(match.factor)})", "DOUBLE", sql_type)
        values[match.header] = f"coalesce({layout.value(match.header, sql_type)}, {metres})"
    unclear = f"{follows} AND metres.start IS NULL"
    cleared = f"CASE WHEN {unclear} THEN {CLEARED} || [{sql.literals(values)}] ELSE {CLEARED} END"
    cells = {header: f"edit.{sql.name(header)}" for header in layout.types} | values | {CLEARED.strip('"'): cleared}
    rows = f"SELECT {sql.aliased(cells)} FROM {edit.table} edit LEFT JOIN {distances} metres USING ({LINE})"
    return replace(edit, table=f"({rows})")
