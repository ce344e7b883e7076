"""Sections as HTML. This is the report's twin of `console.show`. Every piece of text is escaped here."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape
from itertools import groupby, pairwise
from urllib.parse import urlencode

from markupsafe import Markup

from geodecide.formats.writing.priorities import TONES
from geodecide.views.html.charts import chart_html
from geodecide.views.sections import (
    AssetId,
    Bar,
    Block,
    Cell,
    Chart,
    Figures,
    Priority,
    Section,
    Sentence,
    Strong,
    Table,
    are_figures,
)

_FOLDED_AFTER = 12  # rows, which static/page.css also knows
_LONGEST_CELL = 300
_LONGEST_LARGE_FIGURE = 9  # characters
# By a table's name: the selection under which the list holds all of its rows.
_SELECTIONS = {"funded": "show=funded", "breaches": "show=breach"}
# Thousands of explanations have most of their words in common. A cell's type decides how it is shown.
_remembered = lru_cache(maxsize=4096, typed=True)


def html(blocks: Sequence[Block]) -> Markup:
    """The blocks of one of the page's own sections."""
    return Markup("\n".join(html_lines(blocks, level=3)))


def html_lines(blocks: Sequence[Block], level: int) -> Iterator[str]:
    """Lines of HTML, with headings from this level down. Charts and tables that come together share a row."""
    for are_exhibits, run in groupby(blocks, lambda block: isinstance(block, Chart | Table)):
        if not are_exhibits:
            yield from (line for block in run for line in _block(block, level))
            continue
        yield '<div class="exhibits">'
        for before, block in pairwise([Section("", []), *run]):
            if isinstance(before, Table) and isinstance(block, Chart):  # a chart goes beside the table that follows it
                yield '</div><div class="exhibits">'
            yield from _block(block, level)
        yield "</div>"


def _block(block: Block, level: int) -> Iterator[str]:
    match block:
        case Section():
            yield f'<div class="part">{_heading(block.title, level)}'
            yield from html_lines(block.blocks, level + 1)
            yield "</div>"
        case Sentence() if block.tone != "hint":
            yield _paragraph(block.text, block.tone)
        case Figures():
            is_wordy = any(len(figure.value) > _LONGEST_LARGE_FIGURE for figure in block.figures)
            yield f'<dl class="figures{" wordy" if is_wordy else ""}">'
            for figure in block.figures:
                value = f"<strong>{escape(figure.value)}</strong> <span>{escape(figure.detail)}</span>"
                yield f'<div class="figure"><dt>{escape(figure.label)}</dt><dd>{value}</dd></div>'
            yield "</dl>"
        case Table() if block.rows:
            yield from _table(block, level)
        case Chart():
            yield chart_html(block, _heading(block.title, level))


@_remembered
def _paragraph(text: str, tone: str) -> str:
    words = re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))
    return f'<p class="{tone}">{words}</p>' if tone != "plain" else f"<p>{words}</p>"


@_remembered
def _heading(title: str, level: int) -> str:
    return f"<h{min(level, 6)}>{escape(title)}</h{min(level, 6)}>" if title else ""


def _table(table: Table, level: int) -> Iterator[str]:
    sides = [' class="n"' if are_figures(column) else "" for column in zip(*table.rows, strict=True)]
    headers = "".join(map(_header, table.headers, sides, strict=False))
    is_long = len(table.rows) > _FOLDED_AFTER + 3 and level < 5
    name = f' id="table-{escape(table.name)}"' if table.name else ""
    yield f'<div class="table{" folded" if is_long else ""}"{name}>{_heading(table.caption, level)}'
    yield f'<div class="scroll"><table class="plain"><thead><tr>{headers}</tr></thead><tbody>'
    for row in table.rows:
        yield f"<tr>{''.join(map(_td, row, table.headers, sides, strict=False))}</tr>"
    yield "</tbody></table></div>"
    controls = []
    if is_long:
        which = "the first" if (table.total or 0) > len(table.rows) else "all"
        controls.append(f'<button type="button" class="link unfold">Show {which} {len(table.rows):,} rows</button>')
    if table.name in _SELECTIONS:
        controls.append(f'<a href="#list" data-select="{_SELECTIONS[table.name]}">All of them, in the list</a>')
    yield f'<p class="live controls">{" ".join(controls)}</p></div>' if controls else "</div>"


@_remembered
def _header(header: str, side: str) -> str:
    words = "Rank" if header == "#" else header[:1].upper() + header[1:]
    return f'<th scope="col"{side}>{escape(words)}</th>'


@_remembered
def _td(cell: Cell, header: str, side: str) -> str:
    return f"<td{side}>{_cell(cell, header)}</td>"


def _cell(cell: Cell, header: str) -> str:
    if isinstance(cell, Bar):
        bar = f'<rect width="{100 * min(max(cell.share, 0), 1):.1f}%" height="100%"/>'
        return f'<svg class="bar" aria-hidden="true">{bar}</svg> {escape(cell.label)}'
    text = escape(cell if len(cell) <= _LONGEST_CELL else f"{cell[: _LONGEST_CELL - 1]}…").replace("\n", "<br>")
    if isinstance(cell, AssetId) and len(cell) <= _LONGEST_CELL:
        return f'<a href="#list" data-select="{urlencode({"asset": cell})}">{text}</a>'
    if header == "scheme" and cell != "-":
        return f'<a href="#list" data-select="{urlencode({"scheme": cell})}">{text}</a>'
    if isinstance(cell, Priority) and cell in TONES:
        return f'<b class="priority {cell}">{text}</b>'
    return f"<b>{text}</b>" if isinstance(cell, Strong | Priority) else text
