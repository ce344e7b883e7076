"""Which assets, and which days, a question to the record is about."""

from dataclasses import dataclass
from datetime import date

from geodecide.db import sql
from geodecide.store.record import Record
from geodecide.store.sources import EXISTS, ID, LINE, SOURCE

ON = '"geodecide on"'
"""The day for which a row of the answer holds."""
ARRIVAL = '"geodecide arrival"'
"""Sorts assets in the order in which the record first met them."""


@dataclass(frozen=True)
class Scope:
    day: date | None = None
    """One day for all. Without it, the table `ids` has `ON` too, and no pair twice."""
    ids: str | None = None
    """A table with `ID`. Without it, every asset."""
    all_exist: bool = False
    """Whether every one of `ids` is known to exist, which saves finding out."""
    is_most: bool = False
    """Whether `ids`, which all exist, are so many that to pick out their rows costs more than to work on all."""

    @property
    def keys(self) -> str:
        """The columns that tell the rows of an answer apart."""
        return ID if self.day else f"{ID}, {ON}"

    @property
    def on(self) -> str:
        """SQL for the day that is asked about."""
        return sql.literal(self.day) if self.day else ON

    def assets_of(self, rows: str) -> str:
        """A FROM clause for those of the query's rows whose assets are asked about. With `is_most`, it has all."""
        return f"({rows}) SEMI JOIN {self.ids} USING ({ID})" if self.ids and not self.is_most else f"({rows})"

    def days_of(self, rows: str) -> str:
        """A FROM clause that repeats each of the query's rows for every day that is asked about its asset."""
        return f"({rows})" if self.day else f"({rows}) JOIN {self.ids} USING ({ID})"


def assets_in(record: Record, scope: Scope) -> str:
    """A query of `ID`, `EXISTS` and `ARRIVAL`. An asset exists if the last row to add or delete it added it."""
    if scope.all_exist:
        return f"SELECT {ID}, TRUE AS {EXISTS}, 0 AS {ARRIVAL} FROM {scope.ids}"
    arrival = f"{SOURCE}::BIGINT * {2**32} + {LINE}"
    rows = " UNION ALL ".join(
        f"SELECT {ID}, {'TRUE' if layout.kind == 'file' else EXISTS} AS adds, {arrival} AS arrival FROM {layout.rows}"
        for layout in record.layouts
    )
    rows = rows or f"SELECT '' AS {ID}, TRUE AS adds, 0 AS arrival LIMIT 0"
    exists = "coalesce(arg_max(adds, arrival), FALSE)" if record.has_corrections else "TRUE"
    return f"SELECT {ID}, {exists} AS {EXISTS}, min(arrival) AS {ARRIVAL} FROM {scope.assets_of(rows)} GROUP BY 1"
