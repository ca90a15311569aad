"""adam_flow against solve_ivp with a NumPy right-hand side, at equal error.

Run with `python benchmarks/flow.py`. Each of SciPy's methods gets the loosest tolerance at which
its error is within twice that of adam_flow's defaults, and the fastest of them is the baseline.
"""

import math
from functools import partial
from statistics import geometric_mean

import numpy as np
from scipy.integrate import solve_ivp
from timing import best_time, print_header, print_row

import optdyn as od

B, EPS = 1.0, 1e-8
METHODS = ("LSODA", "DOP853", "RK45")
TOLERANCES = np.geomspace(1e-6, 1e-13, 15)


def workloads():
    """(name, cost, a function of x that gives ∇F and S in NumPy, x0, a, horizon) for each."""
    weights, optimum = np.array([0.9, 0.1]), np.array([3.0, 1.0])

    def regression(x):
        error = x - optimum
        return weights * error, weights * (error * error + 0.25)

    def well(x):
        gradient = x * (x * x - 1)
        return gradient, gradient * gradient + 0.25

    def rosenbrock(x):
        valley = x[1] - x[0] * x[0]
        gradient = np.array([2 * (x[0] - 1) - 400 * x[0] * valley, 200 * valley])
        return gradient, gradient * gradient + 1

    generator = np.random.default_rng(0)
    spectrum = np.r_[generator.uniform(0, 1, 90), generator.uniform(30, 60, 10)]
    bowl = od.StochasticQuadratic.random(spectrum, noise_std=0.6)
    variance = 0.36 * np.square(bowl.matrix).sum(axis=1)

    def quadratic(x):
        gradient = bowl.matrix @ x
        return gradient, gradient * gradient + variance

    yield "Regression", od.BernoulliRegression(0.9, 0.5, optimum), regression, np.zeros(2), 100, 100
    yield "Double well", od.DoubleWell(0.5), well, np.array([2.0]), 2, 60
    yield "Rosenbrock", od.Rosenbrock(1), rosenbrock, np.array([-1.2, 1]), 2, 60
    yield "Quadratic, 100 dimensions", bowl, quadratic, np.full(100, 4.0), 100, 10


def with_scipy(means, x0, a, times, method, rtol):
    dim = len(x0)

    def field(t, z):
        x, m, v = z[:dim], z[dim : 2 * dim], z[2 * dim :]
        g, S = means(x)
        m_hat, v_hat = (m / -math.expm1(-a * t), v / -math.expm1(-B * t)) if t else (g, S)
        return np.concatenate((-m_hat / (EPS + np.sqrt(np.abs(v_hat))), a * (g - m), B * (S - v)))

    start = np.r_[x0, np.zeros(2 * dim)]
    result = solve_ivp(field, (0, times[-1]), start, method, times, rtol=rtol, atol=rtol / 100)
    return result.y[:dim].T


def fastest_baseline(solve, exact, allowed):
    """(time, method, error) of the fastest method that can reach the allowed error."""
    results = []
    for method in METHODS:
        for rtol in TOLERANCES:
            error = np.abs(solve(method, rtol) - exact).max()
            if error <= allowed:
                results.append((best_time(partial(solve, method, rtol), 0.3), method, error))
                break
    return min(results)


def main():
    print_header("Flow", "adam_flow", "Error", "Fastest solve_ivp", "Error", "Ratio")
    ratios = []
    for name, cost, means, x0, a, horizon in workloads():
        times = np.linspace(0, horizon, 201)
        ours = partial(od.adam_flow, cost, x0, times, a, B, EPS)
        theirs = partial(with_scipy, means, x0, a, times)
        exact = theirs("DOP853", 3e-14)
        error, time = np.abs(ours().x - exact).max(), best_time(ours, 0.3)
        their_time, method, their_error = fastest_baseline(theirs, exact, 2 * error)
        ratios.append(their_time / time)
        baseline = f"{1e3 * their_time:.1f} ms ({method})"
        print_row(
            name,
            f"{1e3 * time:.1f} ms",
            f"{error:.0e}",
            baseline,
            f"{their_error:.0e}",
            f"{ratios[-1]:.1f}",
        )
    print(f"\nGeometric mean of the ratios: {geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
