"""Random programs, which need no other package."""

from random import Random


def write_random_programs(folder, sizes):
    """Seeded random circuits, each with so many qubits and gates."""
    folder.mkdir()
    for number, (qubits, gates) in enumerate(sizes):
        random, lines = (
            Random(number),
            ['OPENQASM 2.0; include "qelib1.inc";', f"qreg q[{qubits}];"],
        )
        for _ in range(gates):
            a, b = random.sample(range(qubits), 2)
            turn = f"ry({random.uniform(0.3, 2.8):.3f}) q[{a}];"
            lines.append(random.choice([turn, turn, f"t q[{a}];", *[f"cx q[{a}], q[{b}];"] * 2]))
        (folder / f"random_{number}.qasm").write_text("\n".join(lines))
    return folder
