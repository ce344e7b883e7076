"""The site that a command is asked about: an asset, a set of options, or an asset changed by options."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from geodecide.api import Batch, Column, InputError
from geodecide.api.network import given_inputs, load_states, read_assets, read_inputs
from geodecide_technique.factors import FACTORS, MODEL, SCREENING_INPUTS, SITE_TYPE, STATE_KEY
from geodecide_technique.model import TECHNIQUE
from geodecide_technique.trained_map import TrainedMap, from_state

type Value = float | str | bool | None

_COLUMNS = {column.name: column.optional() for column in (*FACTORS, *SCREENING_INPUTS)}

# Reads an asset's factors as `rank` would, however few are known, and with or without a map.
_READER = replace(TECHNIQUE, least_inputs=0, bind=None, assess=lambda batch: {})


@dataclass(frozen=True)
class Site:
    asset_id: str | None
    factors: Batch
    """A batch of one, for the map."""
    record: dict[str, Value]
    """For the rules, which make their own assumptions."""
    columns: Mapping[str, Column] | None = None
    """The register's, since a user's own limits may read any of them."""


def stored_map(database: Path | None) -> TrainedMap | None:
    state = None if database is None else load_states(database, MODEL).get(STATE_KEY)
    return None if state is None else from_state(state)


def find_site(database: Path | None, asset_id: str | None, given: Mapping[str, Any], ruleset: str) -> Site:
    """A value that is given replaces the asset's."""
    options = given_inputs(list(_COLUMNS.values()), given)
    changes = {name: _rule_value(_COLUMNS[name], options[name][0]) for name in given}
    if database is None or asset_id is None:
        if not given:
            raise InputError(
                "Name a site: give a database and an asset's ID, or describe one with options such as "
                "--excavation-depth 18 --water-depth 4."
            )
        return Site(None, options, changes)
    asset_id = asset_id.strip()
    factors = {**read_inputs(database, asset_id, _READER, ruleset), **{name: options[name] for name in given}}
    # Excavations are few, so they are searched before the whole register.
    assets = read_assets(database, SITE_TYPE)
    if asset_id not in assets.values["asset_id"]:
        assets = read_assets(database)
    row = np.argmax(assets.values["asset_id"] == asset_id)
    record = {name: _rule_value(column, assets.values[name][row]) for name, column in assets.columns.items()}
    return Site(asset_id, factors, record | changes, assets.columns)


def _rule_value(column: Column, value: Any) -> Value:
    """A value of a batch, as a rule takes it."""
    if column.kind == "text":
        return None if value is None else str(value)
    if np.isnan(value):
        return None
    if column.kind == "category":
        return column.choices[int(value)] if value >= 0 else None
    if column.kind == "date":
        return str(date(1970, 1, 1) + timedelta(days=float(value)))
    return bool(value) if column.kind == "boolean" else float(value)
