"""Matchers for Beam's `assert_that`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

_Matcher = Callable[[Iterable[Any]], None]


def _by_case(part: str, field: str, expected: Mapping[str, str]) -> _Matcher:
    def match(records: Iterable[Any]) -> None:
        found = {record["test"]["case_id"]: record for record in records}
        for case_id, value in expected.items():
            if case_id not in found:
                raise AssertionError(f"no record of {case_id!r} among {len(found)}")
            if (actual := found[case_id][part][field]) != value:
                message = found[case_id]["assert"]["message"]
                raise AssertionError(f"{case_id} is {actual}, and should be {value}: {message}")

    return match


def has_verdicts(expected: Mapping[str, str]) -> _Matcher:
    """For `ExtractVerdicts`: these cases have these verdicts. Others may be there too.

    Args:
        expected: By case id, its `assert.verdict`.

    Returns:
        A matcher for `assert_that`.

    Example:
        >>> import apache_beam as beam
        >>> from apache_beam.testing.util import assert_that
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="marked_state.bitflip")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     batches = pipeline | qt.ReadCases(rows=rows) | qt.RunMutationTest(settings)
        ...     found = batches | qt.ExtractVerdicts()
        ...     _ = assert_that(found, qt.has_verdicts({"case-000": "PASS"}))
    """
    return _by_case("assert", "verdict", expected)


def has_statuses(expected: Mapping[str, str]) -> _Matcher:
    """For `ExtractVerdicts`: these cases have these statuses. Others may be there too.

    Args:
        expected: By case id, its `mutation.status`.

    Returns:
        A matcher for `assert_that`.

    Example:
        >>> import apache_beam as beam
        >>> from apache_beam.testing.util import assert_that
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="marked_state.bitflip")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     batches = pipeline | qt.ReadCases(rows=rows) | qt.RunMutationTest(settings)
        ...     found = batches | qt.ExtractVerdicts()
        ...     _ = assert_that(found, qt.has_statuses({"case-000": "control"}))
    """
    return _by_case("mutation", "status", expected)


def all_controls_pass() -> _Matcher:
    """For `ExtractVerdicts`: there is a control, each one passes, and no mutant is excluded.

    Returns:
        A matcher for `assert_that`.

    Example:
        >>> import apache_beam as beam
        >>> from apache_beam.testing.util import assert_that
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="marked_state.bitflip")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     batches = pipeline | qt.ReadCases(rows=rows) | qt.RunMutationTest(settings)
        ...     found = batches | qt.ExtractVerdicts()
        ...     _ = assert_that(found, qt.all_controls_pass())
    """

    def match(records: Iterable[Any]) -> None:
        controls = [
            r for r in records if not r["mut"]["applied"] or r["mutation"]["status"] == "excluded"
        ]
        if not controls:
            raise AssertionError("there is no control")
        has_statuses({record["test"]["case_id"]: "control" for record in controls})(controls)

    return match


def has_score(name: str = "adjusted_score", *, at_least: float = 0, at_most: float = 1) -> _Matcher:
    """For `SumScores`: a rate is within bounds. A null rate never is.

    Args:
        name: The rate, such as `expected_score`.
        at_least: The lower bound, from 0 to 1.
        at_most: The upper bound.

    Returns:
        A matcher for `assert_that`.

    Example:
        >>> import apache_beam as beam
        >>> from apache_beam.testing.util import assert_that
        >>> import quantum_transforms as qt
        >>> rows = [{"grover.marked_state": "10", "test.expected": "10"}]
        >>> settings = qt.Settings(branches="cirq", operators="marked_state.bitflip")
        >>> with beam.Pipeline(qt.local_runner()) as pipeline:
        ...     batches = pipeline | qt.ReadCases(rows=rows) | qt.RunMutationTest(settings)
        ...     found = batches | qt.SumScores()
        ...     _ = assert_that(found, qt.has_score(at_least=0.9))
    """

    def match(totals: Iterable[Any]) -> None:
        (scores,) = totals
        if scores[name] is None or not at_least <= scores[name] <= at_most:
            raise AssertionError(
                f"{name} is {scores[name]}, and should be from {at_least} to {at_most}"
            )

    return match
