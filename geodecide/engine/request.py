"""What a user asks for, in every command that ranks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from os import PathLike, fspath
from typing import TypedDict

from geodecide.contract.errors import InputError
from geodecide.formats.documents import LocatedStr
from geodecide.rules.forms import read_value
from geodecide.rules.names import AS_OF

type Rulesets = str | PathLike[str] | Sequence[str | PathLike[str]]
"""An installed ruleset's name or a file; or several, each laid over those before it."""

DEFAULT_RULESET = "default"


class MethodArguments(TypedDict, total=False):
    """The keyword arguments of a Python function that assesses assets."""

    parameters: Mapping[str, object] | None
    as_of: date | str | None
    revision: int | None


class RankingArguments(MethodArguments, total=False):
    """The same, for a function that can keep to some of the assets."""

    where: str | None


def read_date(value: date | str, option: str) -> date:
    """The date that was given for an option, which the error names if it is none."""
    day = read_value(LocatedStr(str(value), option), AS_OF)
    assert isinstance(day, date)
    return day


@dataclass(frozen=True)
class Request:
    """The rules, the assets, the day and the revision of a ranking."""

    rulesets: tuple[str, ...] = (DEFAULT_RULESET,)
    """Each lies over those before it."""
    where: str | None = None
    settings: Mapping[str, str] = field(default_factory=dict)
    """Parameters' values, as they would be typed."""
    as_of: date = field(default_factory=date.today)
    revision: int | None = None
    """None is the latest."""

    @classmethod
    def of(
        cls,
        ruleset: Rulesets = DEFAULT_RULESET,
        where: str | None = None,
        parameters: Mapping[str, object] | None = None,
        as_of: date | str | None = None,
        revision: int | None = None,
    ) -> Request:
        """Check arguments as a user gives them, and make the request."""
        references = [ruleset] if isinstance(ruleset, str | PathLike) else ruleset
        day = read_date(as_of or date.today(), "--as-of")
        if revision is not None and (not isinstance(revision, int) or revision < 0):
            raise InputError(f"--revision takes a number that `geodecide history` lists, not {revision!r}.")
        settings = {name: str(value) for name, value in (parameters or {}).items()}
        return cls(tuple(fspath(each) for each in references) or (DEFAULT_RULESET,), where, settings, day, revision)
