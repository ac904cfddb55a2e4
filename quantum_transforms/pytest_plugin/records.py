"""The records of one file's mutants."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from quantum_transforms.cases.row import parse_row
from quantum_transforms.pytest_plugin.judging import Judge, Judgement
from quantum_transforms.pytest_plugin.messages import Mutant
from quantum_transforms.pytest_plugin.targets import Target
from quantum_transforms.pytest_plugin.verdicts import control_verdict, mutant_verdict
from quantum_transforms.records.avro import column
from quantum_transforms.records.batch import Batch, batch_of, with_strata
from quantum_transforms.records.record import SOURCE, MutantInfo, Record
from quantum_transforms.records.tally import Counted, Group, Kind
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.verdict import Verdict


def batches_of(
    target: Target, judgements: Mapping[Mutant, Judgement], judge: Judge, settings: Settings
) -> Iterator[Batch]:
    """The file's control, and a batch for each function, which a sample is drawn from."""
    row = parse_row({"circuit.path": "source", "test.case_id": "source"})
    row = row.changed({"circuit.path": target.label, "test.case_id": target.label})
    tests = dict.fromkeys(test for mutant in target.mutants for test in judge.tests_for(mutant))
    profiles = [*(judge.profiles[test] for test in tests), *judge.baseline.broken]
    control = Record.of_row(row, control_verdict(list(dict.fromkeys(profiles))), settings)
    yield batch_of(control, 1, Kind.CONTROL, [row])
    by_function = defaultdict(list)
    for mutant in target.mutants:
        by_function[mutant.edit.function].append(mutant)
    for function, mutants in by_function.items():
        template = _template(control, target, {each: judgements[each] for each in mutants}, judge)
        batch = batch_of(template, len(mutants), Kind.GATE, [row])
        yield with_strata(batch, f"{target.label}:{function}", settings)
    if settings.mutants_per_row is not None:
        for (function, operator), size in target.population.items():
            stratum = Group.stratum(Kind.GATE, operator, f"{target.label}:{function}")
            yield Batch(tallies={stratum: {Counted.POPULATION: size}})


def _template(
    control: Record, target: Target, judgements: Mapping[Mutant, Judgement], judge: Judge
) -> Record:
    edits = [mutant.edit for mutant in judgements]
    verdicts = []
    for mutant, judgement in judgements.items():
        profiles = [judge.profiles[test] for test in judge.tests_for(mutant)]
        verdicts.append(
            mutant_verdict(target, mutant, judgement, profiles or judge.baseline.broken)
        )
    return Record(
        control.test._replace(case_id=column(map(target.id_of, judgements))),
        MutantInfo(
            applied=True,
            seed=control.mut.seed,
            operator=column(edit.operator for edit in edits),
            base_case_id=control.test.case_id,
            target_attr=SOURCE,
            original_value=column(edit.before for edit in edits),
            mutated_value=column(edit.after for edit in edits),
            gate=column(edit.gate for edit in edits),
            file=target.label,
            line=column(edit.line for edit in edits),
        ),
        Verdict(
            kind=column(each.kind for each in verdicts),
            status=column(each.status for each in verdicts),
            message=column(each.message for each in verdicts),
            distance=column(each.distance for each in verdicts),
            reason=column(each.reason for each in verdicts),
        ),
        control.meta,
        column((each.test,) if each.result.is_kill else () for each in judgements.values()),
    )
