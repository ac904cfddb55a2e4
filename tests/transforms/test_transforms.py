"""The transforms as people compose them."""

import shutil

import apache_beam as beam
import pytest
from apache_beam.metrics import MetricsFilter
from apache_beam.testing.test_pipeline import TestPipeline as Pipeline
from apache_beam.testing.util import assert_that, equal_to, is_empty
from apache_beam.transforms.window import FixedWindows, TimestampedValue

import quantum_transforms as qt
from tests.support.branches import Model, Reverses
from tests.support.runs import ROOT, Run, contents

ROWS = [{"grover.marked_state": "10", "test.expected": "10"}]


def verdict(record):
    return record["test"]["case_id"], record["assert"]["verdict"]


def test_the_whole_graph_with_its_outputs():
    settings = qt.Settings(operators="marked_state.bitflip")
    with Pipeline(qt.local_runner()) as pipeline:
        batches = pipeline | qt.ReadCases(rows=ROWS) | qt.RunMutationTest(settings)
        flips = [(f"case-000__marked_state_bitflip_{bit}", "FAIL") for bit in (0, 1)]
        verdicts = batches | qt.ExtractVerdicts() | beam.Map(verdict)
        assert_that(verdicts, equal_to([("case-000", "PASS"), *flips]), label="verdicts")
        assert_that(batches | qt.ExtractDissent(), is_empty(), label="dissent")
        survival = batches | qt.SumSurvival() | beam.Map(lambda r: (r["operator"], r["killed"]))
        assert_that(survival, equal_to([("marked_state.bitflip", 2)]), label="survival")
        score = batches | qt.SumScores() | beam.Map(lambda scores: scores["adjusted_score"])
        assert_that(score, equal_to([1.0]), label="score")


def judged(pipeline, settings, deliver):
    prepared = pipeline | qt.ReadCases(rows=ROWS) | qt.ExpandMutants(settings)
    answers = {
        name: deliver(name, prepared | qt.RunBranch(name, settings)) for name in settings.specs
    }
    batches, _slices = (prepared, answers) | qt.JoinBranches() | qt.Judge(settings)
    return batches | qt.ExtractVerdicts()


def test_a_result_delivered_twice_is_one_vote():
    def deliver(name, answers):
        return answers | f"Twice {name}" >> beam.FlatMap(
            lambda keyed: [keyed] * (1 + (name == "model"))
        )

    with Pipeline(qt.local_runner()) as pipeline:
        records = judged(
            pipeline, qt.Settings(operators="none", branches=[Model, Reverses]), deliver
        )
        dissenters = records | beam.Map(lambda record: record["consensus"]["dissenters"])
        assert_that(dissenters, equal_to([["model", "reverses"]]))


def test_a_lost_answer_is_an_error_and_not_a_pass():
    def deliver(name, answers):
        return answers | f"Lose {name}" >> beam.Filter(lambda _: name == "model")

    with Pipeline(qt.local_runner()) as pipeline:
        records = judged(
            pipeline, qt.Settings(operators="none", branches=[Model, Reverses]), deliver
        )
        assert_that(records | beam.Map(verdict), equal_to([("case-000", "ERROR")]))


def test_the_key_is_the_run_and_the_case():
    with Pipeline(qt.local_runner()) as pipeline:
        prepared = (
            pipeline | qt.ReadCases() | qt.ExpandMutants(qt.Settings(run_id="r", operators="none"))
        )
        assert_that(prepared | beam.Keys(), equal_to(["r-case-000", "r-case-001"]))


def test_the_graph_has_one_join_and_no_side_input():
    pipeline = beam.Pipeline(qt.local_runner())
    pipeline | qt.ReadCases() | qt.RunMutationTest() | qt.SumSurvival()
    transforms = pipeline.to_runner_api().components.transforms.values()
    names = [transform.unique_name.rpartition("/")[2] for transform in transforms]
    assert names.count("CoGroupByKey") == 1
    assert sum(name.startswith("RunBranch(") for name in names) == 3
    assert any(
        transform.spec.urn == "beam:transform:combine_per_key:v1" for transform in transforms
    )
    assert not any("side" in tag for transform in transforms for tag in transform.inputs)


def test_counters_report_the_run():
    pipeline = beam.Pipeline(qt.local_runner())
    rows = [*ROWS, {"grover.marked_state": "01", "test.expected": "00"}]
    (
        pipeline
        | qt.ReadCases(rows=rows)
        | qt.RunMutationTest(qt.Settings(operators="marked_state.bitflip"))
    )
    counters = pipeline.run().metrics().query(MetricsFilter().with_namespace("quantum_transforms"))
    found = {each.key.metric.name: each.result for each in counters["counters"]}
    assert found == {"cases": 2, "mutants": 4, "kills": 2, "failures": 1}


def test_arguments_are_checked_at_construction():
    with pytest.raises(qt.UsageError, match="Did you mean 'operators'"):
        qt.Settings(operator="none")
    with pytest.raises(qt.UsageError, match="Did you mean 'cirq'"):
        qt.RunBranch("circ")
    with pytest.raises(qt.UsageError, match=r"row 1: unknown column 'grover\.state'"):
        qt.ReadCases(rows=[{"grover.state": "1"}])


def test_results_keep_the_time_and_window_of_their_own_case():
    def at_its_time(case):
        return TimestampedValue(case, int(case.case_id))

    def placed(keyed, time=beam.DoFn.TimestampParam, window=beam.DoFn.WindowParam):
        return keyed[0], int(time), int(window.start)

    settings = qt.Settings(operators="gate.remove", branches=[Model], run_id="r")
    rows = [ROWS[0] | {"test.case_id": str(time)} for time in (10, 20, 30, 40, 50, 60)]
    with Pipeline(qt.local_runner()) as pipeline:
        cases = pipeline | qt.ReadCases(rows=rows) | beam.Map(at_its_time)
        cases |= beam.WindowInto(FixedWindows(20))
        answers = cases | qt.ExpandMutants(settings) | qt.RunBranch("model", settings)
        expected = [(f"r-{time}", time, time // 20 * 20) for time in range(10, 70, 10)]
        assert_that(answers | beam.Map(placed), equal_to(expected), label="times")
        scores = cases | qt.RunMutationTest(settings) | qt.SumScores()
        controls = scores | beam.Map(lambda totals: totals["controls"])
        assert_that(controls, equal_to([1, 2, 2, 1]), label="windows")


@pytest.mark.parametrize("theirs", ["verdicts-mutants-00000-of-00001.avro", None])
def test_results_replace_no_users_file_and_no_finished_run(tmp_path, write, theirs):
    if theirs:
        write(f"run/{theirs}", "mine")
    else:
        shutil.copytree(ROOT / "tests/stored/format-1/mutation", tmp_path / "run")
    before, pipeline = contents(tmp_path / "run"), beam.Pipeline(qt.local_runner())
    batches = pipeline | qt.ReadCases(rows=ROWS) | qt.RunMutationTest(qt.Settings(branches=[Model]))
    batches | qt.WriteResults(tmp_path / "run")
    with pytest.raises(Exception, match=r"is in the way|holds a finished run"):
        pipeline.run()
    assert before.items() <= contents(tmp_path / "run").items()


def test_results_of_several_windows_are_written_together(tmp_path):
    rows = [ROWS[0] | {"test.case_id": str(time)} for time in (10, 30)]
    with Pipeline(qt.local_runner()) as pipeline:
        cases = pipeline | qt.ReadCases(rows=rows)
        cases |= beam.Map(lambda case: TimestampedValue(case, int(case.case_id)))
        cases |= beam.WindowInto(FixedWindows(20))
        cases | qt.RunMutationTest(qt.Settings(branches=[Model])) | qt.WriteResults(tmp_path)
    assert len(Run(0, tmp_path).controls) == 2
