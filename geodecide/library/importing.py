"""Loading files into a database."""

from datetime import date
from pathlib import Path
from typing import Unpack

from geodecide.contract.errors import InputError
from geodecide.formats.reading import map_writing
from geodecide.formats.reading.answers import AnswerKeywords, Answers
from geodecide.formats.reading.map_writing import WrittenMap
from geodecide.host.registry import load_plugins
from geodecide.library.arguments import File
from geodecide.store import importing
from geodecide.store.known_assets import SimilarIds


def import_files(
    database: File,
    *files: File,
    asset_type: str | None = None,
    on: date | str | None = None,
    similar_ids: SimilarIds | None = None,
    keep_headers: bool = False,
    skip_invalid: bool = False,
    dry_run: bool = False,
    by: str | None = None,
    why: str | None = None,
    **answers: Unpack[AnswerKeywords],
) -> list[importing.Imported]:
    """Load registers, inspections, works or failures, as one revision. The database is made if there is none.

    The arguments are the options of `geodecide import`. Returns what became of each file; the `changes` of any of
    them say what the import changed.
    """
    if similar_ids not in (None, "same", "different"):
        raise InputError(f"similar_ids takes 'same' or 'different', not {similar_ids!r}.")
    day = None if on is None else _read_day(on)
    options = importing.ImportOptions(
        Answers(**answers), asset_type, day, similar_ids, keep_headers, skip_invalid, dry_run, by, why
    )
    paths = [Path(file) for file in files]
    return importing.import_files(Path(database), paths, _declarations(), options)


def write_map(
    target: File, *files: File, asset_type: str | None = None, **answers: Unpack[AnswerKeywords]
) -> WrittenMap:
    """Write the map by which a file would be read, with its doubts as comments. Nothing is imported."""
    declared, paths = _declarations(), [Path(file) for file in files]
    return map_writing.write_map(
        Path(target), paths, declared.columns, Answers(**answers), asset_type, declared.asset_types
    )


def _declarations() -> importing.Declarations:
    registry = load_plugins()
    asset_types = {name for model in registry.models for name in model.asset_types or ()}
    return importing.Declarations([*registry.columns.values()], registry.outputs, asset_types)


def _read_day(day: date | str) -> date:
    from geodecide.engine.request import read_date  # brings in the rules, which an import has no other use for

    return date.today() if day == "today" else read_date(day, "--on")
