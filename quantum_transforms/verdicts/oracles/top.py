"""Kills a mutant that has another most likely outcome than its control."""

from quantum_transforms.stats.comparisons import OTHER_TOP
from quantum_transforms.verdicts.oracles.protocol import Oracle


class TopOracle(Oracle):
    measures = "what a test of the most likely outcome would catch, not your tests"
    killed = "none of its most likely outcomes is among the {reference}'s"
    spared = "it shares a most likely outcome with the {reference}"
    checks = OTHER_TOP
