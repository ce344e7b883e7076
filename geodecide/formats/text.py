"""Users' text: from bytes, and folded so that case, spacing and accents do not matter."""

import io
import re
import shutil
import unicodedata
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO, AnyStr

from geodecide.contract.errors import InputError

# What spreadsheets and editors save in. DOS and mainframe code pages would only win on short files by luck.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be",
    "cp1252", "cp1250", "cp1251", "cp932", "cp949", "gb18030", "big5hkscs",
)  # fmt: skip
PIECE = 2**20


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """The key under which a header or name is matched: `Asset ID` and `asset-id` are both `asset_id`."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)))
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


def words(text: str) -> list[str]:
    """The folded words of a header or name: `MaxHeightFt` is max, height and ft."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", text.replace("%", " percent "))
    return [word for word in fold(spaced).split("_") if word]


def tidy(text: str) -> str:
    """Text without the differences that no one can see: NULs, no-break spaces and loose accents."""
    return unicodedata.normalize("NFC", text.replace("\0", "").replace("\u00a0", " "))


def _require_size(path: Path, limit: int) -> None:
    if path.stat().st_size > limit:
        raise InputError(f"{path} is larger than the limit of {limit / 1e6:,.0f} MB for such a file.")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        _require_size(path, limit)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def pieces[AnyStr: (bytes, str)](stream: IO[AnyStr]) -> Iterator[AnyStr]:
    """A text in runs of whole lines, so that it is never all in memory."""
    while piece := stream.read(PIECE) + stream.readline():
        yield piece


def detect_encoding(data: bytes) -> str | None:
    """The encoding of a text; None for bytes that are no text."""
    import chardet

    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]


def is_plain_ascii(path: Path, limit: int) -> bool:
    """Whether a file has nothing to decode or to tidy. One of more than `limit` bytes is refused."""
    _require_size(path, limit)
    with path.open("rb") as stream:
        return all(piece.isascii() and b"\0" not in piece for piece in iter(lambda: stream.read(PIECE), b""))


def copy_as_utf8(path: Path, copy: Path, limit: int, encoding: str | None = None) -> str:
    """Write a file's tidied text to `copy`, and return the encoding that it was read in."""
    if is_plain_ascii(path, limit) and encoding is None:
        shutil.copyfile(path, copy)
        return "ascii"
    data = path.read_bytes()
    found = encoding or detect_encoding(data)
    if found is None:
        raise InputError(f"{path} is not a text file.")
    try:
        with copy.open("w", encoding="utf-8", newline="") as written:
            for at, piece in enumerate(pieces(io.TextIOWrapper(io.BytesIO(data), found, newline=""))):
                written.write(tidy(piece if at else piece.removeprefix("\ufeff")))
    except (UnicodeError, LookupError) as error:
        cause = getattr(error, "reason", error)  # without a position, which would count from the piece
        raise InputError(f"Cannot read {path} as {found}: {cause}. Save it as UTF-8.") from error
    return found


def first_few(items: Collection[str], most: int = 5) -> str:
    """Some of a list, for a message: a, b, c and 12 more."""
    return ", ".join(islice(items, most)) + (f" and {len(items) - most:,} more" if len(items) > most else "")
