"""What a forecast and a plan have in common."""

from collections.abc import Sequence
from pathlib import Path

from geodecide.db.workspace import Workspace
from geodecide.engine.ranking import Ranking
from geodecide.formats.writing.results import Result


class FromRanking(Result):
    """A result that shares its ranking's workspace and register, so closing either closes both."""

    ranking: Ranking

    @property
    def workspace(self) -> Workspace:  # type: ignore[override]
        return self.ranking.workspace

    @property
    def register_columns(self) -> Sequence[str]:
        return self.ranking.register_columns

    def register_table(self, names: Sequence[str]) -> str:
        return self.ranking.register_table(names)

    def require_safe_output(self, path: Path) -> None:
        self.ranking.require_safe_output(path)
