"""One asset's jobs as a graph, in which each path is a schedule. All of this is compiled.

Node 0 is the start, and the others are jobs in order of year. A link from one job to the next is worth the risk
that the first removes until then. Stopping at a job is worth its whole benefit. So a path is worth its schedule's
benefit, and once each node is charged for its cost, the longest path is the schedule of greatest profit.
"""

import math
from typing import NamedTuple

import numpy as np

from geodecide.planning.arrays import Floats, Indices
from geodecide.planning.compiling import compiled, inlined
from geodecide.planning.scheduling.problem import NO_JOB, Jobs

NEGLIGIBLE = 16.0
"""A schedule that is this many temperatures below the best has no weight."""


class Graph(NamedTuple):
    """Room for any asset's graph. Each array has a value for each node, and `link` one for each pair."""

    offer: Indices
    year: Indices
    link: Floats
    """Minus infinity where the second cannot follow the first."""
    stop: Floats
    profit: Floats
    """The best that can be had from the node on, after its own charge."""

    @staticmethod
    def for_jobs(jobs: Jobs) -> Graph:
        nodes = 1 + len(jobs.discount) * int(np.bincount(jobs.asset).max(initial=0))
        offer, year = np.full(nodes, NO_JOB), np.zeros(nodes, np.intp)
        return Graph(offer, year, np.empty((nodes, nodes)), np.empty(nodes), np.empty(nodes))


@inlined
def saving(jobs: Jobs, offer: int, done: int, year: int) -> float:
    """The discounted risk that a job removes in one year."""
    risk = jobs.risk[jobs.asset[offer], year]
    if jobs.changes_grade[offer]:
        return float(jobs.discount[year] * (risk - jobs.risk_after[offer, year - done]))
    in_force = min(max(jobs.life[offer] - (year - done), 0.0), 1.0)
    return float(jobs.discount[year] * in_force * (risk - jobs.risk_after[offer, year]))


@compiled
def link_nodes(jobs: Jobs, asset: int, graph: Graph, rows: int, nodes: int) -> None:
    """Fill in `link` and `stop` for the first `rows` of the nodes. Node 0 may be a job that is already done."""
    due = jobs.due[asset]
    for node in range(rows):
        offer, done = graph.offer[node], graph.year[node]
        if offer == NO_JOB:
            graph.stop[node] = 0.0 if due < 0 else -math.inf
            for later in range(1, nodes):
                other, year = graph.offer[later], graph.year[later]
                graph.link[node, later] = 0.0 if jobs.available[other, year] and (due < 0 or year == due) else -math.inf
            continue
        graph.stop[node], accrued, until = jobs.benefit[offer, done], 0.0, done
        for later in range(node + 1, nodes):
            other, year = graph.offer[later], graph.year[later]
            while until < year:
                accrued += saving(jobs, offer, done, until)
                until += 1
            follows = year - done >= jobs.wait[offer, jobs.treatment[other]]
            follows &= jobs.changes_grade[offer] or jobs.available[other, year]
            graph.link[node, later] = accrued if follows else -math.inf


@compiled
def work_backwards(graph: Graph, rows: int, nodes: int, temperature: float) -> None:
    """Add to the `profit` of each of the first `rows` nodes the best that can follow it.

    Above zero temperature, the best is a soft maximum.
    """
    link, profit = graph.link, graph.profit
    for node in range(rows - 1, -1, -1):
        stop = best = graph.stop[node]
        for later in range(node + 1, nodes):
            best = max(best, link[node, later] + profit[later])
        if temperature > 0 and best > -math.inf:
            least = best - NEGLIGIBLE * temperature
            total = 1.0 if stop == best else math.exp((stop - best) / temperature) if stop > least else 0.0
            for later in range(node + 1, nodes):
                if link[node, later] + profit[later] > least:
                    total += math.exp((link[node, later] + profit[later] - best) / temperature)
            best += temperature * math.log(total) if total > 1 else 0.0
        profit[node] += best


@inlined
def list_nodes(graph: Graph, first: int, last: int, profit: Floats, since: int) -> int:
    """Make a node of each job from the year `since` whose `profit` is not minus infinity, and return their number.

    The asset's offers run from `first` up to `last`.
    """
    nodes = 1
    graph.offer[0], graph.profit[0] = NO_JOB, 0.0
    for year in range(since, profit.shape[1]):
        for offer in range(first, last):
            if profit[offer, year] > -math.inf:
                graph.offer[nodes], graph.year[nodes], graph.profit[nodes] = offer, year, profit[offer, year]
                nodes += 1
    return nodes
