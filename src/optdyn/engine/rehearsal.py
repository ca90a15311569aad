"""Trying a user's cost once in plain Python before it is compiled.

Compiled code does not check indices, so a wrong dimension or too few rows would read stray memory.
"""

import traceback
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from optdyn.engine import references
from optdyn.engine.checks import Floats
from optdyn.engine.now import Now
from optdyn.engine.parameters import values_at

if TYPE_CHECKING:
    from optdyn.engine.cost import Cost

_UNWRITTEN = -1.2345e300


def fills_vector(method_name: str) -> bool:
    return method_name.endswith("gradient")


def draws_for(cost: "Cost", method_name: str, dim: int) -> tuple[int, int]:
    """How many normal and uniform numbers the method may read: none, if it is a mean."""
    return (0, 0) if method_name.startswith("mean_") else (cost.normals(dim), cost.uniforms(dim))


def require_fit(cost: "Cost", name: str, x: Floats, methods: Any, steps: Any) -> None:
    """Refuse a point x, called `name`, on which `methods` of the cost cannot run at `steps`."""
    owner, expected = type(cost).__name__, cost.dimension()
    if expected not in (None, len(x)):
        raise ValueError(f"{name} has {len(x)} coordinates, but this {owner} takes {expected}")
    for method in methods:
        function = getattr(type(cost), method, None)
        if function is not None and not references.is_ours(function):
            passed = vars(cost).setdefault("_rehearsed", set())
            for t in steps:
                if (key := (function, len(x), t)) not in passed:
                    _rehearse(cost, method, x, t)
                    passed.add(key)


def _rehearse(cost: "Cost", method: str, x: Floats, t: int) -> None:
    label = f"{type(cost).__name__}.{method}"
    scalars = {
        name: value if isinstance(value, float) else values_at(value, t)[0, 0]
        for name, value in cost.scalars.items()
    }
    fields = SimpleNamespace(**{k: np.float64(v) for k, v in scalars.items()}, **cost.arrays)
    now = Now(t, *(np.full(count, 0.5) for count in draws_for(cost, method, len(x))))
    point, out = x.copy(), np.full(len(x), _UNWRITTEN)
    arguments = (now,) if method == "smoothness" else (point, now, out)[: 2 + fills_vector(method)]
    try:
        with np.errstate(all="ignore"):
            result = getattr(type(cost), method)(fields, *arguments)
    except IndexError as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise ValueError(
            f"{label} reads past the end of an array at step {t}, with x of length {len(x)} "
            f"({frame.filename}, line {frame.lineno}: {frame.line}): {error}"
        ) from None
    except (ArithmeticError, ValueError):
        return  # Python's math raises where compiled code gives inf or NaN, which a run reports.
    if not np.array_equal(point, x, equal_nan=True):
        raise ValueError(f"{label} must not change x")
    if fills_vector(method) and (out == _UNWRITTEN).any():
        raise ValueError(f"{label} must assign every entry of `out` (it does not start at 0)")
    if not fills_vector(method) and (result is None or np.ndim(result)):
        raise ValueError(f"{label} must return one number, got {result!r:.80}")
