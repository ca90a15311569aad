"""Optimizers as dynamical systems: simulate them, certify them, and replicate two papers."""

import lazy_loader

# Names load on first use (see __init__.pyi), so the workflow and `--help` never import Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
