"""A pipeline of one's own, with assertions on its verdicts and scores. Run it with pytest."""

import apache_beam as beam
from apache_beam.testing import test_pipeline
from apache_beam.testing.util import assert_that, equal_to

import quantum_transforms as qt

ROWS = [{"grover.marked_state": "110", "grover.num_iterations": 2, "test.expected": "110"}]


def test_one_iteration_too_many_goes_unnoticed():
    settings = qt.Settings(operators="iterations.offbyone,marked_state.bitflip")
    with test_pipeline.TestPipeline(qt.local_runner()) as pipeline:
        batches = pipeline | qt.ReadCases(settings, rows=ROWS) | qt.RunMutationTest(settings)
        records = batches | qt.ExtractVerdicts()
        survivors = (
            records
            | beam.Filter(lambda record: record["mutation"]["status"] == "survived")
            | beam.Map(lambda record: record["mut"]["operator"])
        )
        assert_that(records, qt.all_controls_pass(), label="controls")
        assert_that(
            records, qt.has_verdicts({"case-000__marked_state_bitflip_0": "FAIL"}), label="flip"
        )
        assert_that(survivors, equal_to(["iterations.offbyone"]), label="survivors")
        assert_that(batches | qt.SumScores(), qt.has_score(at_least=0.75), label="score")
