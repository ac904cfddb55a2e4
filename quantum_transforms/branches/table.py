"""The branches that this environment has by name. Listing them imports no framework."""

import re
from functools import cache
from importlib import metadata
from typing import NamedTuple

from quantum_transforms.branches.compilers.tester import Tester
from quantum_transforms.branches.installed import find_package, installed_versions
from quantum_transforms.branches.protocol import Branch
from quantum_transforms.errors import UsageError, unknown_name

ENTRY_POINT_GROUP = "quantum_transforms.branches"


class BuiltIn(NamedTuple):
    target: str
    """Its module within this package, and its class."""
    packages: tuple[str, ...]
    """What it needs installed."""
    install_command: str = ""
    """Given where a plain `pip install` would not do."""


# These are listed here and not as entry points, so that they are found where we are not installed.
BUILT_IN = {
    "qiskit": BuiltIn("qiskit.branch:QiskitBranch", ("qiskit", "qiskit-aer")),
    "cirq": BuiltIn("cirq.branch:CirqBranch", ("cirq-core",)),
    # Qrisp says that it needs an earlier Python, and pip would fall back on an old release.
    "qrisp": BuiltIn(
        "qrisp.branch:QrispBranch", ("qrisp",), "pip install --ignore-requires-python qrisp==0.9.9"
    ),
    "pytket": BuiltIn("pytket.branch:PytketBranch", ("pytket",)),
    "pennylane": BuiltIn("pennylane.branch:PennyLaneBranch", ("pennylane",)),
    "clifft": BuiltIn("clifft_branch:ClifftBranch", ("clifft",)),
    "netqmpi": BuiltIn("netqmpi_branch:NetQmpiBranch", ("netqmpi", "qiskit-aer")),
}


@cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    points = {
        name: metadata.EntryPoint(name, f"{__package__}.{entry.target}", ENTRY_POINT_GROUP)
        for name, entry in BUILT_IN.items()
    }
    for point in metadata.entry_points(group=ENTRY_POINT_GROUP):
        points.setdefault(point.name.lower(), point)
    return points


def branch_names() -> list[str]:
    return list(_entry_points())


def branch_class(name: str) -> type[Branch]:
    """Imports the framework."""
    return _entry_points()[name].load()


def missing_package(name: str) -> str | None:
    if name not in _entry_points():
        raise UsageError(unknown_name("branch", name, _entry_points()))
    needed = BUILT_IN[name].packages if name in BUILT_IN else ()
    return next((package for package in needed if not find_package(package)), None)


def check_installed(name: str) -> None:
    if package := missing_package(name):
        command = BUILT_IN[name].install_command
        how = f" with `{command}`" if command else ""
        raise UsageError(
            f"the branch {name!r} needs the package {package}. Install it here{how}, or in another "
            f"environment that you name as {name}@PATH/bin/python."
        )


@cache
def load_local_branch(given: str | type[Branch]) -> Branch:
    """The one instance in this process, warmed up."""
    branch = (branch_class(given) if isinstance(given, str) else given)()
    branch.warm_up()
    return branch


@cache
def local_tester(branch: Branch) -> Tester | None:
    return Tester(compiler) if (compiler := branch.compiler()) else None


def local_versions(name: str) -> dict[str, str]:
    """The versions of the packages behind a branch: for a plug-in, itself and what it requires."""
    if name in BUILT_IN:
        return installed_versions(*BUILT_IN[name].packages)
    provider = _entry_points()[name].dist
    assert provider is not None
    # This also runs in other environments, which may lack `packaging`.
    required = [re.split(r"[^\w.-]", line)[0] for line in provider.requires or ()]
    return installed_versions(provider.name, *required)
