"""The verdict record: what a run says of one control or one mutant."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from quantum_transforms.branches.answers import AnswerSummary, BranchStatus
from quantum_transforms.cases.row import Row
from quantum_transforms.records import avro
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.status import Reason, Status, VerdictKind
from quantum_transforms.verdicts.verdict import Verdict

SOURCE = "source"
"""The `mut.target_attr` of a mutant of Python source."""


class CaseInfo(NamedTuple):
    """The part `test` of `schemas/verdict.avsc`, which documents each field."""

    run_id: str
    case_id: str
    program: str | None
    partition: str | None
    expected: str | None
    input: str | None
    parameters: str | None
    shots: int

    @classmethod
    def of(cls, row: Row, settings: Settings) -> "CaseInfo":
        return cls(
            run_id=settings.run_id,
            case_id=row.case_id,
            program=row.path,
            partition=row.partition,
            expected=row.expected_text,
            input=row.input,
            parameters=row.binding or None,
            shots=settings.shots_of(row),
        )


class MutantInfo(NamedTuple):
    """The part `mut`. A control has only the first two fields."""

    applied: bool
    seed: int
    operator: str | None = None
    base_case_id: str | None = None
    target_attr: str | None = None
    original_value: str | None = None
    mutated_value: str | None = None
    gate: str | None = None
    position: int | None = None
    position_interval: str | None = None
    place: int | None = None
    key: int | None = None
    file: str | None = None
    line: int | None = None


class Record(NamedTuple):
    """With `avro.column` in any of its fields, it is a template that stands for many records."""

    test: CaseInfo
    mut: MutantInfo
    verdict: Verdict
    meta: Mapping[str, str]
    killed_by: tuple[str, ...] = ()
    """The case ids of the rows that kill it, or the tests that do."""

    @classmethod
    def of_row(cls, row: Row, verdict: Verdict, settings: Settings) -> "Record":
        """The record of a row itself, and not of one of its mutants."""
        mut = MutantInfo(bool(row.applied), settings.seed)
        return cls(CaseInfo.of(row, settings), mut, verdict, row.meta)

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def base_id(self) -> str:
        """The case id of its control, or its own."""
        return self.mut.base_case_id or self.test.case_id

    def encode(self, size: int = 1) -> list[bytes]:
        verdict = self.verdict
        fields = {
            "test": self.test._asdict(),
            "mut": self.mut._asdict(),
            "assert": {"verdict": verdict.kind, "message": verdict.message},
            "consensus": {"majority": verdict.majority, "dissenters": verdict.dissenters},
            "mutation": {
                "status": verdict.status,
                "distance": verdict.distance,
                "killed_by": self.killed_by,
                "oracles": verdict.oracles,
                "reason": verdict.reason,
                "shots_needed": verdict.shots_needed,
                "differences": verdict.differences,
                "suggested_test": verdict.suggested_test,
            },
            "branches": [branch._asdict() for branch in verdict.branches],
            "meta": self.meta,
        }
        return avro.encode("verdict", fields, size)

    @classmethod
    def from_avro(cls, fields: Mapping[str, Any]) -> "Record":
        """From a record as fastavro reads it."""
        result, consensus = fields["mutation"], fields["consensus"]
        verdict = Verdict(
            kind=VerdictKind(fields["assert"]["verdict"]),
            status=Status(result["status"]),
            message=fields["assert"]["message"],
            majority=consensus["majority"],
            dissenters=tuple(consensus["dissenters"]),
            branches=[
                AnswerSummary(**branch | {"status": BranchStatus(branch["status"])})
                for branch in fields["branches"]
            ],
            distance=result["distance"],
            oracles=tuple(result["oracles"]),
            reason=result["reason"] and Reason(result["reason"]),
            shots_needed=result["shots_needed"],
            differences=result["differences"],
            suggested_test=result["suggested_test"],
        )
        test, mut = CaseInfo(**fields["test"]), MutantInfo(**fields["mut"])
        return cls(test, mut, verdict, fields["meta"], tuple(result["killed_by"]))
