"""The entry point. pytest loads it in every project, so it imports nothing until it is asked to."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("mutate", "mutation testing of quantum circuits").addoption
    add(
        "--mutate",
        action="store_true",
        help="score these tests on mutants of the circuits marked with @mutate",
    )
    add("--mutate-operators", metavar="A,B", help="(default: gate.add,gate.remove,gate.replace)")
    add(
        "--mutate-sample",
        metavar="N",
        help="a seeded sample of each circuit's mutants (default: all)",
    )
    add("--mutate-seed", metavar="N", help="fixes the new angles and the sample")
    add(
        "--mutate-fail-under",
        metavar="PERCENT",
        help="fail if the adjusted score is lower",
    )
    add(
        "--mutate-output",
        metavar="DIR",
        default="reports",
        help="results go to DIR/ID (default: reports)",
    )
    add("--mutate-run-id", metavar="ID", help="(default: a new one)")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("mutate"):
        from quantum_transforms.pytest_plugin.session import MutationSession

        config.pluginmanager.register(MutationSession(config))
