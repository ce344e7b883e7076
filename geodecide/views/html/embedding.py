"""What goes into the file, which has a limit whatever the size of the network.

Whatever the figures, the matrix, the map and the filters count goes in for every asset. Explanations and lines
each have a share of the room, and words take what is left, from the top of the list down.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from geodecide.contract.standard import CHAINAGE_START
from geodecide.engine.evaluation import Progress
from geodecide.engine.ranking import Ranking
from geodecide.reporting import basemap
from geodecide.reporting.entries import FILTERED_BY, Detail, Entries, estimated_entries, make_entries
from geodecide.reporting.matrix import Matrix
from geodecide.reporting.outlines import outlines
from geodecide.reporting.rows import ReportRows
from geodecide.reporting.second_thread import SecondThread
from geodecide.views.explanation import explanation_sections
from geodecide.views.html import packing
from geodecide.views.html.packing import Packed, PackedTable, size
from geodecide.views.html.sections import html_lines

MOST_EXPLAINED = 2500
DETAILS = (
    Detail(separate=sys.maxsize, squares=1, labels=3000),
    Detail(separate=60_000, squares=100, labels=3000),
    Detail(separate=50_000, squares=30, labels=3000),
    Detail(separate=50_000, squares=10, labels=100),
    Detail(separate=40_000, squares=1, labels=8),
)
"""The first whose entries fit their share of the room is used."""

_ENTRIES_SHARE, _EXPLANATIONS_SHARE, _OUTLINES_SHARE = 0.65, 0.18, 0.08
_LEAST_BYTES_AN_ENTRY = 9
_MOST_OUTLINED = 50_000
_ROW = ("asset_id", "reason", "action", "why_not", "cost")
_EXTRAS = ("chainage", "name", "notes")
# Up to this many assets, positions are kept to about 1 m, not 10 m, and risks and costs are kept in full.
_SMALL = 20_000


type ExplanationLines = Mapping[int, Sequence[str]]
"""Each asset's lines of HTML, by its `row` in the evaluation, in order of turn."""


@dataclass(frozen=True)
class Embedded:
    """The page's data, and how much of the network each part covers."""

    tables: Mapping[str, PackedTable]
    scales: Mapping[str, float]
    """How the page turns codes back into degrees and metres."""
    entries: Entries
    explained: int
    """How many turns have their explanation."""
    listed: int
    """How many have a row in the list."""
    described: Mapping[str, int]
    """How many have their `chainage`, their `name` and their `notes`."""
    every_line: bool
    """Whether the map has the line of every asset that has one."""


def start_explanations(rows: ReportRows, thread: SecondThread) -> Future[ExplanationLines]:
    """Have another thread explain the assets that have the first turns."""
    return thread.start(_explanation_lines, *rows.first_turns(MOST_EXPLAINED))


def _explanation_lines(ranking: Ranking, rows: Sequence[int], condition: str) -> ExplanationLines:
    sections = explanation_sections(ranking, condition) if rows else {}
    return {row: list(html_lines(sections[row].blocks, level=4)) for row in rows}


def embed(
    rows: ReportRows, matrices: Sequence[Matrix], explaining: Future[ExplanationLines], room: int, progress: Progress
) -> Embedded:
    """Pack a report's data into at most `room` bytes. All that can be is done before the explanations are needed."""
    small = len(rows) <= _SMALL
    scales = {
        "stepsPerDegree": 100_000 if small else 10_000,
        "basemapStepsPerDegree": basemap.STEPS_PER_DEGREE,
        "leastChainage": CHAINAGE_START.minimum,
    }
    for detail in DETAILS:
        least = _LEAST_BYTES_AN_ENTRY * estimated_entries(rows, matrices, detail)
        if least > _ENTRIES_SHARE * room and detail is not DETAILS[-1]:
            continue
        entries = make_entries(rows, matrices, detail)
        tables = {"assets": _counted(rows, entries, len(matrices), scales, small), "works": _works(rows, entries)}
        if sum(map(size, tables.values())) <= _ENTRIES_SHARE * room:
            break
    separate = min(len(rows), detail.separate)
    progress(0.3)
    words = _Words(rows, entries, separate, small)
    tables |= _basemap(entries)
    progress(0.6)
    explained, tables["explanations"] = _explanations(explaining.result(), entries, _EXPLANATIONS_SHARE * room)
    progress(0.9)
    every_line, tables["outlines"] = _outlines(rows, entries, int(scales["stepsPerDegree"]), _OUTLINES_SHARE * room)
    listed, described, columns = words.fitted(room - sum(map(size, tables.values())))
    tables["assets"] |= columns
    return Embedded(tables, scales, entries, min(explained, listed), listed, described, every_line)


def _most_that_fit(pack: Callable[[int], PackedTable], most: int, room: float) -> tuple[int, PackedTable]:
    """All of `most` things if they fit the room, or else a round number of them that does."""
    number, packed = most, pack(most)
    while size(packed) > room and number:
        estimate = float(f"{0.9 * number * max(room, 0) / size(packed):.2g}")
        number = min(int(estimate), number - 1)
        packed = pack(number)
    return number, packed


def _counted(
    rows: ReportRows, entries: Entries, matrices: int, scales: Mapping[str, float], small: bool
) -> PackedTable:
    """The columns that every entry has."""
    assets = entries.assets
    codes = ["merged", "rank_gap", "band", "mandatory", "overdue", "breach", *(f"matrix{at}" for at in range(matrices))]
    start, end = assets.numbers("chainage_start"), assets.numbers("chainage_end")
    return {
        **{name: packing.pack_codes(assets.whole_numbers(name)) for name in codes},
        **{name: packing.pack_words(assets.words(name)) for name in FILTERED_BY},
        "ranked": packing.pack_codes(assets.whole_numbers("rank") > 0),
        "latitude": packing.pack_steps(assets.numbers("latitude"), -90, scales["stepsPerDegree"]),
        "longitude": packing.pack_steps(assets.numbers("longitude"), -180, scales["stepsPerDegree"]),
        "start": packing.pack_steps(np.where(end < start, end, start), scales["leastChainage"], 1),
        "extent": packing.pack_steps(np.abs(end - start), 0, 1),
        "risk": packing.pack_amounts(assets.amounts("risk"), rows.ranking.risk_currency)
        | (packing.pack_numbers(assets.numbers("risk")) if small else {}),
    }


def _works(rows: ReportRows, entries: Entries) -> PackedTable:
    works = entries.works
    return {
        "entry_step": packing.pack_codes(np.diff(works.whole_numbers("entry"), prepend=0)),
        "year": packing.pack_codes(works.whole_numbers("year")),
        **{name: packing.pack_words(works.words(name)) for name in ("treatment", "scheme")},
        "cost": packing.pack_amounts(works.amounts("cost"), rows.ranking.currency)
        | packing.pack_numbers(works.numbers("cost")),
    }


def _explanations(in_turn: ExplanationLines, entries: Entries, room: float) -> tuple[int, PackedTable]:
    """Most lines of HTML recur from asset to asset, so each is stored once and referred to by its number."""
    entry_of = entries.entries_by_row(len(in_turn))
    lines = [(entry_of[row], html) for row, html in list(in_turn.items())[: entries.detail.separate]]

    def pack(turns: int) -> PackedTable:
        numbers: dict[str, int] = {}
        assets = {entry: [numbers.setdefault(line, len(numbers)) for line in html] for entry, html in lines[:turns]}
        return {"pool": packing.pack_json({"lines": list(numbers), "assets": assets})}

    return _most_that_fit(pack, len(lines), room)


def _outlines(rows: ReportRows, entries: Entries, steps_per_degree: int, room: float) -> tuple[bool, PackedTable]:
    turns = min(_MOST_OUTLINED, entries.detail.separate)
    paths, entry_of = outlines(rows.ranking, entries, turns)

    def pack(lines: int) -> PackedTable:
        first = packing.pack_paths(paths.where(paths.line < lines), steps_per_degree)
        return first | {"entry": packing.pack_codes(entry_of[:lines])}

    lines, packed = _most_that_fit(pack, len(entry_of), room)
    return not len(entry_of) or (lines == len(entry_of) and len(rows) <= turns), packed


def _basemap(entries: Entries) -> dict[str, PackedTable]:
    places = np.column_stack([entries.assets.numbers("longitude"), entries.assets.numbers("latitude")])
    places = places[np.isfinite(places).all(axis=1)]
    if not len(places):
        return {}
    around = basemap.basemap_around(places)
    return {
        "land": packing.pack_paths(around.land, basemap.STEPS_PER_DEGREE),
        "borders": packing.pack_paths(around.borders, basemap.STEPS_PER_DEGREE),
        "towns": {"list": packing.pack_json(around.towns)},
    }


class _Words:
    """The columns of words. Those of the first `most` turns are packed at once, before their room is known."""

    def __init__(self, rows: ReportRows, entries: Entries, most: int, small: bool) -> None:
        self._assets, self._currency, self._most, self._small = entries.assets, rows.ranking.currency, most, small
        assets, self._column = entries.assets, cache(self._pack)
        self._whole = {
            name: (assets.amounts if name == "cost" else assets.words)(name, most) for name in _ROW + _EXTRAS
        }
        self._turn = assets.whole_numbers("turn")
        self._columns(_ROW, most)

    def fitted(self, room: float) -> tuple[int, dict[str, int], PackedTable]:
        """How many turns are listed, how many have each of `_EXTRAS`, and those columns."""
        # The top of the list has all of its words, so room is set aside for those first.
        leading, extras = _most_that_fit(partial(self._columns, _EXTRAS), min(self._most, MOST_EXPLAINED), room / 4)
        listed, columns = _most_that_fit(partial(self._columns, _ROW), self._most, room - size(extras))
        described = dict.fromkeys(_EXTRAS, min(leading, listed))
        for name in _EXTRAS if listed > leading else ():
            wider = extras | self._columns([name], listed)
            if size(columns) + size(wider) <= room:
                extras, described[name] = wider, listed
        return listed, described, columns | extras

    def _columns(self, names: Sequence[str], turns: int) -> PackedTable:
        return {name: self._column(name, turns) for name in names}

    def _pack(self, name: str, turns: int) -> Packed:
        column = self._whole[name].only(self._turn <= turns)
        if name != "cost":
            return packing.pack_words(column)
        in_full = packing.pack_numbers(self._assets.numbers(name)) if self._small else {}
        return packing.pack_amounts(column, self._currency) | in_full
