"""Our gates as pytket's, and a user's pytket circuit as a flat one of ours."""

from collections.abc import Iterator, Sequence
from math import pi
from typing import Any, NamedTuple

from pytket import Circuit as TketCircuit
from pytket import OpType
from pytket.circuit import Op, QControlBox
from pytket.passes import AutoRebase
from sympy import sympify

from quantum_transforms.branches.protocol import ImportedCircuit
from quantum_transforms.circuit.gates import controlled_x
from quantum_transforms.circuit.model import (
    Barrier,
    Circuit,
    Clause,
    Condition,
    Gate,
    Measure,
    Operation,
    Reset,
)
from quantum_transforms.circuit.program import Parameters, check_parameter_names, unbound_parameter
from quantum_transforms.circuit.structured import Call, in_terms_of
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits, check_nesting, checked_angle

TYPES = {
    **{name: name.upper() for name in ("x", "y", "z", "h", "s", "t", "sx", "u2", "u3", "swap")},
    **{name: name.upper() for name in ("cx", "cy", "cz", "ch", "csx", "cu3", "ccx", "cswap")},
    **{"id": "noop", "sdg": "Sdg", "tdg": "Tdg", "sxdg": "SXdg", "p": "U1", "cp": "CU1"},
    **{"rx": "Rx", "ry": "Ry", "rz": "Rz", "crx": "CRx", "cry": "CRy", "crz": "CRz"},
    **{"rxx": "XXPhase", "rzz": "ZZPhase"},
}
"""Each has the phase of our gate, and takes its angles in half turns."""

_NAME_OF_TYPE = {getattr(OpType, kind): name for name, kind in TYPES.items()}


def append_gate(circuit: Any, gate: Gate) -> None:
    for call in in_terms_of(Call(gate.name, gate.qubits, gate.params), TYPES):
        operation = Op.create(getattr(OpType, TYPES[call.name]), [a / pi for a in call.angles])
        if call.controls:
            operation = QControlBox(operation, len(call.controls))
        circuit.add_gate(operation, list(call.qubits))


def read(given: Any, limits: Limits, parameters: Parameters) -> ImportedCircuit:
    """Qubits and bits are numbered in pytket's order. A parameter is its symbol's own value."""
    if not isinstance(given, TketCircuit):
        raise ProgramError(f"got a {type(given).__name__}, but expected a pytket Circuit.")
    limits.check_gates(given.n_gates // 10)
    symbols = {str(symbol): symbol for symbol in given.free_symbols()}
    check_parameter_names(parameters, symbols)
    if unbound := symbols.keys() - parameters.keys():
        raise unbound_parameter(min(unbound))
    # pytket's own substitution would close the open controls of a box.
    values = {symbols[name]: value for name, value in parameters.items()}
    places = range(given.n_qubits + given.n_bits)
    operations = list(_Flattener(values).circuit(given, places, (), 0))
    is_measured = any(isinstance(each, Measure) for each in operations)
    shifted = [_with_bits_from_zero(each, given.n_qubits) for each in operations]
    flat = Circuit.build(given.n_qubits, given.n_bits, shifted)
    return ImportedCircuit("pytket", flat, is_measured)


def _with_bits_from_zero(operation: Operation, first: int) -> Operation:
    if isinstance(operation, Barrier):
        return operation
    if isinstance(operation, Measure):
        operation = operation._replace(clbit=operation.clbit - first)
    clauses = (c._replace(clbits=tuple(b - first for b in c.clbits)) for c in operation.condition)
    return operation._replace(condition=tuple(clauses))


class _Flattener(NamedTuple):
    values: dict[Any, float]

    def circuit(
        self, given: Any, places: Sequence[int], condition: Condition, depth: int
    ) -> Iterator[Operation]:
        """`places` numbers the qubits and then the bits, as pytket lists a box's arguments."""
        check_nesting(depth)
        source = given.copy()
        source.replace_implicit_wire_swaps()
        place = dict(zip([*source.qubits, *source.bits], places, strict=True))
        for command in source.get_commands():
            arguments = tuple(place[each] for each in command.args)
            if command.op.type == OpType.Barrier:
                yield Barrier(tuple(place[qubit] for qubit in command.qubits))
            else:
                yield from self.operation(command.op, arguments, condition, depth)

    def operation(
        self, op: Any, on: tuple[int, ...], condition: Condition, depth: int
    ) -> Iterator[Operation]:
        if op.type == OpType.Conditional:
            clause = Clause(on[: op.width], op.value)
            if op.op.type == OpType.CircBox and set(clause.clbits) & set(on[op.width :]):
                raise ProgramError("a box under a condition may not use a bit that it tests.")
            yield from self.operation(op.op, on[op.width :], (*condition, clause), depth)
        elif op.type == OpType.Measure:
            yield Measure(on[0], on[1], condition)
        elif op.type == OpType.Reset:
            yield Reset(on[0], condition)
        elif name := _NAME_OF_TYPE.get(op.type):
            angles = tuple(checked_angle(each * pi, name) for each in self.numbers(op))
            yield Gate(name, on, angles, condition)
        elif op.type == OpType.CnX:
            yield controlled_x(on)._replace(condition=condition)
        elif hasattr(op, "get_circuit"):
            yield from self.circuit(op.get_circuit(), on, condition, depth + 1)
        elif not op.is_gate():
            raise ProgramError(f"the pytket operation {op} is not supported: it is no gate.")
        elif op.type != OpType.Phase:
            alone = TketCircuit(len(on)).add_gate(op.type, op.params, list(range(len(on))))
            AutoRebase({OpType.CX, OpType.U3}).apply(alone)
            yield from self.circuit(alone, on, condition, depth + 1)

    def numbers(self, op: Any) -> list[float]:
        return [float(sympify(each).subs(self.values)) for each in op.params]
