"""Finds the branch that can read a circuit which a user built in Python."""

from collections.abc import Iterable, Iterator

from quantum_transforms.branches.protocol import Branch, ImportedCircuit, is_from
from quantum_transforms.branches.registry import BranchSpec
from quantum_transforms.branches.table import BUILT_IN, branch_class, branch_names
from quantum_transforms.circuit.model import touched_qubits
from quantum_transforms.circuit.program import Parameters
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits, check_clbits


def import_circuit(
    given: object,
    limits: Limits,
    parameters: Parameters | None = None,
    branches: Iterable[BranchSpec] = (),
) -> ImportedCircuit:
    """Asks the branch of the circuit's framework, then the run's `branches` and the plug-ins."""
    for branch in _candidates(given, branches):
        if imported := branch.import_circuit(given, limits, parameters or {}):
            _check(imported, limits)
            return imported
    raise ProgramError(
        f"got a {type(given).__name__}, but expected a Qiskit, Cirq or Qrisp circuit, a pytket "
        "circuit, or a PennyLane QNode or tape."
    )


def _candidates(given: object, branches: Iterable[BranchSpec]) -> Iterator[Branch]:
    """Making a branch imports its framework, so those that cannot be meant are left out."""
    yield from (branch_class(name)() for name in BUILT_IN if is_from(given, name))
    yield from (spec() for spec in branches if isinstance(spec, type))
    yield from (branch_class(name)() for name in branch_names() if name not in BUILT_IN)


def _check(imported: ImportedCircuit, limits: Limits) -> None:
    circuit = imported.circuit
    operations = circuit.operations if imported.is_measured else circuit.gates
    limits.check_qubits(len(touched_qubits(operations)), circuit.num_qubits)
    limits.check_gates(len(circuit.gates))
    check_clbits(circuit.num_clbits)
    if not circuit.num_qubits:
        raise ProgramError("it is empty: it has no qubit.")
