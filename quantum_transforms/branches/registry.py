"""From what `--branches` names to a branch, in this environment or in another."""

import os
import re
import shutil
from functools import cache

from quantum_transforms.branches.compilers.tester import Tester
from quantum_transforms.branches.external import ExternalBranch, ProxyBranch
from quantum_transforms.branches.installed import version_of_class
from quantum_transforms.branches.protocol import Branch
from quantum_transforms.branches.table import (
    check_installed,
    load_local_branch,
    local_tester,
    local_versions,
)
from quantum_transforms.errors import UsageError

DEFAULT_BRANCHES = ("qiskit", "cirq", "qrisp")

BranchSpec = str | ExternalBranch | type[Branch]
"""A registered name, one in another environment, or the class itself."""

_EXTERNAL = re.compile(r"(?:([\w.-]+)=)?([\w.-]+)@(.+)")


def parse_branch(given: object) -> BranchSpec:
    """From a class, a name, or `[NAME=]BRANCH@PYTHON`."""
    if isinstance(given, ExternalBranch) or (isinstance(given, type) and issubclass(given, Branch)):
        return given
    if found := _EXTERNAL.fullmatch(str(given)):
        name, branch, python = found.groups()
        if not (path := shutil.which(os.path.expanduser(python))):
            raise UsageError(f"{python!r} is no program. Expected a path like env/bin/python.")
        return ExternalBranch((name or branch).lower(), branch.lower(), os.path.abspath(path))
    check_installed(name := str(given).lower())
    return name


def name_of(spec: BranchSpec) -> str:
    return spec if isinstance(spec, str) else spec.name


@cache
def load_branch(spec: BranchSpec) -> Branch:
    """Imports the framework. The pipeline does this only in its worker processes."""
    if isinstance(spec, ExternalBranch):
        return ProxyBranch(spec)
    return load_local_branch(spec)


@cache
def load_tester(spec: BranchSpec) -> Tester | None:
    """None if the branch offers no compiler."""
    branch = load_branch(spec)
    return branch.tester() if isinstance(branch, ProxyBranch) else local_tester(branch)


def version_text(spec: BranchSpec) -> str:
    versions = package_versions(spec).items()
    return ", ".join(f"{name.rpartition(' ')[2]} {number}" for name, number in versions)


@cache
def package_versions(spec: BranchSpec) -> dict[str, str]:
    if isinstance(spec, ExternalBranch):
        return spec.versions()
    if isinstance(spec, str):
        return local_versions(spec)
    return {spec.name: version_of_class(spec)}
