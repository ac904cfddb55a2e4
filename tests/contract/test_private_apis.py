"""Each private API that we lean on does what its one wrapper expects."""

import os

import apache_beam as beam
import numpy as np
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.local_job_service import SubprocessSdkWorker
from apache_beam.testing.util import assert_that, equal_to
from qiskit import QuantumCircuit
from qiskit.circuit.library import CXGate

from quantum_transforms.branches.qiskit.circuits import append_unchecked
from quantum_transforms.branches.tracing.of_qiskit import snapshot
from quantum_transforms.circuit.trace import Trace
from quantum_transforms.pytest_plugin.worker.randomness import seed_randomness
from quantum_transforms.runner import beam_internals
from tests.support.runs import run_pytest


def test_the_in_process_runner_runs_in_this_process():
    runner = beam_internals.in_process_runner(PipelineOptions(["--job_name=mine"]))
    assert "mine" in str(runner._provision_info.provision_info.pipeline_options)
    with beam.Pipeline(runner) as pipeline:
        pids = pipeline | beam.Create([0]) | beam.Map(lambda _: os.getpid())
        assert_that(pids, equal_to([os.getpid()]))


@pytest.mark.parametrize(("name", "is_direct"), [("DirectRunner", True), ("PortableRunner", False)])
def test_the_direct_runners_are_told_from_others(name, is_direct):
    assert beam_internals.is_direct(beam.runners.create_runner(name)) == is_direct


def test_beams_flags_can_be_listed():
    unknown, known = beam_internals.unknown_flags(["--runner=x", "--runn=x", "--job_name", "y"])
    assert (unknown, {"--runner", "--flink_master"} <= set(known)) == (["--runn=x"], True)


def test_the_death_of_beams_worker_is_told_from_other_errors():
    # With no worker to run, the method fails at its first line, before it opens any port.
    with pytest.raises(AttributeError) as death:
        SubprocessSdkWorker.run(None)
    with pytest.raises(ZeroDivisionError) as other:
        _ = 1 / 0
    assert [beam_internals.is_worker_death(each.tb) for each in (death, other)] == [True, False]


def test_an_unchecked_append_gives_what_the_public_one_does():
    ours, theirs = QuantumCircuit(3), QuantumCircuit(3)
    append_unchecked(ours, CXGate(), (2, 0))
    theirs.cx(2, 0)
    assert ours == theirs


CONFTEST = """
import ast, pathlib, pytest
from quantum_transforms.pytest_plugin import pytest_internals as internals

seen = []

def execute(module, config):
    text = pathlib.Path(module.__file__).read_text().replace("ORIGINAL", "3")
    internals.rewrite_asserts(tree := ast.parse(text), text, module.__file__, config)
    exec(compile(tree, module.__file__, "exec"), module.__dict__)
    return True

internals.intercept_rewritten_imports(execute)

def pytest_runtest_logreport(report):
    seen.append(report)

@pytest.hookimpl(wrapper=True)
def pytest_runtestloop(session):
    yield
    config, test = session.config, session.items[1]
    internals.keep_hook_from_plugins(
        config, "pytest_runtest_logreport", lambda plugin: getattr(plugin, "seen", None) is seen
    )
    internals.use_temporary_folder(config, config.rootpath)
    internals.run_again(test, session.items[0])
    internals.tear_down(session, test)
    internals.run_again(test, session.items[0])
    internals.tear_down(session, None)
    internals.run_again(test, None)
    failures = [report.longreprtext for report in seen if report.failed]
    print("\\nSEEN", test.module.log, len(seen), failures)
"""

TESTS = """
import pytest

log = []

@pytest.fixture(scope="module")
def shared():
    log.append("up")
    yield log.count("up")
    log.append("down")

def test_sets_up(shared):
    pass

def test_gets_it_cached(shared, tmp_path):
    assert shared != ORIGINAL
"""


def test_pytest_reruns_and_rewrites_tests_as_the_plug_in_expects(write, tmp_path):
    write("project/conftest.py", CONFTEST)
    folder = write("project/test_it.py", TESTS).parent
    run = run_pytest(folder, tmp_path)
    expected = f"SEEN {['up', 'down'] * 3} 15 ['AssertionError: assert 3 != 3']"
    assert expected in run.out, run.out + run.err
    assert (run.code, "2 passed" in run.out) == (0, True)
    assert (folder / "test_gets_it_cached2").is_dir()


def test_numpy_takes_the_entropy_of_an_unseeded_generator_from_where_we_put_it(monkeypatch):
    monkeypatch.setattr(np.random.bit_generator, "randbits", np.random.bit_generator.randbits)
    draws = []
    for seed in (1, 1, 2):
        seed_randomness(seed)
        draws.append(np.random.default_rng().random())
    assert draws[0] == draws[1] != draws[2]


def test_qiskit_says_when_a_block_is_open():
    circuit, trace = QuantumCircuit(1, 1), Trace()
    with circuit.if_test((0, 1)):
        circuit.x(0)
        snapshot(circuit)(trace)
    assert [step.action for step in trace.steps] == ["an open block"]
