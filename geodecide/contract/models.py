"""The declaration of a model: what it needs, what it gives, and the function between the two."""

from __future__ import annotations  # or `inspect.signature` would look for names that only type checkers import

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from geodecide.contract.columns import Batch, Column

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.random import Generator
    from numpy.typing import NDArray

type Role = Literal["annual_probability", "conditional_probability", "factor_of_safety", "mode", "concern", "note"]
PROBABILITIES_OF_FAILURE: tuple[Role, ...] = ("annual_probability", "conditional_probability")
Loading = Literal["wet_weather", "earthquake"]


@dataclass(frozen=True)
class Output(Column):
    """A column that a model gives, coded as in a batch. NaN or None is "no answer for this asset".

    A role lets every ruleset use the output without naming it:

    - `annual_probability` is the chance of failure in a year.
    - `conditional_probability` is the chance of failure if the `loading` comes.
    - `factor_of_safety` is resistance over load, under the `loading`.
    - `mode` is a category or text that says how it would fail under the `loading`, such as "circular slip".
    - `concern` is a second opinion from 0 to 1, which may raise concern and never allays it.
    - `note` is a boolean that puts its description in the notes of the assets where it is 1, and is not exported.

    A value outside the declared range counts as a crash.
    """

    role: Role | None = None
    loading: Loading = "wet_weather"
    exported: bool = True
    """Whether it is a column of the ranking. Rules can read it either way."""


@dataclass(frozen=True)
class State:
    """What training produced, as it is stored in the database: JSON and plain arrays, never code."""

    facts: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class Model:
    """One way of assessing assets. Making the declaration must be cheap: give heavy code through `lazy`."""

    name: str
    description: str
    source: str
    asset_types: tuple[str, ...] | None
    """None is any type."""
    inputs: tuple[Column, ...]
    outputs: tuple[Output, ...]
    assess: Callable[[Batch], Batch] | None = None
    """From inputs to outputs, row for row. It gets only assets of its types whose required inputs are
    known and whose inputs are all in range. None until the model is trained."""
    least_inputs: int = 1
    """An asset with fewer known inputs than this is not assessed."""
    recorded_only: bool = False
    """Take the register's values, and not a ruleset's assumptions: for a model that learnt from its gaps."""
    bind: Callable[[str, State], Model] | None = None
    """From a stored state and its key to the trained model, which has the same name and output names.
    Where the database holds states for this name, their models run in place of this declaration."""
    explain: Callable[[Batch], Sequence[str]] | None = None
    """Plain sentences about a batch of one asset."""
    summary: Callable[[Mapping[str, Any]], str] | None = None
    """One or two sentences for a manager, from one asset's outputs by name: a category as its word, and None for
    no answer. It computes nothing, since a report asks it of many assets."""
    plot: Callable[[Batch], Figure] | None = None
    """A drawing of a batch of one asset."""
    sample: Callable[[Generator, str, NDArray[Any]], Mapping[str, NDArray[Any]]] | None = None
    """Synthetic columns for the demo, as a register would hold them (numbers, or str and None), given an
    asset type and each asset's frailty, uniform from 0 (sound) to 1. Empty for a type of no interest."""
    quick_train: Callable[[Path], None] | None = None
    """Train on the demo database in a few seconds, silently, and store the state."""
    relabel: Callable[[Sequence[str]], Model] | None = None
    """From a ruleset's labels for the five grades to the same model, whose words and drawings use them."""


def lazy(reference: str) -> Callable[..., Any]:
    """The function `package.module:name`, imported when it is first called."""
    return lambda *arguments: resolve_name(reference)(*arguments)
