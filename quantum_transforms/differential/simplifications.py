"""Smaller or plainer versions of a program, the boldest first. They need not mean the same."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, permutations
from math import pi

from quantum_transforms.circuit.model import (
    Barrier,
    Channel,
    Circuit,
    Gate,
    Measure,
    Operation,
    condition_of,
    qubits_of,
)
from quantum_transforms.circuit.qasm.declarations import registers
from quantum_transforms.circuit.source import without_comments
from quantum_transforms.circuit.synthesis import in_basic_gates, in_rotations
from quantum_transforms.differential.statements import (
    NEUTRAL_NAME,
    PLAIN_NUMBER,
    angle_spans,
    spelled_out,
    statements,
)

SCAFFOLDING = ("x", "h", "cx")
"""The gates that others are replaced by where any would do, the plainest first."""

PLAIN_ANGLES = (0.0, pi, pi / 2, 1.0, -1.0)


def with_gaps[Item](items: Sequence[Item]) -> Iterator[list[Item]]:
    """Without a half, then without a quarter, and so on down to each single item."""
    size = len(items)
    while size > 1:
        size = (size + 1) // 2
        for start in reversed(range(0, len(items), size)):
            yield [*items[:start], *items[start + size :]]


def simpler_circuits(circuit: Circuit) -> Iterator[Circuit]:
    def rebuilt(operations: Sequence[Operation]) -> Circuit:
        return Circuit.build(circuit.num_qubits, circuit.num_clbits, operations)

    operations = circuit.operations
    for fewer in with_gaps(operations):
        if any(isinstance(each, Measure) for each in fewer):
            yield rebuilt(fewer)
    yield _compacted(circuit)
    for index, operation in enumerate(operations):
        for plainer in _plainer(operation):
            yield rebuilt([*operations[:index], plainer, *operations[index + 1 :]])


def narrower_circuits(circuit: Circuit) -> Iterator[Circuit]:
    """What it does to its first few qubits, for more and more of them."""
    for size in (2**power for power in range(1, circuit.num_qubits.bit_length())):
        trimmed = (
            Barrier(tuple(q for q in each.qubits if q < size))
            if isinstance(each, Barrier)
            else each
            for each in circuit.operations
        )
        kept = [each for each in trimmed if 0 <= max(qubits_of(each), default=-1) < size]
        if any(isinstance(each, Measure) for each in kept):
            yield _compacted(Circuit.build(circuit.num_qubits, circuit.num_clbits, kept))


def _plainer(operation: Operation) -> Iterator[Operation]:
    if isinstance(operation, Barrier | Channel):
        return
    if operation.condition:
        yield operation._replace(condition=())
        first = operation.condition[0]
        if len(first.clbits) > 1:
            for place, clbit in enumerate(first.clbits):
                one_bit = first._replace(clbits=(clbit,), value=first.value >> place & 1)
                yield operation._replace(condition=(one_bit,))
    if not isinstance(operation, Gate):
        if operation.condition:
            yield Gate("x", (operation.qubit,), (), operation.condition)
        return
    plainer = (
        SCAFFOLDING[: SCAFFOLDING.index(operation.name)]
        if operation.name in SCAFFOLDING
        else SCAFFOLDING
    )
    for name in plainer:
        for qubits in permutations(operation.qubits[-3:], 2 if name == "cx" else 1):
            yield Gate(name, qubits, (), operation.condition)
    for index, angle in enumerate(operation.params):
        for plain in (
            PLAIN_ANGLES[: PLAIN_ANGLES.index(angle)]
            if angle in PLAIN_ANGLES
            else (*PLAIN_ANGLES, round(angle, 2))
        ):
            yield operation._replace(
                params=(*operation.params[:index], plain, *operation.params[index + 1 :])
            )


def _compacted(circuit: Circuit) -> Circuit:
    """Without the qubits and bits that nothing uses."""
    operations = circuit.operations
    qubits = sorted({qubit for each in operations for qubit in qubits_of(each)})
    tested = {bit for each in operations for clause in condition_of(each) for bit in clause.clbits}
    clbits = sorted(tested | {each.clbit for each in operations if isinstance(each, Measure)})

    def moved(each: Operation) -> Operation:
        if isinstance(each, Gate | Barrier):
            each = each._replace(qubits=tuple(map(qubits.index, each.qubits)))
        else:
            each = each._replace(qubit=qubits.index(each.qubit))
        if isinstance(each, Measure):
            each = each._replace(clbit=clbits.index(each.clbit))
        if isinstance(each, Barrier | Channel):
            return each
        clauses = (c._replace(clbits=tuple(map(clbits.index, c.clbits))) for c in each.condition)
        return each._replace(condition=tuple(clauses))

    return Circuit.build(len(qubits), len(clbits), map(moved, operations))


def with_tested_bits_written(circuit: Circuit) -> Circuit:
    """With a measurement before each `if` on a bit that nothing has written yet."""
    operations: list[Operation] = []
    for each in circuit.operations:
        written = {earlier.clbit for earlier in operations if isinstance(earlier, Measure)}
        tested = {bit for clause in condition_of(each) for bit in clause.clbits}
        operations += [
            *(Measure(circuit.num_qubits, bit) for bit in sorted(tested - written)),
            each,
        ]
    return Circuit(circuit.num_qubits + 1, circuit.num_clbits, tuple(operations))


def without_gate(circuit: Circuit, name: str) -> Circuit:
    """The same circuit, with every gate of one name built from others."""

    def rewritten(gate: Gate) -> list[Gate]:
        if name == "cx":
            return [
                Gate("h", gate.qubits[1:]),
                gate._replace(name="cz"),
                Gate("h", gate.qubits[1:]),
            ]
        return in_rotations(gate) if name in ("u", "u3") else in_basic_gates(gate)

    operations: list[Operation] = []
    for each in circuit.operations:
        if isinstance(each, Gate) and each.name == name:
            operations += [part._replace(condition=each.condition) for part in rewritten(each)]
        else:
            operations.append(each)
    return circuit.with_operations(operations)


def simpler_texts(text: str) -> Iterator[str]:
    """For a fault that needs the program as it was written, and is gone from its flat form."""
    declared, listed = registers(text), statements(without_comments(text))
    head = [each for each in listed if each.startswith(("OPENQASM", "include"))]
    rest = [each for each in listed if each not in head]

    def joined(parts: Sequence[str]) -> str:
        return "\n".join([*head, *parts, ""])

    yield joined([part for each in rest for part in spelled_out(each, declared)])
    yield from map(joined, with_gaps(rest))
    code = joined(rest)
    for inner in re.finditer(r"(?<=[{;]) [^;{}\n]+;(?=[^{\n]*\})", code):
        yield code[: inner.start()] + code[inner.end() :]
    for index, name in enumerate(re.findall(r"\bgate\s+(\w+)", code)):
        if not NEUTRAL_NAME.fullmatch(name):
            yield re.sub(rf"\b{name}\b", f"own{index}", code)
    for start, end in angle_spans(code):
        for plainer in _simpler_angles(code[start:end].strip()):
            yield code[:start] + plainer + code[end:]


def _simpler_angles(angle: str) -> Iterator[str]:
    if PLAIN_NUMBER.fullmatch(angle):
        return
    yield "1"
    tokens = re.findall(r"[\d.]+(?:e[-+]?\d+)?|\w+|\S", angle)
    spans = sorted(combinations(range(len(tokens) + 1), 2), key=lambda span: span[1] - span[0])
    options = [tokens[start:end] for start, end in spans[:200]]
    for start, end in spans[:200]:
        options += [
            [*tokens[:start], *middle, *tokens[end:]] for middle in ([], ["2"])[: end - start]
        ]
    for option in options:
        # Two numbers side by side would run together into another.
        if not any(a[-1].isalnum() and b[0] not in "+-*/^()" for a, b in pairwise(option)):
            yield "".join(option)
