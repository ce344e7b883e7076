"""Headers that are not a declared column's name or alias, but look as if they mean it."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from geodecide.contract.columns import Column
from geodecide.formats.reading import parsing, units
from geodecide.formats.reading.headers import Match, column_option, match_header, split_brackets
from geodecide.formats.reading.table import Table
from geodecide.formats.text import fold, words

_SAME_WORDS = {
    "height": "ht hgt hght", "length": "len lgth leng", "angle": "ang", "condition": "cond", "criticality": "crit",
    "inspection": "inspected insp inspect exam examination examined", "date": "dt on", "category": "cat",
    "start": "from begin beg", "end": "to finish", "milepost": "mp", "mileage": "mile miles", "chainage": "ch chain",
    "drainage": "drain drains", "failure": "failed fail", "completion": "completed complete", "weight": "wt",
}  # fmt: skip
_USUAL_WORD = {word: usual for usual, others in _SAME_WORDS.items() for word in others.split()}
# Words that do not change what a header is about. "Max height" is a height, but "Fence height" is not the asset's.
_QUALIFIERS = frozenset(words(
    "max maximum mean avg average approx est estimated total overall typical last latest most recent previous current"
    " of the in asset slope wall earthwork embankment cutting structure site face retained vertical route line name"
    " number no code ref id score band class category rating state status condition observed effective design"
    " measured decimal wgs84 gps"
))  # fmt: skip
_FEW_WORDS = 8  # a column with no more distinct values than this can be recoded in a map
_SPELLING_LIKENESS = 0.82
_UNIT_MARGIN = 4  # the values may be in feet or per cent
_ANY_READING = parsing.ColumnFormat("decimal", "thousands", None, "v:h")


def offer_likely_matches(table: Table) -> None:
    """Remark on each kept header that looks like a declared column that the file lacks, with the option to use it."""
    used = {match.header for match in table.matches.values() if match.declared or match.chosen}
    if not (kept := [match.header for match in table.matches.values() if match.header not in used]):
        return
    doubted = {name for question in table.questions for name in question.columns}
    unfilled = [column for name, column in table.vocabulary.columns.items() if name not in {*table.matches, *doubted}]
    phrases = [(set(_meaning(name)), column) for column in unfilled for name in (*_names(column), *column.hints)]
    spellings = {name: column for column in unfilled for name in _names(column)}
    offers: list[tuple[int, int, str, str]] = []  # the fewest spare words first, and then the longest phrase
    for header in kept:
        meaning = set(_meaning(header))
        near = [(len(meaning - own), -len(own), c) for own, c in phrases if own and own <= meaning <= own | _QUALIFIERS]
        slips = [] if near else get_close_matches(fold(header), spellings, 1, _SPELLING_LIKENESS)
        for spare, size, column in near + [(1, 0, spellings[name]) for name in slips]:
            if _could_hold(column, table.samples[header], after_recoding=True):
                offers.append((spare, size, header, column.name))
    for _, _, header, name in sorted(offers):
        if name not in table.likely and header not in table.likely.values():
            table.likely[name] = header
            table.remark(likely_offer(name, header))


def likely_offer(name: str, header: str) -> str:
    return f"'{header}' looks like {name}, but was not read as that. If it is, add {column_option(name, header)}."


def uncut_headers(table: Table) -> dict[str, Match]:
    """The matches of headers that the format has cut short, as a Shapefile does `friction_angle` to `friction_a`."""
    limit, matches = table.cells.longest_header, {}
    taken = {match.header for match in table.matches.values()} | set(table.instructions.headers.values())
    for header in table.cells.headers:
        if len(header) != limit or header in taken:
            continue
        columns = table.vocabulary.columns.values()
        found = {name: column for column in columns for name in _names(column) if name.startswith(header.lower())}
        shortest = min(found, key=len, default=None)
        if shortest and all(name.startswith(shortest) or found[name] == found[shortest] for name in found):
            column = found[shortest]
            if column.name not in table.matches and _could_hold(column, table.samples[header], after_recoding=False):
                matches[column.name] = match_header(header, column, table.instructions.units.get(column.name))
                if column.unit not in ("", "deg") and not matches[column.name].unit:
                    table.remark(
                        f"'{header}' was cut short, and is read as {column.name} in {column.unit}. If its full name had"
                        f" another unit, give that, as in {column_option(column.name, header, 'UNIT')}."
                    )
    return matches


def _names(column: Column) -> Iterable[str]:
    return (column.name, *column.aliases)


def _meaning(header: str) -> list[str]:
    """A header's words, each in its usual form, without its unit."""
    parts = [_USUAL_WORD.get(word, word) for word in words(split_brackets(header)[0])]
    is_position = set(parts) <= {"start", "end", "km"}  # there the unit is the name
    return parts if is_position else [word for word in parts if not units.is_unit(word)]


def _could_hold(column: Column, texts: Sequence[str], after_recoding: bool) -> bool:
    """Whether most of some values can be read as the column's, or are few enough words to recode."""
    readable = 0
    for text in texts:
        try:
            value = parsing.parse(text, column, _ANY_READING)
        except parsing.ParseError as error:
            readable += "Answer with" in str(error)
        else:
            readable += not isinstance(value, float) or column.minimum <= value <= _UNIT_MARGIN * column.maximum
    is_scale = column.kind in ("category", "boolean") or (column.kind == "number" and not column.unit)
    if after_recoding and is_scale and 0 < len(texts) <= _FEW_WORDS:
        return True
    return 2 * readable > len(texts) or not (texts or after_recoding)
