"""When each asset is inspected or investigated, and what that takes from each year's budget."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from geodecide.db import sql
from geodecide.engine.evaluation import Evaluation
from geodecide.planning.arrays import Flags, Floats, Indices, exact_sum
from geodecide.planning.knapsack.greedy import first_fit
from geodecide.planning.knapsack.problem import ROUNDING
from geodecide.planning.listing import Listing
from geodecide.planning.scheduling.problem import jobs_in
from geodecide.rules import interface

_DAYS_A_YEAR = 365.25
_SHORTEST_INTERVAL = 1 / 365


class Visits(NamedTuple):
    """The inspections and investigations that one year pays for. Each array has a value for each."""

    asset: Indices
    is_investigation: Flags
    number: Indices
    """How many the asset has in that year."""
    cost: Floats
    unpaid: int
    """How many more were due, and have to wait for money."""

    @property
    def spent(self) -> float:
        return exact_sum(self.cost)


class NewIntervals(NamedTuple):
    """Changes to the years between an asset's inspections, in order of the year from which each holds."""

    asset: Indices
    year: Indices
    interval: Floats

    def only(self, changes: Flags | Indices) -> NewIntervals:
        return NewIntervals._make(column[changes] for column in self)


@dataclass(frozen=True)
class Inspections:
    """What is owed to each asset: the ranked ones in order, and then those that could not be assessed."""

    row: Indices
    first_due: Floats
    """Years from today."""
    interval: Floats
    """Today's years between inspections. Infinite where the ruleset gives none."""
    price: Floats
    investigation_price: Floats
    later: NewIntervals
    interval_after: Floats
    """(offers,): the interval just after a job that changes the grade, and NaN after any other."""

    @classmethod
    def of(cls, listing: Listing, values: Mapping[str, Floats], worn: NewIntervals, interval_after: Floats) -> Self:
        """From the `values` of `inspection_expressions` for each listed asset. If they are absent, nothing is owed.

        Wear never makes an interval longer than today's.
        """
        if "days" not in values:
            nobody, nothing = np.empty(0, np.intp), np.empty(0)
            return cls(nobody, nothing, nothing, nothing, nothing, worn.only(nobody), nothing)
        names = ("days", "interval", "inspection", "investigation")
        days, interval, price, investigation = (values[name][~listing.is_advice] for name in names)
        interval, worn = _sound(interval), worn.only(~np.isnan(worn.interval))
        return cls(
            listing.row[~listing.is_advice],
            np.where(price > 0, np.nan_to_num(days) / _DAYS_A_YEAR, np.inf),
            interval,
            np.where(price > 0, price, 0),
            np.nan_to_num(investigation),
            worn._replace(interval=np.minimum(_sound(worn.interval), interval[worn.asset])),
            interval_after,
        )

    def after_works(self, choice: Indices) -> Self:
        """The same once the chosen jobs have changed the grades. Each keeps the interval that its job leaves."""
        if not len(self.row):
            return self
        asset, year = jobs_in(choice)
        interval = self.interval_after[choice[asset, year]]
        treated = NewIntervals(asset, year, _sound(interval)).only(interval > 0)
        first_year = np.full(len(self.row), choice.shape[1])
        np.minimum.at(first_year, treated.asset, treated.year)
        worn = self.later.only(self.later.year < first_year[self.later.asset])
        later = NewIntervals._make(map(np.concatenate, zip(worn, treated, strict=True)))
        return replace(self, later=later.only(np.argsort(later.year, kind="stable")))

    def spending(self, room: Floats) -> Floats:
        """What `schedule` spends in each year."""
        return np.array([visits.spent for visits in self.schedule(room)])

    def schedule(self, room: Floats) -> Iterator[Visits]:
        """Pay for what is due, in rank order and inspections first, as far as each year's `room` goes."""
        interval, last = self.interval.copy(), np.full(len(self.row), np.nan)
        due, to_investigate = self.first_due.copy(), np.flatnonzero(self.investigation_price > 0)
        for year, money in enumerate(room):
            changes = slice(*np.searchsorted(self.later.year, [year, year + 1]))
            changed = self.later.asset[changes]
            interval[changed] = self.later.interval[changes]
            due[changed] = np.where(np.isnan(last[changed]), due[changed], last[changed] + interval[changed])
            assets = np.flatnonzero(due < year + 1)
            first, apart = np.maximum(due[assets], year), interval[assets]
            number = np.maximum(np.ceil((year + 1 - first) / apart), 1).astype(np.intp)
            cost = np.append(number * self.price[assets], self.investigation_price[to_investigate])
            margin = 0.0 if (cost == np.floor(cost)).all() else ROUNDING * money
            fits = first_fit(cost, np.zeros(len(cost), np.intp), max(money - margin, 0), np.array([np.inf]))
            paid, investigated = np.flatnonzero(fits[: len(assets)]), fits[len(assets) :]
            seen, number, apart = assets[paid], number[paid], apart[paid]
            last[seen] = first[paid] + (number - 1) * np.where(number > 1, apart, 0)
            due[seen] = last[seen] + apart
            visited, to_investigate = np.append(seen, to_investigate[investigated]), to_investigate[~investigated]
            number = np.append(number, np.ones(len(visited) - len(seen), np.intp))
            yield Visits(visited, np.arange(len(visited)) >= len(seen), number, cost[fits], len(cost) - len(visited))


def inspection_expressions(evaluation: Evaluation) -> dict[str, str]:
    """SQL for the numbers that `Inspections.of` takes, by name. There are none if the ruleset prices no check."""
    program = evaluation.method.program
    prices = {"inspection": interface.INSPECTION_PRICE, "investigation": interface.INVESTIGATION_PRICE}
    if not any(map(program.defines, prices.values())):
        return {}
    return {
        "days": f"{program.sql(interface.INSPECTION_DUE)} - {sql.literal(evaluation.method.as_of)}",
        "interval": program.sql(interface.INSPECTION_INTERVAL),
        **{name: program.sql(price) for name, price in prices.items()},
    }


def _sound(intervals: Floats) -> Floats:
    return np.where(intervals > 0, np.maximum(intervals, _SHORTEST_INTERVAL), np.inf)
