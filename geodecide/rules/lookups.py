"""Classifying each distinct text once, and not once for each asset that has it."""

from collections.abc import Callable

from geodecide.contract.columns import Column
from geodecide.db import sql
from geodecide.db.keys import branch_key
from geodecide.db.steps import Step
from geodecide.db.workspace import Workspace
from geodecide.rules.program import Program

MOST_TEXTS = 2000
"""The commonest texts are looked up. Any other is classified where it stands, as it would be with no lookup."""


def classified_once(workspace: Workspace, program: Program, assets: Callable[[Column], str | None]) -> dict[str, Step]:
    """Quicker steps, with the same results, for the rules of the form `classify` that read one column.

    `assets` gives a query of the assets that has a column under its key, or None if the register lacks it.
    """
    steps = {}
    for key, entry in program.compiled.items():
        step = program.steps.get(branch_key(key))
        if not (step and entry.body and entry.body.classified and len(step.needs) == 1):
            continue
        (source,) = step.needs
        if source not in program.columns or not (query := assets(program.columns[source])):
            continue
        text = sql.name(source)
        # A text of no class gets a position past the last case, which gives NULL too.
        rows = workspace.rows(
            f"SELECT {text}, coalesce({step.sql}, {len(entry.body.branches)}) FROM (SELECT {text} FROM ({query})"
            f" WHERE {text} IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC LIMIT {MOST_TEXTS})"
            f" WHERE NOT contains({text}, chr(0))"
        )
        if rows:
            position = f"enum_code(try_cast({text} AS ENUM({sql.literals(known for known, _ in rows)})))::INTEGER + 1"
            found = f"[{', '.join(str(branch) for _, branch in rows)}][{position}]"
            steps[branch_key(key)] = Step(f"CASE WHEN {text} IS NOT NULL THEN coalesce({found}, {step.sql}) END")
    return steps
