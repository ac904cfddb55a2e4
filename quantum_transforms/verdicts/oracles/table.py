"""The oracles by name."""

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.stats.comparisons import Comparisons
from quantum_transforms.verdicts.oracles.distribution import DistributionOracle
from quantum_transforms.verdicts.oracles.exact import ExactOracle
from quantum_transforms.verdicts.oracles.expected import ExpectedOracle
from quantum_transforms.verdicts.oracles.protocol import Oracle
from quantum_transforms.verdicts.oracles.top import TopOracle

DEFAULT_ORACLE, EXPECTED = "distribution", "expected"
PYTEST = "pytest"
"""Stands for the oracle in a run whose mutants a project's own tests have judged."""

ORACLES: dict[str, Oracle] = {
    DEFAULT_ORACLE: DistributionOracle(),
    "top": TopOracle(),
    "exact": ExactOracle(),
    EXPECTED: ExpectedOracle(),
}


def killing_oracles(found: Comparisons) -> Array:
    """For each mutant, the oracles that kill it, as a mask of bits in the order of the table."""
    masks = np.zeros(len(found.flags), np.int64)
    for place, oracle in enumerate(ORACLES.values()):
        masks[oracle.kills(found)] |= 1 << place
    return masks


def mask_of(name: str) -> int:
    return 1 << list(ORACLES).index(name)


def oracle_names(mask: int) -> tuple[str, ...]:
    return tuple(name for place, name in enumerate(ORACLES) if mask >> place & 1)
