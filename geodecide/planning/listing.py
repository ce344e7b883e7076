"""The ranking's assets as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geodecide.engine.ranking import Ranking
from geodecide.planning.arrays import Flags, Floats, Indices


@dataclass(frozen=True)
class Listing:
    """Every asset in the ranking's order, which has the ranked ones first."""

    row: Indices
    """Its row in the evaluation."""
    is_advice: Flags
    risk: Floats
    """Today's, of the ranked assets only."""
    route: Indices
    """Of the ranked assets only: the place among the routes that have a limit, or one past the end."""

    @property
    def ranked_rows(self) -> Indices:
        return self.row[: len(self.risk)]


def read_listing(ranking: Ranking, routes: Sequence[str]) -> Listing:
    """`routes` are those that have a limit."""
    workspace = ranking.workspace
    found = workspace.connection.execute(
        f"SELECT \"row\", status = 'advice' AS is_advice, rank IS NOT NULL AS is_ranked,"
        f" coalesce(risk::DOUBLE, 'nan') AS risk FROM {ranking.table}"
    ).fetchnumpy()
    risk = np.asarray(found["risk"])[found["is_ranked"]]
    route = np.full(len(risk), len(routes))
    if routes:
        places = workspace.store({"route": np.array(routes, dtype=str), "place": np.arange(len(routes))})
        limited = workspace.connection.execute(
            f"SELECT rank, place FROM {ranking.table} r JOIN {places} p ON r.route = p.route::VARCHAR WHERE rank > 0"
        ).fetchnumpy()
        route[np.asarray(limited["rank"]) - 1] = limited["place"]
    return Listing(np.asarray(found["row"]), np.asarray(found["is_advice"]), risk, route)
