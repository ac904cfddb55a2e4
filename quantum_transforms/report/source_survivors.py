"""The survivors of Python source, for the terminal: each as `file:line` with its diff."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from quantum_transforms.records.record import Record
from quantum_transforms.report import wording
from quantum_transforms.verdicts.status import Reason

_MOST_SHOWN = 10


def source_survivors(survivors: Sequence[Record], total: int, folder: str) -> Iterator[str]:
    shown = sorted(most_telling(survivors), key=lambda each: (_is_unseen(each), _place(each)))
    yield "Survivors:" if len(shown) == total else f"{len(shown)} of the {total:,} survivors:"
    for record in shown:
        mut, why = record.mut, record.verdict.message.removeprefix("Survived: ")
        yield f"  {record.test.case_id}  {record.verdict.reason}: {why}"
        for line in wording.diff_lines(mut.original_value, mut.mutated_value):
            yield f"    {wording.clipped(line)}"
    command = ["quantum-transforms", "apply", folder, shown[0].test.case_id]
    yield f"To write one into its file, and try a new test on it: {shlex.join(command)}"


def _place(record: Record) -> tuple[str, int]:
    return record.mut.file or "", record.mut.line or 0


def _is_unseen(record: Record) -> bool:
    return record.verdict.reason != Reason.WEAK_ASSERTION


def most_telling(survivors: Sequence[Record]) -> list[Record]:
    """Each line gets one before any gets two. Missing code is the plainest fault, so it leads."""

    def rank(record: Record) -> tuple[bool, bool, bool]:
        operator = record.mut.operator or ""
        return (
            _is_unseen(record),
            not operator.endswith((".remove", ".drop")),
            operator == "gate.add",
        )

    counts, turns = Counter[tuple[str, int]](), []
    for record in sorted(survivors, key=rank):
        counts[_place(record)] += 1
        turns.append((counts[_place(record)], record))
    return [record for _, record in sorted(turns, key=lambda turn: turn[0])[:_MOST_SHOWN]]
