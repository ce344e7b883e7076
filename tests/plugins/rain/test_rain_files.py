"""Each kind of rain file gives the right daily totals, or a question that names its answer."""

import gzip
import json

import numpy as np
import pytest

from geodecide.api import InputError
from geodecide_rain import RainOptions
from geodecide_rain.files.joining import read_rain
from geodecide_rain.gauges import date_of


def days(*paths, **options):
    """Each gauge's complete days, by date."""
    record = read_rain(paths, RainOptions(**options))
    return {
        gauge.name: {
            str(date_of(record.first_day + row)): round(record.rain[row, at], 6)
            for row in np.flatnonzero(record.complete[:, at])
        }
        for at, gauge in enumerate(record.gauges)
    }


TWO_DAYS = {"2024-03-30": 25.4, "2024-03-31": 0}


@pytest.mark.parametrize(
    "text",
    [
        "date,rain\n2024-03-30,25.4\n2024-03-31,0",
        "Daily rainfall at the depot\n\nDate;Rainfall (mm)\n30/03/2024;25,4\n31/03/2024;Trace",
        "DATE,Precipitation (in)\n03/31/2024,0\n03/30/2024,1\n03/29/2024,***",
        "Year,Month,Day,Value\n2024,3,30,25.4\n2024,3,31,0\n\n*** unavailable",
        "time,precipitation_sum (mm)\n2024-03-30,25.4\n2024-03-31,0",
        "day,rain_mm\n2024-03-30,25.4\n2024-03-30,25.4\n2024-03-31,0",
        "date,rain,quality\n2024-03-29,3,Suspect\n2024-03-30,25.4,Good\n2024-03-31,0,Unchecked",
        "date,rain\n2024-03-30 09:00,25.4\n2024-03-31 09:00,0",
    ],
)
def test_a_table_as_people_save_it(write, text):
    assert days(write("depot.csv", text)) == {"depot": TWO_DAYS}


def test_a_column_for_each_gauge(write):
    wide = write("wide.csv", "Date,Windsor (in),Templeton\n2024-03-30,1,25.4\n2024-03-31,0,\n")
    assert days(wide) == {"Windsor": TWO_DAYS, "Templeton": {"2024-03-30": 25.4}}


def test_other_weather_is_not_taken_for_gauges(write):
    with pytest.raises(InputError, match="--column rain=HEADER"):
        days(write("weather.csv", "date,temperature,rr\n2024-03-30,11,2\n"))


@pytest.mark.parametrize("layout", ["dateTime,value\n|{}T{}:00Z,0.25", "Date,Time,Rain\n|{},{},0.25"])
def test_finer_readings_add_up_and_part_of_a_day_is_not_a_day(write, layout):
    header, line = layout.split("|")
    stamps = [(day, f"{minute // 60:02}:{minute % 60:02}") for day in TWO_DAYS for minute in range(0, 1440, 15)]
    path = write("fine.csv", header + "\n".join(line.format(*stamp) for stamp in stamps[:-40]))
    assert days(path) == {"fine": {"2024-03-30": 24}}
    assert read_rain([path], RainOptions()).rain[-1, 0] == 14


@pytest.mark.parametrize(("header", "dated_by"), [("date", "end"), ("ob_date", None), ("ob_end_time", None)])
def test_rain_dated_by_its_end_belongs_to_the_day_before(write, header, dated_by):
    path = write("midas.csv", f"{header},prcp_amt\n2024-03-31 09:00,25.4\n2024-04-01 09:00,0")
    assert days(path, dated_by=dated_by) == {"midas": TWO_DAYS}
    assert days(path, dated_by="start") == {"midas": {"2024-03-31": 25.4, "2024-04-01": 0}}


GHCN = [
    "UKE00105915,20240330,TMAX,112,,,E,",
    "UKE00105915,20240330,PRCP,254,,,E,",
    "UKE00105915,20240331,PRCP,0,T,,E,",
    "UKE00105915,20240401,PRCP,9000,,O,E,",
]


def test_ghcn_is_in_tenths_and_a_flagged_value_is_missing(write, tmp_path):
    packed = tmp_path / "by [year].csv.gz"
    packed.write_bytes(gzip.compress("\n".join(GHCN).encode()))
    values = ["-9999   "] * 28 + [" 9000 OE", "  254  E", "    0T E"]
    monthly = write("station.dly", f"UKE00105915202403PRCP{''.join(values)}\n")
    for path in (write("bulk.csv", "\r\n".join(GHCN)), packed, monthly):
        assert days(path) == {"UKE00105915": TWO_DAYS}


def test_ghcn_stations_give_positions(write):
    stations = write(
        "ghcnd-stations.txt",
        "UKE00105900  50.0000   -5.0000   10.0    ELSEWHERE\nUKE00105915  51.5608    0.1789  137.0    A\n",
    )
    (gauge,) = read_rain([stations, write("bulk.csv", "\n".join(GHCN))], RainOptions()).gauges
    assert (gauge.latitude, gauge.longitude) == (51.5608, 0.1789)


def test_a_ghcn_export_is_asked_its_unit(write):
    path = write("export.csv", 'STATION,DATE,PRCP,PRCP_ATTRIBUTES\nX,2024-03-29,9,",O,E"\nX,2024-03-30,1.00,",,E"\n')
    with pytest.raises(InputError, match="--unit inch"):
        days(path)
    assert days(path, unit="inch") == {"X": {"2024-03-30": 25.4}}


def open_meteo(latitude=52.01, **blocks):
    return {"latitude": latitude, "longitude": -2.0, "generationtime_ms": 0.1, "utc_offset_seconds": 3600, **blocks}


def test_open_meteo(write):
    daily = {"time": list(TWO_DAYS), "rain_sum": [0, 0], "precipitation_sum": [1, 0]}
    # An hour is dated by its end, so the rain at midnight fell on the day before.
    hours = [str(np.datetime64("2024-03-30T01:00") + np.timedelta64(hour, "h")) for hour in range(48)]
    hourly = {"time": hours, "precipitation": [25.4 if hour == "2024-03-31T00:00" else 0 for hour in hours]}
    unix = {"time": [1711753200, 1711839600], "precipitation_sum": [25.4, 0]}  # local midnights, an hour ahead of UTC
    places = [
        open_meteo(51, daily=daily, daily_units={"precipitation_sum": "inch"}),
        open_meteo(52, hourly=hourly),
        open_meteo(-53, daily=unix),
    ]
    names = ["51.000N 2.000W", "52.000N 2.000W", "53.000S 2.000W"]
    assert days(write("forecast.json", json.dumps(places))) == dict.fromkeys(names, TWO_DAYS)


def test_open_meteo_rain_without_showers_is_refused(write):
    forecast = open_meteo(daily={"time": ["2024-03-30"], "rain_sum": [1]})
    with pytest.raises(InputError, match="showers"):
        days(write("forecast.json", json.dumps(forecast)))


def test_the_later_file_stands_and_a_blank_erases_nothing(write):
    observed = write("observed.csv", "gauge,lat,lon,date,rain\nA,52,-2,2024-03-30,25.4\nA,52,-2,2024-03-31,7\n")
    later = write("later.csv", "gauge,date,rain\na,2024-03-30,\na,2024-03-31,0\n")
    forecast = write("forecast.json", json.dumps(open_meteo(daily={"time": ["2024-04-01"], "precipitation_sum": [3]})))
    assert list(days(observed, later, forecast).values()) == [TWO_DAYS | {"2024-04-01": 3}]
    assert days(later, observed)["A"]["2024-03-31"] == 7


def test_a_file_with_no_gauge_joins_the_only_one_and_no_other(write):
    bare = write("bare.csv", "date,rain\n2024-03-31,0\n")
    assert days(write("one.csv", "gauge,date,rain\nA,2024-03-30,25.4\n"), bare) == {"A": TWO_DAYS}
    with pytest.raises(InputError, match="which gauge"):
        days(write("two.csv", "gauge,date,rain\nA,2024-03-30,1\nB,2024-03-30,1\n"), bare)


def test_a_negative_value_gets_a_question(write):
    path = write("depot.csv", "date,rain (in)\n2024-03-29,-99.9\n2024-03-30,1\n2024-03-31,0")
    with pytest.raises(InputError, match=r"2024-03-29 is -99.9\. .*--missing -99.9"):
        days(path)
    assert days(path, missing=-99.9) == {"depot": TWO_DAYS}


def test_two_totals_for_one_day_are_refused(write):
    with pytest.raises(InputError, match="both 1 and 2 mm for 2024-03-30"):
        days(write("depot.csv", "date,rain\n2024-03-30,1\n2024-03-30,2\n"))


@pytest.mark.parametrize(("unit", "size"), [("inch", 25.4), ("tenths", 0.1), ("m", 1000)])
def test_totals_that_suggest_another_unit_get_a_question(rain_file, weather, unit, size):
    rain = weather(400)
    path = rain_file("depot.csv", "2020-01-01", {"A": rain / size})
    with pytest.raises(InputError, match=f"--unit {unit}"):
        days(path)
    assert list(days(path, unit=unit)["A"].values()) == pytest.approx(rain)


def test_a_desert_can_be_confirmed(rain_file, weather):
    rain = weather(400, scale=0.1)
    assert list(days(rain_file("dry.csv", "2020-01-01", {"A": rain}), unit="mm")["A"].values()) == pytest.approx(rain)


def test_a_short_file_in_another_unit_is_caught_where_it_overlaps(rain_file, weather):
    rain = weather(30)
    with pytest.raises(InputError, match="different units"):
        days(rain_file("mm.csv", "2020-01-01", {"A": rain}), rain_file("in.csv", "2020-01-01", {"A": rain / 25.4}))


@pytest.mark.parametrize(
    "text",
    [
        "date,rain,unit\n2024-03-30,1,in\n2024-03-31,0,in",
        'date,"rain ("")"\n2024-03-30,1\n2024-03-31,0',
        "date,rain,showers\n2024-03-30,0.4,25\n2024-03-31,0,0",
        "date,value,completeness,quality\n2024-03-28,0,Complete,No data\n2024-03-29,0,Incomplete,Good\n"
        "2024-03-30,25.4,Complete,Good\n2024-03-31,0,Complete,Good",
        "date,hour,rain\n" + "\n".join(f"{day},{hour},{mm / 24}" for day, mm in TWO_DAYS.items() for hour in range(24)),
    ],
)
def test_every_column_that_bears_on_the_rain_is_read(write, text):
    assert days(write("depot.csv", text)) == {"depot": TWO_DAYS}


@pytest.mark.parametrize(
    ("texts", "question"),
    [
        (["date,Rain (mm/hr)\n2024-03-30,1"], "rate"),
        (["date,tp\n2024-03-30,0.07"], "--unit m"),
        (["date,rain (in)\n2024-03-30,1", "date,rain\n2024-03-31,2.8"], "gives no unit"),
        (["date,rain\n2024-03-30,999"], "--missing 999"),
        (["date,rain\n2024-03-29,99.9\n2024-03-30,99.9\n2024-03-31,99.9"], "--missing 99.9"),
        (["date,Total Precip (mm),Total Rain (mm)\n2024-03-30,1,1"], "--column"),
        (["latitude,longitude,elevation,utc_offset_seconds\n52,-2,9,0\n\ntime,rain\n2024-03-30,1"], "JSON"),
    ],
)
def test_what_could_hide_a_storm_gets_a_question(write, texts, question):
    with pytest.raises(InputError, match=question):
        days(*(write(f"{at}.csv", text) for at, text in enumerate(texts)))


def test_two_gauges_with_no_names_are_not_taken_for_one(write, weather):
    dates = np.datetime_as_string(np.datetime64("2020-01-01") + np.arange(200))
    texts = ("date,rain\n" + "\n".join(map("{},{}".format, dates, weather(200, seed), strict=True)) for seed in (0, 1))
    with pytest.raises(InputError, match="another gauge"):
        days(*(write(name, text) for name, text in zip(["north.csv", "south.csv"], texts, strict=True)))


def test_one_early_reading_does_not_erase_the_days_forecast(write):
    forecast, latest = write("a.csv", "date,rain\n2024-03-30,70"), write("b.csv", "date,rain\n2024-03-30 06:00,0")
    assert days(forecast, latest) == {"a": {"2024-03-30": 70}}


def test_blank_days_at_the_end_are_days_of_the_record(write):
    record = read_rain([write("a.csv", "date,rain\n2024-03-30,0\n2024-03-31,\n2024-04-01,NA")], RainOptions())
    assert record.complete[:, 0].tolist() == [True, False, False]
