"""Tells the branches what a wide circuit is like, so that each can choose a method or abstain."""

from contextlib import suppress
from functools import lru_cache

from quantum_transforms.branches.protocol import Job, static_form
from quantum_transforms.branches.routes import Structure
from quantum_transforms.circuit.compaction import without_idle_qubits
from quantum_transforms.circuit.deferral import defer
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.engines.protocol import CannotSimulateError
from quantum_transforms.engines.selection import FEW_QUBITS

FEWEST_SHOTS = 8
"""They are held against an exact distribution, so a few already show most faults."""

# No framework gets further in the time that it has.
_MOST_PRODUCTS, _MOST_VISITS = 1e9, 3e6


def with_structure(job: Job) -> Job:
    """The job as it is, unless a dense simulator would be unable or slow to run it."""
    if job.circuit.num_qubits <= FEW_QUBITS or job.circuit.is_noisy:
        return job
    structure = _structure_of(job.circuit, job.dense_qubits)
    return job._replace(structure=structure, fewest_shots=FEWEST_SHOTS) if structure else job


@lru_cache(maxsize=4)
def _structure_of(given: Circuit, dense_qubits: int) -> Structure | None:
    """None also if no engine for wide circuits can run it."""
    circuit = without_idle_qubits(given.without_outputs())
    if circuit.num_qubits <= FEW_QUBITS or static_form(circuit, 0, dense_qubits):
        return None
    # Most runs never get here, and these take a while to import.
    from quantum_transforms.engines.mps.engine import run_mps
    from quantum_transforms.engines.sparse.engine import run_sparse
    from quantum_transforms.engines.stabilizer.tableau import is_clifford
    from quantum_transforms.engines.wide.lowered import StaticCircuit

    static, structure = StaticCircuit.of(defer(circuit)), Structure()
    with suppress(CannotSimulateError):
        structure = structure._replace(basis_states=run_sparse(static, _MOST_VISITS).peak)
    with suppress(CannotSimulateError):
        run = run_mps(static, _MOST_PRODUCTS)
        structure = structure._replace(order=tuple(run.order.tolist()), bond=run.bond)
    return structure if any(structure) or is_clifford(static) else None
