"""Each top asset's range of ranks, and the parameters that matter most."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from geodecide.contract.errors import InputError
from geodecide.db import sql
from geodecide.engine.evaluation import Progress, quietly
from geodecide.engine.ranking import STAMPS, Ranking
from geodecide.sensitivity_analysis.reranking import rerank
from geodecide.sensitivity_analysis.scenarios import Varied, random_draws, swings, varied_parameters

DRAWS = 200
MIN_DRAWS, MAX_DRAWS = 20, 5000
MAX_TOP = 10_000

COLUMNS = {"rank_p05": "BIGINT", "rank_p95": "BIGINT", "top_share": "DOUBLE", "sensitive_to": "VARCHAR"}

_MOST_NAMED = 2


@dataclass(frozen=True)
class Influence:
    """What one parameter does as it goes from one end of its range to the other."""

    parameter: Varied
    places: float
    """The mean number of places that a top asset moves."""
    replaced: int
    """How many of the top assets are pushed out of the top, at the end that pushes out more."""


@dataclass(frozen=True)
class Sensitivity:
    stated: Ranking
    """The ranking at the stated values. Its `failures` include any model that failed in a draw."""
    ranges: str
    """A table of `row` and `COLUMNS`, for the assets that are ever in the top."""
    top: int
    draws: int
    seed: int
    influences: Sequence[Influence]
    """For every parameter that was varied, the largest first."""
    fixed: Sequence[str]
    """The placeholders that were not varied, because they state no range."""
    tried: int = 0
    """How many assets were ranked again, which on a large network may be fewer than have a rank."""

    @cached_property
    def ranking(self) -> Ranking:
        """The same ranking, with `COLUMNS` added. It shares the first one's DuckDB."""
        stated = self.stated
        stamps = ", ".join(name for name in STAMPS if name in stated.columns)
        added = {name: name for name in COLUMNS}
        if self.influences:  # a ranked asset that was never in the top has a share of 0
            added["top_share"] = "coalesce(top_share, 0 * rank)"
        in_order = stated.workspace.create(
            "rank_ranges",
            f"SELECT {sql.aliased(added)}"
            f' FROM (SELECT "row", rank, row_number() OVER () AS position FROM {stated.table})'
            f' LEFT JOIN {self.ranges} USING ("row") ORDER BY position',
        )
        view = stated.workspace.fresh("ranking")
        stated.workspace.run(
            f'CREATE VIEW {view} AS SELECT * EXCLUDE ({stamps}, "row"), {stamps}, "row"'
            f" FROM {stated.table} POSITIONAL JOIN {in_order}"
        )
        return replace(stated, table=view, positions=None)

    @property
    def ranked(self) -> int:
        """How many assets have a rank."""
        return int(self.stated.workspace.value(f"SELECT count(*) FROM {self.stated.standings}"))

    def leaders(self) -> list[dict[str, Any]]:
        """The `rank`, `asset_id` and `COLUMNS` of the top assets."""
        return self._rows(f"rank <= {self.top} ORDER BY rank", self.top)

    def challengers(self, limit: int) -> list[dict[str, Any]]:
        """The same for the assets from further down that are most often in the top."""
        return self._rows(f"rank > {self.top} AND top_share > 0 ORDER BY top_share DESC, rank", limit)

    def _rows(self, chosen: str, limit: int) -> list[dict[str, Any]]:
        joined = f'{self.stated.standings} JOIN {self.ranges} USING ("row")'
        return self.stated.workspace.records(
            f"SELECT rank, asset_id, {', '.join(COLUMNS)} FROM {joined} WHERE {chosen}", limit
        )


def sensitivity(
    ranking: Ranking,
    top: int = 20,
    *,
    draws: int = DRAWS,
    seed: int = 0,
    exact: bool = False,
    progress: Progress = quietly,
) -> Sensitivity:
    """Rank again under random draws of the parameters, and with each in turn at the ends of its range.

    On a large network only the assets that come near the top are ranked again, unless it must be `exact`.
    """
    if top < 1 or draws < MIN_DRAWS or seed < 0:
        raise InputError(f"--sensitivity needs a --top of 1 or more, {MIN_DRAWS} or more --draws, and a --seed from 0.")
    if clashes := [name for name in COLUMNS if name in ranking.columns]:
        raise InputError(f"--sensitivity adds the column {clashes[0]}, which is also a rule. Rename the rule.")
    top = min(top, ranking.workspace.value(f"SELECT count(rank) FROM {ranking.table}"))
    parameters, fixed = varied_parameters(ranking.evaluation)
    if not (parameters and top):
        nothing = ", ".join(f"NULL::{sql_type} AS {name}" for name, sql_type in COLUMNS.items())
        ranges = ranking.workspace.create("ranges", f'SELECT 0 AS "row", {nothing} LIMIT 0')
        return Sensitivity(ranking, ranges, top, draws, seed, [], fixed)
    if draws > MAX_DRAWS or top > MAX_TOP:
        raise InputError(f"--sensitivity takes a --top of at most {MAX_TOP:,}, and {MAX_DRAWS:,} --draws.")
    values = np.vstack([random_draws(parameters, draws, seed), swings(parameters)])
    reranking = rerank(ranking, parameters, values, top, progress, exact=exact)
    ranks = reranking.ranks
    leading = f'"row" IN (SELECT "row" FROM {ranking.table} WHERE rank <= {top})'
    drawn = f"(SELECT *, {leading} AS leads FROM {ranks} WHERE scenario < {draws})"
    swung = (
        f'(SELECT (scenario - {draws}) // 2 AS parameter, scenario, "row", rank FROM {ranks}'
        f" WHERE scenario >= {draws} AND {leading})"
    )
    moves = f'(SELECT parameter, "row", max(rank) - min(rank) AS places FROM {swung} GROUP BY ALL)'
    ends = f"(SELECT parameter, count(*) FILTER (rank > {top}) AS out FROM {swung} GROUP BY 1, scenario)"
    influences = [
        Influence(parameters[at], places, replaced)
        for at, places, replaced in ranking.workspace.rows(
            f"FROM (SELECT parameter, avg(places) AS places FROM {moves} GROUP BY 1)"
            f" JOIN (SELECT parameter, max(out) FROM {ends} GROUP BY 1) USING (parameter)"
            " ORDER BY places DESC, parameter"
        )
    ]
    ranges = ranking.workspace.create(
        "ranges",
        f'SELECT "row", rank_p05, rank_p95, times / {draws} AS top_share, sensitive_to'
        f' FROM ({_spread(drawn, top)}) LEFT JOIN ({_movers(moves, parameters)}) USING ("row")',
    )
    evaluation = replace(ranking.evaluation, crashes={**reranking.crashes, **ranking.evaluation.crashes})
    return Sensitivity(
        replace(ranking, evaluation=evaluation), ranges, top, draws, seed, influences, fixed, reranking.tried
    )


def _spread(drawn: str, top: int) -> str:
    """SQL for how often each asset is in the top. Only the leaders' ranks are known in every draw."""
    return (
        f'SELECT "row", count(*) FILTER (rank <= {top}) AS times,'
        " quantile_disc(rank, 0.05) FILTER (leads) AS rank_p05,"
        f" quantile_disc(rank, 0.95) FILTER (leads) AS rank_p95 FROM {drawn} GROUP BY 1"
    )


def _movers(moves: str, parameters: Sequence[Varied]) -> str:
    """SQL for the parameters that move each leader furthest."""
    name = f"[{sql.literals(parameter.name for parameter in parameters)}][parameter + 1]"
    first = f"list({name} ORDER BY places DESC, parameter)[:{_MOST_NAMED}]"
    return f"SELECT \"row\", array_to_string({first}, ', ') AS sensitive_to FROM {moves} WHERE places > 0 GROUP BY 1"
