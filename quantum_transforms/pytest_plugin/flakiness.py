"""What is known of how far each test's failures can be believed."""

from collections import defaultdict
from collections.abc import Collection

from quantum_transforms.errors import without_addresses
from quantum_transforms.pytest_plugin.baseline import Baseline
from quantum_transforms.pytest_plugin.messages import Outcome, Test, Turn

_REPEATS_OF_AN_UNSTEADY_TEST = 9
_SECONDS_OF_A_QUICK_TEST = 0.03
_MESSAGES_THAT_SHOW_VALUES = 3


class Flakiness:
    """A failure counts if it comes again. The sets have the ids of tests.

    A test that has both failed and passed on one mutant is unsteady, and from then on has to fail
    ten times in a row. One that has failed on the user's own code never kills.
    """

    def __init__(self, baseline: Baseline) -> None:
        self.profiles = baseline.profiles
        self.unsteady: set[str] = set()
        self.fails_unmutated = {test.nodeid for test, its in self.profiles.items() if its.is_flaky}
        self._repeated: dict[Test, set[str]] = defaultdict(set)
        self._varying: set[Test] = set()

    def repeats_for(self, nodeid: str) -> int:
        return _REPEATS_OF_AN_UNSTEADY_TEST if nodeid in self.unsteady else 1

    def turn_of(self, test: Test) -> Turn:
        """A slow test is spared its second run if it fails with values that have come twice before.

        Its messages must have differed between mutants, or they may not show any values.
        """
        profile, known = self.profiles[test], frozenset(self._repeated[test])
        turn = profile.turn._replace(repeats=self.repeats_for(test.nodeid) * profile.can_repeat)
        is_in_doubt = test in self._varying or len(known) < _MESSAGES_THAT_SHOW_VALUES
        if is_in_doubt or profile.seconds < _SECONDS_OF_A_QUICK_TEST:
            return turn
        return turn._replace(known_failures=known)

    def note(self, test: Test, outcome: Outcome) -> None:
        if not outcome.is_steady:
            self.unsteady.add(test.nodeid)
        if not outcome.is_steady or outcome.repeated_exactly is False:
            self._varying.add(test)
        elif outcome.repeated_exactly:
            self._repeated[test].add(without_addresses(outcome.message))

    def flaky_tests(self, disbelieved: Collection[str], killers: Collection[str]) -> list[str]:
        """`disbelieved` are those whose failure on some survivor did not count.

        One that kills other mutants every time is not flaky: it has too few shots for that one.
        """
        return sorted(self.fails_unmutated | set(disbelieved).difference(killers))
