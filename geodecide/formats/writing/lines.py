"""Text that SQL composes, a line for each row, on every core at once.

DuckDB's own writers spend most of their time on each cell, and on holding rows until their turn comes. One text for
each row, written in parts, takes a third of the time and little memory.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from geodecide.formats.writing.rows import POSITION, ExportRows

# Each part is planned afresh, which takes as long as 5,000 rows do.
LEAST_IN_A_PART, MOST_IN_A_PART = 20_000, 100_000
_PIECE = 2**20  # bytes


@contextmanager
def composed_lines(rows: ExportRows, line: str) -> Iterator[Iterator[bytes]]:
    """The UTF-8 of `line` and a line feed, for each row in order. `line` is SQL over the columns and `POSITION`."""
    stride = min(max(math.ceil(rows.size / rows.workspace.threads), LEAST_IN_A_PART), MOST_IN_A_PART)
    queries = [
        f"SELECT {line} FROM ({rows.numbered}) WHERE {POSITION} >= {start} AND {POSITION} < {start + stride}"
        for start in range(0, rows.size, stride)
    ]

    def pieces(parts: Iterator[Path]) -> Iterator[bytes]:
        for done, part in enumerate(parts):
            rows.progress(done / len(queries))
            with part.open("rb") as text:
                while piece := text.read(_PIECE):
                    yield piece
            part.unlink()

    with rows.workspace.copies(queries, "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''") as parts:
        yield pieces(parts)


def write_lines(rows: ExportRows, path: Path, head: str, line: str, tail: str = "") -> None:
    """Write a file of `head`, the composed lines and `tail`."""
    with path.open("wb") as stream, composed_lines(rows, line) as pieces:
        stream.write(head.encode())
        stream.writelines(pieces)
        stream.write(tail.encode())


def digits(number: str, sql_type: str) -> str:
    """SQL for the shortest text that reads back as a finite number. For a double, `to_json` is quicker than a cast."""
    return f"to_json({number})::VARCHAR" if sql_type == "DOUBLE" else f"{number}::VARCHAR"
