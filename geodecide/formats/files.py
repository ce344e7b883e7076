"""Files are written whole or not at all."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from geodecide.contract.errors import InputError
from geodecide.formats.interruption import completing


@contextmanager
def whole_file(path: Path, *, replace: bool = True) -> Iterator[Path]:
    """Yield a draft path with the same name, which becomes `path` only if the block succeeds."""
    target = path.resolve()
    try:
        with TemporaryDirectory(dir=target.parent, prefix=".geodecide-") as folder:
            draft = Path(folder) / path.name
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            with completing(target, f"The file {path}"):
                if not replace:  # one step both tests the name and takes it, so that only one of two programs can
                    target.touch(exist_ok=False)
                draft.replace(target)
    except FileExistsError as error:
        raise InputError(f"{path} already exists, and was left as it is.") from error
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from error


def require_other_file(output: Path, *inputs: Path) -> None:
    """Refuse to write over a file that is being read."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"Cannot write {output}: it is one of the files being read. Give another name.")


def require_writable(path: Path, endings: Sequence[str]) -> None:
    """Refuse a name that cannot be written, before any long work."""
    if path.suffix.lower() not in endings:
        raise InputError(f"Cannot write {path}: end the name in {', '.join(endings[:-1])} or {endings[-1]}.")
    if not path.resolve().parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")


def printable(path: str | Path) -> str:
    """A file's name as text that can be stored and shown, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")
