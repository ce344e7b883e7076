"""What an import did, and how it read each header."""

from collections.abc import Mapping, Sequence

from geodecide.contract.standard import GEOMETRY
from geodecide.formats.files import printable
from geodecide.formats.reading.event_details import is_detail
from geodecide.formats.reading.headers import Match
from geodecide.formats.reading.map_writing import WrittenMap
from geodecide.formats.text import fold
from geodecide.formats.wording import count, listed
from geodecide.store.importing import Imported
from geodecide.views.changes import show_changes
from geodecide.views.console import say, warn

_MOST_NAMED = 12


def show_import(results: Sequence[Imported], *, dry_run: bool = False) -> None:
    for result in results:
        _show_file(result, dry_run)
    say()
    show_changes(results[0].changes, dry_run=dry_run)


def show_written_map(written: WrittenMap) -> None:
    say(f"Wrote {written.path}, with {count(written.doubts, 'doubt')} as comments.")
    say(f"Correct it, then import with --map {written.path}.")


def show_event_details(details: Mapping[str, str]) -> None:
    """After `record`: which values went with the work or the failure, by their given and their kept names."""
    if details:
        warn(
            f"Kept as {listed([*details.values()])}. To change the asset's own {listed([*details])}, use `record` with"
            " no date."
        )


def _show_file(result: Imported, dry_run: bool) -> None:
    say(f"{printable(result.path)}: {count(result.added, 'asset')} added, {result.updated:,} updated", "bold")
    read = [m for m in result.matches if m.declared or m.column.name == GEOMETRY or is_detail(m.column.name)]
    say("Read: " + ", ".join(map(_reading, read)))
    if kept := [match.column.name for match in result.matches if match not in read]:
        more = f" and {len(kept) - _MOST_NAMED} more" if len(kept) > _MOST_NAMED else ""
        say(f"Kept as they are: {', '.join(kept[:_MOST_NAMED])}{more}")
    for remark in result.remarks:
        warn(remark)
    if result.rejected:
        fate = "would be skipped" if dry_run else f"skipped, and written with the reasons to {result.rejects}"
        warn(f"{count(result.rejected, 'invalid row')} {fate}")


def _reading(match: Match) -> str:
    source = "" if fold(match.header) == match.column.name else f" from '{match.header}'"
    converted = f" (x {match.factor:.4g} to {match.column.unit or 'a ratio'})" if match.factor != 1 else ""
    return match.column.name + source + (f" (from {match.gradient})" if match.gradient else converted)
