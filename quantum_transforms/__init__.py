"""Mutation testing and differential testing for quantum programs, on Apache Beam.

The names below load on first use, so that importing this package costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOME_OF = {
    "Settings": "settings",
    "UsageError": "errors",
    **dict.fromkeys(("Branch", "Job", "Result", "UnsupportedError"), "branches.protocol"),
    "Histogram": "stats.histogram",
    "ReadCases": "transforms.reading",
    **dict.fromkeys(
        ("ExpandMutants", "RunBranch", "JoinBranches", "Judge", "ScoreMutants", "RunMutationTest"),
        "transforms.mutation",
    ),
    **dict.fromkeys(
        ("ExtractVerdicts", "ExtractDissent", "SumSurvival", "SumScores"), "transforms.results"
    ),
    **dict.fromkeys(("WriteResults", "ExportMutants"), "transforms.writing"),
    **dict.fromkeys(
        (
            "GeneratePrograms",
            "RunRoutes",
            "Examine",
            "ShrinkFaults",
            "RunDifferentialTest",
            "WriteFindings",
        ),
        "transforms.differential",
    ),
    "ReviewSuites": "transforms.suites",
    **dict.fromkeys(("has_verdicts", "has_statuses", "all_controls_pass", "has_score"), "matchers"),
    "mutate": "marking",
    "score_circuits": "notebook",
    "RunResult": "result",
    "generate_programs": "cases.families",
    "assert_branch_conforms": "branch_conformance",
    "local_runner": "runner.runners",
}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
