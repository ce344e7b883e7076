"""`calibrate`, from the files to the fit and its back-test, with an account of every row of the log."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Unpack

from geodecide.calibration.backtest import Backtest, backtest, choose_ranking_days
from geodecide.calibration.days import failure_days
from geodecide.calibration.evidence import FittedRows
from geodecide.calibration.fitting import fit_rates
from geodecide.calibration.log import Log, Period, covered_period, read_log, recorded_failures, require_evident_period
from geodecide.calibration.observations import observe, read_assets, read_days, without_idle_models
from geodecide.calibration.results import Fit
from geodecide.calibration.unknowns import Unknowns
from geodecide.calibration.writing import Provenance, write_ruleset
from geodecide.contract.errors import InputError
from geodecide.contract.standard import GRADE
from geodecide.db.workspace import Workspace
from geodecide.engine.evaluation import Progress, quietly
from geodecide.engine.method import Method, compile_method
from geodecide.engine.request import DEFAULT_RULESET, Request, Rulesets
from geodecide.formats.reading.answers import AnswerKeywords, Answers
from geodecide.formats.wording import count
from geodecide.host.registry import Registry, load_plugins
from geodecide.store.database import reading
from geodecide.store.guard import require_safe_output
from geodecide.store.snapshot import Snapshot, assets_on
from geodecide.store.states import stored_states

_MOST_IDS = 3


@dataclass(frozen=True)
class Calibration:
    fit: Fit
    backtest: Backtest | None
    """None if no failure in the later half of the period has an earlier grade."""
    provenance: Provenance
    method: Method
    """The starting ruleset and the models."""
    rows: int
    left_out: Mapping[str, int]
    """How many of the log's rows are not in the fit, by reason."""
    remarks: Sequence[str]
    failures: Sequence[str]
    """Which plugins failed, and why."""
    database: Path
    inputs: Sequence[Path | None]
    """The other files that were read."""

    def write(self, path: str | PathLike[str]) -> None:
        """Write the ruleset, which extends the starting one."""
        require_safe_output(Path(path), self.database, *self.inputs, *self.method.program.ruleset.paths)
        write_ruleset(Path(path), self.fit, self.method, self.provenance)


def calibrate(
    database: str | PathLike[str],
    failures: str | PathLike[str] | None = None,
    start: date | int | str | None = None,
    end: date | int | str | None = None,
    *,
    ruleset: Rulesets = DEFAULT_RULESET,
    where: str | None = None,
    parameters: Mapping[str, object] | None = None,
    as_of: date | str | None = None,
    revision: int | None = None,
    backdate: bool = False,
    progress: Progress = quietly,
    **answers: Unpack[AnswerKeywords],
) -> Calibration:
    """Fit failure rates and factors to the years or dates `start` to `end`, inclusive.

    The failures are those of the log `failures`, which `answers` say how to read, or else those on the record.
    """
    request, log = Request.of(ruleset, where, parameters, as_of, revision), Path(failures) if failures else None
    years = start, end
    return calibrate_network(
        Path(database), load_plugins(), request, log, Answers(**answers), years, backdate, progress
    )


def calibrate_network(
    database: Path,
    registry: Registry,
    request: Request,
    log_path: Path | None,
    answers: Answers,
    years: tuple[date | int | str | None, date | int | str | None],
    backdate: bool,
    progress: Progress,
) -> Calibration:
    """As `calibrate`, with its arguments checked."""
    with Workspace() as workspace:
        given_log = read_log(workspace, log_path, answers) if log_path else None
        with reading(workspace, database):
            snapshot = assets_on(workspace, database, registry.columns.values(), request.as_of, request.revision)
            method = compile_method(registry, request, snapshot.columns, stored_states(workspace, snapshot.revision))
            method, unknowns = without_idle_models(method), Unknowns.of(method.program)
            log = given_log or recorded_failures(workspace, snapshot, database)
            period = covered_period(workspace, log, *years, request.as_of)
            if years == (None, None):
                require_evident_period(workspace, snapshot, log, period)
            assets = read_assets(workspace, snapshot)
            if not (snapshot.stored_as(GRADE) and workspace.exists(f"FROM {assets}")):
                raise InputError(_no_grades(database, None))
            rankings = choose_ranking_days(period)
            known = read_days(workspace, snapshot, method, assets, log, period, rankings)
            remarks = [*log.remarks, *_unrecorded(workspace, snapshot, log, assets, period)]
        progress(0.3)
        observations = observe(workspace, method, known, backdate=backdate)
        progress(0.6)
        rows = FittedRows.of(observations, unknowns)
        if not rows.types():
            raise InputError(_no_grades(database, request.where))
        left_out = {why: number for why, number in _left_out(workspace, log, assets, period, rows) if number}
        if not rows.count_failures(rows.rows):
            raise InputError(_nothing_to_fit(log.path, period, left_out))
        fit = fit_rates(rows)
        progress(0.85)
        tested = backtest(observations, rows, period, rankings)
    if log.is_record and None in years:
        remarks.append(
            f"The record is taken to cover {period}. If it covers earlier or later years that had no failure, give"
            " --from and --to, or the rates are too high."
        )
    if observations.flag_ignored:
        remarks.append("failed_before is ignored: it was set on nearly every asset that failed, as if with hindsight.")
    provenance = Provenance(log.name, period, request.where, backdate, snapshot.synthetic)
    inputs = [log_path, Path(answers.map) if answers.map else None]
    crashes = observations.evaluation.failures
    return Calibration(fit, tested, provenance, method, log.rows, left_out, remarks, crashes, database, inputs)


def _no_grades(database: Path, where: str | None) -> str:
    among = " that meets the --where condition" if where else ""
    return f"No asset of {database}{among} has a grade, so there are no rates by grade to fit."


def _unrecorded(workspace: Workspace, snapshot: Snapshot, log: Log, assets: str, period: Period) -> Iterator[str]:
    """A remark on the log's failures that a ranking will not know of."""
    recorded = f"SELECT asset_id, day - 1 AS eve FROM ({snapshot.events('failures')})"
    logged = f"({failure_days(log.table, period)}) SEMI JOIN {assets} USING (asset_id)"
    if number := workspace.value(f"SELECT count(*) FROM {logged} ANTI JOIN ({recorded}) USING (asset_id, eve)"):
        yield (
            f"The record lacks {count(number, 'failure')} of the log. Import it, so that the ranking counts them as"
            " past failures, as the fit did."
        )


def _left_out(
    workspace: Workspace, log: Log, assets: str, period: Period, rows: FittedRows
) -> Iterator[tuple[str, int]]:
    """Each reason for which rows of the log are not in the fit, with their number."""
    inside = f"({failure_days(log.table, period)})"
    distinct, in_period = (workspace.value(f"SELECT count(*) FROM {table}") for table in (log.table, inside))
    strangers, ids = workspace.rows(
        f"SELECT count(*), list(DISTINCT asset_id ORDER BY asset_id)[:{_MOST_IDS}] FROM {inside}"
        f" ANTI JOIN {assets} USING (asset_id)"
    )[0]
    examples = ", ".join(f"'{asset_id[:40]}'" for asset_id in ids or [])
    in_service, chosen, fitted = map(rows.count_failures, ("TRUE", "is_chosen", rows.rows))
    yield "repeating an asset and a day", log.rows - distinct
    yield f"outside {period}", distinct - in_period
    yield f"with ids that are not in the database, such as {examples}", strangers
    yield "of assets that were retired or not yet built", in_period - strangers - in_service
    yield "of assets outside --where", in_service - chosen
    yield "of assets with no grade", chosen - fitted


def _nothing_to_fit(path: Path, period: Period, left_out: Mapping[str, int]) -> str:
    if not left_out:
        return (
            f"{path} lists no failures, and no rate can be fitted to none. Keep the placeholders, or give a"
            " log of more years."
        )
    reasons = "; ".join(f"{rows:,} {why}" for why, rows in left_out.items())
    return (
        f"{path} has no failure of a graded asset from {period}. Of its rows: {reasons}. Check the ids,"
        " --from and --to."
    )
