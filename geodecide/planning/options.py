"""What a plan is asked for, checked before any work is done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

from geodecide.contract.errors import InputError
from geodecide.planning.amounts import parse_budget, parse_rate

MAX_YEARS = 30
_BYTES_AN_ASSET, _BYTES_AN_ASSET_YEAR = 350, 60

type Amount = str | float
type Amounts = Mapping[str, Amount] | None


class PlanArguments(TypedDict, total=False):
    """The keyword arguments of `make_plan`, besides the budget."""

    years: int | None
    hold_risk: bool
    caps: Amounts
    floors: Amounts
    discount_rate: Amount | None
    pay_inspections: bool | None
    scheme_loss: Amount | None


@dataclass(frozen=True)
class PlanOptions:
    budgets: tuple[float, ...]
    """One for each year. Empty where the budget that holds risk is to be found."""
    years: int
    caps: Mapping[str, Amount] = field(default_factory=dict)
    floors: Mapping[str, Amount] = field(default_factory=dict)
    discount_rate: float | None = None
    """None takes the ruleset's."""
    pay_inspections: bool = False
    scheme_loss: float | None = None
    """None takes the default, which depends on the size of the programme."""

    @classmethod
    def of(
        cls,
        budget: Amount | Sequence[Amount] | None = None,
        *,
        years: int | None = None,
        hold_risk: bool = False,
        caps: Amounts = None,
        floors: Amounts = None,
        discount_rate: Amount | None = None,
        pay_inspections: bool | None = None,
        scheme_loss: Amount | None = None,
    ) -> PlanOptions:
        """From options as a user gives them. The last of several budgets stands for the years that are left."""
        given = (
            [] if budget is None else [budget] if isinstance(budget, str) or not hasattr(budget, "__len__") else budget
        )
        budgets = [parse_budget(each) for each in given]  # type: ignore[union-attr]
        if hold_risk and budgets:
            raise InputError("--hold-risk finds the budget. Give it or --budget, not both.")
        if hold_risk and years is None:
            raise InputError("--hold-risk needs --years: for how long is the risk to be held?")
        if not (hold_risk or budgets):
            raise InputError("A plan needs --budget, such as --budget 2.5m; or --years with --hold-risk.")
        years = len(budgets) if years is None else years
        if years not in range(1, MAX_YEARS + 1):
            raise InputError(f"--years takes a whole number from 1 to {MAX_YEARS}, not {years!r}.")
        if len(budgets) > years:
            raise InputError(f"--budget is given {len(budgets)} times, but --years is {years}. Give one for each year.")
        return cls(
            (*budgets, *budgets[-1:] * (int(years) - len(budgets))),
            int(years),
            dict(caps or {}),
            dict(floors or {}),
            None if discount_rate is None else parse_rate(discount_rate, "--discount-rate"),
            years > 1 if pay_inspections is None else pay_inspections,
            None if scheme_loss is None else parse_rate(scheme_loss, "--scheme-loss"),
        )

    @property
    def hold_risk(self) -> bool:
        return not self.budgets

    def memory(self, assets: int) -> int:
        """Roughly how many bytes the plan's arrays take at their most."""
        return assets * (_BYTES_AN_ASSET + _BYTES_AN_ASSET_YEAR * self.years)

    @property
    def words(self) -> list[str]:
        """The same as options of `geodecide plan`."""
        budgets = list(self.budgets)
        while budgets[-2:-1] == budgets[-1:] != []:
            budgets.pop()
        pairs = [
            *(("--budget", f"{budget:.15g}") for budget in budgets),
            *([("--years", str(self.years))] if self.years > 1 or self.hold_risk else []),
            *(("--cap", f"{route}={amount}") for route, amount in self.caps.items()),
            *(("--floor", f"{route}={amount}") for route, amount in self.floors.items()),
            *([] if self.discount_rate is None else [("--discount-rate", f"{self.discount_rate:.15g}")]),
            *([] if self.scheme_loss is None else [("--scheme-loss", f"{self.scheme_loss:.15g}")]),
        ]
        words = [word for pair in pairs for word in pair] + ["--hold-risk"] * self.hold_risk
        if self.pay_inspections != (self.years > 1):
            words.append("--pay-inspections" if self.pay_inspections else "--no-pay-inspections")
        return words
