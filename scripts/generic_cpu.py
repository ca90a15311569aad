"""Run `check` as an older x86-64 processor would, with Numba, NumPy, BLAS and libm held back.

Usage: python scripts/generic_cpu.py [EXPERIMENT ...]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from numpy._core._multiarray_umath import __cpu_dispatch__, __cpu_features__
from sandbox import Sandbox, selection

GENERIC_CPU = {
    "NUMBA_CPU_NAME": "generic",
    "NPY_DISABLE_CPU_FEATURES": " ".join(f for f in __cpu_dispatch__ if __cpu_features__[f]),
    "OPENBLAS_CORETYPE": "Nehalem",
    # Selects libm's older exp, log and sin. FMA stays: emulating it is as exact, and far slower.
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-AVX512F",
}


def main():
    with TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch), selection(sys.argv[1:]), environment=GENERIC_CPU)
        print(sandbox.run("check", "--quiet=all", cores=4))


if __name__ == "__main__":
    main()
