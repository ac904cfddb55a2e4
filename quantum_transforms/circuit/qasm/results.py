"""The results of a program's measurements, and the conditions that test them.

Each measurement gives a new *result*, which is kept in a *slot*: a classical bit of the circuit.
A bit of the outcome has a slot of its own, which each measurement into that bit overwrites. Any
other measurement gets a new slot.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import islice
from typing import NamedTuple

from quantum_transforms.circuit.model import NEVER, Clause, Condition
from quantum_transforms.circuit.qasm.decisions import Decisions, too_intricate
from quantum_transforms.circuit.qasm.measured import from_bits
from quantum_transforms.circuit.qasm.values import Value
from quantum_transforms.limits import check_clbits

_MOST_CLAUSES = 512


class OverwrittenError(Exception):
    """A result is needed after its slot has taken another. No slot may be used twice, then."""


class Test(NamedTuple):
    """A function of the results, and the same as a condition whose bits are results."""

    holds: int
    clauses: Condition


class Results:
    def __init__(self, decisions: Decisions, reuses_slots: bool) -> None:
        self.decisions, self.reuses_slots = decisions, reuses_slots
        self.slot_of: list[int] = []
        self.result_in: list[int] = []
        self.unwritten: set[int] = set()
        """The results that stand for the 0 in a slot before its first measurement."""

    def new_slot(self) -> int:
        check_clbits(len(self.result_in) + 1)
        self.result_in.append(len(self.slot_of))
        self.unwritten.add(len(self.slot_of))
        self.slot_of.append(len(self.result_in) - 1)
        return len(self.result_in) - 1

    def content(self, slot: int) -> int:
        """What the slot holds now, as a function."""
        return self.decisions.node(self.result_in[slot])

    def holds_already(self, slot: int, function: int) -> bool:
        is_blank = self.result_in[slot] in self.unwritten
        return function == self.content(slot) or (is_blank and function == 0)

    def write(self, slot: int) -> int:
        """Puts a new result into the slot, and returns it as a function."""
        self.result_in[slot] = len(self.slot_of)
        self.slot_of.append(slot)
        return self.content(slot)

    def settled(self, function: int) -> int:
        """The function with 0 for the bits that had not been measured when they were read."""
        return self.decisions.with_zeros(function, self.unwritten) if function > 1 else function

    def test_of(self, function: int) -> Test:
        """One clause where one setting makes it true, and else one against each false setting."""
        if function < 2:
            return Test(function, () if function else NEVER)
        true_settings = list(islice(self.decisions.cases(function, 1), 2))
        if len(true_settings) == 1:
            return Test(function, (_clause(true_settings[0], equal=True),))
        false_settings = list(islice(self.decisions.cases(function, 0), _MOST_CLAUSES + 1))
        if len(false_settings) > _MOST_CLAUSES:
            raise too_intricate()
        return Test(function, tuple(_clause(each, equal=False) for each in false_settings))

    def opposite(self, test: Test) -> Test:
        fails = self.decisions.negated(test.holds)
        if len(test.clauses) == 1:
            return Test(fails, (test.clauses[0]._replace(equal=not test.clauses[0].equal),))
        return self.test_of(fails)

    def on_slots(self, clauses: Condition) -> Condition:
        """A condition on results as one on their slots, which each clause lists in order."""
        placed = []
        for results, value, equal in clauses:
            slots = [self.slot_of[result] for result in results]
            if [self.result_in[slot] for slot in slots] != list(results):
                raise OverwrittenError
            order = sorted(range(len(slots)), key=slots.__getitem__)
            moved = sum((value >> old & 1) << new for new, old in enumerate(order))
            too_large = value >> len(slots) << len(slots)
            placed.append(Clause(tuple(sorted(slots)), moved | too_large, equal))
        return tuple(placed)


def _clause(setting: dict[int, int], equal: bool) -> Clause:
    value = sum(bit << place for place, bit in enumerate(setting.values()))
    return Clause(tuple(setting), value, equal)


class Guard:
    """The tests of measured bits that the current statement is under."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.branches: list[Test] = []
        """Those of the `if` and `switch` statements around it, the outermost first."""
        self.not_returned: list[Test] = []
        """That the subroutines in progress did not leave by an earlier `return`."""

    @contextmanager
    def entering(self, test: Test) -> Iterator[None]:
        self.branches.append(test)
        try:
            yield
        finally:
            self.branches.pop()

    def condition(self) -> Condition:
        if not (self.branches or self.not_returned):
            return ()
        tests = self.branches + self.not_returned
        return self.results.on_slots(tuple(clause for test in tests for clause in test.clauses))

    def all_of(self, tests: Sequence[Test]) -> int:
        return reduce(self.results.decisions.both, (test.holds for test in tests), 1)

    def simplified(self, value: Value) -> Value:
        """The value with each bit filled in that is certain where this statement runs."""
        if not value.is_measured:
            return value
        decisions = self.results.decisions
        runs = self.results.settled(self.all_of(self.branches + self.not_returned))
        bits = []
        for bit in map(self.results.settled, value.data):
            where_set = decisions.both(runs, bit)
            bits.append(0 if where_set == 0 else 1 if where_set == runs else bit)
        return from_bits(value.type, bits)
