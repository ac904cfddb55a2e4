"""What identifies a run: its inputs, its options, and the versions that compute it."""

from pathlib import Path
from typing import Any

import quantum_transforms
from quantum_transforms.branches.installed import installed_versions
from quantum_transforms.branches.registry import package_versions
from quantum_transforms.seeds import digest
from quantum_transforms.settings import Settings


def versions(settings: Settings) -> dict[str, str]:
    # The hash tells apart two checkouts that call themselves one version.
    sources = sorted(Path(quantum_transforms.__file__).parent.rglob("*.py"))
    code = digest([path.read_bytes() for path in sources])[:8]
    found = {"quantum-transforms": f"{quantum_transforms.__version__}+{code}"}
    found |= installed_versions(
        "apache-beam", "openqasm3", "qiskit", "qiskit-qasm3-import", "numpy", "numba"
    )
    for spec in settings.branches:
        found |= package_versions(spec)
    return found


def build_manifest(
    command: str, settings: Settings, inputs: str, **more_options: Any
) -> dict[str, Any]:
    """`inputs` is the text of the staged cases."""
    return {
        "command": command,
        "run_id": settings.run_id,
        "inputs": digest(inputs),
        "options": settings.deciding() | more_options,
        "versions": versions(settings),
    }


def checkpoint_salt(manifest: dict[str, Any]) -> str:
    """Work that has finished is the same under any timeout, and against any baseline."""
    options = {
        name: value
        for name, value in manifest["options"].items()
        if name not in ("timeout", "baseline")
    }
    return digest(
        manifest["command"], sorted(options.items()), sorted(manifest["versions"].items())
    )
