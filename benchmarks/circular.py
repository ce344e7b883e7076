"""The circular model beside pyslope: python benchmarks/circular.py

Needs `pip install pyslope`. `--accuracy` measures the table, FORM and the order of answers instead, in about
two minutes. `--record FILE` writes pyslope's answers as a verification table.
"""

import argparse
import contextlib
import csv
import io
import time
from pathlib import Path
from statistics import NormalDist

import numpy as np
from pyslope import Material, Slope, Udl

from geodecide.api.reliability import normal_cdf
from geodecide_circular.columns import CIRCULAR_SLIP
from geodecide_circular.mechanics.assessment import analyse
from geodecide_circular.mechanics.search import critical_circles
from geodecide_circular.mechanics.slopes import Slopes, soil_of
from geodecide_circular.mechanics.stability import variables_of

PEER_SLOPES, PLAIN_BATCH, SPECIAL_BATCH = 10, 100_000, 30_000
LOADS = {"surcharge": (5, 60), "kh": (0.02, 0.25), "base_depth": (0, 15)}
ASSUMED = {"cohesion_cov": 0.5, "friction_angle_cov": 0.2}


def random_slopes(count: int, *loads: str, steepest: float = 50, **fixed: float) -> dict[str, np.ndarray]:
    """A tenth have no cohesion, and a tenth are undrained. The first slopes do not depend on the count."""
    draws = iter(np.random.default_rng(23).random((count, 10)).T)

    def uniform(low: float, high: float) -> np.ndarray:
        return (low + (high - low) * next(draws)).round(2)

    kind, cohesion = uniform(0, 1), uniform(1, 25)
    columns = {
        "height": uniform(2, 25),
        "angle": uniform(10, steepest),
        "unit_weight": uniform(17, 22),
        "cohesion": np.select([kind < 0.1, kind > 0.9], [0, 15 + 3 * cohesion], cohesion),
        "friction_angle": uniform(18, 40) * (kind <= 0.9),
        "ru": uniform(0, 0.5),
    }
    columns |= {name: uniform(*span) + (0 if name in loads else np.nan) for name, span in LOADS.items()}
    scatter = {"cohesion_cov": 0.3, "friction_angle_cov": 0.1, "unit_weight_cov": 0.05, "ru_cov": 0.1}
    return columns | {
        name: np.full(count, float(value)) for name, value in (scatter | {"distribution": 0} | fixed).items()
    }


def pyslope_fos(slopes: dict[str, np.ndarray], row: int, **options: float) -> float:
    """Dry and unshaken, since pyslope has neither ru nor kh."""
    given = {name: float(values[row]) for name, values in slopes.items()}
    slope = Slope(height=given["height"], angle=given["angle"], length=None)
    slope.set_materials(Material(given["unit_weight"], given["friction_angle"], given["cohesion"], 4 * given["height"]))
    if given["surcharge"] > 0:
        slope.set_udls(Udl(magnitude=given["surcharge"]))
    slope.update_analysis_options(**options)
    with contextlib.redirect_stderr(io.StringIO()):
        slope.analyse_slope()
    return slope.get_min_FOS()


def speed() -> None:
    analyse(random_slopes(10, *LOADS))  # Compile, or load what was compiled.
    slopes, start = random_slopes(PEER_SLOPES), time.process_time()
    for row in range(PEER_SLOPES):
        pyslope_fos(slopes, row)
    peer = (time.process_time() - start) / PEER_SLOPES
    print(f"pyslope at its defaults, F alone: {peer * 1e3:.0f} ms of CPU a slope\nF and beta together:")
    for name, slopes, target in [
        ("plain", random_slopes(PLAIN_BATCH), 30_000),
        ("plain, wide scatter", random_slopes(PLAIN_BATCH, **ASSUMED), 30_000),
        *((load, random_slopes(SPECIAL_BATCH, load), 1000) for load in LOADS),
        ("all three", random_slopes(SPECIAL_BATCH, *LOADS), 1000),
    ]:
        start = time.process_time()
        CIRCULAR_SLIP.assess_one_loading(analyse, slopes)
        own = (time.process_time() - start) / len(slopes["height"])
        print(f"  {name:20} {own * 1e6:6.1f} us {peer / own:9,.0f}x  (target {target:,}x)")


def sampled_beta(slopes: dict[str, np.ndarray], row: int, centre: np.ndarray, count: int = 8000) -> float:
    """By importance sampling about `centre`, with a full search for each draw."""
    half = np.random.default_rng(row).standard_normal((4, count // 2))
    u = np.hstack([half, -half]) + centre[:, None]
    soil = variables_of(slopes).take(np.array([row])).at(u)
    fos = critical_circles(Slopes.of(slopes)[np.full(count, row)], soil).fos
    return -NormalDist().inv_cdf(np.mean((fos < 1) * np.exp(centre @ centre / 2 - centre @ u)))


def accuracy() -> None:
    slopes = random_slopes(50_000, steepest=90)
    tabled, exact = analyse(slopes).fos, critical_circles(Slopes.of(slopes), soil_of(slopes)).fos
    errors = np.abs(tabled - exact)
    relative = errors[exact > 0.5] / exact[exact > 0.5]
    print(
        f"Table against solver, F above 0.5: 99% within {np.quantile(relative, 0.99):.2%}, "
        f"all within {relative.max():.2%}; below 0.5: within {errors[exact <= 0.5].max():.3f}"
    )
    kinds = {
        "plain": ((), {}),
        "all three loads": (tuple(LOADS), {}),
        "wide scatter": ((), ASSUMED),
        "normal": ((), {"distribution": 1}),
    }
    for name, (loads, scatter) in kinds.items():
        slopes = random_slopes(3000, *loads, steepest=90, **scatter)
        found = analyse(slopes).reliability
        rows = np.flatnonzero((found.beta > -1) & (found.beta < 3.5))[:60]
        gaps = [found.beta[r] - sampled_beta(slopes, r, found.standard_point[:, r] * (found.beta[r] > 0)) for r in rows]
        step = np.exp(np.random.default_rng(1).uniform(-7, -0.5, 3000))
        worse = {name: slopes[name] * (1 + step) for name in ("height", "angle", "ru", *loads)}
        worse |= {name: slopes[name] * (1 - step) for name in ("cohesion", "friction_angle")}
        worse["angle"] = worse["angle"].clip(max=90)
        after = np.array([analyse(slopes | {name: values}).reliability.beta for name, values in worse.items()])
        rises, falls = after - found.beta, normal_cdf(-found.beta) - normal_cdf(-after)
        print(
            f"{name}: FORM less sampling, {len(rows)} slopes: {min(gaps):+.3f} to {max(gaps):+.3f}. "
            f"In {rises.size:,} changes for the worse, "
            f"beta rose by at most {rises[after > -1].max():.4f} where "
            f"above -1, and pf fell by at most {falls.max():.4f}. Unconverged: {np.sum(~found.converged)}."
        )


def record(path: Path) -> None:
    slopes = random_slopes(40, "surcharge", steepest=75)
    slopes["surcharge"][::2] = 0
    names = ["height", "angle", "unit_weight", "cohesion", "friction_angle", "surcharge"]
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow([*names, "fos"])
        # pyslope searches neither the slivers that govern with little cohesion nor as deep as phi = 0 goes.
        for row in np.flatnonzero((slopes["cohesion"] >= 4) & (slopes["friction_angle"] > 0)):
            with contextlib.suppress(TypeError):  # pyslope's own, on some steep slopes.
                fos = pyslope_fos(slopes, row, slices=100, iterations=10_000, tolerance=1e-5, max_iterations=100)
                writer.writerow([*(f"{slopes[name][row]:g}" for name in names), f"{fos:.4f}"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accuracy", action="store_true")
    parser.add_argument("--record", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    if arguments.record:
        record(arguments.record)
    elif arguments.accuracy:
        accuracy()
    else:
        speed()
