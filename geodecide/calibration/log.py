"""The failures to fit, from a log or from the record, and the days that they cover."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from geodecide.contract.errors import InputError
from geodecide.contract.standard import ASSET_ID, FAILED_ON
from geodecide.db.workspace import Workspace
from geodecide.engine.request import read_date
from geodecide.formats.reading.answers import Answers
from geodecide.formats.reading.typed_table import read_whole
from geodecide.store.snapshot import Snapshot

DAYS_A_YEAR = 365.25
DAY = timedelta(1)
# Failures in fewer different years than this, such as those of one stormy winter, do not show how long the record is.
_LEAST_YEARS_WITH_FAILURES = 5

# In a table of failures, any date is the failure's.
_LOGGED_ON = replace(
    FAILED_ON, description="Date of the failure", aliases=(*FAILED_ON.aliases, "incident_date", "event_date", "date")
)


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def years(self) -> float:
        return self.days / DAYS_A_YEAR

    def anniversary(self, years: int) -> date:
        return date(self.first.year + years, self.first.month, 1) + (self.first.day - 1) * DAY

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"


@dataclass(frozen=True)
class Log:
    path: Path
    """The log's file, or the database."""
    is_record: bool
    table: str
    """`asset_id` and `failed_on`, with one row for an asset's failures on one day."""
    rows: int
    remarks: list[str]

    @property
    def name(self) -> str:
        return f"the record of {self.path.name}" if self.is_record else self.path.name


def read_log(workspace: Workspace, path: Path, answers: Answers) -> Log:
    read = read_whole(workspace, path, [ASSET_ID, _LOGGED_ON], answers)
    table = workspace.create("failures", f"SELECT DISTINCT asset_id, failed_on FROM {read.name}")
    return Log(path, False, table, workspace.value(f"SELECT count(*) FROM {read.name}"), read.remarks)


def recorded_failures(workspace: Workspace, snapshot: Snapshot, database: Path) -> Log:
    """The failures on the record of the attached database."""
    table = workspace.create("failures", f"SELECT asset_id, day AS failed_on FROM ({snapshot.events('failures')})")
    if not (rows := workspace.value(f"SELECT count(*) FROM {table}")):
        raise InputError(
            f"{database} has no failures on its record. Import them as rows of asset_id and failed_on, or name a"
            " log after the database."
        )
    return Log(database, True, table, rows, [])


def covered_period(
    workspace: Workspace, log: Log, start: date | int | str | None, end: date | int | str | None, today: date
) -> Period:
    """The period as the user states it, up to today. For the record, it is by default the years of its failures."""
    first, last = workspace.rows(f"SELECT year(min(failed_on)), year(max(failed_on)) FROM {log.table}")[0]
    if log.is_record:
        start, end = first if start is None else start, last if end is None else end
    if start is None or end is None:
        example = f", as in --from {first} --to {last}" if first else ""
        raise InputError(
            f"Say which years {log.path} covers with --from and --to{example}. Count the years that had no"
            " failure too, or the rates will be overstated."
        )
    period = Period(_day(start, "--from", "01-01"), min(_day(end, "--to", "12-31"), today))
    if period.last < period.first:
        raise InputError(f"--from {start} is after {f'today, {today}' if period.last == today else f'--to {end}'}.")
    return period


def require_evident_period(workspace: Workspace, snapshot: Snapshot, log: Log, period: Period) -> None:
    """Refuse a period that was taken from the failures of a few years, where the inspections cover more."""
    if workspace.value(f"SELECT count(DISTINCT year(failed_on)) FROM {log.table}") >= _LEAST_YEARS_WITH_FAILURES:
        return
    first, last = workspace.rows(f"SELECT year(min(day)), year(max(day)) FROM ({snapshot.events('inspections')})")[0]
    if first and (first < period.first.year or last > period.last.year):
        raise InputError(
            f"The failures on the record are all from {period}, and its inspections reach beyond that."
            " Say in which years failures were being recorded, quiet years included, as in"
            f" --from {min(first, period.first.year)} --to {max(last, period.last.year)}."
        )


def _day(given: date | int | str, option: str, day_of_year: str) -> date:
    try:
        return read_date(f"{given}-{day_of_year}" if re.fullmatch(r"\d{4}", str(given)) else str(given), option)
    except InputError as error:
        raise InputError(f"{option} takes a year or a date, such as 2016 or 2016-04-01, not '{given}'.") from error
