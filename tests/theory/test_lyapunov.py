"""The Lyapunov coefficients against a symbolic derivation from the update, and against runs."""

import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

import optdyn as od
from optdyn.theory import lyapunov

gamma, mu, beta, lam, xi, xi_next = sympy.symbols("gamma mu beta lam xi xi_next", positive=True)
WEIGHTS = {"lam": lam, "xi": xi, "xi_next": xi_next}


def derived_form(spread, g):
    """Bound W's change from (1) alone, with x* = 0 and y − z = spread."""
    z, gap = sympy.symbols("z gap")
    y = z + spread
    x = beta * z + (1 - beta) * y
    y_next, z_next = x - mu * g, z - gamma * g
    change = z_next**2 + xi_next * (y_next - z_next) ** 2 - z**2 - xi * (y - z) ** 2
    # Both are non-negative for a convex N-smooth cost, where gap = (f(x) − f*)/N.
    convexity, smoothness = g * x - gap - g**2 / 2, gap - g**2 / 2
    bound = change + 2 * gamma * (convexity + lam * smoothness)
    return sympy.expand(bound + lyapunov.guaranteed_fall(gamma, gap, 1, lam=lam))


def test_coefficients_follow_from_the_update():
    g, u = sympy.symbols("g u")
    c = lyapunov.coefficients(gamma, mu, beta, **WEIGHTS)
    form = c.c5 * g**2 + c.c6 * g * u + c.c7 * u**2
    assert sympy.simplify(derived_form(u / (1 - beta), g) - form) == 0


def test_scaled_coefficients_follow_from_the_update():
    g, d = sympy.symbols("g d")
    c = lyapunov.scaled_coefficients(gamma, mu, beta, **WEIGHTS)
    assert sympy.expand(derived_form(d, g) - c.c5 * g**2 - c.c6 * g * d - c.c7 * d**2) == 0


def test_corollary_has_its_closed_forms():
    form = lyapunov.coefficients(gamma, 1, 1 / gamma, lam=lam, xi=1)
    expected = 4 * gamma**2 * (3 - 2 * gamma) * (2 * gamma - 1) / (gamma - 1) ** 2
    assert sympy.simplify(form.discriminant.subs(lam, 1) - expected) == 0
    (least,) = sympy.solve(form.discriminant, lam)
    assert sympy.expand(least - (gamma - 1) * (2 * gamma - 1)) == 0


def test_the_end_point_is_decided_exactly():
    end, hair = Fraction(3, 2), Fraction(1, 10**30)
    assert lyapunov.condition_holds(end, 1, 1 / end, lam=1, xi=1)
    assert not lyapunov.condition_holds(end, 1, 1 / end, lam=1 - hair, xi=1)
    assert not lyapunov.condition_holds(end + hair, 1, 1 / (end + hair), lam=1, xi=1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("one", [1, 1.0, Fraction(1), sympy.Integer(1), np.ones(2), np.float64(1)])
def test_beta_of_one_is_a_limit(one):
    assert np.all(lyapunov.coefficients(one, one, one, lam=0.5, xi=1).c7 == -math.inf)
    assert np.all(lyapunov.condition_holds(one, one, one, lam=0.5, xi=1))
    assert not np.any(lyapunov.condition_holds(2 * one, 2 * one, one, lam=0.5, xi=1))


def test_value_is_the_weighted_sum_of_squares():
    y, z = np.array([[4, 6], [1, 2]]), np.array([[1, 2], [1, 2]])
    assert lyapunov.value(y, z, [1, 0], xi=np.array([2, 9])).tolist() == [54, 4]


@given(
    st.floats(0.05, 1.2),
    st.floats(0, 1.2),
    st.floats(0.5, 1),
    st.floats(0.5, 1),
    st.integers(0, 99),
)
def test_w_falls_as_promised_wherever_the_condition_holds(gamma, mu, beta, lam, seed):
    assume(lyapunov.condition_holds(gamma, mu, beta, lam=lam, xi=0.8))
    rng = np.random.default_rng(seed)
    rows, (best, y0, z0) = rng.normal(size=(30, 3)), rng.normal(size=(3, 3))
    tuner, cost = od.HighOrderTuner(gamma, mu, beta), od.LeastSquares(rows, rows @ best)
    run = od.simulate(tuner, cost, y0, 30, state={"y": y0, "z": z0}, record_state=True)
    w = lyapunov.value(run.state["y"][0], run.state["z"][0], best, xi=0.8)
    promised = lyapunov.guaranteed_fall(gamma, run.cost[0, :-1], (rows**2).sum(axis=1), lam=lam)
    assert (np.diff(w) + promised <= 1e-13 * w[0]).all()


def test_an_unbounded_normalizer_stalls_the_tuner():
    steps = 100_000
    tuner = od.HighOrderTuner(0.5, 1, 0.5, normalizer=od.sequence((np.arange(steps) + 2.0) ** 2))
    run = od.simulate(tuner, od.LeastSquares(np.ones((steps, 1)), np.zeros(steps)), 1, steps)
    assert run.x[0, -1, 0] == pytest.approx(0.7224, abs=5e-5)
