"""The High-order Tuner's Lyapunov functions, and the condition under which they never rise.

Equation numbers are those of the poster by Gibson, Acharya, Parashar, Gaudio and Annaswamy.
The gains may be floats, arrays, Fractions or sympy symbols: all of this is plain arithmetic,
so exact input gives an exact answer.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

# A float, an array, a Fraction or a sympy expression.
Scalar = Any


class Coefficients(NamedTuple):
    """The quadratic form c5‖g‖² + c6 g·u + c7‖u‖² that bounds one step's change of W."""

    c5: Scalar
    c6: Scalar
    c7: Scalar

    @property
    def discriminant(self) -> Scalar:
        """4 c5 c7 − c6². Where c5 < 0, the form is never positive exactly when this is ≥ 0."""
        return 4 * self.c5 * self.c7 - self.c6**2


def value(y: ArrayLike, z: ArrayLike, minimizer: ArrayLike, xi: Scalar = 1) -> Scalar:
    """W = ‖z − x*‖² + ξ‖y − z‖² of Theorem 2, over the last axis. At ξ = 1 it is V.

    >>> float(value(y=[1.0, 2.0], z=[1.0, 0.0], minimizer=0, xi=0.5))
    3.0
    """
    error, spread = np.subtract(z, minimizer), np.subtract(y, z)
    return (error**2).sum(axis=-1) + xi * (spread**2).sum(axis=-1)


def coefficients(
    gamma: Scalar, mu: Scalar, beta: Scalar, *, lam: Scalar, xi: Scalar, xi_next: Scalar = None
) -> Coefficients:
    """c5, c6 and c7 of (10). At β = 1, c7 is its limit, −∞.

    `xi_next` is ξ at the following step, by default the same as `xi`.

    >>> coefficients(2, 1, 0.5, lam=1, xi=1)
    Coefficients(c5=1, c6=6, c7=-3.0)
    """
    c5, c6, scaled_c7 = _terms(gamma, mu, beta, lam, xi, xi_next)
    return Coefficients(c5, c6, _divide(scaled_c7, (1 - beta) ** 2))


def scaled_coefficients(
    gamma: Scalar, mu: Scalar, beta: Scalar, *, lam: Scalar, xi: Scalar, xi_next: Scalar = None
) -> Coefficients:
    """The form of (10) written in y − z, where (10) has u = x − z = (1 − β)(y − z).

    It is the same form, so it has the same sign, but it has no pole at β = 1.
    """
    c5, c6, scaled_c7 = _terms(gamma, mu, beta, lam, xi, xi_next)
    return Coefficients(c5, c6 * (1 - beta), scaled_c7)


def condition_holds(
    gamma: Scalar, mu: Scalar, beta: Scalar, *, lam: Scalar, xi: Scalar, xi_next: Scalar = None
) -> Scalar:
    """Condition (9), c5 < 0 and c7 − c6²/(4 c5) ≤ 0, under which W never rises.

    Convergence also needs λ < 1. On the boundary, give Fractions: floats round either way.

    >>> from fractions import Fraction
    >>> condition_holds(Fraction(3, 2), 1, Fraction(2, 3), lam=1, xi=1)
    True
    """
    form = scaled_coefficients(gamma, mu, beta, lam=lam, xi=xi, xi_next=xi_next)
    return (form.c5 < 0) & (form.discriminant >= 0)


def guaranteed_fall(gamma: Scalar, gap: Scalar, normalizer: Scalar, *, lam: Scalar = 0) -> Scalar:
    """2γ(1 − λ)(f(x) − f(x*))/N: the least by which a step lowers W, or V at λ = 0."""
    return 2 * gamma * (1 - lam) * gap / normalizer


def _terms(
    gamma: Scalar, mu: Scalar, beta: Scalar, lam: Scalar, xi: Scalar, xi_next: Scalar
) -> tuple[Scalar, Scalar, Scalar]:
    """c5, c6 and (1 − β)² c7."""
    xi_next = xi if xi_next is None else xi_next
    return (
        gamma**2 + xi_next * (gamma - mu) ** 2 - (1 + lam) * gamma,
        2 * (xi_next * (gamma - mu) + gamma),
        xi_next * (1 - beta) ** 2 - xi,
    )


def _divide(numerator: Scalar, square: Scalar) -> Scalar:
    """c7's quotient. Where the denominator is 0 the numerator is −ξ, so the limit is −∞."""
    if isinstance(square, np.ndarray):
        with np.errstate(divide="ignore"):
            return numerator / square
    return -math.inf if square == 0 else numerator / square
