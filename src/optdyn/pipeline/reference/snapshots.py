"""What the reference keeps of a table: its rows, or some of them, and each column's summaries."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from optdyn.tables import read_arrow, read_metadata, write_table

WHOLE_UP_TO = 2_000
ROWS_KEPT = 250


@dataclass(frozen=True)
class Snapshot:
    rows: pa.Table
    row_count: int
    summaries: dict[str, dict[str, Any]]
    metadata: dict[str, Any]

    @classmethod
    def of_result(cls, path: Path) -> Self:
        table = read_arrow(path)
        summaries = {name: summarise(table[name]) for name in table.column_names}
        rows = table.take(kept_rows(table.num_rows))
        return cls(rows, table.num_rows, summaries, read_metadata(path))

    @classmethod
    def read(cls, path: Path) -> Self:
        metadata = read_metadata(path)
        if "summaries" not in metadata:
            raise ValueError(f"{path} was not written by bless")
        return cls(read_arrow(path), metadata.pop("row_count"), metadata.pop("summaries"), metadata)

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_table(
            self.rows, path, **self.metadata, row_count=self.row_count, summaries=self.summaries
        )


def kept_rows(row_count: int) -> np.ndarray:
    """The indices of the rows that are kept: all of them, or evenly spaced ones."""
    if row_count <= WHOLE_UP_TO:
        return np.arange(row_count)
    return np.arange(ROWS_KEPT) * (row_count - 1) // (ROWS_KEPT - 1)


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind)


def as_floats(column: pa.ChunkedArray) -> np.ndarray:
    return column.cast(pa.float64(), safe=False).to_numpy()


def summarise(column: pa.ChunkedArray) -> dict[str, Any]:
    """Figures that stand in for the rows that are not kept.

    If every value is within a tolerance, so is every figure here, taking the means' tolerance
    from `mean magnitude`. So thinning a table never fails a result that the whole would pass.
    """
    summary: dict[str, Any] = {}
    if not pa.types.is_floating(column.type):
        text = column.cast(pa.large_string()).fill_null("\1").to_numpy()
        summary["checksum"] = hashlib.sha256("\0".join(text).encode()).hexdigest()[:16]
    if not is_number(column.type):
        return summary

    values = as_floats(column)
    summary["non-finite"] = [
        int(kind(values).sum()) for kind in (np.isnan, np.isposinf, np.isneginf)
    ]
    values = values[np.isfinite(values)]
    if not values.size:
        return summary
    # Scaled, because a diverging run's squares would overflow.
    scale = np.abs(values).max() or 1.0
    scaled = values / scale
    ranked = np.quantile(values, [0, 0.25, 0.5, 0.75, 1], method="lower")
    names = ["minimum", "lower quartile", "median", "upper quartile", "maximum"]
    figures = {
        **dict(zip(names, ranked, strict=True)),
        "mean": scale * scaled.mean(),
        "mean magnitude": scale * np.abs(scaled).mean(),
        "root mean square": scale * np.sqrt((scaled**2).mean()),
        "mean weighted by row": scale * (scaled * np.linspace(0, 1, values.size)).mean(),
    }
    return summary | {name: float(figure) for name, figure in figures.items()}
