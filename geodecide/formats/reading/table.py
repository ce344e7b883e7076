"""A user's file in the workspace: its cells, its typed columns, and what is wrong or doubtful in it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from geodecide.contract.columns import Column
from geodecide.contract.errors import InputError
from geodecide.contract.standard import GEOMETRY
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.formats.reading.aggregates import aggregate
from geodecide.formats.reading.cells import LINE, Cells
from geodecide.formats.reading.conversion import Conventions, convert
from geodecide.formats.reading.headers import Match, Vocabulary
from geodecide.formats.reading.maps import Instructions

if TYPE_CHECKING:
    from geodecide.formats.reading.coordinate_systems import System

MAX_PROBLEMS_SHOWN = 50

_LINE = sql.name(LINE)
_SAMPLE_ROWS = 100


@dataclass(frozen=True)
class Question:
    """Something about a whole file that only the user can settle. It stops the reading, even of the valid rows."""

    text: str
    """Ends with the option that answers it."""
    columns: tuple[str, ...] = ()
    """The names of the columns that are in doubt."""


@dataclass
class Table:
    """`name` is a table of the file's typed columns and `LINE`, once the cells have been converted."""

    workspace: Workspace
    path: Path
    cells: Cells
    name: str
    vocabulary: Vocabulary
    instructions: Instructions
    conventions: Conventions
    matches: dict[str, Match]
    """By column name."""
    remarks: list[str]
    questions: list[Question] = field(default_factory=list)
    likely: dict[str, str] = field(default_factory=dict)
    """By column name, a header that was not read as that column, but looks like it."""
    measured_lengths: str | None = None
    """A table of each `LINE` whose length the file did not give, and was measured on the asset's geometry."""
    better_id: str | None = None
    """Where the ids only count the rows, the name of a column that looks like the assets' real reference."""
    system: System | None = None
    """The coordinate system from which the positions were brought, if they were not given in plain degrees."""
    unplaced_grid: tuple[str, str] | None = None
    """The headers of eastings and northings that give no position, for want of a coordinate system."""

    @property
    def columns(self) -> dict[str, Column]:
        return {name: match.column for name, match in self.matches.items()}

    @property
    def problems(self) -> str:
        """A table of `line`, `header`, `problem` and `once`."""
        return f"{self.name}_problems"

    @cached_property
    def samples(self) -> dict[str, list[str]]:
        """By header, the distinct texts of the first rows; or, if those are empty, two from further down."""
        texts = {header: f"{sql.name(header)}::VARCHAR" for header in self.cells.headers}
        top = self.workspace.rows(f"SELECT {', '.join(texts.values())} FROM {self.cells.table} LIMIT {_SAMPLE_ROWS}")
        found = {header: [row[at] for row in top] for at, header in enumerate(texts)}
        if len(top) == _SAMPLE_ROWS:
            ends = {header: f"[min({text}), max({text})]" for header, text in texts.items() if not any(found[header])}
            found |= aggregate(self.workspace, self.cells.table, ends)
        return {header: [text for text in dict.fromkeys(values) if text] for header, values in found.items()}

    def remark(self, text: str) -> None:
        self.remarks.append(f"{self.path}: {text}")

    def ask(self, text: str, *columns: str) -> None:
        self.questions.append(Question(text, columns))

    def require_answers(self, advice: Iterable[str] = ()) -> None:
        """Raise the questions, if there are any, with the problems of the columns that are not in doubt."""
        if self.questions:
            doubted = {name for question in self.questions for name in question.columns}
            complaint = self.complaint(self.matches[name].header for name in doubted & self.matches.keys())
            lines = [f"{self.path}: {question.text}" for question in self.questions]
            raise InputError("\n".join(filter(None, [*lines, complaint, *advice])))

    def require_no_problems(self) -> None:
        if complaint := self.complaint():
            raise InputError(complaint)

    def report(self, header: str | None, problem: str, source: str, *, once: bool = False) -> None:
        """Record a problem, given in SQL, for each row that `source` (a FROM clause) selects.

        With `once`, rows that have the very same problem are shown as one, with their count.
        """
        self.workspace.run(
            f"INSERT INTO {self.problems} SELECT {_LINE}, {sql.literal(header)}, {problem}, {once} {source}"
        )

    def complaint(self, but: Iterable[str] = ()) -> str:
        """The problems, for an error message; empty if there are none. Those under the headers `but` are left out."""
        # A question that an option answers is the same question, whichever value raises it.
        cause = (
            "CASE WHEN contains(problem, 'Answer with') THEN regexp_replace(problem, '^.* could ', '') ELSE problem END"
        )
        kinds = (
            f"SELECT min(line) AS first, header, arg_min(problem, line), count(*) AS times, min(line, 4)[2:]"
            f" FROM {self.problems} WHERE header IS NULL OR header NOT IN ({sql.literals(['', *but])})"
            f" GROUP BY header, {cause}, CASE WHEN NOT once THEN line END"
        )
        # Each column's first problems are shown before any column's later ones.
        shown = self.workspace.rows(
            f"FROM (SELECT *, sum(times) OVER () FROM ({kinds}) ORDER BY row_number() OVER (PARTITION BY header"
            f" ORDER BY first), first, header LIMIT {MAX_PROBLEMS_SHOWN}) ORDER BY ALL"
        )
        place, lines = self.cells.place, []
        for line, header, problem, times, others, _ in shown:
            again = f" ({times:,} {place}s: also {', '.join(map(str, others))}{', ...' * (times > 4)})" * (times > 1)
            lines.append(f"{self.path}, {place} {line}{f', column {header!r}' if header else ''}: {problem}{again}")
        if shown and (more := shown[0][-1] - sum(row[3] for row in shown)):
            lines.append(f"{self.path}: and {more:,} more problems.")
        return "\n".join(lines)

    def set_values(self, values: Mapping[Match, str], source: str = "") -> None:
        """Add or replace columns. Each value is SQL over this table, as `typed`, and over `source`, if that is
        given: a relation with `LINE`, as `new`. Rows that `source` lacks stay as they are."""
        for match in values:
            if match.column.name not in self.matches:
                sql_type = "BLOB" if match.column.name == GEOMETRY else sql.TYPES[match.column.kind]
                self.workspace.run(f"ALTER TABLE {self.name} ADD COLUMN {sql.name(match.column.name)} {sql_type}")
                self.matches[match.column.name] = match
        changes = ", ".join(f"{sql.name(match.column.name)} = {value}" for match, value in values.items())
        joined = f"FROM {source} new WHERE new.{_LINE} = typed.{_LINE}" if source else ""
        self.workspace.run(f"UPDATE {self.name} typed SET {changes} {joined}")

    def drop_column(self, name: str) -> None:
        self.workspace.run(f"ALTER TABLE {self.name} DROP COLUMN {sql.name(name)}")
        del self.matches[name]

    def move_values(self, names: Mapping[str, str], condition: str | None = None) -> None:
        """Put columns' values under new names: in every row, or in those that meet a condition in SQL."""
        types = self.workspace.types(self.name)
        for name, new_name in names.items():
            match = self.matches[name] if condition else self.matches.pop(name)
            self.matches[new_name] = replace(match, column=replace(match.column, name=new_name))
            change = f"ADD COLUMN IF NOT EXISTS {sql.name(new_name)} {types[name]}"
            self.workspace.run(
                f"ALTER TABLE {self.name} {change if condition else f'RENAME {sql.name(name)} TO {sql.name(new_name)}'}"
            )
        if condition:
            moves = (f"{sql.name(new)} = {sql.name(old)}, {sql.name(old)} = NULL" for old, new in names.items())
            self.workspace.run(f"UPDATE {self.name} SET {', '.join(moves)} WHERE {condition}")

    def keep_as_text(self, name: str, header: str | None = None) -> None:
        """Hold a column's cells as they were typed, whatever they seemed to be. A new column needs its `header`."""
        match = Match(header or self.matches[name].header, Column(name, kind="text").optional(), declared=False)
        (conversion,) = convert(self.workspace, self.cells.table, [match], self.conventions)
        if name in self.matches:
            self.workspace.run(f"ALTER TABLE {self.name} ALTER COLUMN {sql.name(name)} TYPE VARCHAR USING NULL")
            self.matches[name] = match
        texts = f"(SELECT {_LINE}, {conversion.value} AS text FROM {self.cells.table} cells {conversion.join})"
        self.set_values({match: "new.text"}, texts)
