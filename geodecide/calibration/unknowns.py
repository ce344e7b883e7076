"""The values that a calibration fits: where they start, what bounds them, and how they enter a ruleset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from geodecide.calibration.estimation import Numbers, Priors, Values
from geodecide.calibration.results import as_written
from geodecide.contract.errors import InputError
from geodecide.contract.standard import ASSET_TYPE
from geodecide.db import sql
from geodecide.db.keys import column_key
from geodecide.db.steps import Step
from geodecide.rules import interface
from geodecide.rules.interface import Declared
from geodecide.rules.program import Program

TYPE_SQL = f"coalesce({sql.name(column_key(ASSET_TYPE.name))}, '')"

_NEEDED = (
    interface.EXPECTED_FAILURES,
    interface.COUNTED_GRADE,
    interface.LOADING_RATE,
    interface.DESIGN_LOADING_RATE,
    *interface.GRADE_RATES.values(),
    *interface.RATE_PARAMETERS.values(),
)
_FACTOR_SD = 0.7
"""For a factor with no range: it may well be out by a factor of two."""


@dataclass(frozen=True)
class Unknowns:
    program: Program
    rates: Numbers
    """Each grade's starting rate."""
    factors: Mapping[Declared, float]
    """The starting value of each factor that is to be fitted."""

    @classmethod
    def of(cls, program: Program) -> Unknowns:
        """Refuses a ruleset that has no place for fitted rates."""
        if not all(map(program.defines, _NEEDED)):
            raise InputError(
                f"The ruleset {program.ruleset.name} has no failure rates by grade to replace. Give"
                " --ruleset one that extends default."
            )
        rates = [_number(program, rate) for rate in interface.RATE_PARAMETERS.values()]
        if min(rates) <= 0:
            names = ", ".join(rate.name for rate in interface.RATE_PARAMETERS.values())
            raise InputError(f"The fit starts from {names}, so each must be a number above 0.")
        free = (factor for factor in interface.FITTED_FACTORS if factor.name not in program.settings)
        return cls(program, np.array(rates), {f: value for f in free if (value := _number(program, f)) > 0})

    @property
    def loading(self) -> float:
        return _number(self.program, interface.DESIGN_LOADING_RATE)

    @property
    def priors(self) -> Priors:
        """A factor's stated range is taken as one standard deviation each way."""
        ranges = (self.program.ruleset.parameters[factor.name].range for factor in self.factors)
        sds = [np.log(ends[1] / ends[0]) / 2 if ends and 0 < ends[0] < ends[1] else _FACTOR_SD for ends in ranges]
        axes = dict(zip(self.factors, np.eye(len(self.factors)), strict=True))
        none = np.zeros(len(self.factors))
        rows = [(axes[f], np.log(low / start)) for f, start in self.factors.items() if (low := self._limits(f)[0]) > 0]
        # Failed drainage is never better than poor.
        poor, failed = interface.POOR_DRAINAGE_FACTOR, interface.FAILED_DRAINAGE_FACTOR
        if min(values := [_number(self.program, factor) for factor in (poor, failed)]) > 0:
            rows.append((axes.get(failed, none) - axes.get(poor, none), np.log(values[0] / values[1])))
        bounds = np.array([bound for bound, _ in rows]).reshape(len(rows), len(self.factors))
        return Priors(np.log(self.rates), np.array(sds), bounds, np.array([floor for _, floor in rows]))

    def rates_at(self, logs: Numbers) -> list[list[float]]:
        """The rates by type and grade, as they would be written, from their logarithms in `Values`."""
        return [[as_written(min(rate, 1)) for rate in row] for row in self.rates * np.exp(logs)]

    def loadings_at(self, levels: Numbers) -> list[float]:
        """The rate of the design loading for each type. It keeps its weight against the grades' rates."""
        return [as_written(min(self.loading * scale, 1)) for scale in np.exp(levels)]

    def factors_at(self, logs: Numbers) -> dict[Declared, float]:
        return {
            factor: as_written(np.clip(start * np.exp(log), *self._limits(factor)))
            for (factor, start), log in zip(self.factors.items(), logs, strict=True)
        }

    def steps(self, types: Sequence[str], values: Values) -> dict[str, Step]:
        """What a ruleset with these values would do, as replacements for the steps of the starting one."""

        def by_type(numbers: Sequence[float], otherwise: str) -> Step:
            arms = (
                f"WHEN {sql.literal(name)} THEN {sql.literal(to)}" for name, to in zip(types, numbers, strict=False)
            )
            return Step(f"CASE {TYPE_SQL} {' '.join(arms)} ELSE {otherwise} END")

        by_grade = zip(interface.GRADE_RATES.values(), zip(*self.rates_at(values.rates), strict=True), strict=True)
        loading = interface.LOADING_RATE.key
        return {
            **{rule.key: by_type(rates, sql.literal(rates[-1])) for rule, rates in by_grade},
            **{factor.key: Step(sql.literal(value)) for factor, value in self.factors_at(values.factors).items()},
            loading: by_type(self.loadings_at(values.level), self.program.steps[loading].sql),
        }

    def _limits(self, factor: Declared) -> tuple[float, float]:
        return self.program.ruleset.parameters[factor.name].limits or (0, np.inf)


def _number(program: Program, parameter: Declared) -> float:
    """A parameter's value, or 0 if the ruleset has no such number."""
    value = program.constant(parameter)
    return value if isinstance(value, float) else 0.0
