"""The `geodecide` command: the core's commands, each plugin's, and the exit codes."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from geodecide.cli import (
    calibrate,
    check,
    compare,
    demo,
    explain,
    forecast,
    history,
    importing,
    plan,
    plugins,
    rank,
    record,
    report,
    rules,
    undo,
)
from geodecide.cli.help import PlainFlags
from geodecide.contract.errors import InputError
from geodecide.formats.interruption import Interruption, listening
from geodecide.host.registry import Registry, load_plugins

_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo.demo,
    "import": importing.import_files,
    "check": check.check,
    "rank": rank.rank,
    "explain": explain.explain,
    "record": record.record,
    "history": history.history,
    "undo": undo.undo,
    "forecast": forecast.forecast,
    "plan": plan.plan,
    "compare": compare.compare,
    "calibrate": calibrate.calibrate,
    "report": report.report,
}
_GROUPS = (rules.app, plugins.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"geodecide {version('geodecide')}")
        raise typer.Exit


def build_app(registry: Registry, only: str = "") -> typer.Typer:
    """Every command, or just the one that `only` names, since typer prepares each before it runs any."""
    app = typer.Typer(cls=PlainFlags, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def geodecide(
        context: typer.Context,
        version: Annotated[
            bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
        ] = False,
    ) -> None:
        """Which slopes and retaining walls to fix first, and why. Start with `geodecide demo`."""
        context.obj = registry

    groups: dict[object, tuple[typer.Typer, str | None]] = {group.info.name: (group, None) for group in _GROUPS}
    for plugin in registry.plugins:
        for group in plugin.commands:
            if group.info.name in _COMMANDS or group.info.name in groups:
                registry.failures[plugin.name] = f"its command name '{group.info.name}' is taken"
            else:
                groups[group.info.name] = group, "Models"
    wanted = {only} if only in _COMMANDS or only in groups else {*_COMMANDS, *groups}
    for name, command in _COMMANDS.items():
        if name in wanted:
            app.command(name)(command)
    for group_name, (group, panel) in groups.items():
        if group_name in wanted:
            app.add_typer(group, rich_help_panel=panel)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    # OpenBLAS's threads otherwise keep a core busy for a tenth of a second after numpy loads, and after each product.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # 2 to this power, in processor cycles
    gc.set_threshold(50_000)  # start-up makes many objects and no garbage
    atexit.register(gc.freeze)  # nor need they be collected on the way out
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    with listening() as interruption:
        try:
            _run(arguments, interruption)
        finally:
            if interruption.signal_number:
                _exit_interrupted(interruption, interruption.signal_number)


def _exit_interrupted(interruption: Interruption, signal_number: int) -> None:
    """Say what was kept, and exit as a shell expects: 130 after Ctrl-C, and 143 after SIGTERM."""
    kept = " ".join(f"{change} was kept." for change in interruption.kept)
    print(f"Interrupted. {kept or 'Nothing was changed.'}", file=sys.stderr)
    sys.exit(128 + signal_number)


def _run(arguments: Sequence[str] | None, interruption: Interruption) -> None:
    try:
        first = next(iter(sys.argv[1:] if arguments is None else arguments), "")
        build_app(load_plugins(), first)(arguments, prog_name="geodecide")
    except Exception as error:
        if interruption.signal_number:  # a library has turned the interruption into an error of its own
            return
        from geodecide.views.console import warn

        # A full disk reaches us as either of the last two.
        if isinstance(error, InputError | OSError) or type(error).__name__ == "IOException":
            warn(f"Error: {error}", "red")
            sys.exit(2)
        if os.environ.get("GEODECIDE_TRACEBACK"):
            raise
        warn(f"Unexpected {type(error).__name__}: {error}\nSet GEODECIDE_TRACEBACK=1 to see where.", "red")
        sys.exit(1)
