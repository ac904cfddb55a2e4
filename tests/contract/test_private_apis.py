"""Each private API that we lean on does what its one wrapper expects."""

import os

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.local_job_service import SubprocessSdkWorker
from apache_beam.testing.util import assert_that, equal_to
from qiskit import QuantumCircuit
from qiskit.circuit.library import CXGate

from quantum_transforms.branches.qiskit.circuits import append_unchecked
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
import pytest
from quantum_transforms.pytest_plugin import pytest_internals as internals

used, requests, public, private = {}, {}, [], []

def pytest_fixture_setup(fixturedef, request):
    requests[fixturedef] = request

def pytest_runtest_teardown(item):
    used[item.name] = internals.fixtures_of(item)

def pytest_runtest_logreport(report):
    public.append(report)

class Listener:
    def pytest_runtest_logreport(self, report):
        private.append(report)

@pytest.hookimpl(wrapper=True)
def pytest_runtestloop(session):
    yield
    test = session.items[1]
    (fixture,) = (each for each in used[test.name] if each.argname == "shared")
    with internals.reports_only_to(session.config, Listener()):
        internals.run_again(test)
        internals.tear_down(session, test)
        internals.run_again(test)
        internals.forget_value(fixture, requests[fixture])
        internals.run_again(test)
        internals.tear_down(session, None)
    failures = [report.longreprtext for report in private if report.failed]
    print("\\nSEEN", test.module.log, len(public), len(private), failures)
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

def test_gets_it_cached(shared):
    if shared == 3:
        raise ValueError("third")
"""


def test_pytest_reruns_tests_and_fixtures_as_the_plug_in_expects(write, tmp_path):
    write("project/conftest.py", CONFTEST)
    run = run_pytest(write("project/test_it.py", TESTS).parent, tmp_path)
    assert f"SEEN {['up', 'down'] * 3} 6 9 ['ValueError: third']" in run.out, run.out + run.err
    assert (run.code, "2 passed" in run.out) == (0, True)
