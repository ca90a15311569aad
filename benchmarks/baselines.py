"""A workload in jitted JAX and in batched NumPy."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)


def _parts(workload, xp):
    dim = len(workload.x0)
    start = xp.asarray(np.tile(workload.x0[:, None], workload.runs))
    draws = workload.cost.normals(dim), workload.cost.uniforms(dim)
    return *workload.rule(xp, start), [(count, workload.runs) for count in draws]


def jax_function(workload, steps, chunk, unroll, generator, noise=None):
    """A jitted scan over chunks of steps, each with its noise drawn at once, or taken from `noise`.

    Returns the records after the first, as (records, dim, runs).
    """
    state, position, update, shapes = _parts(workload, jnp)

    def step(state, inputs):
        g, N = workload.gradient(jnp, position(state), *inputs)
        return update(state, g, N), None

    def advance_chunk(state, inputs):
        key, t, given, data = inputs
        first, second = jax.random.split(key)
        drawn = given or (
            jax.random.normal(first, (chunk, *shapes[0])),
            jax.random.uniform(second, (chunk, *shapes[1])),
        )
        state, _ = jax.lax.scan(step, state, (t, *drawn, *data), unroll=unroll)
        return state, position(state) if workload.every else None

    @jax.jit
    def run(state, key, given, data):
        t = jnp.arange(steps, dtype=float).reshape(-1, chunk)
        state, records = jax.lax.scan(
            advance_chunk, state, (jax.random.split(key, len(t)), t, given, data)
        )
        return records if workload.every else position(state)[None]

    def in_chunks(arrays):
        return [jnp.asarray(a[:steps].reshape(steps // chunk, chunk, *a.shape[1:])) for a in arrays]

    arguments = (
        state,
        jax.random.key(0, impl=generator),
        in_chunks(noise or ()),
        in_chunks(workload.data),
    )
    return lambda: run(*arguments).block_until_ready()


def jax_settings(workload):
    """The (chunk, unroll, generator) settings to try; the benchmark takes the fastest."""
    noisy = workload.cost.normals(len(workload.x0)) > 0
    chunks = (
        [workload.steps] if not noisy else [1, 10, 50] if workload.runs > 100 else [1000, 10_000]
    )
    chunks = (
        [workload.every]
        if workload.every
        else [c for c in chunks if workload.steps % c == 0] or [10]
    )
    return itertools.product(chunks, [1, 2, 8], ["threefry2x32", "rbg"][: 1 + noisy])


def numpy_records(workload, steps, noise=None):
    """The records after the first, as (records, dim, runs)."""
    state, position, update, shapes = _parts(workload, np)
    generator, records = np.random.default_rng(0), []
    for t in range(steps):
        drawn = (
            [n[t] for n in noise]
            if noise
            else (generator.standard_normal(shapes[0]), generator.random(shapes[1]))
        )
        g, N = workload.gradient(np, position(state), t, *drawn, *(d[t] for d in workload.data))
        state = update(state, g, N)
        if (t + 1) % (workload.every or steps) == 0:
            records.append(position(state))
    return np.array(records)
