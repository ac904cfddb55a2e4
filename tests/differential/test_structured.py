"""Each framework builds a structured program with the meaning that another simulator gives it."""

from random import Random

import numpy as np
import pytest

from quantum_transforms.branches.compilers.protocol import Attempt, Ending, Stage, Trial
from quantum_transforms.branches.registry import load_tester
from quantum_transforms.cases.families.native import Theme
from quantum_transforms.circuit.gates import GATES, arity, num_params
from quantum_transforms.circuit.model import Clause, Gate, Measure
from quantum_transforms.circuit.qasm.structured_writer import write_structured
from quantum_transforms.circuit.restructuring import structured
from quantum_transforms.circuit.structured import Block, BlockKind, Call, StructuredProgram
from tests.support import reference
from tests.support.circuits import parse, read

FRAMEWORKS = ["qiskit", "cirq", "qrisp", "pytket", "pennylane"]
HEAD = 'OPENQASM 3.0; include "stdgates.inc"; qubit[3] q; bit[2] c; '
NOTHING = (Stage("nothing", "Compiled(circuit)"),)


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_every_gate_of_the_table_has_its_matrix_and_phase(name):
    for gate in filter(arity, GATES):
        qubits, angles = tuple(range(arity(gate))), (0.7, -1.9, 2.3, 0.4)[: num_params(gate)]
        program = StructuredProgram(len(qubits), 0, (Call(gate, qubits, angles),))
        expected = reference.operator_of(Gate(gate, qubits, angles)).reverse_qargs().data
        assert np.allclose(load_tester(name).matrix(program), expected, atol=1e-6), gate


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_drawn_programs_do_what_their_openqasm_says(name):
    tester, compared = load_tester(name), 0
    library = tester.catalogue().library
    blocks = tuple(kind for kind in library.blocks if kind is not BlockKind.WHILE)
    of_table = tuple(gate for gate in library.gates if not gate.template and len(gate.qubits) < 4)
    for seed in range(40):
        drawn = Theme(Random(seed), library._replace(gates=of_table, blocks=blocks)).program()
        program = drawn.measured().without_unused_bits()
        trial = Trial(program, "nothing", NOTHING)
        has_roots = any(call.power % 1 for call in program.calls)
        if has_roots or tester.attempt(trial).ending is Ending.ABSTAINED:
            continue
        found, _ = tester.outcomes(trial, Attempt(Ending.RIGHT))
        expected = reference.distribution(parse(text := write_structured(program)))
        assert reference.distance(found, expected) < 1e-5, text
        compared += 1
    assert compared >= 25


def test_modifiers_and_blocks_come_back_from_the_text():
    text = "negctrl @ inv @ rx(0.5) q[2], q[0]; c[1] = measure q[0];"
    text += "if (c[1]) { x q[1]; ctrl @ negctrl @ pow(2) @ s q[0], q[1], q[2]; } else { h q[1]; }"
    then = (Call("x", (1,)), Call("s", (0, 1, 2), (), (1, 0), 2))
    assert structured(read(HEAD + text)).statements == (
        Call("rx", (2, 0), (0.5,), (0,), -1),
        Measure(0, 1),
        Block(BlockKind.IF, then, Clause((1,), 1), (Call("h", (1,)),)),
    )


def test_gates_that_only_look_like_an_open_control_stay_as_written():
    text = "negctrl @ x q[0], q[1];\nx q[0];\ncx q[0], q[1];\nx q[0];"
    assert [call.controls for call in structured(read(HEAD + text)).calls] == [(0,), (), (), ()]
