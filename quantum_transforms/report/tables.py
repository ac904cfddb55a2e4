"""Every record, for other tools: as CSV, and in the mutation-testing-elements schema."""

import json
from itertools import chain
from operator import attrgetter
from typing import Any

from quantum_transforms.records.record import SOURCE, Record
from quantum_transforms.records.spreadsheet import csv_text
from quantum_transforms.records.summary import is_of_source
from quantum_transforms.report.places import StoredCircuit, read_circuits
from quantum_transforms.report.stored import StoredRun
from quantum_transforms.verdicts.status import Reason, Status

# By header, where a record has the value. New columns go last, so that none changes its place.
_COLUMNS = {
    "test.case_id": "test.case_id",
    "test.program": "test.program",
    "test.partition": "test.partition",
    "test.input": "test.input",
    "test.expected": "test.expected",
    "test.shots": "test.shots",
    "mut.applied": "mut.applied",
    "mut.operator": "mut.operator",
    "mut.base_case_id": "mut.base_case_id",
    "mut.gate": "mut.gate",
    "mut.position": "mut.position",
    "mut.position_interval": "mut.position_interval",
    "mut.original_value": "mut.original_value",
    "mut.mutated_value": "mut.mutated_value",
    "mutation.status": "verdict.status",
    "mutation.distance": "verdict.distance",
    "mutation.killed_by": "killed_by",
    "mutation.reason": "verdict.reason",
    "mutation.shots_needed": "verdict.shots_needed",
    "assert.verdict": "verdict.kind",
    "assert.message": "verdict.message",
    "consensus.majority": "verdict.majority",
    "consensus.dissenters": "verdict.dissenters",
    "mut.file": "mut.file",
    "mut.line": "mut.line",
    "test.parameters": "test.parameters",
}
_STATUS_OF = {
    Status.KILLED: "Killed",
    Status.SURVIVED: "Survived",
    Status.EQUIVALENT: "Ignored",
    Status.UNVIABLE: "RuntimeError",
    Status.EXCLUDED: "Ignored",
    Status.ERROR: "RuntimeError",
}


def verdicts_csv(run: StoredRun) -> str:
    own = sorted({name for record in (*run.controls, *run.mutants) for name in record.meta})
    header = [*_COLUMNS, *(f"meta.{name}" for name in own)]
    values_of = attrgetter(*_COLUMNS.values())

    def cells(record: Record) -> list[Any]:
        values = [" ".join(each) if isinstance(each, tuple) else each for each in values_of(record)]
        return values + [record.meta.get(name) for name in own]

    rows = map(cells, chain(run.controls, run.all_mutants()))
    # The mark tells a spreadsheet that the file is UTF-8.
    return "\ufeff" + csv_text(chain([header], rows))


def elements_json(run: StoredRun) -> str:
    files = _python_files(run) if is_of_source(run.summary) else _flat_circuits(run)
    version = run.summary["versions"]["quantum-transforms"]
    report = {"schemaVersion": "2", "thresholds": {"high": 80, "low": 60}, "files": files}
    return json.dumps(report | {"framework": {"name": "quantum-transforms", "version": version}})


def _python_files(run: StoredRun) -> dict[str, Any]:
    texts = run.python_files
    lines = {name: text.split("\n") for name, text in texts.items()}
    files: dict[str, Any] = {
        name: {"language": "python", "source": text, "mutants": []} for name, text in texts.items()
    }
    for record in run.all_mutants():
        mut = record.mut
        name, line, old = mut.file or "", mut.line or 1, mut.original_value or ""
        files[name]["mutants"].append(
            _mutant(record, line, len(old), lines[name][line - 1].index(old))
        )
    return files


def _flat_circuits(run: StoredRun) -> dict[str, Any]:
    """Each case is a file, whose source is its flat circuit under one line for the case itself."""
    files: dict[str, Any] = {}
    circuits = read_circuits(run.folder)
    for record in run.all_mutants():
        base, stored = record.base_id, circuits.get(record.base_id) or StoredCircuit()
        if base not in files:
            circuit = stored.circuit()
            lines = list(map(stored.names.statement, circuit.operations if circuit else ()))
            name = f"{record.test.program or 'grover'} ({base})"
            files[base] = (
                name,
                [f"// {' '.join(name.split())}", *lines, ""],
                [],
            )
        _, lines, mutants = files[base]
        place = record.mut.place
        line = 2 + stored.site(place).at if stored.sites and place is not None else 1
        mutants.append(_mutant(record, line, len(lines[line - 1])))
    return {
        name: {"language": "openqasm", "source": "\n".join(lines), "mutants": mutants}
        for name, lines, mutants in files.values()
    }


def _mutant(record: Record, line: int, length: int, indentation: int = 0) -> dict[str, Any]:
    mut, result = record.mut, record.verdict
    inserts = mut.original_value is None
    # A line of source that ran has a distance, though its circuits may act the same.
    has_run = mut.target_attr == SOURCE and result.distance is not None
    unreached = result.reason == Reason.NOT_REACHED and not has_run
    return {
        "id": record.test.case_id,
        "mutatorName": mut.operator or "none",
        "replacement": (mut.mutated_value or "") + ("\n" if inserts else ""),
        "location": {
            "start": {"line": line, "column": indentation + 1},
            "end": {"line": line, "column": 1 if inserts else indentation + length + 1},
        },
        "status": "NoCoverage" if unreached else _STATUS_OF[result.status],
        "statusReason": record.verdict.message,
        "killedBy": record.killed_by,
    }
