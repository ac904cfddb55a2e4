"""Boolean functions of measurement results, as reduced ordered decision diagrams (Bryant 1986).

A function is a number: 0 and 1 are the constants, and any other names a node. Equal functions have
equal numbers, so a bit that is known before the run is plain 0 or 1 however it was computed.
"""

from collections.abc import Container, Iterator
from typing import NamedTuple

from quantum_transforms.errors import ProgramError

NO_RESULT = -1

_MOST_STEPS = 1_000_000


class Node(NamedTuple):
    """The function that is `if_zero` or `if_one`, by one result. Later results are tested first."""

    result: int
    if_zero: int
    if_one: int


class Decisions:
    """The functions of one program."""

    def __init__(self) -> None:
        self._nodes = [Node(NO_RESULT, 0, 0), Node(NO_RESULT, 1, 1)]
        self._number_of: dict[Node, int] = {}
        self._chosen: dict[tuple[int, int, int], int] = {}

    def node(self, result: int, if_zero: int = 0, if_one: int = 1) -> int:
        """By default, the result itself. The two functions may depend on earlier results only."""
        if if_zero == if_one:
            return if_zero
        node = Node(result, if_zero, if_one)
        if node not in self._number_of:
            self._number_of[node] = len(self._nodes)
            self._nodes.append(node)
        return self._number_of[node]

    def latest_result(self, function: int) -> int:
        return self._nodes[function].result

    def as_result(self, function: int) -> int | None:
        """The result that a function just repeats, if it does."""
        result, if_zero, if_one = self._nodes[function]
        return result if (if_zero, if_one) == (0, 1) else None

    def given(self, function: int, result: int, bit: int) -> int:
        """The function when `result`, the latest that it may depend on, is `bit`."""
        node = self._nodes[function]
        if node.result != result:
            return function
        return node.if_one if bit else node.if_zero

    def choose(self, test: int, if_true: int, if_false: int) -> int:
        if test < 2 or if_true == if_false:
            return if_true if test else if_false
        if (if_true, if_false) == (1, 0):
            return test
        operands = (test, if_true, if_false)
        if operands not in self._chosen:
            if len(self._chosen) > _MOST_STEPS:
                raise too_intricate()
            result = max(map(self.latest_result, operands))
            if_zero, if_one = (
                self.choose(*[self.given(each, result, bit) for each in operands]) for bit in (0, 1)
            )
            self._chosen[operands] = self.node(result, if_zero, if_one)
        return self._chosen[operands]

    def negated(self, function: int) -> int:
        return self.choose(function, 0, 1)

    def both(self, first: int, second: int) -> int:
        return self.choose(first, second, 0)

    def either(self, first: int, second: int) -> int:
        return self.choose(first, 1, second)

    def differ(self, first: int, second: int) -> int:
        if not (first and second) or first == second:
            return first ^ second
        return self.choose(first, self.negated(second), second)

    def with_zeros(self, function: int, results: Container[int]) -> int:
        """The function when all of `results` are 0."""
        done = {0: 0, 1: 1}

        def reduced(number: int) -> int:
            if number not in done:
                result, if_zero, if_one = self._nodes[number]
                rest = reduced(if_zero)
                done[number] = (
                    rest if result in results else self.node(result, rest, reduced(if_one))
                )
            return done[number]

        return reduced(function)

    def least_solution(self, function: int) -> set[int]:
        """The results that are 1 in the least setting for which a function holds. There is one."""
        ones = set()
        while function != 1:
            result, if_zero, if_one = self._nodes[function]
            if not if_zero:
                ones.add(result)
            function = if_zero or if_one
        return ones

    def cases(self, function: int, value: int) -> Iterator[dict[int, int]]:
        """Disjoint settings of some results: together, all in which the function is `value`."""
        waiting: list[tuple[int, dict[int, int]]] = [(function, {})]
        while waiting:
            number, setting = waiting.pop()
            result, *children = self._nodes[number]
            if number == value:
                yield setting
            for bit, child in enumerate(children if number > 1 else ()):
                if child != 1 - value:
                    waiting.append((child, {**setting, result: bit}))


def too_intricate() -> ProgramError:
    return ProgramError(
        "this computation on measured bits has too many cases to become a condition. "
        "Compute with fewer bits at a time."
    )
