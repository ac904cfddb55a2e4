# wrong_result in qrisp 0.9.9, route imported: cu1.

import qrisp
from collections import Counter
from typing import Any


def load(text: str) -> Any:
    return qrisp.QuantumCircuit.from_qasm_str(text)


def solve(circuit: Any, places: list[int | None], measured: int) -> dict[str, float]:
    """Probabilities by outcome. Qrisp's keys have a character for each of the `measured` bits."""
    found = {key[::-1]: chance for key, chance in circuit.run(shots=None).items()}
    return arrange(found, places) if all(len(key) == measured for key in found) else found


def arrange(found: dict[str, float], places: list[int | None]) -> dict[str, float]:
    """Bit i of an outcome is the character at `places[i]`, or 0."""
    arranged: Any = Counter()
    for key, chance in found.items():
        arranged["".join("0" if place is None else key[place] for place in places)] += float(chance)
    return dict(arranged)


def run(shots, seed):
    text = (
        'OPENQASM 2.0;\n'
        'include "qelib1.inc";\n'
        'qreg q[2];\n'
        'creg c[1];\n'
        'h q[0];\n'
        'cu1(3.141592653589793) q[0],q[1];\n'
        'h q[0];\n'
        'measure q[0] -> c[0];\n'
    )
    return solve(load(text), [0], 1)


found = run(shots=1, seed=1)
chance = found.get('0', 0) / sum(found.values())
print("\nThe first classical bit is leftmost. Outcomes:", dict(list(found.items())[:16]))
print("The probability of 0 should be 1, and is", chance)
if abs(chance - 1.0) > 0.25:
    raise SystemExit("WRONG RESULT")
