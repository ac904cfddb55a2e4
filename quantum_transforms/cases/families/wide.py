"""Programs that are too wide for a simulator of the whole state, with answers from mathematics."""

from random import Random

from quantum_transforms.cases.families.drafts import (
    Draft,
    drafted,
    flips,
    inverse,
    random_bits,
    random_gates,
)
from quantum_transforms.circuit.gates import on

# Sizes just past the bits of a machine's words, where an index overflows.
_SIZES = (33, 65, 40, 127)


def wide(random: Random, number: int) -> Draft:
    """In turn a cat state, reversible logic, and a Clifford circuit that is then undone."""
    size, kind = _SIZES[number % len(_SIZES)], number % 3
    start = random_bits(random, size)
    if kind == 0:
        ladder = [on("cx", qubit - 1, qubit) for qubit in range(1, size)]
        other = "".join("10"[int(bit)] for bit in start)
        return drafted(size, [on("h", 0), *ladder, *flips(start)], {start: 0.5, other: 0.5})
    # No qubit is idle, since the outcome of a wide program leaves those out.
    everyone = [on("id", qubit) for qubit in range(size)]
    if kind == 1:
        gates, bits = random_gates(random, size, size, ("x", "cx", "ccx")), list(map(int, start))
        for *controls, target in (gate.qubits for gate in gates):
            bits[target] ^= all(bits[qubit] for qubit in controls)
        return drafted(size, [*everyone, *flips(start), *gates], {"".join(map(str, bits)): 1})
    half = random_gates(random, size, size, ("h", "s", "cx", "cz", "swap"))
    return drafted(size, [*everyone, *flips(start), *half, *inverse(half)], {start: 1})
