"""Finds branches by name, without importing their frameworks."""

import os
import re
import shutil
from functools import cache
from importlib import metadata

from quantum_transforms.branches.elsewhere import Elsewhere, ProxyBranch
from quantum_transforms.branches.installed import installed_versions, version_of_class
from quantum_transforms.branches.protocol import Branch
from quantum_transforms.errors import UsageError, unknown_name

ENTRY_POINT_GROUP = "quantum_transforms.branches"
DEFAULT_BRANCHES = ("qiskit", "cirq", "qrisp")

BranchSpec = str | Elsewhere | type[Branch]
"""A registered name, one in another environment, or the class itself."""

# These are listed here and not as entry points, so that they are found where we are not installed.
_BUILT_IN = {
    "qiskit": ("qiskit_branch:QiskitBranch", ("qiskit", "qiskit-aer")),
    "cirq": ("cirq_branch:CirqBranch", ("cirq-core",)),
    "qrisp": ("qrisp_branch:QrispBranch", ("qrisp",)),
    "clifft": ("clifft_branch:ClifftBranch", ("clifft",)),
    "netqmpi": ("netqmpi_branch:NetQmpiBranch", ("netqmpi", "qiskit-aer")),
}
_ELSEWHERE = re.compile(r"(?:([\w.-]+)=)?([\w.-]+)@(.+)")


@cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    built_in = {
        name: metadata.EntryPoint(name, f"{__package__}.{target}", ENTRY_POINT_GROUP)
        for name, (target, _) in _BUILT_IN.items()
    }
    plug_ins = {
        point.name.lower(): point for point in metadata.entry_points(group=ENTRY_POINT_GROUP)
    }
    return built_in | {name: point for name, point in plug_ins.items() if name not in built_in}


def parse_branch(given: object) -> BranchSpec:
    """From a class, a name, or `[NAME=]BRANCH@PYTHON`."""
    if isinstance(given, Elsewhere) or (isinstance(given, type) and issubclass(given, Branch)):
        return given
    if found := _ELSEWHERE.fullmatch(str(given)):
        name, branch, python = found.groups()
        if not (path := shutil.which(os.path.expanduser(python))):
            raise UsageError(f"{python!r} is no program. Expected a path like env/bin/python.")
        return Elsewhere((name or branch).lower(), branch.lower(), os.path.abspath(path))
    check_installed(name := str(given).lower())
    return name


def check_installed(name: str) -> None:
    if name not in _entry_points():
        raise UsageError(unknown_name("branch", name, _entry_points()))
    needed = _BUILT_IN[name][1] if name in _BUILT_IN else ()
    if missing := [package for package in needed if not installed_versions(package)]:
        raise UsageError(
            f"the branch {name!r} needs the package {missing[0]}. Install it here, or in another "
            f"environment that you name as {name}@PATH/bin/python."
        )


def name_of(spec: BranchSpec) -> str:
    return spec if isinstance(spec, str) else spec.name


@cache
def load_branch(spec: BranchSpec) -> Branch:
    """Imports the framework. The pipeline does this only in its worker processes."""
    if isinstance(spec, Elsewhere):
        return ProxyBranch(spec)
    branch_class: type[Branch] = _entry_points()[spec].load() if isinstance(spec, str) else spec
    branch = branch_class()
    branch.warm_up()
    return branch


@cache
def package_versions(spec: BranchSpec) -> dict[str, str]:
    """The versions of the packages behind a branch: for a plug-in, itself and what it requires."""
    if isinstance(spec, Elsewhere):
        return spec.versions()
    if not isinstance(spec, str):
        return {spec.name: version_of_class(spec)}
    if spec in _BUILT_IN:
        return installed_versions(*_BUILT_IN[spec][1])
    provider = _entry_points()[spec].dist
    assert provider is not None
    required = [re.split(r"[^\w.-]", line)[0] for line in provider.requires or ()]
    return installed_versions(provider.name, *required)
