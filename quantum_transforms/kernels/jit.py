"""The decorators that compile kernels and cache them on disk."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

from quantum_transforms.kernels.cache import cache_folder
from quantum_transforms.seeds import digest

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Given a plain number, numba would compile one more copy of a kernel for just that value.
ZERO, ONE = cast(int, np.int64(0)), cast(int, np.int64(1))

# numba checks only a kernel's own file for changes, and would run stale copies of what it calls.
_SOURCES = [
    path
    for package in ("kernels", "stats", "engines")
    for path in sorted((Path(__file__).parents[1] / package).rglob("*.py"))
]
_CACHE = cache_folder() / f"engine-{digest([path.read_bytes() for path in _SOURCES])[:12]}"


def _compiled(function: _Function, **options: Any) -> _Function:
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(_CACHE)
    try:
        return cast(_Function, numba.njit(function, error_model="numpy", **options))
    finally:
        config.CACHE_DIR = usual


def entry(function: _Function) -> _Function:
    """A kernel that Python calls."""
    return _compiled(function, cache=True, nogil=True)


def inner(function: _Function) -> _Function:
    """A kernel that only kernels call. It allocates nothing, and so counts no references."""
    return _compiled(function, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
