"""What a command has to say, as data: headings, sentences, figures, tables and charts.

A view builds each section once. `console.show` prints it, and the report renders the same section as HTML.
Numbers are already text here, rounded by `formats.wording`, so both show the same figures. No text is markup.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

type Tone = Literal["plain", "note", "hint", "caveat", "alert"]
"""A `note` is small print. A `hint` names an option to type next, and only the terminal shows it.
A `caveat` limits the result, and an `alert` needs action."""

_CURRENCY = r"([A-Z]{3} |[A-Z]{0,2}[^\w\s.,<>+-])?"
_FIGURE = re.compile(rf"[-+<>]?{_CURRENCY}[\d.,]+(e[-+]?\d+)?\s?(bn|[%kMmx])?|-|")


class AssetId(str):
    """A cell that names an asset. In the report it links to the asset's row."""


class Priority(str):
    """A cell that holds a priority, shown in its colour."""


class Strong(str):
    """A cell in bold."""


@dataclass(frozen=True)
class Bar:
    """A cell that is a bar, filled from 0 to 1, with optional words after it."""

    share: float
    label: str = ""


type Cell = str | Bar


@dataclass(frozen=True)
class Sentence:
    """One or more sentences. The report sets text in `backticks` as code."""

    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Figure:
    """A headline number, such as Figure("Funded", "116 assets", "for £15.0M")."""

    label: str
    value: str
    detail: str = ""

    @property
    def line(self) -> str:
        """As the terminal prints it: "Funded: 116 assets for £15.0M"."""
        return f"{self.label}: {self.value} {self.detail}".rstrip()


@dataclass(frozen=True)
class Figures:
    """Headline numbers: a line each in the terminal, and a row of tiles in the report."""

    figures: Sequence[Figure]


@dataclass(frozen=True)
class Table:
    """Rows of cells. Columns of figures are set to the right. A table with no rows is not shown."""

    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    total: int | None = None
    """How many rows there are in all, where `rows` holds only the first."""
    name: str = ""
    """A word by which the report can link to the table, such as "breaches"."""

    @property
    def caption(self) -> str:
        """The title, which says when rows are left out."""
        if self.total is None or self.total <= len(self.rows):
            return self.title
        return f"{self.title}: the first {len(self.rows):,} of {self.total:,}"


@dataclass(frozen=True)
class Series:
    """One line of a chart, or one layer of its stacked bars: a value for each of the chart's `x`."""

    name: str
    values: Sequence[float]
    dashed: bool = False


@dataclass(frozen=True)
class Chart:
    """A chart for the report. The terminal leaves it out, so give its numbers in a table too."""

    title: str
    x_label: str
    y_label: str
    x: Sequence[float]
    series: Sequence[Series]
    kind: Literal["lines", "bars", "grades"] = "lines"
    """`bars` are stacked. `grades` are stacked bars in the colours of grades, with the best series first."""
    marked: tuple[int, str] | None = None
    """A point of the first line to pick out: its position in `x`, and its label."""


@dataclass(frozen=True)
class Section:
    """Blocks under a heading, which may be empty. A section may hold other sections."""

    title: str
    blocks: Sequence[Block]


type Block = Sentence | Figures | Table | Chart | Section


def are_figures(cells: Iterable[Cell]) -> bool:
    """Whether every cell of a column is a number, a sum or a blank."""
    return all(isinstance(cell, str) and not isinstance(cell, AssetId) and _FIGURE.fullmatch(cell) for cell in cells)
