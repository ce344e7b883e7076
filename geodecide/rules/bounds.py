"""The range in which a number must lie, by interval arithmetic.

A result whose range is finite needs no check for infinity. Each check is a step of its own in the query, and most of
the time that DuckDB takes to plan a ranking goes by the number of steps.
"""

import math
import operator
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

_LARGEST = sys.float_info.max
_SMALLEST_DIVISOR = 1e-30
"""What `nullif(x, 0)` is taken to stay above. Only a divisor below this could give an unchecked infinity."""


@dataclass(frozen=True)
class Bounds:
    low: float = -_LARGEST
    high: float = _LARGEST
    nonzero: bool = False

    @classmethod
    def within(cls, low: float, high: float) -> Bounds:
        return cls(max(low, -_LARGEST), min(high, _LARGEST))


def union(ranges: Sequence[Bounds]) -> Bounds:
    return Bounds(min(one.low for one in ranges), max(one.high for one in ranges)) if ranges else Bounds(0, 0)


def result_bounds(function: str, arguments: Sequence[Bounds]) -> Bounds | None:
    """The range of a function's result. None where it might not be finite, or where the function is not known here."""
    try:
        result = _RANGES[function](*arguments)
    except KeyError, ArithmeticError, ValueError:
        return None
    return result if math.isfinite(result.low) and math.isfinite(result.high) else None


def _corners(operation: Callable[..., float], *ranges: Bounds) -> Bounds:
    """The range of an operation that has its extremes at the ends of its arguments' ranges."""
    values = [operation(*ends) for ends in product(*((one.low, one.high) for one in ranges))]
    return Bounds(min(values), max(values))


def _quotient(top: Bounds, bottom: Bounds) -> Bounds:
    if bottom.low > 0 or bottom.high < 0:
        return _corners(operator.truediv, top, bottom)
    if not bottom.nonzero:
        raise ZeroDivisionError
    most = max(-top.low, top.high) / _SMALLEST_DIVISOR
    return Bounds(0 if top.low >= 0 and bottom.low >= 0 else -most, most)


def _power(base: Bounds, exponent: Bounds) -> Bounds:
    if exponent.low == exponent.high == 2:
        return Bounds(0, max(base.low**2, base.high**2))
    if base.low < 0:
        raise ValueError
    return _corners(math.pow, base, exponent)


def _rounded(value: Bounds, digits: Bounds | None = None) -> Bounds:
    if digits and digits.low < 0:
        raise ValueError
    return Bounds(float(math.floor(value.low)), float(math.ceil(value.high)))


_RANGES: dict[str, Callable[..., Bounds]] = {
    "+": lambda *ranges: _corners(operator.add if ranges[1:] else operator.pos, *ranges),
    "-": lambda *ranges: _corners(operator.sub if ranges[1:] else operator.neg, *ranges),
    "*": partial(_corners, operator.mul),
    "/": _quotient,
    **dict.fromkeys(("**", "^", "pow", "power"), _power),
    "abs": lambda value: Bounds(0, max(-value.low, value.high)),
    "log10": lambda value: _corners(math.log10, value),
    "round": _rounded,
    "coalesce": lambda *ranges: union(ranges),
    "least": lambda *ranges: Bounds(min(r.low for r in ranges), min(r.high for r in ranges)),
    "greatest": lambda *ranges: Bounds(max(r.low for r in ranges), max(r.high for r in ranges)),
    "nullif": lambda value, other: Bounds(value.low, value.high, nonzero=other.low == other.high == 0),
}
