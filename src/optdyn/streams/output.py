"""Keeping predictions as they arrive: in memory, or in a folder that changes only on success."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from optdyn.files import publishing
from optdyn.streams.comparison import Comparison
from optdyn.tables import read_table, versioned, write_table

FILES = ("predictions.parquet", "scores.parquet", "comparison.png")
_SCHEMA = pa.schema(
    {"row": pa.int64(), "method": pa.string(), "prediction": pa.float64(), "target": pa.float64()}
)


def long_form(
    methods: list[str], rows: np.ndarray, predictions: np.ndarray, targets: np.ndarray
) -> pa.RecordBatch:
    """A line for each row and method, except where the method has diverged."""
    row, method = np.nonzero(~np.isnan(predictions))
    columns = [rows[row], pa.array(methods).take(method), predictions[row, method], targets[row]]
    return pa.record_batch(columns, _SCHEMA)


class InMemory:
    def __init__(self) -> None:
        self._batches: list[pa.RecordBatch] = []

    def add(self, batch: pa.RecordBatch) -> None:
        self._batches.append(batch)

    def finish(self, comparison: Comparison) -> None:
        pass

    def predictions(self) -> pd.DataFrame:
        return pa.Table.from_batches(self._batches).to_pandas()


class InFolder:
    def __init__(self, folder: Path, drafts: list[Path], writer: pq.ParquetWriter) -> None:
        self._folder, self._drafts, self._writer = folder.absolute(), drafts, writer

    def add(self, batch: pa.RecordBatch) -> None:
        self._writer.write_batch(batch)

    def finish(self, comparison: Comparison) -> None:
        _, scores, picture = self._drafts
        write_table(comparison.scores, scores, target=comparison.target, summary=str(comparison))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # names in other scripts
            comparison.plot().savefig(picture, format="png", dpi=130)

    def predictions(self) -> pd.DataFrame:
        return read_table(self._folder / FILES[0])


@contextmanager
def open_output(folder: Path | None, source: object) -> Iterator[InMemory | InFolder]:
    """No file is renamed into place until all three are complete."""
    if folder is None:
        yield InMemory()
        return
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"out should be a folder, but {folder} is a file")
    for path in (folder / name for name in FILES):
        if path.is_dir():
            raise ValueError(f"{path} is a folder, so the result cannot be written there")
        if isinstance(source, Path) and path.exists() and path.samefile(source):
            raise ValueError(f"the result would overwrite the input, {path}; choose another folder")
    with ExitStack() as stack:
        drafts = [stack.enter_context(publishing(folder / name)) for name in FILES]
        file = stack.enter_context(drafts[0].open("wb"))
        writer = pq.ParquetWriter(file, versioned(_SCHEMA), use_dictionary=["method"])
        yield InFolder(folder, drafts, stack.enter_context(writer))
