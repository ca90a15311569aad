"""All the methods of one comparison: each predicts a row, then learns from it."""

from collections.abc import Mapping

import numpy as np

from optdyn.costs.least_squares import LeastSquares
from optdyn.costs.logistic import Logistic
from optdyn.engine.maths import SHORT
from optdyn.engine.optimizer import Optimizer
from optdyn.streams.least_squares import RecursiveLeastSquares
from optdyn.streams.rows import Chunk
from optdyn.streams.scaling import RunningScaler, unscaled
from optdyn.streams.tuning import Tuned

BASELINES = ("Last value", "RLS")


class Methods:
    def __init__(
        self, optimizers: Mapping[str, Optimizer], features: int, logistic: bool, scale: bool
    ) -> None:
        self.tuned = {name: Tuned(optimizer, logistic) for name, optimizer in optimizers.items()}
        self.names = [*self.tuned, *BASELINES]
        self.logistic = logistic
        self.rows_learned = self.rows_cut = 0
        self._scale = RunningScaler(features).scale if scale else unscaled
        self._least_squares = RecursiveLeastSquares(features)

    def predict_then_learn(self, chunk: Chunk) -> np.ndarray:
        """Predictions, with a row for each of the chunk's and a column for each of `names`."""
        scaled = self._scale(chunk)
        rows, width = scaled.standard.shape
        # Columns of zeros change nothing, and let narrow tables share the wide tables' kernels.
        regressors = np.zeros((rows, max(width, SHORT + 1)))
        regressors[:, 0], regressors[:, 1:width] = 1, scaled.standard[:, 1:]
        cost = (
            Logistic(regressors, chunk.targets, first_step=self.rows_learned)
            if self.logistic
            else LeastSquares(regressors, scaled.standard[:, 0], first_step=self.rows_learned)
        )
        judged_by = scaled.kept[:, 0].copy(), scaled.target_mean, scaled.target_spread
        columns = [method.predict_then_learn(cost, *judged_by) for method in self.tuned.values()]
        fitted = self._least_squares.predict_then_learn(scaled)
        columns += [chunk.last_values, fitted.clip(0, 1) if self.logistic else fitted]
        self.rows_learned += rows
        self.rows_cut += int(scaled.was_cut.sum())
        return np.column_stack(columns)
