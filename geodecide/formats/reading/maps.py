"""The import map: a YAML file that renames columns, states units, recodes values and answers questions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from geodecide.contract.columns import Column
from geodecide.contract.errors import InputError, suggestion
from geodecide.formats.documents import LocatedStr, Section, read_document
from geodecide.formats.reading import parsing
from geodecide.formats.reading.answers import Answers, ChainageStyle, Coordinates, DateOrder, DecimalMark, RatioOrder
from geodecide.formats.reading.headers import Vocabulary, is_unit_of, unit_in

_CHOICES = {
    "decimal": DecimalMark, "dates": DateOrder, "ratio": RatioOrder, "chainage": ChainageStyle,
    "coordinates": Coordinates,
}  # fmt: skip


class ImportMap(Section):
    columns: dict[LocatedStr, LocatedStr] | None = None
    units: dict[LocatedStr, LocatedStr] | None = None
    values: dict[LocatedStr, dict[LocatedStr, LocatedStr | None] | None] | None = None
    sheet: LocatedStr | None = None
    layer: LocatedStr | None = None
    encoding: LocatedStr | None = None
    decimal: LocatedStr | None = None
    dates: LocatedStr | None = None
    timezone: LocatedStr | None = None
    ratio: LocatedStr | None = None
    crs: LocatedStr | None = None
    coordinates: LocatedStr | None = None
    chainage: LocatedStr | None = None
    make_ids: bool = False


SETTINGS = tuple(name for name in ImportMap.model_fields if name not in ("columns", "units", "values"))
"""The options that a map can hold too."""


@dataclass(frozen=True)
class Instructions:
    """All that the user has said of a file, in options and in a map. The mappings are by column name."""

    answers: Answers
    headers: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    recoding: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict)


def read_instructions(answers: Answers, columns: Iterable[Column]) -> Instructions:
    """Join the options to the map that they name, and check both. An option comes before the map."""
    vocabulary = Vocabulary(columns)
    mapping = read_document(Path(answers.map), ImportMap) if answers.map else ImportMap.model_construct()

    def canonical(name: str) -> str:
        found = vocabulary.recognise(name)
        return found[0].name if found else str(name)

    headers, units = {}, {canonical(name): unit for name, unit in (mapping.units or {}).items()}
    for name, header in [*(mapping.columns or {}).items(), *(answers.columns or {}).items()]:
        headers[canonical(name)] = str(header)
        if unit := _unit_in_name(name, vocabulary):
            units[canonical(name)] = LocatedStr(unit, getattr(name, "place", "--column"))
    recoding = {canonical(name): words or {} for name, words in (mapping.values or {}).items()}
    settings = {name: getattr(answers, name) or getattr(mapping, name) for name in SETTINGS}
    mistakes = [
        *_unit_mistakes(units, vocabulary),
        *_recoding_mistakes(recoding, vocabulary, settings["ratio"]),
        *_setting_mistakes(settings),
    ]
    if mistakes:
        raise InputError("\n".join(mistakes))
    settings = {name: str(value) if isinstance(value, LocatedStr) else value for name, value in settings.items()}
    plain = {name: {str(word): meaning for word, meaning in words.items()} for name, words in recoding.items()}
    return Instructions(replace(answers, **settings), headers, {name: str(unit) for name, unit in units.items()}, plain)


def _unit_in_name(name: str, vocabulary: Vocabulary) -> str:
    """The unit that goes with a declared column's name, as in `length (ft)` or `length_ft`."""
    found = vocabulary.recognise(name)
    return unit_in(name, found[0]) if found and found[0].kind == "number" else ""


def _unit_mistakes(units: Mapping[str, LocatedStr], vocabulary: Vocabulary) -> Iterable[str]:
    for name, unit in units.items():
        if (column := vocabulary.columns.get(name)) is None:
            yield f"{unit.place}: '{name}' is no declared column.{suggestion(name, vocabulary.columns)}"
        elif not is_unit_of(unit, column):
            yield f"{unit.place}: '{unit}' is not a unit for {name}, which is {column.valid}."


def _recoding_mistakes(
    recoding: Mapping[str, Mapping[LocatedStr, LocatedStr | None]], vocabulary: Vocabulary, ratio: RatioOrder | None
) -> Iterable[str]:
    column_format = parsing.ColumnFormat(ratio=ratio if ratio in get_args(RatioOrder) else None)
    for name, words in recoding.items():
        column = vocabulary.columns.get(name, Column(name, kind="text"))
        for meaning in filter(None, words.values()):
            try:
                parsing.parse(meaning, column, column_format)
            except parsing.ParseError:
                yield f"{meaning.place}: '{meaning}' is no value for {name}, which is {column.valid}."


def _setting_mistakes(settings: Mapping[str, Any]) -> Iterable[str]:
    for name, choices in _CHOICES.items():
        if (value := settings[name]) is not None and value not in get_args(choices):
            place = f"{value.place}: " if isinstance(value, LocatedStr) else ""
            yield f"{place}{name} is one of {', '.join(get_args(choices))}, and not '{value}'."
