"""Compiling plain Python functions, with the helpers that they call inlined."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
from numba.core import errors

from optdyn.engine import passes, references
from optdyn.engine.cache import KernelCache
from optdyn.engine.compile_errors import CompileError, explain

# How a kernel is built is part of its key in the cache.
_RECIPE = tuple(Path(file).read_text(encoding="utf-8") for file in (__file__, passes.__file__))


@lru_cache(maxsize=256)
def kernel(factory: Callable[..., Any], *spec: Any) -> Callable[..., Any]:
    """Compile the function that `factory(*spec)` returns, once for each hashable `spec`.

    Plain functions that it calls are compiled into it. A kernel made only of optdyn's own code is
    cached on disk; one with a user's code is compiled in each process.
    """
    function = factory(*spec)
    fingerprint = references.Fingerprint(function, _RECIPE)
    for own in filter(references.draws_at_random, fingerprint.foreign):
        raise CompileError(
            f"{own.__qualname__} draws from a global generator, which would ignore `seed`: make "
            "the cost a StochasticCost, and read its draws from `now.normal` and `now.uniform`"
        )
    digest = hashlib.sha256(repr(fingerprint.summary).encode()).hexdigest()
    entry = _with_compiled_helpers(function)
    # Kernels loaded from different processes must not share a symbol name.
    entry.__qualname__ = f"{function.__name__}_{digest[:16]}"
    compiled = numba.njit(
        entry, nogil=True, pipeline_class=passes.KernelCompiler, **_options(function)
    )
    if not fingerprint.foreign:
        compiled._cache = KernelCache(digest)
        return compiled

    def call(*arguments: Any) -> Any:
        try:
            return compiled(*arguments)
        except (errors.NumbaError, errors.UnsupportedBytecodeError) as error:
            raise CompileError(explain(str(error), fingerprint.foreign)) from None

    return call


def _options(function: FunctionType) -> dict[str, Any]:
    return {
        "error_model": "numpy",
        # None unless a function asks: a run's bytes must not depend on how its loop is compiled.
        "fastmath": set(getattr(function, "fastmath", ())),
        # The engine's own code allocates nothing, and counting references would triple its size.
        "_nrt": not (function.__module__ or "").startswith("optdyn.engine."),
        "no_cfunc_wrapper": True,
    }


def _compiled(value: Any, names: tuple[str, ...]) -> Any:
    if references.is_helper_module(value):
        stand_in = ModuleType(value.__name__)
        for name, attribute in references.attributes_of(value, names):
            remaining = tuple(other for other in names if other != name)
            setattr(stand_in, name, _compiled(attribute, remaining))
        return stand_in
    if not references.is_helper(value):
        return value
    if hasattr(value, "compiled_as"):
        return _compiled(value.compiled_as, names)
    return _inlined(value, references.Fingerprint(value).summary)


@lru_cache(maxsize=1024)
def _inlined(function: FunctionType, _fingerprint: Any) -> Any:
    return numba.njit(
        _with_compiled_helpers(function),
        forceinline=True,
        pipeline_class=passes.HelperCompiler,
        no_cpython_wrapper=True,
        **_options(function),
    )


def _with_compiled_helpers(function: FunctionType) -> FunctionType:
    names = references.names_in(function.__code__)
    used = references.globals_of(function)
    if function in [value for value in used.values() if references.is_helper(value)]:
        raise CompileError(f"{function.__qualname__} calls itself; write it as a loop")
    scope = function.__globals__ | {name: _compiled(value, names) for name, value in used.items()}
    cells = tuple(CellType(_compiled(c.cell_contents, names)) for c in function.__closure__ or ())
    return FunctionType(function.__code__, scope, None, function.__defaults__, cells)
