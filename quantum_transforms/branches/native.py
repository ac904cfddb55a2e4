"""Circuits that users built in Python, in any of the three frameworks."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from quantum_transforms.circuit.model import Circuit, touched_qubits
from quantum_transforms.circuit.program import Names, Parameters, Program
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits, check_clbits

_FRAMEWORKS = ("qiskit", "cirq", "qrisp")


class Native(NamedTuple):
    """`rebuild` turns `circuit`, or a mutant of it, into an object like the original."""

    framework: str
    circuit: Circuit
    is_measured: bool
    rebuild: Callable[[Circuit], Any] | None = None
    names: Names = Names()

    @property
    def program(self) -> Program:
        return Program(self.circuit, self.names, is_measured=self.is_measured)


def read_native(given: object, limits: Limits, parameters: Parameters | None = None) -> Native:
    packages = [kind.__module__.partition(".")[0] for kind in type(given).__mro__]
    if not (framework := next((name for name in packages if name in _FRAMEWORKS), None)):
        raise ProgramError(
            f"got a {type(given).__name__}, but expected a Qiskit, Cirq or Qrisp circuit."
        )
    reader = import_module(f"{__package__}.{framework}_import")
    native: Native = reader.read(given, limits, parameters or {})
    operations = native.circuit.operations if native.is_measured else native.circuit.gates
    limits.check_qubits(len(touched_qubits(operations)), native.circuit.num_qubits)
    limits.check_gates(len(native.circuit.gates))
    check_clbits(native.circuit.num_clbits)
    if not native.circuit.num_qubits:
        raise ProgramError("it is empty: it has no qubit.")
    return native
