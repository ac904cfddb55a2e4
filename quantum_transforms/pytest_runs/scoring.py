"""Scores one marked circuit with the tests that use it."""

from collections.abc import Iterator, Mapping
from math import isnan
from typing import Any

import pytest

from quantum_transforms.branches.native import Native, read_native
from quantum_transforms.cases.case import Case
from quantum_transforms.cases.row import parse_row
from quantum_transforms.circuit.edit import Change
from quantum_transforms.circuit.histogram import SAME
from quantum_transforms.circuit.serial import program_to_json
from quantum_transforms.circuit.source import Source
from quantum_transforms.errors import ProgramError
from quantum_transforms.pytest_runs.calls import Target
from quantum_transforms.pytest_runs.equivalence import examine_mutants
from quantum_transforms.pytest_runs.rerunning import Rerunner
from quantum_transforms.settings import Settings
from quantum_transforms.store.avro import Column
from quantum_transforms.verdicts import names
from quantum_transforms.verdicts.answers import Answer
from quantum_transforms.verdicts.rulings import Ruling, error_ruling
from quantum_transforms.work.batches import Batch
from quantum_transforms.work.case_records import case_batch
from quantum_transforms.work.experiment import invalid_experiment, prepare
from quantum_transforms.work.gate_records import mutant_batch, mutant_template, unscored_batch
from quantum_transforms.work.planning import Plan, slices_of, subject_of
from quantum_transforms.work.slices import MOST_MUTANTS, Slice, cut

_LEAST_TIMEOUT, _TIMEOUT_FACTOR = 10, 20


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
        self.target, self.rerunner, self.seconds, self.settings = (
            target,
            rerunner,
            seconds,
            settings,
        )
        self.row = parse_row({"circuit.path": target.mark.name, "test.case_id": case_id})
        # The quickest first, since the first failure ends a mutant's turn.
        self.tests = sorted(
            (test for test in target.tests if test.nodeid in seconds),
            key=lambda test: round(seconds[test.nodeid], 1),
        )
        self.flaky: set[str] = set()

    def batches(self) -> Iterator[Batch]:
        try:
            native = self._read()
        except ProgramError as error:
            experiment = invalid_experiment(Case((self.row,)), "")
            yield case_batch(
                experiment, [error_ruling(f"{self.row.path}: {error}")], 0, self.settings
            )
            return
        source = Source(self.target.mark.name, flat=(("", program_to_json(native.program)),))
        (experiment,) = prepare(Case((self.row,), source), self.settings)
        control = self._control(native)
        yield case_batch(experiment, [control], 0, self.settings)
        if not experiment.selection.size:
            return
        subject = subject_of(experiment, self.settings)
        plan = Plan(list(cut(subject.mutants(self.settings), experiment.selection, MOST_MUTANTS)))
        for piece in slices_of(experiment, [control], plan, self.settings):
            edits = piece.part.edits(subject, self.settings)
            yield (
                unscored_batch(piece, edits, piece.ruling, self.settings)
                if piece.ruling
                else self._score(piece, list(edits), native)
            )

    def _read(self) -> Native:
        if self.target.at_import:
            raise ProgramError(
                "it is called while the tests are collected, where its result cannot be changed. "
                "Call it in a test or a fixture."
            )
        native = read_native(self.target.original, self.settings.limits)
        if native.rebuild is None:
            raise ProgramError("the plug-in mutates Qiskit and Cirq circuits only.")
        if max(self.target.mark.inputs or (0,)) >= native.circuit.num_qubits:
            raise ProgramError(
                f"its inputs name a qubit past its last, {native.circuit.num_qubits - 1}."
            )
        native.rebuild(native.circuit)
        return native

    def _timeout(self, test: pytest.Item) -> float:
        return max(_LEAST_TIMEOUT, _TIMEOUT_FACTOR * self.seconds[test.nodeid])

    def _control(self, native: Native) -> Ruling:
        """Mutants are flat, so the tests must also pass on the flat form of the original."""
        assert native.rebuild is not None
        branches = [Answer(native.framework, names.OK, engine="pytest").as_record(0)]
        for test in self.tests:
            with self.rerunner.returning(self.target, native.rebuild(native.circuit)):
                failure, _ = self.rerunner.run(test, self._timeout(test))
            if failure:
                message = (
                    f"{test.nodeid} fails on the unmutated flat circuit: {failure}. "
                    "It is flaky, or it checks the circuit's structure. Deselect it."
                )
                return Ruling(names.FAIL, names.CONTROL_DISSENT, message, branches=branches)
            if not self.rerunner.calls:
                return error_ruling(
                    f"{test.nodeid} does not get it again when rerun. Is it cached, or random?"
                )
        if not self.tests:
            return error_ruling(
                "No test that calls it has passed: each was skipped, or is expected to fail."
            )
        return Ruling(
            names.PASS,
            names.CONTROL,
            f"Its {len(self.tests)} tests pass unmutated.",
            branches=branches,
        )

    def _score(self, piece: Slice, edits: list[Change], native: Native) -> Batch:
        distances, equivalent = examine_mutants(
            native, self.target.mark.inputs, edits, self.settings
        )
        skipped = Ruling(
            names.PASS, names.EQUIVALENT, "Equivalent: no test could tell it from its control."
        )
        tried = [
            (skipped, ()) if is_equivalent else self._try(edit, distance, native)
            for edit, distance, is_equivalent in zip(
                edits, distances.tolist(), equivalent, strict=True
            )
        ]
        record = mutant_template(piece, edits, piece.controls[0], self.settings)

        def column(field: str) -> Any:
            return Column(getattr(ruling, field) for ruling, _ in tried)

        record["assert"] = {"verdict": column("verdict"), "message": column("message")}
        record["mutation"] |= {
            "status": column("status"),
            "reason": column("reason"),
            "distance": Column(
                None if isnan(each) else round(each, 9) for each in distances.tolist()
            ),
            "killed_by": Column(killers for _, killers in tried),
        }
        return mutant_batch(record, piece, len(edits), self.settings)

    def _try(self, edit: Change, distance: float, native: Native) -> tuple[Ruling, tuple[str, ...]]:
        assert native.rebuild is not None
        unsteady = ""
        with self.rerunner.returning(self.target, native.rebuild(edit.apply(native.circuit))):
            for test in self.tests:
                first = self.rerunner.run(test, self._timeout(test))
                is_due = first.failure and not first.timed_out
                last = self.rerunner.run(test, self._timeout(test)) if is_due else first
                if last.timed_out:
                    return error_ruling(
                        f"{test.nodeid} timed out after {self._timeout(test):g} s."
                    ), ()
                if last.failure:
                    return Ruling(
                        names.FAIL, names.KILLED, f"Killed by {test.nodeid}: {first.failure}"
                    ), (test.nodeid,)
                if first.failure:
                    self.flaky.add(test.nodeid)
                    unsteady = test.nodeid
        reason, why = (
            names.WEAK_ASSERTION,
            f"no test notices a change of {distance:.3g} in its outcomes on all zeros",
        )
        if unsteady:
            reason, why = names.TOO_FEW_SHOTS, f"{unsteady} failed on it once, and then passed"
        elif isnan(distance):
            reason, why = names.UNKNOWN, "it has no exact distribution, and may be equivalent"
        elif distance < SAME:
            reason, why = names.NOT_REACHED, "it shows only on other inputs, or in a phase"
        return Ruling(names.PASS, names.SURVIVED, f"Survived: {why}.", reason=reason), ()
