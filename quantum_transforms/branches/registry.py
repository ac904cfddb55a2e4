"""Finds branches by name, without importing their frameworks."""

from functools import cache
from importlib import metadata

from packaging.requirements import Requirement

from quantum_transforms.branches.protocol import Branch

ENTRY_POINT_GROUP = "quantum_transforms.branches"
DEFAULT_BRANCHES = ("qiskit", "cirq", "qrisp")

BranchSpec = str | type[Branch]
"""A registered name, or the class itself."""

# These are listed here and not as entry points, so that a checkout runs without being installed.
_BUILT_IN = {
    "qiskit": ("qiskit_branch:QiskitBranch", ("qiskit", "qiskit-aer")),
    "cirq": ("cirq_branch:CirqBranch", ("cirq-core",)),
    "qrisp": ("qrisp_branch:QrispBranch", ("qrisp",)),
}


@cache
def _entry_points() -> dict[str, metadata.EntryPoint]:
    built_in = {
        name: metadata.EntryPoint(name, f"{__package__}.{target}", ENTRY_POINT_GROUP)
        for name, (target, _) in _BUILT_IN.items()
    }
    plug_ins = metadata.entry_points(group=ENTRY_POINT_GROUP)
    return built_in | {point.name: point for point in plug_ins if point.name not in built_in}


def branch_names() -> list[str]:
    return list(_entry_points())


def name_of(spec: BranchSpec) -> str:
    return spec if isinstance(spec, str) else spec.name


@cache
def load_branch(spec: BranchSpec) -> Branch:
    """Imports the framework. Only worker processes call this."""
    branch_class: type[Branch] = _entry_points()[spec].load() if isinstance(spec, str) else spec
    branch = branch_class()
    branch.warm_up()
    return branch


def package_versions(spec: BranchSpec) -> dict[str, str]:
    """The versions of the packages behind a branch: for a plug-in, itself and what it requires."""
    if not isinstance(spec, str):
        return {}
    if spec in _BUILT_IN:
        return installed_versions(*_BUILT_IN[spec][1])
    provider = _entry_points()[spec].dist
    assert provider is not None
    required = [Requirement(line).name for line in provider.requires or ()]
    return installed_versions(provider.name, *required)


def installed_versions(*packages: str) -> dict[str, str]:
    found = ((name, next(iter(metadata.distributions(name=name)), None)) for name in packages)
    return {name: package.version for name, package in found if package}
