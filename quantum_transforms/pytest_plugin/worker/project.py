"""Which of the imported modules are the user's project, and which are libraries."""

import os
import site
import sys
import sysconfig
from collections.abc import Collection
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

import quantum_transforms
from quantum_transforms.mutation.source.files import is_installed

_LIBRARY_FOLDERS = tuple(
    os.path.join(os.path.realpath(folder), "")
    for folder in (
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
        *site.getsitepackages(),
        site.getusersitepackages(),
        os.path.dirname(quantum_transforms.__file__),
    )
)

real_path = cache(os.path.realpath)


@cache
def is_library(path: str) -> bool:
    has_no_file = path.startswith("<")
    return has_no_file or is_installed(Path(path)) or real_path(path).startswith(_LIBRARY_FOLDERS)


def file_of(module: Any) -> str:
    """Of a namespace package, its first folder. Empty for a module that is built in."""
    # A lazy module would import itself if it were asked for an attribute.
    try:
        spec = object.__getattribute__(module, "__spec__")
    except AttributeError:
        return ""
    if spec is None or spec.has_location:
        return spec.origin if spec else ""
    return next(iter(spec.submodule_search_locations or ()), "")


def project_modules(mutated: Collection[str]) -> dict[str, str]:
    """The file of each, by name. An installed package is one of them if it has mutated files."""
    files = {name: file_of(module) for name, module in list(sys.modules.items())}
    files = {name: file for name, file in files.items() if file and name != "__main__"}
    packages = {
        name.partition(".")[0] for name, file in files.items() if real_path(file) in mutated
    }
    return {
        name: file
        for name, file in files.items()
        if name.partition(".")[0] in packages or not is_library(file)
    }


def can_be_imported_anew(modules: dict[str, str]) -> bool:
    """Compiled code is loaded once for the life of a process."""
    return not any(file.endswith(tuple(EXTENSION_SUFFIXES)) for file in modules.values())
