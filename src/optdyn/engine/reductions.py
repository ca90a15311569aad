"""The built-in reductions. Each gives NaN for a run whose iterate stops being a number."""

import math
from typing import Any

import numpy as np

from optdyn.engine.checks import Floats, finite_array
from optdyn.engine.reduction import Observation, Reduction
from optdyn.engine.rule import Matrix, NonNegative, Vector


def _squared_distance(x: Floats, points: Floats, row: int) -> float:
    total = 0.0
    for i in range(len(x)):
        total += (x[i] - points[row, i]) ** 2
    return total


def _require_width(name: str, points: Floats, dim: int) -> None:
    if points.shape[-1] != dim:
        raise ValueError(f"{name} has {points.shape[-1]} coordinates, but x0 has {dim}")


class MaxDistance(Reduction):
    """The largest distance from a path, (steps, dim), or from one point, (dim,)."""

    path: Matrix

    def __post_init__(self) -> None:
        vars(self)["path"] = np.atleast_2d(finite_array("path", self.path))
        super().__post_init__()

    def per_step_arrays(self) -> dict[str, Floats]:
        return {"path": self.path} if len(self.path) > 1 else {}

    def require_fit(self, dim: int) -> None:
        _require_width("path", self.path, dim)

    def accumulate(self, x: Floats, now: Observation, total: Floats) -> None:
        squared = _squared_distance(x, self.path, min(now.t, len(self.path) - 1))
        total[0] = squared if (squared > total[0]) | math.isnan(squared) else total[0]

    def finish(self, totals: Floats, count: int) -> Any:
        return np.sqrt(totals[:, 0])


class MeanCost(Reduction):
    """The mean of f_t(x_t), or of F(x_t) for a stochastic cost."""

    needs_cost = True

    def accumulate(self, x: Floats, now: Observation, total: Floats) -> None:
        total[0] += now.cost

    def finish(self, totals: Floats, count: int) -> Any:
        return totals[:, 0] / count


class MeanPosition(Reduction):
    """The mean iterate, (runs, dim)."""

    def size(self, dim: int) -> int:
        return dim

    def accumulate(self, x: Floats, now: Observation, total: Floats) -> None:
        for i in range(len(x)):
            total[i] += x[i]

    def finish(self, totals: Floats, count: int) -> Any:
        return totals / count


class SecondMoment(Reduction):
    """The mean of (x − center)(x − center)ᵀ, (runs, dim, dim)."""

    center: Vector

    def require_fit(self, dim: int) -> None:
        _require_width("center", self.center, dim)

    def size(self, dim: int) -> int:
        return dim * dim

    def accumulate(self, x: Floats, now: Observation, total: Floats) -> None:
        for i in range(len(x)):
            for j in range(len(x)):
                total[i * len(x) + j] += (x[i] - self.center[i]) * (x[j] - self.center[j])

    def finish(self, totals: Floats, count: int) -> Any:
        return totals.reshape(-1, len(self.center), len(self.center)) / count


class FractionAway(Reduction):
    """The share of steps spent more than `radius` from all of `points`, (count, dim)."""

    points: Matrix
    radius: NonNegative

    def require_fit(self, dim: int) -> None:
        _require_width("points", self.points, dim)

    def accumulate(self, x: Floats, now: Observation, total: Floats) -> None:
        nearest = _squared_distance(x, self.points, 0)
        for row in range(1, len(self.points)):
            nearest = min(nearest, _squared_distance(x, self.points, row))
        total[0] += nearest if math.isnan(nearest) else 1.0 * (nearest > self.radius**2)

    def finish(self, totals: Floats, count: int) -> Any:
        return totals[:, 0] / count
