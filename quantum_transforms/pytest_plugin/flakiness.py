"""What is known of how far each test's failures can be believed."""

from collections import defaultdict
from collections.abc import Collection

from quantum_transforms.pytest_plugin.baseline import Baseline
from quantum_transforms.pytest_plugin.messages import Outcome, Place, Test, Turn

REPEATS_OF_AN_UNSTEADY_TEST = 9

_SECONDS_OF_A_QUICK_TEST = 0.03
_MESSAGES_THAT_SHOW_REPEATABILITY = 3


class Flakiness:
    """A failure counts if it comes again. Tests are named by their ids.

    A test that has both failed and passed on the same code is unsteady, and from then on has to
    fail ten times in a row. One that has failed on the user's own code never kills.
    """

    def __init__(self, baseline: Baseline) -> None:
        self.profiles = baseline.profiles
        self.unsteady = {test.nodeid for test, each in self.profiles.items() if not each.is_steady}
        self.fails_unmutated = {
            test.nodeid for test, each in self.profiles.items() if each.is_flaky
        }
        self._repeated: dict[tuple[str, str], dict[Place, set[str]]] = defaultdict(dict)
        self._varying: set[tuple[str, str]] = set()

    def repeats_for(self, nodeid: str) -> int:
        return REPEATS_OF_AN_UNSTEADY_TEST if nodeid in self.unsteady else 1

    def turn_of(self, test: Test) -> Turn:
        """A slow check is spared its second run once its values have been seen to repeat."""
        profile, function = self.profiles[test], test.key[:2]
        turn = profile.turn._replace(repeats=self.repeats_for(test.nodeid))
        is_in_doubt = function in self._varying or test.nodeid in self.unsteady
        if is_in_doubt or profile.seconds < _SECONDS_OF_A_QUICK_TEST:
            return turn
        places = [
            place
            for place, messages in list(self._repeated[function].items())
            if len(messages) >= _MESSAGES_THAT_SHOW_REPEATABILITY
        ]
        return turn._replace(repeatable=frozenset(places))

    def note(self, test: Test, outcome: Outcome) -> None:
        """Messages that differ between mutants show the values, so their repeating says much."""
        function = test.key[:2]
        if not outcome.is_steady:
            self.unsteady.add(test.nodeid)
        if not outcome.is_steady or outcome.repeated_exactly is False:
            self._varying.add(function)
        elif outcome.repeated_exactly:
            self._repeated[function].setdefault(outcome.place, set()).add(outcome.message)

    def flaky_tests(self, disbelieved: Collection[str], killers: Collection[str]) -> list[str]:
        """`disbelieved` are those whose failure on some survivor did not count.

        One that kills other mutants every time is not flaky: it has too few shots for that one.
        """
        return sorted(self.fails_unmutated | set(disbelieved).difference(killers))
