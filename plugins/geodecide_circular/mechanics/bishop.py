"""Bishop's simplified method on one circle, and a descent to the worst circle nearby, compiled by numba.

Lengths are in slope heights and stresses in unit weight times height. The toe is at (0, 0) and the crest's
edge at (run, 1). A `slope` is a row made by `search.py`, which also says what a `place` is.

Everything compiled is in this one file, since numba notices a stale cache only by the file that it is in.
"""

import math
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Factor = tuple[float, float, float, float, float]
"""F and its derivatives by cohesion, tan phi, ru and surcharge."""

NO_SLIP = 1e30
"""The factor of safety of a circle that leaves the ground, or that nothing drives."""

# Slices stand at Gauss points under the ground before the toe, the face and the crest. Sixteen of these
# are as exact as some hundreds of equal width.
_RULES = [np.polynomial.legendre.leggauss(count) for count in (4, 6, 6)]
_POINTS = np.concatenate([(points + 1) / 2 for points, _ in _RULES])
_WEIGHTS = np.concatenate([weights / 2 for _, weights in _RULES])
_SLICES, _FIRST_ON_FACE, _FIRST_ON_CREST = 16, 4, 10
_SIN, _COS, _WIDTH, _WEIGHT, _LOADED = range(0, 5 * _SLICES, _SLICES)
"""Where each property of the slices starts in the one flat array that holds them."""


def _compiled[Function: Callable[..., Any]](function: Function) -> Function:
    options: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # Neither this folder nor the user's cache can be written to.
        return cast(Function, numba.njit(**options)(function))


@_compiled
def _circle(slope: Floats, place: Floats) -> tuple[float, float, float, float, float, float]:
    """The exit (x, y), the entry's x, the centre (x, y) and the radius."""
    run, depth, highest_exit = slope[5], slope[6], slope[7]
    exit_y = min(max(-place[0], 0.0), highest_exit)
    exit_x = exit_y * run - min(max(place[0], 0.0), 1e4) * (1 + run)
    entry_x = run + math.exp(min(max(place[1], -20.0), 12.0))
    across, up = entry_x - exit_x, 1 - exit_y
    chord = math.sqrt(across * across + up * up)
    cos, sin = across / chord, up / chord
    # The bulge is the tangent of a quarter of the arc's angle. The arc may neither overhang at its entry
    # nor cut the firm base.
    room = (1 + exit_y + 2 * depth) / chord
    fullest = min(cos / (1 + sin), (room + math.sqrt(max(room * room - sin * sin, 0.0))) / (1 + cos))
    bulge = fullest * math.exp(-min(place[2] * place[2], 7.0))
    offset = (1 - bulge * bulge) / (4 * bulge)
    centre_x, centre_y = (exit_x + entry_x) / 2 - up * offset, (exit_y + 1) / 2 + across * offset
    return exit_x, exit_y, entry_x, centre_x, centre_y, chord * (1 + bulge * bulge) / (4 * bulge)


@_compiled
def _cut(slope: Floats, place: Floats, slices: Floats) -> tuple[float, float]:
    """Fill `slices`. Returns the driving moments over the radius: of the soil, and of a unit surcharge."""
    kh, run = slope[4], slope[5]
    exit_x, exit_y, entry_x, centre_x, centre_y, radius = _circle(slope, place)
    if exit_x < 0 and 2 * centre_x < exit_x:  # It comes back up before the toe.
        return 0.0, 0.0
    foot_x = max(exit_x, 0.0)

    def half_tangent(x: float) -> float:
        """tan(alpha / 2) under x, from which sines and cosines follow with no trigonometry."""
        return (x - centre_x) / (radius + math.sqrt(max(radius * radius - (x - centre_x) ** 2, 0.0)))

    start, foot, edge, end = (
        half_tangent(exit_x),
        half_tangent(foot_x),
        half_tangent(run),
        half_tangent(entry_x),
    )
    gradient = 1 / run
    for i in range(_SLICES):
        low = start if i < _FIRST_ON_FACE else foot if i < _FIRST_ON_CREST else edge
        high = foot if i < _FIRST_ON_FACE else edge if i < _FIRST_ON_CREST else end
        w = low + (high - low) * _POINTS[i]
        twice = 2 / (1 + w * w)
        sin, cos = w * twice, twice - 1
        width = radius * cos * twice * (high - low) * _WEIGHTS[i]
        ground = min(max((centre_x + radius * sin) * gradient, 0.0), 1.0)
        slices[_SIN + i], slices[_COS + i], slices[_WIDTH + i] = sin, cos, width
        slices[_WEIGHT + i] = width * max(ground - centre_y + radius * cos, 0.0)
        slices[_LOADED + i] = width if i >= _FIRST_ON_CREST else 0.0

    def strip(x0: float, y0: float, x1: float, y1: float) -> float:
        """The mean of (R^2 - r^2) / 2 along a straight piece of ground, r being the distance to the centre.

        That is the moment of a unit strip from the ground to the arc, so the moments are exact.
        """
        middle = ((x0 + x1) / 2 - centre_x) ** 2 + ((y0 + y1) / 2 - centre_y) ** 2
        return (radius * radius - middle - ((x1 - x0) ** 2 + (y1 - y0) ** 2) / 12) / 2

    face = strip(foot_x, exit_y, run, 1.0)
    shaking = (
        strip(exit_x, 0.0, foot_x, 0.0) * (foot_x - exit_x)
        + face * (run - foot_x)
        + strip(run, 1.0, entry_x, 1.0) * (entry_x - run)
    )
    return (face * (1 - exit_y) + kh * shaking) / radius, (entry_x - run) * ((run + entry_x) / 2 - centre_x) / radius


@_compiled
def _balance(
    slices: Floats, c: float, tan_phi: float, ru: float, q: float, soil: float, load: float, guess: float
) -> Factor:
    """Bishop's equation, sum[(c b + (W (1 - ru) + q b) tan phi) / (F cos a + tan phi sin a)] = moment / R.

    Where every m-alpha is positive the left side falls as F rises, so there is just one root. Newton's
    method on the reciprocal, which is nearly linear, finds it where substitution would crawl or diverge.
    """
    driving = soil + q * load
    floor = -tan_phi * slices[_SIN] / slices[_COS]
    fos = max(guess, floor + 0.1 * abs(floor) + 1e-12)
    for _ in range(40):
        resisting = by_fos = by_c = by_weight = by_load = by_tilt = 0.0
        for i in range(_SLICES):
            sin, cos, width = slices[_SIN + i], slices[_COS + i], slices[_WIDTH + i]
            weight, loaded = slices[_WEIGHT + i], slices[_LOADED + i]
            inverse = 1 / (fos * cos + tan_phi * sin)
            shear = (c * width + (weight * (1 - ru) + q * loaded) * tan_phi) * inverse
            resisting += shear
            by_fos += shear * inverse * cos
            by_tilt += shear * inverse * sin
            by_c += width * inverse
            by_weight += weight * inverse
            by_load += loaded * inverse
        if resisting <= 0:
            return 0.0, by_c * fos / driving, 0.0, 0.0, 0.0
        step = resisting * (resisting - driving) / (driving * by_fos)
        fos = max(fos + step, (fos + 3 * floor) / 4)
        if abs(step) < 1e-3 * (fos - max(floor, 0.0) if fos > 0 else fos - floor):
            break
    scale = 1 / by_fos
    by_friction = by_weight * (1 - ru) + q * by_load - by_tilt
    return (
        fos,
        by_c * scale,
        by_friction * scale,
        -tan_phi * by_weight * scale,
        (tan_phi * by_load - load) * scale,
    )


@_compiled
def _worse_loading(slices: Floats, slope: Floats, tan_phi: float, soil: float, load: float, guess: float) -> Factor:
    """A surcharge may be taken away, so it is left off a circle that it would steady."""
    c, ru, q = slope[0], slope[2], slope[3]
    if q > 0 and load > 0:
        loaded = _balance(slices, c, tan_phi, ru, q, soil, load, guess)
        if loaded[4] <= 0:
            return loaded
    fos, by_c, by_friction, by_ru, _ = _balance(slices, c, tan_phi, ru, 0.0, soil, load, guess)
    return fos, by_c, by_friction, by_ru, 0.0


@_compiled
def _factor(slope: Floats, place: Floats, slices: Floats, guess: float) -> Factor:
    """Bishop's F on one circle, except that friction never counts against the slope.

    On a steep wet circle the effective normal forces turn to tension, and the equation then gives a lower
    F for a higher phi. A soil has at least the strength of any lesser phi, so the best of those is taken.
    """
    soil, load = _cut(slope, place, slices)
    if soil <= 0:
        return NO_SLIP, 0.0, 0.0, 0.0, 0.0
    actual = _worse_loading(slices, slope, slope[1], soil, load, guess)
    arc = 0.0
    for i in range(_SLICES):
        arc += slices[_WIDTH + i] / slices[_COS + i]
    frictionless = slope[0] * arc / (soil + slope[3] * max(load, 0.0))
    if actual[0] >= frictionless and actual[2] >= 0:
        return actual
    best = _worse_loading(slices, slope, 0.0, soil, load, frictionless)
    if best[2] > 0 and frictionless > 0:
        low, high = 0.0, min(slope[1], 8 * frictionless)
        for _ in range(8):
            trial = _worse_loading(slices, slope, (low + high) / 2, soil, load, best[0])
            low, high = ((low + high) / 2, high) if trial[2] > 0 else (low, (low + high) / 2)
            best = trial if trial[0] > best[0] else best
    best = actual if actual[0] > best[0] else best
    return best[0], best[1], 0.0, best[3], best[4]


@_compiled
def _simplex(
    slope: Floats, points: Floats, values: Floats, count: int, slices: Floats, rival: float, tolerance: float
) -> int:
    """Nelder and Mead's descent from the first `count` of `points`. Returns the row of the best.

    The further the simplex is above `rival`, the less it matters, and the sooner it stops.
    """
    trial, guess = points[4], 1.0
    for i in range(count):
        values[i] = _factor(slope, points[i], slices, guess)[0]
        guess = values[i] if values[i] < NO_SLIP else guess
    best = settled = 0
    for _ in range(300):
        worst = best = 0
        for i in range(1, count):
            worst = i if values[i] >= values[worst] else worst
            best = i if values[i] < values[best] else best
        least, next_worst = values[best], values[best]
        for i in range(count):
            next_worst = max(next_worst, values[i]) if i != worst else next_worst
        # A simplex may straddle the minimum with level corners, so it has to be level twice running.
        settled = settled + 1 if values[worst] - least <= max(tolerance * least, 0.02 * (least - rival)) else 0
        if settled == 2 or least <= 0:
            break
        guess = least if least < NO_SLIP else 1.0
        reach = 2.0  # From the worst point, in steps to the centre of the others: a reflection.
        for attempt in range(2):
            for axis in range(3):
                others = -points[worst, axis]
                for i in range(count):
                    others += points[i, axis]
                trial[axis] = points[worst, axis] + reach * (others / (count - 1) - points[worst, axis])
            value = _factor(slope, trial, slices, guess)[0]
            improved = value < values[worst]
            if improved:
                values[worst] = value
                for axis in range(3):
                    points[worst, axis] = trial[axis]
            if attempt == 0 and least <= value < next_worst:
                break
            if attempt == 1 and reach > 0 and not improved:
                for i in range(count):
                    if i != best:
                        for axis in range(3):
                            points[i, axis] = (points[i, axis] + points[best, axis]) / 2
                        values[i] = _factor(slope, points[i], slices, guess)[0]
            reach = -1.0 if value < least else 0.5  # Expand, or contract.
    return best


@_compiled
def descend(slopes: Floats, places: Floats, steps: Floats, rivals: Floats, tolerance: float, fos: Floats) -> None:
    """Move each place to the least F nearby, along the axes that have a step, and put that F in `fos`."""
    slices, points, values = np.empty(5 * _SLICES), np.empty((5, 3)), np.empty(4)
    for row in range(len(slopes)):
        count = 1
        for axis in range(3):
            for i in range(4):
                points[i, axis] = places[row, axis]
            if steps[row, axis] != 0:
                points[count, axis] += steps[row, axis]
                count += 1
        best = _simplex(slopes[row], points, values, count, slices, rivals[row], tolerance)
        fos[row] = values[best]
        for axis in range(3):
            places[row, axis] = points[best, axis]


@_compiled
def evaluate(slopes: Floats, places: Floats, factors: Floats) -> None:
    """Put the `Factor` of each slope's circle in a column of `factors`."""
    slices = np.empty(5 * _SLICES)
    for row in range(len(slopes)):
        for index, value in enumerate(_factor(slopes[row], places[row], slices, 1.0)):
            factors[index, row] = value


@_compiled
def locate(slopes: Floats, places: Floats, circles: Floats) -> None:
    """Put each circle's exit (x, y), entry x, centre (x, y) and radius in a column of `circles`."""
    for row in range(len(slopes)):
        for index, value in enumerate(_circle(slopes[row], places[row])):
            circles[index, row] = value
