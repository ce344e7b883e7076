"""Writing the map that `import` would use for a file, with its doubts as comments."""

import json
import re
import textwrap
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from geodecide.contract.columns import Column
from geodecide.contract.errors import InputError
from geodecide.contract.standard import ASSET_ID, GEOMETRY
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.formats.files import require_writable, whole_file
from geodecide.formats.reading import parsing
from geodecide.formats.reading.answers import Answers
from geodecide.formats.reading.doubts import word_counts
from geodecide.formats.reading.event_details import detail_names
from geodecide.formats.reading.headers import Match
from geodecide.formats.reading.maps import SETTINGS
from geodecide.formats.reading.registers import draft_register, register_columns
from geodecide.formats.reading.table import Table
from geodecide.formats.wording import count

_WIDTH = 110
_MOST_WORDS = 30
_SETTING_OPTION = re.compile(rf"--({'|'.join(name.replace('_', '-') for name in SETTINGS)})\b:?(?: ([\w:./-]*\w))?")


@dataclass(frozen=True)
class WrittenMap:
    path: Path
    doubts: int
    """How many comments ask something of the user."""


def write_map(
    target: Path,
    files: Sequence[Path],
    declared: Sequence[Column],
    answers: Answers,
    asset_type: str | None = None,
    model_types: Collection[str] = (),
) -> WrittenMap:
    """Write a new map for one file, which holds `answers` too. Nothing is imported."""
    require_writable(target, (".yaml", ".yml"))
    if len(files) != 1:
        raise InputError("--write-map takes one file, since a map belongs to one layout of columns.")
    columns = register_columns(declared, asset_type)
    with Workspace() as workspace:
        table = draft_register(workspace, files[0], columns, answers, model_types=model_types)
        doubts = list(_doubts(table))
        sections = [[*_introduction(table, target, asset_type)], *map(_comment, doubts), [*_settings(table, doubts)]]
        sections += [[*_columns(table)], [*_units(table)], values := [*_values(table)]]
    with whole_file(target, replace=False) as draft:
        text = "\n\n".join("\n".join(lines) for lines in sections if lines)
        draft.write_text(f"{text}\n", encoding="utf-8", errors="replace")
    unknown_words = sum(line.lstrip().startswith("#") for line in values)
    return WrittenMap(target, len(doubts) + len(table.likely.keys() - {ASSET_ID.name}) + unknown_words)


def _scalar(text: str) -> str:
    """A text as YAML reads it back."""
    is_plain = re.fullmatch(r"\w(?:[\w ()/%.-]*[\w)%])?", text) and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())


def _comment(text: str) -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return textwrap.wrap(printable, _WIDTH, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False)


def _introduction(table: Table, target: Path, asset_type: str | None) -> Iterator[str]:
    yield from _comment(f"How to read {table.path.name}. A line that starts with # is a doubt, and has no effect.")
    typed = f" --type {asset_type}" if asset_type else ""
    yield from _comment(f"Correct this map, then: geodecide import DB {table.path.name} --map {target.name}{typed}")


def _doubts(table: Table) -> Iterator[str]:
    """The questions and remarks, less those that the lines for columns and values repeat."""
    yield from (question.text[0].upper() + question.text[1:] for question in table.questions)
    asked = "contains(problem, 'Answer with') OR contains(problem, '--coordinates')"
    for header, problem in table.workspace.rows(
        f"SELECT header, min(problem) FROM {table.problems} WHERE {asked} GROUP BY 1 ORDER BY 1"
    ):
        yield f"Under '{header}', {problem}"
    remarks = (remark.removeprefix(f"{table.path}: ") for remark in table.remarks)
    yield from (text[0].upper() + text[1:] for text in remarks if re.search(r"--(crs|chainage|decimal|dates)", text))


def _settings(table: Table, doubts: Sequence[str]) -> Iterator[str]:
    """The options that were given, and as comments those that would answer a doubt."""
    given = {name: value for name in SETTINGS if (value := getattr(table.instructions.answers, name))}
    for name, value in given.items():
        yield f"{name}: {'true' if value is True else _scalar(str(value))}"
    offered = (
        (option.replace("-", "_"), "true" if option == "make-ids" else value)
        for option, value in _SETTING_OPTION.findall(" ".join(doubts))
    )
    yield from (f"# {name}: {value}" for name, value in dict.fromkeys(offered) if name not in given)


def _in_doubt(table: Table) -> set[str]:
    """Naming a column in a map settles the question about it, so these must be left to the user."""
    doubted = {name for question in table.questions for name in question.columns}
    return doubted | ({ASSET_ID.name} if table.better_id else set())


def _own_matches(table: Table) -> dict[str, Match]:
    """The columns that are read straight from a header, and not worked out from another column."""
    recognised = table.vocabulary.match_or_doubt(
        table.cells.headers, table.instructions.headers, table.instructions.units
    )[0]
    cut_short = table.cells.longest_header
    return {
        name: recognised.get(name, match)
        for name, match in table.matches.items()
        if name in recognised or match.chosen or (match.declared and len(match.header) == cut_short)
        if match.header in table.cells.headers
    }


def _columns(table: Table) -> Iterator[str]:
    yield "columns:"
    own, doubted = _own_matches(table), _in_doubt(table)
    headers = {name: match.header for name, match in own.items()} | dict(table.instructions.headers)
    # To name such a column in a map would make it the asset's own, even in a list of works or failures.
    details = detail_names(table.matches).keys() - table.instructions.headers.keys()
    for name, header in headers.items():
        if name in details and name not in doubted:
            yield f"  # {_scalar(name)}: {_scalar(header)}  # read anyway; remove the # if never an event's"
            continue
        is_settled = name not in doubted or name in table.instructions.headers
        yield f"  {'' if is_settled else '# '}{_scalar(name)}: {_scalar(header)}"
    for name, header in table.likely.items():
        yield f"  # {name}: {_scalar(header)}  # likely; if so, remove the # at the start"
    used = {*headers.values(), *table.likely.values(), table.instructions.headers.get(GEOMETRY)}
    if kept := [match.header for match in table.matches.values() if match.header in set(table.cells.headers) - used]:
        yield from (f"  {line}" for line in _comment(f"Kept under their own headers: {', '.join(kept)}"))


def _units(table: Table) -> Iterator[str]:
    stated = {name: match.unit for name, match in _own_matches(table).items() if match.unit}
    if units := {name: unit for name, unit in stated.items() if name not in _in_doubt(table)}:
        yield "units:"
        yield from (f"  {name}: {_scalar(unit)}" for name, unit in units.items())


def _values(table: Table) -> Iterator[str]:
    """Each recoding, and as comments the words that cannot be read, in likely columns too."""
    faulty = {header for (header,) in table.workspace.rows(f"SELECT DISTINCT header FROM {table.problems}")}
    doubted = _in_doubt(table)
    matches = {
        name: match for name, match in _own_matches(table).items() if match.header in faulty and name not in doubted
    }
    matches |= {name: Match(header, table.vocabulary.columns[name]) for name, header in table.likely.items()}
    lines = []
    for name in dict.fromkeys([*table.conventions.recoding, *matches]):
        recoding = table.conventions.recoding.get(name, {})
        entries = [
            f"    {_scalar(word.strip())}: {_scalar(meaning) if meaning else 'null'}"
            for word, meaning in {word.strip(): meaning for word, meaning in recoding.items()}.items()
            if word != meaning or word in table.instructions.recoding.get(name, {})
        ]
        entries += _unknown_words(table, matches[name], recoding.keys()) if name in matches else []
        lines += [f"  {_scalar(name)}:", *entries] if entries else []
    yield from ["values:", *lines] if lines else []


def _unknown_words(table: Table, match: Match, recoded: Collection[str]) -> list[str]:
    known, lines = {word.casefold() for word in recoded}, []
    for word, times in word_counts(table, match) if match.column.kind != "text" else ():
        if word.strip().casefold() not in known and not _can_be_read(word, match):
            rows = count(times, table.cells.place)
            lines.append(
                f"    # {_scalar(word.strip())}: FILL IN  # in {rows}; give {match.column.valid}, or null if not known"
            )
    return lines[:_MOST_WORDS]


def _can_be_read(word: str, match: Match) -> bool:
    try:
        value: sql.Value = parsing.parse(
            word, match.column, parsing.ColumnFormat(gradient=match.gradient), match.factor
        )
    except parsing.ParseError as error:
        return "Answer with" in str(error) or (match.column.kind == "date" and word.lstrip("-").isdigit())
    return not isinstance(value, float) or match.column.minimum <= value <= match.column.maximum
