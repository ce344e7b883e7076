"""The one way to change a database: a new revision, in one transaction with whatever was not yet saved."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from geodecide.contract.errors import InputError
from geodecide.contract.standard import ASSET_ID, STANDARD_COLUMNS
from geodecide.db import sql
from geodecide.db.workspace import Workspace
from geodecide.formats.interruption import completing
from geodecide.formats.reading.headers import Match
from geodecide.store import database
from geodecide.store.baseline import read_baseline, save_baseline
from geodecide.store.events import replace_views
from geodecide.store.opening import START, has_old_inspections, saved_record, with_edits, with_start
from geodecide.store.record import Record
from geodecide.store.register import Register
from geodecide.store.repeats import save_source
from geodecide.store.revisions import Revision, RevisionKind, save_revision
from geodecide.store.roles import LEADERS, role_of
from geodecide.store.sources import CLEARED, EVENT_DAYS, EXISTS, ID, LINE, SOURCE, Source, SourceKind, with_days
from geodecide.store.today import Differences, bring_up_to_date


@dataclass
class Writer:
    """Call `begin`, then `add` for each source, then `finish`. Until `begin`, the workspace's tables can change."""

    record: Record
    """As it stands, with what has been added."""
    saved: Record
    """As it was in the file."""
    today: date
    assets_type: str | None
    """VIEW, BASE TABLE, or None in a new database."""
    staged: list[Source] = field(default_factory=list)
    """The added sources as they were given, with the rows that only repeat."""

    def begin(
        self,
        kind: RevisionKind,
        summary: str,
        by: str | None = None,
        why: str | None = None,
        withdraws: int | None = None,
    ) -> Revision:
        """Save what SQL or an older format left unsaved, and open a revision after it."""
        workspace, unsaved = self.record.workspace, self.record
        old_inspections = has_old_inspections(workspace)
        database.begin(workspace)
        revisions = [
            revision if revision.made_at else save_revision(workspace, revision) for revision in unsaved.revisions
        ]
        revisions.append(
            save_revision(workspace, Revision(unsaved.revision + 1, None, kind, summary, by, why, withdraws))
        )
        self.record = replace(self.saved, revisions=revisions)
        for source in unsaved.all_sources[len(self.saved.all_sources) :]:
            self.record = self.record.including(save_source(self.record, source))
        if old_inspections:
            workspace.run(f"DROP TABLE {database.INSPECTIONS}")
        return revisions[-1]

    def add(self, kind: SourceKind, name: str, table: str, matches: Mapping[str, Match]) -> None:
        """Save a source of the open revision. `table` has `LINE`, a column under each name of `matches`, in SI,
        and, unless it is from a file, `CLEARED` and `EXISTS`. A file's may have `CLEARED`."""
        stored_columns = self.stored_columns(matches)
        values = {
            stored.header: sql.name(column)
            if stored.factor == 1
            else f"{sql.name(column)} / {sql.literal(stored.factor)}"
            for column, stored in stored_columns.items()
            if column != ASSET_ID.name
        }
        present = set(map(sql.name, self.record.workspace.types(table)))
        columns = [f"asset_id AS {ID}", *filter(present.__contains__, (LINE, CLEARED, EXISTS)), sql.aliased(values)]
        dates = {column: sql.name(stored_columns[column].header) for column in EVENT_DAYS if column in stored_columns}
        rows = with_days(f"SELECT {', '.join(filter(None, columns))} FROM {table}", dates, self.today)
        names = {stored.header: column for column, stored in stored_columns.items()}
        self.staged.append(self.record.stage(kind, name, rows, names, self.today))
        self.record = self.record.including(save_source(self.record, self.staged[-1]))

    def stored_columns(self, matches: Mapping[str, Match]) -> dict[str, Match]:
        """The header and unit under which `assets` holds each of these columns, or will."""
        declared = {
            **STANDARD_COLUMNS,
            **{name: match.column for name, match in matches.items() if match.declared},
        }.values()
        register = Register.open(self.record.workspace, self.record.path, declared, self.record.types)
        return {name: register.stored_as(match.column) or Match(name, match.column) for name, match in matches.items()}

    def finish(self) -> Differences:
        """Bring `assets`, and all that is kept beside it, into line with the record."""
        record, workspace = self.record, self.record.workspace
        baseline = read_baseline(workspace)
        added = record.all_sources[len(self.saved.all_sources) :]
        before = record.at(self.saved.revision) if record.revisions[-1].withdraws else None
        everything = not baseline or self.today > baseline.last_day
        changes = [source for source in added if source.stored or source.kind == "sql"]
        if self.assets_type == "VIEW" or not (everything or changes or before):
            return Differences()
        stored_types = workspace.types(database.ASSETS) if self.assets_type else {}
        older = [layout for layout in record.layouts if layout.sources[0] not in added]
        # A column that comes back, after it was dropped, brings every asset's value with it.
        everything |= any(layout.holds(header) for header in record.types.keys() - stored_types for layout in older)
        if before:
            # Which value stands may turn on the dates in another column, so an undo works out all the columns again.
            everything |= bool(added) or any(stored_types.get(h, t) != t for h, t in record.types.items())
        ids = None if everything else assets_of_change(before, record) if before else self._ids(changes)
        differences = bring_up_to_date(
            record, self.today, ids, [*record.types] if everything or before else self._headers(changes)
        )
        replace_views(record)
        unchanged = {}
        if baseline and not (differences.added or differences.removed or any(s.kind == "sql" for s in added)):
            same = [h for h, t in record.types.items() if baseline.types.get(h) == t and h not in differences.changed]
            unchanged = {header: baseline.checksums[header] for header in same if record.id_header in same}
        save_baseline(record, self.today, unchanged)
        return differences

    def _ids(self, sources: list[Source]) -> str:
        rows = " UNION ALL ".join(f"SELECT {ID} FROM {s.table} WHERE {SOURCE} = {s.number}" for s in sources)
        return database.temporary(self.record.workspace, "ids", f"SELECT DISTINCT {ID} FROM ({rows})")

    def _headers(self, sources: list[Source]) -> list[str]:
        """The headers whose values the sources may have changed."""
        record, tables = self.record, {source.table for source in sources}
        layouts = [layout for layout in record.layouts if layout.sources[0].table in tables]
        given = {header for header in record.types if any(layout.holds(header) for layout in layouts)}
        wholes = {role_of(record.names.get(header, "")) for header in given} & LEADERS.keys()
        return [h for h in record.types if h in given or role_of(record.names.get(h, "")) in wholes]


def assets_of_change(before: Record, after: Record) -> str:
    """Make a table of the `ID` of each asset that has a row in only one of two states of the record."""
    rows = [f"SELECT '' AS {ID} WHERE FALSE"]
    for record, other in ((before, after), (after, before)):
        for layout in record.layouts:
            if numbers := [str(source.number) for source in layout.sources if source.revision not in other.standing]:
                rows.append(f"SELECT {ID} FROM {layout.rows} WHERE {SOURCE} IN ({', '.join(numbers)})")
    return database.temporary(after.workspace, "ids", f"SELECT DISTINCT {ID} FROM ({' UNION ALL '.join(rows)})")


@contextmanager
def revising(workspace: Workspace, path: Path, *, create: bool = False) -> Iterator[Writer]:
    """Open a database for one revision, which is committed if the block succeeds."""
    with database.writing(workspace, path, create=create):
        saved = saved_record(workspace, path)
        assets_type = database.table_type(workspace, database.ASSETS)
        if assets_type is None and saved.sources:  # dropped with SQL, which deleted every asset
            columns = ", ".join(f"NULL::{sql_type} AS {sql.name(header)}" for header, sql_type in saved.types.items())
            workspace.run(f"CREATE TABLE {database.ASSETS} AS SELECT {columns} LIMIT 0")
            assets_type = "BASE TABLE"
        if assets_type is None and not create:
            raise InputError(f"{path} has no table or view called assets. Fill it with `geodecide import`.")
        if assets_type == "BASE TABLE":
            record = with_edits(saved) if saved.all_sources else with_start(saved)
        else:
            record = saved.including(START) if assets_type and not saved.revisions else saved
        writer = Writer(record, saved, date.today(), assets_type)
        yield writer
        with completing(path, f"Revision {writer.record.revision} of {path}"):
            workspace.run("COMMIT")
