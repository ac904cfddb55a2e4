"""Records, and their encoding."""

import io
import json

import fastavro
import pytest

from quantum_transforms.branches.answers import AnswerSummary, BranchStatus
from quantum_transforms.cases.row import parse_row
from quantum_transforms.records import avro
from quantum_transforms.records.finding import Finding
from quantum_transforms.records.record import CaseInfo, MutantInfo, Record
from quantum_transforms.records.suite import SuiteReview
from quantum_transforms.records.survival import Survival
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.status import Reason, Status, VerdictKind
from quantum_transforms.verdicts.verdict import Verdict


def test_columns_encode_as_fastavro_encodes_records():
    values = (
        avro.Column(["a", "é", "a"]),
        avro.Column([(), (("k", 1.5),), (("k", 2.0), ("l", 0.0))]),
    )
    template = {"dimension": "d", "kind": "k", "value": values[0], "counters": values[1]}
    records = [
        template | {"value": value, "counters": dict(pairs)}
        for value, pairs in zip(*values, strict=True)
    ]
    data = avro.header("tally") + avro.block(avro.encode("tally", template, 3)) * 2
    assert list(fastavro.reader(io.BytesIO(data))) == records * 2


def test_a_record_and_a_verdict_come_back_as_they_were():
    branch = AnswerSummary("cirq", None, "shots", BranchStatus.OK, "", {"01": 3}, None)
    verdict = Verdict(
        VerdictKind.PASS,
        Status.SURVIVED,
        "It lives.",
        "01",
        ("cirq",),
        [branch],
        distance=0.25,
        oracles=("exact",),
        reason=Reason.TOO_FEW_SHOTS,
        shots_needed=4096,
    )
    row = parse_row({"grover.marked_state": "01", "meta.owner": "é"})
    record = Record.of_row(row, verdict, Settings())._replace(killed_by=("a",))
    (fields,) = avro.decode("verdict", avro.block(record.encode()))
    assert Record.from_avro(fields) == record
    restored = Verdict.from_json(json.loads(json.dumps(verdict)))
    assert (restored, restored.status is Status.SURVIVED) == (verdict, True)


@pytest.mark.parametrize(("part", "kind"), [("test", CaseInfo), ("mut", MutantInfo)])
def test_the_type_has_the_fields_of_the_schema(part, kind):
    (field,) = (each for each in avro.schema("verdict")["fields"] if each["name"] == part)
    assert {each["name"] for each in field["type"]["fields"]} == set(kind._fields)


@pytest.mark.parametrize(
    ("schema", "kind"), [("finding", Finding), ("suite", SuiteReview), ("survival", Survival)]
)
def test_the_other_records_have_the_fields_of_their_schemas(schema, kind):
    assert [each["name"] for each in avro.schema(schema)["fields"]] == list(kind.__annotations__)
