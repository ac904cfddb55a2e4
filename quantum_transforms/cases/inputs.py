"""The gates that put a program's input qubits into the state that a row asks for."""

from collections.abc import Sequence

from quantum_transforms.circuit.model import Circuit, Gate

_GATES_OF_LETTER = {
    "0": (),
    "1": ("x",),
    "+": ("h",),
    "-": ("x", "h"),
    "r": ("h", "s"),
    "l": ("h", "sdg"),
}


def preparation(qubits: Sequence[int] | None, letters: str | None) -> tuple[Gate, ...]:
    """These gates are never mutated, and take no noise."""
    if not qubits or not letters:
        return ()
    pairs = zip(qubits, letters, strict=True)
    return tuple(
        Gate(name, (qubit,)) for qubit, letter in pairs for name in _GATES_OF_LETTER[letter]
    )


def prepared(circuit: Circuit, gates: tuple[Gate, ...]) -> Circuit:
    return circuit.with_operations(gates + circuit.operations) if gates else circuit
