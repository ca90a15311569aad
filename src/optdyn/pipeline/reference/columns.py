"""Comparing one table with its snapshot, column by column."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from optdyn.pipeline.reference.snapshots import Snapshot, as_floats, is_number, kept_rows
from optdyn.pipeline.reference.tolerances import DEFAULT, Tolerance, Tolerances

# What is left to compare of a column whose single values are sensitive to rounding.
_COARSE = ("mean", "root mean square", "minimum", "maximum")


def table_mismatches(
    name: str, new: Snapshot, old: Snapshot, tolerances: Tolerances
) -> Iterator[str]:
    """One line for each way in which table `name` differs from the reference."""
    if not new.row_count:
        yield f"table {name} is empty"
        return
    if new.row_count != old.row_count:
        yield f"table {name} has {new.row_count} rows, and the reference {old.row_count}"
        return
    new_types, old_types = ({f.name: f.type for f in each.rows.schema} for each in (new, old))
    for column in old_types | new_types:
        if column not in new_types:
            problem = "is missing"
        elif column not in old_types:
            problem = "is not in the reference"
        elif new_types[column] != old_types[column]:
            problem = f"has type {new_types[column]}, and the reference {old_types[column]}"
        else:
            problem = _column_mismatch(column, new, old, tolerances.of(f"{name}.{column}"))
        if problem:
            yield f"table {name}, column {column}: {problem}"


def _column_mismatch(column: str, new: Snapshot, old: Snapshot, tolerance: Tolerance) -> str:
    new_rows, old_rows = new.rows[column], old.rows[column]
    new_summary, old_summary = new.summaries[column], old.summaries[column]
    rows = kept_rows(old.row_count)
    kind = old_rows.type
    if not is_number(kind) or (tolerance is DEFAULT and not pa.types.is_floating(kind)):
        pairs = zip(rows, new_rows.to_pylist(), old_rows.to_pylist(), strict=True)
        if different := [(row, got, wanted) for row, got, wanted in pairs if got != wanted]:
            row, got, wanted = different[0]
            return (
                f"{len(different)} of {len(rows)} rows compared differ; "
                f"row {row} is {got!r}, and the reference {wanted!r}"
            )
        same = new_summary["checksum"] == old_summary["checksum"]
        return "" if same else "differs in rows that the reference keeps only as a checksum"

    if not tolerance.summary:
        got, wanted = as_floats(new_rows), as_floats(old_rows)
        excess = excess_over(tolerance, got, wanted)
        if count := np.count_nonzero(excess > 0):
            worst = excess.argmax()
            return (
                f"{count} of {len(rows)} rows compared differ; the worst, row {rows[worst]}, "
                + describe(got[worst], wanted[worst], tolerance)
            )
    return _summary_mismatch(new_summary, old_summary, tolerance)


def _summary_mismatch(new: dict[str, Any], old: dict[str, Any], tolerance: Tolerance) -> str:
    if new["non-finite"] != old["non-finite"]:
        return (
            f"its counts of NaN, +inf and -inf are {new['non-finite']}, "
            f"and the reference's {old['non-finite']}"
        )
    for name, wanted in old.items():
        if isinstance(wanted, float) and (name in _COARSE or not tolerance.summary):
            # Terms of both signs cancel in a mean, but their errors need not.
            size = old["mean magnitude"] if name.startswith("mean") else wanted
            if excess_over(tolerance, new[name], wanted, size) > 0:
                return f"its {name} " + describe(new[name], wanted, tolerance)
    return ""


def excess_over(tolerance: Tolerance, got: Any, wanted: Any, size: Any = None) -> np.ndarray:
    """How far beyond the tolerance each value is. NaN and infinities match only themselves."""
    with np.errstate(invalid="ignore", over="ignore"):
        allowed = tolerance.atol + tolerance.rtol * np.abs(wanted if size is None else size)
        excess = np.abs(np.subtract(got, wanted)) - allowed
    same = (got == wanted) | (np.isnan(got) & np.isnan(wanted))
    return np.where(same, 0, np.where(np.isnan(excess), np.inf, excess))


def describe(got: float, wanted: float, tolerance: Tolerance) -> str:
    gap = abs(float(got) - float(wanted))
    return f"is {got:.12g}, and the reference {wanted:.12g} (off by {gap:.2g}; {tolerance})"
