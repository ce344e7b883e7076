import numpy as np
import pandas as pd
import pytest

import geodecide
from geodecide_deterioration.synthetic import simulate_grades
from geodecide_deterioration.training import train


@pytest.fixture(scope="session")
def simulated():
    """Inspections from 2000 at irregular dates, given each asset's id and rates."""

    def simulated(ids, rates, seed=0, visits=8):
        random = np.random.default_rng(seed)
        gaps = random.integers(300, 1200, (len(ids), visits - 1))
        first = random.choice(5, len(ids), p=[0.35, 0.3, 0.2, 0.1, 0.05])
        grades = simulate_grades(random, np.broadcast_to(rates, (len(ids), 11)), first, gaps / 365.25)
        days = np.datetime64("2000-01-01") + np.c_[np.zeros(len(ids), int), gaps.cumsum(axis=1)]
        letters = np.array(list("ABCDE"))[grades.ravel()]
        return pd.DataFrame({"asset_id": np.repeat(list(ids), visits), "inspected_on": days.ravel(), "grade": letters})

    return simulated


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    """A new database, by importing each table in turn."""

    def imported(*tables):
        folder = tmp_path_factory.mktemp("record")
        for at, table in enumerate(tables):
            pd.DataFrame(table).to_csv(folder / f"{at}.csv", index=False)
            geodecide.import_files(folder / "network.duckdb", folder / f"{at}.csv")
        return folder / "network.duckdb"

    return imported


@pytest.fixture(scope="session")
def trained(simulated, imported):
    """Cuttings that wear twice as fast on shale and sometimes improve, banks that only wear, and one wall.

    Returns the database, which must not be changed, and the study.
    """
    random = np.random.default_rng(1)
    register = pd.DataFrame({"asset_id": [f"S{at:04}" for at in range(3000)], "criticality": 3})
    register["asset_type"] = np.repeat(["rock_cutting", "embankment"], 1500)
    register["bedding"] = random.choice(["granite", "shale"], 3000)
    register["paint"] = random.choice(["red", "green", "blue"], 3000)
    register["trees"] = random.integers(0, 40, 3000)
    rates = np.repeat(
        [[0.1, 0.08, 0.06, 0.1, 0.02, 0.03, 0.05, 0.05, 0, 0, 0], [0.05, 0.04, 0.1, 0.2] + [0] * 7], 1500, 0
    )
    rates[:1500, :4] *= np.where(register.bedding[:1500] == "shale", 2**0.5, 2**-0.5)[:, None]
    inspections = simulated(register.asset_id, rates)
    register["score_today"] = inspections.groupby("asset_id").grade.last().map("EDCBA".index).to_numpy() * 20
    inspections.loc[7::8, "cracks"] = np.where(register.score_today + random.normal(0, 25, 3000) < 30, "wide", "fine")
    wall = [{"asset_id": "W1", "asset_type": "gravity_wall", "grade": "B", "inspected_on": "2020-01-01"}]
    database = imported(register, inspections, wall)
    return database, train(database, as_of="2026-01-01")
