"""The arguments and options that several commands share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from geodecide.cli.bundles import with_bundles as with_bundles
from geodecide.contract.errors import InputError

if TYPE_CHECKING:
    from geodecide.engine.ranking import Ranking
    from geodecide.engine.request import Request

Database = Annotated[Path, typer.Argument(metavar="DB", help="The network's DuckDB file.", show_default=False)]
Where = Annotated[
    str | None,
    typer.Option(metavar="EXPR", help="Only the assets that meet a condition, such as \"grade = 'E'\"."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PARAMETER=VALUE", help="Replace a parameter. Repeatable."),
]
AsOf = Annotated[str | None, typer.Option(metavar="DATE", help="Use nothing dated later. Default: today.")]
Top = Annotated[int, typer.Option(min=0, metavar="N", help="How many rows the terminal shows.")]
Rulesets = Annotated[
    list[str] | None,
    typer.Option(
        "--ruleset",
        metavar="NAME_OR_FILE",
        help="An installed ruleset, or a .yaml file. Repeat it to lay one over another. Default: default.",
    ),
]
Revision = Annotated[
    int | None, typer.Option(metavar="N", help="Use the database as it stood at this revision. Default: the latest.")
]


@dataclass(frozen=True)
class MethodOptions:
    """The options of every command that assesses assets. A command takes them through `with_bundles`."""

    ruleset: Rulesets = None
    settings: Settings = None
    as_of: AsOf = None
    revision: Revision = None

    def request(self) -> Request:
        from geodecide.engine.request import Request

        return Request.of(self.ruleset or (), None, pairs("--set", self.settings), self.as_of, self.revision)


@dataclass(frozen=True)
class RankingOptions(MethodOptions):
    """The same, for a command that can keep to some of the assets."""

    where: Where = None

    def request(self) -> Request:
        return replace(super().request(), where=self.where)


def pairs(option: str, given: Sequence[str] | None) -> dict[str, str]:
    """The values of a repeatable NAME=VALUE option."""
    split = [text.partition("=") for text in given or ()]
    for name, equals, _ in split:
        if not equals or not name.strip():
            raise InputError(f"{option} takes NAME=VALUE, not '{name}'.")
    return {name.strip(): value.strip() for name, _, value in split}


def ranked(context: typer.Context, database: Path, wanted: Request) -> Ranking:
    """Rank, with a progress bar."""
    from geodecide.engine.ranking import rank_network
    from geodecide.views.console import progress

    with progress("Ranking") as advance:
        return rank_network(database, context.obj, wanted, advance)


def finish(failures: Sequence[str]) -> None:
    """Exit 1 if a plugin failed, now that the rest has been written."""
    from geodecide.views.console import warn

    for failure in failures:
        warn(failure, "red")
    if failures:
        raise typer.Exit(1)
