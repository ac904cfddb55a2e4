"""A program in transit. Beam's process carries it from worker to worker without opening it."""

import pickle
import zlib
from functools import lru_cache

from quantum_transforms.circuit.bindings import Bindings
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.mutation.gate_operators import GateMutants


def pack(bindings: Bindings) -> bytes:
    return zlib.compress(pickle.dumps(bindings), level=1)


@lru_cache(maxsize=8)
def unpack(packed: bytes) -> Bindings:
    bindings: Bindings = pickle.loads(zlib.decompress(packed))
    return bindings


@lru_cache(maxsize=8)
def circuit_of(packed: bytes, binding: str) -> Circuit:
    """At the parameter values with that key."""
    return unpack(packed).circuit(binding)


def mutants_of(packed: bytes, seed: int, binding: str | None = None) -> GateMutants:
    """By default, at the first parameter values."""
    return _mutants_at(packed, seed, unpack(packed).first_key if binding is None else binding)


@lru_cache(maxsize=8)
def _mutants_at(packed: bytes, seed: int, binding: str) -> GateMutants:
    return GateMutants(circuit_of(packed, binding), seed, unpack(packed).program)
