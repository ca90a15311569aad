"""Noise that depends on the seed, the run and the step alone.

The generator is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as
1, 2, 3", 2011). The seed is its key; the run and the draw's position are its counter. One output
gives two uniform numbers or, by the Box–Muller transform, two normal ones.
"""

import math
from typing import Any

import numpy as np

from optdyn.engine.intrinsics import from_bits, window
from optdyn.engine.layout import Layout
from optdyn.engine.maths import log_of_normal, unit_circle
from optdyn.engine.repeat import over_lanes, repeat_interleaved

_MULTIPLIERS = np.uint64(0xD2511F53), np.uint64(0xCD9E8D57)
_KEY_STEPS = np.uint64(0x9E3779B9), np.uint64(0xBB67AE85)
_LOW, _HALF = np.uint64(0xFFFFFFFF), np.uint64(32)
_SPARE_BITS, _ONE_BITS = np.uint64(12), np.uint64(0x3FF << 52)


def philox(counter_low: Any, counter_high: Any, key: Any) -> tuple[Any, Any]:
    """The 128 output bits for a 128-bit counter and a 64-bit key, all as uint64."""
    c0, c1, c2, c3 = counter_low, counter_low >> _HALF, counter_high, counter_high >> _HALF
    k0, k1 = key, key >> _HALF
    for _ in range(10):  # Only the low half of each word counts, so the high half may hold junk.
        p0, p1 = _MULTIPLIERS[0] * (c0 & _LOW), _MULTIPLIERS[1] * (c2 & _LOW)
        c0, c1, c2, c3 = (p1 >> _HALF) ^ c1 ^ k0, p1, (p0 >> _HALF) ^ c3 ^ k1, p0
        k0, k1 = k0 + _KEY_STEPS[0], k1 + _KEY_STEPS[1]
    return (c0 & _LOW) | (c1 << _HALF), (c2 & _LOW) | (c3 << _HALF)


def _unit_interval(bits: Any) -> float:
    """The top 52 bits as the midpoint of one of 2⁵² cells of (0, 1)."""
    return from_bits(np.int64((bits >> _SPARE_BITS) | _ONE_BITS)) - (1 - 2.0**-53)


def uniform_pair(seed: Any, run: int, pair: int) -> tuple[float, float]:
    first, second = philox(np.uint64(pair), np.uint64(2 * run + 1), seed)
    return _unit_interval(first), _unit_interval(second)


def normal_pair(seed: Any, run: int, pair: int) -> tuple[float, float]:
    first, second = philox(np.uint64(pair), np.uint64(2 * run), seed)
    radius = math.sqrt(-2 * log_of_normal(_unit_interval(first)))
    cosine, sine = unit_circle(_unit_interval(second))
    return radius * cosine, radius * sine


def filler(draw_pair: Any, layout: Layout) -> Any:
    """`fill(out, seed, first_run, width, first_draw)`, for the first `width` lanes of a block.

    `first_draw` and the number of draws for each lane are even.
    """

    lanes, stride = layout.lanes, layout.stride

    def for_lane(lane: int, rows: Any, seed: Any, first_run: int, pair: int) -> None:
        rows[lane], rows[stride + lane] = draw_pair(seed, first_run + lane, pair)

    for_lanes = over_lanes(for_lane, layout.group)

    def across_lanes(out: Any, seed: Any, first_run: int, width: int, first_draw: int) -> None:
        for pair in range(len(out) // (2 * lanes)):
            rows = window(out, 2 * pair * lanes, 2 * lanes)
            for_lanes(width, (rows, seed, first_run, first_draw // 2 + pair))

    def for_pair(pair: int, out: Any, seed: Any, run: int, first_pair: int) -> None:
        for_lane(0, window(out, 2 * pair, 2), seed, run, first_pair + pair)

    def for_own_lane(lane: int, out: Any, seed: Any, first_run: int, first_draw: int) -> None:
        count = len(out) // lanes
        own = window(out, lane * count, count)
        repeat_interleaved(for_pair, count // 2, (own, seed, first_run + lane, first_draw // 2))

    def across_draws(out: Any, seed: Any, first_run: int, width: int, first_draw: int) -> None:
        repeat_interleaved(for_own_lane, width, (out, seed, first_run, first_draw))

    return across_lanes if stride > 1 else across_draws
