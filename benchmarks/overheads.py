"""Threads, start-up, small calls, stepping by hand, memory, and regret."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import jax
import numpy as np
import optax
import workloads
from timing import best_time, print_header, print_row

import optdyn as od
from optdyn.theory import regret

jax.config.update("jax_enable_x64", True)

FIRST_RESULT = """
import optdyn as od
od.simulate(od.Adam(), od.BernoulliRegression(), (0, 0), 1000, runs=256, every=1000).x
"""
FIRST_RESULT_IN_JAX = """
import jax, jax.numpy as jnp, optax
jax.config.update("jax_enable_x64", True)
adam = optax.adam(1e-3)
def step(carry, noise):
    x, state = carry
    hit = (noise[0] < 0.9) == jnp.array([[True], [False]])
    change, state = adam.update(jnp.where(hit, x - jnp.array([[3], [1]]) - noise[1] / 2, 0), state)
    return (x + change, state), None
@jax.jit
def run(key):
    x, (first, second) = jnp.zeros((2, 256)), jax.random.split(key)
    noise = jax.random.uniform(first, (1000, 256)), jax.random.normal(second, (1000, 256))
    return jax.lax.scan(step, (x, adam.init(x)), noise)[0][0]
run(jax.random.key(0)).block_until_ready()
"""
PEAK_MEMORY = """
import pathlib, re, optdyn as od
od.simulate(od.Adam(), od.BernoulliRegression(), (0, 0), {steps}, runs=4096, every={steps},
            reduce={{"far": od.MaxDistance((3, 1))}})
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def in_new_process(code):
    return partial(output_of, sys.executable, "-c", code)


def threads():
    for workload in workloads.standard():
        if workload.runs > 1:
            one, two = (partial(workload.simulate, threads=count) for count in (1, 2))
            assert one().tobytes() == two().tobytes()
            ratio = best_time(one) / best_time(two)
            print_row(f"Two threads against one: {workload.name}", f"{ratio:.2f} times")


def start_up():
    ours, theirs = (best_time(in_new_process(c), 3) for c in (FIRST_RESULT, FIRST_RESULT_IN_JAX))
    print_row(
        "First result in a new process",
        f"{ours:.2f} s; JAX {theirs:.2f} s, {theirs / ours:.1f} times",
    )
    command = Path(sys.executable).with_name("optdyn")
    print_row("`optdyn --help`", f"{best_time(partial(output_of, command, '--help')):.2f} s")


def small_call():
    def call():
        cost = od.LogCosh(c=od.piecewise({0: 0, 50: 5}))
        od.simulate(od.HighOrderTuner(1.5), cost, x0=5, steps=100)

    print_row(
        "A 100-step run, with building its optimizer and cost", f"{1e6 * best_time(call):.0f} µs"
    )


def stepping(dim):
    steps = min(2000, 10**8 // dim)
    gradient, adam = np.linspace(-1, 1, dim), optax.adam(1e-3)

    @jax.jit
    def update(x, state, g):
        change, state = adam.update(g, state)
        return optax.apply_updates(x, change), state

    def theirs(g=jax.device_put(gradient)):  # noqa: B008
        x, state = 0 * g, adam.init(g)
        for _ in range(steps):
            x, state = update(x, state, g)
        return np.asarray(x)

    def ours():
        live = od.Adam().start(np.zeros(dim))
        for _ in range(steps):
            live.step(gradient)
        return live.x

    np.testing.assert_allclose(ours(), theirs(), rtol=1e-9, atol=1e-12)
    mine, other = (1e6 * best_time(loop) / steps for loop in (ours, theirs))
    print_row(
        f"`live.step`, {dim:,} coordinates",
        f"{mine:.1f} µs; optax {other:.1f} µs, {other / mine:.1f} times",
    )


def memory():
    peaks = [int(in_new_process(PEAK_MEMORY.format(steps=n))()) / 1024 for n in (10, 10**4, 10**5)]
    print_row(
        "Peak memory of a reduced ensemble, 10⁴ and 10⁵ steps",
        f"{peaks[1]:.0f} and {peaks[2]:.0f} MB",
    )


def static_regret():
    def seconds(rows):
        cost = workloads.least_squares(rows, 5).cost
        return best_time(partial(regret.static_regret, od.simulate(od.Adam(), cost, 0, rows)), 0, 1)

    print_row(
        "Static regret at every horizon, 10⁴ and 10⁵ rows",
        f"{seconds(10**4):.2f} and {seconds(10**5):.2f} s",
    )


if __name__ == "__main__":
    print_header("Measure", "Result")
    threads()
    start_up()
    small_call()
    for dim in (2, 1000, 30_000, 10**6):
        stepping(dim)
    memory()
    static_regret()
