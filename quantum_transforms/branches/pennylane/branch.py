"""PennyLane, on its device `default.qubit`."""

import pennylane as qml

from quantum_transforms.branches.compilers.protocol import Compiler
from quantum_transforms.branches.pennylane import circuits
from quantum_transforms.branches.pennylane.compiler import PennyLaneCompiler
from quantum_transforms.branches.protocol import (
    Branch,
    ImportedCircuit,
    Job,
    Result,
    UnsupportedError,
    is_from,
    static_form,
)
from quantum_transforms.circuit.model import Gate
from quantum_transforms.circuit.program import Parameters
from quantum_transforms.limits import Limits
from quantum_transforms.stats.histogram import Histogram


class PennyLaneBranch(Branch):
    name = "pennylane"

    def import_circuit(
        self, given: object, limits: Limits, parameters: Parameters
    ) -> ImportedCircuit | None:
        return circuits.read(given, limits, parameters) if is_from(given, "pennylane") else None

    def compiler(self) -> Compiler:
        return PennyLaneCompiler()

    def run(self, job: Job) -> Result:
        if job.circuit.is_noisy:
            raise UnsupportedError("PennyLane's default.qubit has no noise.")
        if (static := static_form(job.circuit, 0, job.dense_qubits)) is None:
            raise UnsupportedError("It has too many mid-circuit measurements to defer them.")
        gates = (each for each in static.operations if isinstance(each, Gate))
        operators = [operator for gate in gates for operator in circuits.operators(gate)]
        # PennyLane's first wire is the highest bit of an index.
        wires = list(reversed(range(static.num_wires)))
        tape = qml.tape.QuantumScript(operators, [qml.probs(wires=wires)])
        (weights,) = qml.execute([tape], qml.device("default.qubit", wires=wires), diff_method=None)
        return Result(Histogram.measured(weights, static.readout), "pennylane-default.qubit")
