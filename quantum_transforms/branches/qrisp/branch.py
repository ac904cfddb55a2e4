"""Qrisp, which simulates in single precision and has no noise."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import qrisp
from qrisp.simulator import bi_array_helper, bi_arrays, tensor_factor
from tqdm import tqdm

from quantum_transforms.branches.budget import why_too_wide
from quantum_transforms.branches.compilers.protocol import Compiler
from quantum_transforms.branches.protocol import (
    Branch,
    ImportedCircuit,
    Job,
    Result,
    UnsupportedError,
    is_from,
)
from quantum_transforms.branches.qrisp import importing
from quantum_transforms.branches.qrisp.circuits import (
    append_gate,
    deferred_gates,
    gate_calls,
    gates_of,
    operations_from_qrisp,
    refuse_noise,
)
from quantum_transforms.branches.qrisp.routes import ROUTES
from quantum_transforms.branches.routes import Route
from quantum_transforms.circuit.deferral import defer
from quantum_transforms.circuit.grover import Grover
from quantum_transforms.circuit.model import Circuit, Gate, Operation
from quantum_transforms.circuit.program import Parameters
from quantum_transforms.limits import Limits
from quantum_transforms.stats.histogram import Histogram

# Qrisp takes over 10 kB for each gate, and on a wide circuit over a millisecond.
_MOST_CALLS, _MOST_WIDE_OPERATIONS = 40_000, 1000
_THRESHOLDS = ("cutoff_ratio", "float_thresh")
_THRESHOLD_USERS = (bi_array_helper, bi_arrays, tensor_factor)

# Qrisp's progress bars would take a system semaphore, which leaks if the worker is killed.
tqdm.set_lock(threading.RLock())


class QrispBranch(Branch):
    name = "qrisp"
    takes_wide_circuits = True
    double_precision = False

    def grover(self, search: Grover) -> Circuit:
        # One step is built and repeated: `grovers_alg` takes seconds, and may choose its own count.
        size = len(search.marked_state)
        return search.assemble(_built(size, qrisp.h), _oracle(search.marked_state), _diffuser(size))

    def warm_up(self) -> None:
        # Its kernels for small, for sparse and for dense states compile at their first use.
        for size in (2, 12):
            ring = [Gate("cx", (qubit, (qubit + 1) % size)) for qubit in range(size)]
            turns = [Gate("ry", (qubit,), (1.0,)) for qubit in range(size)]
            self.run(Job(Circuit.build(size, 0, [turns[0], *ring, *turns, *ring]), 1, 0))

    def import_circuit(
        self, given: object, limits: Limits, parameters: Parameters
    ) -> ImportedCircuit | None:
        return importing.read(given, limits, parameters) if is_from(given, "qrisp") else None

    def routes(self) -> Mapping[str, Route]:
        return ROUTES

    def compiler(self) -> Compiler:
        # Only the differential pipeline needs this.
        from quantum_transforms.branches.qrisp.compiler import QrispCompiler

        return QrispCompiler()

    def run(self, job: Job) -> Result:
        refuse_noise(job.circuit)
        # Qrisp has no `if`, moves or ignores `reset`, and keeps overwritten bits: all is deferred.
        if job.circuit.num_qubits > job.dense_qubits:
            return _run_classical(job)
        size, gates, readout = deferred_gates(job.circuit, job.dense_qubits)
        circuit = _circuit_of(size, gates)
        # `run(shots=None)` rounds and then rescales, which at 20 qubits is off by 0.4%.
        with _without_pruning():
            state = circuit.statevector_array().astype(np.complex128)
        weights = state.real**2 + state.imag**2
        # Qrisp's first qubit is the highest bit of an index.
        places = [None if wire is None else size - 1 - wire for wire in readout]
        return Result(Histogram.measured(weights / weights.sum(), places), "qrisp-statevector")


def _circuit_of(size: int, gates: Sequence[Gate]) -> Any:
    if (count := sum(1 for gate in gates for _ in gate_calls(gate))) > _MOST_CALLS:
        raise UnsupportedError(
            f"It takes {count:,} of Qrisp's gates, and over {_MOST_CALLS:,} need too much memory."
        )
    circuit = qrisp.QuantumCircuit(size)
    for gate in gates:
        append_gate(circuit, gate)
    return circuit


def _run_classical(job: Job) -> Result:
    """On wide superpositions Qrisp's sparse states overflow their indices, or turn dense."""
    if job.structure.basis_states != 1 or len(job.circuit.operations) > _MOST_WIDE_OPERATIONS:
        raise UnsupportedError(why_too_wide(job, "Qrisp is safe only on short classical circuits"))
    size, gates, readout = gates_of(defer(job.circuit))
    circuit, read = _circuit_of(size, gates), sorted({w for w in readout if w is not None})
    for wire in read:
        circuit.measure(circuit.qubits[wire])
    found = {}
    for bits, chance in circuit.run(shots=None).items():
        bit_of = dict(zip(read, bits[::-1], strict=True))
        found["".join("0" if wire is None else bit_of[wire] for wire in readout)] = float(chance)
    return Result(Histogram.of(found), "qrisp-sparse")


@contextmanager
def _without_pruning() -> Iterator[None]:
    """By default Qrisp drops small amplitudes, and with them up to half of the probability.

    Its environment variables would do, but would also hide that from the differential routes.
    """
    usual = [
        (m, name, getattr(m, name))
        for m in _THRESHOLD_USERS
        for name in _THRESHOLDS
        if hasattr(m, name)
    ]
    try:
        for module, name, _ in usual:
            setattr(module, name, np.float32(1e-10))
        yield
    finally:
        for module, name, value in usual:
            setattr(module, name, value)


def _built(size: int, build: Callable[[Any], object]) -> list[Operation]:
    variable = qrisp.QuantumVariable(size)
    build(variable)
    return list(operations_from_qrisp(variable.qs.compile(), range(size)))


@lru_cache(maxsize=1024)
def _oracle(marked_state: str) -> list[Operation]:
    def tag(variable: Any) -> None:
        # With binary values, `tag_state` reads its bitstring reversed.
        qrisp.grover.tag_state({variable: marked_state[::-1]}, binary_values=True)

    return _built(len(marked_state), tag)


@lru_cache
def _diffuser(size: int) -> list[Operation]:
    return _built(size, qrisp.grover.diffuser)
