"""For a plugin's commands that export rows: the options of `rank`, and every format that it writes.

def watch(database: Path, output: Output = None, columns: Columns = None) -> None:
    export = Export.checked(output, columns, database=database)
    ...
    export_arrays(export, {"asset_id": ids, "probability": probabilities}, ranking)
"""

from __future__ import annotations  # or `inspect.signature` would look for names that only type checkers import

from collections.abc import Mapping
from typing import TYPE_CHECKING

from geodecide.cli.output_options import Columns, Export, Output

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from geodecide.formats.writing.export import Written
    from geodecide.formats.writing.results import Result

__all__ = ["Columns", "Export", "Output", "export_arrays"]


def export_arrays(export: Export, values: Mapping[str, ArrayLike], ranking: Result | None = None) -> Written | None:
    """Write equally long arrays of numbers, booleans, text or `datetime64` dates as rows, in their order.

    NaN, NaT, None and "" are blanks. GIS formats take points from `latitude` and `longitude`. Given an open
    `ranking` and an `asset_id` column, they take each asset's own geometry, and `--columns` can name the
    register's columns. Returns what was written, or None if the user asked for no export.
    """
    from geodecide.formats.writing.arrays import array_rows

    if export.path is None:
        return None
    with array_rows(values, ranking) as rows:
        return export.write(rows)
