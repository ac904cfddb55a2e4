"""Every record, for other tools: as CSV, and in the mutation-testing-elements schema."""

import json
from itertools import chain
from typing import Any

from quantum_transforms.report.stored import Record, StoredRun, base_of
from quantum_transforms.store.spreadsheet import csv_text
from quantum_transforms.verdicts import names

_COLUMNS = {
    "test": ("case_id", "program", "partition", "input", "expected", "shots"),
    "mut": (
        "applied",
        "operator",
        "base_case_id",
        "gate",
        "position",
        "position_interval",
        "original_value",
        "mutated_value",
    ),
    "mutation": ("status", "distance", "killed_by", "reason", "shots_needed"),
    "assert": ("verdict", "message"),
    "consensus": ("majority", "dissenters"),
}
_STATUS_OF = {
    names.KILLED: "Killed",
    names.SURVIVED: "Survived",
    names.EQUIVALENT: "Ignored",
    names.EXCLUDED: "Ignored",
    names.ERRED: "RuntimeError",
}


def verdicts_csv(run: StoredRun) -> str:
    own = sorted({name for record in (*run.controls, *run.mutants) for name in record["meta"]})
    fields = [(part, name) for part, columns in _COLUMNS.items() for name in columns]
    # These came later, and go last so that the others keep their places.
    fields += [("mut", "file"), ("mut", "line"), ("test", "parameters")]
    fields += [("meta", name) for name in own]

    def cells(record: Record) -> list[Any]:
        values = (record[part].get(name) for part, name in fields)
        return [" ".join(value) if isinstance(value, list) else value for value in values]

    rows = map(cells, chain(run.controls, run.all_mutants()))
    # The mark tells a spreadsheet that the file is UTF-8.
    return "\ufeff" + csv_text(chain([list(map(".".join, fields))], rows))


def elements_json(run: StoredRun) -> str:
    """Each case is a file, whose source is its flat circuit under one line for the case itself."""
    files: dict[str, Any] = {}
    for record in run.all_mutants():
        base, drawing = base_of(record), run.drawings.get(base_of(record))
        if base not in files:
            lines = []
            if drawing and drawing.circuit:
                lines = list(map(drawing.names.statement, drawing.circuit.operations))
            name = f"{record['test']['program'] or 'grover'} ({base})"
            files[base] = (
                name,
                [f"// {' '.join(name.split())}", *lines, ""],
                [],
            )
        _, lines, mutants = files[base]
        place = record["mut"]["place"]
        line = (
            2 + drawing.sites[3 * place] if drawing and drawing.sites and place is not None else 1
        )
        mutants.append(_mutant(record, line, len(lines[line - 1])))
    listed = {
        name: {"language": "openqasm", "source": "\n".join(lines), "mutants": mutants}
        for name, lines, mutants in files.values()
    }
    version = run.summary["versions"]["quantum-transforms"]
    report = {"schemaVersion": "2", "thresholds": {"high": 80, "low": 60}, "files": listed}
    return json.dumps(report | {"framework": {"name": "quantum-transforms", "version": version}})


def _mutant(record: Record, line: int, length: int) -> dict[str, Any]:
    mut, result = record["mut"], record["mutation"]
    inserts = mut["original_value"] is None
    unreached = result["reason"] == names.NOT_REACHED
    return {
        "id": record["test"]["case_id"],
        "mutatorName": mut["operator"] or "none",
        "replacement": (mut["mutated_value"] or "") + "\n" * inserts,
        "location": {
            "start": {"line": line, "column": 1},
            "end": {"line": line, "column": 1 if inserts else length + 1},
        },
        "status": "NoCoverage" if unreached else _STATUS_OF[result["status"]],
        "statusReason": record["assert"]["message"],
        "killedBy": result["killed_by"],
    }
