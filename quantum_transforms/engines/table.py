"""The engines, in the order in which they are asked. Listing them imports none."""

from math import inf
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from quantum_transforms.engines.protocol import Engine

AUTO, STATEVECTOR, NATIVE = "auto", "statevector", "native"


class EngineEntry(NamedTuple):
    choice: str
    """The value of `--engine` that forces it. Engines that make up for each other share one."""
    target: str
    """Its module within this package, and its class."""
    is_dense: bool = False
    """Whether it holds the whole state, and so takes only few qubits."""
    least_seconds: float = inf
    """It is tried against an earlier engine only if that takes longer to simulate a mutant."""

    def load(self) -> type["Engine"]:
        return resolve_name(f"{__package__}.{self.target}")


ENGINES = [
    EngineEntry(STATEVECTOR, "statevector.sweep_engine:SweepEngine", is_dense=True),
    EngineEntry("stabilizer", "stabilizer.engine:StabilizerEngine", least_seconds=1e-5),
    EngineEntry("sparse", "sparse.engine:SparseEngine", least_seconds=1e-5),
    EngineEntry("mps", "mps.engine:MpsEngine", least_seconds=3e-4),
    EngineEntry(STATEVECTOR, "statevector.exact:ExactEngine", is_dense=True, least_seconds=2e-3),
    EngineEntry("sparse", "sparse.engine:LargeSparseEngine"),
    EngineEntry(NATIVE, "framework:FrameworkEngine", is_dense=True),
]

ENGINE_CHOICES = (AUTO, *dict.fromkeys(entry.choice for entry in ENGINES))
