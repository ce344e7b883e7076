"""`plan` against `rank`, and its solver against HiGHS on the whole problem and against what other tools do.

    python benchmarks/plan.py [ASSETS [SEED]]

The budgets are shares of the cost of all the work that the list calls for today, for each year. HiGHS is given one
variable for every schedule of every asset, on a network of PEER_ASSETS, and is stopped once it has taken PATIENCE times
as long as our solver.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from networks import make_network

from geodecide import rank
from geodecide.planning import PlanOptions
from geodecide.planning.planning import read_planner
from geodecide.planning.scheduling import paths, rolling
from geodecide.planning.scheduling.prices import find_prices
from geodecide.planning.scheduling.problem import Limits
from geodecide.planning.scheduling.solver import solve
from geodecide.planning.scheduling.timeline import follow

PEER_ASSETS = 2000
PATIENCE = 200
GAP = 0.001
SHARE = 0.08
SMALL_ROUTES = 100


def command(*arguments):
    """Seconds on the clock, and the most memory in GB."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "geodecide", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def problem_of(ranking, years, budget):
    """What the solver is given: no obligations and no inspections, so that all of the money is its to place."""
    planner = read_planner(ranking, PlanOptions.of(budget, years=years, pay_inspections=False), 0.035)
    nobody = np.zeros_like(planner.obliged)
    planner = replace(planner, survey=replace(planner.survey, committed=nobody, mandatory=nobody))
    limits = planner.routes.under(np.full(years, budget))
    return planner.remaining_problem(limits, planner.reserve(limits))


def timed_solve(problem):
    start = time.perf_counter()
    return solve(problem).solution, time.perf_counter() - start


def beside_usual_practice(problem, name):
    solution, seconds = timed_solve(problem)
    usual = [follow(problem.jobs, way(problem)).worth for way in (rolling.by_benefit_over_cost, rolling.worst_first)]
    short = [1 - worth / solution.bound for worth in usual]
    print(f"  {name}: gap {solution.gap:.4%} in {seconds:.1f} s;", end=" ")
    print(f"benefit over cost {short[0]:.1%} short of the bound, worst first {short[1]:.1%}")


def whole_problem(problem, seconds):
    """The benefit that HiGHS finds within so many seconds, its own gap, the time taken, and the number of variables."""
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    jobs, prices, schedules = problem.jobs, find_prices(problem, 0.1), np.empty((2_000_000, problem.years), np.intp)
    asset = paths.near_best(jobs, problem.first_offer, prices.graph, prices.charges(), prices.profit, np.inf, schedules)
    assert len(asset) < len(schedules)
    schedules = schedules[: len(asset)]
    one_each = sparse.csr_array((np.ones(len(asset)), (asset, np.arange(len(asset)))))
    spending = LinearConstraint(sparse.csr_array(problem.costs(schedules).T), ub=problem.limits.budgets)
    benefit, start = follow(jobs, schedules, asset).benefit, time.perf_counter()
    result = milp(
        -benefit,
        integrality=np.ones(len(asset)),
        bounds=Bounds(0, 1),
        constraints=[LinearConstraint(one_each, ub=1), spending],
        options={"mip_rel_gap": GAP, "time_limit": seconds},
    )
    return -(result.fun or 0), result.mip_gap or np.inf, time.perf_counter() - start, len(asset)


def with_small_routes(problem, seed):
    """Each of many routes may have a tenth more than an even share."""
    budgets, route = problem.limits.budgets, np.random.default_rng(seed).integers(0, SMALL_ROUTES, problem.assets)
    caps = np.tile(1.1 * budgets / SMALL_ROUTES, (SMALL_ROUTES, 1))
    return replace(problem.with_jobs(route=route), limits=Limits(budgets, caps, 0 * caps))


def prepare(database, assets, seed):
    """Make a network, and return its yearly budget."""
    make_network(database, assets, seed)
    with rank(database) as ranking:
        return float(round(SHARE * sum(row["cost"] or 0 for row in ranking)))


def commands(database, budget, written):
    ranked = min(command("rank", database, "-o", written)[0] for _ in range(2))
    print(f"  rank to CSV: {ranked:.1f} s")
    for years in (1, 10, 30):
        seconds, memory = command("plan", database, "--budget", budget, "--years", years, "-o", written)
        print(f"  plan --budget {budget:.3g} --years {years}: {seconds / ranked:.1f}x rank, {memory:.2f} GB")


def beside_highs(problem):
    solution, seconds = timed_solve(problem)
    worth, gap, taken, variables = whole_problem(problem, PATIENCE * seconds)
    found = f"{worth / solution.worth:.4f} of our benefit, with a gap of {gap:.2%}," if worth else "no programme"
    print(f"  HiGHS on all {variables:,} schedules: {found} after {taken / seconds:.0f}x our time")


def main(assets=200_000, seed=6):
    with TemporaryDirectory() as folder:
        small, large = Path(folder, "small.duckdb"), Path(folder, "large.duckdb")
        with ProcessPoolExecutor(1) as apart:  # a command's peak memory would include that of this process
            small_budget, budget = apart.map(prepare, (small, large), (PEER_ASSETS, assets), (seed, seed))
        command("plan", small, "--budget", small_budget, "--years", 3)  # so that the loops are compiled

        print(f"{assets:,} assets")
        commands(large, budget, Path(folder, "out.csv"))
        with rank(large) as ranking:
            for years in (1, 10, 30):
                beside_usual_practice(problem_of(ranking, years, budget), f"--years {years}")

        print(f"{PEER_ASSETS:,} assets")
        with rank(small) as ranking:
            problems = {years: problem_of(ranking, years, small_budget) for years in (1, 5, 10)}
        beside_usual_practice(problems[10], "--years 10")
        beside_highs(problems[10])
        for years in (1, 5):
            capped = with_small_routes(problems[years], seed)
            beside_usual_practice(capped, f"--years {years}, {SMALL_ROUTES} capped routes")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
