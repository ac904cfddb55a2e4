"""The files that a `--mutate-source` names."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

import pytest

from quantum_transforms.errors import UsageError

_OF_NO_SOURCE = ("conftest.py", "setup.py", "test", "tests", "__pycache__")


def find_sources(name: str, config: pytest.Config) -> list[Path]:
    """Real paths. A folder gives its Python files at any depth, but not its tests."""
    place = config.invocation_params.dir / os.path.expanduser(name)
    found = place if name and place.exists() else _module_named(name, config)
    if found is None:
        raise UsageError(
            f"--mutate-source: got {name!r}, which is no file, folder or installed module. "
            "Expected a path like src/circuits.py, or a name like my_package.circuits."
        )
    files = sorted(_files_in(found, config)) if found.is_dir() else [found]
    if not files or files[0].suffix != ".py":
        raise UsageError(
            f"--mutate-source: got {name!r}, but expected a .py file, or a folder with one that "
            "is not a test. To mutate the helpers in a test file, name that file."
        )
    return [file.resolve() for file in files]


def _module_named(name: str, config: pytest.Config) -> Path | None:
    """Imports nothing, since a package may take long to load, or need the tests' set-up."""
    top, *parts = name.split(".")
    if not all(map(str.isidentifier, (top, *parts))):
        return None
    homes = [config.invocation_params.dir, config.rootpath, config.rootpath / "src"]
    if (spec := find_spec(top)) and spec.has_location and spec.origin:
        homes.insert(0, Path(spec.origin).parents[bool(spec.submodule_search_locations)])
    elif spec:
        homes += [Path(folder).parent for folder in spec.submodule_search_locations or ()]
    stems = (home.joinpath(top, *parts) for home in homes)
    places = (place for stem in stems for place in (stem.with_suffix(".py"), stem))
    return next(filter(Path.exists, places), None)


def _files_in(folder: Path, config: pytest.Config) -> Iterator[Path]:
    ignored = [*_OF_NO_SOURCE, *config.getini("norecursedirs")]
    for entry in folder.iterdir():
        if any(fnmatch(entry.name, pattern) for pattern in ignored):
            continue
        is_environment = (entry / "pyvenv.cfg").exists() or (entry / "conda-meta").exists()
        if entry.is_dir() and not entry.is_symlink() and not is_environment:
            yield from _files_in(entry, config)
        elif entry.suffix == ".py" and entry.is_file() and not _has_tests(entry, config):
            yield entry


def _has_tests(file: Path, config: pytest.Config) -> bool:
    """The name alone does not say so: `swap_test.py` may well hold a circuit."""
    is_named_so = any(fnmatch(file.name, pattern) for pattern in config.getini("python_files"))
    return is_named_so and bool(re.search(rb"\bdef test|\bclass Test", file.read_bytes()))
