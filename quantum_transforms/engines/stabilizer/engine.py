"""The stabilizer engine. One pass of a tableau over the circuit serves all its mutants."""

from functools import cached_property
from math import ldexp

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.cost import Cost
from quantum_transforms.engines.stabilizer.cells import MOST_CELLS, MOST_EDITED_WIRES
from quantum_transforms.engines.stabilizer.distribution import CellDistribution
from quantum_transforms.engines.stabilizer.mutants import (
    FreeBitsTest,
    Mutants,
    cells_of_mutant,
    compare_unlisted,
    list_mutants,
)
from quantum_transforms.engines.stabilizer.support import effects_of, support_of
from quantum_transforms.engines.stabilizer.tableau import InverseTableau, Paulis
from quantum_transforms.engines.wide.engine import WideEngine, check_shots
from quantum_transforms.engines.wide.local import NO_WIRE, edited_wires
from quantum_transforms.engines.wide.lowered import StaticCircuit
from quantum_transforms.engines.wide.steps import StepEdits, StepList
from quantum_transforms.kernels.words import count_words, from_words, transposed
from quantum_transforms.stats.comparison_kernel import mutant_seeds
from quantum_transforms.stats.comparisons import Comparisons
from quantum_transforms.stats.event_test import event_test, passing_counts
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.stats.listed_control import ListedControl, Listings
from quantum_transforms.stats.outcomes import NUM_SHOWN, UNWRITTEN, Outcomes
from quantum_transforms.verdicts.observation import Observation

# With more outcomes than this, the test of listed outcomes pools them and goes by events too.
_MOST_LISTED_PER_SHOT = 4
_MOST_FREE_BITS_ALWAYS_LISTED, _MOST_FREE_BITS_LISTED = 10, 15


def _run(static: StaticCircuit) -> tuple[InverseTableau, CellDistribution]:
    tableau, places = InverseTableau(static), static.outcomes.places
    tableau.go_to(static.num_steps)
    # A line has a bit for each wire that is read, in the order of the outcome.
    place_of = {w: n for n, w in enumerate(dict.fromkeys(places[places != UNWRITTEN].tolist()))}
    support = support_of(Paulis.of([tableau.of_z(wire) for wire in place_of], tableau.words))
    outcomes = Outcomes.of([place_of.get(wire) for wire in places.tolist()], len(place_of))
    return tableau, CellDistribution.uniform(support, outcomes)


class StabilizerEngine(WideEngine):
    name = "stabilizer"

    @classmethod
    def simulate_static(cls, static: StaticCircuit) -> CellDistribution:
        return _run(static)[1]

    def _simulate_control(self) -> CellDistribution:
        self._tableau, self._uniform = _run(self.static)
        if self._listed is None:
            check_shots(self.tested.options.shots, self._uniform.outcomes.size)
        return self._uniform

    @cached_property
    def _listed(self) -> Histogram | None:
        """The control, if its mutants are compared outcome by outcome."""
        options, num_free = self.tested.options, self._uniform.num_free
        by_shots = (_MOST_LISTED_PER_SHOT * options.shots).bit_length() - 1
        most = max(_MOST_FREE_BITS_ALWAYS_LISTED, min(by_shots, _MOST_FREE_BITS_LISTED))
        is_due = num_free <= most or options.expected is not None
        return self._uniform.listed() if is_due else None

    def cost(self) -> Cost:
        words, shots = self._tableau.words, self.tested.options.shots
        if self._listed:
            comparing = 5e-8 * len(self._listed.codes)
        else:
            comparing = shots * (2e-8 + 1e-8 * count_words(self._uniform.num_free))
        to_start = 3e-3 + self.static.num_steps * (1e-5 + 2e-8 * words)
        return Cost(to_start, self.tested.cost_of_a_verdict + 3e-6 + 1e-7 * words + comparing)

    def _compare_edits(self, keys: Array, edits: StepEdits, pool: StepList) -> Observation:
        seen = Observation.blank(len(keys), self.tested.circuit.width)
        wires = edited_wires(self.static.steps, pool, edits, MOST_EDITED_WIRES)
        taken = np.flatnonzero(wires[:, -1] == NO_WIRE)
        if len(taken):
            compare = self._compare_listed if self._listed else self._compare_unlisted
            found = compare(self._mutants(edits.take(taken), pool), keys[taken])
            seen.put(taken, Observation.spelled(*found, self._uniform.outcomes.places, self.name))
        return seen

    def _simulate_edit(self, edit: StepEdits, pool: StepList) -> CellDistribution:
        return self._uniform._replace(cells=cells_of_mutant(self._mutants(edit, pool), 0))

    def _mutants(self, edits: StepEdits, pool: StepList) -> Mutants:
        """Has the tableau carry X and Z back from each wire that is edited at each step."""
        steps, tableau, size = self.static.steps, self._tableau, self.static.num_wires
        wires = edited_wires(steps, pool, edits, MOST_EDITED_WIRES)
        is_wire = wires != NO_WIRE
        spots, numbers = np.unique(
            (edits.start[:, None] * size + wires)[is_wire], return_inverse=True
        )
        strings: list[object] = []
        for step, wire in zip(*(each.tolist() for each in np.divmod(spots, size)), strict=True):
            tableau.go_to(step)
            strings += (tableau.of_x(wire), tableau.of_z(wire))
        factors = np.zeros((*wires.shape, 2), np.int64)
        factors[is_wire] = 2 * numbers[:, None] + (0, 1)
        effects = effects_of(self._uniform.support, Paulis.of(strings, tableau.words))
        return Mutants(steps, pool, edits, wires, effects, factors.reshape(len(wires), -1))

    @cached_property
    def _listed_control(self) -> ListedControl:
        assert self._listed is not None
        return ListedControl(self._listed, self._uniform.outcomes, self.tested.options)

    def _compare_listed(self, mutants: Mutants, keys: Array) -> tuple[Comparisons, Array]:
        outcomes, size = self._uniform.outcomes, MOST_CELLS << max(self._uniform.num_free, 8)
        lines, weights = outcomes.blank_lines(size), np.empty(size)
        comparisons, shown = (
            Comparisons.empty(len(keys)),
            outcomes.blank_lines(len(keys), NUM_SHOWN),
        )
        done = 0
        while done < len(keys):
            listings = Listings(lines, weights, np.zeros(len(keys) - done + 1, np.int64))
            count = list_mutants(self._uniform.support, mutants, done, listings)
            batch, listings = (
                slice(done, done + count),
                listings._replace(bounds=listings.bounds[: count + 1]),
            )
            found, shown[batch] = self._listed_control.compare(listings, keys[batch])
            comparisons.put(batch, found)
            done += count
        return comparisons, shown

    def _compare_unlisted(self, mutants: Mutants, keys: Array) -> tuple[Comparisons, Array]:
        options, support = self.tested.options, self._uniform.support
        comparisons = Comparisons.empty(len(keys))
        shown = self._uniform.outcomes.blank_lines(len(keys), NUM_SHOWN)
        seeds = mutant_seeds(np.uint64(options.seed), keys)
        compare_unlisted(support, mutants, self._test, options.shots, seeds, comparisons, shown)
        return comparisons.close(), shown

    @cached_property
    def _test(self) -> FreeBitsTest:
        """Equal sums of free bits are tested once, and so each event has the chance ½."""
        options, num_free = self.tested.options, self._uniform.num_free
        sums = transposed(self._uniform.support.generators)
        distinct = sums[np.sort(np.unique(sums, axis=0, return_index=True)[1])]
        terms = [np.flatnonzero(from_words(line)) for line in distinct if line.any()]
        events = event_test(terms, 0.5, options.shots, options.alpha)
        fingerprints = np.random.default_rng(0).integers(2**63, size=(num_free, 1))
        of_bits = np.array([*(np.bitwise_xor.reduce(fingerprints[each, 0]) for each in terms), 0])
        tested = np.sort(of_bits[events.pairs[:, 0]] ^ of_bits[events.pairs[:, 1]])
        # A shot repeats with at most the chance of as many outcomes as came before it.
        repeating = np.array([min(1.0, ldexp(options.shots / 2, -num_free))])
        most_repeats = passing_counts(repeating, repeating, options.shots, events.limit)[1][0]
        return FreeBitsTest(events, int(most_repeats), fingerprints, tested)
