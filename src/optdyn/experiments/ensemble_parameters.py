"""The parameters shared by experiments that run ensembles of Adam at ever smaller steps."""

from itertools import pairwise
from typing import Self

from pydantic import Field, PositiveFloat, model_validator

from optdyn.experiments.parameters import Parameters

_FEWEST_ITERATIONS = 20
_MOST_ITERATIONS = 10_000_000


class AdamEnsembles(Parameters):
    """Every step γ gets `runs` runs of `horizon` / γ iterations."""

    steps: list[PositiveFloat] = Field(min_length=2, description="Adam's steps γ, largest first")
    runs: int = Field(ge=8, le=1_000_000, description="independent runs for each step and cost")
    horizon: float = Field(gt=0, description="length of a run in time, t = nγ")
    a: float = Field(gt=0, description="rate a of the gradient's average: α = 1 − aγ")
    b: float = Field(gt=0, description="rate b of the squared gradient's average: β = 1 − bγ")
    eps: float = Field(gt=0, description="Adam's ε")

    @model_validator(mode="after")
    def _steps_can_be_run(self) -> Self:
        if any(later >= earlier for earlier, later in pairwise(self.steps)):
            raise ValueError("steps should decrease")
        if self.horizon / self.steps[0] < _FEWEST_ITERATIONS:
            raise ValueError(f"horizon should be at least {_FEWEST_ITERATIONS} times every step")
        if self.horizon / self.steps[-1] > _MOST_ITERATIONS:
            raise ValueError(f"horizon should be at most {_MOST_ITERATIONS:,} times every step")
        self._check_rates("a", "b")
        return self

    def _check_rates(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) * self.steps[0] > 1:
                raise ValueError(f"steps should be at most 1/{name} = {1 / getattr(self, name):g}")
