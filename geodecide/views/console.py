"""Printing. Results go to stdout, progress and warnings to stderr, and text is never read as markup."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from geodecide.views import sections
from geodecide.views.sections import Block, Section, Tone, are_figures

type Cell = str | Text

_NARROWEST = 11  # characters, with padding, for a column that wraps
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_BAR_WIDTH = 24
# While `lines_needed` runs, this console takes the place of stdout.
_MEASURING = ContextVar[Console | None]("measuring", default=None)
_TONE_STYLES: dict[Tone, str] = {"plain": "", "note": "", "hint": "", "caveat": "yellow", "alert": "bold red"}
_PRIORITY_STYLES = {
    "P1": "bold white on red",
    "P2": "bold black on dark_orange",
    "P3": "black on yellow",
    "P4": "cyan",
}


def plain(text: Cell, style: str = "") -> Text:
    """Text as it is, less the control characters that would drive a terminal."""
    return text if isinstance(text, Text) else Text(_CONTROL.sub("\ufffd", text), style=style)


def _stdout() -> Console:
    return _MEASURING.get() or Console()


def say(text: Cell = "", style: str = "", wrap: bool = True) -> None:
    """Print a result."""
    _stdout().print(plain(text, style), soft_wrap=not wrap)


def heading(text: str) -> None:
    """Print a bold line, after a blank one."""
    say()
    say(text, "bold")


def warn(text: str, style: str = "yellow") -> None:
    """Print to stderr, unwrapped so that a path or an option can be copied whole."""
    Console(stderr=True).print(plain(text, style), soft_wrap=True)


def table(headers: Sequence[str], rows: Iterable[Sequence[Cell | sections.Bar]], title: str = "") -> None:
    """Print a table. A column of figures is set to the right, and no cell is cut short."""
    given = list(rows)
    cells = [[cell if isinstance(cell, Text) else _styled(cell) for cell in row] for row in given]
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    console = _stdout()
    room = console.width - _NARROWEST * len(headers)
    for index, header in enumerate(headers):
        texts = [row[index].plain for row in cells]
        figures = are_figures(texts) and not any(isinstance(row[index], sections.AssetId) for row in given)
        # A column of single words, such as ids or names, stays whole while the others have room to wrap.
        extra = max(map(cell_len, [header, *texts])) + 2 - _NARROWEST
        whole = extra <= room and not any(" " in text for text in texts)
        room -= extra if whole else 0
        grid.add_column(plain(header), justify="right" if figures else "left", overflow="fold", no_wrap=whole)
    for row in cells:
        grid.add_row(*row)
    if title:
        heading(title)
    console.print(grid)


def show(*blocks: Block) -> None:
    """Print sections, or blocks of one, to stdout. A chart is left out: it is for the report and for files."""
    for block in blocks:
        match block:
            case Section():
                if block.title:
                    heading(block.title)
                show(*block.blocks)
            case sections.Sentence():
                say(block.text, _TONE_STYLES[block.tone])
            case sections.Figures():
                for figure in block.figures:
                    say(figure.line)
            case sections.Table() if block.rows:
                table(block.headers, block.rows, block.caption)


def lines_needed(*blocks: Block, width: int = 80) -> int:
    """How many lines `show` would print in a terminal of this width."""
    printed = io.StringIO()
    token = _MEASURING.set(Console(file=printed, width=width))
    try:
        show(*blocks)
    finally:
        _MEASURING.reset(token)
    return printed.getvalue().count("\n")


def show_on_stderr(*blocks: Block) -> None:
    """Print only the sentences and figures, to stderr: for a run whose stdout holds data."""
    for block in blocks:
        match block:
            case Section():
                show_on_stderr(*block.blocks)
            case sections.Sentence():
                warn(block.text, _TONE_STYLES[block.tone])
            case sections.Figures():
                for figure in block.figures:
                    warn(figure.line, "")


def priority(name: str | None) -> Text:
    """A priority in its colour."""
    return plain(name or "-", _PRIORITY_STYLES.get(name or "", "bold"))


def _styled(cell: sections.Cell) -> Text:
    match cell:
        case sections.Priority():
            return priority(cell)
        case sections.AssetId() | sections.Strong():
            return plain(cell, "bold")
        case sections.Bar():
            return plain(f"{'#' * round(_BAR_WIDTH * cell.share)} {cell.label}".strip())
    return plain(cell)


@contextmanager
def progress(description: str, total: float | None = 1.0) -> Iterator[Callable[[float], None]]:
    """A progress bar on stderr, where that is a terminal. Yields a function that sets how much is done."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda done: None
        return
    from rich.progress import Progress

    with Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description.replace("[", "\\["), total=total)
        yield lambda done: bar.update(task, completed=done)
