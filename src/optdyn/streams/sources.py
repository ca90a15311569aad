"""Opening a DataFrame, a parquet file or a delimited text file as a `Table`."""

import math
import os
from collections.abc import Generator
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from optdyn.streams.delimited import TextFormat, open_delimited
from optdyn.streams.table import MAX_BYTES, Table, check_rows

_CELLS_PER_BATCH = 500_000
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def open_table(data: pd.DataFrame | str | os.PathLike[str], target: str, text: TextFormat) -> Table:
    if isinstance(data, pd.DataFrame):
        names = [str(name).strip() for name in data.columns]
        return Table(names, check_rows(len(data)), _frame_batches(data))
    if not isinstance(data, str | os.PathLike):
        raise ValueError(f"data should be a DataFrame or a path, not {type(data).__name__}")
    path = Path(data)
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than {MAX_BYTES / 1e9:g} GB, which is the limit")
    if not path.is_file():
        raise ValueError(f"{path} is not a regular file")
    if path.suffix.lower() in _SPREADSHEETS:
        raise ValueError(f"{path} is a spreadsheet; save it as CSV")
    if path.suffix.lower() not in (".parquet", ".parq", ".pq"):
        return open_delimited(path, target, text)
    try:
        file = pq.ParquetFile(pa.OSFile(str(path)), pre_buffer=False, buffer_size=1 << 16)
    except pa.ArrowInvalid as error:
        raise ValueError(f"{path} cannot be read as parquet: {error}") from None
    names = [name.strip() for name in file.schema_arrow.names]
    return Table(names, check_rows(file.metadata.num_rows), _parquet_batches(file))


def _batch_rows(columns: int) -> int:
    return max(_CELLS_PER_BATCH // max(columns, 1), 1000)


def _parquet_batches(file: pq.ParquetFile) -> Generator[pa.RecordBatch, None, None]:
    try:
        yield from file.iter_batches(_batch_rows(len(file.schema_arrow)), use_threads=False)
    finally:
        file.close(force=True)


def _frame_batches(frame: pd.DataFrame) -> Generator[pa.RecordBatch, None, None]:
    size = _batch_rows(frame.shape[1])
    for first in range(0, len(frame), size):
        columns = [_cells(column) for _, column in frame.iloc[first : first + size].items()]
        yield pa.record_batch(columns, names=[str(place) for place in range(len(columns))])


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind in "iuf":
        return pa.array(column.to_numpy(dtype=float, na_value=np.nan))
    if column.dtype.kind in "bM" or isinstance(column.dtype, pd.StringDtype):
        return pa.table({"cells": pa.array(column)}).column(0).combine_chunks()
    # Mixed objects and categories are then read as a file's text would be.
    texts = column.astype(object).map(_as_text, na_action="ignore")
    return pa.array(texts.to_numpy(dtype=object, na_value=None), pa.string())


def _as_text(value: object) -> str:
    """A number is spelled without a decimal mark, so that no choice of mark can change it."""
    if not isinstance(value, float | np.floating | Decimal) or not math.isfinite(value):
        return str(value)
    mantissa, _, exponent = f"{float(value):.16e}".replace(".", "").partition("e")
    return str(int(value)) if value == int(value) else f"{mantissa}e{int(exponent) - 16}"
