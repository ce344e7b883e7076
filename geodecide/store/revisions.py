"""The numbered changes to a database, and which of them still stand."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from datetime import datetime
from typing import Literal

from geodecide.db.workspace import Workspace
from geodecide.store import database

type RevisionKind = Literal["start", "import", "record", "correction", "training", "undo"]


@dataclass(frozen=True)
class Revision:
    """One change. `start` is what a file held before it kept revisions, and `correction` an edit made with SQL."""

    number: int
    made_at: datetime | None
    """None until the revision is saved, which for a `start` or a `correction` is at the next write."""
    kind: RevisionKind
    summary: str
    by: str | None = None
    why: str | None = None
    withdraws: int | None = None
    withdrawn_by: int | None = None


def read_revisions(workspace: Workspace) -> list[Revision]:
    """The saved revisions of the attached database, in order."""
    return [Revision(*row) for row in workspace.rows(f"FROM {database.REVISIONS} ORDER BY revision")]


def save_revision(workspace: Workspace, revision: Revision) -> Revision:
    saved = replace(revision, made_at=datetime.now().replace(microsecond=0))
    workspace.connection.execute(f"INSERT INTO {database.REVISIONS} VALUES (?, ?, ?, ?, ?, ?, ?)", astuple(saved)[:-1])
    return saved


def mark_withdrawn(revisions: Sequence[Revision]) -> list[Revision]:
    """The same revisions with `withdrawn_by` filled in. An undo that was itself undone withdraws nothing."""
    withdrawn_by: dict[int | None, int] = {}
    for revision in reversed(revisions):
        if revision.number not in withdrawn_by:
            withdrawn_by[revision.withdraws] = revision.number
    return [replace(revision, withdrawn_by=withdrawn_by.get(revision.number)) for revision in revisions]
