"""Kills a mutant whose shots could not have come from its control's distribution."""

from quantum_transforms.stats.comparisons import FAILS_ON_SHOTS
from quantum_transforms.verdicts.oracles.protocol import ShotsOracle


class DistributionOracle(ShotsOracle):
    measures = "what a test of the whole distribution would catch, not your tests"
    killed = "its shots do not fit the {reference}'s distribution"
    spared = "its shots fit the {reference}'s distribution"
    checks = FAILS_ON_SHOTS
