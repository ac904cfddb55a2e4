"""Our side of the comparisons with other simulators."""

from collections import Counter

import numpy as np

from benchmarks.circuits import gate_mutants
from benchmarks.peers import SHOTS
from benchmarks.timing import seconds
from quantum_transforms.circuit import gates
from quantum_transforms.engines.protocol import RowCircuit
from quantum_transforms.engines.selection import ChosenEngine
from quantum_transforms.engines.statevector import steps, sweep_engine
from quantum_transforms.engines.wide import lowered
from quantum_transforms.mutation import gate_operators
from quantum_transforms.mutation.gate_operators import DEFAULT_OPERATORS
from quantum_transforms.stats.comparisons import FAILS_ON_SHOTS, ComparisonOptions

_CACHES = (
    steps._gate_steps,
    gates.controlled_parts,
    sweep_engine._sweep_of,
    lowered.lowered,
    gate_operators._catalogue_on,
    gate_operators._replacements,
    gate_operators._added_gates,
)
_SLOW = 1e-4


def time_for_each_mutant(circuit, most_slow_sites=None):
    """All of it: making the mutants, choosing the engine, simulating, sampling and every oracle.

    Also names the engine that took most of them. A slow one gets only an even sample of the sites.
    """
    options = ComparisonOptions(SHOTS, alpha=0.001, seed=1, deciding_checks=FAILS_ON_SHOTS)
    tested, engines = RowCircuit(circuit, options), []
    engine, count = ChosenEngine(tested, "auto").first, len(gate_mutants(circuit).sites.listed)
    engine.warm_up()
    sites = range(count)
    if most_slow_sites and engine.cost().seconds_per_mutant - tested.cost_of_a_verdict > _SLOW:
        sites = np.unique(np.linspace(0, count - 1, most_slow_sites).astype(int)).tolist()

    def run():
        # A real run meets each circuit for the first time.
        for cached in _CACHES:
            cached.cache_clear()
        edits = gate_mutants(circuit).at_sites(DEFAULT_OPERATORS, sites)
        engines[:] = [ChosenEngine(tested, "auto").compare(edits).engines]

    took = seconds(run)
    assert all(engines[0])
    return took / len(engines[0]), Counter(engines[0].tolist()).most_common(1)[0][0].decode()
