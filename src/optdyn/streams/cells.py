"""Turning cells into numbers, without guessing where a spelling has two meanings."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from optdyn.streams.names import shown

LARGEST = 1e100  # so that sums of squares stay finite
YES, NO = ("yes", "true"), ("no", "false")
_MISSING = pa.array(
    [
        *("", "na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", "nil", "missing", "<na>"),
        *("-", "--", "–", "—", "?", ".", r"\n"),
        *("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
    ]
)
_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
# Digits with any marks between them: meant as a number, though perhaps not readable as one.
LIKE_A_NUMBER = r"^[+-]?([.,]?\d[\d.,' ]*(e[+-]?\d+)?|inf|infinity)$"


def is_text(cells: pa.Array) -> bool:
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal
    return not any(is_kind(cells.type) for is_kind in kinds)


def tidy_text(cells: pa.Array) -> pa.Array:
    """Cells as trimmed, lower-case text, and null where they spell a missing value."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.cast(pa.string())))
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
    return pc.if_else(pc.is_in(text, _MISSING), None, text)


class CellError(ValueError):
    """A cell that cannot be read; whoever catches it knows the row and the column."""

    def __init__(self, cells: pa.Array, faulty: pa.Array, problem: str) -> None:
        self.place: int = pc.index(faulty, True).as_py()
        super().__init__(f"'{shown(str(cells[self.place]))}' {problem}")


def read_answers(cells: pa.Array) -> np.ndarray:
    """1 for yes or true, 0 for no or false, NaN where missing."""
    text = tidy_text(cells)
    yes, no = (pc.is_in(text, pa.array(words)) for words in ((*YES, "1"), (*NO, "0")))
    other = pc.and_not(pc.is_valid(text), pc.or_(yes, no))
    if other.true_count:
        raise CellError(cells, other, "is neither yes nor no, unlike the cells above it")
    return _floats(pc.if_else(pc.is_valid(text), yes, None))


def read_matches(cells: pa.Array, label: str) -> np.ndarray:
    """1 where a cell is `label`, 0 where it is anything else, NaN where missing."""
    return _floats(pc.equal(tidy_text(cells), tidy_text(pa.array([label]))[0]))


class NumberReader:
    """Reads the numbers of one table, whose columns share a decimal mark.

    The mark is the user's, or else that of the first cell which can be read in one way only.
    Without the user's mark, thousands separators need decimals beside them, so a later cell can
    end in an error but never give an earlier one another value.
    """

    def __init__(
        self, decimal: str | None, delimiter: str | None, missing: Sequence[float]
    ) -> None:
        if decimal not in (None, ".", ","):
            raise ValueError(f"decimal should be '.' or ',', not {decimal!r}")
        self.missing = missing
        self.given = decimal is not None
        self.mark = decimal
        # Semicolons come from countries where 1.234 may well be a thousand and more.
        self.doubtful_marks = ",." if delimiter == ";" else ","

    def settle_mark(self, columns: list[pa.Array]) -> None:
        """Look for the decimal mark in these columns, unless it is known."""
        for cells in filter(is_text, columns):
            for mark in ".,":
                if self.mark is None and _has(cells.cast(pa.string()), mark):
                    text = tidy_text(cells)
                    decimals = _matches(text, rf"^[+-]?[\d{_separators(mark)}]*[{mark}]\d+(e.*)?$")
                    if mark in self.doubtful_marks:
                        decimals = pc.and_not(decimals, _matches(text, _grouped(mark)))
                    if decimals.true_count:
                        self.mark = mark

    def read(self, cells: pa.Array) -> np.ndarray:
        """Floats, with NaN where a value is missing or infinite."""
        values = _floats(self._parse(cells) if is_text(cells) else cells)
        values = np.where(np.isfinite(values) & ~np.isin(values, self.missing), values, np.nan)
        if (too_large := np.abs(values) > LARGEST).any():
            raise CellError(cells, pa.array(too_large), f"is beyond the limit of ±{LARGEST:g}")
        return values

    def _parse(self, cells: pa.Array) -> pa.Array:
        raw = cells.cast(pa.string())
        if self.mark == "." or not _has(raw, "."):
            with suppress(pa.ArrowInvalid):  # a column of plain numbers needs no more
                pointed = pc.replace_substring(raw, ",", ".") if self.mark == "," else raw
                return pointed.cast(pa.float64())
        text = tidy_text(cells)
        other = "." if self.mark == "," else ","
        if self.mark:
            marks, decimals = _separators(self.mark), rf"([{self.mark}]\d+)"
            grouped = _matches(text, _grouped(marks, f"{decimals}?" if self.given else decimals))
            if grouped.true_count:
                text = pc.if_else(grouped, pc.replace_substring_regex(text, f"[{marks}]", ""), text)
        else:
            doubtful = _matches(text, _grouped(self.doubtful_marks))
            if doubtful.true_count:
                problem = "could hold decimals or thousands; give --decimal . or --decimal ,"
                raise CellError(cells, doubtful, problem)
        pointed = pc.replace_substring(text, ",", ".") if self.mark == "," else text
        faulty = pc.or_(pc.invert(_matches(pointed, _NUMBER)), pc.match_substring(text, other))
        if faulty.true_count:
            raise CellError(cells, faulty, self._why_not(text.filter(faulty)[:1]))
        return pointed.cast(pa.float64())

    def _why_not(self, cell: pa.Array) -> str:
        if not _matches(cell, LIKE_A_NUMBER).true_count:
            return "is not a number; mend it, empty it, or choose other columns with --features"
        advice = "" if self.given else "; with --decimal, thousands separators are read too"
        return f"is not a number with the decimal mark '{self.mark or '.'}'{advice}"


def _separators(decimal_mark: str) -> str:
    """What may stand between thousands; spaces and apostrophes do in French and Swiss files."""
    return ", '" if decimal_mark == "." else ". '"


def _grouped(marks: str, fraction: str = "") -> str:
    return rf"^[+-]?[1-9]\d{{0,2}}([{marks}]\d{{3}})+{fraction}$"


def _matches(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, pattern)


def _has(text: pa.Array, mark: str) -> bool:
    return pc.match_substring(text, mark).true_count > 0


def _floats(numbers: pa.Array) -> np.ndarray:
    return numbers.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
