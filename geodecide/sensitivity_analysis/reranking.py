"""The ranks of the leading assets under many scenarios, without ranking the whole network under each.

In each scenario the last of the leaders sets a bar. Only the assets that pass it change a leader's rank, or reach
the top.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geodecide.engine.evaluation import Progress
from geodecide.engine.ranking import Ranking
from geodecide.sensitivity_analysis.every_asset import passing_of_all
from geodecide.sensitivity_analysis.nearest_assets import passing_of_nearest
from geodecide.sensitivity_analysis.scenarios import Varied
from geodecide.sensitivity_analysis.trials import Trials

MOST_TRIED_PAIRS = 7_500_000
"""Of an asset and a scenario: about 20,000 assets under the shipped ruleset."""


@dataclass(frozen=True)
class Reranking:
    ranks: str
    """A table of `scenario`, `row` and `rank`: the leaders in every scenario, and whoever else reaches the top."""
    tried: int
    """How many assets were tried, in the scenario that went furthest."""
    crashes: Mapping[str, str]
    """Why any model failed, by name."""


def rerank(
    ranking: Ranking,
    parameters: Sequence[Varied],
    values: NDArray[np.float64],
    top: int,
    progress: Progress,
    *,
    exact: bool = False,
) -> Reranking:
    """Rank under each scenario, which is a row of `values`, as far as the ranking's first `top` assets go.

    Past `MOST_TRIED_PAIRS`, only the assets that come near the top are tried, unless it must be `exact`.
    """
    workspace, trials = ranking.workspace, Trials(ranking.evaluation, [parameter.key for parameter in parameters])
    scenarios, ranked = trials.store(values), f'SELECT "row" FROM {ranking.standings}'
    leading, size = f"{ranked} WHERE rank <= {top}", workspace.value(f"SELECT count(*) FROM ({ranked})")
    if is_large := size * len(values) > MOST_TRIED_PAIRS and not exact:
        trials = Trials(trials.prepared(ranked), trials.keys)  # once, and not for each stretch of the queue
    leaders = trials.standings(leading, f"FROM {scenarios}")
    bars = workspace.create("bars", f"SELECT scenario, max(standing) AS bar FROM {leaders} GROUP BY 1")
    if is_large:
        passed, tried = passing_of_nearest(ranking, trials, parameters, scenarios, bars, top, progress)
    else:
        rivals = passing_of_all(trials, f"{ranked} WHERE rank > {top}", scenarios, bars, progress)
        passed, tried = f"(FROM {leaders} UNION ALL FROM {rivals})", size
    ranks = workspace.create(
        "ranks",
        f'SELECT scenario, "row", row_number() OVER (PARTITION BY scenario ORDER BY standing) AS rank FROM {passed}'
        f' QUALIFY rank <= {top} OR "row" IN ({leading})',
    )
    return Reranking(ranks, tried, trials.crashes)
