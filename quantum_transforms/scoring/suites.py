"""What a suite's kills say about its rows, and the rows that it lacks."""

import json
from collections import Counter
from typing import Any

import numpy as np

from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.records.suite import Candidate, RowKills, SuiteKills, SuiteReview
from quantum_transforms.scoring.input_search import InputSearch
from quantum_transforms.scoring.set_cover import cover, members
from quantum_transforms.scoring.trials import examined_bindings
from quantum_transforms.settings import Settings
from quantum_transforms.stats.comparisons import NO_SHOTS
from quantum_transforms.stats.histogram import IMPOSSIBLE
from quantum_transforms.verdicts.oracles.table import ORACLES

_MOST_EXPECTED_OUTCOMES = 4096
# A row with a basis input is easier to read, and is taken unless another kills this much more.
_WORTH_OF_SUPERPOSITION = 1.5


def review_suite(kills: SuiteKills, settings: Settings) -> SuiteReview:
    rows = kills.target.rows
    smallest = sorted(cover(kills.killers, [1] * len(rows)))
    suggested, covered = _suggestions(kills, settings)
    return {
        "case_id": rows[0].case_id,
        "program": str(rows[0].path),
        "tests": _kills_by_row(kills),
        "smallest_subset": [rows[index].case_id for index in smallest],
        "survivors": kills.remedies.total() + kills.special.total(),
        "survivors_with_suggestion": covered,
        "suggested_rows": [json.dumps(row) for row in suggested],
    }


def _kills_by_row(kills: SuiteKills) -> list[RowKills]:
    counts = Counter[int]()
    for mask, count in kills.killers.items():
        counts.update(dict.fromkeys(members(mask), count))
    found: list[RowKills] = []
    for index, row in enumerate(kills.target.rows):
        if kills.ran_all:
            total, own = counts[index], kills.killers[1 << index]
            found.append({"case_id": row.case_id, "kills": total, "own_kills": own})
        else:
            # All that is known is that a row which was never the first to kill has none of its own.
            known = None if counts[index] else 0
            found.append({"case_id": row.case_id, "kills": None, "own_kills": known})
    return found


def _suggestions(kills: SuiteKills, settings: Settings) -> tuple[list[dict[str, Any]], int]:
    """The rows, as a matrix has them, and how many survivors they kill."""
    target, search = kills.target, InputSearch.of(kills.target, settings)
    usual = search.candidates
    costs = [1 if set(each.letters) <= {"0", "1"} else _WORTH_OF_SUPERPOSITION for each in usual]
    shots_of = {usual[index]: settings.shots for index in cover(kills.remedies, costs)}
    special = {key: count for key, count in sorted(kills.special.items()) if key[1] != NO_SHOTS}
    for candidate, shots in special:
        shots_of[candidate] = max(shots, shots_of.get(candidate, 0))
    rows = {each: _row(target, search, each, shots) for each, shots in shots_of.items()}
    if ORACLES[settings.oracle].needs_expected:
        rows = {each: row for each, row in rows.items() if "test.expected" in row}
    taken = sum(1 << index for index, candidate in enumerate(usual) if candidate in rows)
    covered = sum(count for mask, count in kills.remedies.items() if mask & taken)
    covered += sum(count for (candidate, _), count in special.items() if candidate in rows)
    named = [
        {"test.case_id": f"{target.case.case_id}-suggested-{number}"} | row
        for number, row in enumerate(rows.values(), len(target.rows))
    ]
    return named, covered


def _row(
    target: MutationTarget, search: InputSearch, candidate: Candidate, shots: int
) -> dict[str, Any]:
    first = target.rows[0]
    noise = {name: value for name, value in first.columns().items() if name.startswith("sim.")}
    row = {
        "circuit.path": first.path,
        **noise,
        "test.partition": "suggested",
        "grover.shots": shots,
    }
    if first.inputs:
        row["circuit.inputs"] = ",".join(map(str, first.inputs))
        row["test.input"] = candidate.letters
    if parameters := examined_bindings(target.program.bindings)[candidate.binding]:
        row["circuit.parameters"] = json.loads(parameters)
    control = search.control(candidate)
    listed = control.listed() if control else None
    if listed and np.count_nonzero(listed.weights >= IMPOSSIBLE) <= _MOST_EXPECTED_OUTCOMES:
        row["test.expected"] = listed.likeliest()
    return row
