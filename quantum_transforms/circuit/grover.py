"""A Grover search, and its textbook circuit."""

from typing import NamedTuple

from quantum_transforms.circuit.gates import controlled_x
from quantum_transforms.circuit.model import Barrier, Circuit, Gate, Operation


class Grover(NamedTuple):
    """A search for one marked state."""

    marked_state: str
    iterations: int
    barriers: bool = False

    def assemble(
        self, spread: list[Operation], oracle: list[Operation], diffuser: list[Operation]
    ) -> Circuit:
        """The whole search, from the three stages as some framework built them."""
        size = len(self.marked_state)
        barrier = [Barrier(tuple(range(size)))] if self.barriers else []
        return Circuit.build(
            size, 0, spread + [*barrier, *oracle, *barrier, *diffuser] * self.iterations
        )

    def textbook_circuit(self) -> Circuit:
        qubits = tuple(range(len(self.marked_state)))
        spread: list[Operation] = [Gate("h", (qubit,)) for qubit in qubits]

        def reflection(state: str) -> list[Operation]:
            flips = [Gate("x", (qubit,)) for qubit in qubits if state[qubit] == "0"]
            return [*flips, spread[-1], controlled_x(qubits), spread[-1], *flips]

        diffuser = [*spread, *reflection("0" * len(qubits)), *spread]
        return self.assemble(spread, reflection(self.marked_state), diffuser)
