"""A table shaped like `assets`, seen through the declarations: typed, in SI, and with invalid values marked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from geodecide.contract.columns import Column
from geodecide.contract.errors import InputError, suggestion
from geodecide.contract.standard import ASSET_ID, ASSET_TYPE, STANDARD_COLUMNS
from geodecide.db import sql
from geodecide.db.keys import column_key
from geodecide.db.workspace import Workspace
from geodecide.formats.reading.conversion import Conventions, convert, in_range
from geodecide.formats.reading.headers import Match, Vocabulary, squeeze
from geodecide.formats.text import fold
from geodecide.store.database import ASSETS
from geodecide.store.roles import role_of

INVALID = "invalid"
INVALID_COLUMNS = "invalid_columns"


@dataclass(frozen=True)
class Register:
    """The `assets` of the attached database, or another table with its headers."""

    workspace: Workspace
    path: Path
    table: str
    matches: dict[str, Match]
    """Every stored column but geometry, by name: the declared ones as declared, the rest as they are stored."""

    @classmethod
    def open(
        cls, workspace: Workspace, path: Path, declared: Iterable[Column], types: Mapping[str, str] | None = None
    ) -> Register:
        """`types` gives the headers and their SQL types, where they are not those that `assets` has now."""
        types, vocabulary = types or workspace.types(ASSETS), Vocabulary(declared)
        matches = _declared(path, types, vocabulary)
        for name in (ASSET_ID.name, ASSET_TYPE.name):
            if name in vocabulary.columns and name not in matches:
                raise InputError(f"{path}: assets has no column {name}.{suggestion(name, types)} Add it.")
        used = {match.header for match in matches.values()}
        matches |= {
            header: Match(header, Column(header, kind=sql.kind_of(sql_type)), declared=False)
            for header, sql_type in types.items()
            if header not in used and header.lower() not in vocabulary.columns and not is_shape(sql_type)
        }
        return cls(workspace, path, ASSETS, matches)

    @property
    def columns(self) -> dict[str, Column]:
        return {name: match.column for name, match in self.matches.items()}

    def stored_as(self, column: Column) -> Match | None:
        """The stored column that answers to a declaration, if there is one."""
        match = self.matches.get(column.name) or self._by_squeezed_name.get(squeeze(column.name))
        return match and replace(match, column=column)

    @cached_property
    def _by_squeezed_name(self) -> dict[str, Match]:
        return {squeeze(name): match for name, match in reversed(self.matches.items())}

    def query(self, columns: Iterable[Column], carried: Mapping[str, str] | None = None, join: str = "") -> str:
        """SQL for the stored ones among these columns, each under its `column_key`.

        An invalid value is NULL. It is quoted in `INVALID`, and its column is listed in `INVALID_COLUMNS`.
        `carried` adds columns by name, as SQL over the table (aliased `cells`) and what `join` brings to it.
        """
        stored = [match for column in columns if (match := self.stored_as(column))]
        conversions = convert(self.workspace, self.table, stored, Conventions())
        inner, values, faults, quoted, listed = [], [], [], [], []
        for at, conversion in enumerate(conversions):
            column, cell = conversion.match.column, f"cells.{sql.name(conversion.match.header)}"
            valid, name, key = in_range(f"v{at}", column), sql.literal(column.name), sql.name(column_key(column.name))
            inner.append(f"{conversion.value} AS v{at}")
            values.append(f"v{at} AS {key}" if valid == "TRUE" else f"CASE WHEN {valid} THEN v{at} END AS {key}")
            if valid == "TRUE" and not conversion.faults:
                continue
            inner += [f"{cell} AS c{at}", *([f"{conversion.fault} AS f{at}"] if conversion.faults else [])]
            faults.append(f"f{at} IS NOT NULL OR NOT {valid}" if conversion.faults else f"NOT {valid}")
            quoted.append(f"CASE WHEN {faults[-1]} THEN printf('%s (%s)', {name}, left(c{at}::VARCHAR, 40)) END")
            listed.append(f"CASE WHEN {faults[-1]} THEN {name} END")
        for at, (name, expression) in enumerate((carried or {}).items()):
            inner.append(f"{expression} AS carried{at}")
            values.append(f"carried{at} AS {sql.name(name)}")
        joins = " ".join([*(conversion.join for conversion in conversions), join])
        return (
            f"SELECT {', '.join(values)}, CASE WHEN faulty THEN {sql.joined(quoted, ', ')} END AS {INVALID},"
            f" CASE WHEN faulty THEN [{', '.join(listed)}]::VARCHAR[] END AS {INVALID_COLUMNS}"
            f" FROM (SELECT *, {' OR '.join(faults) or 'FALSE'} AS faulty"
            f" FROM (SELECT {', '.join(inner)} FROM {self.table} cells {joins}))"
        )

    def require_ids(self, table: str) -> None:
        """Refuse a table, made from `query`, whose rows cannot be told apart."""
        identifier = sql.name(column_key(ASSET_ID.name))
        faulty = self.workspace.rows(
            f"SELECT {identifier}, count(*) FROM {table} GROUP BY 1 HAVING count(*) > 1 OR {identifier} IS NULL"
            " ORDER BY 1 NULLS FIRST LIMIT 10"
        )
        if faulty:
            lines = (
                f"{self.path}: {rows:,} rows of assets have the duplicate asset_id '{asset_id}'."
                if asset_id is not None
                else f"{self.path}: asset_id is missing in {rows:,} of the rows of assets."
                for asset_id, rows in faulty
            )
            raise InputError("\n".join([*lines, "Give each asset one row, with an id of its own."]))


def is_shape(sql_type: str) -> bool:
    """Whether a column holds geometry, which no rule reads: WKB in a BLOB, or DuckDB's own type."""
    return sql_type.startswith(("BLOB", "GEOMETRY"))


def standard_names(path: Path, headers: Iterable[str]) -> dict[str, str]:
    """The name of each header that is a standard column, or that has a role of its own in the record."""
    return _standard_names(path, tuple(headers))


@lru_cache(maxsize=16)
def _standard_names(path: Path, headers: tuple[str, ...]) -> dict[str, str]:
    names = {m.header: name for name, m in _declared(path, headers, Vocabulary(STANDARD_COLUMNS.values())).items()}
    folded = {header: fold(header) for header in headers if fold(header) not in STANDARD_COLUMNS}
    return {header: name for header, name in folded.items() if role_of(name) != "other"} | names


def _declared(path: Path, headers: Iterable[str], vocabulary: Vocabulary) -> dict[str, Match]:
    # With words in brackets that are no unit, as in `Height (design)`, a header is some other quantity.
    likely = [header for header in headers if (found := vocabulary.recognise(header)) and found[1] < 2]
    try:
        return vocabulary.match(likely, {}, {})
    except InputError as error:
        raise InputError(f"{path}: {str(error).partition(', or choose')[0].rstrip('.')}.") from error
