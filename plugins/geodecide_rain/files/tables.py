"""Tables of rain, in any format that `import` reads: a row for each reading, or a column for each gauge."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from geodecide.api import Column, InputError, standard
from geodecide.api.tables import Rows, read_table
from geodecide_rain.files import doubts
from geodecide_rain.files.options import MILLIMETRES, RainOptions
from geodecide_rain.files.readings import MINUTES_A_DAY, Readings, daily_totals
from geodecide_rain.gauges import Flags, Floats, Gauge, Indices, RainRecord

RAIN = Column(
    "rain", "Rain in the reading's period", unit="mm",
    aliases=(
        "rainfall", "precipitation", "precipitation_sum", "precip", "prcp", "prcp_amt", "daily_rain", "daily_rainfall",
        "total_rainfall", "rainfall_amount", "total_rain", "total_precip", "rain_sum", "value", "tp",
        "數值/Value",
    ),
    synonyms=(("trace", "0"), ("tr", "0"), ("t", "0"), ("***", ""), ("m", "")),
).optional()  # fmt: skip
DATE = Column(
    "date", "The reading's day, or its day and time", "date",
    aliases=("date_time", "timestamp", "valid_time", "ob_date", "ob_end_time", "observation_date"),
).optional()  # fmt: skip
TIME = Column("time", "The time of day, where the date has none", "text", aliases=("hour",)).optional()
YEAR = Column("year", minimum=1700, maximum=2199, aliases=("年/Year",)).optional()
MONTH = Column("month", minimum=1, maximum=12, aliases=("月/Month",)).optional()
DAY = Column("day", "The day of the month", "text", aliases=("日/Day",)).optional()
GAUGE = Column(
    "gauge", "The gauge's name", "text",
    aliases=(
        "gauge_id", "gauge_name", "gage", "rain_gauge", "station", "station_id", "site", "site_id", "src_id", "measure",
    ),
).optional()  # fmt: skip
QUALITY = Column("quality", "Whether the reading passed its checks", "text").optional()
COMPLETENESS = Column("completeness", kind="text", aliases=("數據完整性/data Completeness",)).optional()
SHOWERS = Column("showers", "Which a forecast's rain may leave out", unit="mm", aliases=("showers_sum",)).optional()
UNIT = Column("unit", "Of the row's rain", "text", aliases=("units", "unit_name")).optional()
GHCN_FLAGS = Column("prcp_attributes", "GHCN-Daily's flags, of which the second is the quality", "text").optional()
ANNUAL_RAIN = Column(
    "mean_annual_rain", unit="mm", minimum=10, maximum=15_000, aliases=("annual_rain", "annual_rainfall", "saar")
).optional()
_PLACE = (standard.LATITUDE.optional(), standard.LONGITUDE.optional(), ANNUAL_RAIN)
_GRID = (standard.EASTING.optional(), standard.NORTHING.optional())
_ROUTE = standard.ROUTE.optional()
_COLUMNS = (
    RAIN,
    DATE,
    TIME,
    YEAR,
    MONTH,
    DAY,
    GAUGE,
    QUALITY,
    COMPLETENESS,
    GHCN_FLAGS,
    SHOWERS,
    UNIT,
    _ROUTE,
    *_PLACE,
    *_GRID,
)

_DISTRUSTED = re.compile(r"(?i)suspect|missing|bad|invalid|incomplete|fail\w*|[#msf]")
_TRUSTED = re.compile(r"(?i)good|ok|valid|complete")
_OTHER_WEATHER = re.compile(r"(?i)(temp|temperature|tmax|tmin|wind|humidity|pressure|snow)(?![a-z])")
_UNIT_WORDS: dict[str, float] = {"in": 25.4, "inch": 25.4, "inches": 25.4, "mm": 1, "cm": 10, "m": 1000}
_END_OF_PERIOD = re.compile(r"(?i)(?<![a-z])end|^ob_date$")  # MIDAS dates its daily totals by their end too
_GHCN_FAILED = re.compile(r"[^,]*, *\w.*")
_CLOCK = re.compile(r"(?i)(\d\d?)(?::?(\d\d))?(?::\d\d)? ?([ap]m)?")


def read_record(path: Path, options: RainOptions) -> RainRecord:
    """A table's daily rain. One with gauges and no dates describes the gauges, and gives a record with no days."""
    rows = _read(path, options)
    if not {DATE.name, YEAR.name} & rows.headers.keys():
        if RAIN.name in rows.headers or GAUGE.name not in rows.headers:
            raise InputError(
                f"{path} has no column for the date. Its headers are: {', '.join(list(rows.headers.values())[:30])}."
                " Name it with --column date=HEADER."
            )
        return replace(RainRecord.blank(_gauges(path, rows)[0]), remarks=rows.remarks)
    time = _times(path, rows)
    if RAIN.name in rows.headers:
        names, (gauges, gauge) = [RAIN.name], _gauges(path, rows)
    else:
        names = _gauge_columns(path, rows)
        gauges = [Gauge(re.sub(r"\s*[(\[][^()\[\]]*[)\]]$", "", n) if n in rows.unit_factors else n) for n in names]
        gauge, time = np.repeat(np.arange(len(names)), len(rows)), np.tile(time, len(names))
    rows = _with_stated_unit(path, rows, options)
    rain = np.concatenate([_millimetres(rows, name, options) for name in names])
    if SHOWERS.name in rows.headers and rows.headers.get(RAIN.name, "").casefold().startswith("rain"):
        rain = rain + np.nan_to_num(_millimetres(rows, SHOWERS.name, options))
    readings = Readings(path, gauges, gauge, time, rain, np.tile(_distrusted(rows), len(names)))
    unit = rows.unit_factors.get(names[0], MILLIMETRES[options.unit or "mm"])
    doubts.refuse_negative(readings, unit)
    if options.missing is None and unit >= 1:
        doubts.question_codes(path, rain / unit)
    dated_by = options.dated_by or ("end" if _END_OF_PERIOD.search(rows.headers.get(DATE.name, "")) else "start")
    record = daily_totals(readings, dated_by_end=dated_by == "end")
    confirmed = options.unit is not None and np.isclose(unit, MILLIMETRES[options.unit])
    doubts.question_totals(path, record, confirmed=bool(confirmed))
    if not confirmed and rows.headers.get(RAIN.name, "").casefold() == "prcp" and RAIN.name not in rows.unit_factors:
        _question_ghcn_export(path, rain, record)
    is_known = names[0] in rows.unit_factors or options.unit or doubts.has_telling_total(record)
    return replace(record, remarks=rows.remarks, table_unit=unit if is_known else None)


def _with_stated_unit(path: Path, rows: Rows, options: RainOptions) -> Rows:
    """The rows with their rain in mm, where a column of units or an inch mark in the header says what it is in."""
    header = rows.headers.get(RAIN.name, "")
    if re.search(r"(?i)(/|per )\s*h", header):
        raise InputError(f"{path}: '{header}' is a rate. Give the rain that fell in each period.")
    if not header or RAIN.name in rows.unit_factors:
        return rows
    words = (
        rows.columns[UNIT.name].choices if UNIT.name in rows.headers else ["inch"] * bool({'"', "\u2033"} & {*header})
    )
    sizes = {_UNIT_WORDS.get(word.casefold().rstrip(".")) for word in words}
    if options.unit or not (words or header.casefold() == "tp"):
        return rows
    if len(sizes) != 1 or (size := sizes.pop()) is None:
        raise InputError(f"{path}: what unit is '{header}' in? Answer with --unit mm, --unit inch or --unit m.")
    values = {**rows.values, RAIN.name: rows.values[RAIN.name] * size}
    return replace(rows, values=values, unit_factors={**rows.unit_factors, RAIN.name: size})


def _read(path: Path, options: RainOptions) -> Rows:
    """A header `time` or `day` holds the whole date where no other does."""
    rows = read_table(path, _COLUMNS, options.answers, wide=RAIN, coded=True, times=True)
    parts = [column for column in (TIME, DAY) if column.name in rows.headers]
    if not parts or {DATE.name, YEAR.name} & rows.headers.keys():
        return rows
    whole = replace(DATE, aliases=(parts[-1].name,))
    columns = [whole, *(column for column in _COLUMNS if column not in (DATE, parts[-1]))]
    return read_table(path, columns, options.answers, wide=RAIN, coded=True, times=True)


def _times(path: Path, rows: Rows) -> Floats:
    """Days since 1970, with the time of day as a fraction."""
    if DATE.name in rows.headers:
        time = rows.values[DATE.name]
    else:
        year, month = rows.values[YEAR.name], rows.values[MONTH.name]
        days = (int(text) if text.isdecimal() and int(text) else np.nan for text in rows.columns[DAY.name].choices)
        day = np.array([*days, np.nan])[_codes(rows, DAY)]
        months = np.nan_to_num((year - 1970) * 12 + month - 1).astype("datetime64[M]")
        start, end = (
            start.astype("datetime64[D]").astype(np.float64) for start in (months, months + np.timedelta64(1, "M"))
        )
        time = np.where((start + day <= end) & ~np.isnan(year + month), start + day - 1, np.nan)
    if TIME.name in rows.headers:
        clock = np.array([*(_time_of_day(path, text) for text in rows.columns[TIME.name].choices), 0])
        time = np.where(time == np.floor(time), time + clock[_codes(rows, TIME)], time)
    if (undated := np.isnan(time)).any():
        assert rows.lines is not None
        raise InputError(
            f"{path}, row {rows.lines[undated.argmax()]}: there is no such date. Correct it, or remove it."
        )
    return np.asarray(time)


def _time_of_day(path: Path, text: str) -> float:
    found = _CLOCK.fullmatch(text)
    if not found or int(found[1]) > 24 or int(found[2] or 0) > 59:
        raise InputError(f"{path}: '{text}' is not a time of day. Write it like 14:30.")
    hour = int(found[1]) % 12 + 12 * (found[3].lower() == "pm") if found[3] else int(found[1])
    return (hour * 60 + int(found[2] or 0)) / MINUTES_A_DAY


def _codes(rows: Rows, column: Column) -> Indices:
    """A text column's position among its choices, or -1 where it is blank."""
    if column.name not in rows.headers:
        return np.broadcast_to(np.intp(-1), len(rows))
    return np.fmax(rows.values[column.name], -1).astype(np.intp)


def _gauges(path: Path, rows: Rows) -> tuple[list[Gauge], Indices]:
    """The table's gauges, and each row's position among them. With no name, a route or a position tells them apart."""
    naming = next((column for column in (GAUGE, _ROUTE) if column.name in rows.headers), None)
    latitude, longitude = rows.values[standard.LATITUDE.name], rows.values[standard.LONGITUDE.name]
    if naming:
        names, gauge = rows.columns[naming.name].choices, _codes(rows, naming)
        if (gauge < 0).any():
            assert rows.lines is not None
            raise InputError(f"{path}, row {rows.lines[gauge.argmin()]}: the {naming.name} is missing. Fill it in.")
    elif np.isnan(latitude).all():
        names, gauge = ("",), np.zeros(len(rows), dtype=np.intp)
    else:
        places, gauge = np.unique(latitude + 1j * longitude, return_inverse=True)
        names = ("",) * len(places)
    facts = np.full((len(_PLACE), len(names)), np.nan)
    for fact, column in zip(facts, _PLACE, strict=True):
        if column.name in rows.headers:
            filled = ~np.isnan(rows.values[column.name])
            fact[gauge[filled]] = rows.values[column.name][filled]
    routes: list[list[str]] = [[] for _ in names]
    if _ROUTE.name in rows.headers:
        choices, route = rows.columns[_ROUTE.name].choices, _codes(rows, _ROUTE)
        pairs = (gauge * len(choices) + route)[route >= 0]
        for pair in np.unique(pairs[np.diff(pairs, prepend=-1) != 0]):
            routes[pair // len(choices)].append(choices[pair % len(choices)])
    gauges = zip(names, *facts.tolist(), routes, strict=True)
    return [Gauge(name, north, east, tuple(own), annual) for name, north, east, annual, own in gauges], gauge


def _gauge_columns(path: Path, rows: Rows) -> list[str]:
    names = [name for name in rows.headers if name not in {standard.GEOMETRY, *(column.name for column in _COLUMNS)}]
    if not names or GAUGE.name in rows.headers or any(map(_OTHER_WEATHER.match, names)):
        raise InputError(
            f"{path} has no column for the rain. Its headers are: {', '.join(list(rows.headers.values())[:30])}."
            " Name it with --column rain=HEADER."
        )
    return names


def _millimetres(rows: Rows, name: str, options: RainOptions) -> Floats:
    rain = rows.values[name]
    if options.missing is not None:
        rain = np.where(np.isclose(rain, options.missing * rows.unit_factors.get(name, 1)), np.nan, rain)
    return rain if name in rows.unit_factors or options.unit is None else rain * MILLIMETRES[options.unit]


def _distrusted(rows: Rows) -> Flags:
    distrusted = np.zeros(len(rows), dtype=np.bool_)
    for column, pattern in ((QUALITY, _DISTRUSTED), (COMPLETENESS, _DISTRUSTED), (GHCN_FLAGS, _GHCN_FAILED)):
        if column.name in rows.headers:
            words = rows.columns[column.name].choices
            blank_fails = any(map(_TRUSTED.fullmatch, words))  # where good readings say so
            distrusted |= np.array([*(bool(pattern.fullmatch(w)) for w in words), blank_fails])[_codes(rows, column)]
    return distrusted


def _question_ghcn_export(path: Path, rain: Floats, record: RainRecord) -> None:
    """Exports head it PRCP in any of three units. Only a long record with decimals, and a fair total, shows mm."""
    if not doubts.has_telling_total(record) or not (rain % 1 > 0).any():
        raise InputError(
            f"{path}: GHCN-Daily gives PRCP in tenths of a mm, in mm or in inches, and does not say which. Which is"
            " it? Answer with --unit tenths, --unit mm or --unit inch."
        )
