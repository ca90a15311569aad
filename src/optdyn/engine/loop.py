"""The one compiled loop that runs every optimizer on every cost.

It advances a block of runs, its lanes, one step at a time. With few coordinates their number is
compiled in, loops over them unroll, and LLVM vectorises over the lanes. With many there is one
lane, and it vectorises over the coordinates. A run does the same arithmetic in any lane.
"""

import math
from typing import Any, NamedTuple

from optdyn.engine import noise, table
from optdyn.engine.intrinsics import fma, scratch, tuple_access, window
from optdyn.engine.maths import dot
from optdyn.engine.optimizer import Step
from optdyn.engine.reduction import Observation
from optdyn.engine.rehearsal import Now
from optdyn.engine.rule import Blueprint
from optdyn.engine.table import NEVER, load_parameters


class Layout(NamedTuple):
    """The sizes that are compiled in; None stands for one that is known only at run time."""

    states: int
    sources: tuple[int | None, ...]  # The state variable that each reduction takes, if not x.
    observed: str | None  # The cost's method whose value reductions see.
    lanes: int
    dim: int | None
    normals: int | None
    uniforms: int | None
    totals: tuple[int | None, ...]
    swept: tuple[int, ...]


def stepper(optimizer: Blueprint, states: int, lanes: int) -> tuple[Any, Any]:
    """`locate` and `advance` for one lane of a state laid out as (states, dim, lanes)."""
    position, update = optimizer.method("position"), optimizer.method("update")
    load, store = tuple_access(states)

    def locate(rule: Any, state: Any, lane: int, x: Any) -> None:
        for i in range(len(x)):
            x[i] = position(rule, load(state, i * lanes + lane, len(x) * lanes))

    def advance(rule: Any, state: Any, lane: int, g: Any, t: int, smoothness: float) -> bool:
        """Update the state, and return whether it is still finite."""
        now = Step(t, smoothness, math.sqrt(dot(g, g)))  # LLVM drops what the rule does not read.
        finite = True
        for i in range(len(g)):
            at, stride = i * lanes + lane, len(g) * lanes
            store(state, at, stride, update(rule, load(state, at, stride), g[i], now))
            zero = 0.0
            for value in load(state, at, stride):
                zero = fma(value, 0.0, zero)
            finite &= zero == 0
        return finite

    return locate, advance


def build_loop(
    layout: Layout, optimizer: Blueprint, cost: Blueprint, reductions: tuple[Blueprint, ...]
) -> Any:
    lanes, states, fixed_dim = layout.lanes, layout.states, layout.dim
    rules = (optimizer, cost, *reductions)
    bind_optimizer, bind_cost, *bind_reductions = table.binders(rules, lanes, layout.swept)
    locate, advance = stepper(optimizer, states, lanes)
    gradient, smoothness = cost.method("gradient"), cost.method("smoothness") or _no_smoothness
    observe = cost.method(layout.observed) if layout.observed else _not_observed
    accumulate, reducing = _accumulator(layout, reductions, bind_reductions), bool(reductions)
    fill_normal = noise.filler(noise.normal_pair, lanes) if layout.normals != 0 else _no_noise
    fill_uniform = noise.filler(noise.uniform_pair, lanes) if layout.uniforms != 0 else _no_noise
    new_state = scratch(fixed_dim and states * fixed_dim * lanes)
    new_vector, new_per_lane = scratch(fixed_dim), scratch(lanes)
    new_normal, new_uniform = scratch(layout.normals), scratch(layout.uniforms)
    new_slots = scratch(sum(len(rule.scalars) for rule in rules) * lanes)

    def run_blocks(
        task: Any, plan: Any, seed: Any, parameters: Any, arrays: Any, results: Any, work: Any
    ) -> None:
        first_step, last_step, every, first_run, chunk = plan
        states_io, path, state_path, diverged_at, totals, cancelled = results
        state, x, g = new_state(work[0]), new_vector(work[1]), new_vector(work[2])
        normal, uniform = new_normal(work[3]), new_uniform(work[4])
        normals, uniforms, loaded = work[5], work[6], work[7]
        slots, failed_at = new_slots(work[0]), new_per_lane(work[0])
        runs, records, dim = len(path), path.shape[1], len(x)

        for block in range(task[0], task[1], lanes):
            width = min(lanes, runs - block)
            for lane in range(lanes):  # Spare lanes repeat the last run.
                failed_at[lane] = NEVER
                start = window(
                    states_io, (block + min(lane, width - 1)) * states * dim, states * dim
                )
                for i in range(states * dim):
                    state[i * lanes + lane] = start[i]
            for k in range(len(loaded)):
                loaded[k] = 0
            t = next_change = next_chunk = next_record = first_step
            record = 0

            while t <= last_step and not cancelled[0]:
                if t == next_change:
                    next_change = load_parameters(parameters, t, block, lanes, slots, loaded)
                if t == next_chunk:
                    origin = t - t % 2  # Draws come in pairs.
                    fill_normal(normals, seed, first_run + block, origin * len(normal))
                    fill_uniform(uniforms, seed, first_run + block, origin * len(uniform))
                    next_chunk = origin + chunk
                # Within this stretch the parameters are constant, so LLVM hoists what they imply.
                stop = min(next_change, next_chunk)
                while t < stop:
                    if t == next_record:
                        for lane in range(width):
                            at = (block + lane) * records + record
                            locate(bind_optimizer(slots, lane, arrays), state, lane, x)
                            _copy_out(x, 0, 1, window(path, at * dim, dim))
                            if len(state_path):
                                _copy_out(
                                    state,
                                    lane,
                                    lanes,
                                    window(state_path, at * states * dim, states * dim),
                                )
                        record += 1
                        next_record = min(t + every, last_step)
                        if t == last_step:
                            t += 1
                            break
                    if reducing:
                        for lane in range(lanes):
                            locate(bind_optimizer(slots, lane, arrays), state, lane, x)
                            value = observe(
                                bind_cost(slots, lane, arrays), x, Now(t, normal, uniform)
                            )
                            accumulate(
                                slots,
                                lane,
                                arrays,
                                state,
                                x,
                                g,
                                Observation(t, value),
                                totals,
                                block + lane,
                            )
                    drawn = (t - next_chunk + chunk) * lanes
                    for lane in range(lanes):
                        rule, problem = (
                            bind_optimizer(slots, lane, arrays),
                            bind_cost(slots, lane, arrays),
                        )
                        _copy_in(normals, drawn * len(normal) + lane, lanes, normal)
                        _copy_in(uniforms, drawn * len(uniform) + lane, lanes, uniform)
                        now = Now(t, normal, uniform)
                        locate(rule, state, lane, x)
                        gradient(problem, x, now, g)
                        finite = advance(rule, state, lane, g, t, smoothness(problem, now))
                        failure = float(NEVER if finite else t + 1)
                        failed_at[lane] = failure if failure < failed_at[lane] else failed_at[lane]
                    t += 1

            for lane in range(width):
                _copy_out(
                    state,
                    lane,
                    lanes,
                    window(states_io, (block + lane) * states * dim, states * dim),
                )
                diverged_at[block + lane] = -1 if failed_at[lane] == NEVER else failed_at[lane]

    return run_blocks


def _accumulator(layout: Layout, reductions: Any, binds: Any, position: int = 0) -> Any:
    """One function that applies the reductions from `position` on."""
    if position == len(reductions):
        return _no_reduction
    bind, method = binds[position], reductions[position].method("accumulate")
    fixed_size, lanes = layout.totals[position] or 0, layout.lanes
    of_state, source = layout.sources[position] is not None, layout.sources[position] or 0
    rest = _accumulator(layout, reductions, binds, position + 1)

    def accumulate(
        slots: Any,
        lane: int,
        arrays: Any,
        state: Any,
        x: Any,
        spare: Any,
        now: Any,
        totals: Any,
        run: int,
    ) -> None:
        reduction = bind(slots, lane, arrays)
        if now.t >= reduction.start:
            size = fixed_size or totals[position].shape[1]
            if of_state:
                _copy_in(state, source * len(x) * lanes + lane, lanes, spare)
            total = window(totals[position], run * size, size)
            method(reduction, spare if of_state else x, now, total)
        rest(slots, lane, arrays, state, x, spare, now, totals, run)

    return accumulate


def _copy_in(source: Any, offset: int, stride: int, out: Any) -> None:
    for i in range(len(out)):
        out[i] = window(source, offset + i * stride, 1)[0]


def _copy_out(source: Any, offset: int, stride: int, out: Any) -> None:
    for i in range(len(out)):
        value = window(source, offset + i * stride, 1)[0]
        out[i] = value if value == value else math.nan  # A NaN's sign can depend on the lane.


def _no_smoothness(cost: Any, now: Any) -> float:
    return math.nan


def _not_observed(cost: Any, x: Any, now: Any) -> float:
    return math.nan


def _no_noise(out: Any, seed: Any, first_run: int, first_draw: int) -> None:
    pass


def _no_reduction(
    slots: Any,
    lane: int,
    arrays: Any,
    state: Any,
    x: Any,
    spare: Any,
    now: Any,
    totals: Any,
    run: int,
) -> None:
    pass
