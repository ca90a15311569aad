"""The benchmark's workloads, each through optdyn and as array code for JAX or NumPy.

The array code keeps runs on the last axis, which both libraries vectorise best.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

import optdyn as od


class AMSGrad(od.Optimizer):
    step: od.Positive = 1e-2

    state = ("x", "m", "v", "peak")

    def update(self, state, g, now):
        x, m, v, peak = state
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g * g
        peak = max(peak, v)
        return x - self.step * m / (1e-8 + math.sqrt(peak)), m, v, peak


@dataclass
class Workload:
    name: str
    optimizer: od.Optimizer
    cost: od.Cost
    x0: np.ndarray
    runs: int
    steps: int
    rule: Callable  # (xp, x0) -> (state, position(state), update(state, g, N))
    gradient: Callable  # (xp, x, t, normal, uniform, *data at t) -> (g, N)
    data: tuple = field(default=())
    every: int | None = None

    def simulate(self, steps=None, threads=1):
        steps = steps or self.steps
        return od.simulate(
            self.optimizer,
            self.cost,
            self.x0,
            steps,
            self.runs,
            every=self.every or steps,
            threads=threads,
        ).x


def adam(xp, x0):
    if xp is not np:
        import optax

        rule = optax.adam(1e-3)

        def update(state, g, _):
            change, inner = rule.update(g, state[1])
            return optax.apply_updates(state[0], change), inner

        return (x0, rule.init(x0)), lambda state: state[0], update

    def update(state, g, _):
        x, m, v, n = state
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        return x - 1e-3 / (1 - 0.9**n) * m / (1e-8 + np.sqrt(v / (1 - 0.999**n))), m, v, n + 1

    return (x0, 0 * x0, 0 * x0, 1), lambda state: state[0], update


def amsgrad(xp, x0):
    def update(state, g, _):
        x, m, v, peak = state
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        peak = xp.maximum(peak, v)
        return x - 1e-2 * m / (1e-8 + xp.sqrt(peak)), m, v, peak

    return (x0, 0 * x0, 0 * x0, 0 * x0), lambda state: state[0], update


def tuner(gamma):
    beta = 1 / gamma

    def position(state):
        return beta * state[1] + (1 - beta) * state[0]

    def update(state, g, N):
        g = g / N
        return position(state) - g, state[1] - gamma * g

    return lambda xp, x0: ((x0, x0), position, update)


def regression(runs, steps):
    optimum = np.array([[3.0], [1.0]])

    def gradient(xp, x, t, normal, uniform):
        hit = (uniform < 0.9) == np.array([[True], [False]])
        return xp.where(hit, x - optimum - 0.5 * normal, 0.0), 1.0

    cost = od.BernoulliRegression(0.9, 0.5, (3, 1))
    return Workload("Adam, regression", od.Adam(), cost, np.zeros(2), runs, steps, adam, gradient)


def log_cosh(runs, steps):
    # The optimum never rests, or the runs would settle where tanh takes a short cut.
    optimum = 3 * np.sin(np.arange(steps) / 50)
    gamma = np.linspace(1.5, 1, runs)

    def gradient(xp, x, t, normal, uniform, c):
        return 7 * xp.tanh(7 * (x - c)), 49.0

    optimizer, cost = od.HighOrderTuner(od.sweep(gamma)), od.LogCosh(c=od.sequence(optimum))
    start = np.array([5.0])
    return Workload(
        "HT, log-cosh", optimizer, cost, start, runs, steps, tuner(gamma), gradient, (optimum,)
    )


def rotating(runs, steps):
    gamma = np.linspace(1, 1.5, runs)

    def gradient(xp, x, t, normal, uniform):
        u = xp.stack([xp.cos(0.3 * t), xp.sin(0.3 * t)])[:, None]
        return u * (u[0] * x[0] + u[1] * x[1]), 1.0

    optimizer, cost = od.HighOrderTuner(od.sweep(gamma)), od.RotatingRegressor(0.3)
    return Workload(
        "HT, rotating regressor", optimizer, cost, np.ones(2), runs, steps, tuner(gamma), gradient
    )


def quadratic(runs, steps, dim):
    cost = od.StochasticQuadratic.random(np.geomspace(0.1, 60, dim), noise_std=0.6)

    def gradient(xp, x, t, normal, uniform):
        return xp.matmul(cost.matrix, x - 0.6 * normal), 1.0

    name = f"Adam, quadratic in {dim} dimensions"
    return Workload(name, od.Adam(), cost, np.full(dim, 4.0), runs, steps, adam, gradient)


def least_squares(rows, dim):
    generator = np.random.default_rng(0)
    features = generator.normal(size=(rows, dim))
    targets = features @ generator.normal(size=dim) + generator.normal(size=rows)

    def gradient(xp, x, t, normal, uniform, row, target):
        return row[:, None] * (row @ x - target), row @ row

    name, cost = f"HT, least squares on {dim} features", od.LeastSquares(features, targets)
    return Workload(
        name,
        od.HighOrderTuner(1.25),
        cost,
        np.zeros(dim),
        1,
        rows,
        tuner(1.25),
        gradient,
        (features, targets),
    )


def double_well(runs, steps):
    def gradient(xp, x, t, normal, uniform):
        return x * (x * x - 1) + 0.5 * normal, 1.0

    name = "A user's AMSGrad, double well, every tenth step kept"
    return Workload(
        name,
        AMSGrad(),
        od.DoubleWell(0.5),
        np.array([2.0]),
        runs,
        steps,
        amsgrad,
        gradient,
        every=10,
    )


def standard():
    yield regression(4096, 2000)
    yield regression(1, 10**6)
    yield log_cosh(8192, 2000)
    yield log_cosh(1, 10**6)
    yield rotating(8192, 2000)
    yield quadratic(256, 400, 100)
    yield least_squares(10**5, 100)
    yield double_well(1024, 10_000)


def other_sizes():
    """Sizes that nothing was tuned to."""
    yield regression(37, 50_000)
    yield log_cosh(100_003, 200)
    yield quadratic(1000, 1000, 6)
    yield quadratic(500, 400, 13)
    yield quadratic(70, 200, 350)
    yield least_squares(300_000, 11)
    yield least_squares(5000, 3001)
