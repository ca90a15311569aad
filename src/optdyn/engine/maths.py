"""Elementary functions without branches or library calls, so that loops over runs vectorise.

In compiled code they take one number, are good to a few units in the last place, and give the same
bits on every processor. Called from plain Python they are NumPy's functions.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from optdyn.engine.intrinsics import fma, from_bits, polynomial, to_bits

SHORT = 8  # Up to this many coordinates, loops over them are unrolled and summed in order.

_ROUNDER = 1.5 * 2**52  # Adding it rounds to an integer, which the low bits then hold.
_LN2, _LN2_REST = math.log(2), 2.3190468138462996e-17
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_ROUNDER_BITS = int(np.float64(_ROUNDER).view(np.int64))
# Twice the even and odd parts of the numerator of exp's [6/6] Padé approximant.
_EVEN, _ODD = (2.0, 5 / 22, 1 / 396, 1 / 332640), (1.0, 1 / 33, 1 / 7920)
_ATANH = tuple(2 / (2 * k + 1) for k in range(1, 11))
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(8))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(9))


def in_python(plain: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def decorate(compiled_only: Callable[..., Any]) -> Callable[..., Any]:
        def function(*arguments: Any) -> Any:
            return plain(*arguments)

        function.__name__ = function.__qualname__ = compiled_only.__name__
        function.__doc__ = compiled_only.__doc__
        vars(function)["compiled_as"] = compiled_only
        return function

    return decorate


def _split_exponential(x: float) -> tuple[int, float, float]:
    """k, even and odd such that eˣ = 2ᵏ (even + odd) / (even − odd)."""
    shifted = fma(x, 1 / _LN2, _ROUNDER)
    k = shifted - _ROUNDER
    r = fma(k, -_LN2_REST, fma(k, -_LN2, x))
    square = r * r
    return to_bits(shifted) - _ROUNDER_BITS, polynomial(square, _EVEN), r * polynomial(square, _ODD)


def _power_of_two(k: int) -> float:
    return from_bits((k + 1023) << 52)


def _clamp(x: float, limit: float) -> float:
    x = limit if x > limit else x  # Written so that NaN passes through.
    return -limit if x < -limit else x


@in_python(np.exp)
def exp(x: float) -> float:
    """eˣ."""
    k, even, odd = _split_exponential(_clamp(x, 750.0))
    half = k >> 1  # Two factors reach the ends of the range, where 2ᵏ itself is not a float.
    return (1 + 2 * odd / (even - odd)) * _power_of_two(half) * _power_of_two(k - half)


@in_python(np.expm1)
def expm1(x: float) -> float:
    """eˣ − 1, accurate near 0."""
    k, even, odd = _split_exponential(_clamp(-40.0 if x < -40 else x, 710.0))
    half = _power_of_two(k - 1)
    return 2 * fma(half, 2 * odd / (even - odd), half - 0.5)


@in_python(np.tanh)
def tanh(x: float) -> float:
    """The hyperbolic tangent."""
    size = abs(x)
    k, even, odd = _split_exponential(2 * (20.0 if size > 20 else size))
    weight, total = _power_of_two(k - 1) - 0.5, even + odd
    return math.copysign(fma(weight, total, odd) / fma(weight, total, even), x)


def log_of_normal(x: float, halvings: float = 0.0) -> float:
    """log(x / 2^halvings), for x positive, finite and not subnormal."""
    k = (to_bits(x) - _SQRT_HALF_BITS) >> 52
    mantissa = from_bits(to_bits(x) - (k << 52))
    exponent = from_bits(_ROUNDER_BITS + k) - _ROUNDER - halvings
    s = (mantissa - 1) / (mantissa + 1)
    tail = fma(s * s * s, polynomial(s * s, _ATANH), exponent * _LN2_REST)
    return fma(exponent, _LN2, 2 * s + tail)


@in_python(np.log)
def log(x: float) -> float:
    """The natural logarithm."""
    tiny = x < 1e-300
    result = log_of_normal(x * (2.0**64 if tiny else 1.0), 64.0 if tiny else 0.0)
    result = result if x < math.inf else x
    result = -math.inf if x == 0 else result
    return math.nan if x < 0 else result


@in_python(lambda x: np.logaddexp(0, x))
def softplus(x: float) -> float:
    """log(1 + eˣ), without overflow."""
    small = exp(-abs(x))
    rounded = 1 + small
    return (0.0 if x < 0 else x) + (log_of_normal(rounded) + (small - (rounded - 1)) / rounded)


@in_python(lambda turns: (np.cos(math.tau * turns), np.sin(math.tau * turns)))
def unit_circle(turns: float) -> tuple[float, float]:
    """The cosine and the sine of 2π·turns, for |turns| below 10¹⁴."""
    shifted = fma(turns, 4.0, _ROUNDER)
    quadrant = to_bits(shifted)
    r = math.tau * fma(shifted - _ROUNDER, -0.25, turns)
    cosine, sine = polynomial(r * r, _COSINE), r * polynomial(r * r, _SINE)
    across = -sine if quadrant & 1 else cosine
    up = cosine if quadrant & 1 else sine
    flip = (quadrant & 2) << 62
    return from_bits(to_bits(across) ^ flip), from_bits(to_bits(up) ^ flip)


def _dot_in_any_order(a: Any, b: Any) -> float:
    total = 0.0
    for i in range(len(b)):
        total += a[i] * b[i]
    return total


vars(_dot_in_any_order)["fastmath"] = ("reassoc", "contract")


@in_python(np.dot)
def dot(a: Any, b: Any) -> float:
    """The inner product of two vectors; give the iterate as `b`, whose length is known."""
    if len(b) > SHORT:
        return _dot_in_any_order(a, b)
    total = 0.0
    for i in range(len(b)):
        total = fma(a[i], b[i], total)
    return total
