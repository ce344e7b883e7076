"""Rackwitz and Fiessler's iteration with no line search, which settles nearly every problem at less cost."""

import numpy as np

from geodecide.api.reliability.search import BETA_CAP, Search, dot, within_cap
from geodecide.api.reliability.variables import Floats, Indices, values_at

_MOST_STEPS = 12
_MOST_GROWTH = 1.5
"""A problem is given up as soon as a step is this many times longer than the one before."""


def settle_smooth_problems(search: Search, u: Floats, rows: Indices) -> Indices:
    """Record the problems that converge briskly from `u`, and return the rows of the others.

    The work is done in the precision of `u`.
    """
    found, unsettled = search.found, []
    last_aim = last_step = u
    shape, longest = search.shape.take(rows, axis=-1).astype(u.dtype, copy=False), np.full_like(u[0], np.inf)
    # On a flatter margin than this, rounding would show in beta.
    flattest = 1e-3 if u.dtype == np.float32 else 1e-100
    for count in range(min(_MOST_STEPS, search.iterations)):
        x, stretch = values_at(shape, u)
        g, gradient = search.limit_state(x, rows)
        alpha = gradient * stretch
        with np.errstate(all="ignore"):  # A flat or infinite margin makes NaN, which is neither done nor going on.
            inverse = -1 / np.sqrt(dot(alpha, alpha))
            alpha *= inverse
            beta = dot(alpha, u) - g * inverse
            capped = beta.clip(-BETA_CAP, BETA_CAP)
            aim = alpha * capped
            step = aim - u
            length = np.sqrt(dot(step, step))
            if count == 0:
                side = np.sign(g) * ~u.any(axis=0)
            # A sign at odds with the medians' means a leap to the far side of a band of failure.
            steady = (length < longest) & (beta * side > -search.tolerance) & (inverse < 0) & (inverse > -1 / flattest)
            done = steady & (length < search.near_enough(beta))
        going = steady & ~done
        u = aim if count == 0 else _extrapolated(aim, step, last_aim, last_step)
        if not going.all():
            settled, live = np.flatnonzero(done), np.flatnonzero(going)
            found.record(rows[settled], capped[settled], alpha.take(settled, axis=1))
            unsettled.append(rows[~steady])
            rows, side, length = rows[live], side[live], length[live]
            u, aim, step, shape = (array.take(live, axis=-1) for array in (u, aim, step, shape))
        if not rows.size:
            break
        last_aim, last_step, longest = aim, step, _MOST_GROWTH * length
    return np.concatenate([*unsettled, rows])


def _extrapolated(aim: Floats, step: Floats, last_aim: Floats, last_step: Floats) -> Floats:
    """Anderson's blend of the last two aims, which damps the swinging that a curved surface sets off."""
    change = step - last_step
    with np.errstate(all="ignore"):
        back = (dot(step, change) / (dot(change, change) + 1e-30)).clip(-1, 1)
        return within_cap(aim + back * (last_aim - aim))
