"""Reading CSV and TSV as people save them. Every cell stays text here; `cells` reads numbers."""

import csv
import io
import re
import tempfile
from collections.abc import Generator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from optdyn.streams.names import find_column, plain, shown
from optdyn.streams.table import Table, check_rows

_HEAD_CHARACTERS = 1 << 20
_TITLE_LINES = 100
_BLOCK_BYTES = 2 << 20


@dataclass(frozen=True)
class TextFormat:
    """What a user may say about a text file. None leaves it to be found from the file."""

    delimiter: str | None = None
    skip_rows: int | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if self.delimiter is not None and not re.fullmatch(r"[\t !#-~]", self.delimiter):
            raise ValueError(f"delimiter should be one ASCII character, not {self.delimiter!r}")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise ValueError(f"encoding {self.encoding!r} is unknown; try cp1252") from None


def open_delimited(path: Path, target: str, text: TextFormat) -> Table:
    """Open a text file whose header is the first line that names `target`."""
    try:
        with io.TextIOWrapper(pa.input_stream(str(path)), encoding=text.encoding) as file:
            head = file.read(_HEAD_CHARACTERS).removeprefix("\ufeff")
    except UnicodeError:
        raise _encoding_error(path, text) from None
    lines = io.StringIO(head).readlines()
    top = _header_line(lines, target) if text.skip_rows is None else text.skip_rows
    if not any(line.strip() for line in lines[top:]):
        raise ValueError(f"{path} is empty" + (f" below line {top}" if top else ""))

    delimiter = text.delimiter or _sniff_delimiter(lines[top : top + 20])
    records = csv.reader(lines[top:], delimiter=delimiter, skipinitialspace=True)
    try:
        names = [name.strip() for name in next(records)]
        first_line = top + records.line_num
        names = _fit_trailing_delimiter(names, next(filter(None, records), names))
    except csv.Error:
        raise ValueError(f"{path} has a quote that is never closed, or is not a table") from None
    try:
        find_column(names, target, "target")
    except ValueError as error:
        raise ValueError(
            f"{error} (the header was read from line {top + 1}, split at {delimiter!r};"
            " --skip-rows and --delimiter change that)"
        ) from None
    batches = _batches(path, TextFormat(delimiter, first_line, text.encoding), len(names))
    return Table(names, _count_lines(path, first_line), batches, delimiter, top)


def _header_line(lines: list[str], target: str) -> int:
    """The line that names the target or, to list the choices from, the first full one."""
    rows = [
        [cell.strip('" \n') for cell in re.split(r"[,;\t|]", line)] for line in lines[:_TITLE_LINES]
    ]
    for number, cells in enumerate(rows):
        # Below the first line, one that holds numbers is data that happens to mention the name.
        is_data = number > 0 and any(re.fullmatch(r"-?[\d.]+", cell) for cell in cells)
        if plain(target) in map(plain, cells) and not is_data:
            return number
    filled = [sum(bool(re.search(r"[^\d\s.+-]", cell)) for cell in cells) for cells in rows]
    return next((number for number, count in enumerate(filled) if 2 * count > max(filled)), 0)


def _sniff_delimiter(lines: list[str]) -> str:
    import duckdb

    # DuckDB sees a copy of a few lines, never the user's path, which it would take for a glob or
    # an address. It is asked for the delimiter alone: its other guesses drop rows without a word.
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    query = """SELECT Delimiter FROM sniff_csv(?, all_varchar = true, header = false, comment = '',
               quote = '', ignore_errors = true)"""
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config=offline) as database:
        sample = Path(folder, "sample.csv")
        sample.write_text(re.sub(r'"[^"]*"', "text", "".join(lines)), encoding="utf-8")
        return database.execute(query, [str(sample)]).fetchall()[0][0]


def _fit_trailing_delimiter(names: list[str], first_row: list[str]) -> list[str]:
    """Some programs end only the header, or only the rows, with a delimiter."""
    if len(first_row) == len(names) + 1 and not first_row[-1].strip():
        return [*names, ""]
    return names[:-1] if len(names) == len(first_row) + 1 and not names[-1] else names


def _count_lines(path: Path, skipped: int) -> int:
    lines = -skipped
    with pa.input_stream(str(path)) as file:
        while block := file.read(_BLOCK_BYTES):
            lines = check_rows(lines + (block.count(b"\n") or block.count(b"\r")))
    return max(lines, 0)


def _batches(path: Path, text: TextFormat, width: int) -> Generator[pa.RecordBatch, None, None]:
    ragged = []

    def on_ragged_row(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.replace(text.delimiter, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    columns = [str(place) for place in range(width)]
    reading = pyarrow.csv.ReadOptions(
        column_names=columns,
        skip_rows=text.skip_rows,
        encoding=text.encoding,
        block_size=_BLOCK_BYTES,
        use_threads=False,
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=text.delimiter, newlines_in_values=True, invalid_row_handler=on_ragged_row
    )
    as_text = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.string()))
    try:
        with pyarrow.csv.open_csv(str(path), reading, parsing, as_text) as reader:
            for batch in reader:
                _refuse_swallowed_rows(batch, text.delimiter or "")
                yield _without_blank_rows(batch)
    except (pa.ArrowInvalid, UnicodeError) as error:
        if ragged:
            raise ValueError(
                f"{path}: the header has {width} fields, but near line {ragged[0].number:,} a row"
                f" has {ragged[0].actual_columns}: '{shown(ragged[0].text)}'. Mend or remove that"
                " row, or say where the table starts with --skip-rows"
            ) from None
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise _encoding_error(path, text) from None
        raise ValueError(f"{path} has no rows, or a quote that is never closed ({error})") from None


def _without_blank_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    def blank(cells: pa.Array) -> pa.Array:
        return pc.equal(pc.utf8_trim_whitespace(cells), "")

    if not blank(batch.column(0)).true_count:
        return batch
    return batch.filter(pc.invert(reduce(pc.and_, map(blank, batch.columns))))


def _refuse_swallowed_rows(batch: pa.RecordBatch, delimiter: str) -> None:
    """A stray quote in the last column takes in the rows below it, yet leaves no ragged row."""
    cells = batch.column(batch.num_columns - 1)
    for cell in cells.filter(pc.match_substring(cells, "\n")).to_pylist():
        if any(line.count(delimiter) == batch.num_columns - 1 for line in cell.split("\n")[1:]):
            raise ValueError(f"a quote is not closed on its line, in the cell '{shown(cell)}'")


def _encoding_error(path: Path, text: TextFormat) -> ValueError:
    return ValueError(
        f"{path} is not {text.encoding} text; save it as UTF-8, or give --encoding"
        " (Excel writes cp1252 or utf-16)"
    )
