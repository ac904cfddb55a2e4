"""Once the controls are judged: sizes the slices of the gate mutants, and audits the engine."""

from collections.abc import Sequence
from itertools import islice
from random import Random

from quantum_transforms.branches.answers import Answer, BranchStatus
from quantum_transforms.engines.audit import Check, audit_control, audit_mutant
from quantum_transforms.engines.protocol import Cost
from quantum_transforms.mutation.sampling import take_turns
from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.scoring.jobs import engine_for
from quantum_transforms.scoring.prepared_case import PreparedCase, Selection
from quantum_transforms.scoring.slices import MOST_MUTANTS, SlicePlan
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings

AUDITED_MUTANTS = 4

_TARGET_SECONDS = 0.5
# A slice walks the circuit up to its first mutant, which should be a small part of its work.
_WORK_PER_START = 10


def plan_slices(
    prepared: PreparedCase, answers: Sequence[Answer], settings: Settings
) -> tuple[SlicePlan, list[int]]:
    """`answers` are the mutated branch's to the controls. Also gives the keys to audit."""
    if refusal := next((each for each in answers if each.status is not BranchStatus.OK), None):
        problem = (
            f"No branch could run it: gate mutants run on {refusal.name}, which abstains. "
            f"{refusal.message} Choose another --mutated_branch."
        )
        return SlicePlan.unscored(prepared, settings, problem), []
    target = prepared.target(settings)
    for row, answer in zip(target.rows, answers, strict=True):
        engine = engine_for(target, row, settings).first
        if engine.is_audited and (mismatch := audit_control(engine, answer)):
            return SlicePlan.unscored(prepared, settings, mismatch), []
    plan = SlicePlan(
        ranges=prepared.ranges(settings, _slice_size(engine.cost(), len(target.rows))),
        needs_framework=not (engine.takes_every_edit and target.source.makes_only_edits),
    )
    return plan, _keys_to_audit(target, prepared.selection) if engine.is_audited else []


def _slice_size(cost: Cost, num_rows: int) -> int:
    seconds = max(_TARGET_SECONDS / num_rows, _WORK_PER_START * cost.seconds_to_start)
    return max(1, min(MOST_MUTANTS, int(seconds / cost.seconds_per_mutant)))


def _keys_to_audit(target: MutationTarget, selection: Selection) -> list[int]:
    mutants = target.mutants()
    seed = derive_seed(target.seed, "audit", mutants.circuit.fingerprint)
    if selection.keys is not None:
        return Random(seed).sample(selection.keys, min(AUDITED_MUTANTS, selection.size))
    turns = take_turns({name: mutants.total(name) for name in sorted(selection.operators)}, seed)
    return [mutants.key(name, number) for name, number in islice(turns, AUDITED_MUTANTS)]


def audit_mutants(keys: Sequence[int], target: MutationTarget, settings: Settings) -> list[Check]:
    """On one seeded row of the suite."""
    fingerprint = target.mutants().circuit.fingerprint
    row = Random(derive_seed(settings.seed, fingerprint)).choice(target.rows)
    engine, mutants = engine_for(target, row, settings), target.mutants(row.binding)
    changes = mutants.with_keys(keys)
    return [
        audit_mutant(engine.first, change, simulated, mutants.describe(change).name)
        for change, simulated in zip(changes, engine.distributions(changes), strict=True)
    ]
