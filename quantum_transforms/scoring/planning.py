"""Once the controls are judged: sizes the slices of the gate mutants, and audits the engine."""

from collections.abc import Mapping, Sequence
from itertools import islice
from random import Random

from quantum_transforms.branches.answers import Answer, BranchStatus
from quantum_transforms.engines.audit import Check, audit_control, audit_mutant
from quantum_transforms.engines.cost import Cost
from quantum_transforms.engines.table import NATIVE
from quantum_transforms.mutation.sampling import take_turns
from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.scoring.jobs import engine_for
from quantum_transforms.scoring.judging import Replies
from quantum_transforms.scoring.prepared_case import PreparedCase, Selection
from quantum_transforms.scoring.slices import MOST_MUTANTS, SlicePlan
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings

AUDITED_MUTANTS = 4

_TARGET_SECONDS = 0.5
# A slice walks the circuit up to its first mutant, which should be a small part of its work.
_WORK_PER_START = 10
_MOST_BITS_OF_OUTCOMES = 2**21
"""Of one outcome for each mutant of a slice. Its records take a hundred times as many bytes."""


def auditor_of(prepared: PreparedCase, replies: Replies, settings: Settings) -> str:
    """The mutated branch. Where only the width keeps that from voting, another one will do."""
    names = [settings.mutated, *settings.specs]
    if prepared.is_wide and settings.engine != NATIVE:
        names.sort(key=lambda name: _refusal(of_controls(prepared, replies[name])) is not None)
    return names[0]


def of_controls(prepared: PreparedCase, answers: Mapping[int, Answer]) -> list[Answer]:
    return [answers[index] for index in range(len(prepared.case.rows))]


def _refusal(answers: Sequence[Answer]) -> Answer | None:
    return next((each for each in answers if each.status is not BranchStatus.OK), None)


def plan_slices(
    prepared: PreparedCase, auditor: str, answers: Sequence[Answer], settings: Settings
) -> tuple[SlicePlan, list[int]]:
    """`answers` are the auditing branch's to the controls. Also gives the keys to audit."""
    if refusal := _refusal(answers):
        problem = (
            f"No branch could run it: gate mutants run on {refusal.name}, which abstains. "
            f"{refusal.message} Choose another --mutated_branch."
        )
        return SlicePlan.unscored(prepared, settings, problem), []
    target, branch = prepared.target(settings), settings.specs[auditor]
    seconds_to_start = seconds_per_mutant = 0.0
    for row, answer in zip(target.rows, answers, strict=True):
        chosen = engine_for(target, row, settings)
        engine, cost = chosen.first, chosen.first.cost()
        is_due = engine.is_audited and not answer.spilled_as
        if is_due and (mismatch := audit_control(engine, answer, branch)):
            return SlicePlan.unscored(prepared, settings, mismatch), []
        seconds_to_start += cost.seconds_to_start
        seconds_per_mutant += cost.seconds_per_mutant
    size = _slice_size(Cost(seconds_to_start, seconds_per_mutant), chosen.tested.circuit.width)
    has_rewrites = not (target.source.makes_only_edits or chosen.tested.is_wide)
    plan = SlicePlan(prepared.ranges(settings, size), chosen.may_need_framework or has_rewrites)
    return plan, _keys_to_audit(target, prepared.selection) if engine.is_audited else []


def audit_controls(
    prepared: PreparedCase, auditor: str, answers: Mapping[int, Answer], settings: Settings
) -> str | None:
    """For the rows whose answers `plan_slices` got without their outcomes. Gives any mismatch."""
    target, branch = prepared.target(settings), settings.specs[auditor]
    for index, answer in answers.items():
        engine = engine_for(target, target.rows[index], settings).first
        if engine.is_audited and (mismatch := audit_control(engine, answer, branch)):
            return mismatch
    return None


def _slice_size(cost: Cost, width: int) -> int:
    seconds = max(_TARGET_SECONDS, _WORK_PER_START * cost.seconds_to_start)
    most = min(MOST_MUTANTS, _MOST_BITS_OF_OUTCOMES // width)
    return max(1, min(most, int(seconds / cost.seconds_per_mutant)))


def _keys_to_audit(target: MutationTarget, selection: Selection) -> list[int]:
    mutants = target.mutants()
    seed = derive_seed(target.seed, "audit", mutants.circuit.fingerprint)
    if selection.keys is not None:
        return Random(seed).sample(selection.keys, min(AUDITED_MUTANTS, selection.size))
    turns = take_turns({name: mutants.total(name) for name in sorted(selection.operators)}, seed)
    return [mutants.key(name, number) for name, number in islice(turns, AUDITED_MUTANTS)]


def audit_mutants(
    keys: Sequence[int], target: MutationTarget, auditor: str, settings: Settings
) -> list[Check]:
    """On one seeded row of the suite."""
    fingerprint = target.mutants().circuit.fingerprint
    row = Random(derive_seed(settings.seed, fingerprint)).choice(target.rows)
    engine, mutants = engine_for(target, row, settings), target.mutants(row.binding)
    changes, branch = mutants.with_keys(keys), settings.specs[auditor]
    return [
        audit_mutant(engine.first, change, simulated, mutants.describe(change).name, branch)
        for change, simulated in zip(changes, engine.distributions(changes), strict=True)
    ]
