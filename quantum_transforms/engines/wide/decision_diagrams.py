"""Functions of many bits as ordered binary decision diagrams, in which equal ones are one node."""

FALSE, TRUE = 0, 1

_MOST_RESULTS = 1_000_000


class TooLargeError(Exception):
    """The diagrams have outgrown their limit, as those of a multiplier do."""


class Diagrams:
    """A node is a number. A later variable stands above the earlier ones."""

    def __init__(self) -> None:
        self._nodes = [(-1, FALSE, FALSE), (-1, TRUE, TRUE)]
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._results: dict[tuple[int, int, int], int] = {}

    def variable(self, level: int) -> int:
        return self._node(level, FALSE, TRUE)

    def both(self, first: int, second: int) -> int:
        return self.choose(first, second, FALSE)

    def negated(self, node: int) -> int:
        return self.choose(node, FALSE, TRUE)

    def either_alone(self, first: int, second: int) -> int:
        if FALSE in (first, second) or first == second:
            return first ^ second
        return self.choose(first, self.negated(second), second)

    def choose(self, test: int, then: int, otherwise: int) -> int:
        if test <= TRUE or then == otherwise:
            return then if test else otherwise
        if (then, otherwise) == (TRUE, FALSE):
            return test
        if (key := (test, then, otherwise)) not in self._results:
            if len(self._results) > _MOST_RESULTS:
                raise TooLargeError
            level = max(self._nodes[node][0] for node in key)
            parts = [self._nodes[n][1:] if self._nodes[n][0] == level else (n, n) for n in key]
            (a, b), (c, d), (e, f) = parts
            self._results[key] = self._node(level, self.choose(a, c, e), self.choose(b, d, f))
        return self._results[key]

    def _node(self, level: int, low: int, high: int) -> int:
        if low == high:
            return low
        if (node := (level, low, high)) not in self._numbers:
            self._numbers[node] = len(self._nodes)
            self._nodes.append(node)
        return self._numbers[node]

    def ones_of_a_solution(self, node: int) -> set[int]:
        """The variables that are 1 in a setting that makes the node true. It must have one."""
        ones = set()
        while node != TRUE:
            level, low, high = self._nodes[node]
            if low == FALSE:
                ones.add(level)
            node = low or high
        return ones
