"""Cirq's library of gates, and a structured program as Python that builds it in Cirq."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import cirq

from quantum_transforms.branches.cirq.circuits import FIXED_GATES
from quantum_transforms.branches.compilers.spelling import (
    Angles,
    CannotBuildError,
    fillings,
    keywords,
    own_gates,
    parameters_of,
    required,
)
from quantum_transforms.circuit import structured
from quantum_transforms.circuit.model import Barrier, Clause, Measure, Reset
from quantum_transforms.circuit.qasm.structured_writer import operands
from quantum_transforms.circuit.structured import (
    Block,
    BlockKind,
    Call,
    Library,
    Statement,
    StructuredProgram,
    in_terms_of,
    table_gate,
)

IGNORED_TAG = "keep"

_TAGS, _OWN_MOMENTS = "tags", "a moment for each operation"
_JOINT, _INVERTED = "joint measurement", "inverted measurement"
_PHASE = "cirq.global_phase_operation(1j)"
_TABLE = {
    **{name: f"({gate!r})" for name, gate in FIXED_GATES.items()},
    **{name: f"cirq.{name}({{}})" for name in ("rx", "ry", "rz")},
    "p": "cirq.ZPowGate(exponent={:turns})",
    "cp": "cirq.CZPowGate(exponent={:turns})",
    "rxx": "cirq.XXPowGate(exponent={:turns}, global_shift=-0.5)",
    "rzz": "cirq.ZZPowGate(exponent={:turns}, global_shift=-0.5)",
}
_PAULIS = tuple(f"cirq.DensePauliString({each!r})" for each in ("Y", "XZ", "ZIY"))
_ARGUMENTS = {
    **dict.fromkeys(("theta", "phi", "zeta", "chi", "gamma", "rads"), ("{}",)),
    **dict.fromkeys(("invert0", "invert1"), ("False", "True")),
    **{"pauli0": ("cirq.X", "cirq.Z"), "pauli1": ("cirq.Y",), "num_copies": ("2",)},
    "num_qubits": ("1", "2", "3"),
    "m_value": ("3",),
    "sub_gate": ("cirq.H", "cirq.X ** {:turns}"),
    "permutation": ("[1, 0]", "[1, 2, 0]"),
    "diag_angles_radians": ("[{}, {}]", "[{}, 0, {}, {}]", "[0, {}, {}, 0, {}, 0, 0, {}]"),
    "pauli_mask": ("'Y'", "'XZ'"),
    "dense_pauli_string": _PAULIS,
    "coefficient": ("np.exp(1j * {})",),
}
_OPTIONAL_ANGLES = ("zeta", "chi", "gamma", "phi")


def cirq_library(evaluate: Callable[[str], Any]) -> Library:
    def size_of(python: str) -> int:
        gate = evaluate(python)
        cirq.unitary(gate).reshape([2] * 2 * cirq.num_qubits(gate))
        return cirq.num_qubits(gate)

    gates = (*map(table_gate, _TABLE), *own_gates(_templates(), size_of))
    styles: tuple[str, ...] = (
        structured.LOOSE_QUBITS,
        structured.SEVERAL_REGISTERS,
        structured.SYMBOLS,
    )
    styles += (structured.FORMULAS, structured.NESTED_CONTROLS)
    return Library(
        gates,
        (structured.USER_GATE, structured.MATRIX_GATE, structured.CLIFFORD_GATE),
        (BlockKind.IF, BlockKind.FOR, BlockKind.BOX),
        (*styles, structured.GLOBAL_PHASE, _TAGS, _OWN_MOMENTS, _JOINT, _INVERTED),
    )


def _templates() -> Iterator[tuple[str, str]]:
    seen = list(FIXED_GATES.values())
    for name, kind in sorted(vars(cirq).items()):
        if isinstance(kind, cirq.Gate) and kind not in seen:
            seen.append(kind)
            yield name, f"cirq.{name}"
        if not (inspect.isclass(kind) and issubclass(kind, cirq.Gate)) or name != kind.__name__:
            continue
        if name.startswith(("Mutable", "Controlled")) or name in ("Rx", "Ry", "Rz"):
            continue
        parameters = parameters_of(kind)
        turns = {each.name: ("{:turns}",) for each in parameters if "exponent" in each.name}
        shifts = {each.name: ("0", "-0.5", "0.25") for each in parameters if "shift" in each.name}
        angles = [each.name for each in parameters if each.name in _OPTIONAL_ANGLES]
        names = list(dict.fromkeys([*required(parameters), *turns, *shifts, *angles]))
        for arguments in fillings(names, _ARGUMENTS | turns | shifts):
            yield name, f"cirq.{name}({keywords(arguments)})"


class Builder:
    """Each classical bit is a key. A measurement into a bit that has a value repeats its key."""

    def __init__(self, program: StructuredProgram) -> None:
        self.program, self.styles, self.angles = program, program.styles, Angles(program)

    def lines(self) -> list[str]:
        size = self.program.num_qubits
        qubits = f"cirq.LineQubit.range({size})"
        if structured.LOOSE_QUBITS in self.styles:
            qubits = f"cirq.NamedQubit.range({size}, prefix='q')"
        elif structured.SEVERAL_REGISTERS in self.styles:
            qubits = f"cirq.GridQubit.rect({size}, 2)"
        body = list(self.program.statements)
        final: list[Measure] = []
        while body and isinstance(last := body[-1], Measure):
            final.insert(0, last)
            body.pop()
        operations = [*self._operations(body), *self._final(final)]
        if _TAGS in self.styles:
            operations[1::3] = [f"{each}.with_tags({IGNORED_TAG!r})" for each in operations[1::3]]
        if structured.GLOBAL_PHASE in self.styles:
            operations.insert(0, _PHASE)
        if _OWN_MOMENTS in self.styles:
            operations.append("strategy=cirq.InsertStrategy.NEW")
        start = [*self.angles.declarations("sympy.Symbol"), f"q = {qubits}"]
        return [*start, "circuit = cirq.Circuit(", *(f"    {each}," for each in operations), ")"]

    def _final(self, measures: Sequence[Measure]) -> Iterable[str]:
        qubits, bits = [each.qubit for each in measures], [each.clbit for each in measures]
        everywhere = [each.clbit for each in self.program.walk() if isinstance(each, Measure)]
        is_plain = len(set(qubits)) == len(qubits) and all(everywhere.count(b) == 1 for b in bits)
        if not (measures and is_plain):
            return self._operations(measures)
        is_joint = _JOINT in self.styles and bits == list(range(bits[0], bits[0] + len(bits)))
        groups = [(qubits, bits[0])] if is_joint else [([m.qubit], m.clbit) for m in measures]
        reads = [f"cirq.measure({operands(on)}, key='c{bit}')" for on, bit in groups]
        if _INVERTED not in self.styles:
            return reads
        return [f"cirq.X(q[{qubits[0]}])", f"{reads[0][:-1]}, invert_mask=(True,))", *reads[1:]]

    def _operations(self, statements: Iterable[Statement]) -> Iterator[str]:
        for each in statements:
            if isinstance(each, Call):
                yield from map(self._call, in_terms_of(each, _TABLE))
            elif isinstance(each, Measure):
                yield f"cirq.measure(q[{each.qubit}], key='c{each.clbit}')"
            elif isinstance(each, Reset):
                yield f"cirq.reset(q[{each.qubit}])"
            elif not isinstance(each, Barrier):
                yield from self._block(each)

    def _call(self, call: Call) -> str:
        targets = operands(call.targets)
        parts = ", ".join(self._call(each.on(call.targets)) for each in call.body)
        if call.name == structured.MATRIX_GATE:
            matrix = f"cirq.Circuit({parts}).unitary(qubit_order=[{targets}])"
            operation = f"cirq.MatrixGate({matrix}).on({targets})"
        elif call.name == structured.CLIFFORD_GATE:
            operation = f"cirq.CliffordGate.from_op_list([{parts}], [{targets}]).on({targets})"
        elif call.body:
            operation = f"as_one({parts})"
        else:
            gate = self.angles.filled(call.template or _TABLE[call.name], call.angles)
            operation = f"{gate}.on({targets})"
        if call.power != 1:
            operation = f"({operation} ** {call.power})"
        for layer in call.control_layers(self.styles):
            controls, values = operands(call.qubits[layer]), list(call.controls[layer])
            operation += f".controlled_by({controls}, control_values={values})"
        return operation

    def _block(self, block: Block) -> Iterator[str]:
        if block.clause is None:
            phase = [_PHASE] * (structured.GLOBAL_PHASE in self.styles)
            parts = [*phase, *self._operations(block.body), f"repetitions={block.times}"]
            yield f"as_one({', '.join(parts)})"
            return
        if any(isinstance(each, Measure) for each in structured.walk([block])):
            raise CannotBuildError("Cirq has no measurement under a condition.")
        opposite = block.clause._replace(equal=not block.clause.equal)
        for clause, body in ((block.clause, block.body), (opposite, block.otherwise)):
            for operation in self._operations(body):
                yield f"{operation}.with_classical_controls({_condition(clause)})"


def _condition(clause: Clause) -> str:
    if len(clause.clbits) == 1 and clause.value == clause.equal:
        return f"'c{clause.clbits[0]}'"
    number = " + ".join(f"{2**i} * sympy.Symbol('c{bit}')" for i, bit in enumerate(clause.clbits))
    return f"sympy.{'Eq' if clause.equal else 'Ne'}({number}, {clause.value})"
