"""Stopping an import whose header only looks like a known column, where the list would be wrong without a sign."""

from collections.abc import Collection

from geodecide.contract.errors import InputError
from geodecide.formats.reading.event_details import PLACE, detail_names
from geodecide.formats.reading.headers import squeeze
from geodecide.formats.reading.likely_matches import likely_offer
from geodecide.formats.reading.table import Table
from geodecide.store.known_assets import KnownAssets

_NO_PART_IN_THE_RANK = frozenset({
    *PLACE, "asset_id", "asset_type", "route", "side", "built_on", "override_reason", "override_by", "technique",
})  # fmt: skip
# Without one of these an asset is listed as ungraded, as never inspected or as highly critical, which no one can miss.
_MISSED_AT_ONCE = frozenset({"grade", "inspected_on", "criticality"})


def require_answer(table: Table, known: KnownAssets, stored: Collection[str], lists_events: bool) -> None:
    """Ask about each header that looks like a column on which the rank may depend.

    A header among the database's `stored` ones was settled when it first came, and so is any that a map leaves out.
    """
    if table.instructions.answers.map:
        return
    unsettled = {squeeze(match.header) for match in table.matches.values()} - set(map(squeeze, stored))
    details = detail_names([*table.matches, *table.likely]) if lists_events else {}

    def matters(name: str) -> bool:
        if name in _MISSED_AT_ONCE:  # unless an older value would stand in its place
            older = known.values(table.vocabulary.columns[name], "VARCHAR")
            return table.workspace.exists(f"FROM ({older}) WHERE value IS NOT NULL")
        return name not in _NO_PART_IN_THE_RANK and name not in details

    if any(squeeze(header) in unsettled and matters(name) for name, header in table.likely.items()):
        offers = [likely_offer(name, header) for name, header in table.likely.items() if squeeze(header) in unsettled]
        ending = "To keep such headers as columns of your own, add --keep-headers. Nothing was imported."
        raise InputError("\n".join([*(f"{table.path}: {offer}" for offer in offers), ending]))
