"""Qrisp, which simulates in single precision and has no noise."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from quantum_transforms.branches.protocol import Branch, Job, Result, UnsupportedError, static_form
from quantum_transforms.branches.qrisp_circuits import append_gate, operations_from_qrisp, qrisp
from quantum_transforms.cases.row import Grover
from quantum_transforms.circuit.histogram import Histogram
from quantum_transforms.circuit.model import Barrier, Circuit, Gate, Operation
from quantum_transforms.circuit.synthesis import narrowed

# Qrisp multiplies out a matrix for each gate, which takes seconds from ten qubits on.
_WIDEST = 7


class QrispBranch(Branch):
    name = "qrisp"
    double_precision = False

    def grover(self, search: Grover) -> Circuit:
        # One step is built and repeated: `grovers_alg` takes seconds, and may choose its own count.
        size = len(search.marked_state)
        barrier = [Barrier(tuple(range(size)))] if search.barriers else []
        step = [*barrier, *_oracle(search.marked_state), *barrier, *_diffuser(size)]
        return Circuit.build(size, 0, _built(size, qrisp.h) + step * search.iterations)

    def warm_up(self) -> None:
        # Its kernels for small, for sparse and for dense states compile at their first use.
        for size in (2, 12):
            ring = [Gate("cx", (qubit, (qubit + 1) % size)) for qubit in range(size)]
            turns = [Gate("ry", (qubit,), (1.0,)) for qubit in range(size)]
            self.run(Job(Circuit.build(size, 0, [turns[0], *ring, *turns, *ring]), 1, 0))

    def run(self, job: Job) -> Result:
        if job.circuit.is_noisy:
            raise UnsupportedError("Qrisp has no noise models.")
        # Qrisp has no `if`, moves or ignores `reset`, and keeps overwritten bits: all is deferred.
        static = static_form(job.circuit, 0)
        if static is None:
            raise UnsupportedError(
                "Qrisp has no working `if` or `reset`, and this program has too many mid-circuit "
                "measurements and resets to defer them."
            )
        gates = [operation for operation in static.operations if isinstance(operation, Gate)]
        size = static.num_wires + any(len(gate.qubits) > _WIDEST for gate in gates)
        circuit = qrisp.QuantumCircuit(size)
        for gate in gates:
            for part in narrowed(gate, size - 1) if len(gate.qubits) > _WIDEST else [gate]:
                append_gate(circuit, part)
        # `run(shots=None)` rounds and then rescales, which at 20 qubits is off by 0.4%.
        state = circuit.statevector_array().astype(np.complex128)
        weights = state.real**2 + state.imag**2
        # Qrisp's first qubit is the highest bit of an index.
        places = [None if wire is None else size - 1 - wire for wire in static.readout]
        return Result(Histogram.measured(weights / weights.sum(), places), "qrisp-statevector")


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
