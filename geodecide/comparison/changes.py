"""What moved between two exported rankings, and the values behind each move."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from geodecide.comparison.ranking_files import LABELS, LOSS, NO_CAUSES, SIDE_BY_SIDE, RankingFile, read_ranking
from geodecide.contract.columns import Kind
from geodecide.contract.standard import ASSET_ID
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.engine.ranking import STAMPS
from geodecide.formats.reading.answers import AnswerKeywords, Answers
from geodecide.formats.writing.results import Result
from geodecide.host.registry import load_plugins
from geodecide.store.guard import require_safe_output

# A spreadsheet saves 3.2319e-08 as 3.23E-08, so a smaller difference between two values may be no change.
VALUE_TOLERANCE = 0.005
RISK_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Side:
    """One of the two files. Its currency, date, fingerprint and revision are as written there."""

    path: Path
    assets: int
    risk: float
    is_loss: bool | None
    """Whether its risks are expected losses, and not scores. None if it does not show."""
    currency: str | None
    as_of: str | None
    fingerprint: str | None
    revision: str | None


@dataclass(frozen=True)
class Comparison(Result):
    """Two rankings, asset by asset. It holds a private DuckDB until it is closed."""

    workspace: Workspace
    before: Side
    after: Side
    top: int
    table: str
    """How each asset moved."""
    details: _Details
    remarks: Sequence[str]

    @property
    def other_scale(self) -> str | None:
        """Why the two files' risks cannot be subtracted, if they cannot. `risk_change` is then empty."""
        return _other_scale(self.before, self.after)

    def require_safe_output(self, path: Path) -> None:
        require_safe_output(path, None, self.before.path, self.after.path)

    def entered(self) -> list[dict[str, Any]]:
        """The assets that are in the top now, and were not."""
        return self._rows("top = 'entered'", "rank_after", self.top)

    def left(self) -> list[dict[str, Any]]:
        """The assets that were in the top, and are not now."""
        return self._rows("top = 'left'", "rank_before", self.top)

    def moves(self, limit: int) -> list[dict[str, Any]]:
        """The largest other moves of assets that changed themselves, and were not only passed by others."""
        # By ratio, since a thousand places mean little far down. The offset keeps 2 to 1 from counting most.
        size = f"abs(ln((rank_after + {self.top}) / (rank_before + {self.top})))"
        changed = "change IN ('up', 'down') AND coalesce(top, 'stayed') = 'stayed'"
        return self._rows(changed, f"{size} DESC", limit)

    def having(self, change: str, limit: int) -> list[dict[str, Any]]:
        """The highest of the assets that are `new`, `removed`, `newly ranked` or `no longer ranked`."""
        return self._rows(f"change = {sql.literal(change)}", "coalesce(rank_after, rank_before)", limit)

    def totals(self) -> dict[str, tuple[int, float]]:
        """How many assets have each kind of change, and what they add to the total risk."""
        kind = (
            "CASE WHEN rank_before + rank_after IS NULL THEN change WHEN risk_change > 0 THEN 'risk rose'"
            " WHEN risk_change < 0 THEN 'risk fell' ELSE 'unchanged' END"
        )
        query = f"SELECT {kind}, count(*), coalesce(fsum(risk_change), 0) FROM {self.table} GROUP BY 1"
        return {name: (assets, risk) for name, assets, risk in self.workspace.rows(query)}

    @property
    def query(self) -> str:
        """A row for each asset of either file, in the later ranking's order."""
        return self.details.of(f"FROM {self.table}", "rank_after NULLS LAST, rank_before NULLS LAST, asset_id")

    @property
    def currencies(self) -> Mapping[str, str]:
        shared = not self.other_scale and self.after.is_loss
        return dict.fromkeys(("risk_before", "risk_after", "risk_change"), self.after.currency or "") if shared else {}

    def _rows(self, condition: str, order: str, limit: int) -> list[dict[str, Any]]:
        first = self.workspace.create(
            "first", f"FROM {self.table} WHERE {condition} ORDER BY {order}, asset_id LIMIT {limit}"
        )
        return self.workspace.records(self.details.of(f"FROM {first}", f"{order}, asset_id"))


def compare(
    before: str | PathLike[str], after: str | PathLike[str], *, top: int = 20, **answers: Unpack[AnswerKeywords]
) -> Comparison:
    """Compare two files that `rank -o` wrote. The result has `rows()`, `write(path)` and `totals()`."""
    with Workspace().closed_on_error() as workspace:
        outputs = load_plugins().outputs
        old, new = (read_ranking(workspace, Path(path), outputs, Answers(**answers)) for path in (before, after))
        first, second = _side(workspace, old), _side(workspace, new)
        kinds = _shared_kinds(workspace, old, new)
        same_scale = not _other_scale(first, second)
        if not same_scale:  # nor do these compare, so they explain no move
            kinds = {name: kind for name, kind in kinds.items() if name not in LOSS}
        compared = {name: kind for name, kind in kinds.items() if kind}
        table = workspace.create("moves", _moves(old, new, compared, top, same_scale))
        if restored := list(_restore_zeros(workspace, table, old, new)):
            table = workspace.create("moves", _moves(old, new, compared, top, same_scale))
        remarks = [*old.remarks, *new.remarks, *restored, *_doubts(workspace, table, kinds)]
        return Comparison(workspace, first, second, top, table, _Details(old, new, compared), remarks)


def _other_scale(before: Side, after: Side) -> str | None:
    if {before.is_loss, after.is_loss} == {True, False}:
        return "One file holds expected losses and the other scores"
    if len({before.currency, after.currency} - {None}) == 2:
        return "The files are in different currencies"
    if False in (before.is_loss, after.is_loss) and len({before.fingerprint, after.fingerprint} - {None}) == 2:
        return "The files hold scores by different rules"
    return None


def _restore_zeros(workspace: Workspace, moves: str, old: RankingFile, new: RankingFile) -> Iterator[str]:
    """A spreadsheet takes the id 007 for a number, and saves 7. Where such a pair can only be one asset, give it the
    longer id in both files, and yield a remark."""
    twins = workspace.create(
        "twins",
        "SELECT ltrim(asset_id, '0') AS digits, arg_min(asset_id, strlen(asset_id)) AS short,"
        f" arg_max(asset_id, strlen(asset_id)) AS padded FROM {moves}"
        " WHERE change IN ('new', 'removed') AND regexp_full_match(asset_id, '[0-9]+')"
        " GROUP BY 1 HAVING count(*) = 2 AND count(DISTINCT change) = 2 AND short = digits",
    )
    for short, padded in workspace.rows(f"SELECT short, padded FROM {twins} ORDER BY 2 LIMIT 1"):
        for file in (old, new):
            workspace.run(f"UPDATE {file.table} SET asset_id = padded FROM {twins} WHERE asset_id = short")
        yield f"Ids that have lost their leading zeros are matched: '{short}' is taken to be '{padded}'."


def _side(workspace: Workspace, file: RankingFile) -> Side:
    if "annual_probability" in file.kinds:
        is_loss = "bool_or(annual_probability IS NOT NULL) FILTER (rank IS NOT NULL)"
    else:  # a workbook leaves out a column that is empty
        is_loss = "FALSE" if file.path.suffix.lower() == ".xlsx" and "fingerprint" in file.kinds else "NULL"
    stamps = ", ".join(f"max({file.cell('t', name)})::VARCHAR" for name in STAMPS)
    (row,) = workspace.rows(f"SELECT count(*), coalesce(fsum(risk), 0), {is_loss}, {stamps} FROM {file.table} t")
    return Side(file.path, *row)


def _shared_kinds(workspace: Workspace, old: RankingFile, new: RankingFile) -> dict[str, Kind | None]:
    """The columns of both files that can explain a move, in order; None where their kinds disagree."""
    names = [name for name in new.kinds if name in old.kinds and name not in (ASSET_ID.name, *NO_CAUSES)]
    counts = ", ".join(["count(*)", *(f"count({sql.name(name)})" for name in names)])
    kinds: dict[str, set[Kind]] = {name: set() for name in names}
    for file in (old, new):
        _, *filled = workspace.rows(f"SELECT {counts} FROM {file.table}")[0]
        for name, values in zip(names, filled, strict=True):
            if values:  # an empty column has no kind
                kinds[name].add(file.kinds[name])
    return {name: found.pop() if len(found) == 1 else None for name, found in kinds.items() if found}


def _differs(before: str, after: str, tolerance: float | None) -> str:
    unequal = f"{before} IS DISTINCT FROM {after}"
    if tolerance is None:
        return unequal
    return f"coalesce(abs({after} - {before}) > {tolerance} * greatest(abs({before}), abs({after})), {unequal})"


def _values(name: str, kind: Kind) -> list[str]:
    """SQL for a column's value in the earlier file, `a`, and in the later one, `b`."""
    return [f"try_cast({alias}.{sql.name(name)} AS {sql.TYPES[kind]})" for alias in ("a", "b")]


def _has_changed(name: str, kind: Kind) -> str:
    before, after = _values(name, kind)
    return _differs(before, after, VALUE_TOLERANCE if kind == "number" else None)


def _change(name: str, kind: Kind) -> str:
    """SQL for words such as `ranked_grade C to D`; NULL where the value is the same."""
    before, after = (
        f"CASE WHEN abs({value}) BETWEEN 1e3 AND 1e15 THEN format('{{:,.0f}}', {value})"
        f" ELSE printf('%.3g', {value}) END"
        if kind == "number"
        else sql.as_text(value, kind)
        for value in _values(name, kind)
    )
    words = f"{sql.literal(f'{name} ')} || coalesce({before}, 'none') || ' to ' || coalesce({after}, 'none')"
    return f"CASE WHEN {_has_changed(name, kind)} THEN {words} END"


def _moves(old: RankingFile, new: RankingFile, kinds: Mapping[str, Kind], top: int, same_scale: bool) -> str:
    """SQL for how each asset moved, and its row in each file."""
    moved = _differs("a.risk", "b.risk", RISK_TOLERANCE)
    risk = f"CASE WHEN {moved} THEN coalesce(b.risk, 0) - coalesce(a.risk, 0) ELSE 0 END" if same_scale else "NULL"
    new_reason = f"coalesce({old.cell('a', 'reason')} <> {new.cell('b', 'reason')}, FALSE)"
    causes = " OR ".join([new_reason, *(_has_changed(name, kind) for name, kind in kinds.items())])
    change = (
        "CASE WHEN a.asset_id IS NULL THEN 'new' WHEN b.asset_id IS NULL THEN 'removed'"
        " WHEN a.rank IS NOT DISTINCT FROM b.rank THEN 'unchanged'"
        " WHEN a.rank IS NULL THEN 'newly ranked' WHEN b.rank IS NULL THEN 'no longer ranked'"
        f" WHEN {risk} = 0 AND NOT ({causes}) THEN 'displaced' WHEN b.rank < a.rank THEN 'up' ELSE 'down' END"
    )
    place = (
        f"CASE WHEN a.rank <= {top} AND b.rank <= {top} THEN 'stayed'"
        f" WHEN b.rank <= {top} THEN 'entered' WHEN a.rank <= {top} THEN 'left' END"
    )
    return (
        f"SELECT asset_id, {change} AS change, {place} AS top, a.rank::BIGINT AS rank_before,"
        f" b.rank::BIGINT AS rank_after, {risk}::DOUBLE AS risk_change, a.rowid AS row_before, b.rowid AS row_after"
        f" FROM {old.table} a FULL JOIN {new.table} b USING (asset_id)"
    )


@dataclass(frozen=True)
class _Details:
    """The two files' values for some moves. Wording them is slow, so it is done only for the rows that are read."""

    old: RankingFile
    new: RankingFile
    kinds: Mapping[str, Kind]

    def of(self, moves: str, order: str) -> str:
        """SQL for the exported columns of a query of moves, in an order that names its columns."""
        old, new = self.old, self.new
        columns = {
            **{name: f"moves.{name}" for name in (ASSET_ID.name, "change", "top")},
            "places_up": "rank_before - rank_after",
            **{name: f"coalesce({new.cell('b', name)}, {old.cell('a', name)})" for name in LABELS},
            **{
                f"{name}_{when}": f"rank_{when}" if name == "rank" else file.cell(alias, name)
                for name in SIDE_BY_SIDE
                for file, alias, when in ((old, "a", "before"), (new, "b", "after"))
            },
            "risk_change": "moves.risk_change",
            "changed_values": "CASE WHEN row_before + row_after IS NOT NULL"
            f" THEN {sql.joined((_change(name, kind) for name, kind in self.kinds.items()), '; ')} END",
        }
        return (
            f"FROM (SELECT {sql.aliased(columns)} FROM ({moves}) moves"
            f" LEFT JOIN {old.table} a ON a.rowid = row_before LEFT JOIN {new.table} b ON b.rowid = row_after)"
            f" ORDER BY {order}"
        )


def _doubts(workspace: Workspace, table: str, kinds: dict[str, Kind | None]) -> Iterator[str]:
    if unlike := [name for name, kind in kinds.items() if kind is None]:
        yield f"Not compared, because the files hold different kinds of value in them: {', '.join(unlike)}."
    numeric = f"SELECT asset_id, try_cast(asset_id AS DOUBLE) AS number FROM {table} WHERE change ="
    if twins := workspace.rows(
        f"SELECT a.asset_id, b.asset_id FROM ({numeric} 'removed') a JOIN ({numeric} 'new') b USING (number)"
        " ORDER BY ALL LIMIT 1"
    ):
        yield (
            f"'{twins[0][0]}' is removed and '{twins[0][1]}' is new. If a spreadsheet took the ids for"
            " numbers, export the ranking again; .xlsx keeps them as text."
        )
    if not workspace.exists(f"FROM {table} WHERE change NOT IN ('new', 'removed')"):
        yield "The two files have no asset in common."
