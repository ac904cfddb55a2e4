"""A mutation run with no Beam pipeline: the stages in turn, in the real worker processes."""

from pipelines.mutation import parser
from pipelines.options import settings_from
from quantum_transforms.records import avro
from quantum_transforms.records.batch import merged
from quantum_transforms.records.estimates import weigh_stratum
from quantum_transforms.records.suite import merge_suite_kills
from quantum_transforms.records.summary import is_trustworthy
from quantum_transforms.records.tally import add
from quantum_transforms.report.terminal import summary_text
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.scoring.slices import Slice
from quantum_transforms.stages.branching import run_branch
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.stages.expanding import expand_case
from quantum_transforms.stages.judging import judge_case
from quantum_transforms.stages.reading import load_cases
from quantum_transforms.stages.reviewing import review
from quantum_transforms.stages.scoring import score_slice
from quantum_transforms.store import run_folder as files
from quantum_transforms.store.manifest import build_manifest
from quantum_transforms.store.run_folder import RunFolder
from quantum_transforms.store.summary import conclude_mutation
from tests.support.runs import Run


def batches_of(cases, dispatch):
    for case in cases:
        for prepared in expand_case(case, dispatch):
            answers = {
                name: run_branch(prepared, name, dispatch) for name in dispatch.settings.specs
            }
            judged = judge_case(prepared, answers, dispatch)
            yield merged([score_slice(e, dispatch) if isinstance(e, Slice) else e for e in judged])


def summed_tallies(batch):
    tallies = {}
    for group, tally in batch.tallies.items():
        for target, terms in weigh_stratum(group, tally):
            add(tallies.setdefault(target, {}), terms)
    return [group._asdict() | {"counters": tally} for group, tally in tallies.items()]


def run_stages(arguments, path):
    options, unknown = parser("mutation").parse(arguments)
    assert not unknown
    settings, storage = settings_from(options), BeamStorage()
    sources = {name: options[name] for name in ("matrix", "programs", "mutants") if name in options}
    dispatch, folder = Dispatch(settings, storage), RunFolder(storage, str(path))
    batches = list(batches_of(load_cases(storage, settings, **sources), dispatch))
    whole = merged(batches)
    reviews = [review(merge_suite_kills(b.suite_kills), dispatch) for b in batches if b.suite_kills]

    def encoded(schema, records):
        return avro.block([data for record in records for data in avro.encode(schema, record)])

    folder.claim(build_manifest("mutation", settings, ""))
    for name, blocks in {
        files.CONTROL_FILES: whole.controls,
        files.MUTANT_FILES: whole.mutants,
        files.TALLY_FILES: encoded("tally", summed_tallies(whole)),
        files.SUITE_FILES: encoded("suite", reviews),
    }.items():
        header = avro.header(files.SCHEMA_OF_FILES[name])
        (path / f"{name}-00000-of-00001.avro").write_bytes(header + blocks)
    summary = conclude_mutation(folder)
    folder.write_json(files.SUMMARY, summary)
    return Run(0 if is_trustworthy(summary) else 3, path, summary_text(folder, summary))
