"""Why an asset has its rank: the chain to its risk, the assumptions, the models, its history, and what would change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from geodecide.contract.columns import Batch
from geodecide.contract.errors import InputError
from geodecide.contract.models import Model
from geodecide.db.workspace import Workspace
from geodecide.engine import ranking_columns
from geodecide.engine.evaluation import Evaluation, Progress, evaluate_network, quietly
from geodecide.engine.model_outputs import gives_probability
from geodecide.engine.rank_changes import Change, rank_changes
from geodecide.engine.request import Request
from geodecide.engine.risk_chain import Chain, risk_chain
from geodecide.engine.tracing import Trace, traces
from geodecide.host.registry import Registry, describe
from geodecide.store.asset_history import Entry, asset_histories

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Opinion:
    """One model of the asset's type, and what it was given."""

    model: Model
    inputs: Batch | None
    """None where it could not assess the asset."""
    refusal: str = ""
    """Why it could not."""

    @property
    def lines(self) -> list[str]:
        """The model's own account of the asset, which it computes afresh."""
        if self.inputs is None:
            return [f"Not assessed: {self.refusal}."]
        try:
            return list(self.model.explain(self.inputs)) if self.model.explain else []
        except Exception as error:
            return [f"It failed to explain itself: {describe(error)}"]


@dataclass(frozen=True)
class Explanation:
    trace: Trace
    rank: int | None
    ranked: int
    """How many assets have a rank."""
    tied: int
    """How many others have the same standing, and differ in rank only by their ids."""
    chain: Chain | None
    """None where it has no risk."""
    history: Sequence[Entry]
    changes: Sequence[Change]
    """Single changes to the register, down the list and up by turns, those that move the rank most first."""
    failures: Sequence[str]
    synthetic: bool
    opinions: Sequence[Opinion] = ()
    """Only for an asset that is explained alone. Those that give a probability of failure come first."""

    def figures(self) -> list[Figure]:
        """The drawing of every model that assessed the asset and can draw."""
        drawn = [o.model.plot(o.inputs) for o in self.opinions if o.model.plot and o.inputs is not None]
        if not drawn:
            refusals = "".join(f" {o.model.name}: {o.lines[0]}" for o in self.opinions if o.model.plot)
            raise InputError(f"No model can draw {self.trace.result['asset_id']}.{refusals} Leave out --plot.")
        return drawn


def explain_asset(
    path: Path, asset_id: str, registry: Registry, request: Request, progress: Progress = quietly
) -> Explanation:
    """Rank a database's assets, and explain one of them."""
    with Workspace() as workspace:
        evaluation = evaluate_network(workspace, path, registry, request, progress)
        row = evaluation.row_of(asset_id)
        results = ranking_columns.columns(evaluation)
        wanted = {name: results[name] for name in ("asset_id", "risk")}
        table = evaluation.table({**wanted, "row": '"row"', "standing": ranking_columns.standing(evaluation)})
        explanation = explain_rows(evaluation, f"(FROM {table} WHERE risk IS NOT NULL)", f'"row" = {row}')[row]
        return replace(explanation, opinions=list(_opinions(evaluation, row)))


def explain_rows(evaluation: Evaluation, standings: str, rows: str) -> dict[int, Explanation]:
    """Explain the rows of an evaluation that meet a condition on `row`, in a few queries for them all.

    `standings` is the ranked assets among which they compete, as in `Ranking.standings`.
    """
    workspace = evaluation.workspace
    with workspace.temporary_tables():
        chosen = evaluation.only(rows)
        found, changes = traces(chosen), rank_changes(chosen, standings)
    places = {
        row: (rank, tied)
        for row, rank, tied in workspace.rows(
            'SELECT "row", row_number() OVER (ORDER BY standing, asset_id), count(*) OVER (PARTITION BY standing) - 1'
            f" FROM {standings} WHERE standing <= (SELECT max(standing) FROM {standings} WHERE {rows}) QUALIFY {rows}"
        )
    }
    ranked = workspace.value(f"SELECT count(*) FROM {standings}")
    with evaluation.snapshot() as snapshot:
        histories = asset_histories(snapshot, [trace.result["asset_id"] for trace in found])
    explanations = {}
    for trace in found:
        rank, tied = places.get(trace.row, (None, 0))
        explanations[trace.row] = Explanation(
            trace=trace,
            rank=rank,
            ranked=ranked,
            tied=tied,
            chain=None if rank is None else risk_chain(trace),
            history=histories.get(trace.result["asset_id"], []),
            changes=changes.get(trace.row, []),
            failures=evaluation.failures,
            synthetic=evaluation.synthetic,
        )
    return explanations


def _opinions(evaluation: Evaluation, row: int) -> Iterator[Opinion]:
    for model in sorted(evaluation.method.models, key=gives_probability, reverse=True):
        rows, eligibility = evaluation.inputs.eligible_batch(evaluation.workspace.connection, model, f"rowid = {row}")
        if len(rows) and eligibility.eligible[0]:
            yield Opinion(model, eligibility.inputs)
        elif len(rows) and model.asset_types is not None:
            yield Opinion(model, None, eligibility.refusal(0))
