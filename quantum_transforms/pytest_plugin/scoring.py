"""One mutation run, from the workers' first tests to its finished folder."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from quantum_transforms.errors import RunFailedError, listing
from quantum_transforms.pytest_plugin.baseline import Baseline, BaselineRun
from quantum_transforms.pytest_plugin.judging import Judge, Judgement
from quantum_transforms.pytest_plugin.messages import Mutant
from quantum_transforms.pytest_plugin.notes import never_imported, notes_on_choice
from quantum_transforms.pytest_plugin.options import Options
from quantum_transforms.pytest_plugin.pool import Pool
from quantum_transforms.pytest_plugin.progress import Progress
from quantum_transforms.pytest_plugin.records import batches_of
from quantum_transforms.pytest_plugin.storing import StoredJudgements, manifest_of, open_run
from quantum_transforms.pytest_plugin.targets import Target, choose_mutants, marks_by_file
from quantum_transforms.records.batch import merged
from quantum_transforms.records.summary import PytestFacts, Summary
from quantum_transforms.records.tally import Counted
from quantum_transforms.store.run_folder import RunFolder


def run_baseline(pool: Pool, seconds: Mapping[str, float | None], progress: Progress) -> Baseline:
    """`seconds` has what each test took in the user's session, or None if it did not pass."""
    tests = pool.open()
    tests = [test for test in tests if seconds.get(test.nodeid, 0) is not None]
    known = {test: taken for test, taken in seconds.items() if taken is not None}
    return BaselineRun(pool, tests, known).run(progress.start("tests traced", len(tests)))


def choose_targets(named: Sequence[Target], baseline: Baseline, options: Options) -> list[Target]:
    marks = marks_by_file(baseline.marks) if options.uses_marks else {}
    if not marks and not named:
        raise RunFailedError(
            "no test imports a function that is marked with @mutate. Mark one, or name its file "
            "with --mutate-source."
        )
    targets = {target.path: target for target in named}
    targets |= {path: Target.read(Path(path), options) for path in marks if path not in targets}
    tests_in = defaultdict(set)
    for test in baseline.profiles:
        tests_in[str(Path(test.path).resolve())].add(test.function.replace("::", "."))
    for path, target in targets.items():
        choose_mutants(target, marks.get(path, ()), tests_in[path], options)
    chosen = [target for target in targets.values() if target.mutants]
    if (
        chosen
        and len(unused := never_imported(chosen, baseline)) == len(chosen)
        and not options.since
    ):
        raise RunFailedError(
            f"no test imports {listing(unused)}. If the tests import an installed copy, give "
            "--mutate-source the module's name, or install the project with pip install --editable."
        )
    return list(targets.values())


class Scoring:
    def __init__(
        self, pool: Pool, baseline: Baseline, targets: Sequence[Target], options: Options
    ) -> None:
        self.pool, self.baseline, self.options = pool, baseline, options
        self.notes = list(notes_on_choice(targets, baseline, options))
        self.targets = [target for target in targets if target.mutants]
        self.ids = {each: target.id_of(each) for target in self.targets for each in target.mutants}
        self.judge = Judge(baseline)
        self.judgements: dict[Mutant, Judgement] = {}

    def run(self, progress: Progress) -> tuple[RunFolder, Summary]:
        started, manifest = (
            time.perf_counter(),
            manifest_of(self.options, self.targets, self.baseline),
        )
        with open_run(self.options, manifest) as stored:
            num_resumed = self._resume(stored)
            suspects = [test for test, its in self.baseline.profiles.items() if not its.can_repeat]
            list(self.pool.map(self.judge.examine, suspects))
            # A second round is for the kills of tests that have since been found to be flaky.
            while due := [mutant for mutant in self.ids if not self._is_settled(mutant)]:
                tick = progress.start("mutants scored", len(due))
                for mutant, judgement in self.pool.map(self.judge.judge, due):
                    self.judgements[mutant] = judgement
                    stored.save(self.ids[mutant], judgement)
                    tick()
            return stored.folder, self._finish(stored, num_resumed, time.perf_counter() - started)

    def _resume(self, stored: StoredJudgements) -> int:
        for mutant, name in self.ids.items():
            if judgement := stored.load(name):
                self.judgements[mutant] = judgement
                if judgement.unsteady_test:
                    self.judge.flakiness.unsteady.add(judgement.unsteady_test)
        return len(self.judgements)

    def _is_settled(self, mutant: Mutant) -> bool:
        return mutant in self.judgements and self.judge.still_holds(self.judgements[mutant])

    def _finish(self, stored: StoredJudgements, num_resumed: int, seconds: float) -> Summary:
        settings = self.options.settings.model_copy(update={"run_id": stored.run_id})
        batches = [
            batch
            for target in self.targets
            for batch in batches_of(target, self.judgements, self.judge, settings)
        ]
        killers = {each.test for each in self.judgements.values() if each.result.is_kill}
        disbelieved = {each.unsteady_test for each in self.judgements.values()} - {""}
        facts: PytestFacts = {
            "flaky_tests": self.judge.flakiness.flaky_tests(disbelieved, killers),
            "seconds": seconds,
            "seconds_in_tests": self.judge.seconds_in_tests,
        }
        notes = [
            f"{test} is flaky: it both failed and passed on the same code, so it kills nothing."
            for test in facts["flaky_tests"]
        ]
        batch = merged(batches).counting(Counted.REUSED_MUTANTS, num_resumed)
        return stored.finish(batch, self.targets, [*notes, *self.notes], facts)
