"""Passes that a user plugs in with `--passes`."""

import importlib
import inspect
import os
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from quantum_transforms.branches.compilers.oracle import Promise
from quantum_transforms.branches.compilers.protocol import OwnPass
from quantum_transforms.branches.compilers.spelling import parameters_of, required


def parse_own_pass(given: object) -> OwnPass:
    """From `FILE.py[:NAME]` or `MODULE[:NAME]`."""
    if isinstance(given, OwnPass):
        return given
    where, _, name = str(given).rpartition(":")
    if not where or not name.isidentifier():
        where, name = str(given), ""
    if not where.endswith(".py"):
        if not all(part.isidentifier() for part in where.split(".")):
            raise ValueError(f"got {given!r}, but expected FILE.py[:NAME] or MODULE[:NAME].")
        return OwnPass(None, where, name or None)
    folder, file = os.path.split(os.path.abspath(os.path.expanduser(where)))
    if not os.path.isfile(os.path.join(folder, file)):
        raise ValueError(f"{where!r} is no file. Expected a Python file that defines a pass.")
    return OwnPass(folder, file.removesuffix(".py"), name or None)


def own_module(folder: str | None, module: str) -> Any:
    """A script imports the pass where it lies, so that it sees the pass once that is mended."""
    if folder and folder not in sys.path:
        sys.path.insert(0, folder)
    return importlib.import_module(module)


def fix_chance() -> None:
    """A pass that twirls or routes at random must do the same when its fault is tried again."""
    random.seed(1)
    np.random.seed(1)


def needs_arguments(given: object) -> bool:
    return inspect.isclass(given) and bool(required(parameters_of(given.__init__)[1:]))


def candidates(own: OwnPass) -> Iterator[tuple[str, object, str]]:
    """What may be a pass: its name, the object, and the Python that gives it.

    Without a name, those are the module's public names, but for classes and functions that it
    imports.
    """
    module = own_module(own.folder, own.module)
    if own.folder and os.path.dirname(module.__file__ or "") != own.folder:
        raise ImportError(f"another module is named {own.module}. Rename the file")
    for name in [own.name] if own.name else [each for each in vars(module) if each[0] != "_"]:
        given = getattr(module, name)
        is_imported = hasattr(given, "__name__") and not str(
            getattr(given, "__module__", "")
        ).startswith(own.module)
        if own.name or not is_imported:
            yield name, given, f"own_module({own.folder!r}, {own.module!r}).{name}"


def promise_of(given: object, usual: Promise) -> Promise:
    """A pass says by attributes where it promises more or less than its framework's passes."""
    return Promise(
        bool(getattr(given, "keeps_global_phase", usual.phase)),
        bool(getattr(given, "assumes_zeros", usual.zeros)),
        float(getattr(given, "tolerance", usual.tolerance)),
    )
