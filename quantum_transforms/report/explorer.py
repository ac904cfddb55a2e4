"""The data behind the report's circuit drawings and lists of mutants, within a budget of bytes."""

import json
from collections import Counter
from collections.abc import Mapping
from itertools import islice
from operator import attrgetter
from typing import Any

from quantum_transforms.circuit.gates import GATES, Controlled, base_name
from quantum_transforms.circuit.model import Gate, Measure, Operation, condition_of, qubits_of
from quantum_transforms.circuit.program import Names
from quantum_transforms.records.record import SOURCE, Record
from quantum_transforms.report import wording
from quantum_transforms.report.stored import Drawing, StoredRun
from quantum_transforms.verdicts.status import Status

_MUTANT_BYTES, _DRAWING_BYTES = 5_000_000, 2_000_000
_MOST_PROGRAMS = 2000
_CONTROL_OUTCOMES = 4


class Explorer:
    """`data` goes to the page's script, and `left_out` says what did not fit."""

    def __init__(self, run: StoredRun) -> None:
        self.run = run
        self._controls = {record.test.case_id: record for record in run.controls}
        self._suites = {suite["case_id"]: suite["tests"] for suite in run.summary.get("suites", ())}
        self._texts: dict[str | None, int] = {}
        self._spent = 0
        programs = self._programs()
        self.data = {"programs": list(programs.values()), "texts": list(self._texts)}
        self.left_out = self._left_out(programs)

    def _programs(self) -> dict[str, Any]:
        programs: dict[str, Any] = {}
        for record in self.run.mutants:
            base = record.base_id
            if self._spent > _MUTANT_BYTES:
                break
            if base in programs or len(programs) < _MOST_PROGRAMS:
                name = record.test.program or "Grover search"
                label = wording.clipped(name if name == base else f"{name} ({base})")
                programs.setdefault(base, {"label": label, "mutants": []})["mutants"].append(
                    self._mutant(record)
                )
        spent = 0
        for base, program in programs.items():
            drawing = self.run.drawings.get(base)
            if spent < _DRAWING_BYTES and drawing and drawing.counts and drawing.circuit:
                program["drawing"] = self._drawing(drawing)
                spent += _size(program["drawing"])
        return programs

    def _text(self, text: str | None) -> int:
        """Most texts come up many times, and are stored once."""
        if text not in self._texts:
            self._texts[text] = len(self._texts)
            self._spent += _size(text)
        return self._texts[text]

    def _mutant(self, record: Record) -> list[Any]:
        mut, result = record.mut, record.verdict
        prefix = "" if mut.target_attr in ("circuit", SOURCE) else f"{mut.target_attr} = "
        old, new = (value and prefix + value for value in (mut.original_value, mut.mutated_value))
        texts = (
            result.status,
            mut.operator,
            old,
            new,
            wording.clipped(record.verdict.message, 600),
        )
        row = [
            wording.clipped(record.test.case_id),
            *map(self._text, (*texts, wording.tested_with(record))),
            mut.place,
            mut.position,
            _rounded(result.distance),
            self._comparison(record),
        ]
        self._spent += _size(row)
        return row

    def _control_of(self, record: Record) -> Record | None:
        """Of a suite's rows, the one whose results the record shows."""
        tests = [test["case_id"] for test in self._suites.get(record.base_id, ())]
        rows = (self._controls.get(name) for name in (*record.killed_by, *tests, record.base_id))
        shown = attrgetter("input", "parameters")
        return next((row for row in rows if row and shown(row.test) == shown(record.test)), None)

    def _comparison(self, record: Record) -> list[Any]:
        """Outcome, the control's probability, and the mutant's. Below 0 means at most that much."""
        own = next((each for each in record.verdict.branches if each.counts), None)
        if own is None:
            return []
        shots = record.test.shots
        mutant = own.probabilities or {bits: count / shots for bits, count in own.counts.items()}
        row = self._control_of(record)
        voter = row and next((each for each in row.verdict.branches if each.name == own.name), None)
        control = voter.likeliest() if voter else {}
        outcomes = dict.fromkeys([*islice(control, _CONTROL_OUTCOMES), *mutant])
        return [
            value
            for bits in outcomes
            for value in (
                self._text(bits),
                _chance(control, bits) if control else None,
                _chance(mutant, bits),
            )
        ]

    def _drawing(self, drawing: Drawing) -> dict[str, Any]:
        """A device's idle qubits get no row."""
        assert drawing.circuit is not None
        row_of = {qubit: row for row, qubit in enumerate(drawing.circuit.active_qubits)}
        sites = list(drawing.sites)
        sites[1::3] = [row_of.get(qubit, 0) for qubit in sites[1::3]]
        return {
            "qubits": [self._text(drawing.names.qubit(qubit)) for qubit in row_of],
            "operations": [
                [
                    *self._operation(each, drawing.names),
                    *(row_of[q] for q in qubits_of(each) if q in row_of),
                ]
                for each in drawing.circuit.operations
            ],
            "sites": sites,
            "counts": [[*spot, *counts] for spot, counts in sorted(drawing.counts.items())],
        }

    def _operation(self, operation: Operation, registers: Names) -> list[Any]:
        """Its kind, label and full text, and how many of its qubits are controls."""
        if isinstance(operation, Gate):
            controls = (
                len(operation.qubits) - 1 if isinstance(GATES[operation.name], Controlled) else 0
            )
            kind, label = "gate", base_name(operation) if controls else operation.name
        else:
            kind, controls = type(operation).__name__.lower(), 0
            label = f"c{operation.clbit}" if isinstance(operation, Measure) else "|0⟩"
        if condition_of(operation):
            label += "?"
        return [*map(self._text, (kind, label, registers.statement(operation))), controls]

    def _left_out(self, programs: dict[str, Any]) -> list[str]:
        status_of = {index: text for text, index in self._texts.items()}
        listed = Counter(
            status_of[row[1]] for program in programs.values() for row in program["mutants"]
        )
        notes = []
        if listed.total() < self.run.num_mutants:
            survivors = sum(kind["survived"] for kind in self.run.summary["by_kind"].values())
            notes.append(
                f"The lists have {listed.total():,} of the {self.run.num_mutants:,} mutants, with "
                f"{listed[Status.SURVIVED]:,} of the {survivors:,} survivors. Scores, charts and "
                "colours count every mutant, and verdicts-*.avro has them all."
            )
        drawn = sum("drawing" in program for program in programs.values())
        if undrawn := len(self.run.drawings) - drawn:
            circuits = wording.counted(undrawn, "circuit")
            notes.append(f"Not drawn, as too long, too many or not scored: {circuits}.")
        return notes


def _size(value: Any) -> int:
    # The page writes each of < > & ' as six characters.
    text = json.dumps(value)
    return len(text) + 5 * sum(map(text.count, "<>&'"))


def _rounded(number: float | None) -> float | None:
    return None if number is None else float(f"{number:.3g}")


def _chance(kept: Mapping[str, float], bits: str) -> float | None:
    """A record keeps only the likeliest outcomes, which bounds any other."""
    if bits in kept:
        return _rounded(kept[bits])
    rest = 1 - sum(kept.values()) if len(kept) < 64 else 1
    return 0 if rest < 1e-6 else _rounded(-min(rest, list(kept.values())[-1]))
