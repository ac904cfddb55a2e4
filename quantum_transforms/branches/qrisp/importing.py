"""A user's Qrisp circuit, session or variable as a flat circuit of ours."""

from typing import Any

import qrisp

from quantum_transforms.branches.protocol import ImportedCircuit
from quantum_transforms.branches.qrisp.circuits import operations_from_qrisp
from quantum_transforms.circuit.model import Circuit, Measure
from quantum_transforms.circuit.program import Parameters, check_parameter_names, unbound_parameter
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits


def read(given: Any, limits: Limits, parameters: Parameters) -> ImportedCircuit:
    """Of a variable, only its own qubits are measured."""
    is_variable = isinstance(given, qrisp.QuantumVariable)
    source = given.qs if is_variable else given
    if not isinstance(source, qrisp.QuantumCircuit):
        raise ProgramError(f"got a {type(given).__name__}, but expected a circuit or a variable.")
    source = source.compile() if isinstance(source, qrisp.QuantumSession) else source
    by_name = {str(symbol): symbol for each in source.data for symbol in each.op.abstract_params}
    check_parameter_names(parameters, by_name)
    if unbound := by_name.keys() - parameters.keys():
        raise unbound_parameter(min(unbound))
    if by_name:
        source = source.bind_parameters({by_name[name]: n for name, n in parameters.items()})
    size, width = len(source.qubits), len(source.clbits)
    operations = list(operations_from_qrisp(source, range(size), range(width)))
    if is_variable:
        names = [qubit.identifier for qubit in source.qubits]
        operations += [Measure(names.index(q.identifier), width + i) for i, q in enumerate(given)]
        width += len(given)
    is_measured = any(isinstance(each, Measure) for each in operations)
    return ImportedCircuit("qrisp", Circuit.build(size, width, operations), is_measured)
