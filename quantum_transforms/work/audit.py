"""Checks our engine against the mutated branch's own simulator, before its verdicts count."""

from collections.abc import Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from quantum_transforms.circuit.histogram import Histogram
from quantum_transforms.mutation.sampling import take_turns
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.answers import Answer
from quantum_transforms.verdicts.names import OK
from quantum_transforms.work.benches import ExactBench
from quantum_transforms.work.branching import DISTANCE_TOLERANCE, matches
from quantum_transforms.work.experiment import Mutants, Selection
from quantum_transforms.work.slices import Subject

AUDITED_MUTANTS = 4


class Check(NamedTuple):
    """`made` is False where the branch or the engine could not run the mutant."""

    made: bool
    mismatch: str | None = None


def audited_keys(mutants: Mutants, selection: Selection, seed: int) -> list[int]:
    seed = derive_seed(seed, "audit", mutants.circuit.fingerprint)
    if selection.keys is not None:
        return Random(seed).sample(selection.keys, min(AUDITED_MUTANTS, selection.size))
    turns = take_turns({name: mutants.total(name) for name in sorted(selection.operators)}, seed)
    return [mutants.key(*turn) for turn in islice(turns, AUDITED_MUTANTS)]


def control_mismatch(subject: Subject, answers: Sequence[Answer], settings: Settings) -> str | None:
    """`answers` are the mutated branch's, one for each row."""
    for row, answer in zip(subject.rows, answers, strict=True):
        bench = subject.bench(row, settings)
        if not isinstance(bench, ExactBench) or not bench.control:
            continue
        if not matches(bench.control, answer, bench.job(None), settings):
            return _describe("the unmutated circuit", bench.control, answer)
    return None


def check_mutants(keys: Sequence[int], subject: Subject, settings: Settings) -> list[Check]:
    mutants = subject.mutants(settings)
    row = Random(derive_seed(settings.seed, mutants.circuit.fingerprint)).choice(subject.rows)
    bench = subject.bench(row, settings)
    edits = list(subject.mutants(settings, row.binding).with_keys(keys))
    if not isinstance(bench, ExactBench) or not bench.control:
        return [Check(made=False)] * len(keys)
    checks = []
    for edit, computed in zip(edits, bench.distributions(edits), strict=True):
        answer = bench.answers([edit])[0]
        if not computed or answer.status != OK:
            checks.append(Check(made=False))
            continue
        distance, distribution = computed
        right = matches(distribution, answer, bench.job(edit), settings)
        right = right and abs(distance - distribution.distance(bench.control)) <= DISTANCE_TOLERANCE
        name = f"the mutant {mutants.describe(edit).name}"
        checks.append(Check(True, None if right else _describe(name, distribution, answer)))
    return checks


def _describe(what: str, ours: Histogram, answer: Answer) -> str:
    return (
        f"The audit failed: on {what}, our engine is at distance "
        f"{ours.distance(answer.histogram):.3g} from {answer.name}. No mutant of this program is "
        "scored. Run with --engine native, and please report this."
    )
