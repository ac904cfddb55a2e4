"""A user's Qrisp circuit, session or variable as a flat circuit of ours."""

from typing import Any

import qrisp

from quantum_transforms.branches.native import Native
from quantum_transforms.branches.qrisp_circuits import operations_from_qrisp
from quantum_transforms.circuit.model import Circuit, Measure
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits


def read(given: Any, limits: Limits) -> Native:
    """Of a variable, only its own qubits are measured."""
    is_variable = isinstance(given, qrisp.QuantumVariable)
    source = given.qs if is_variable else given
    if not isinstance(source, qrisp.QuantumCircuit):
        raise ProgramError(f"got a {type(given).__name__}, but expected a circuit or a variable.")
    source = source.compile() if isinstance(source, qrisp.QuantumSession) else source
    size, width = len(source.qubits), len(source.clbits)
    limits.check_qubits(size)
    operations = list(operations_from_qrisp(source, range(size), range(width)))
    if is_variable:
        names = [qubit.identifier for qubit in source.qubits]
        operations += [Measure(names.index(q.identifier), width + i) for i, q in enumerate(given)]
        width += len(given)
    is_measured = any(isinstance(each, Measure) for each in operations)
    return Native("qrisp", Circuit.build(size, width, operations), is_measured)
