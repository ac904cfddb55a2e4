"""How large an input may be. Each limit is checked before the memory is spent."""

from typing import NamedTuple

from quantum_transforms.errors import ProgramError

MAX_PROGRAM_BYTES = 16 * 2**20
MAX_MATRIX_BYTES = 64 * 2**20
MAX_ROWS = 100_000
MAX_SHOTS = 10_000_000
MAX_QUBITS = 4096
MAX_CLBITS = 16_384
DENSE_QUBITS, MAX_DENSE_QUBITS = 24, 30
"""A simulator holds the whole state of at most so many, by default and at all. One state of 30
qubits takes 16 GiB in double precision, and the kernels index it with 32 bits."""
MAX_NESTING = 100
MAX_ANGLE = 1e8


class Limits(NamedTuple):
    """The limits on one case that the user can move."""

    max_qubits: int = MAX_QUBITS
    max_gates: int = 200_000
    qubit_ceiling: int = MAX_QUBITS
    """How far `max_qubits` can be raised."""

    @property
    def dense_qubits(self) -> int:
        """A limit a little above the usual one asks for the memory. A far larger one does not."""
        is_raised = DENSE_QUBITS < self.max_qubits <= MAX_DENSE_QUBITS
        return self.max_qubits if is_raised else DENSE_QUBITS

    def dense(self) -> "Limits":
        """For work that only simulators of the whole state do."""
        return Limits(min(self.max_qubits, self.dense_qubits), self.max_gates, MAX_DENSE_QUBITS)

    def check_qubits(self, used: int, declared: int = 0) -> None:
        """Only the qubits that are `used` count."""
        if used > self.max_qubits:
            share = f"at least {used} of its {declared}" if used < declared else used
            advice = f", or raise --max_qubits (at most {self.qubit_ceiling})"
            raise ProgramError(
                f"it uses {share} qubits, and the limit is {self.max_qubits}. "
                f"Use fewer qubits{advice * (self.max_qubits < self.qubit_ceiling)}."
            )

    def check_gates(self, count: int) -> None:
        if count > self.max_gates:
            raise ProgramError(
                f"it has at least {count:,} gates once its definitions are inlined, and the limit "
                f"is {self.max_gates:,}. Use fewer gates, or raise --max_gates."
            )

    def check_operations(self, count: int) -> None:
        """Barriers and the like have no limit of their own, so they get a generous share."""
        self.check_gates((count - 10_000) // 10)

    def check_steps(self, count: int) -> None:
        """Statements and turns of loops take time, even where they make no gate."""
        if count > 4 * self.max_gates + 10_000:
            raise ProgramError(
                f"its loops and subroutines take at least {count:,} steps. Four steps count as a "
                f"gate, and the limit is {self.max_gates:,} gates. End the loop sooner, or raise "
                "--max_gates."
            )


def check_clbits(count: int) -> None:
    if count > MAX_CLBITS:
        raise ProgramError(
            f"it has {count} classical bits, and the limit is {MAX_CLBITS}. Declare fewer."
        )


def checked_angle(angle: float, gate: str) -> float:
    if not abs(angle) <= MAX_ANGLE:
        raise ProgramError(
            f"the gate {gate!r} has the angle {angle:g}, and past {MAX_ANGLE:g} "
            "rounding decides what a gate does. Take whole turns off it."
        )
    return angle


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise ProgramError(
            f"its definitions are nested more than {MAX_NESTING} deep, which is the limit. "
            "Inline some of them."
        )
