"""What a search has worked out so far, in a file beside the database.

Training is a function of its seed, so an interrupted one resumes by running again from the start and
finding here every result that it already had. The file is JSON lines, and is only appended to.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from geodecide.api import InputError


class Journal:
    def __init__(self, database: Path, asset_type: str, fingerprint: str) -> None:
        """Take up the file of an earlier run, if it had this fingerprint."""
        tag = hashlib.sha256(asset_type.encode()).hexdigest()[:8]
        self.path = database.with_name(f"{database.name}.ehc-{tag}.jsonl")
        self.results: dict[str, Any] = {}
        self._header = json.dumps(fingerprint).encode()
        with self._access():
            header, *lines = (self.path.read_bytes() if self.path.exists() else b"").split(b"\n")
        self._started = header == self._header
        self.superseded = bool(header) and not self._started
        for line in lines if self._started else ():
            try:
                self.results.update(json.loads(line))
            except ValueError, TypeError:  # cut short by the interruption: it will be worked out again
                continue

    def record(self, results: Mapping[str, Any]) -> None:
        self.results.update(results)
        with self._access(), self.path.open("ab" if self._started else "wb") as file:
            file.write((b"" if self._started else self._header) + b"\n" + json.dumps(results).encode())
        self._started = True

    def discard(self) -> None:
        with self._access():
            self.path.unlink(missing_ok=True)

    @contextmanager
    def _access(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot keep the search's progress in {self.path}: {error.strerror}."
                " Put the database in a folder that you can write to."
            ) from error
