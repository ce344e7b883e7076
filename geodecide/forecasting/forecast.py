"""A ranked network's grades, failures and risk in each year ahead, if no new works are done."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geodecide.contract.errors import InputError
from geodecide.contract.standard import ASSET_TYPE, GRADE, ROUTE
from geodecide.db import sql
from geodecide.db.keys import column_key, parameter_key
from geodecide.db.steps import upstream
from geodecide.db.workspace import Workspace, registered
from geodecide.engine.evaluation import Evaluation, Progress, quietly
from geodecide.engine.ranking import Ranking
from geodecide.forecasting.blocks import MOST_IN_A_BLOCK, Pile, read_blocks
from geodecide.forecasting.chain import Floats, Integers
from geodecide.forecasting.outlook import MEASURES, AssetYears, Outlook, Tally, outlook_rows
from geodecide.forecasting.reading import by_grade, has_wear, numbers, regradable, wear_expressions, wear_of, wear_value
from geodecide.forecasting.results import FromRanking
from geodecide.forecasting.wear import Wear
from geodecide.formats.writing.results import DerivedRows, Result
from geodecide.rules import interface

MOST_YEARS = 100

_ASSET_YEARS_AT_ONCE = 400_000
_BYTES_AN_ASSET = 400
"""What a forecast holds in arrays, at its most."""
_CHANCES = [f"p_{grade.lower()}" for grade in GRADE.choices]


@dataclass(frozen=True)
class _Assets:
    """The ranking's assets, in its order."""

    wear: Wear
    today: Mapping[str, Floats]
    """Each of `MEASURES`."""
    in_grade: Mapping[str, Floats]
    """The same, in each grade."""
    learnt: NDArray[np.bool_]
    assumed: NDArray[np.bool_]

    def blocks(self, years: int) -> Iterator[slice]:
        size = _ASSET_YEARS_AT_ONCE // (years + 1)
        return (slice(first, first + size) for first in range(0, max(len(self.wear), 1), size))

    def ahead(self, rows: slice | Integers, years: int) -> tuple[AssetYears, AssetYears]:
        """The years of these assets with upkeep, and with none."""
        wear = self.wear.take(rows)

        def course(upkeep: bool) -> AssetYears:
            chances = wear.grades_ahead(years, upkeep)
            return chances, {m: wear.risk_given(chances, self.today[m][rows], self.in_grade[m][rows]) for m in MEASURES}

        kept = course(upkeep=True)
        if not wear.has_upkeep:
            return kept, kept
        chances, unkept = course(upkeep=False)
        return kept, (chances, {measure: np.maximum(unkept[measure], kept[1][measure]) for measure in MEASURES})


@dataclass(frozen=True)
class Forecast(FromRanking):
    """Its rows are one for each asset and year, in the ranking's order. Year 0 is the ranking's day."""

    ranking: Ranking
    years: int
    network: Outlook
    by_route: Sequence[Outlook]
    """With the greatest risk in the last year first. Assets with no route are under the name ""."""
    by_type: Sequence[Outlook]
    _assets: _Assets
    _listed: str
    """A table of the assets' ids, types and routes, whose `rowid` is their position."""

    @cached_property
    def has_upkeep(self) -> bool:
        """Whether grades can improve with no recorded works. If not, the case with no upkeep is the same."""
        return self._assets.wear.has_upkeep

    @property
    def learnt(self) -> int:
        """How many ranked assets wear at rates that a model gave. The others wear at the ruleset's."""
        return int(self._assets.learnt.sum())

    @property
    def outranked_settings(self) -> list[str]:
        """The parameters that were set for the years in a grade, though learnt rates take their place."""
        program = self.ranking.evaluation.method.program
        behind = upstream(program.steps, [stay.key for stay in interface.STAYS.values()])
        return [name for name in program.settings if parameter_key(name) in behind] if self.learnt else []

    @property
    def assumed_grades(self) -> int:
        """How many assets have no recorded grade, and start from one that the ruleset assumed."""
        return int(self._assets.assumed.sum())

    @property
    def unassessed(self) -> int:
        """How many assets the totals miss, because the ranking could not assess them."""
        return int(self.workspace.value(f"SELECT count(*) FROM {self.ranking.table} WHERE status = 'unassessed'"))

    @cached_property
    def query(self) -> str:
        table = self.workspace.fresh("forecast")
        for rows in self._assets.blocks(self.years):
            self._store(table, rows)
        day, revision = sql.literal(self.ranking.evaluation.method.as_of), self.ranking.revision
        return f"SELECT *, {day} AS as_of, {revision} AS revision FROM {table}"

    def _store(self, table: str, rows: slice) -> None:
        (chances, measures), (_, unkept) = self._assets.ahead(rows, self.years)
        values = dict(zip(_CHANCES, chances.transpose(2, 0, 1), strict=True))
        values |= {
            "risk": measures["risk"],
            "expected_failures": measures["failures"],
            "risk_no_upkeep": unkept["risk"],
        }
        asset, year = np.divmod(np.arange(measures["risk"].size), self.years + 1)
        arrays = {"asset": asset + rows.start, "year": year, **{name: v.T.ravel() for name, v in values.items()}}
        into = f"INSERT INTO {table}" if rows.start else f"CREATE TABLE {table} AS"
        figures = ", ".join(f"ahead.{name}" for name in values)
        with registered(self.workspace.connection, arrays) as view:
            self.workspace.run(
                f"{into} SELECT asset_id, year::INTEGER AS year, {figures}, asset_type, route"
                f" FROM {view} ahead JOIN {self._listed} listed ON listed.rowid = asset ORDER BY asset, year"
            )

    @property
    def yearly(self) -> Result:
        """The totals as rows: one for each year of the network, of each route and of each type."""
        groups = {"network": [self.network], ROUTE.name: self.by_route, ASSET_TYPE.name: self.by_type}
        return DerivedRows(self, f"FROM {self.workspace.store(outlook_rows(groups))}")

    @property
    def failures(self) -> list[str]:
        """Which plugins failed, and why. Empty unless the forecast is incomplete."""
        return self.ranking.failures

    @property
    def currencies(self) -> Mapping[str, str]:
        return dict.fromkeys(("risk", "risk_no_upkeep"), self.ranking.currency)


def require_years(years: int) -> None:
    if not isinstance(years, int) or not 1 <= years <= MOST_YEARS:
        raise InputError(f"--years takes a whole number from 1 to {MOST_YEARS}, not {years!r}.")


def forecast_ranking(ranking: Ranking, years: int, progress: Progress = quietly) -> Forecast:
    """Forecast the assets of a ranking for so many years. Closing the forecast closes the ranking."""
    require_years(years)
    evaluation, workspace = ranking.evaluation, ranking.workspace
    program = evaluation.method.program
    if not has_wear(evaluation):
        raise InputError(
            f"The ruleset {program.ruleset.name} does not say how grades wear: it has no rule"
            f" `{interface.WEAR_GRADE.name}`. Forecast with one that does, such as default."
        )
    listed = workspace.create("listed", f'SELECT "row", asset_id, asset_type, route, risk FROM {ranking.table}')
    with workspace.room_for(_BYTES_AN_ASSET * len(ranking)):
        assets = _read_assets(ranking, listed, lambda done: progress(0.6 * done))
    routes, types, cell_of = _cells(workspace, listed)
    tally, order = Tally(len(routes), years), np.argsort(cell_of, kind="stable")
    for rows in assets.blocks(years):
        tally.add(cell_of[order[rows]], *assets.ahead(order[rows], years))
        progress(0.6 + 0.4 * min(rows.stop / (len(order) + 1), 1))
    (network,) = tally.outlooks([""] * len(routes))
    return Forecast(ranking, years, network, tally.outlooks(routes), tally.outlooks(types), assets, listed)


def _read_assets(ranking: Ranking, listed: str, progress: Progress) -> _Assets:
    evaluation, program = ranking.evaluation, ranking.evaluation.method.program
    fetched = ranking.workspace.connection.execute(
        f"""SELECT "row", coalesce(risk::DOUBLE, 'nan') AS risk FROM {listed}"""
    ).fetchnumpy()
    rows, risk = np.asarray(fetched["row"]), np.asarray(fetched["risk"])
    counted = program.defines(interface.EXPECTED_FAILURES)
    failures = program.sql(interface.EXPECTED_FAILURES if counted else interface.ANNUAL_PROBABILITY)
    measures = {"risk": program.sql(interface.RISK), "failures": failures}
    recorded = sql.name(column_key(GRADE.name)) if column_key(GRADE.name) in evaluation.ready else "NULL"
    wanted = {
        "failures": failures,
        "learnt": f"{wear_value(evaluation, interface.UPKEEP['B']) or 'NULL'} IS NOT NULL",
        "ungraded": f"{recorded} IS NULL",
        **wear_expressions(evaluation),
    }

    def read(places: Integers, block: Evaluation) -> dict[str, NDArray[Any]]:
        block = regradable(block, [*wanted.values(), *measures.values()])
        today = numbers(block, wanted)
        flags = {name: today[name] == 1 for name in ("learnt", "ungraded")}
        arrays = {"place": places, "failures today": today["failures"], **flags}
        return arrays | wear_of(today).as_rows() | by_grade(block, measures)

    pile = Pile()
    for arrays in read_blocks(evaluation, rows, MOST_IN_A_BLOCK, read):
        pile.add(arrays)
        progress(len(pile) / (len(rows) or 1))
    found = pile.sorted_by("place")
    wear = Wear.of_rows(found)
    return _Assets(
        wear,
        today={"risk": risk, "failures": np.where(np.isnan(risk), np.nan, found["failures today"])},
        in_grade={name: found[name] for name in measures},
        learnt=found["learnt"] & ~np.isnan(risk),
        assumed=found["ungraded"] & (wear.grade >= 0),
    )


def _cells(workspace: Workspace, listed: str) -> tuple[Sequence[str], Sequence[str], Integers]:
    """The route and the type of each distinct pair of them, and each asset's position among the pairs."""
    words = ", ".join(f"coalesce({name}, '') AS {name}" for name in (ROUTE.name, ASSET_TYPE.name))
    cells = workspace.create("cells", f"SELECT DISTINCT {words} FROM {listed} ORDER BY ALL")
    cell_of = workspace.connection.execute(
        f"SELECT {cells}.rowid AS cell FROM (SELECT rowid AS place, {words} FROM {listed}) NATURAL JOIN {cells}"
        " ORDER BY place"
    ).fetchnumpy()["cell"]
    routes, types = zip(*workspace.rows(f"FROM {cells}") or [("", "")], strict=True)
    return routes, types, np.asarray(cell_of, dtype=np.int64)
