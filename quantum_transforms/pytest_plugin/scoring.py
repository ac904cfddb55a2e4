"""Scores one marked circuit with the tests that use it."""

from collections.abc import Iterator, Mapping
from math import isnan
from typing import NamedTuple

import pytest

from quantum_transforms.branches.answers import Answer, BranchStatus
from quantum_transforms.branches.importing import import_circuit
from quantum_transforms.branches.protocol import ImportedCircuit
from quantum_transforms.cases.case import Case
from quantum_transforms.cases.row import parse_row
from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.serial import program_to_json
from quantum_transforms.circuit.source import Source
from quantum_transforms.errors import ProgramError
from quantum_transforms.pytest_plugin.calls import Target
from quantum_transforms.pytest_plugin.equivalence import find_equivalent
from quantum_transforms.pytest_plugin.rerunning import Rerunner
from quantum_transforms.records.avro import column
from quantum_transforms.records.batch import Batch, batch_of
from quantum_transforms.records.record import Record
from quantum_transforms.records.tally import Kind
from quantum_transforms.scoring.case_records import case_batch
from quantum_transforms.scoring.gate_records import mutant_batch, mutant_template, unscored_batch
from quantum_transforms.scoring.gate_verdicts import distance_column
from quantum_transforms.scoring.preparation import prepare
from quantum_transforms.scoring.slices import Slice, SlicePlan, slices_of
from quantum_transforms.settings import Settings
from quantum_transforms.stats.histogram import SAME
from quantum_transforms.verdicts.status import Reason, Status, VerdictKind, survival_reason
from quantum_transforms.verdicts.verdict import Verdict, error_verdict

_LEAST_TIMEOUT, _TIMEOUT_FACTOR = 10, 20


class _Tried(NamedTuple):
    verdict: Verdict
    killed_by: tuple[str, ...] = ()


class TargetScorer:
    """`seconds` is how long each test took when it first ran."""

    def __init__(
        self,
        target: Target,
        case_id: str,
        rerunner: Rerunner,
        seconds: Mapping[str, float],
        settings: Settings,
    ) -> None:
        self.target, self.rerunner = target, rerunner
        self.seconds, self.settings = seconds, settings
        self.row = parse_row({"circuit.path": target.mark.name, "test.case_id": case_id})
        # The quickest first, since the first failure ends a mutant's turn.
        self.tests = sorted(
            (test for test in target.tests if test.nodeid in seconds),
            key=lambda test: round(seconds[test.nodeid], 1),
        )
        self.flaky: set[str] = set()

    def batches(self) -> Iterator[Batch]:
        try:
            imported = self._read()
        except ProgramError as error:
            verdict = error_verdict(f"{self.row.path}: {error}")
            yield batch_of(
                Record.of_row(self.row, verdict, self.settings), 1, Kind.CONTROL, [self.row]
            )
            return
        source = Source(self.target.mark.name, flat=(("", program_to_json(imported.program)),))
        (prepared,) = prepare(Case((self.row,), source), self.settings)
        control = self._control(imported)
        yield case_batch(prepared, [control], 0, self.settings)
        plan = SlicePlan.unscored(prepared, self.settings)
        for slice_ in slices_of(prepared, [control], plan, self.settings):
            if slice_.verdict:
                yield unscored_batch(slice_, slice_.verdict, self.settings)
            else:
                yield self._score(slice_, imported)

    def _read(self) -> ImportedCircuit:
        if self.target.at_import:
            raise ProgramError(
                "it is called while the tests are collected, where its result cannot be changed. "
                "Call it in a test or a fixture."
            )
        imported = import_circuit(self.target.original, self.settings.limits)
        if imported.rebuild is None:
            raise ProgramError("the plug-in mutates Qiskit and Cirq circuits only.")
        if max(self.target.mark.inputs or (0,)) >= imported.circuit.num_qubits:
            raise ProgramError(
                f"its inputs name a qubit past its last, {imported.circuit.num_qubits - 1}."
            )
        imported.rebuild(imported.circuit)
        return imported

    def _timeout(self, test: pytest.Item) -> float:
        return max(_LEAST_TIMEOUT, _TIMEOUT_FACTOR * self.seconds[test.nodeid])

    def _control(self, imported: ImportedCircuit) -> Verdict:
        """Mutants are flat, so the tests must also pass on the flat form of the original."""
        assert imported.rebuild is not None
        branches = [Answer(imported.framework, BranchStatus.OK, engine="pytest").summary(0)]
        for test in self.tests:
            with self.rerunner.returning(self.target, imported.rebuild(imported.circuit)):
                failure, _ = self.rerunner.run(test, self._timeout(test))
            if failure:
                message = (
                    f"{test.nodeid} fails on the unmutated flat circuit: {failure}. "
                    "It is flaky, or it checks the circuit's structure. Deselect it."
                )
                return Verdict(VerdictKind.FAIL, Status.CONTROL_DISSENT, message, branches=branches)
            if not self.rerunner.calls:
                return error_verdict(
                    f"{test.nodeid} does not get it again when rerun. Is it cached, or random?"
                )
        if not self.tests:
            return error_verdict(
                "No test that calls it has passed: each was skipped, or is expected to fail."
            )
        return Verdict(
            VerdictKind.PASS,
            Status.CONTROL,
            f"Its {len(self.tests)} tests pass unmutated.",
            branches=branches,
        )

    def _score(self, slice_: Slice, imported: ImportedCircuit) -> Batch:
        changes, inputs = slice_.changes(), self.target.mark.inputs
        distances, equivalent = find_equivalent(imported, inputs, changes, self.settings)
        message = "Equivalent: no test could tell it from its control."
        tried = [
            _Tried(Verdict(VerdictKind.PASS, Status.EQUIVALENT, message))
            if is_equivalent
            else self._try(change, distance, imported)
            for change, distance, is_equivalent in zip(
                changes, distances.tolist(), equivalent, strict=True
            )
        ]
        verdicts = Verdict(
            kind=column(each.verdict.kind for each in tried),
            status=column(each.verdict.status for each in tried),
            message=column(each.verdict.message for each in tried),
            branches=slice_.controls[0].branches,
            distance=distance_column(distances),
            reason=column(each.verdict.reason for each in tried),
        )
        killed_by = column(each.killed_by for each in tried)
        template = mutant_template(slice_, changes, verdicts, self.settings, killed_by)
        return mutant_batch(template, slice_, self.settings)

    def _try(self, change: Change, distance: float, imported: ImportedCircuit) -> _Tried:
        assert imported.rebuild is not None
        unsteady = ""
        with self.rerunner.returning(self.target, imported.rebuild(change.apply(imported.circuit))):
            for test in self.tests:
                timeout = self._timeout(test)
                first = self.rerunner.run(test, timeout)
                is_due = first.failure and not first.timed_out
                last = self.rerunner.run(test, timeout) if is_due else first
                if last.timed_out:
                    return _Tried(error_verdict(f"{test.nodeid} timed out after {timeout:g} s."))
                if last.failure:
                    message = f"Killed by {test.nodeid}: {first.failure}"
                    return _Tried(Verdict(VerdictKind.FAIL, Status.KILLED, message), (test.nodeid,))
                if first.failure:
                    self.flaky.add(test.nodeid)
                    unsteady = test.nodeid
        return _Tried(_survivor(distance, unsteady))


def _survivor(distance: float, unsteady_test: str) -> Verdict:
    differs = None if isnan(distance) else distance >= SAME
    reason = survival_reason(
        bool(unsteady_test) or differs, more_shots_may_kill=bool(unsteady_test)
    )
    change = f"a change of {distance:.3g} in its outcomes on all zeros"
    why = {
        Reason.TOO_FEW_SHOTS: f"{unsteady_test} failed on it once, and then passed",
        Reason.UNKNOWN: "it has no exact distribution, and may be equivalent",
        Reason.NOT_REACHED: "it shows only on other inputs, or in a phase",
        Reason.WEAK_ASSERTION: f"no test notices {change}",
    }
    return Verdict(VerdictKind.PASS, Status.SURVIVED, f"Survived: {why[reason]}.", reason=reason)
