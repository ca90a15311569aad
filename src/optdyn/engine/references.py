"""What a Python function refers to: needed to compile its helpers, and to notice any edit."""

import random
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# Numba has its own versions of these packages' functions.
_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba", "llvmlite", "scipy"}


def is_helper(value: Any) -> bool:
    """Whether `value` is plain Python that must be compiled along with its caller."""
    return isinstance(value, FunctionType) and not _in_library(value.__module__)


def is_ours(function: Callable[..., Any]) -> bool:
    return (function.__module__ or "").startswith("optdyn.")


def is_foreign_module(name: str | None) -> bool:
    return not _in_library(name) and not (name or "").startswith("optdyn.")


def is_helper_module(value: Any) -> bool:
    return isinstance(value, ModuleType) and not _in_library(value.__name__)


@lru_cache(maxsize=1024)
def names_in(code: CodeType) -> tuple[str, ...]:
    """Every global and attribute name in `code` and the functions nested in it."""
    nested = (names_in(const) for const in code.co_consts if isinstance(const, CodeType))
    return tuple(sorted(set(code.co_names).union(*nested)))


def globals_of(function: FunctionType) -> dict[str, Any]:
    scope = function.__globals__
    return {name: scope[name] for name in names_in(function.__code__) if name in scope}


def draws_at_random(function: FunctionType) -> bool:
    """Whether it uses the global generator of NumPy or of Python."""
    named = list(globals_of(function).values())
    if "random" in names_in(function.__code__) and any(value is np for value in named):
        return True
    return any(
        getattr(value, "__name__", "") in ("random", "numpy.random")
        if isinstance(value, ModuleType)
        else isinstance(getattr(value, "__self__", None), np.random.RandomState | random.Random)
        for value in named
    )


def attributes_of(module: ModuleType, names: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """Those of `names` that `module` has: what `module.name` can mean in a function."""
    offered = {*vars(module), *getattr(module, "__all__", ())}
    return ((name, getattr(module, name)) for name in names if name in offered)


class Fingerprint:
    """A comparable summary of functions and all they use, which differs after any edit.

    It reads the code in memory, not on disk, because that is what gets compiled.
    """

    def __init__(self, *functions: Any) -> None:
        self.foreign: list[FunctionType] = []  # The functions reached that optdyn does not own.
        self._seen: set[Any] = set()
        self.summary = self._of(functions, ())

    def _of(self, value: Any, names: tuple[str, ...]) -> Any:
        if is_helper_module(value):
            if not self._first_visit((value, names)):
                return value.__name__
            return self._of(tuple(attributes_of(value, names)), names)
        if is_helper(value):
            return self._of_function(value) if self._first_visit(value) else value.__qualname__
        if isinstance(value, tuple):
            return tuple(self._of(item, names) for item in value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, self._of(value.co_consts, names)
        if isinstance(value, np.ndarray):
            return value.dtype.str, value.shape, hash(value.tobytes())
        if isinstance(value, int | float | complex | str | np.generic | None):
            return repr(value)
        for inner in ("py_func", "_defn"):  # Numba's jitted functions and intrinsics.
            if hasattr(type(value), "__call__") and hasattr(value, inner):  # noqa: B004
                return self._of(getattr(value, inner), names)
        return getattr(value, "__name__", type(value).__name__), getattr(value, "_fields", None)

    def _of_function(self, function: FunctionType) -> Any:
        if not is_ours(function):
            self.foreign.append(function)
        parts = (
            function.__code__,
            function.__defaults__,
            tuple(cell.cell_contents for cell in function.__closure__ or ()),
            tuple(globals_of(function).values()),
            tuple(vars(function).get(mark) for mark in ("compiled_as", "fastmath")),
        )
        return self._of(parts, names_in(function.__code__))

    def _first_visit(self, key: Any) -> bool:
        first = key not in self._seen
        self._seen.add(key)
        return first


def _in_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES
