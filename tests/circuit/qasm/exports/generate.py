"""Writes `programs.json`: seeded circuits as PennyLane, pytket and Braket export them.

Each has the distribution that the tool's own simulator gives, the first classical bit leftmost.
The tests read that file, so that they need none of these tools. To write it again:

    pip install pennylane pytket amazon-braket-sdk
    python tests/circuit/qasm/exports/generate.py
"""

import inspect
import json
from importlib.metadata import version
from pathlib import Path
from random import Random

import numpy as np
import pennylane as qml
import pytket
from braket import circuits as braket
from braket.circuits.serialization import IRType
from pytket.circuit import OpType
from pytket.qasm import circuit_to_qasm_str

SIZE = 4


def angles(random, count):
    return [round(random.uniform(-7, 7), 3) for _ in range(count)]


def by_outcome(probabilities):
    pairs = enumerate(np.asarray(probabilities).tolist())
    return {format(index, f"0{SIZE}b"): round(p, 12) for index, p in pairs if p > 1e-13}


def in_groups(items, size=6):
    return [items[start : start + size] for start in range(0, len(items), size)]


def pennylane_programs(random):
    names = """Hadamard PauliX PauliY PauliZ S T SX RX RY RZ PhaseShift Rot U1 U2 U3 CNOT CZ CY CH
    SWAP ISWAP ECR SISWAP CRX CRY CRZ CRot ControlledPhaseShift IsingXX IsingYY IsingZZ IsingXY
    Toffoli CSWAP CCZ SingleExcitation DoubleExcitation"""
    for number, group in enumerate(in_groups([getattr(qml, name) for name in names.split()])):
        turns = [angles(random, 2) for _ in range(2 * SIZE)]
        calls = [
            (gate, angles(random, gate.num_params), random.sample(range(SIZE), gate.num_wires))
            for gate in group
        ]

        @qml.qnode(qml.device("default.qubit", wires=range(SIZE + 1)), mcm_method="tree-traversal")
        def circuit(turns=turns, calls=calls, measures=number % 2):
            for wire in range(SIZE):
                qml.U3(*turns[wire], 0, wire)
            qml.GlobalPhase(0.3)
            qml.Identity([0, 1])
            for gate, parameters, wires in calls:
                gate(*parameters, wires=wires)
            if measures:
                qml.cond(qml.measure(0), qml.RY)(1.1, 1)
            for wire in range(SIZE):
                qml.U3(turns[SIZE + wire][0], 0, turns[SIZE + wire][1], wire)
            return qml.probs(range(SIZE))

        text = qml.to_openqasm(circuit, wires=qml.wires.Wires(range(SIZE)))()
        yield text, by_outcome(circuit())


def pytket_programs(random, header):
    shapes = {
        (1, 0): "X Y Z H S Sdg T Tdg V Vdg SX SXdg noop",
        (1, 1): "Rx Ry Rz U1",
        (1, 2): "U2" + " PhasedX" * (header == "hqslib1"),
        (1, 3): "U3 TK1",
        (2, 0): "CX CY CZ CH CV CVdg CSX CSXdg CS CSdg ECR SWAP ZZMax ISWAPMax",
        (2, 1): "CRx CRy CRz CU1 ISWAP XXPhase YYPhase ZZPhase ESWAP",
        (2, 2): "FSim",
        (2, 3): "CU3 TK2",
        (3, 0): "CCX CSWAP BRIDGE",
        (3, 1): "XXPhase3",
        (4, 0): "CnX",
    }
    gates = [(name, *shape) for shape, names in shapes.items() for name in names.split()]
    for group in in_groups(gates):
        circuit = pytket.Circuit(SIZE)
        for qubit in range(SIZE):
            circuit.U3(*angles(random, 3), qubit)
        for name, width, count in group:
            qubits = random.sample(range(SIZE), width)
            circuit.add_gate(getattr(OpType, name), angles(random, count), qubits)
        for qubit in range(SIZE):
            circuit.U3(*angles(random, 3), qubit)
        distribution = by_outcome(np.abs(circuit.get_statevector()) ** 2)
        yield circuit_to_qasm_str(circuit.measure_all(), header), distribution


def braket_programs(random):
    kinds = [kind for kind in vars(braket.Gate).values() if inspect.isclass(kind)]
    kinds = [kind for kind in kinds if kind.__name__ not in ("Unitary", "PulseGate", "GPhase")]
    for modifiers in (False, True):
        for group in in_groups(sorted(kinds, key=lambda kind: kind.__name__)):
            circuit = braket.Circuit()
            for qubit in range(SIZE):
                circuit.u(qubit, *angles(random, 3))
            for kind in group:
                gate = kind(*angles(random, len(inspect.signature(kind).parameters)))
                control, *targets = random.sample(range(SIZE), gate.qubit_count + 1)
                options = {
                    "control": [control],
                    "control_state": [random.randrange(2)],
                    "power": random.choice((1, -1, 2, 0.5, -0.3)),
                }
                circuit.add(braket.Instruction(gate, targets, **options if modifiers else {}))
            for qubit in range(SIZE):
                circuit.u(qubit, *angles(random, 3))
            text = circuit.to_ir(IRType.OPENQASM).source
            yield text, by_outcome(np.abs(circuit.to_unitary()[:, 0]) ** 2)


if __name__ == "__main__":
    random = Random(1)
    made = {
        "pennylane": pennylane_programs(random),
        "pytket": [*pytket_programs(random, "qelib1"), *pytket_programs(random, "hqslib1")],
        "amazon-braket-sdk": braket_programs(random),
    }
    programs = [
        {"tool": f"{tool} {version(tool)}", "qasm": text, "distribution": distribution}
        for tool, pairs in made.items()
        for text, distribution in pairs
    ]
    lines = ",\n".join(map(json.dumps, programs))
    Path(__file__).with_name("programs.json").write_text(f"[\n{lines}\n]\n")
