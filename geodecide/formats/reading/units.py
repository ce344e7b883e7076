"""Units as engineers spell them, and their size in the unit of the declaration."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import Literal

type Gradient = Literal["percent", "h:v", "v:h", "1 in n"]
"""Ways to give a slope that are not angles."""

_GRADIENTS: dict[Gradient, str] = {
    "percent": "%|percent|pct",
    "h:v": "[xn]?h[:/]1?v|[xn]:1",
    "v:h": "v[:/]h",
    "1 in n": "1(in|:)[xn]|1in|1v:[xn]h",
}

FOOT, _POUND_FORCE, _GRAVITY = 0.3048, 4.4482216152605e-3, 9.80665  # m, kN and m/s2, exact by definition

_SPELLINGS: dict[str, dict[str, float]] = {
    "m": {
        "m metre metres meter meters": 1, "cm": 0.01, "mm": 0.001, "km": 1000,
        "ft foot feet": FOOT, "in inch inches": FOOT / 12, "yd yds yard yards": 3 * FOOT,
        "ch chain chains": 66 * FOOT, "mi mile miles": 5280 * FOOT,
    },
    "m2": {"m2 sqm": 1, "ha": 1e4, "ft2 sqft": FOOT**2, "yd2 sqyd": 9 * FOOT**2},
    "m3": {"m3": 1, "l litres": 0.001, "ft3 cuft": FOOT**3, "yd3 cuyd cy": 27 * FOOT**3},
    "m3/s": {"m3/s cumec cumecs": 1, "l/s": 0.001, "ft3/s cfs": FOOT**3},
    "deg": {
        "deg degs degree degrees ° o dd dms decimaldegrees wgs84": 1, "rad radian radians": 180 / math.pi,
    },
    "kPa": {
        "kpa kn/m2": 1, "pa n/m2": 0.001, "mpa n/mm2 mn/m2": 1000, "bar": 100,
        "psf lb/ft2 lbf/ft2": _POUND_FORCE / FOOT**2, "ksf": 1000 * _POUND_FORCE / FOOT**2,
        "tsf": 2000 * _POUND_FORCE / FOOT**2, "psi": 144 * _POUND_FORCE / FOOT**2,
        "t/m2 tf/m2": _GRAVITY, "kg/cm2 kgf/cm2": 10 * _GRAVITY,
    },
    "kN/m3": {
        "kn/m3": 1, "n/m3": 0.001, "pcf lb/ft3 lbf/ft3": _POUND_FORCE / FOOT**3,
        "kg/m3": _GRAVITY / 1000, "t/m3 tf/m3 g/cm3": _GRAVITY,
    },
    "": {"% percent pct": 0.01, "ratio fraction": 1},
}  # fmt: skip

_FACTORS = {
    unit: {spelling: float(size) for spellings, size in sizes.items() for spelling in spellings.split()}
    for unit, sizes in _SPELLINGS.items()
}


def _tidy(spelling: str) -> str:
    return re.sub(r"[\s.^()\[\]]", "", unicodedata.normalize("NFKC", spelling).casefold()).replace("_", "/")


def factor(spelling: str, unit: str) -> float | None:
    """What to multiply by to turn a value in `spelling` into `unit`; None if it is no such unit."""
    tidy = _tidy(spelling)
    if unit and tidy == _tidy(unit):
        return 1.0
    for declared, sizes in _FACTORS.items():
        size = 1.0 if unit == declared else sizes.get(_tidy(unit))
        if size and tidy in sizes:
            return sizes[tidy] / size
    return None


@lru_cache(maxsize=4096)
def is_unit(spelling: str) -> bool:
    return gradient(spelling) is not None or any(_tidy(spelling) in sizes for sizes in _FACTORS.values())


def gradient(spelling: str) -> Gradient | None:
    """The kind of gradient that a header's unit names, as in `Slope (H:V)`."""
    return next((kind for kind, pattern in _GRADIENTS.items() if re.fullmatch(pattern, _tidy(spelling))), None)


MONEY_COLUMNS = ("consequence", "cost")
"""The register's own sums of money, which rulesets use in place of their estimates."""

_CURRENCY = r"(?:[a-z]{0,2}[£$€¥₩]|gbp|usd|eur|aud|cad|nzd|chf|hkd|jpy|krw|cny|inr|brl|zar|sek|nok|dkk|pln)?"
_MULTIPLES = {"": 1, "k": 1e3, "000": 1e3, "000s": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9}


def money_factor(spelling: str) -> float | None:
    """What `GBP`, `£k` or `million` multiplies a sum by; None if it is no currency or multiple."""
    found = re.fullmatch(f"{_CURRENCY}(.*?){_CURRENCY}", re.sub(r"[\s',]", "", spelling.casefold()))
    return _MULTIPLES.get(found[1]) if found else None
