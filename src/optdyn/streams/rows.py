"""The rows that can be learned from, as numbers, with their lags; the others are counted."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from optdyn.streams import cells
from optdyn.streams.columns import (
    SAMPLE_ROWS,
    Column,
    Kind,
    choose_features,
    choose_target,
    describe,
)
from optdyn.streams.names import shown
from optdyn.streams.table import MAX_FEATURES, Table

_CHUNK_ROWS = 8192


@dataclass(frozen=True)
class Chunk:
    rows: np.ndarray  # positions in the table, from 0
    features: np.ndarray  # (rows, features and lags)
    targets: np.ndarray
    last_values: np.ndarray  # the latest target above each row, skipped rows included

    def __getitem__(self, rows: slice | np.ndarray) -> "Chunk":
        return Chunk(*(values[rows] for values in vars(self).values()))


class RowReader:
    """Chooses columns from the top of a table, then yields its usable rows a chunk at a time."""

    def __init__(
        self,
        table: Table,
        target: str,
        features: Sequence[str] | None = None,
        lags: int = 0,
        decimal: str | None = None,
        positive: str | None = None,
        missing: Sequence[float] = (),
    ) -> None:
        self._numbers = cells.NumberReader(decimal, table.delimiter, missing)
        self._positive = positive
        top = _top_batch(table)
        self._batches = chain([top], table.batches)
        columns = [
            describe(place, name, top.column(place)[:SAMPLE_ROWS])
            for place, name in enumerate(table.names)
        ]
        self.target = choose_target(columns, target, positive is not None)
        self.features, self.left_out = choose_features(columns, self.target, features)
        self.lags = lags
        self.width = len(self.features) + lags
        if not self.width:
            reasons = "".join(f"; {shown(name)}: {why}" for name, why in self.left_out.items())
            raise ValueError(
                f"there is nothing to predict from: give --features or --lags{reasons}"
            )
        if self.width > MAX_FEATURES:
            raise ValueError(
                f"{self.width:,} features and lags are more than the limit of {MAX_FEATURES}"
            )
        self.is_yes_no = positive is not None or self.target.kind is Kind.ANSWERS
        self.rows_read = self.rows_skipped = 0
        self.missing: Counter[str] = Counter()
        self.target_is_binary = True
        self._earlier_targets = np.full(max(lags, 1), np.nan)

    def chunks(self, labels_only: bool = False) -> Iterator[Chunk]:
        """`labels_only` refuses any target but 0 and 1."""
        columns = [self.target, *self.features]
        positives = 0
        for batch in filter(len, self._batches):
            self._numbers.settle_mark(
                [batch.column(column.place) for column in columns if column.kind is Kind.NUMBERS]
            )
            values = np.array([self._read(batch, column) for column in columns])
            self._check_labels(values[0], labels_only)
            positives += int((values[0] == 1).sum())
            for column, count in zip(columns, np.isnan(values).sum(axis=1), strict=True):
                self.missing += Counter({column.name: int(count)})
            for first in range(0, len(batch), _CHUNK_ROWS):
                chunk = self._usable_rows(values[:, first : first + _CHUNK_ROWS])
                if len(chunk.rows):
                    yield chunk
            last_batch = batch
        _refuse_totals_row(last_batch)
        if self._positive is not None and not positives:
            raise ValueError(
                f"'{shown(self._positive)}' never occurs in '{shown(self.target.name)}',"
                f" which holds {self.target.holds}"
            )

    def _read(self, batch: pa.RecordBatch, column: Column) -> np.ndarray:
        content = batch.column(column.place)
        try:
            if column is self.target and self._positive is not None:
                if column.kind is not Kind.NUMBERS:
                    return cells.read_matches(content, self._positive)
                numbers = self._numbers.read(content)
                label = pd.to_numeric(self._positive, errors="coerce")
                return np.where(np.isnan(numbers), np.nan, numbers == label)
            if column.kind is Kind.ANSWERS:
                return cells.read_answers(content)
            return self._numbers.read(content)
        except cells.CellError as error:
            raise ValueError(f"{self._where(column, error.place)}: {error}") from None

    def _where(self, column: Column, place: int) -> str:
        return f"column '{shown(column.name)}', row {self.rows_read + place + 1:,} below the header"

    def _check_labels(self, targets: np.ndarray, required: bool) -> None:
        others = np.flatnonzero(~np.isnan(targets) & (targets != 0) & (targets != 1))
        self.target_is_binary &= not len(others)
        if required and len(others):
            raise ValueError(
                f"{self._where(self.target, others[0])}: a logistic model needs 0 or 1, not"
                f" {targets[others[0]]:g}; --positive names the value that counts as 1"
            )

    def _usable_rows(self, values: np.ndarray) -> Chunk:
        targets, depth = values[0], len(self._earlier_targets)
        # A gap takes the target before it, so lag k is always k rows up and costs no more rows.
        history = np.concatenate([self._earlier_targets, targets])
        history = history[np.maximum.accumulate(np.arange(len(history)) * ~np.isnan(history))]
        self._earlier_targets = history[-depth:]
        lagged = [history[depth - lag : -lag] for lag in range(1, self.lags + 1)]
        features = np.vstack([values[1:], *lagged])
        usable = np.flatnonzero(~(np.isnan(features).any(axis=0) | np.isnan(targets)))
        rows = self.rows_read + usable
        self.rows_read += len(targets)
        self.rows_skipped += len(targets) - len(usable)
        return Chunk(rows, features.T[usable], targets[usable], history[depth - 1 + usable])


def _top_batch(table: Table) -> pa.RecordBatch:
    """The first batches joined, so that every format shows the same sample of rows."""
    batches = []
    for batch in table.batches:
        batches.append(batch)
        if sum(map(len, batches)) >= SAMPLE_ROWS:
            break
    if not any(map(len, batches)):
        raise ValueError("the table has no rows")
    return pa.concat_batches(batches)


def _refuse_totals_row(batch: pa.RecordBatch) -> None:
    labels = batch.column(0)
    last = labels[-1].as_py()
    is_total = isinstance(last, str) and re.fullmatch(
        r"(grand )?(totals?|sum):?", last.strip().lower()
    )
    if is_total and pc.equal(labels, last).true_count == 1:
        raise ValueError(f"the last row, '{shown(last)}', holds totals and not data; remove it")
