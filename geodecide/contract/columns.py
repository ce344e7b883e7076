"""The declaration of one column: validation, import, `check` and the reference docs all read it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from numpy.typing import NDArray

type Kind = Literal["number", "boolean", "date", "category", "text"]

type Array = NDArray[Any]

type Batch = Mapping[str, Array]
"""Columns of equal length, by name.

Every kind but text is float64, with NaN for a missing value: a boolean is 0 or 1, a date is days since
1970, and a category is its position in `choices` (-1 for a value that is not among them). Text is an
object array of str and None.
"""


@dataclass(frozen=True)
class Column:
    """A value that an asset may have. As a model's input it is required unless made `optional`."""

    name: str
    description: str = ""
    kind: Kind = "number"
    unit: str = ""
    minimum: float = -math.inf
    maximum: float = math.inf
    choices: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    synonyms: tuple[tuple[str, str], ...] = ()
    """Other words for a choice or a number, as (word, value). An empty value means "not known"."""
    required: bool = True
    default: float | str | None = None
    """What the host puts in for a missing value, and reports as assumed."""
    example: float | str | None = None
    """For a column from which a ruleset may assume a model's inputs: `check` tries this value, to see if it does."""
    hints: tuple[str, ...] = ()
    """Headers that often mean this column, but not always. `import` offers them, where it takes an alias unasked."""
    zero_is_unknown: bool = False
    """For a size that cannot be 0, which registers write where it was not measured."""
    is_slope: bool = False
    """For an angle that may also be written as a gradient, such as 1V:2H or 50%."""

    def within(self, minimum: float, maximum: float) -> Column:
        """The same column, for a model that holds over a narrower range. Assets outside it are skipped."""
        return replace(self, minimum=minimum, maximum=maximum)

    def optional(self, default: float | str | None = None) -> Column:
        """The same column, for a model that can do without it: it gets `default`, or else NaN."""
        return replace(self, required=False, default=default)

    def code(self, choice: str) -> int:
        """The number that stands for one of a category's choices in a batch."""
        return self.choices.index(choice)

    @property
    def valid(self) -> str:
        """The values that are allowed, in words."""
        if self.kind == "category":
            return ", ".join(self.choices)
        if self.kind != "number":
            return {"boolean": "yes or no", "date": "a date", "text": "text"}[self.kind]
        low, high = math.isfinite(self.minimum), math.isfinite(self.maximum)
        if low and high:
            words = f"{self.minimum:.10g} to {self.maximum:.10g}"
        elif low or high:
            words = f"{self.minimum:g} or more" if low else f"{self.maximum:g} or less"
        else:
            return f"a number of {self.unit}" if self.unit else "a number"
        return f"{words} {self.unit}".strip()
