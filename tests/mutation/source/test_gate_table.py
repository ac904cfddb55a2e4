"""Each spelling in the table is a real gate, and each of its mutants is another operation."""

from itertools import product

import cirq
import numpy as np
import pennylane as qml
import pytest
import qrisp
from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit.quantum_info import Operator

from quantum_transforms.mutation.source.gate_table import GATE_ROWS, ROW_OF_SPELLING, Style
from quantum_transforms.mutation.source.module import Module
from quantum_transforms.mutation.source.mutants import find_mutants, mutated_text

HOMES = {
    Style.METHOD: QuantumCircuit,
    Style.CLASS: library,
    Style.CIRQ: cirq,
    Style.QRISP: qrisp,
    Style.PENNYLANE: qml,
}
QUBITS = cirq.LineQubit.range(3)


def call_of(row, style):
    """A function that applies the gate once, to the first qubits."""
    name, numbers = row.spelled(style), range(row.num_operands)
    angles = [str(0.3 + index) for index in range(row.num_angles)]
    if style is Style.METHOD:
        return f"def f(qc):\n    qc.{name}({', '.join([*angles, *map(str, numbers)])})"
    if style is Style.PENNYLANE:
        wires = f"wires={list(numbers)}"
        return f"import pennylane as qml\ndef f():\n    qml.{name}({', '.join([*angles, wires])})"
    keywords = ("exponent=", "phase_exponent=") if name.endswith("PowGate") else ("", "")
    given = ", ".join(map("".join, zip(keywords, angles, strict=False)))
    gate, operands = f"{name}({given})" if angles else name, ", ".join(f"q[{n}]" for n in numbers)
    return f"import cirq\ndef f(q):\n    yield cirq.{gate}({operands})"


def matrix_of(text, style):
    exec(text, names := {})
    if style is Style.METHOD:
        names["f"](circuit := QuantumCircuit(3))
        return Operator(circuit).data
    if style is Style.CIRQ:
        return cirq.Circuit(names["f"](QUBITS)).unitary(qubits_that_should_be_present=QUBITS)
    return qml.matrix(lambda: (qml.Identity(0), names["f"]()), wire_order=range(4))()


def test_each_spelling_that_mutants_use_exists():
    targets = {name for row in GATE_ROWS.values() for name in row.confused_with}
    targets |= {row.without_control for row in GATE_ROWS.values()} - {None}
    spelled = [(style, GATE_ROWS[name].spelled(style)) for name, style in product(targets, Style)]
    assert [each for each in spelled if each[1] and not hasattr(HOMES[each[0]], each[1])] == []
    assert len(ROW_OF_SPELLING) > 150


@pytest.mark.parametrize("style", [Style.METHOD, Style.CIRQ, Style.PENNYLANE])
def test_no_mutant_of_one_call_is_the_same_operation(style):
    rows = [row for row in GATE_ROWS.values() if row.spelled(style)]
    for row in (row for row in rows if not row.name.startswith(("mc", "measure", "reset", "u2"))):
        original = matrix_of(text := call_of(row, style), style)
        mutants = [each for each in find_mutants(Module(text)) if each.operator != "index.shift"]
        assert len(mutants) >= 3, text
        for mutant in mutants:
            assert not np.allclose(matrix_of(mutated_text(text, mutant), style), original), mutant
