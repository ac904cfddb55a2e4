"""Cirq, in double precision."""

from collections.abc import Iterator, Mapping

import cirq
import numpy as np

from quantum_transforms.branches.cirq import importing
from quantum_transforms.branches.cirq.circuits import cirq_operations
from quantum_transforms.branches.cirq.importing import gates_from_cirq
from quantum_transforms.branches.cirq.routes import ROUTES
from quantum_transforms.branches.cirq.sampling import sample_job
from quantum_transforms.branches.compilers.protocol import Compiler
from quantum_transforms.branches.protocol import (
    Branch,
    ImportedCircuit,
    Job,
    Result,
    is_from,
    static_form,
)
from quantum_transforms.branches.routes import Route
from quantum_transforms.circuit.grover import Grover
from quantum_transforms.circuit.model import Circuit, Operation
from quantum_transforms.circuit.program import Parameters
from quantum_transforms.limits import Limits
from quantum_transforms.stats.histogram import Histogram

_MOST_NOISY_WIRES = 10


class CirqBranch(Branch):
    name = "cirq"
    takes_wide_circuits = True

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
        oracle = stage(reflection(search.marked_state))
        diffuser = stage(hadamards, reflection("0" * len(qubits)), hadamards)
        return search.assemble(stage(hadamards), oracle, diffuser)

    def import_circuit(
        self, given: object, limits: Limits, parameters: Parameters
    ) -> ImportedCircuit | None:
        return importing.read(given, limits, parameters) if is_from(given, "cirq") else None

    def routes(self) -> Mapping[str, Route]:
        return ROUTES

    def compiler(self) -> Compiler:
        # Only the differential pipeline needs this.
        from quantum_transforms.branches.cirq.compiler import CirqCompiler

        return CirqCompiler()

    def run(self, job: Job) -> Result:
        static = static_form(job.circuit, _MOST_NOISY_WIRES, job.dense_qubits)
        if static is None:
            return sample_job(job)
        circuit = cirq.Circuit(map(cirq_operations, static.operations))
        # Cirq's first qubit is the highest bit of an index.
        order = cirq.LineQubit.range(static.num_wires)[::-1]
        if job.circuit.is_noisy:
            final = cirq.DensityMatrixSimulator(dtype=np.complex128).simulate(circuit, None, order)
            weights, engine = final.final_density_matrix.diagonal().real, "cirq-density_matrix"
        else:
            final = cirq.Simulator(dtype=np.complex128).simulate(circuit, None, order)
            weights, engine = np.abs(final.final_state_vector) ** 2, "cirq-statevector"
        return Result(Histogram.measured(weights, static.readout), engine)
