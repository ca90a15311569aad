"""How a simulation's runs are arranged in memory, which decides what gets vectorised.

A block of runs, its lanes, advances together. With few coordinates their number is compiled in,
loops over them unroll, and the lanes are interleaved so that LLVM vectorises across runs. With
many, each lane lies apart and LLVM vectorises across coordinates. The arithmetic of a run is the
same in every layout that its dimension allows.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from optdyn.engine.cost import Cost
from optdyn.engine.maths import SHORT
from optdyn.engine.optimizer import Optimizer
from optdyn.engine.reduction import Reduction

_GROUP = 32  # Lanes in one pass of the vectorised loop: four of the widest vectors.
_MOST_GROUPS = 8
_PRODUCT_LANES = 4
_FEWEST_RUNS_FOR_LANES = 4
_MOST_UNROLLED = 64  # Draws or totals.
_CACHED = 2048  # Floats of state, or of noise, that stay well within the first-level cache.


class Layout(NamedTuple):
    """The sizes that are compiled in; None stands for one that is known only at run time."""

    states: int
    sources: tuple[int | None, ...]  # The state variable that each reduction takes, if not x.
    observed: str | None  # The cost's method whose value reductions see.
    totals: tuple[int | None, ...]
    dim: int | None
    normals: int | None
    uniforms: int | None
    lanes: int = 1
    group: int = 1  # A block's lanes are used in multiples of this.
    swept: tuple[int, ...] = ()  # The positions of the parameters that differ between lanes.

    @property
    def stride(self) -> int:
        """The distance between one lane's consecutive numbers."""
        return self.lanes if self.dim else 1

    def chunk(self, draws: int, steps: int) -> int:
        """For how many steps noise is drawn at a time: an even number, as it comes in pairs."""
        fitting = _CACHED // (self.lanes * draws) if draws else _CACHED
        return 2 * max(1, min(fitting // 2, steps // 2 + 1))

    def workspace(self, dim: int, draws: tuple[int, int], chunk: int, parameters: int) -> Any:
        """One thread's memory, in the order of `Block`; the stack replaces parts of fixed size."""
        lengths = (self.lanes * self.states * dim, dim, dim, *draws)
        per_lane = (chunk * draws[0], chunk * draws[1], dim, dim)
        floats = *map(np.empty, lengths), *(np.empty(self.lanes * count) for count in per_lane)
        return floats, np.empty(parameters, np.int64)


def choose_layout(
    optimizer: Optimizer,
    cost: Cost,
    reductions: Sequence[Reduction],
    parameters: Sequence[Any],
    runs: int,
    dim: int,
) -> Layout:
    states, draws = len(optimizer.state), (cost.normals(dim), cost.uniforms(dim))
    sources = tuple(r.of and optimizer.state.index(r.of) for r in reductions)
    observed = cost.noise_free[0] if any(r.needs_cost for r in reductions) else None
    totals: tuple[int | None, ...] = (None,) * len(reductions)
    if dim > SHORT or max(draws) > _MOST_UNROLLED:
        normals, uniforms = (None if count else 0 for count in draws)
        single = Layout(states, sources, observed, totals, None, normals, uniforms)
        lanes = group = _PRODUCT_LANES if cost.factors_gradient() else 1
    else:
        totals = tuple(n if (n := r.size(dim)) <= _MOST_UNROLLED else None for r in reductions)
        single = Layout(states, sources, observed, totals, dim, *draws)
        group = _GROUP
        lanes = group * min(_MOST_GROUPS, max(1, _CACHED // (group * states * dim)))
    if runs < _FEWEST_RUNS_FOR_LANES or lanes == 1:
        return single
    swept = tuple(k for k, value in enumerate(parameters) if getattr(value, "runs", None))
    return single._replace(lanes=lanes, group=group, swept=swept)
