"""Loops that tell LLVM's vectoriser what it cannot guess. For compiled code only."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.extending import intrinsic


def _repeater(hints: tuple[tuple[str, int | None], ...]) -> Any:
    @intrinsic
    def repeat(typing: Any, body: Any, count: Any, arguments: Any) -> Any:
        """`for i in range(count): body(i, *arguments)`."""
        call_signature = typing.resolve_function_type(body, (types.intp, *arguments), {})

        def generate(context: Any, builder: Any, sig: Any, args: Any) -> None:
            call = context.get_function(body, call_signature)
            given = zip(
                cgutils.unpack_tuple(builder, args[2]),
                arguments,
                call_signature.args[1:],
                strict=True,
            )
            values = [context.cast(builder, *conversion) for conversion in given]
            with cgutils.for_range(builder, args[1]) as loop:
                call(builder, (loop.index, *values))
                last_block = builder.block
            last_block.terminator.set_metadata("llvm.loop", _loop_id(builder.module, hints))

        return types.none(body, types.intp, arguments), generate

    return repeat


def _loop_id(module: Any, hints: tuple[tuple[str, int | None], ...]) -> Any:
    nodes = []
    for name, value in hints:
        operands = [] if value is None else [ir.IntType(32)(value)]
        nodes.append(module.add_metadata([f"llvm.loop.{name}", *operands]))
    node = ir.MDValue(module, [], name=str(len(module.metadata)))
    node.operands = (node, *nodes)  # LLVM recognises a loop's node by its pointing to itself.
    return node


# A step is a long chain of dependent operations; four vectors at once keep the core busy.
repeat_interleaved = _repeater((("interleave.count", 4), ("unroll.disable", None)))


def over_lanes(body: Any, group: int) -> Any:
    """`each(width, arguments)`: the body for `width` lanes, a multiple of `group`."""

    def shifted(lane: int, first: int, arguments: Any) -> None:
        body(first + lane, *arguments)

    def each(width: int, arguments: Any) -> None:
        for index in range(width // group):
            repeat_interleaved(shifted, group, (index * group, arguments))

    return each
