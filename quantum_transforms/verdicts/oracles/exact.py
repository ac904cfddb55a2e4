"""Kills a mutant whose distribution differs at all, as unlimited shots would."""

from quantum_transforms.stats.comparisons import DIFFERS
from quantum_transforms.verdicts.oracles.protocol import Oracle


class ExactOracle(Oracle):
    measures = "what unlimited shots would catch, not your tests"
    killed = "its distribution differs from the {reference}'s"
    spared = "its distribution is the {reference}'s"
    checks = DIFFERS
