"""A circuit in transit. Beam's process carries it from worker to worker without opening it."""

import pickle
import zlib
from functools import lru_cache

from quantum_transforms.circuit.model import Circuit
from quantum_transforms.mutation.gate_operators import GateMutants


def pack(circuit: Circuit) -> bytes:
    return zlib.compress(pickle.dumps(circuit), level=1)


@lru_cache(maxsize=8)
def unpack(packed: bytes) -> Circuit:
    circuit: Circuit = pickle.loads(zlib.decompress(packed))
    return circuit


@lru_cache(maxsize=8)
def mutants_of(packed: bytes, seed: int) -> GateMutants:
    return GateMutants(unpack(packed), seed)
