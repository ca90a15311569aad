"""Splitting a text file's rows into cells. They stay text here; `cells` reads the numbers."""

import csv
import io
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from optdyn.streams.names import shown
from optdyn.streams.table import check_rows

_BLOCK_SIZE = 4 << 20
_MOST_LINES_IN_A_CELL = 1000


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """The file's text, decompressed if its name ends in .gz, .bz2 or .zst."""
    try:
        with io.TextIOWrapper(pa.input_stream(str(path)), encoding=encoding) as file:
            yield file
    except UnicodeError:
        raise ValueError(
            f"{path} is not {encoding} text; save it as UTF-8, or give --encoding"
            " (Excel writes cp1252 or utf-16)"
        ) from None


def count_lines(path: Path, skipped: int) -> int:
    lines = -skipped
    with pa.input_stream(str(path)) as file:
        while block := file.read(_BLOCK_SIZE):
            lines = check_rows(lines + (block.count(b"\n") or block.count(b"\r")))
    return max(lines, 0)


def read_batches(
    path: Path, encoding: str, delimiter: str, skipped: int, width: int
) -> Generator[pa.RecordBatch, None, None]:
    """The rows below the first `skipped` lines, without the blank ones."""
    blank_row = re.compile(rf'\n(?:[ \t{re.escape(delimiter)}]|"")+(?=\n)')
    with open_text(path, encoding) as file:
        lines_above = sum(1 for _ in islice(file, skipped))
        for block in _blocks(file):
            text = blank_row.sub("\n", f"\n{block}\n")
            try:
                batches = _split(text, delimiter, width)
            except pa.ArrowInvalid:
                problem = _find_ragged_row(text, delimiter, width, lines_above)
                raise ValueError(f"{path}, {problem}") from None
            for batch in batches:
                if '"' in text:
                    _refuse_swallowed_rows(batch, delimiter)
                yield batch
            lines_above += block.count("\n")


def _blocks(file: TextIO) -> Iterator[str]:
    """Whole lines, ending outside quotes. The search is bounded: one may be an inch mark."""
    while start := file.read(_BLOCK_SIZE):
        parts = [start + file.readline()]
        quotes = parts[0].count('"')
        while quotes % 2 and len(parts) < _MOST_LINES_IN_A_CELL:
            parts.append(file.readline())
            quotes += parts[-1].count('"')
        yield "".join(parts)


def _split(text: str, delimiter: str, width: int) -> list[pa.RecordBatch]:
    # Arrow gets a copy and no callbacks: a Python object that one of its threads still holds at
    # exit aborts the interpreter.
    copy = pa.BufferOutputStream()
    size = copy.write(text.encode())
    names = [str(place) for place in range(width)]
    return pyarrow.csv.read_csv(
        pa.BufferReader(copy.getvalue()),
        pyarrow.csv.ReadOptions(column_names=names, block_size=size + 1, use_threads=False),
        pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    ).to_batches()


def _find_ragged_row(text: str, delimiter: str, width: int, lines_above: int) -> str:
    lines = text.split("\n")[1:]
    records, start = csv.reader(lines, delimiter=delimiter), 0
    with suppress(csv.Error):  # a cell that goes on and on
        for record in records:
            if record and len(record) != width:
                break
            start = records.line_num
    one_column = width == 1 and delimiter == ","
    advice = "; for one column with decimal commas, give --delimiter ';'" if one_column else ""
    return (
        f"line {lines_above + start + 1:,}: '{shown(''.join(lines[start : start + 1]))}' does not"
        f" split into the header's {width} fields. Mend or remove that row, or say where the table"
        f" starts with --skip-rows{advice}"
    )


def _refuse_swallowed_rows(batch: pa.RecordBatch, delimiter: str) -> None:
    """A stray quote can take in the rows below it and leave no ragged row, so look in its cell."""
    for place, cells in enumerate(batch.columns):
        full = batch.num_columns - 1
        for cell in cells.filter(pc.match_substring(cells, "\n")).to_pylist():
            first, *rest = (line.count(delimiter) for line in cell.strip("\n").split("\n"))
            if rest and first == full - place and rest[0] in (full, place):
                raise ValueError(f"a quote is not closed on its line, in the cell '{shown(cell)}'")
