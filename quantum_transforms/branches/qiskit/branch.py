"""Qiskit, simulated by Aer."""

from collections.abc import Mapping, Sequence

from qiskit import QuantumCircuit
from qiskit.circuit import library

from quantum_transforms.branches.compilers.protocol import Compiler
from quantum_transforms.branches.protocol import (
    Branch,
    ImportedCircuit,
    Job,
    Result,
    is_from,
    static_form,
)
from quantum_transforms.branches.qiskit import importing
from quantum_transforms.branches.qiskit.circuits import (
    NO_LIMITS,
    append_unchecked,
    round_trip,
)
from quantum_transforms.branches.qiskit.flattening import from_qiskit
from quantum_transforms.branches.qiskit.instructions import instructions, simulator
from quantum_transforms.branches.qiskit.routes import ROUTES
from quantum_transforms.branches.qiskit.sampling import sample_job
from quantum_transforms.branches.qiskit.steps import execute
from quantum_transforms.branches.routes import Route
from quantum_transforms.circuit.deferral import Deferred
from quantum_transforms.circuit.grover import Grover
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.program import Parameters
from quantum_transforms.limits import Limits
from quantum_transforms.stats.histogram import Histogram

_MOST_NOISY_WIRES = 11
_MOST_IN_A_BATCH = 100_000
"""Operations, each of which takes kilobytes in Qiskit and Aer."""


class QiskitBranch(Branch):
    name = "qiskit"
    takes_wide_circuits = True

    def grover(self, search: Grover) -> Circuit:
        size = len(search.marked_state)
        circuit, everything = QuantumCircuit(size), range(size)

        def reflect(zeros: Sequence[int]) -> None:
            for qubit in zeros:
                circuit.x(qubit)
            circuit.h(size - 1)
            circuit.append(library.MCXGate(size - 1) if size > 1 else library.XGate(), everything)
            circuit.h(size - 1)
            for qubit in zeros:
                circuit.x(qubit)

        circuit.h(everything)
        for _ in range(search.iterations):
            if search.barriers:
                circuit.barrier()
            reflect([qubit for qubit in everything if search.marked_state[qubit] == "0"])
            if search.barriers:
                circuit.barrier()
            circuit.h(everything)
            reflect(everything)
            circuit.h(everything)
        return from_qiskit(circuit, NO_LIMITS)

    def import_circuit(
        self, given: object, limits: Limits, parameters: Parameters
    ) -> ImportedCircuit | None:
        return importing.read(given, limits, parameters) if is_from(given, "qiskit") else None

    def routes(self) -> Mapping[str, Route]:
        return ROUTES

    def compiler(self) -> Compiler:
        # Only the differential pipeline needs this.
        from quantum_transforms.branches.qiskit.compiler import QiskitCompiler

        return QiskitCompiler()

    def run(self, job: Job) -> Result:
        return self.run_batch([job])[0]

    def run_batch(self, jobs: Sequence[Job]) -> list[Result]:
        if len(jobs) > 1 and sum(len(job.circuit.operations) for job in jobs) > _MOST_IN_A_BATCH:
            half = len(jobs) // 2
            return self.run_batch(jobs[:half]) + self.run_batch(jobs[half:])
        results: dict[int, Result] = {}
        batches: dict[str, dict[int, Deferred]] = {}
        for index, job in enumerate(jobs):
            circuit = (
                round_trip(job.circuit, job.output_format) if job.output_format else job.circuit
            )
            if static := static_form(circuit, _MOST_NOISY_WIRES, job.dense_qubits):
                method = "density_matrix" if circuit.is_noisy else "statevector"
                batches.setdefault(method, {})[index] = static
            else:
                results[index] = sample_job(job._replace(circuit=circuit))
        for method, batch in batches.items():
            results.update(zip(batch, _run_exactly(list(batch.values()), method), strict=True))
        return [results[index] for index in range(len(jobs))]


def _run_exactly(statics: list[Deferred], method: str) -> list[Result]:
    circuits = []
    for static in statics:
        circuit = QuantumCircuit(static.num_wires)
        for operation in static.operations:
            for instruction, wires in instructions(operation, method):
                append_unchecked(circuit, instruction, wires)
        circuit.save_probabilities()
        circuits.append(circuit)
    result = execute(simulator(method), circuits, shots=1)
    return [
        Result(Histogram.measured(result.data(i)["probabilities"], static.readout), f"aer-{method}")
        for i, static in enumerate(statics)
    ]
