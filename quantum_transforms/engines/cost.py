"""What scoring takes, in seconds of one core. These are rough guesses from a circuit alone.

They choose the engine and cut the slices, and so must not depend on the machine.
"""

from typing import NamedTuple

MUTANTS_PER_RUN = 3
"""How many the sweep gets, on average, from one run of the rest of a circuit."""


class Cost(NamedTuple):
    seconds_to_start: float
    seconds_per_mutant: float
    sharing: float = 1
    """How many times as much a mutant costs in a sample, without the others of its site."""
    seconds_before: float = 0
    """Of the branches' runs of the control, and of the audit."""


def cost_of_a_verdict(shots: int, width: int) -> float:
    """Of a mutant's shots and its record, on any engine."""
    return 2e-5 + 4e-9 * shots + 1e-7 * width
