"""Qiskit's library of gates, and a structured program as Python that builds it in Qiskit."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit import Gate, library

from quantum_transforms.branches.compilers.spelling import (
    Angles,
    fillings,
    indented,
    own_gates,
    parameters_of,
    required,
)
from quantum_transforms.branches.qiskit.flattening import QISKIT_GATES
from quantum_transforms.branches.qiskit.routes import condition_text, gate_template
from quantum_transforms.circuit import structured
from quantum_transforms.circuit.model import Barrier, Clause, Measure, Reset
from quantum_transforms.circuit.qasm.writer import registers_for
from quantum_transforms.circuit.structured import (
    Block,
    BlockKind,
    Call,
    Library,
    Statement,
    StructuredProgram,
    table_gate,
)
from quantum_transforms.seeds import digest

_ANNOTATED, _EXPRESSIONS, _C_IF = "annotated operations", "classical expressions", "c_if"
_WRAPPERS = {
    structured.USER_GATE: "{}.to_gate()",
    structured.MATRIX_GATE: "library.UnitaryGate(quantum_info.Operator({}))",
    structured.CLIFFORD_GATE: "quantum_info.Clifford({})",
    structured.LINEAR_GATE: "library.LinearFunction({})",
}
_SIZES = ("1", "2", "3")
_ARGUMENTS = {
    **dict.fromkeys(("theta", "phi", "lam", "phase", "angle", "v_x", "v_y", "v_z"), ("{}",)),
    **dict.fromkeys(("num_qubits", "num_ctrl_qubits", "num_variable_qubits"), _SIZES),
    **dict.fromkeys(("num_state_qubits", "num_target_qubits", "amount"), ("1", "2")),
    "gate": ("library.XGate()", "library.HGate()", "library.RYGate({})"),
    "pattern": ("[1, 0]", "[1, 2, 0]", "[0, 2, 1]", "[2, 0, 3, 1]"),
    "diag": ("np.exp(1j * np.array([{}, {}]))", "np.exp(1j * np.array([{}, {}, 0, {}]))"),
    "angle_list": ("[{}]", "[{}, {}]", "[{}, {}, 0, {}]"),
    "gate_list": (
        "[library.RYGate({}).to_matrix(), library.PhaseGate({}).to_matrix()]",
        "[library.HGate().to_matrix(), library.RXGate({}).to_matrix()] * 2",
    ),
    "label": ("'Y'", "'XZ'", "'ZIY'"),
    "pauli": tuple(f"quantum_info.Pauli({label!r})" for label in ("X", "-ZY", "XIZ", "II")),
    "adjacency_matrix": ("[[0, 1, 1], [1, 0, 0], [1, 0, 0]]",),
    "params": ("[0.6, 0.8j]", "[0.5, -0.5, 0.5j, 0.5]"),
    "expression": ("'a & ~b'", "'a ^ b | c'"),
}
# The terms of each sum commute, so that the gate has one meaning however it is synthesised.
_HAMILTONIANS = (["X"], ["ZZ"], ["YIX"], ["II"], ["XX", "YY"], ["ZI", "II", "ZZ"])
# These say what they do only where some of their qubits are 0, or only up to some phases.
_PARTLY_DEFINED = ("Adder", "Multiplier", "MCXVChain", "MCXRecursive", "WeightedSum")


def qiskit_library(evaluate: Callable[[str], Any]) -> Library:
    own = own_gates(_templates(), lambda python: evaluate(python).num_qubits)
    styles = [structured.LOOSE_QUBITS, structured.SEVERAL_REGISTERS, structured.SYMBOLS]
    styles += [structured.FORMULAS, structured.NESTED_CONTROLS]
    styles += [structured.GLOBAL_PHASE, _ANNOTATED, _EXPRESSIONS, *[_C_IF] * hasattr(Gate, "c_if")]
    blocks = [each for each in BlockKind if each != "box" or hasattr(QuantumCircuit, "box")]
    gates = (*map(table_gate, QISKIT_GATES), *own)
    return Library(gates, tuple(_WRAPPERS), tuple(blocks), tuple(styles))


def _templates() -> Iterator[tuple[str, str]]:
    for name, kind in sorted(vars(library).items()):
        if not (inspect.isclass(kind) and issubclass(kind, Gate)) or kind in QISKIT_GATES.values():
            continue
        if not any(word in name for word in _PARTLY_DEFINED):
            for arguments in fillings(required(parameters_of(kind.__init__))[1:], _ARGUMENTS):
                start = f"library.{name}({', '.join(arguments.values())}"
                yield name, f"{start})"
                if "ctrl_state" in inspect.signature(kind.__init__).parameters:
                    yield name, f"{start}{', ' * bool(arguments)}ctrl_state=0)"
    for terms in _HAMILTONIANS:
        operator = f"quantum_info.SparsePauliOp({terms})"
        yield "PauliEvolutionGate", f"library.PauliEvolutionGate({operator}, {{}})"


@cache
def _table_template(name: str, size: int) -> str:
    return gate_template(name, size)


class Builder:
    def __init__(self, program: StructuredProgram) -> None:
        self.program, self.styles, self.angles = program, program.styles, Angles(program)
        blocks = [each for each in program.walk() if isinstance(each, Block)]
        tested = [block.clause.clbits for block in blocks if block.clause]
        self.registers = registers_for(tested, program.num_clbits)

    def lines(self) -> list[str]:
        size = self.program.num_qubits
        parts = [f"QuantumRegister({size}, 'q')"]
        if structured.LOOSE_QUBITS in self.styles:
            parts = [f"[Qubit() for _ in range({size})]"]
        if structured.SEVERAL_REGISTERS in self.styles and size > 1:
            first = parts[0].replace(str(size), str(size // 2))
            parts = [first, f"QuantumRegister({size - size // 2}, 'a')"]
        phase = ["global_phase=0.4"] if structured.GLOBAL_PHASE in self.styles else []
        return [
            *self.angles.declarations("Parameter"),
            *(f"{n} = ClassicalRegister({len(bits)}, {n!r})" for n, bits in self.registers.items()),
            f"circuit = QuantumCircuit({', '.join([*parts, *self.registers, *phase])})",
            *self._statements(self.program.statements),
        ]

    def _statements(self, statements: Iterable[Statement]) -> Iterator[str]:
        for each in statements:
            if isinstance(each, Call):
                yield f"circuit.append({self._gate(each)}, {list(each.qubits)})"
            elif isinstance(each, Measure):
                yield f"circuit.measure({each.qubit}, {each.clbit})"
            elif isinstance(each, Reset):
                yield f"circuit.reset({each.qubit})"
            elif isinstance(each, Barrier):
                yield f"circuit.barrier({list(each.qubits)})"
            else:
                yield from self._block(each)

    def _gate(self, call: Call) -> str:
        if call.body:
            parts = ", ".join(f"({self._gate(each)}, {list(each.qubits)})" for each in call.body)
            # Qiskit may take two gates of one name for the same.
            name = f"own_{digest(call.body)[:6]}"
            gate = _WRAPPERS[call.name].format(f"made_of({len(call.targets)}, {name!r}, [{parts}])")
        else:
            template = call.template or _table_template(call.name, len(call.targets))
            gate = self.angles.filled(template, call.angles)
        # Annotations may be reordered, which changes a power that is no whole number.
        is_annotated = _ANNOTATED in self.styles and not call.power % 1
        if call.power == -1:
            gate += f".inverse({'annotated=True' * is_annotated})"
        elif call.power != 1:
            gate += f".power({call.power}{', annotated=True' * is_annotated})"
        for layer in call.control_layers(self.styles):
            state = "".join(map(str, reversed(call.controls[layer])))
            gate += f".control({len(state)}, ctrl_state={state!r}, annotated={is_annotated})"
        return gate

    def _block(self, block: Block) -> Iterator[str]:
        body = list(self._statements(block.body))
        if structured.GLOBAL_PHASE in self.styles:
            body.append("circuit.global_phase += 0.3")
        otherwise = indented(self._statements(block.otherwise))
        subject = self._subject(block.clause) if block.clause else None
        # A block within this one must not take its name.
        name = f"block{sum(isinstance(each, Block) for each in structured.walk([block]))}"
        if block.clause is None:
            head = "box()" if block.kind is BlockKind.BOX else f"for_loop(range({block.times}))"
            yield from (f"with circuit.{head}:", *indented(body))
        elif block.kind is BlockKind.WHILE:
            yield from (f"with circuit.while_loop({self._test(block.clause)}):", *indented(body))
        elif block.kind is BlockKind.SWITCH and subject:
            cases = [f"with {name}({block.clause.value}):", *indented(body)]
            cases += [f"with {name}({name}.DEFAULT):", *otherwise] if block.otherwise else []
            yield from (f"with circuit.switch({subject}) as {name}:", *indented(cases))
        elif _C_IF in self.styles and subject and _is_one_gate(block):
            yield f"{body[0]}.c_if({subject}, {block.clause.value})"
        else:
            yield f"with circuit.if_test({self._test(block.clause)}) as {name}:"
            yield from indented(body)
            yield from (f"with {name}:", *otherwise) if block.otherwise else ()

    def _subject(self, clause: Clause) -> str | None:
        """The bit or the register that must have the clause's value, if there is such a one."""
        if not clause.equal or clause.value >> len(clause.clbits):
            return None
        if len(clause.clbits) == 1:
            return f"circuit.clbits[{clause.clbits[0]}]"
        return next((n for n, bits in self.registers.items() if clause.clbits == (*bits,)), None)

    def _test(self, clause: Clause) -> str:
        if clause.value >> len(clause.clbits):
            return f"expr.lift({not clause.equal})"
        if (subject := self._subject(clause)) and _EXPRESSIONS not in self.styles:
            return f"({subject}, {clause.value})"
        return condition_text(clause, {})


def _is_one_gate(block: Block) -> bool:
    return len(block.body) == 1 and isinstance(block.body[0], Call) and not block.otherwise
