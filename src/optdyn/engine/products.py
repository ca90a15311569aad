"""A symmetric matrix times one vector or several.

BLAS would be as fast, but its last bits depend on the processor and on a vector's place among the
others. Here each entry is one chain of fused multiply-adds, in order.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.extending import intrinsic

from optdyn.engine.intrinsics import address, fma
from optdyn.engine.maths import SHORT, in_python

_WIDTH = SHORT  # Entries to a vector register; any longer vector fills at least one.
_ACCUMULATORS = 8  # Enough independent chains to keep two multiply-add units busy.


def multiplier(count: int) -> Any:
    """`multiply(matrix, vectors, out)` for `count` vectors, end to end, that share its loads."""
    strips = _ACCUMULATORS // count
    fill_strips = _strip_filler(count, strips)

    def multiply(matrix: Any, vectors: Any, out: Any) -> None:
        n = len(vectors) // count
        if n > SHORT:
            for column in range(0, n, strips * _WIDTH):
                fill_strips(matrix, vectors, out, n, column)
            return
        for k in range(count):
            for i in range(n):
                total = 0.0
                for j in range(n):
                    total = fma(vectors[k * n + j], matrix[j, i], total)
                out[k * n + i] = total

    return multiply


def _strip_filler(count: int, strips: int) -> Any:
    @intrinsic
    def fill_strips(_: Any, matrix: Any, vectors: Any, out: Any, n: Any, column: Any) -> Any:
        """Sum some strips of columns in registers. Strips past the edge slide back inside."""
        signature = types.none(matrix, vectors, out, types.intp, types.intp)

        def generate(context: Any, builder: Any, sig: Any, args: Any) -> None:
            strip = ir.VectorType(ir.DoubleType(), _WIDTH)
            function_type = ir.FunctionType(strip, [strip] * 3)
            fused = cgutils.get_or_insert_function(
                builder.module, function_type, f"llvm.fma.v{_WIDTH}f64"
            )
            n, integer = args[3], args[3].type

            def at(array: int, row: Any, column: Any, kind: Any) -> Any:
                offset = builder.add(builder.mul(row, n), column)
                place = address(context, builder, sig.args[array], args[array], offset)
                return builder.bitcast(place, kind.as_pointer())

            last = builder.sub(n, integer(_WIDTH))
            wanted = [builder.add(args[4], integer(s * _WIDTH)) for s in range(strips)]
            starts = [builder.select(builder.icmp_signed("<", c, last), c, last) for c in wanted]
            sums = [
                [cgutils.alloca_once_value(builder, strip(None)) for _ in starts]
                for _ in range(count)
            ]
            with cgutils.for_range(builder, n) as row:
                entries = [builder.load(at(0, row.index, c, strip), align=8) for c in starts]
                for k in range(count):
                    weight = builder.load(at(1, integer(k), row.index, ir.DoubleType()))
                    weights = strip(None)
                    for slot in range(_WIDTH):
                        weights = builder.insert_element(weights, weight, integer(slot))
                    for entry, total in zip(entries, sums[k], strict=True):
                        builder.store(
                            builder.call(fused, [weights, entry, builder.load(total)]), total
                        )
            for k in range(count):
                for start, total in zip(starts, sums[k], strict=True):
                    builder.store(builder.load(total), at(2, integer(k), start, strip), align=8)

        return signature, generate

    return fill_strips


multiply_symmetric = in_python(np.dot)(multiplier(1))
