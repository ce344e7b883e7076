from pathlib import Path
from typing import Annotated, Literal

import typer

from geodecide.cli import file_options, options
from geodecide.cli.signature_options import By, Why
from geodecide.formats.reading.answers import NO_ANSWERS, Answers


@file_options.with_answers
def import_files(
    context: typer.Context,
    database: options.Database,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables, workbooks or GIS files.")],
    asset_type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="The type of new assets whose rows give none.")
    ] = None,
    on: Annotated[
        str | None, typer.Option(metavar="DATE", help="Take undated rows as an inspection on this date.")
    ] = None,
    similar_ids: Annotated[
        Literal["same", "different"] | None,
        typer.Option(metavar="ANSWER", help="Whether a new 7 and a known 007 are the same, or different."),
    ] = None,
    keep_headers: Annotated[
        bool, typer.Option("--keep-headers", help="Keep headers that only look like known columns as your own.")
    ] = False,
    skip_invalid: Annotated[
        bool, typer.Option("--skip-invalid", help="Load the valid rows, and write the others beside the database.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    write_map: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the map that would be used, with its doubts, and import nothing."),
    ] = None,
    by: By = None,
    why: Why = None,
    answers: Answers = NO_ANSWERS,
) -> None:
    """Load registers, inspections, works and failures into a database, all or nothing."""
    from geodecide.library import importing
    from geodecide.views.console import progress, warn
    from geodecide.views.importing import show_import, show_written_map

    if write_map:
        show_written_map(importing.write_map(write_map, *files, asset_type=asset_type, **vars(answers)))
        return
    with progress("Importing", total=None):
        results = importing.import_files(
            database, *files, asset_type=asset_type, on=on, similar_ids=similar_ids, keep_headers=keep_headers,
            skip_invalid=skip_invalid, dry_run=dry_run, by=by, why=why, **vars(answers),
        )  # fmt: skip
    show_import(results, dry_run=dry_run)
    for complaint in context.obj.complaints:
        warn(f"{complaint} Its columns were not checked.")
