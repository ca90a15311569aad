"""What the compiled loop does for one run at one step."""

import math
from typing import Any, NamedTuple

from optdyn.engine import table
from optdyn.engine.intrinsics import fma, tuple_access, window
from optdyn.engine.layout import Layout
from optdyn.engine.maths import dot
from optdyn.engine.now import Now
from optdyn.engine.optimizer import Step
from optdyn.engine.products import multiplier
from optdyn.engine.reduction import Observation
from optdyn.engine.repeat import repeat_interleaved
from optdyn.engine.rule import Blueprint
from optdyn.engine.table import NEVER


class Block(NamedTuple):
    """The working memory of one block of runs."""

    # Each state variable for all lanes, then the next. Were a lane's variables together, LLVM's
    # test for overlap, which spans the lanes, would fail and choose the scalar loop.
    state: Any
    x: Any  # This and the next three hold one lane at a time.
    g: Any
    normal: Any
    uniform: Any
    normals: Any  # (steps of a chunk, draws) for each lane.
    uniforms: Any
    factors: Any  # (lanes, dim), like the next; see `Cost.factors_gradient`.
    gradients: Any
    failed_at: Any  # (lanes,)
    slots: Any  # (parameters, lanes)
    arrays: Any


class LaneFunctions(NamedTuple):
    copy_in: Any
    copy_out: Any
    prepare: Any
    step: Any
    reduce: Any
    record: Any


def stepper(optimizer: Blueprint, states: int, stride: int) -> tuple[Any, Any]:
    """`locate` and `advance`, for coordinates that lie `stride` apart from `home`."""
    position, update = optimizer.method("position"), optimizer.method("update")
    load, store = tuple_access(states)

    def locate(rule: Any, state: Any, home: int, x: Any) -> None:
        for i in range(len(x)):
            x[i] = position(rule, load(state, home + i * stride, len(state) // states))

    def advance(rule: Any, old: Any, new: Any, home: int, g: Any, t: int, bound: float) -> bool:
        """Fill the `new` state, which may be the `old`, and return whether it is finite."""
        now = Step(t, bound, math.sqrt(dot(g, g)))  # LLVM drops what the rule does not read.
        finite = True
        for i in range(len(g)):
            at, gap = home + i * stride, len(old) // states
            store(new, at, gap, update(rule, load(old, at, gap), g[i], now))
            zero = 0.0
            for value in load(new, at, gap):
                zero = fma(value, 0.0, zero)
            finite &= zero == 0
        return finite

    return locate, advance


def lane_functions(
    layout: Layout, optimizer: Blueprint, cost: Blueprint, reductions: tuple[Blueprint, ...]
) -> LaneFunctions:
    lanes, stride, states = layout.lanes, layout.stride, layout.states
    bind_optimizer, bind_cost, *binds = table.binders(
        (optimizer, cost, *reductions), lanes, layout.swept
    )
    locate, advance = stepper(optimizer, states, stride)
    gradient, smoothness = cost.method("gradient"), cost.method("smoothness") or _no_smoothness
    observe = cost.method(layout.observed) if layout.observed else _not_observed
    factor, multiply, factored = (
        cost.method("gradient_factor"),
        multiplier(lanes // stride),
        lanes > stride,
    )

    def home(size: int, lane: int) -> int:
        """Where a lane's `size` numbers begin in a buffer that all lanes share."""
        return lane * size if factored else lane

    def variable(b: Block, lane: int, k: int) -> int:
        """Where the lane's state variable k begins."""
        return home(len(b.x), lane) + k * lanes * len(b.x)

    def copy_in(b: Block, lane: int, start: Any) -> None:
        for k in range(states):
            for i in range(len(b.x)):
                window(b.state, variable(b, lane, k) + i * stride, 1)[0] = start[k * len(b.x) + i]

    def copy_out(b: Block, lane: int, out: Any) -> None:
        for k in range(states):
            publish(b.state, variable(b, lane, k), stride, window(out, k * len(b.x), len(b.x)))

    def enter(b: Block, lane: int) -> tuple[Any, Any]:
        """Put the lane's iterate in `b.x`, and return its optimizer and its cost."""
        rule = bind_optimizer(b.slots, lane, b.arrays)
        locate(rule, b.state, variable(b, lane, 0), b.x)
        return rule, bind_cost(b.slots, lane, b.arrays)

    def draw(chunk: Any, lane: int, row: int, out: Any) -> None:
        gather(chunk, home(len(chunk) // lanes, lane) + row * len(out) * stride, stride, out)

    def present(b: Block, lane: int, t: int, row: int) -> Now:
        draw(b.normals, lane, row, b.normal)
        draw(b.uniforms, lane, row, b.uniform)
        return Now(t, b.normal, b.uniform)

    def take_factor(lane: int, b: Block, t: int, row: int) -> None:
        out = window(b.factors, lane * len(b.x), len(b.x))
        factor(enter(b, lane)[1], b.x, present(b, lane, t, row), out)

    def multiply_factors(b: Block, t: int, row: int) -> None:
        repeat_interleaved(take_factor, lanes, (b, t, row))
        multiply(bind_cost(b.slots, 0, b.arrays).matrix, b.factors, b.gradients)

    def step(lane: int, b: Block, t: int, row: int) -> None:
        (rule, problem), now, g = enter(b, lane), present(b, lane, t, row), b.g
        if factored:
            g = window(b.gradients, lane * len(g), len(g))
        else:
            gradient(problem, b.x, now, g)
        finite = advance(
            rule, b.state, b.state, variable(b, lane, 0), g, t, smoothness(problem, now)
        )
        failure = float(NEVER if finite else t + 1)
        b.failed_at[lane] = failure if failure < b.failed_at[lane] else b.failed_at[lane]

    accumulate = _nothing
    for position in reversed(range(len(reductions))):
        accumulate = _accumulator(
            layout, position, reductions[position], binds[position], variable, accumulate
        )

    def reduce(lane: int, b: Block, t: int, totals: Any, first: int) -> None:
        _, problem = enter(b, lane)
        value = observe(problem, b.x, Now(t, b.normal, b.uniform))
        accumulate(b, lane, Observation(t, value), totals, first + lane)

    def record(b: Block, lane: int, path: Any, state_path: Any, at: int) -> None:
        enter(b, lane)
        publish(b.x, 0, 1, window(path, at * len(b.x), len(b.x)))
        if len(state_path):
            size = states * len(b.x)
            copy_out(b, lane, window(state_path, at * size, size))

    return LaneFunctions(
        copy_in, copy_out, multiply_factors if factored else _no_preparation, step, reduce, record
    )


def _accumulator(
    layout: Layout, position: int, blueprint: Blueprint, bind: Any, variable: Any, rest: Any
) -> Any:
    """A function that applies the reduction at `position`, and then `rest`."""
    method, stride = blueprint.method("accumulate"), layout.stride
    fixed_size = layout.totals[position] or 0
    of_state, source = layout.sources[position] is not None, layout.sources[position] or 0

    def accumulate(b: Block, lane: int, now: Observation, totals: Any, run: int) -> None:
        reduction = bind(b.slots, lane, b.arrays)
        if now.t >= reduction.start:
            if of_state:
                gather(b.state, variable(b, lane, source), stride, b.g)
            size = fixed_size or totals[position].shape[1]
            total = window(totals[position], run * size, size)
            method(reduction, b.g if of_state else b.x, now, total)
        rest(b, lane, now, totals, run)

    return accumulate


def gather(source: Any, offset: int, stride: int, out: Any) -> None:
    for i in range(len(out)):
        out[i] = window(source, offset + i * stride, 1)[0]


def publish(source: Any, offset: int, stride: int, out: Any) -> None:
    """`gather` for results: with one NaN for all, since a NaN's sign can depend on the layout."""
    for i in range(len(out)):
        value = window(source, offset + i * stride, 1)[0]
        out[i] = math.nan if math.isnan(value) else value


def _no_smoothness(cost: Any, now: Now) -> float:
    return math.nan


def _not_observed(cost: Any, x: Any, now: Now) -> float:
    return math.nan


def _no_preparation(b: Block, t: int, row: int) -> None:
    pass


def _nothing(b: Block, lane: int, now: Observation, totals: Any, run: int) -> None:
    pass
