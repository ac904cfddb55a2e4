"""The engines, in the order in which they are asked. Listing them imports none."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from quantum_transforms.engines.protocol import Engine

AUTO, NATIVE = "auto", "native"


class EngineEntry(NamedTuple):
    choice: str
    """The value of `--engine` that forces it. Engines that make up for each other share one."""
    target: str
    """Its module within this package, and its class."""
    most_qubits: int

    def load(self) -> type["Engine"]:
        return resolve_name(f"{__package__}.{self.target}")


# One double-precision state of 30 qubits takes 16 GiB, and the kernels index with 32 bits.
ENGINES = [
    EngineEntry("statevector", "statevector.sweep_engine:SweepEngine", most_qubits=30),
    EngineEntry("statevector", "statevector.exact:ExactEngine", most_qubits=30),
    EngineEntry(NATIVE, "framework:FrameworkEngine", most_qubits=30),
]

ENGINE_CHOICES = (AUTO, *dict.fromkeys(entry.choice for entry in ENGINES))
QUBIT_CEILING = max(entry.most_qubits for entry in ENGINES)
