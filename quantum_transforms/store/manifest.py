"""What identifies a run: its inputs, its options, and the versions that compute it."""

from pathlib import Path
from typing import Any, TypedDict

import quantum_transforms
from quantum_transforms.branches.installed import installed_versions
from quantum_transforms.branches.registry import package_versions
from quantum_transforms.records.avro import FORMAT_VERSION
from quantum_transforms.records.summary import Options
from quantum_transforms.seeds import digest
from quantum_transforms.settings import Settings


class Manifest(TypedDict):
    """The content of `run.json`."""

    format_version: int
    command: str
    run_id: str
    inputs: str
    """A hash of the cases."""
    options: Options
    versions: dict[str, str]


def versions(settings: Settings) -> dict[str, str]:
    # The hash tells apart two checkouts that call themselves one version.
    sources = sorted(Path(quantum_transforms.__file__).parent.rglob("*.py"))
    code = digest([path.read_bytes() for path in sources])[:8]
    found = {"quantum-transforms": f"{quantum_transforms.__version__}+{code}"}
    found |= installed_versions("apache-beam", "openqasm3", "qiskit", "qiskit-qasm3-import")
    found |= installed_versions("numpy", "numba", "scipy", "stim")
    for spec in settings.branches:
        found |= package_versions(spec)
    return found


def build_manifest(command: str, settings: Settings, inputs: str, **more_options: Any) -> Manifest:
    """`inputs` is the text of the staged cases."""
    return {
        "format_version": FORMAT_VERSION,
        "command": command,
        "run_id": settings.run_id,
        "inputs": digest(inputs),
        "options": settings.deciding() | more_options,
        "versions": versions(settings),
    }


def checkpoint_salt(manifest: Manifest) -> str:
    """Work that has finished is the same under any timeout, and against any baseline."""
    options = {
        name: value
        for name, value in manifest["options"].items()
        if name not in ("timeout", "baseline")
    }
    return digest(
        manifest["command"], sorted(options.items()), sorted(manifest["versions"].items())
    )
