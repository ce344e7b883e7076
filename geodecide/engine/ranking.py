"""The ranking: one row for every asset, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.engine import ranking_columns
from geodecide.engine.evaluation import Evaluation, Progress, evaluate_network, quietly
from geodecide.engine.missing_inputs import missing_reason
from geodecide.engine.request import Request
from geodecide.formats.writing.results import Result
from geodecide.formats.writing.rows import POSITION
from geodecide.host.registry import Registry
from geodecide.rules.compiler import WHERE_KEY
from geodecide.rules.interface import PAST_PROJECT
from geodecide.store.guard import require_safe_output

STAMPS = ("currency", "as_of", "fingerprint", "revision")
"""The last columns, which are the same in every row. A ruleset with no currency gives no column for it."""


@dataclass(frozen=True)
class Tie:
    """A run of ranks that differ only by the order of their ids."""

    first: int
    last: int


@dataclass(frozen=True)
class Ranking(Result):
    """A ranked network."""

    workspace: Workspace
    evaluation: Evaluation
    table: str
    """A view of the rows in order: the exported columns, and `row`, the asset's place in the evaluation."""
    positions: str | None
    """A view of the exported columns and `POSITION`, where they are all in one table."""
    standings: str
    """A view of the ranked assets' `rank`, `row`, `asset_id` and `standing`, which is the same where they tie."""
    undecided: int = 0
    """How many assets were left out because the `where` condition was unknown for them."""

    @property
    def query(self) -> str:
        return f'SELECT * EXCLUDE ("row") FROM {self.table}'

    @property
    def numbered(self) -> str | None:
        return self.positions and f"FROM {self.positions}"

    @property
    def revision(self) -> int:
        """The revision of the database that was ranked."""
        return self.evaluation.revision

    @property
    def currency(self) -> str:
        """The label of every sum, which is empty if the ruleset has none."""
        return self.evaluation.method.program.currency

    @cached_property
    def is_loss(self) -> bool:
        """Whether its risks are expected annual losses, and not scores."""
        return self.workspace.exists(f"FROM {self.table} WHERE annual_probability IS NOT NULL")

    @property
    def risk_currency(self) -> str:
        """The currency of its risks and consequences, which is empty where they are scores."""
        return self.currency if self.is_loss else ""

    def require_safe_output(self, path: Path) -> None:
        network = self.evaluation.network
        require_safe_output(path, network.path if network else None, workspace=self.workspace)

    @property
    def currencies(self) -> Mapping[str, str]:
        return {"cost": self.currency} | (dict.fromkeys(("risk", "consequence"), self.currency) if self.is_loss else {})

    @property
    def register_columns(self) -> Sequence[str]:
        return self.evaluation.register_columns

    def register_table(self, names: Sequence[str]) -> str:
        return self.evaluation.register_table(names)

    @property
    def failures(self) -> list[str]:
        """Which plugins failed, and why. Empty unless the ranking is incomplete."""
        return self.evaluation.failures

    @property
    def placeholders(self) -> list[str]:
        """The parameters with no published source on which the risks rest."""
        any_risk = self.workspace.exists(f"FROM {self.table} WHERE risk IS NOT NULL")
        return list(self.evaluation.method.program.placeholders()) if any_risk else []

    def flag(self, name: str) -> str:
        """SQL over `table` for a yes-or-no rule, which is false where the ruleset lacks it."""
        program = self.evaluation.method.program
        if name in program.exported:
            return f"coalesce(try_cast({sql.name(name)} AS BOOLEAN), FALSE)"
        if name not in program.section("rule"):
            return "FALSE"
        values = self.evaluation.table({"row": '"row"', "flag": program.rule(name, "boolean")})
        return f'"row" IN (SELECT "row" FROM {values} WHERE flag)'

    def leading(self, status: str, limit: int) -> list[dict[str, Any]]:
        """The first rows that have a status. Advice on projects that are already built is left out."""
        current = f"NOT {self.flag(PAST_PROJECT.name)}" if status == "advice" else "TRUE"
        return self.workspace.records(f"{self.query} WHERE status = {sql.literal(status)} AND {current}", limit)

    def ties(self, top: int) -> list[Tie]:
        """The ties that begin among the first `top` ranks. The last may reach further down."""
        runs = f"SELECT min(rank), max(rank) FROM {self.standings} WHERE rank <= {{}} GROUP BY standing"
        found = self.workspace.rows(f"{runs.format(top + 1)} HAVING count(*) > 1 ORDER BY 1")
        if found and found[-1][1] > top:
            standing = f"(SELECT standing FROM {self.standings} WHERE rank = {top})"
            found[-1:] = self.workspace.rows(
                f"SELECT min(rank), max(rank) FROM {self.standings} WHERE standing = {standing}"
            )
        return [Tie(first, last) for first, last in found]

    def __len__(self) -> int:
        return int(self.workspace.value(f"SELECT count(*) FROM {self.table}"))


def rank_network(path: Path, registry: Registry, request: Request, progress: Progress = quietly) -> Ranking:
    with Workspace().closed_on_error() as workspace:
        evaluation = evaluate_network(workspace, path, registry, request, lambda done: progress(0.6 * done))
        return rank_evaluation(evaluation)


def rank_evaluation(evaluation: Evaluation) -> Ranking:
    """Apply the rules to assets whose models have run, and sort them."""
    workspace, method = evaluation.workspace, evaluation.method
    columns = ranking_columns.columns(evaluation)
    # Columns that are empty throughout are kept out of the sort.
    constants = {name: fixed for name, value in columns.items() if (fixed := evaluation.constant(value))}
    wanted = {name: value for name, value in columns.items() if name not in constants}
    wanted |= {"row": '"row"', "_standing": ranking_columns.standing(evaluation)}
    order, chosen = "_standing, asset_id", "TRUE"
    if WHERE_KEY in method.program.steps:  # the chosen assets go first, so that their positions are their ranks
        wanted["chosen"], order, chosen = sql.name(WHERE_KEY), f"chosen DESC NULLS LAST, {order}", "chosen"
    table = evaluation.shared_among_threads().table(wanted, order=order)
    _add_missing_reasons(evaluation, table)
    shown = {name: constants.get(name, sql.name(name)) for name in columns}
    stamps = {
        **({"currency": sql.literal(method.program.currency)} if method.program.currency else {}),
        "as_of": sql.literal(method.as_of),
        "fingerprint": sql.literal(method.fingerprint),
        "revision": f"{evaluation.revision}::BIGINT",
    }
    view, positions, standings = map(workspace.fresh, ("ranking", "positions", "standings"))
    exported = f"SELECT CASE WHEN status = 'ranked' THEN rowid + 1 END AS rank, {sql.aliased(shown | stamps)}"
    workspace.run(
        f'CREATE VIEW {view} AS {exported}, "row" FROM {table} WHERE {chosen};'
        f"CREATE VIEW {positions} AS {exported}, rowid AS {POSITION} FROM {table} WHERE {chosen};"
        f'CREATE VIEW {standings} AS SELECT rowid + 1 AS rank, "row", asset_id, _standing AS standing'
        f" FROM {table} WHERE {chosen} AND status = 'ranked'"
    )
    undecided = workspace.value(f"SELECT count(*) FROM {table} WHERE {chosen} IS NULL")
    return Ranking(workspace, evaluation, view, positions, standings, undecided)


def _add_missing_reasons(evaluation: Evaluation, table: str) -> None:
    """Where the ruleset gives no reason, say which inputs the asset lacks."""
    unexplained = f"FROM {table} WHERE reason IS NULL"
    if evaluation.workspace.exists(unexplained):
        reason, steps = missing_reason(evaluation.method.program)
        found = evaluation.table({"row": '"row"', "reason": reason}, f'"row" IN (SELECT "row" {unexplained})', steps)
        evaluation.workspace.run(
            f'UPDATE {table} SET reason = found.reason FROM {found} found WHERE found."row" = {table}."row"'
        )
