"""A program in transit. Beam's process carries it from worker to worker without opening it."""

import pickle
import zlib
from functools import lru_cache
from typing import NamedTuple

from quantum_transforms.circuit.bindings import Bindings
from quantum_transforms.circuit.model import Circuit


class PackedProgram(NamedTuple):
    """A program at each of its sets of parameter values. A worker keeps the last few open."""

    data: bytes

    @classmethod
    def of(cls, bindings: Bindings) -> "PackedProgram":
        return cls(zlib.compress(pickle.dumps(bindings), level=1))

    @property
    def bindings(self) -> Bindings:
        return _unpacked(self.data)

    def circuit(self, binding: str) -> Circuit:
        """At the parameter values with that key."""
        return _circuit_at(self.data, binding)


@lru_cache(maxsize=8)
def _unpacked(data: bytes) -> Bindings:
    bindings: Bindings = pickle.loads(zlib.decompress(data))
    return bindings


@lru_cache(maxsize=8)
def _circuit_at(data: bytes, binding: str) -> Circuit:
    return _unpacked(data).circuit(binding)
