"""F and beta for a batch of slopes: from the table where they are plain, and from the solver where not."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from geodecide.api import Batch, standard
from geodecide.api.loadings import LEAST_BETA
from geodecide.api.reliability import Indices, Reliability, Variables
from geodecide_circular.columns import DEFAULT_DEPTH
from geodecide_circular.mechanics import table
from geodecide_circular.mechanics.reliability import slope_reliability
from geodecide_circular.mechanics.slopes import SOIL, Floats, Ratios, Slopes, soil_of

SEAM_FOS, SEAM_BETA = 0.001, 0.015
"""How far the solver's F (relatively) and beta may be moved towards the table's, to close the seam."""

_BLOCK = 16384
"""Slopes that one thread solves at a time."""
_ROUNDS = 8


class Stability(NamedTuple):
    fos: Floats
    """At the means."""
    reliability: Reliability


def variables_of(inputs: Batch) -> Variables:
    lognormal = inputs["distribution"] == standard.DISTRIBUTION.code("lognormal")
    return Variables(soil_of(inputs), np.stack([inputs[f"{name}_cov"] for name in SOIL]), lognormal)


def stability(slopes: Slopes, soil: Variables) -> Stability:
    """F and beta of each slope. A plain one has no surcharge or shaking, and a firm base that makes no difference."""
    found = by_table(slopes, soil)

    def solve(rows: Indices) -> None:
        plain = Stability(found.fos[rows], found.reliability.take(rows))
        solved = by_solver(slopes[rows], soil.take(rows), plain.reliability.standard_point)
        joined = _without_step(slopes[rows], plain, solved)
        found.fos[rows] = joined.fos
        found.reliability.put(rows, joined.reliability)

    if (special := _beyond_table(slopes, soil, found.reliability)).size:
        # The solver is slow enough for it to pay to solve equal slopes once, as when one is assessed on many days.
        described = np.vstack(
            [*vars(slopes[special]).values(), soil.mean[:, special], soil.cov[:, special], soil.lognormal[special]]
        )
        _, first, twin = np.unique(described, axis=1, return_index=True, return_inverse=True)
        distinct = special[first]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(solve, np.array_split(distinct, -(-len(distinct) // _BLOCK))))
        found.fos[special] = found.fos[distinct[twin]]
        found.reliability.put(special, found.reliability.take(distinct[twin]))
    return found


def _beyond_table(slopes: Slopes, soil: Variables, tabled: Reliability) -> Indices:
    """The loaded slopes, and those whose firm base the circle could reach, at the means or at failure."""
    special = slopes.loaded
    rows = np.flatnonzero(~special & (slopes.depth != DEFAULT_DEPTH))
    based, their_soil = slopes[rows], soil.take(rows)
    for values in their_soil.mean, their_soil.at(tabled.standard_point[:, rows]):
        reach = table.reach(table.angle_position(based.angle), Ratios.of(values, based.height))
        special[rows] |= reach > np.minimum(based.depth, DEFAULT_DEPTH)
    return np.flatnonzero(special)


def by_table(slopes: Slopes, soil: Variables) -> Stability:
    """The slopes as if they were plain."""
    position = table.angle_position(slopes.angle)

    def safety(x: Floats, rows: Indices) -> tuple[Floats, Floats]:
        ratios = Ratios.of(x, slopes.height.take(rows).astype(x.dtype, copy=False))
        fos, *derivatives = table.look_up(position.take(rows).astype(x.dtype, copy=False), ratios)
        return fos, ratios.by_soil(*derivatives)

    at_means = table.look_up(position, Ratios.of(soil.mean, slopes.height))[0]
    return Stability(at_means, slope_reliability(safety, soil, single_precision=True))


def by_solver(slopes: Slopes, soil: Variables, start: Floats) -> Stability:
    """Each family of circles is a mode of failure, and the least beta among them stands.

    The critical circle moves as the soil weakens. So FORM on a fixed circle takes turns with a search at
    its design point, until the search finds no worse circle.
    """
    from geodecide_circular.mechanics import search

    packed = search.pack(slopes, soil.mean)
    fos, places = search.search(packed)
    families, owners, places = search.modes(packed, fos, places)
    point = start[:, owners]
    best = Reliability(np.full(len(slopes), np.inf), 0 * start, 0 * start, np.ones(len(slopes), np.bool_), soil)
    for remaining in reversed(range(_ROUNDS)):
        their_slopes, their_soil = slopes[owners], soil.take(owners)
        found = slope_reliability(search.on_circles(their_slopes, places), their_soil, point)
        # An unconverged mode tries again on its next circle. Its cautious bound stands only at the last.
        unsettled = ~found.converged & (remaining > 0)
        beta = np.where(unsettled, np.inf, found.beta)
        order = np.lexsort((beta, owners))
        least = order[np.unique(owners[order], return_index=True)[1]]
        least = least[beta[least] < best.beta[owners[least]]]
        best.put(owners[least], found.take(least))

        leader = best.beta[owners]
        live = np.flatnonzero((found.beta < leader + 1 + 0.3 * np.abs(leader)) & (leader > LEAST_BETA))
        weakened = their_soil.at(found.standard_point)[:, live]
        gained, places = search.improve(their_slopes[live], weakened, places[live], families[live])
        again = gained | unsettled[live]
        live, places = live[again], places[again]
        if not live.size:
            break
        families, owners, point = families[live], owners[live], found.standard_point[:, live]
    return Stability(fos.min(axis=0), best)


def _without_step(slopes: Slopes, plain: Stability, solved: Stability) -> Stability:
    """The solver's answer, made to meet the table's where the loads and the base make no difference.

    The two differ in the third or fourth figure, enough for a light surcharge to seem to help. The middle
    one of (solver - seam, table, solver + seam) has no such step, and falls whenever all three do.
    """
    no_safer = slopes.depth >= DEFAULT_DEPTH
    no_weaker = (slopes.depth <= DEFAULT_DEPTH) & ~slopes.loaded

    def join(tabled: Floats, exact: Floats, seam: Floats | float) -> Floats:
        low, high = np.where(no_safer, -np.inf, exact - seam), np.where(no_weaker, np.inf, exact + seam)
        return np.asarray(tabled.clip(low, high))

    tabled, exact = plain.reliability, solved.reliability
    return Stability(
        join(plain.fos, solved.fos, SEAM_FOS * solved.fos),
        replace(exact, beta=join(tabled.beta, exact.beta, SEAM_BETA), converged=exact.converged & tabled.converged),
    )
