"""Finding the header and the delimiter of CSV and TSV files, as people save them."""

import csv
import io
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from optdyn.streams.names import find_column, plain
from optdyn.streams.table import Table
from optdyn.streams.text_rows import count_lines, open_text, read_batches

_HEAD_CHARACTERS = 1 << 20
_TITLE_LINES = 100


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
    with open_text(path, text.encoding) as file:
        head = file.read(_HEAD_CHARACTERS).removeprefix("\ufeff")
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
    batches = read_batches(path, text.encoding, delimiter, first_line, len(names))
    return Table(names, count_lines(path, first_line), batches, delimiter, top)


def _header_line(lines: list[str], target: str) -> int:
    """The line that names the target or, to list the choices from, the first full one."""
    rows = [
        [cell.strip('" \n') for cell in re.split(r"[,;\t|]", line)] for line in lines[:_TITLE_LINES]
    ]
    naming = [
        number
        for number, cells in enumerate(rows)
        if plain(target) in map(plain, cells)
        # Below the first line, one that holds numbers is data that happens to mention the name.
        and not (number > 0 and any(re.fullmatch(r"-?[\d.]+", cell) for cell in cells))
    ]
    if naming:
        # The name alone on a line is a title, if it comes again among other names.
        return next((number for number in naming if sum(map(bool, rows[number])) > 1), naming[0])
    filled = [sum(bool(re.search(r"[^\d\s.+-]", cell)) for cell in cells) for cells in rows]
    return next((number for number, count in enumerate(filled) if 2 * count > max(filled)), 0)


def _sniff_delimiter(lines: list[str]) -> str:
    import duckdb

    # DuckDB sees a copy of a few lines, never the user's path, which it would take for a glob or
    # an address. It is asked for the delimiter alone: its other guesses drop rows without a word.
    offline: Any = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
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
