from datetime import date

import numpy as np

import geodecide
from geodecide.api import standard
from geodecide.api.record import ASSET, DAY, open_record


def test_events_come_by_asset_and_day_and_stop_at_the_day(write, db):
    register = "asset_id,asset_type,route,retired_on\nC,culvert,North,\nA,culvert,South,2021-01-01\nB,culvert,north,\n"
    failures = "asset_id,failed_on\nC,2020-05-01\nA,2019-01-01\nC,2018-02-03\nB,2024-01-01\n"
    geodecide.import_files(db, write("register.csv", register), write("failures.csv", failures))
    days = [(date(*day) - date(1970, 1, 1)).days for day in ((2019, 1, 1), (2018, 2, 3), (2020, 5, 1))]
    with open_record(db, "2022-01-01") as record:
        assert record.assets().values["asset_id"].tolist() == ["B", "C"]
        found = record.events("failures").values
        assert (found[ASSET.name].tolist(), found[DAY.name].tolist()) == ([1, 1], days[1:])
    with open_record(db, "2022-01-01", retired=True) as record:
        found = record.events("failures").values
        assert (found[ASSET.name].tolist(), found[DAY.name].tolist()) == ([0, 2, 2], days)
        assert record.assets([standard.ROUTE], coded=True).values["route"].tolist() == [1, 0, 0]
        assert record.assets([standard.ROUTE], coded=True, most_choices=1).values["route"].tolist() == [-1, 0, 0]


def test_a_record_narrows_to_some_assets_and_says_what_its_events_hold(write, db):
    inspections = "asset_id,inspected_on,grade\nC,2020-05-01,B\nA,2019-01-01,A\nC,2018-02-03,A\nC,2024-01-01,D\n"
    register = "asset_id,asset_type,route\nC,culvert,North\nA,culvert,South\nB,culvert,East\n"
    geodecide.import_files(db, write("register.csv", register), write("inspections.csv", inspections))
    with open_record(db, "2022-01-01") as record:
        assert record.count_rows("inspections").tolist() == [1, 0, 2]
        assert record.count_rows("works").tolist() == [0, 0, 0]
        assert record.recorded("inspections") & {"grade", "route"} == {"grade"}
        some = record.only(np.array([1, 2]))
        assert some.assets([standard.ROUTE]).values["route"].tolist() == ["East", "North"]
        found = some.events("inspections", [standard.GRADE]).values
        assert (found[ASSET.name].tolist(), found["grade"].tolist()) == ([1, 1], [0, 1])
