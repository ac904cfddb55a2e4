"""What a suite's kills say about its rows, and the rows that it lacks."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.cases.inputs import preparation
from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.histogram import IMPOSSIBLE
from quantum_transforms.engine.results import Array
from quantum_transforms.engine.standard import Terms
from quantum_transforms.settings import Settings
from quantum_transforms.work.benches import probing_bench
from quantum_transforms.work.diagnosis import NO_SHOTS, Candidate, candidate_rows, examined_bindings
from quantum_transforms.work.packed import circuit_of
from quantum_transforms.work.scoring import Scores
from quantum_transforms.work.slices import Subject

_MOST_EXPECTED_OUTCOMES = 4096
# A row with a basis input is easier to read, and is taken unless another kills this much more.
_WORTH_OF_SUPERPOSITION = 1.5


class SuiteFacts(NamedTuple):
    """These add up over a suite's slices. A set of rows or of inputs is a mask of bits."""

    subject: Subject
    killers: Counter[int]
    """Killed mutants, by the set of rows that kill them."""
    remedies: Counter[int]
    """Survivors, by the set of candidate inputs that would kill them."""
    special: Counter[tuple[str, int, int]]
    """The other survivors, by the input, the binding and the shots that would."""

    @classmethod
    def of(cls, subject: Subject, scores: Scores) -> "SuiteFacts":
        killed, found = scores.kills.any(axis=1), scores.diagnosis
        survived = ~killed & ~scores.equivalent
        easy = survived & found.candidates.any(axis=1)
        hard = survived & ~easy
        rows = zip(
            found.best_input[hard].astype(str).tolist(),
            found.best_binding[hard].tolist(),
            found.best_shots[hard].tolist(),
            strict=True,
        )
        return cls(
            subject, _masks(scores.kills[killed]), _masks(found.candidates[easy]), Counter(rows)
        )


def _masks(table: Array) -> Counter[int]:
    packed = np.packbits(table, axis=1, bitorder="little")
    rows = Counter(packed.view(f"V{packed.shape[1]}").ravel().tolist())
    return Counter({int.from_bytes(row, "little"): count for row, count in rows.items()})


def merge_facts(parts: Iterable[SuiteFacts]) -> SuiteFacts:
    listed = list(parts)
    total = SuiteFacts(listed[0].subject, Counter(), Counter(), Counter())
    for part in listed:
        total.killers.update(part.killers)
        total.remedies.update(part.remedies)
        total.special.update(part.special)
    return total


def _members(mask: int) -> list[int]:
    return [place for place in range(mask.bit_length()) if mask >> place & 1]


def cover(sets: Mapping[int, int], costs: list[float]) -> list[int]:
    """Few members that meet every set: the greedy choice, less those that became redundant."""
    chosen, left = list[int](), dict(sets)
    while left:
        gains = [0] * len(costs)
        for mask, count in left.items():
            for member in _members(mask):
                gains[member] += count
        chosen.append(best := max(range(len(costs)), key=lambda each: gains[each] / costs[each]))
        left = {mask: count for mask, count in left.items() if not mask >> best & 1}
    for member in list(chosen):
        others = sum(1 << each for each in chosen if each != member)
        if all(mask & others for mask in sets):
            chosen.remove(member)
    return chosen


def review_suite(facts: SuiteFacts, settings: Settings) -> dict[str, Any]:
    """A record of `schemas/suite.avsc`."""
    rows = facts.subject.rows
    kills = Counter[int]()
    for mask, count in facts.killers.items():
        kills.update(dict.fromkeys(_members(mask), count))
    tests: list[dict[str, Any]] = [
        {"case_id": row.case_id, "kills": kills[index], "own_kills": facts.killers[1 << index]}
        for index, row in enumerate(rows)
    ]
    if settings.stop_at_first_kill and len(rows) > 1:
        # All that is known then: a row that was never the first to kill has no kill of its own.
        tests = [t | {"kills": None, "own_kills": None if t["kills"] else 0} for t in tests]
    suggested, covered = _suggestions(facts, settings)
    return {
        "case_id": rows[0].case_id,
        "program": rows[0].path,
        "tests": tests,
        "smallest_subset": [rows[i].case_id for i in sorted(cover(facts.killers, [1] * len(rows)))],
        "survivors": facts.remedies.total() + facts.special.total(),
        "survivors_with_suggestion": covered,
        "suggested_rows": [json.dumps(row) for row in suggested],
    }


def _suggestions(facts: SuiteFacts, settings: Settings) -> tuple[list[dict[str, Any]], int]:
    """The rows, and how many survivors they kill."""
    first = facts.subject.rows[0]
    num_bindings = len(examined_bindings(facts.subject.bindings))
    candidates = candidate_rows(len(first.inputs or ()), num_bindings, settings.seed)
    costs = [1 if set(c.letters) <= {"0", "1"} else _WORTH_OF_SUPERPOSITION for c in candidates]
    shots_of = {candidates[index]: settings.shots for index in cover(facts.remedies, costs)}
    special = [
        (Candidate(letters, binding), shots, count)
        for (letters, binding, shots), count in sorted(facts.special.items())
    ]
    for candidate, shots, _ in special:
        if shots != NO_SHOTS:
            shots_of[candidate] = max(shots, shots_of.get(candidate, 0))
    rows = {each: _row(facts.subject, each, shots, settings) for each, shots in shots_of.items()}
    useful = {
        k: row for k, row in rows.items() if "test.expected" in row or settings.oracle != "expected"
    }
    mask = sum(1 << index for index, candidate in enumerate(candidates) if candidate in useful)
    covered = sum(count for each, count in facts.remedies.items() if each & mask)
    covered += sum(count for candidate, shots, count in special if shots and candidate in useful)
    numbered = enumerate(useful.values(), len(facts.subject.rows))
    return [
        {"test.case_id": f"{first.case_id}-suggested-{n}"} | row for n, row in numbered
    ], covered


def _row(subject: Subject, candidate: Candidate, shots: int, settings: Settings) -> dict[str, Any]:
    first: Row = subject.rows[0]
    letters, binding = candidate.letters, examined_bindings(subject.bindings)[candidate.binding]
    row = {name: value for name, value in first.columns().items() if name.startswith("sim.")}
    row = {"circuit.path": first.path, **row, "test.partition": "suggested", "grover.shots": shots}
    if first.inputs:
        row |= {"circuit.inputs": ",".join(map(str, first.inputs)), "test.input": letters}
    if binding:
        row["circuit.parameters"] = json.loads(binding)
    circuit, gates = circuit_of(subject.program, binding), preparation(first.inputs, letters)
    control = probing_bench(circuit, first, gates, Terms(settings.shots, 0.5, 0), settings).control
    if control and np.count_nonzero(control.weights >= IMPOSSIBLE) <= _MOST_EXPECTED_OUTCOMES:
        row["test.expected"] = control.likeliest()
    return row
