"""The engine of matrix product states. Each mutant starts from the state at its edit."""

from collections.abc import Iterator
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from quantum_transforms.arrays import Array
from quantum_transforms.engines.cost import Cost
from quantum_transforms.engines.mps.chain import UNREAD, chain_of
from quantum_transforms.engines.mps.dense import DenseControl
from quantum_transforms.engines.mps.distribution import ChainDistribution
from quantum_transforms.engines.mps.order import candidate_orders
from quantum_transforms.engines.mps.reading import Heaviest
from quantum_transforms.engines.mps.running import (
    UNCHANGED,
    Budget,
    is_within,
    run_mutant,
    run_steps,
)
from quantum_transforms.engines.mps.state import BOND, WORK, State, zero_state
from quantum_transforms.engines.mps.unlisted import UnlistedControl
from quantum_transforms.engines.protocol import CannotSimulateError
from quantum_transforms.engines.wide.engine import WideEngine, check_shots
from quantum_transforms.engines.wide.lowered import StaticCircuit
from quantum_transforms.engines.wide.steps import StepEdits, StepList
from quantum_transforms.stats.comparison_kernel import mutant_seeds
from quantum_transforms.stats.comparisons import Comparisons, is_sampled_for_powers
from quantum_transforms.stats.listed_control import ListedControl, Listings
from quantum_transforms.stats.outcomes import NUM_SHOWN, UNWRITTEN, Outcomes
from quantum_transforms.verdicts.observation import Observation

_OF_A_CONTROL, _OF_A_MUTANT = Budget(bond=128, work=4e9), Budget(bond=512, work=1e11)
_MOST_MIXED_BOND = 128
_SECONDS_PER_PRODUCT = 5e-10
_MOST_LISTED, _MOST_ALWAYS_LISTED, _ROOM_FOR_MUTANTS = 4096, 64, 4


class Run(NamedTuple):
    distribution: ChainDistribution
    order: Array
    """The wire at each site."""
    bond: int
    work: float


def run_mps(static: StaticCircuit, most_work: float = _OF_A_CONTROL.work) -> Run:
    """In the best order that it finds. Raises `CannotSimulateError` if none is good enough."""
    best, budget = None, _OF_A_CONTROL._replace(work=min(most_work, _OF_A_CONTROL.work))
    for order in candidate_orders(static):
        state = zero_state(static.num_wires)
        if run_steps(state, static.steps.moved(np.argsort(order)), 0, static.num_steps, budget):
            # Its mutants may need gates that the control can skip, so a longer span must pay.
            best, budget = (order, state), budget._replace(work=0.7 * float(state.status[WORK]))
    if best is None:
        raise CannotSimulateError("it is too entangled for a matrix product state")
    order, state = best
    is_read, places = static.outcomes.is_read[order], static.outcomes.places
    bit_of_site = np.where(is_read, np.cumsum(is_read) - 1, UNREAD)
    bits = np.where(places == UNWRITTEN, UNWRITTEN, bit_of_site[np.argsort(order)[places]])
    final = ChainDistribution(chain_of(state, bit_of_site), Outcomes(bits, int(is_read.sum())))
    return Run(final, order, int(state.status[BOND]), float(state.status[WORK]))


class MpsEngine(WideEngine):
    name = "mps"

    @classmethod
    def simulate_static(cls, static: StaticCircuit) -> ChainDistribution:
        return run_mps(static).distribution

    def _simulate_control(self) -> ChainDistribution:
        self._run = run_mps(self.static, self.tested.seconds_to_beat / _SECONDS_PER_PRODUCT)
        self._final = self._run.distribution
        if not self._final.is_dense:
            # Speed alone is no reason to give up the distances that a dense engine would find.
            if self.tested.seconds_to_beat < inf and not (self.tested.is_wide or self._listed):
                raise CannotSimulateError("it would leave distances unknown")
            check_shots(self.tested.options.shots, self._final.outcomes.size)
        return self._final

    def cost(self) -> Cost:
        chain, size = self._final.chain, self._final.outcomes.size
        # A mutant's bonds are often larger than its control's.
        bonds = 1.3 * chain.bonds
        per_row = float((bonds ** (3 if chain.is_mixed else 2)).sum()) * (2 + 2 * chain.is_mixed)
        if self._final.is_dense:
            inner = float(bonds.max()) ** (2 if chain.is_mixed else 1)
            reading = 2**size * (3e-9 + 1e-10 * inner) + 1e-8 * per_row
        else:
            reading = self.tested.options.shots * (6e-9 * len(bonds) + 4e-10 * per_row)
        each = 2e-4 + _SECONDS_PER_PRODUCT * self._run.work + reading
        return Cost(3e-3 + 10 * each, self.tested.cost_of_a_verdict + each)

    def _mutants(
        self, edits: StepEdits, pool: StepList
    ) -> Iterator[tuple[ChainDistribution | None, float]]:
        """Each with how far its edit moves the state. None is for one that is too entangled."""
        sites = np.argsort(self._run.order)
        steps, pool = self.static.steps.moved(sites), pool.moved(sites)
        walker, walked = zero_state(self.static.num_wires), 0
        for index, (start, resume, first, last) in enumerate(np.column_stack(edits).tolist()):
            if start == resume and first == last:
                yield self._final, 0
                continue
            if walked < start:
                run_steps(walker, steps, walked, start, _OF_A_MUTANT)
                walked = start
            state, moved = run_mutant(walker, steps, pool, edits, index, _OF_A_MUTANT)
            yield (self._read(state) if moved > UNCHANGED else self._final), moved

    def _read(self, state: State) -> ChainDistribution | None:
        if not is_within(state, _OF_A_MUTANT):
            return None
        chain = chain_of(state, self._final.chain.bit_of_site)
        is_too_large = chain.is_mixed and chain.bonds.max() > _MOST_MIXED_BOND
        return None if is_too_large else ChainDistribution(chain, self._final.outcomes)

    def _simulate_edit(self, edit: StepEdits, pool: StepList) -> ChainDistribution:
        mutant, _ = next(self._mutants(edit, pool))
        assert mutant is not None
        return mutant

    def _compare_edits(self, keys: Array, edits: StepEdits, pool: StepList) -> Observation:
        outcomes, is_taken = self._final.outcomes, np.ones(len(keys), bool)
        comparisons, shown = (
            Comparisons.empty(len(keys)),
            outcomes.blank_lines(len(keys), NUM_SHOWN),
        )
        for index, (mutant, moved) in enumerate(self._mutants(edits, pool)):
            row = slice(index, index + 1)
            if mutant is None:
                is_taken[index], comparisons.distances[index] = False, np.nan
                continue
            is_same = mutant is self._final
            found, shown[row] = (
                self._unchanged if is_same else self._compare(mutant, moved, keys[row])
            )
            comparisons.put(row, found)
        seen = Observation.spelled(comparisons, shown, outcomes.places, self.name)
        seen.engines[~is_taken] = b""
        return seen

    @cached_property
    def _unchanged(self) -> tuple[Comparisons, Array]:
        """No verdict rests on the shots of a mutant that is the same, so all such share theirs."""
        found, shown = self._compare(self._final, 0, np.zeros(1, np.int64))
        found.distances[0] = 0
        return found, shown

    def _compare(
        self, mutant: ChainDistribution, moved: float, key: Array
    ) -> tuple[Comparisons, Array]:
        options = self.tested.options
        seed = int(mutant_seeds(np.uint64(options.seed), key)[0])
        needs_powers = options.exhaustive or bool(is_sampled_for_powers(key)[0])
        if mutant.is_dense:
            return self._dense_control.compare(mutant, seed, needs_powers)
        if self._listed:
            most = _ROOM_FOR_MUTANTS * max(len(self._listed.weights), _MOST_ALWAYS_LISTED)
            if listed := mutant.all_outcomes(most):
                listings = Listings(
                    listed.lines, listed.weights, np.array([0, len(listed.weights)])
                )
                return self._listed_control.compare(listings, key)
        return self._unlisted_control.compare(mutant, moved, seed, needs_powers)

    @cached_property
    def _dense_control(self) -> DenseControl:
        return DenseControl(self._final, self.tested.options)

    @cached_property
    def _listed(self) -> Heaviest | None:
        return self._final.all_outcomes(_MOST_LISTED)

    @cached_property
    def _listed_control(self) -> ListedControl:
        assert self._listed is not None
        control = self._final.outcomes.histogram(self._listed.lines, self._listed.weights)
        return ListedControl(control, self._final.outcomes, self.tested.options)

    @cached_property
    def _unlisted_control(self) -> UnlistedControl:
        return UnlistedControl(self._final, self._listed, self.tested.options)
