"""Finding rulesets and those that they extend, and laying them one over another."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from geodecide.contract.errors import InputError, suggestion
from geodecide.contract.standard import GRADE
from geodecide.formats.documents import LocatedStr, read_document
from geodecide.rules.schema import ChainLink, Example, Parameter, RulesetFile, Treatment

MAX_ANCESTORS = 20
"""In one line of descent."""
MAX_FILES = 100


@dataclass(frozen=True)
class Ruleset:
    """Files in layers, each after all that it extends. A later entry replaces an earlier one of the same name."""

    files: tuple[RulesetFile, ...]
    paths: tuple[Path, ...]
    requested: tuple[Path, ...]
    """The files that were asked for by name, in order. The others are their ancestors."""

    @property
    def path(self) -> Path:
        return self.requested[-1]

    @property
    def own(self) -> RulesetFile:
        return self.files[self.paths.index(self.path)]

    @property
    def name(self) -> str:
        return " + ".join(self.files[self.paths.index(path)].name for path in self.requested)

    @property
    def own_paths(self) -> list[Path]:
        """The ruleset's own file, after its parts: those of its ancestors that are in a folder of its name."""
        return [path for path in self.paths if path.parent == self.path.with_suffix("") or path == self.path]

    @property
    def parents(self) -> list[str]:
        """What it extends, other than its own parts."""
        return [parent for parent in self.own.extends if not parent.startswith(f"{self.path.stem}/")]

    @property
    def examples(self) -> list[Example]:
        return [example for path in self.own_paths for example in self.files[self.paths.index(path)].examples]

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        merged: dict[str, Parameter] = {}
        for file in self.files:
            for name, entry in file.parameters.items():
                merged[name.lower()] = entry.inheriting(merged.get(name.lower()))
        return merged

    @property
    def treatments(self) -> dict[LocatedStr, Treatment]:
        merged = {name: entry for file in self.files for name, entry in file.treatments.items()}
        return {name: entry for name, entry in merged.items() if entry is not None}

    @property
    def rank_by(self) -> list[LocatedStr]:
        return _last([file.rank_by for file in self.files], [LocatedStr("risk desc", self.own.name.place)])

    @property
    def chain(self) -> list[ChainLink]:
        return _last([file.chain for file in self.files], [])

    @property
    def handled_outputs(self) -> list[LocatedStr]:
        return _last([file.handled_outputs for file in self.files], [])

    @property
    def minor_inputs(self) -> list[LocatedStr]:
        return _last([file.minor_inputs for file in self.files], [])

    @property
    def withdrawn(self) -> dict[str, str]:
        """What to do in place of each name that is no longer read."""
        entries = (entry for file in self.files for entry in file.withdrawn.items())
        return {name.strip().lower(): remedy for names, remedy in entries for name in names.split(",")}

    @property
    def grade_labels(self) -> dict[str, str]:
        """What the user calls each grade, by its letter."""
        labels = _last([file.grade_labels for file in self.files], [LocatedStr(grade) for grade in GRADE.choices])
        return dict(zip(GRADE.choices, map(str, labels), strict=True))


def _last[T](stated: Sequence[T | None], otherwise: T) -> T:
    return next((value for value in reversed(stated) if value is not None), otherwise)


def load_ruleset(references: str | Path | Sequence[str | Path], installed: Mapping[str, Path]) -> Ruleset:
    """Load an installed ruleset by its name, or a file by its path; or several, each laid over those before it.

    An ancestor that several files share is read once, and lies under all of them.
    """
    loaded: dict[Path, tuple[Path, RulesetFile]] = {}

    def load(reference: LocatedStr, descendants: list[Path]) -> Path:
        path = _locate(reference, descendants[-1].parent if descendants else Path(), installed)
        if (identity := path.resolve()) in loaded:
            return loaded[identity][0]
        line = [*descendants, path]
        if identity in map(Path.resolve, descendants):
            raise InputError(f"{reference.place}: `extends` forms a cycle: {' -> '.join(map(str, line))}.")
        if len(descendants) > MAX_ANCESTORS:
            raise InputError(f"{reference.place}: `extends` goes deeper than the limit of {MAX_ANCESTORS}.")
        if len(loaded) >= MAX_FILES:
            raise InputError(f"{path}: the rulesets are made of more than the limit of {MAX_FILES} files.")
        file = read_document(path, RulesetFile)
        for parent in file.extends:
            load(parent, line)
        loaded[identity] = path, file
        return path

    listed = [references] if isinstance(references, str | Path) else references
    requested = dict.fromkeys([load(LocatedStr(str(reference)), []) for reference in listed])
    paths, files = zip(*loaded.values(), strict=True)
    return Ruleset(files, paths, tuple(path for path in paths if path in requested))


def _locate(reference: LocatedStr, folder: Path, installed: Mapping[str, Path]) -> Path:
    """The file of an installed ruleset, of a part of one such as `default/soils`, or at a path from the folder."""
    if reference.lower() in installed:
        return installed[reference.lower()]
    whole, _, part = reference.lower().partition("/")
    if whole in installed and part:
        parts = {path.stem: path for path in installed[whole].with_suffix("").glob("*.yaml")}
        if part in parts:
            return parts[part]
    path = folder / reference
    if len(reference) < 250 and path.suffix.lower() in (".yaml", ".yml") and path.is_file():
        return path
    raise InputError(
        f"{reference.place and reference.place + ': '}There is no ruleset '{reference}'."
        f"{suggestion(reference, installed)} Give a .yaml file, or one of: {', '.join(installed)}."
    )


def find_rulesets(installed: Mapping[str, Path], folder: Path) -> dict[str, Ruleset]:
    """The installed rulesets and a folder's, by what `--ruleset` takes. Other YAML files are passed over."""
    found = {name: load_ruleset(name, installed) for name in installed}
    for path in sorted([*folder.glob("*.yaml"), *folder.glob("*.yml")]):
        with suppress(InputError):
            found[str(path)] = load_ruleset(path, installed)
    return found
