"""Cirq, in double precision."""

from collections import Counter
from collections.abc import Iterator

import cirq
import numpy as np

from quantum_transforms.branches.cirq_circuits import cirq_operations, native_circuit
from quantum_transforms.branches.cirq_import import gates_from_cirq
from quantum_transforms.branches.protocol import Branch, Job, Result, static_form
from quantum_transforms.cases.row import Grover
from quantum_transforms.circuit.histogram import Histogram
from quantum_transforms.circuit.model import Barrier, Circuit, Operation

_MOST_NOISY_WIRES = 10


class CirqBranch(Branch):
    name = "cirq"

    def grover(self, search: Grover) -> Circuit:
        qubits = cirq.LineQubit.range(len(search.marked_state))
        *controls, target = qubits

        def reflection(state: str) -> Iterator[cirq.OP_TREE]:
            flips = [cirq.X(qubit) for qubit in qubits if state[qubit.x] == "0"]
            yield (
                flips,
                cirq.H(target),
                cirq.X(target).controlled_by(*controls),
                cirq.H(target),
                flips,
            )

        def stage(*tree: cirq.OP_TREE) -> list[Operation]:
            index_of: dict[cirq.Qid, int] = {qubit: qubit.x for qubit in qubits}
            return [
                g for each in cirq.flatten_to_ops(tree) for g in gates_from_cirq(each, index_of)
            ]

        hadamards = cirq.H.on_each(qubits)
        barrier = [Barrier(tuple(range(len(qubits))))] if search.barriers else []
        oracle = stage(reflection(search.marked_state))
        diffuser = stage(hadamards, reflection("0" * len(qubits)), hadamards)
        step = [*barrier, *oracle, *barrier, *diffuser]
        return Circuit.build(len(qubits), 0, stage(hadamards) + step * search.iterations)

    def run(self, job: Job) -> Result:
        static = static_form(job.circuit, _MOST_NOISY_WIRES)
        if static is None:
            return sample(*native_circuit(job.circuit), job.shots, job.seed)
        circuit = cirq.Circuit(map(cirq_operations, static.operations))
        # Cirq's first qubit is the highest bit of an index.
        order = cirq.LineQubit.range(static.num_wires)[::-1]
        if job.circuit.is_noisy:
            final = cirq.DensityMatrixSimulator(dtype=np.complex128).simulate(circuit, None, order)
            weights, engine = final.final_density_matrix.diagonal().real, "cirq-density_matrix"
        else:
            weights, engine = probabilities(circuit, order), "cirq-statevector"
        return Result(Histogram.measured(weights, static.readout), engine)


def probabilities(circuit: cirq.Circuit, order: list[cirq.LineQubit]) -> np.ndarray:
    state = cirq.Simulator(dtype=np.complex128).simulate(circuit, None, order).final_state_vector
    return np.asarray(state.real**2 + state.imag**2)


def sample(circuit: cirq.Circuit, keys: list[str | None], shots: int, seed: int) -> Result:
    """`keys` has the measurement key of each classical bit, or None for one that stays 0."""
    bits = np.zeros((shots, len(keys)), np.uint8)
    if any(keys):
        generator = np.random.RandomState(np.random.MT19937(seed))
        result = cirq.Simulator(dtype=np.complex128, seed=generator).run(circuit, repetitions=shots)
        for clbit, key in enumerate(keys):
            if key:
                bits[:, clbit] = result.records[key][:, -1, 0]
    counts = Counter(row.tobytes().decode() for row in bits + np.uint8(ord("0")))
    return Result(Histogram.of(counts), "cirq-shots", exact=False)
