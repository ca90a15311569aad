"""The vectorising elementary functions, against mpmath and at the ends of the range."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from optdyn.engine import maths
from optdyn.engine.compiler import kernel

GENERATOR = np.random.default_rng(0)
SIZES = np.concatenate(
    [
        10 ** GENERATOR.uniform(-300, 0, 300),
        GENERATOR.uniform(0, 3, 1500),
        GENERATOR.uniform(0, 700, 500),
    ]
)
SIGNED = np.concatenate([SIZES, -SIZES])
EXTREMES = np.array([0, 5e-324, 1e-310, 709.7, 709.8, 745, 746, 1e5, 1e308, np.inf, np.nan])


def mapper(function):
    def apply(x, out):
        for i in range(len(x)):
            out[i] = function(x[i])

    return apply


def compiled(function, x, *shape):
    out = np.empty((len(x), *shape))
    kernel(mapper, function)(x, out)
    return out


@pytest.mark.parametrize(
    ("function", "exact", "x"),
    [
        (maths.exp, mpmath.exp, SIGNED),
        (maths.expm1, mpmath.expm1, SIGNED),
        (maths.tanh, mpmath.tanh, SIGNED),
        (maths.log, mpmath.log, np.concatenate([SIZES, 1 + SIZES, 1 / SIZES])),
        (maths.softplus, lambda x: mpmath.log1p(mpmath.exp(x)), SIGNED),
    ],
)
def test_it_is_within_four_units_in_the_last_place_and_right_at_the_extremes(function, exact, x):
    with mpmath.workprec(120):
        expected = np.array([float(exact(mpmath.mpf(value))) for value in x])
    assert (np.abs(compiled(function, x) - expected) <= 4 * np.spacing(np.abs(expected))).all()
    extremes = np.concatenate([EXTREMES, -EXTREMES])
    with np.errstate(all="ignore"):
        assert_allclose(compiled(function, extremes), function(extremes), rtol=1e-15, atol=1e-323)


def test_tanh_is_odd_and_never_exceeds_one():
    x = np.linspace(0, 25, 100_001)
    assert (compiled(maths.tanh, x) == -compiled(maths.tanh, -x)).all()
    assert compiled(maths.tanh, x).max() == 1


def test_the_unit_circle_keeps_its_accuracy_after_many_turns():
    turns = np.concatenate([GENERATOR.uniform(-2, 2, 1000), GENERATOR.uniform(0, 1e12, 200)])
    expected = [[float(mpmath.cospi(2 * t)), float(mpmath.sinpi(2 * t))] for t in turns]
    assert_allclose(compiled(maths.unit_circle, turns, 2), expected, rtol=0, atol=3e-16)
