"""Two rankings: who entered and left the top, the largest moves, and where the total risk went."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from geodecide.comparison.changes import Comparison, Side
from geodecide.formats.wording import amount, count
from geodecide.views.console import Cell, heading, plain, say, table

_MOST_MOVES = 10
_MOST_LISTED = 5
_MOST_VALUES = 4
_COMINGS_AND_GOINGS = {
    "no longer ranked": "No longer ranked",
    "newly ranked": "Newly ranked",
    "new": "New assets",
    "removed": "Removed assets",
}


def show_comparison(comparison: Comparison, written: Path | None = None) -> None:
    before, after, top = comparison.before, comparison.after, comparison.top
    say(f"From {_label(before)}", "bold")
    say(f"to {_label(after)}", "bold")
    if before.fingerprint and after.fingerprint:
        same = before.fingerprint == after.fingerprint
        say("The rules and models are the same." if same else "The rules, parameters or models differ.")
    entered, left = comparison.entered(), comparison.left()
    if not entered and not left:
        heading(f"The same assets are in the top {top}")
    _show_assets(comparison, f"Entered the top {top}", entered)
    _show_assets(comparison, f"Left the top {top}", left)
    _show_assets(comparison, f"Largest {'other ' if entered or left else ''}moves", comparison.moves(_MOST_MOVES))
    totals = comparison.totals()
    for change, title in _COMINGS_AND_GOINGS.items():
        if change in totals:
            assets = totals[change][0]
            shown = f", the first {_MOST_LISTED} shown" if assets > _MOST_LISTED else ""
            _show_assets(comparison, f"{title}: {assets:,}{shown}", comparison.having(change, _MOST_LISTED))
    _show_total(comparison, totals)
    if written:
        say(f"Wrote {count(sum(assets for assets, _ in totals.values()), 'row')} to {written}")


def _label(side: Side) -> str:
    stamps = [side.as_of and f"as of {side.as_of}", side.revision and f"revision {side.revision}"]
    return f"{side.path} ({', '.join(filter(None, [count(side.assets, 'asset'), *stamps]))})"


def _risk(risk: float | None, side: Side) -> str:
    return amount(risk, side.currency or "" if side.is_loss else "")


def _show_assets(comparison: Comparison, title: str, rows: Sequence[Mapping[str, Any]]) -> None:
    cells: list[list[Cell]] = [
        [
            plain(row["asset_id"], "bold"),
            *("-" if row[rank] is None else f"{row[rank]:,}" for rank in ("rank_before", "rank_after")),
            _risk(row["risk_before"], comparison.before),
            _risk(row["risk_after"], comparison.after),
            _why(row),
        ]
        for row in rows
    ]
    if cells:
        table(["asset", "was #", "now #", "risk was", "now", "why"], cells, title)


def _why(row: Mapping[str, Any]) -> str:
    change, reason = row["change"], row["reason_after"]
    if change == "displaced":
        return "no change of its own"
    if change in ("new", "removed", "no longer ranked"):
        label = row["status_after"] if change == "no longer ranked" else change
        return ": ".join(filter(None, [label or change, reason or row["reason_before"]]))
    lines = (row["changed_values"] or "").split("; ")[:_MOST_VALUES]
    if reason and reason != row["reason_before"]:
        lines.append(f"now: {reason}")
    return "\n".join(filter(None, lines)) or "the files' other columns do not say"


def _show_total(comparison: Comparison, totals: Mapping[str, tuple[int, float]]) -> None:
    before, after = comparison.before, comparison.after
    if cause := comparison.other_scale:
        say()
        say(f"{cause}, so only the ranks compare.", "yellow")
        return
    difference = sum(risk for _, risk in totals.values())
    share = f", {difference / abs(before.risk):+.1%}" if before.risk else ""
    outcome = f"{_signed(difference, after)}{share}" if difference else "no change"
    heading(f"Total risk {_risk(before.risk, before)} to {_risk(after.risk, after)} ({outcome})")
    parts = [part for part in ("risk rose", "risk fell", *_COMINGS_AND_GOINGS) if part in totals]
    if parts:
        table(["", "assets", "risk"], ([p, f"{totals[p][0]:,}", _signed(totals[p][1], after)] for p in parts))
    if "no longer ranked" in totals:
        say("The risk of an asset that is no longer ranked is unknown, not gone.", "yellow")


def _signed(value: float, side: Side) -> str:
    return f"{'+' if value > 0 else ''}{_risk(value, side)}"
