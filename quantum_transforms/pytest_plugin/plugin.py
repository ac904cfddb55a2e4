"""The entry point. pytest loads it in every project, so it imports nothing until it is asked to."""

import pytest

from quantum_transforms.pytest_plugin.worker import PLUGIN_NAME


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("mutate", "mutation testing of quantum programs").addoption
    add(
        "--mutate-source",
        action="append",
        default=[],
        metavar="PATH_OR_MODULE",
        help="score these tests on mutants of a file, a folder or a module; may be repeated",
    )
    add("--mutate", action="store_true", help="score them on the functions marked with @mutate")
    add("--mutate-diff", metavar="REF", help="only the lines that have changed since a git ref")
    add("--mutate-operators", metavar="A,B", help="the kinds of fault to plant (default: all)")
    add(
        "--mutate-sample",
        metavar="N",
        help="a seeded sample of each function's mutants (default: all)",
    )
    add("--mutate-seed", metavar="N", help="fixes the sample, and the tests' random numbers")
    add("--mutate-fail-under", metavar="PERCENT", help="fail if the adjusted score is lower")
    add("--mutate-workers", metavar="N", help="how many mutants run at once (default: all cores)")
    add(
        "--mutate-output",
        metavar="DIR",
        default="reports",
        help="results go to DIR/ID (default: reports)",
    )
    add(
        "--mutate-run-id",
        metavar="ID",
        help="names the folder (default: a new one, or that of a run to resume)",
    )


def pytest_configure(config: pytest.Config) -> None:
    is_worker = config.pluginmanager.has_plugin(PLUGIN_NAME) or hasattr(config, "workerinput")
    is_asked = any(map(config.getoption, ("mutate", "mutate_source", "mutate_diff")))
    if is_asked and not is_worker and not (config.option.collectonly or config.option.help):
        from quantum_transforms.pytest_plugin.processes import Starter

        starter = Starter(config.invocation_params.dir)
        config.add_cleanup(starter.close)
        # The first worker is loading pytest in the meantime.
        from quantum_transforms.pytest_plugin.session import MutationSession

        config.pluginmanager.register(MutationSession(config, starter))
