"""What a Qiskit circuit does, from its gates' own matrices. This is copied into scripts."""

from typing import Any

import numpy as np
from qiskit import circuit as kinds
from qiskit.circuit.classical import expr
from qiskit.quantum_info import Clifford, Operator

from quantum_transforms.branches.compilers.semantics import (
    Apply,
    Meaning,
    NoMeaningError,
    Read,
    When,
    Zero,
    values_where,
)
from quantum_transforms.branches.qiskit.compiler_steps import bound

OPERATORS = {
    **dict.fromkeys(("BIT_AND", "LOGIC_AND"), int.__and__),
    **dict.fromkeys(("BIT_OR", "LOGIC_OR"), int.__or__),
    **{"BIT_XOR": int.__xor__, "EQUAL": int.__eq__, "NOT_EQUAL": int.__ne__},
}


def meaning(circuit: Any, values: dict[str, float]) -> Meaning:
    wires, bits = list(range(circuit.num_qubits)), list(range(circuit.num_clbits))
    phaseless: list[Any] = []
    actions = actions_of(bound(circuit, values), wires, bits, (), phaseless)
    return Meaning(wires, bits, actions, not phaseless)


def actions_of(circuit: Any, wires: Any, bits: Any, controls: Any, phaseless: Any) -> list[Any]:
    place = dict(zip([*circuit.qubits, *circuit.clbits], [*wires, *bits], strict=True))
    phase = float(circuit.global_phase)
    actions: list[Any] = [Apply(np.exp(1j * phase), (), controls)] if phase else []
    for each in circuit.data:
        on, into = [place[q] for q in each.qubits], [place[c] for c in each.clbits]
        if isinstance(gate := each.operation, kinds.ControlFlowOp):
            actions += control_flow(gate, on, into, place, phaseless)
        # Before version 2, any instruction could have a condition.
        elif condition := getattr(gate, "_condition", None):
            body = instruction(gate, on, into, controls, phaseless)
            actions.append(When(*tested(condition, place), body, []))
        else:
            actions += instruction(gate, on, into, controls, phaseless)
    return actions


def instruction(gate: Any, on: Any, into: Any, controls: Any, phaseless: Any) -> list[Any]:
    if isinstance(gate, kinds.Barrier | kinds.Delay):
        return []
    if isinstance(gate, kinds.Measure | kinds.Reset):
        return [Read(on[0], into[0]) if into else Zero(on[0])]
    if isinstance(gate, kinds.ControlledGate):
        count, base = gate.num_ctrl_qubits, gate.base_gate
        # The fourth angle of a `cu` is a phase that its base gate lacks.
        if count + base.num_qubits == len(on) and (base.name, len(gate.params)) != ("u", 4):
            more = tuple((wire, gate.ctrl_state >> i & 1) for i, wire in enumerate(on[:count]))
            return instruction(base, on[count:], into, controls + more, phaseless)
    if isinstance(inner := getattr(gate, "base_op", gate), Clifford):
        if controls or inner.num_qubits < len(on):
            raise NoMeaningError("a Clifford under control has no definite phase")
        phaseless.append(gate)
    if hasattr(gate, "__array__") and len(on) <= 7:
        return [Apply(np.asarray(gate), tuple(on[::-1]), controls)]
    own_matrix = getattr(type(gate), "to_matrix", None) not in (None, kinds.Gate.to_matrix)
    if own_matrix or isinstance(gate, kinds.AnnotatedOperation):
        return [Apply(Operator(gate).data, tuple(on[::-1]), controls)]
    if getattr(gate, "definition", None) is None:
        raise NoMeaningError(f"{gate.name} has no definition")
    return actions_of(gate.definition, on, into, controls, phaseless)


def control_flow(gate: Any, on: Any, into: Any, place: Any, phaseless: Any) -> list[Any]:
    if isinstance(gate, kinds.ForLoopOp):
        numbers, variable, body = gate.params
        turns = [body.assign_parameters({variable: n}) if variable else body for n in numbers]
        return [each for turn in turns for each in actions_of(turn, on, into, (), phaseless)]
    blocks = [actions_of(block, on, into, (), phaseless) for block in gate.blocks]
    if isinstance(gate, kinds.SwitchCaseOp):
        chain: list[Any] = []
        for (labels, _), body in reversed(list(zip(gate.cases_specifier(), blocks, strict=True))):
            if kinds.CASE_DEFAULT in labels:
                chain = body
                continue
            tests = [tested((gate.target, label), place) for label in labels]
            chain = [When(tests[0][0], frozenset().union(*(v for _, v in tests)), body, chain)]
        return chain
    if not isinstance(gate, kinds.IfElseOp | kinds.WhileLoopOp):
        return blocks[0]
    condition = gate.condition if isinstance(gate.condition, tuple) else (gate.condition, 1)
    otherwise, repeats = [*blocks, []][1], isinstance(gate, kinds.WhileLoopOp)
    return [When(*tested(condition, place), blocks[0], otherwise, repeats)]


def tested(condition: Any, place: Any) -> tuple[Any, Any]:
    """The bits that a bit, a register or an expression reads, and where it has a value."""
    node, value = expr.lift(condition[0]), condition[1]
    groups = [each.var for each in expr.iter_vars(node)]
    bits = list(dict.fromkeys(bit for group in groups for bit in bits_of(group)))

    def holds(values: Any) -> bool:
        return evaluated(node, dict(zip(bits, values, strict=True))) == value

    return tuple(place[bit] for bit in bits), values_where(len(bits), holds)


def bits_of(variable: Any) -> list[Any]:
    return [variable] if isinstance(variable, kinds.Clbit) else list(variable)


def evaluated(node: Any, known: dict[Any, int]) -> int:
    if isinstance(node, expr.Var):
        return sum(known[bit] << i for i, bit in enumerate(bits_of(node.var)))
    if isinstance(node, expr.Value):
        return int(node.value)
    if isinstance(node, expr.Unary) and node.op.name == "LOGIC_NOT":
        return int(not evaluated(node.operand, known))
    if isinstance(node, expr.Binary) and node.op.name in OPERATORS:
        sides = evaluated(node.left, known), evaluated(node.right, known)
        return int(OPERATORS[node.op.name](*sides))
    raise NoMeaningError(f"the expression {node} is not known")
