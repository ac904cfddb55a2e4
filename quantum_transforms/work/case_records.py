"""The records of a case's controls and config mutants."""

from collections.abc import Sequence

from quantum_transforms.mutation.gate_operators import GATE_OPERATORS
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.estimates import POPULATION
from quantum_transforms.verdicts.rulings import Ruling
from quantum_transforms.verdicts.tally import AUDITED, CONFIG, CONTROLS, GATE, Group, Tally
from quantum_transforms.work.batches import (
    Batch,
    batch_of,
    merged,
    stratum_key,
    template,
    with_strata,
)
from quantum_transforms.work.experiment import Experiment, mutant_id
from quantum_transforms.work.judging import failed_control


def case_batch(
    experiment: Experiment, rulings: Sequence[Ruling], audited: int, settings: Settings
) -> Batch:
    rows = experiment.case.rows
    batches = [Batch({}, _case_tallies(experiment, rulings, audited, settings))]
    for variant, ruling in zip(experiment.variants, rulings, strict=True):
        base, record = rows[variant.base], template(variant.row, ruling, settings)
        if mutant := variant.mutant:
            record["test"]["case_id"] = mutant_id(base, mutant.name)
            record["mut"] |= {
                "applied": True,
                "operator": mutant.operator,
                "base_case_id": base.case_id,
                "target_attr": mutant.column,
                "original_value": mutant.original,
                "mutated_value": mutant.mutated,
            }
            batches.append(batch_of(record, 1, CONFIG, [base], settings))
        elif not base.applied:
            batches.append(batch_of(record, 1, CONTROLS, [base], settings))
        elif not experiment.selection.size:
            # The row asked for a mutant and got none, so its error is the only record of it.
            batches.append(batch_of(record, 1, GATE, [base], settings))
    return with_strata(merged(batches), experiment.case.case_id, settings)


def _case_tallies(
    experiment: Experiment, rulings: Sequence[Ruling], audited: int, settings: Settings
) -> dict[str, Tally]:
    tallies: dict[str, Tally] = {Group("all", GATE).key: {AUDITED: audited}} if audited else {}
    passed = not failed_control(experiment, rulings)
    for operator, total in experiment.totals.items():
        kind = GATE if operator in GATE_OPERATORS else CONFIG
        if not total:
            tallies[Group("idle", kind, operator).key] = {"cases": 1}
        elif passed and settings.mutants_per_row is not None:
            tallies[stratum_key(kind, operator, experiment.case.case_id)] = {POPULATION: total}
    return tallies
