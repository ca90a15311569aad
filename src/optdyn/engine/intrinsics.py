"""The few operations that Numba's Python cannot express, for compiled code only.

Arrays made here carry no reference count, which would stop LLVM from vectorising a loop.
"""

from collections import namedtuple
from functools import cache
from typing import Any

from numba.core import cgutils, errors, types
from numba.core.extending import intrinsic

VECTOR = types.Array(types.float64, 1, "C")


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once: the same bits on every processor."""
    signature = types.float64(types.float64, types.float64, types.float64)
    return signature, lambda context, builder, sig, args: builder.fma(*args)


@intrinsic
def polynomial(_: Any, x: Any, coefficients: Any) -> Any:
    """Horner's rule, for a tuple of coefficients from the constant term up."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        *lower, total = cgutils.unpack_tuple(builder, args[1])
        for coefficient in reversed(lower):
            total = builder.fma(total, args[0], coefficient)
        return total

    return types.float64(types.float64, coefficients), generate


def _bitcast(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return builder.bitcast(args[0], context.get_value_type(sig.return_type))


@intrinsic
def to_bits(_: Any, x: Any) -> Any:
    return types.int64(types.float64), _bitcast


@intrinsic
def from_bits(_: Any, bits: Any) -> Any:
    return types.float64(types.int64), _bitcast


def address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    start = context.make_array(array_type)(context, builder, array).data
    return builder.gep(start, [offset], inbounds=True)


def _vector(context: Any, builder: Any, data: Any, size: Any) -> Any:
    array = context.make_array(VECTOR)(context, builder)
    step = size.type(8)
    context.populate_array(
        array, data=data, shape=[size], strides=[step], itemsize=step, meminfo=None
    )
    return array._getvalue()


@intrinsic
def window(_: Any, array: Any, offset: Any, size: Any) -> Any:
    """`array.ravel()[offset : offset + size]`, unchecked."""

    def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
        return _vector(context, builder, address(context, builder, array, *args[:2]), args[2])

    return VECTOR(array, types.intp, types.intp), generate


@cache
def scratch(size: int | None) -> Any:
    """A function of an array that gives `size` floats on the stack or, for None, that array.

    LLVM knows that nothing else points into the stack, so it can keep those floats in registers.
    """

    @intrinsic
    def allocate(_: Any, fallback: Any) -> Any:
        def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            if size is None:
                array = context.make_array(fallback)(context, builder, args[0])
                return _vector(context, builder, array.data, array.nitems)
            count = context.get_constant(types.intp, size)
            with builder.goto_entry_block():
                data = builder.alloca(context.get_value_type(types.float64), count)
                data.align = 64
            return _vector(context, builder, data, count)

        return VECTOR(fallback), generate

    return allocate


@cache
def tuple_access(count: int) -> tuple[Any, Any]:
    """`load(array, offset, stride)` and `store(array, offset, stride, items)` of `count` floats."""
    floats = types.UniTuple(types.float64, count)

    def addresses(context: Any, builder: Any, array: Any, args: Any) -> list[Any]:
        first = address(context, builder, array, *args[:2])
        jumps = (builder.mul(args[2], args[2].type(k)) for k in range(count))
        return [builder.gep(first, [jump], inbounds=True) for jump in jumps]

    @intrinsic
    def load(_: Any, array: Any, offset: Any, stride: Any) -> Any:
        def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            items = [builder.load(at) for at in addresses(context, builder, array, args)]
            return context.make_tuple(builder, floats, items)

        return floats(array, types.intp, types.intp), generate

    @intrinsic
    def store(_: Any, array: Any, offset: Any, stride: Any, items: Any) -> Any:
        if not (isinstance(items, types.BaseTuple) and len(items) == count):
            raise errors.TypingError(f"the state is a tuple of {count} numbers, not {items}")

        def generate(context: Any, builder: Any, sig: Any, args: Any) -> None:
            values = cgutils.unpack_tuple(builder, args[3])
            for value, at in zip(values, addresses(context, builder, array, args), strict=True):
                builder.store(value, at)

        return types.none(array, types.intp, types.intp, floats), generate

    return load, store


@cache
def binder(names: tuple[str, ...], slots: tuple[tuple[int, bool], ...], first_array: int) -> Any:
    """`bind(numbers, lane, arrays)`: the named tuple that a compiled method sees as `self`.

    The first names take `numbers[position]`, or `numbers[position + lane]` where swept, for each
    (position, swept) in `slots`. The rest take `arrays[first_array:]`.
    """
    record = namedtuple("Self", names)  # type: ignore[misc]
    chosen = slice(first_array, first_array + len(names) - len(slots))

    @intrinsic
    def bind(_: Any, numbers: Any, lane: Any, arrays: Any) -> Any:
        members = [types.float64] * len(slots) + list(arrays)[chosen]
        result = types.NamedTuple(members, record)

        def generate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
            items = []
            for position, swept in slots:
                offset = args[1].type(position)
                offset = builder.add(offset, args[1]) if swept else offset
                items.append(builder.load(address(context, builder, numbers, args[0], offset)))
            for k in range(len(arrays))[chosen]:
                value = builder.extract_value(args[2], k)
                array = context.make_array(arrays[k])(context, builder, value)
                array.meminfo = array.meminfo.type(None)
                items.append(array._getvalue())
            return context.make_tuple(builder, result, items)

        return result(numbers, types.intp, arrays), generate

    return bind
