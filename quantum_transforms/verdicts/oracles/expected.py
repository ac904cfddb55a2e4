"""Kills a mutant that fails the user's own `test.expected`."""

from quantum_transforms.cases.row import Row
from quantum_transforms.stats.comparisons import FAILS_ASSERTION
from quantum_transforms.verdicts.oracles.protocol import ShotsOracle


class ExpectedOracle(ShotsOracle):
    measures = "your own test.expected assertions"
    killed = "it fails test.expected"
    spared = "no test.expected fails on it"
    checks = FAILS_ASSERTION
    needs_expected = True

    def uses_shots(self, row: Row) -> bool:
        """An expected outcome is held against the exact distribution, and not against shots."""
        return isinstance(row.expected, dict)
