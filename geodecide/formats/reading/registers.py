"""Reading a file of assets, inspections, works or failures."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from geodecide.contract.columns import Column
from geodecide.contract.standard import ASSET_ID, ASSET_TYPE
from geodecide.db.workspace import Workspace
from geodecide.formats.reading import chainage, doubts, identifiers, positions
from geodecide.formats.reading.answers import Answers
from geodecide.formats.reading.asset_types import STANDARD_TYPES, asset_type_of
from geodecide.formats.reading.headers import Match
from geodecide.formats.reading.likely_matches import likely_offer, offer_likely_matches
from geodecide.formats.reading.matching import match_others, open_table, unread_headers
from geodecide.formats.reading.table import Table
from geodecide.formats.reading.typed_table import convert_cells
from geodecide.formats.reading.vague_dates import read_vague_dates
from geodecide.formats.text import fold


def register_columns(declared: Iterable[Column], asset_type: str | None) -> list[Column]:
    """The columns that a file may carry, of which only the id is required. `asset_type` is what `--type` gives."""
    columns = [column if column.name == ASSET_ID.name else column.optional() for column in declared]
    if asset_type:  # then a column headed "Type" is more likely the kind of masonry, unless its words say otherwise
        return [replace(column, aliases=()) if column.name == ASSET_TYPE.name else column for column in columns]
    return columns


def read_register(
    workspace: Workspace,
    path: Path,
    columns: Sequence[Column],
    answers: Answers,
    known_text: Iterable[str] = (),
    model_types: Collection[str] = (),
) -> Table:
    """Read every column of a file, and raise any question about the file as a whole.

    A column in `known_text` is kept as text, whatever its values look like. `model_types` are the asset types that
    plugins assess, which are never taken for another.
    """
    table = draft_register(workspace, path, columns, answers, known_text, model_types)
    offers = [f"{path}: {likely_offer(name, header)}" for name, header in table.likely.items() if name != ASSET_ID.name]
    table.require_answers([*offers, "`--write-map FILE` writes these doubts as a map, to correct once and use again."])
    return table


def draft_register(
    workspace: Workspace,
    path: Path,
    columns: Sequence[Column],
    answers: Answers,
    known_text: Iterable[str] = (),
    model_types: Collection[str] = (),
) -> Table:
    """Read a file as `read_register` does, but leave its questions in the table."""
    table = open_table(workspace, path, columns, answers)
    _keep_plain_types(table)
    positions.prepare_positions(table)
    identifiers.choose_id(table)
    qualified_types = doubts.interpret_types(table, model_types)
    match_others(table, known_text)
    doubts.match_money(table)
    typed_chainages = chainage.prepare_chainage(table)
    offer_likely_matches(table)
    convert_cells(table)
    if qualified_types:
        table.keep_as_text(f"original {ASSET_TYPE.name}", table.matches[ASSET_TYPE.name].header)
    read_vague_dates(table, date.today())
    doubts.question_values(table)
    positions.fill_positions(table, keep_shapes=True)
    chainage.fill_chainage(table, typed_chainages)
    if table.instructions.answers.make_ids:
        identifiers.make_ids(table)
    else:
        identifiers.find_better_id(table)
    return table


def _keep_plain_types(table: Table) -> None:
    """A column headed "Type" gives the types in spite of `--type`, where its words can be nothing else.

    They must be the standard names, or mean several standard types. `Cutting` alone may be any kind of cutting.
    """
    if ASSET_TYPE.name in table.matches or any(ASSET_TYPE.name in question.columns for question in table.questions):
        return
    for header in unread_headers(table):
        typed = {word for word in table.samples[header] if fold(word)} if fold(header) in ASSET_TYPE.aliases else set()
        meant = set(map(asset_type_of, typed))
        if meant and meant <= set(STANDARD_TYPES) and (len(meant) > 1 or meant == set(map(fold, typed))):
            table.matches[ASSET_TYPE.name] = Match(header, ASSET_TYPE.optional())
            return
