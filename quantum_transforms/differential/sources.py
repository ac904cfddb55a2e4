"""Generated programs as cases."""

from collections.abc import Sequence

from quantum_transforms.cases.case import Case
from quantum_transforms.cases.families import generate_programs
from quantum_transforms.cases.row import parse_row
from quantum_transforms.circuit.source import Source


def generated_cases(count: int, families: Sequence[str], seed: int) -> list[Case]:
    """Each has its name as its id, and its family as `meta.family` and as its partition."""
    cases = []
    for program in generate_programs(count, families, seed):
        labels = dict.fromkeys(("test.case_id", "circuit.path"), program.name)
        labels |= dict.fromkeys(("meta.family", "test.partition"), program.family)
        cases.append(Case((parse_row(labels | program.noise),), Source(program.name, program.qasm)))
    return cases
