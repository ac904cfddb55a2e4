"""Notes which circuits the marked functions return, and which tests get them."""

from dataclasses import dataclass, field
from typing import Any

import pytest

from quantum_transforms.marking import Mark


@dataclass
class Target:
    """One circuit of one marked function. Other arguments may give other circuits."""

    mark: Mark
    original: Any
    tests: dict[pytest.Item, None] = field(default_factory=dict)
    fixtures: set[Any] = field(default_factory=set)
    """The definitions of the fixtures that call for it. Their values outlive a test."""
    at_import: bool = False

    def is_(self, mark: Mark, circuit: Any) -> bool:
        if mark != self.mark or type(circuit) is not type(self.original):
            return False
        # Qiskit's own equality builds two graphs, which takes longer than many a test.
        if hasattr(circuit, "data"):
            return (circuit.qubits, circuit.clbits, circuit.data) == (
                self.original.qubits,
                self.original.clbits,
                self.original.data,
            )
        return bool(circuit == self.original)


class CallLog:
    def __init__(self) -> None:
        self.targets: list[Target] = []
        self.test: pytest.Item | None = None
        self.fixtures: list[Any] = []

    def note(self, mark: Mark, circuit: Any) -> Any:
        target = next((each for each in self.targets if each.is_(mark, circuit)), None)
        if target is None:
            # A copy, since the test may go on to change it.
            target = Target(mark, circuit.copy() if hasattr(circuit, "copy") else circuit)
            self.targets.append(target)
        target.fixtures.update(self.fixtures)
        if self.test is None:
            target.at_import = True
        else:
            target.tests[self.test] = None
        return circuit

    def note_cached_fixtures(self, test: pytest.Item, used: set[Any]) -> None:
        """A test also gets the circuit through a fixture that an earlier test set up."""
        for target in self.targets:
            if target.fixtures & used:
                target.tests[test] = None
