"""What a ranking rests on: how often each value was assumed, and the placeholders that move it most."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from geodecide.db import sql
from geodecide.engine import ranking_columns
from geodecide.engine.ranking import Ranking
from geodecide.engine.what_if import ORIGIN, VARIANT, reassess
from geodecide.rules.interface import RISK
from geodecide.sensitivity_analysis.scenarios import Varied, varied_parameters

SAMPLE = 200
"""How many assets are assessed again, to estimate what a placeholder does to the network's risk."""


@dataclass(frozen=True)
class Swing:
    """What one parameter's range does to the sum of the risks."""

    parameter: Varied
    at_low: float
    """The sum with the parameter at the low end of its range, as a share of the present sum."""
    at_high: float


def assumed_counts(ranking: Ranking) -> dict[str, int]:
    """For how many ranked assets each column was assumed, the commonest first."""
    tests = ranking_columns.assumptions(ranking.evaluation)
    if not tests:
        return {}
    table = ranking.evaluation.table(tests, f'"row" IN (SELECT "row" FROM {ranking.standings})')
    counts = ", ".join(f"count(*) FILTER ({sql.name(name)})" for name in tests)
    found = zip(tests, ranking.workspace.rows(f"SELECT {counts} FROM {table}")[0], strict=True)
    return {name: assets for name, assets in sorted(found, key=lambda pair: (-pair[1], pair[0])) if assets}


def swings(ranking: Ranking, placeholders: Collection[str]) -> list[Swing]:
    """Each of these placeholders that states a range and moves the sum of the risks, the widest swing first."""
    workspace, evaluation = ranking.workspace, ranking.evaluation
    varied = [parameter for parameter in varied_parameters(evaluation)[0] if parameter.name in placeholders]
    if not varied or not workspace.exists(f"FROM {ranking.table} WHERE rank IS NOT NULL AND risk > 0"):
        return []
    variant = np.arange(2 * len(varied))  # each parameter in turn is at its low end, and then at its high end
    ends = np.array([(each.low, each.high) for each in varied], float).ravel()
    values = {each.key: np.where(variant // 2 == at, ends, np.nan) for at, each in enumerate(varied)}
    with workspace.temporary_tables():
        sample, shared = workspace.create("sample", _sample(ranking)), workspace.store({VARIANT: variant, **values})
        chosen = evaluation.only(f'"row" IN (SELECT "row" FROM {sample})')
        changes = f'SELECT "row" AS {ORIGIN}, {VARIANT} FROM {sample}, {shared}'
        changed = reassess(chosen, changes, shared=shared, wanted=[RISK.key])
        carried = {name: sql.name(name) for name in (ORIGIN, VARIANT)}
        risks = changed.table({**carried, "changed": evaluation.method.program.sql(RISK)})
        found = workspace.rows(
            f'SELECT fsum(weight * coalesce(changed / risk, 1) ORDER BY "row") FROM {risks}'
            f' JOIN {sample} ON "row" = {ORIGIN} GROUP BY {VARIANT} ORDER BY {VARIANT}'
        )
    every = [Swing(parameter, found[2 * at][0], found[2 * at + 1][0]) for at, parameter in enumerate(varied)]
    moving = [swing for swing in every if abs(swing.at_high - swing.at_low) > 0.005]
    return sorted(moving, key=lambda swing: -abs(swing.at_high - swing.at_low))


def _sample(ranking: Ranking) -> str:
    """SQL for assets that stand for the sum of the risks, with weights that add up to 1.

    With the risks laid end to end, the sample is the assets under `SAMPLE` evenly spaced marks. So the larger
    an asset's risk, the likelier it is to be in the sample. A network of no more assets than that is taken whole.
    """
    shares = (
        'SELECT "row", risk, risk / sum(risk) OVER () AS share, count(*) OVER () AS assets,'
        f" sum(risk) OVER (ORDER BY rank) / sum(risk) OVER () AS reach FROM {ranking.table}"
        " WHERE rank IS NOT NULL AND risk > 0"
    )
    marks = f"round(reach * {SAMPLE}) - round((reach - share) * {SAMPLE})"
    weight = f"CASE WHEN assets <= {SAMPLE} THEN share ELSE ({marks}) / {SAMPLE} END"
    return f'SELECT "row", risk, {weight} AS weight FROM ({shares}) WHERE weight > 0'
