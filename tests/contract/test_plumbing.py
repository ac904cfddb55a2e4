"""What the pipeline assumes of Beam and loky."""

import inspect

import apache_beam as beam
import loky
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.direct.direct_runner import SwitchingDirectRunner
from apache_beam.testing.util import assert_that, equal_to

from quantum_transforms import local_runner


def test_beams_direct_runner_reaches_for_prism():
    runner = beam.runners.create_runner("DirectRunner")
    assert isinstance(runner, SwitchingDirectRunner)
    assert "PrismRunner" in inspect.getsource(runner.run_pipeline)


def test_beam_ignores_a_mistyped_option():
    assert "runer" not in PipelineOptions(["--runer=x"]).get_all_options()


def test_a_join_gives_an_empty_group_for_a_missing_side():
    with beam.Pipeline(local_runner()) as pipeline:
        left, right = (pipeline | name >> beam.Create([(name, 1)] * 2) for name in "ab")
        joined = {"left": left, "right": right} | beam.CoGroupByKey()
        assert_that(
            joined,
            equal_to([("a", {"left": [1, 1], "right": []}), ("b", {"left": [], "right": [1, 1]})]),
        )


def test_loky_reads_its_leak_limit_from_the_environment():
    def limit():
        return loky.process_executor._MAX_MEMORY_LEAK_SIZE

    with loky.ProcessPoolExecutor(1, env={"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}) as executor:
        assert executor.submit(limit).result() == 10**15
