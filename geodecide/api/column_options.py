"""A command's options, made from the declarations of the columns that they give."""

from collections.abc import Callable, Sequence
from dataclasses import field, make_dataclass
from typing import Annotated, Any

import typer

from geodecide.cli.bundles import with_bundles
from geodecide.contract.columns import Column

type Command = Callable[..., None]

_METAVARS = {"number": "N", "boolean": "yes|no", "date": "DATE"}


class GivenOptions:
    """What the user typed for the options that `with_column_options` adds."""

    def by_column(self) -> dict[str, str]:
        """The text of each option that was given, for `geodecide.api.network.given_inputs` to check and convert."""
        return {name: text for name, text in vars(self).items() if text is not None}


def with_column_options(
    columns: Sequence[Column], panel: str | Callable[[Column], str], *, show_defaults: bool = True
) -> Callable[[Command], Command]:
    """A decorator that gives a command one option for each column, in place of its `given: GivenOptions`.

    `panel` is the options' heading in `--help`, or gives each column's. Put it above `with_answers`.
    """
    heading = panel if callable(panel) else lambda _: panel
    fields = [(c.name, _option(c, heading(c), show_defaults), field(default=None)) for c in columns]

    def decorate(command: Command) -> Command:
        command.__annotations__["given"] = make_dataclass("Options", fields, bases=(GivenOptions,))
        return with_bundles(command)

    return decorate


def scatter_apart(panel: str) -> Callable[[Column], str]:
    """A `panel` that lists the coefficients of variation and the distribution under a heading of their own."""
    return lambda column: "Scatter" if column.name.endswith("_cov") or column.name == "distribution" else panel


def _option(column: Column, panel: str, show_defaults: bool) -> Any:
    words = column.description if column.kind == "text" else f"{column.description}: {column.valid}"
    if show_defaults and column.required:
        words += ". Required"
    elif show_defaults and column.default is not None:
        words += f". Default {column.default}"
    option = typer.Option(help=f"{words}.", metavar=_METAVARS.get(column.kind, "WORD"), rich_help_panel=panel)
    return Annotated[str | None, option]
