"""`record`: one inspection, failure, work, override or correction, given as names and values."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

from geodecide.contract.columns import Column
from geodecide.contract.errors import InputError, suggestion
from geodecide.contract.standard import (
    ASSET_ID,
    ASSET_TYPE,
    CHAINAGE,
    CHAINAGE_END,
    CHAINAGE_START,
    COMPLETED_ON,
    EASTING,
    FAILED_ON,
    INSPECTED_ON,
    LATITUDE,
    LONGITUDE,
    NORTHING,
    TREATMENT,
)
from geodecide.db import sql
from geodecide.db.keys import found_key
from geodecide.db.workspace import Workspace
from geodecide.formats.reading.conversion import Conventions, convert, in_range
from geodecide.formats.reading.coordinate_systems import System
from geodecide.formats.reading.event_details import detail_names, is_detail
from geodecide.formats.reading.headers import Match, Vocabulary
from geodecide.formats.reading.parsing import guess_kind
from geodecide.formats.wording import exact
from geodecide.store import changes
from geodecide.store.changes import Changes
from geodecide.store.edited_chainage import metres_of
from geodecide.store.events import EVENT_DAY, events
from geodecide.store.known_assets import KnownAssets
from geodecide.store.known_places import find_swapped
from geodecide.store.known_values import known_values
from geodecide.store.record import Record
from geodecide.store.register import Register
from geodecide.store.revising import revising
from geodecide.store.roles import role_of, severity
from geodecide.store.scope import Scope
from geodecide.store.sources import CLEARED, EXISTS, ID, LINE, OWN_COLUMNS

_EVENTS = {
    "inspected_on": "inspection",
    "completed_on": "work",
    "failed_on": "failure",
    "override_priority": "override",
}


def record_values(
    path: Path, asset_id: str, given: Mapping[str, str], declared: Iterable[Column], by: str | None, why: str | None
) -> Changes:
    """Record the texts `given` by name for one asset, as a new revision. An empty text clears the value."""
    if not given:
        raise InputError("Say what to record, as in inspected_on=today grade=C.")
    asset_id, declared = asset_id.strip(), list(declared)
    with Workspace() as workspace, revising(workspace, path) as writer:
        record = writer.record
        if writer.assets_type == "VIEW":
            raise InputError(f"In {path}, assets is a view. Change the tables behind it.")
        matches = _match(record, given, declared)
        values = {name: _read(workspace, match, given[match.header]) for name, match in matches.items()}
        if values.get("override_priority"):  # an override says who set it, and why
            signed = {name: text for name, text in (("override_by", by), ("override_reason", why)) if text}
            values = signed | values
            matches = {name: Match(name, Column(name, kind="text")) for name in signed} | matches
        _require_dates(values)
        known = KnownAssets.of(record)
        is_new = _is_new(known, asset_id, values)
        details = {} if is_new else _event_details(values)
        for name, new_name in details.items():
            match = matches.pop(name)
            matches[new_name] = replace(match, column=replace(match.column, name=new_name))
            values[new_name] = values.pop(name)
        if CHAINAGE.name in values and not {CHAINAGE_START.name, CHAINAGE_END.name} & values.keys():
            for column, metres in zip((CHAINAGE_START, CHAINAGE_END), metres_of(values[CHAINAGE.name]), strict=True):
                values[column.name], matches[column.name] = metres, Match(column.name, column)
        _require_position(known, asset_id, values, is_explained=bool(why))
        replaces_work = _replaces_work(record, asset_id, values)
        if not (why or is_new or values.get(INSPECTED_ON.name)):
            _refuse_unexplained_improvement(record, asset_id, values)
        stored_columns = writer.stored_columns(matches)
        taken_away = [
            name for name, value in values.items() if value is None or (replaces_work and name == TREATMENT.name)
        ]
        cleared = sql.literals(["", *(stored_columns[name].header for name in taken_away)])
        cells = {
            name: f"{sql.literal(values[name])}::{sql.TYPES[matches[name].column.kind]}" for name in sorted(values)
        }
        row = (
            f"(SELECT {sql.literal(asset_id)} AS asset_id, 0::BIGINT AS {LINE}, [{cleared}] AS {CLEARED},"
            f" {'TRUE' if is_new else 'NULL::BOOLEAN'} AS {EXISTS}, {sql.aliased(cells)})"
        )
        what = " and ".join(word for name, word in _EVENTS.items() if values.get(name)) or "correction"
        what = what.replace("work", "correction of a work") if replaces_work else what
        writer.begin("record", f"{asset_id}: {'new asset' if is_new else what}", by, why)
        writer.add(
            "record", "record", row, {ASSET_ID.name: Match(ASSET_ID.name, ASSET_ID), **dict(sorted(matches.items()))}
        )
        return replace(changes.finish(writer), event_details=details)


def _match(record: Record, given: Mapping[str, str], declared: list[Column]) -> dict[str, Match]:
    """Each name's column: a declared one, one that the register has, or else a new one."""
    matches = Vocabulary(declared).match(list(given), {}, {})
    register = Register.open(record.workspace, record.path, declared, record.types)
    for header in given.keys() - {match.header for match in matches.values()}:
        stored = register.stored_as(Column(header))
        names = [*register.columns, *(column.name for column in declared)]
        hint = "" if is_detail(header) else suggestion(header, names, likeness=0.8)
        if not stored and (
            hint or not given[header] or header.lower() in {*OWN_COLUMNS, *map(str.lower, record.types)}
        ):
            raise InputError(f"{record.path} has no column '{header}' to record.{hint}")
        kind = sql.kind_of(record.types[stored.header]) if stored else guess_kind([given[header]])
        name = stored.header if stored else header
        if name in matches:
            raise InputError(f"'{header}' and '{matches[name].header}' are the same column. Give it once.")
        matches[name] = Match(header, Column(name, kind=kind), declared=False)
    if ASSET_ID.name in matches:
        raise InputError("An asset's id cannot be changed. Record retired_on for it, and add one with the new id.")
    return matches


def _read(workspace: Workspace, match: Match, text: str) -> sql.Value:
    """A value, read as the same text in a file would be."""
    column = match.column
    if column.kind == "date" and text.strip().lower() == "today":
        return date.today()
    cell = f"(SELECT {sql.literal(text or None)}::VARCHAR AS {sql.name(match.header)})"
    (conversion,) = convert(workspace, cell, [match], Conventions())
    ((value, fault, valid),) = workspace.rows(
        f"SELECT value, fault, {in_range('value', column)} FROM"
        f" (SELECT {conversion.value} AS value, {conversion.fault} AS fault FROM {cell} cells {conversion.join})"
    )
    if fault and column.kind == "date":
        fault = "is not a date that can be read only one way. Write it as 2026-03-31, or as today."
    if fault or (value is not None and not valid):
        raise InputError(f"{match.header}: '{text}' {fault or f'is outside the valid range ({column.valid}).'}")
    read: sql.Value = value
    return read


def _require_dates(values: Mapping[str, sql.Value]) -> None:
    for name in (INSPECTED_ON.name, FAILED_ON.name):
        if isinstance(day := values.get(name), date) and day > date.today():
            raise InputError(f"{name}: {day} is after today. Correct the date.")
    if values.get("treatment") and not values.get("completed_on"):
        raise InputError(
            "Work needs its date: add completed_on=DATE, for a new work or for the one to correct. For work that is"
            " promised, record committed."
        )


def _event_details(values: Mapping[str, sql.Value]) -> dict[str, str]:
    """The names under which the values that describe a work or a failure are kept, as they are from a list of them."""
    given = [name for name, value in values.items() if value is not None]
    return {} if INSPECTED_ON.name in given else detail_names(given)


def _replaces_work(record: Record, asset_id: str, values: Mapping[str, sql.Value]) -> bool:
    """Whether a treatment is given for a day on which the asset has a work of another."""
    header, day = record.header(TREATMENT.name), values.get(COMPLETED_ON.name)
    if TREATMENT.name not in values or day is None:
        return False
    scope = Scope(date.today(), f"(SELECT {sql.literal(asset_id)} AS {ID})")
    treatment = f"{sql.name(header)}::VARCHAR" if header else "NULL"
    return record.workspace.exists(
        f"FROM ({events(record, 'works', [header] if header else [], scope)}) WHERE {EVENT_DAY} = {sql.literal(day)}"
        f" AND {treatment} IS DISTINCT FROM {sql.literal(values[TREATMENT.name])}"
    )


def _require_position(known: KnownAssets, asset_id: str, values: Mapping[str, sql.Value], is_explained: bool) -> None:
    """A new easting must not leave the old position, and a new position must not be swapped."""
    identifier = sql.literal(asset_id)
    latitude, longitude = (values.get(column.name) for column in (LATITUDE, LONGITUDE))
    if (values.get(EASTING.name) or values.get(NORTHING.name)) and LATITUDE.name not in values:
        placed = f"FROM ({known.values(LATITUDE, 'DOUBLE')}) WHERE asset_id = {identifier} AND value IS NOT NULL"
        if known.workspace.exists(placed):
            raise InputError(
                f"An easting or northing alone would leave {asset_id} at its old position. Give its latitude and"
                " longitude too, or import them from a file with --crs."
            )
    if latitude is not None and longitude is not None and not is_explained:
        position = sql.aliased({LATITUDE.name: sql.literal(latitude), LONGITUDE.name: sql.literal(longitude)})
        if len(find_swapped(known, f"(SELECT 0 AS {LINE}, {identifier} AS asset_id, {position})", System())[0]):
            raise InputError(
                "The latitude and longitude seem to be swapped, to judge by the known assets."
                " If they are right, say --why."
            )


def _is_new(known: KnownAssets, asset_id: str, values: Mapping[str, sql.Value]) -> bool:
    """An id that is not known must come with a type, and must not be a known one misspelt."""
    if known.workspace.exists(f"FROM {known.table} WHERE asset_id = {sql.literal(asset_id)}"):
        return False
    if asset_id and values.get(ASSET_TYPE.name) and not known.twin_of(asset_id):
        return True
    hint = known.hint(asset_id) or " To add it, give its asset_type."
    raise InputError(f"The database has no asset '{asset_id}'.{hint}")


def _refuse_unexplained_improvement(record: Record, asset_id: str, values: Mapping[str, sql.Value]) -> None:
    """A forgotten date must not turn a new inspection into a correction of the last."""
    findings = {
        h: name for h, name in record.names.items() if role_of(name) == "finding" and values.get(name) is not None
    }
    known = known_values(record, Scope(date.today(), f"(SELECT {sql.literal(asset_id)} AS {ID})"), [], findings)
    for header, name in findings.items():
        was, found = sql.name(header), sql.name(found_key(name))
        better = f"{severity(name, sql.literal(values[name]), '')} < {severity(name, was, record.types[header])}"
        for before, day in record.workspace.rows(
            f"SELECT {was}, {found} FROM ({known}) WHERE {better} AND {found} IS NOT NULL"
        ):
            raise InputError(
                f"The inspection of {day} found {name} {exact(before)}, and a value with no date does not improve on"
                " that. For a new inspection, add inspected_on=DATE. To correct that one, say --why."
            )
