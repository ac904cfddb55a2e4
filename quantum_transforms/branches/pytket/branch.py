"""pytket, on the small simulator that it has built in."""

import numpy as np
from pytket import Circuit as TketCircuit

from quantum_transforms.branches.compilers.protocol import Compiler
from quantum_transforms.branches.protocol import (
    Branch,
    ImportedCircuit,
    Job,
    Result,
    UnsupportedError,
    is_from,
    static_form,
)
from quantum_transforms.branches.pytket import circuits
from quantum_transforms.branches.pytket.compiler import PytketCompiler
from quantum_transforms.circuit.model import Gate
from quantum_transforms.circuit.program import Parameters
from quantum_transforms.limits import Limits
from quantum_transforms.stats.histogram import Histogram

_MOST_WIRES = 11


class PytketBranch(Branch):
    name = "pytket"

    def import_circuit(
        self, given: object, limits: Limits, parameters: Parameters
    ) -> ImportedCircuit | None:
        return circuits.read(given, limits, parameters) if is_from(given, "pytket") else None

    def compiler(self) -> Compiler:
        return PytketCompiler()

    def run(self, job: Job) -> Result:
        if job.circuit.is_noisy:
            raise UnsupportedError("pytket's own simulator has no noise.")
        static = static_form(job.circuit, 0, job.dense_qubits)
        if static is None or static.num_wires > _MOST_WIRES:
            raise UnsupportedError(
                f"pytket's own simulator takes {_MOST_WIRES} qubits, and each measurement in "
                "mid-circuit needs one more."
            )
        circuit = TketCircuit(static.num_wires)
        for operation in static.operations:
            if isinstance(operation, Gate):
                circuits.append_gate(circuit, operation)
        # pytket's first qubit is the highest bit of an index.
        places = [None if wire is None else static.num_wires - 1 - wire for wire in static.readout]
        weights = np.abs(circuit.get_statevector()) ** 2
        return Result(Histogram.measured(weights, places), "pytket-statevector")
