"""What `certify` returns."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from optdyn.theory.stability.certificates import Certificate
from optdyn.theory.stability.exact import to_float
from optdyn.theory.stability.gains import Gains
from optdyn.theory.stability.rates import Attack, RateCertificate

if TYPE_CHECKING:
    from optdyn.theory.stability.counterexample import Counterexample

VerdictName = Literal["stable", "marginal", "unstable", "unknown"]
VERDICT_OF_SIGN: dict[int, VerdictName] = {1: "stable", 0: "marginal", -1: "unstable"}


@dataclass(frozen=True, repr=False)
class Answer:
    """A verdict and its evidence. `print` gives it in sentences.

    Attributes:
        reason: What the verdict means here, and what supports it.
        assumptions: The costs and the normaliser that it is about.
        gains: γ, μ and β in units of L_t, as fractions; for a schedule, those of least margin.
        exact_margin: Their margin on convex costs, whatever the condition number.
        certificate: Verified exactly. Every `stable` answer has one.
        rate: The worst-case factor per step; 1 for stable gains on merely convex costs.
    """

    verdict: VerdictName
    reason: str
    assumptions: str = ""
    gains: Gains | None = None
    exact_margin: Fraction | None = None
    certificate: Certificate | RateCertificate | None = None
    rate: float | None = None
    condition_number: float = math.inf
    attack: Attack | None = None
    scale: Any = field(default=1, compare=False)  # The counterexample's L_t.

    @property
    def margin(self) -> float | None:
        """`exact_margin` as a float of the same sign."""
        return None if self.exact_margin is None else to_float(self.exact_margin)

    @cached_property
    def counterexample(self) -> Counterexample | None:
        """For `unstable`, a cost on which `simulate` diverges with the same optimizer."""
        if self.attack is None:
            return None
        # Costs import Numba, which would triple the time that the command takes.
        from optdyn.theory.stability.counterexample import Counterexample

        omega, growth, doubling_steps, x0, y0, z0 = self.attack
        start = {"y": y0, "z": z0}
        return Counterexample(
            omega, self.condition_number, self.scale, growth, doubling_steps, x0, start
        )

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.reason, self.assumptions)))

    def __repr__(self) -> str:
        return f"Answer(verdict={self.verdict!r}, margin={self.margin})"


@dataclass(frozen=True, eq=False, repr=False)
class Answers(Sequence[Answer]):
    """A sweep's verdicts and margins, as arrays. `answers[run]` works out that run's `Answer`."""

    verdict: np.ndarray
    margin: np.ndarray
    of_run: Callable[[int], Answer]

    def __len__(self) -> int:
        return len(self.verdict)

    def __getitem__(self, index: Any) -> Any:
        runs = range(len(self))[index]
        return [*map(self.of_run, runs)] if isinstance(runs, range) else self.of_run(runs)

    def __repr__(self) -> str:
        names, counts = np.unique(self.verdict, return_counts=True)
        return f"Answers({', '.join(f'{n}={c}' for n, c in zip(names, counts, strict=True))})"
