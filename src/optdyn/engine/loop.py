"""The one compiled loop that runs every optimizer on every cost."""

from typing import Any

from optdyn.engine import noise
from optdyn.engine.intrinsics import scratch, window
from optdyn.engine.lanes import Block, lane_functions
from optdyn.engine.layout import Layout
from optdyn.engine.repeat import over_lanes
from optdyn.engine.rule import Blueprint
from optdyn.engine.table import NEVER, load_parameters


def build_loop(
    layout: Layout, optimizer: Blueprint, cost: Blueprint, reductions: tuple[Blueprint, ...]
) -> Any:
    lanes, group, reducing = layout.lanes, layout.group, bool(reductions)
    copy_in, copy_out, prepare, step, reduce, record = lane_functions(
        layout, optimizer, cost, reductions
    )
    step_lanes, reduce_lanes = over_lanes(step, group), over_lanes(reduce, group)
    new_block = _allocator(layout, sum(len(r.scalars) for r in (optimizer, cost, *reductions)))
    fill_normal = noise.filler(noise.normal_pair, layout) if layout.normals != 0 else _none
    fill_uniform = noise.filler(noise.uniform_pair, layout) if layout.uniforms != 0 else _none

    def run_blocks(
        task: Any, plan: Any, seed: Any, parameters: Any, arrays: Any, results: Any, work: Any
    ) -> None:
        first_step, last_step, every, first_run, chunk = plan
        states_io, path, state_path, diverged_at, totals, cancelled = results
        b, loaded = new_block(work[0], arrays), work[1]
        size = len(b.state) // lanes

        for first in range(task[0], task[1], lanes):
            runs = min(lanes, task[1] - first)
            width = lanes if lanes == group else (runs + group - 1) // group * group
            for lane in range(width):  # Spare lanes repeat the last run.
                b.failed_at[lane] = NEVER
                copy_in(b, lane, window(states_io, (first + min(lane, runs - 1)) * size, size))
            for k in range(len(loaded)):
                loaded[k] = 0
            t = next_change = next_chunk = next_record = first_step
            recorded = 0

            while t <= last_step and not cancelled[0]:
                if t == next_change:
                    next_change = load_parameters(parameters, t, first, lanes, b.slots, loaded)
                if t == next_chunk:
                    origin, run = t - t % 2, first_run + first  # Draws come in pairs.
                    fill_normal(b.normals, seed, run, width, origin * len(b.normal))
                    fill_uniform(b.uniforms, seed, run, width, origin * len(b.uniform))
                    next_chunk = origin + chunk
                # Within this stretch the parameters are constant, so LLVM hoists what they imply.
                stop = min(next_change, next_chunk)
                while t < stop:
                    if t == next_record:
                        for lane in range(runs):
                            record(
                                b, lane, path, state_path, (first + lane) * path.shape[1] + recorded
                            )
                        recorded, next_record = recorded + 1, min(t + every, last_step)
                        if t == last_step:
                            t += 1
                            break
                    if reducing:
                        reduce_lanes(width, (b, t, totals, first))
                    prepare(b, t, t - next_chunk + chunk)
                    step_lanes(width, (b, t, t - next_chunk + chunk))
                    t += 1

            for lane in range(runs):
                copy_out(b, lane, window(states_io, (first + lane) * size, size))
                diverged_at[first + lane] = -1 if b.failed_at[lane] == NEVER else b.failed_at[lane]

    return run_blocks


def _allocator(layout: Layout, parameters: int) -> Any:
    state = scratch(layout.dim and layout.states * layout.dim * layout.lanes)
    vector, normal, uniform = scratch(layout.dim), scratch(layout.normals), scratch(layout.uniforms)
    heap, per_lane, slots = scratch(None), scratch(layout.lanes), scratch(parameters * layout.lanes)

    def new_block(work: Any, arrays: Any) -> Block:
        return Block(
            state(work[0]),
            vector(work[1]),
            vector(work[2]),
            normal(work[3]),
            uniform(work[4]),
            heap(work[5]),
            heap(work[6]),
            heap(work[7]),
            heap(work[8]),
            per_lane(work[0]),
            slots(work[0]),
            arrays,
        )

    return new_block


def _none(out: Any, seed: Any, first_run: int, width: int, first_draw: int) -> None:
    pass
