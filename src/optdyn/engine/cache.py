"""Compiled kernels on disk.

Numba's own cache misses edits in other files, lets concurrent jobs mix up their entries, and
trusts what it reads. Here an entry is one checksummed file, named by all that it was built from.
"""

import hashlib
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, compiler, runtime, serialize

from optdyn.files import publishing

_CHECKSUM_BYTES = 32


def cache_folder() -> Path:
    chosen = numba.config.CACHE_DIR
    return Path(chosen, "optdyn") if chosen else platformdirs.user_cache_path("optdyn")


class KernelCache(caching.NullCache):
    """The cache of one kernel. A missing, damaged or unwritable entry only costs a compile."""

    def __init__(self, source_digest: str) -> None:
        self.source_digest = source_digest

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            stored = self._path(sig, target_context).read_bytes()
        except OSError:
            return None
        checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        # Running needs only the runtime; loading Numba's typing registries would double start-up.
        runtime.rtsys.initialize(target_context)
        return compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # It holds addresses in this process.
            return
        payload = serialize.dumps(cres._reduce())
        with suppress(OSError), publishing(self._path(sig, cres.target_context)) as draft:
            draft.write_bytes(hashlib.sha256(payload).digest() + payload)

    def _path(self, sig: Any, target_context: Any) -> Path:
        machine = target_context.codegen().magic_tuple()
        settings = numba.config.OPT, numba.config.BOUNDSCHECK
        key = repr((self.source_digest, sig, machine, settings, numba.__version__, sys.version))
        return cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.kernel"
