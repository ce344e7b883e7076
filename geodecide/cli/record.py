from typing import Annotated

import typer

from geodecide.cli import options
from geodecide.cli.signature_options import By, Why


def record(
    database: options.Database,
    asset_id: Annotated[str, typer.Argument(metavar="ASSET", help="The asset's id.")],
    values: Annotated[
        list[str],
        typer.Argument(metavar="NAME=VALUE...", help="Such as inspected_on=today grade=D. NAME= clears a value."),
    ],
    by: By = None,
    why: Why = None,
) -> None:
    """Record one inspection, failure, work, override or correction."""
    from geodecide.library import record
    from geodecide.views.changes import show_changes
    from geodecide.views.importing import show_event_details

    changes = record.record(database, asset_id, options.pairs("record", values), by=by, why=why)
    show_changes(changes)
    show_event_details(changes.event_details)
