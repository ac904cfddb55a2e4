"""The records of a case's controls and config mutants."""

from collections.abc import Sequence
from dataclasses import replace

from quantum_transforms.cases.row import Row
from quantum_transforms.mutation.config_operators import CONFIG_OPERATORS, ConfigMutant
from quantum_transforms.mutation.target import mutant_id
from quantum_transforms.records.batch import Batch, batch_of, merged, with_strata
from quantum_transforms.records.places import places_block
from quantum_transforms.records.record import CaseInfo, MutantInfo, Record
from quantum_transforms.records.tally import Counted, Dimension, Group, Kind, Tallies
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.status import Status
from quantum_transforms.verdicts.verdict import Verdict


def case_batch(
    prepared: PreparedCase, verdicts: Sequence[Verdict], audited: int, settings: Settings
) -> Batch:
    batches = [Batch(tallies=_case_tallies(prepared, verdicts, audited, settings))]
    for variant, verdict in zip(prepared.variants, verdicts, strict=True):
        base = prepared.case.rows[variant.base]
        if variant.mutant:
            record = _config_record(variant.mutant, base, verdict, settings)
            batches.append(_counted(record, Kind.CONFIG, base))
        elif not base.applied:
            batches.append(
                batch_of(Record.of_row(base, verdict, settings), 1, Kind.CONTROL, [base])
            )
        elif not prepared.selection.size:
            # The row asked for a mutant and got none, so its error is the only record of it.
            batches.append(_counted(Record.of_row(base, verdict, settings), Kind.GATE, base))
    return with_strata(merged(batches), prepared.case.case_id, settings)


def _counted(mutant: Record, kind: Kind, base: Row) -> Batch:
    return replace(batch_of(mutant, 1, kind, [base]), places=places_block(mutant, 1))


def _config_record(mutant: ConfigMutant, base: Row, verdict: Verdict, settings: Settings) -> Record:
    test = CaseInfo.of(mutant.row, settings)._replace(case_id=mutant_id(base, mutant.name))
    mut = MutantInfo(
        applied=True,
        seed=settings.seed,
        operator=mutant.operator,
        base_case_id=base.case_id,
        target_attr=mutant.column,
        original_value=mutant.original,
        mutated_value=mutant.mutated,
    )
    killed_by = (base.case_id,) if verdict.status is Status.KILLED else ()
    return Record(test, mut, verdict, base.meta, killed_by)


def _case_tallies(
    prepared: PreparedCase, verdicts: Sequence[Verdict], audited: int, settings: Settings
) -> Tallies:
    tallies: Tallies = {Group.total(Kind.GATE): {Counted.AUDITED: audited}} if audited else {}
    is_sampled = settings.mutants_per_row is not None and not prepared.failed_control(verdicts)
    for operator, total in prepared.totals.items():
        kind = Kind.CONFIG if operator in CONFIG_OPERATORS else Kind.GATE
        if not total:
            tallies[Group(Dimension.IDLE, kind, operator)] = {Counted.CASES: 1}
        elif is_sampled:
            stratum = Group.stratum(kind, operator, prepared.case.case_id)
            tallies[stratum] = {Counted.POPULATION: total}
    return tallies
