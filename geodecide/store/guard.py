"""No command writes over a database, a file that it reads, or a file that was imported."""

import json
from contextlib import nullcontext, suppress
from pathlib import Path

from geodecide.contract.errors import InputError
from geodecide.db.workspace import Workspace
from geodecide.formats.files import printable, require_other_file
from geodecide.store import database as store


def require_safe_output(
    output: Path | None, database: Path | None, *inputs: Path | None, workspace: Workspace | None = None
) -> None:
    """Refuse an `output` that is a database, one of the `inputs`, or a file imported into `database`.

    A `workspace` that has read the database before saves the time of making another.
    """
    if output is None or not output.is_file():
        return
    require_other_file(output, *(path for path in (database, *inputs) if path is not None))
    with output.open("rb") as existing:
        if existing.read(12)[8:] == b"DUCK":
            raise InputError(f"Cannot write {output}: it is a DuckDB database. Give another name.")
    if database is not None and database.is_file() and _was_imported(output, database, workspace):
        raise InputError(f"Cannot write {output}: it was imported into {database}. Give another name.")
    if database is None:
        _require_not_imported_nearby(output)


def _require_not_imported_nearby(output: Path) -> None:
    """A command that has no database asks those in the working folder and beside the output, where it can."""
    for database in sorted({*Path().glob("*.duckdb"), *output.parent.glob("*.duckdb")}):
        imported = False
        with suppress(InputError):
            imported = _was_imported(output, database)
        if imported:
            raise InputError(f"Cannot write {output}: it was imported into {database}. Give another name.")


def _was_imported(file: Path, database: Path, given: Workspace | None = None) -> bool:
    """Whether it is where an imported file was, or is in the same place relative to a database that has moved.

    Format version 1 kept only the names of files, so there the name decides.
    """
    with (
        nullcontext(given) if given else Workspace() as workspace,
        store.reading(workspace, database, needs_assets=False),
    ):
        if not store.has_table(workspace, store.IMPORTS):
            return False
        imports = workspace.rows(
            f"SELECT file, {'paths' if store.has_record(workspace) else 'NULL'} FROM {store.IMPORTS}"
        )
    places = {database.resolve().parent / path for _, paths in imports for path in json.loads(paths or "[]")}
    names = {name for name, paths in imports if paths is None}
    return (
        file.name in names
        or Path(printable(file.resolve())) in places
        or any(place.exists() and file.samefile(place) for place in places)
    )
