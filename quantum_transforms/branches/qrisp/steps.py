"""Steps of Qrisp's routes.

They import nothing of ours, since they are copied into the scripts that show a fault.
"""

from collections import Counter
from typing import Any

import qrisp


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
