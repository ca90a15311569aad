"""A user's table as a stream of batches, whatever it came from, and the limits on its size."""

from collections.abc import Generator
from dataclasses import dataclass

import pyarrow as pa

MAX_ROWS = 50_000_000
MAX_BYTES = 10 * 10**9
MAX_FEATURES = 500  # recursive least squares takes time in the square of this


@dataclass(frozen=True)
class Table:
    names: list[str]
    rows: int  # for a text file, its lines: a little more than its rows
    batches: Generator[pa.RecordBatch, None, None]
    delimiter: str | None = None
    lines_above_header: int = 0


def check_rows(rows: int) -> int:
    if rows > MAX_ROWS:
        raise ValueError(f"the table has more than {MAX_ROWS:,} rows, which is the limit")
    return rows
