"""The sources of gate mutants, in the order in which they are asked."""

from quantum_transforms.cases.case import Case
from quantum_transforms.mutation.gate_mutants import GateMutants
from quantum_transforms.mutation.protocol import MutantSource
from quantum_transforms.mutation.ready_made import ReadyMutants

SOURCES: list[type[MutantSource]] = [
    ReadyMutants,
    GateMutants,
]


def source_for(case: Case) -> type[MutantSource]:
    return next(source for source in SOURCES if source.applies_to(case))
