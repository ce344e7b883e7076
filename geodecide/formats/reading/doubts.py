"""Values that can be read, but are unlikely to mean what they would be taken for."""

import re
from collections.abc import Collection
from dataclasses import replace

from geodecide.contract.columns import Column
from geodecide.contract.standard import ASSET_ID, ASSET_TYPE, CRITICALITY, ROUTE, SIDE, SOIL_TYPE, TREATMENT
from geodecide.db import sql
from geodecide.formats.reading import parsing, units
from geodecide.formats.reading.aggregates import aggregate, met_by_any_row
from geodecide.formats.reading.angles import from_gradient
from geodecide.formats.reading.asset_types import STANDARD_TYPES, asset_type_of, is_qualified
from geodecide.formats.reading.cells import LINE
from geodecide.formats.reading.headers import Match, column_option, split_brackets, squeeze
from geodecide.formats.reading.table import Table
from geodecide.formats.text import first_few, fold
from geodecide.formats.wording import count

_LINE = sql.name(LINE)
_HIGHEST_SCORE = 100
_HIGHEST_RATIO = 4  # no slope that needs managing is this flat in degrees
_DITTO = r"(?i)[\"\x{201C}\x{201D}\x{3003}\x{2033}]+|''|,,|-?do-|do\.|ditto|(same )?as above"


def interpret_types(table: Table, model_types: Collection[str]) -> list[str]:
    """Before the cells are converted: read each word for a type as the standard type that it means, and say so.

    A type that the map gives, or that is among the `model_types`, is final. Returns the words that say more than
    the type that they became.
    """
    if not (match := table.matches.get(ASSET_TYPE.name)):
        return []
    recoding = dict(table.conventions.recoding.get(ASSET_TYPE.name, {}))
    mapped = {" ".join(word.casefold().split()) for word in recoding}
    changed, own = {}, {}
    for word, times in word_counts(table, match):
        if " ".join(word.casefold().split()) in mapped or not fold(str(parsing.parse(word, ASSET_TYPE) or "")):
            continue
        meant = fold(word) if fold(word) in model_types else asset_type_of(word.strip())
        recoding[word] = meant
        if meant != fold(word):
            changed[word] = f"'{word.strip()}' as {meant} ({times:,})"
        elif meant not in (*STANDARD_TYPES, *model_types):
            own[word] = f"'{word.strip()}' ({times:,})"
    table.conventions = replace(table.conventions, recoding={**table.conventions.recoding, ASSET_TYPE.name: recoding})
    remedy = "under `values: asset_type:` in a map"
    if changed:
        table.remark(f"read {first_few(changed.values())}. To choose otherwise, say so {remedy}.")
    if own:
        table.remark(
            f"no model assesses the types {first_few(own.values())}, so only their grades and defects count. If they"
            f" are cuttings, embankments or gravity walls, say so {remedy}."
        )
    return [word for word in changed if is_qualified(word)]


def match_money(table: Table) -> None:
    """Before the cells are converted: read `Cost (£k)`, and sums such as £2.5m, as the register's own money."""
    for name, match in list(table.matches.items()):
        stem, bracketed = split_brackets(name)
        is_cut_short = len(name) == table.cells.longest_header
        meant = [m for m in units.MONEY_COLUMNS if m == squeeze(stem) or (is_cut_short and m.startswith(name.lower()))]
        factor = units.money_factor(bracketed)
        if match.declared or not meant or factor is None or name in table.conventions.recoding:
            continue
        is_own_name = squeeze(name) == meant[0]
        has_sums = all(re.search(r"\d", text) for text in table.samples[match.header] if parsing.parse(text, ROUTE))
        if (
            has_sums
            and (match.column.kind == "text" or not is_own_name)
            and (is_own_name or meant[0] not in table.matches)
        ):
            del table.matches[name]
            table.matches[meant[0]] = replace(match, column=Column(meant[0]).optional(), factor=factor)


def word_counts(table: Table, match: Match) -> list[tuple[str, int]]:
    """Each distinct text under a header and how many rows have it, the commonest first."""
    text = sql.as_text(sql.name(match.header), sql.kind_of(table.workspace.types(table.cells.table)[match.header]))
    counts = f"SELECT {text}, count(*) FROM {table.cells.table} WHERE {text} IS NOT NULL GROUP BY 1"
    return table.workspace.rows(f"{counts} ORDER BY 2 DESC, 1 LIMIT 1000")


def question_values(table: Table) -> None:
    """After the cells are converted: ask about scores, ratios and fractions in disguise, and report ditto marks."""
    for name, match in table.matches.items():
        if match.column.kind != "number":
            continue
        if squeeze(name) in units.MONEY_COLUMNS and not match.chosen and name not in table.conventions.recoding:
            _question_money(table, match)
        elif name not in table.instructions.units and match.declared:
            _question_unit(table, match)
    for column in (ASSET_ID, ROUTE, SIDE, SOIL_TYPE, TREATMENT):
        if (found := table.matches.get(column.name)) and found.column.kind == "text":
            _report_ditto_marks(table, found)
    _remark_on_zeros(table)


def _report_ditto_marks(table: Table, match: Match) -> None:
    name = match.column.name
    is_mark = f"regexp_full_match({name}, {sql.literal(_DITTO)})"
    # Most ids end in a digit, and the other columns have few different texts, so few need the pattern.
    texts = f"SELECT DISTINCT {name} FROM {table.name} WHERE NOT ascii({name}[-1]) BETWEEN {ord('0')} AND {ord('9')}"
    if table.workspace.value(f"SELECT bool_or({is_mark}) FROM ({texts})"):
        problem = f"'''' || {name} || ''' is a ditto mark. Write the value out.'"
        table.report(match.header, problem, f"FROM {table.name} WHERE {is_mark}", once=True)


def _question_money(table: Table, match: Match) -> None:
    value, name = sql.name(match.column.name), squeeze(match.column.name)
    lowest, middle, highest = table.workspace.rows(
        f"SELECT min({value}), median({value}), max({value}) FROM {table.name} WHERE {value} > 0"
    )[0]
    if highest is not None and highest <= _HIGHEST_SCORE and middle < _HIGHEST_SCORE:
        is_criticality = (
            name == "consequence" and highest <= CRITICALITY.maximum and CRITICALITY.name not in table.matches
        )
        table.ask(
            f"'{match.header}' runs from {lowest:g} to {highest:g}, like a score, but {name} is a sum of money."
            " Which is it? Answer with "
            + (f"{column_option(CRITICALITY.name, match.header)} if 5 is the worst, " if is_criticality else "")
            + f"{column_option(f'{name}_score', match.header)} to keep it aside, or"
            f" {column_option(name, match.header)} if it is money.",
            match.column.name,
        )


def _question_unit(table: Table, match: Match) -> None:
    """Ask about 0.3 under a header that says per cent, and about slopes of 1.5 or 2 under one that says nothing."""
    column, header = match.column, match.header
    is_percent = match.gradient == "percent" or (not column.unit and units.factor(match.unit, "") == 0.01)
    is_percent |= column.unit == "%" and match.factor == 1
    if not is_percent and not (column.is_slope and not match.unit):
        return
    bound = (from_gradient(1, "percent") if column.is_slope else match.factor) if is_percent else _HIGHEST_RATIO
    bare = [text for text in table.samples[header] if re.fullmatch(r"\d+(\.\d\d?)?", text)]
    if any(float(text) > (1 if is_percent else _HIGHEST_RATIO) for text in bare):  # which spares the query
        return
    value, with_unit = f"typed.{sql.name(column.name)}", r"[^\pN\s.,e+-]"
    highest, filled = table.workspace.rows(
        f"SELECT max({value}), count({value}) FROM {table.name} typed JOIN {table.cells.table} cells USING ({_LINE})"
        f" WHERE NOT regexp_matches(cells.{sql.name(header)}::VARCHAR, '{with_unit}')"
    )[0]
    if not highest or highest > bound or (filled < 2 and not is_percent):
        return
    if is_percent:
        fraction = column_option(column.name, header, "v:h" if column.is_slope else "ratio")
        table.ask(
            f"'{header}' is in per cent, but no bare number is over 1. Is 0.3 meant as 30%? Answer with"
            f" {fraction} if it is, or {column_option(column.name, header, '%')} if it is 0.3%.",
            column.name,
        )
    else:
        table.ask(
            f"no value of '{header}' is over {_HIGHEST_RATIO}, which is flat in degrees. What are they? Answer with"
            f" {column_option(column.name, header, 'h:v')} if 2 is 1 in 2, or with v:h, rad or deg in its place.",
            column.name,
        )


def _remark_on_zeros(table: Table) -> None:
    sizes = [m for m in table.matches.values() if m.column.zero_is_unknown and m.header in table.cells.headers]
    sizes = [match for match in sizes if match.column.name not in table.conventions.recoding]
    sizes = met_by_any_row(table.workspace, table.name, {m: f"{sql.name(m.column.name)} IS NULL" for m in sizes})
    tests = {match.column.name: f"count_if(try_cast({sql.name(match.header)} AS DOUBLE) = 0)" for match in sizes}
    zeros = aggregate(table.workspace, table.cells.table, tests)
    if found := [f"{name} in {count(times, table.cells.place)}" for name, times in zeros.items() if times]:
        table.remark(f"a size of 0 is read as not known: {', '.join(found)}.")
