"""A user's Qiskit circuit as a flat one of ours."""

from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit import Clbit

from quantum_transforms.branches.protocol import ImportedCircuit
from quantum_transforms.branches.qiskit.flattening import from_qiskit
from quantum_transforms.circuit.program import Names, Parameters, Register, check_parameter_names
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits


def read(source: Any, limits: Limits, parameters: Parameters) -> ImportedCircuit:
    if not isinstance(source, QuantumCircuit):
        raise ProgramError(f"got a {type(source).__name__}, but expected a QuantumCircuit.")
    by_name = {parameter.name: parameter for parameter in source.parameters}
    check_parameter_names(parameters, by_name)
    if parameters:
        source = source.assign_parameters({by_name[name]: n for name, n in parameters.items()})
    flat = from_qiskit(source, limits)
    is_measured = flat != from_qiskit(_with_a_spare_bit(source), limits)
    names = Names(
        _registers(source.qregs, source.qubits),
        _registers(source.cregs, source.clbits) if is_measured else (),
    )
    return ImportedCircuit("qiskit", flat, is_measured, names)


def _registers(registers: Any, bits: Any) -> tuple[Register, ...]:
    """None, unless they hold all the bits in order."""
    if [bit for register in registers for bit in register] != list(bits):
        return ()
    return tuple(Register(register.name, register.size) for register in registers)


def _with_a_spare_bit(source: QuantumCircuit) -> QuantumCircuit:
    """Flattening drops the classical bits of a circuit that never measures, and of no other."""
    wider = source.copy()
    wider.add_bits([Clbit()])
    return wider
