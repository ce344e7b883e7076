"""The entries of the report's data, as columns of codes.

An entry is one asset. On a network too large for that, the assets with the latest turns are merged: one entry
then stands for all that are near one another and that no filter can tell apart, so counts and sums stay exact.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.db.workspace import Workspace
from geodecide.reporting.matrix import Matrix
from geodecide.reporting.rows import ReportRows

OTHER = "(other)"
FILTERED_BY = ("asset_type", "route")

_LONGEST_LABEL = 80
_LEAST_SQUARES_ALONG = 100  # with fewer, merged assets would pile up on a route's strip chart


@dataclass(frozen=True)
class Detail:
    """How much the entries tell apart."""

    separate: int
    """How many assets, by their turns, have an entry of their own."""
    squares: int
    """The others are merged within squares, of which this many span the network, and stretches of their route."""
    labels: int
    """How many routes, and how many types, keep their names. The rarer ones are `OTHER`."""


@dataclass(frozen=True)
class Coded:
    """A column as a code for each row, 0 for a blank, and the values that the codes from 1 stand for."""

    codes: NDArray[np.uint32]
    values: Sequence[Any]
    """In rising order."""

    def only(self, rows: NDArray[np.bool_]) -> Coded:
        """The same column with the other rows blank, and without the values that only they had."""
        codes = self.codes * rows
        used = np.bincount(codes, minlength=len(self.values) + 1)[1:] > 0
        return Coded(np.append(0, used.cumsum()).astype(np.uint32)[codes], list(compress(self.values, used.tolist())))


@dataclass(frozen=True)
class Columns:
    """A table that is read a column at a time, in the order of its rows."""

    workspace: Workspace
    table: str

    def __len__(self) -> int:
        return int(self.workspace.value(f"SELECT count(*) FROM {self.table}"))

    def whole_numbers(self, name: str) -> NDArray[np.uint32]:
        """A column of whole numbers from 0, with 0 for a blank."""
        return np.asarray(self._fetch(f"coalesce({name}, 0)::UINTEGER"), np.uint32)

    def numbers(self, name: str) -> NDArray[np.float64]:
        """A column of numbers in full, with NaN for a blank."""
        return np.asarray(self._fetch(f"coalesce({name}::DOUBLE, 'nan')"), np.float64)

    def words(self, name: str, turns: int | None = None) -> Coded:
        """A column of text, which is blank after the first `turns`."""
        return self._coded(name, turns)

    def amounts(self, name: str, turns: int | None = None) -> Coded:
        """A column of numbers to the three figures that are shown, so that there are few different ones."""
        return self._coded(f"try_cast(printf('%.2e', {name}) AS DOUBLE)", turns)

    def _fetch(self, value: str) -> NDArray[np.generic]:
        query = f"SELECT {value} AS value FROM {self.table}"
        return np.asarray(self.workspace.connection.execute(query).fetchnumpy()["value"])

    def _coded(self, value: str, turns: int | None) -> Coded:
        rows = f"FROM {self.table} WHERE {'TRUE' if turns is None else f'turn <= {turns}'} AND {value} IS NOT NULL"
        values = self.workspace.create("labels", f"SELECT DISTINCT {value} AS label {rows} ORDER BY 1")
        found = self.workspace.connection.execute(
            f"SELECT place, {values}.rowid + 1 AS code FROM (SELECT rowid AS place, {value} AS label {rows})"
            f" JOIN {values} USING (label)"
        ).fetchnumpy()
        codes = np.zeros(len(self), np.uint32)
        codes[found["place"]] = found["code"]
        labels = self.workspace.value(f"SELECT coalesce(to_json(list(label ORDER BY rowid)), '[]') FROM {values}")
        self.workspace.drop(values)
        return Coded(codes, json.loads(labels))


@dataclass(frozen=True)
class Entries:
    """The entries in the ranking's order, and the works that the plan funds on them."""

    assets: Columns
    """The columns of `ReportRows`, with `merged`, the number of further assets that an entry stands for;
    `rank_gap`, by which the rank passes the entry's place; `breach`; and `matrix0` and on, the codes of its cells."""
    works: Columns
    """`entry`, `year`, `treatment`, `cost` and `scheme`, in order of entry and year."""
    detail: Detail
    crowded: Sequence[str]
    """Those of `FILTERED_BY` that have more values than `detail` keeps."""
    unplaced_along: int
    """How many merged assets have lost their place along a route."""

    def entries_by_row(self, turns: int) -> dict[int, int]:
        """The entry of each asset that has one of the first turns, by its `row` in the evaluation."""
        assets = self.assets
        return dict(assets.workspace.rows(f'SELECT "row", rowid FROM {assets.table} WHERE turn <= {turns}'))


def estimated_entries(rows: ReportRows, matrices: Sequence[Matrix], detail: Detail) -> int:
    """Roughly how many entries `make_entries` would give. This takes a fraction of its time."""
    if len(rows) <= detail.separate:
        return len(rows)
    keyed = _with_keys(rows, matrices, detail)
    return int(rows.workspace.value(f"SELECT approx_count_distinct(hash(entry_key)) FROM ({keyed})"))


def make_entries(rows: ReportRows, matrices: Sequence[Matrix], detail: Detail) -> Entries:
    """The entries of a report at one level of detail."""
    workspace, source = rows.workspace, _labelled(rows, matrices, detail)
    if len(rows) <= detail.separate:
        leaders = f"(SELECT position, position AS leader FROM {rows.table})"
        entries = f"SELECT *, 0 AS merged FROM ({source})"
    else:
        leader = "min(position) OVER (PARTITION BY entry_key) AS leader"
        leaders = workspace.create(
            "leaders", f"SELECT position, risk, {leader} FROM ({_with_keys(rows, matrices, detail)})"
        )
        entries = _merged(source, leaders, detail)
    gap = "rank - row_number() OVER (ORDER BY position)"
    table = workspace.create("entries", f"SELECT *, {gap} AS rank_gap FROM ({entries}) ORDER BY position")
    works = workspace.create(
        "entry_works",
        "SELECT entry.rowid AS entry, year, CASE WHEN merged = 0 THEN treatment END AS treatment,"
        " CASE WHEN merged = 0 THEN scheme END AS scheme, fsum(work.cost ORDER BY work.position) AS cost"
        f" FROM {rows.works} work JOIN {leaders} leaders USING (position) JOIN {table} entry"
        " ON entry.position = leaders.leader GROUP BY ALL ORDER BY ALL",
    )
    crowded = [
        name
        for name in FILTERED_BY
        if workspace.value(f"SELECT count(DISTINCT {name}) FROM {rows.table}") > detail.labels
    ]
    along = workspace.value(
        f"SELECT coalesce(sum(1 + merged), 0) FROM {table} WHERE chainage_start IS NOT NULL AND route IS NOT NULL"
    )
    return Entries(Columns(workspace, table), Columns(workspace, works), detail, crowded, rows.filled["along"] - along)


def _labelled(rows: ReportRows, matrices: Sequence[Matrix], detail: Detail) -> str:
    """SQL for the rows with the labels that `detail` keeps, and with `breach` and the codes of their cells."""
    labels = ", ".join(f"{_commonest(rows, name, detail.labels)} AS {name}" for name in FILTERED_BY)
    cells = "".join(f", {matrix.code} AS matrix{at}" for at, matrix in enumerate(matrices))
    return f"SELECT * REPLACE ({labels}), (why_not IS NOT NULL) AS breach{cells} FROM {rows.table}"


def _commonest(rows: ReportRows, name: str, most: int) -> str:
    """SQL for a column to filter by. Nobody can choose among a value for each asset, nor is there room."""
    commonest = (
        f"SELECT {name} FROM {rows.table} WHERE {name} IS NOT NULL"
        f" GROUP BY 1 ORDER BY count(*) DESC, min(position) LIMIT {most}"
    )
    kept = f"left({name}, {_LONGEST_LABEL})"
    return f"CASE WHEN {name} IN ({commonest}) THEN {kept} WHEN {name} IS NOT NULL THEN '{OTHER}' END"


def _with_keys(rows: ReportRows, matrices: Sequence[Matrix], detail: Detail) -> str:
    """SQL for each asset's `position`, `risk` and `entry_key`, which is the same for assets that share an entry."""
    # The spread of the middle of the network, so that a stray point does not widen the squares.
    spreads = (f"quantile_disc({name}, 0.99) - quantile_disc({name}, 0.01)" for name in ("latitude", "longitude"))
    side = max(rows.workspace.value(f"SELECT greatest({', '.join(spreads)}, 0) FROM {rows.table}"), 1e-3)
    place = [f"floor({name} / {side / detail.squares})" for name in ("latitude", "longitude")]
    is_fine = detail.squares >= _LEAST_SQUARES_ALONG
    stretch = f"floor(chainage_start * {detail.squares} / route_length)" if is_fine else "chainage_start IS NULL"
    lengths = (
        f"SELECT route, greatest(max(chainage_start) - min(chainage_start), 1) AS route_length FROM {rows.table}"
        " GROUP BY 1"
    )
    alike = [
        f"CASE WHEN turn <= {detail.separate} THEN position END",
        *("band", "mandatory", "overdue", "breach", "years", *FILTERED_BY),
        *(f"matrix{at}" for at in range(len(matrices))),
        *place,
        stretch,
    ]
    return (
        f"SELECT position, risk, row({', '.join(alike)}) AS entry_key FROM ({_labelled(rows, matrices, detail)})"
        f" LEFT JOIN ({lengths}) USING (route)"
    )


def _merged(source: str, leaders: str, detail: Detail) -> str:
    """SQL for each entry's first asset, with the sum of the entry's risks."""
    sums = (
        "SELECT leader AS position, count(*) - 1 AS merged, fsum(risk ORDER BY position) AS whole_risk"
        f" FROM {leaders} GROUP BY 1"
    )
    along = f"merged = 0 OR {detail.squares >= _LEAST_SQUARES_ALONG}"
    return (
        f"SELECT * REPLACE (whole_risk AS risk, CASE WHEN {along} THEN chainage_start END AS chainage_start)"
        f" FROM ({source}) JOIN ({sums}) USING (position)"
    )
