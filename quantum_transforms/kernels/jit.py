"""The decorators that compile kernels and cache them on disk."""

from collections.abc import Callable
from functools import cache
from inspect import getfile
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np

from quantum_transforms.kernels.cache import cache_folder
from quantum_transforms.seeds import digest

# Given a plain number, numba would compile one more copy of a kernel for just that value.
ZERO, ONE = cast(int, np.int64(0)), cast(int, np.int64(1))

_PACKAGE = Path(__file__).parents[1]
_ENGINES = _PACKAGE / "engines"
_SHARED_FOLDERS = (_PACKAGE / "kernels", _PACKAGE / "stats", _ENGINES / "wide")
_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


@cache
def _cache_of(folder: Path) -> str:
    """numba checks only a kernel's own file for changes, and would run stale copies of what it
    calls. So the name of a cache covers all that the kernels of a folder may call."""
    texts = {
        path: path.read_bytes()
        for each in (*_SHARED_FOLDERS, folder)
        for path in sorted(each.glob("*.py"))
    }
    # Of an engine's files, only those with kernels have anything that a kernel uses.
    used = [t for path, t in texts.items() if _ENGINES not in path.parents or b"kernels.jit" in t]
    return str(cache_folder() / f"engine-{digest(used)[:12]}")


def _compiled[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, _cache_of(Path(getfile(function)).parent)
    try:
        return cast(Function, numba.njit(function, error_model="numpy", **options))
    finally:
        config.CACHE_DIR = usual


def entry[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that Python calls."""
    return _compiled(function, cache=True, nogil=True)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that only kernels call. It allocates nothing, and so counts no references."""
    return _compiled(function, _nrt=False, **_NO_WRAPPERS)


def allocating[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that only kernels call, and that makes arrays."""
    return _compiled(function, _nrt=True, **_NO_WRAPPERS)


def summing[Function: Callable[..., Any]](function: Function) -> Function:
    """An inner kernel whose sums may be taken in any order, so that they are vectorised."""
    return _compiled(function, _nrt=False, fastmath={"reassoc", "contract"}, **_NO_WRAPPERS)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that gives a view of an array, which an inner one may not return."""
    return _compiled(function, inline="always")
