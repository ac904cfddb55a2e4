"""Nothing keeps the original alive, and no mutant reaches the next."""

import pytest

from tests.pytest_plugin.support import BELL, EXACT, PREAMBLE, REMOVALS, by_edit, removals

KILLED = {"circuit.h(0)": "killed", "circuit.cx(0, 1)": "killed"}

KEEPERS = {
    "a cache": "import functools\nkept = functools.cache(bell)",
    "a table that keeps the first": "TABLE = {}\nkept = lambda: TABLE.setdefault(2, bell())",
    "the module": "CIRCUIT = bell()\nkept = lambda: CIRCUIT",
    "a default": "def kept(circuit=bell()):\n    return circuit",
}


@pytest.mark.parametrize("keeper", KEEPERS)
def test_a_circuit_that_is_kept_is_the_mutant(project, keeper):
    tests = """
def test_gets_it_first():
    assert kept().num_qubits == 2

def test_gets_it_kept():
    assert is_bell(kept())
"""
    run = project(f"{BELL}\n{KEEPERS[keeper]}\n", PREAMBLE + tests, "--mutate-workers=1")
    assert removals(run) == KILLED
    # These two come after mutants that fail, and the plus state is its own flip.
    found = by_edit(run)
    assert found["circuit.h(0)", "circuit.h(0); circuit.x(0)"]["status"] == "survived"
    assert found["circuit.h(0)", "pass"]["killed_by"] == ["test_it.py::test_gets_it_kept"]


def test_a_wide_fixture_of_a_conftest_gets_the_mutant(project):
    conftest = """
        import pytest
        from circuits import bell

        @pytest.fixture(scope="session")
        def shared():
            return bell()
    """
    tests = (
        "def test_a(shared):\n    assert shared\ndef test_b(shared):\n    assert is_bell(shared)"
    )
    assert removals(project(BELL, PREAMBLE + tests, REMOVALS, conftest=conftest)) == KILLED


def test_a_script_of_gates_outside_any_function(project):
    source = "from qiskit import *\ncircuit = QuantumCircuit(2)\ncircuit.h(0)\ncircuit.cx(0, 1)\n"
    tests = PREAMBLE + "def test_it():\n    assert Statevector(circuit).probabilities()[0] < 0.9\n"
    found = removals(project(source, tests, REMOVALS))
    assert found == {"circuit.h(0)": "killed", "circuit.cx(0, 1)": "weak_assertion"}


def test_a_test_that_needs_an_earlier_one_does_not_kill_for_the_lack_of_it(project):
    tests = """
READY = []

def test_prepares():
    READY.append(1)

def test_needs_it():
    assert READY
    assert Statevector(bell()).probabilities()[0] < 0.9
"""
    found = removals(project(BELL, PREAMBLE + tests, REMOVALS))
    assert found == {"circuit.h(0)": "killed", "circuit.cx(0, 1)": "weak_assertion"}


POOLS = {
    "a pool of Python's": (
        "from concurrent.futures import ThreadPoolExecutor\n"
        "POOL = ThreadPoolExecutor(1)\n"
        "use_threads = lambda: POOL.submit(int).result()\n"
    ),
    "Aer's and the transpiler's": (
        "from qiskit import QuantumCircuit, transpile\n"
        "from qiskit_aer import AerSimulator\n"
        "def use_threads():\n"
        "    circuit, simulator = QuantumCircuit(1, 1), AerSimulator()\n"
        "    circuit.measure(0, 0)\n"
        "    simulator.run(transpile(circuit, simulator)).result()\n"
    ),
    "JAX's": (
        "import itertools, jax.numpy\n"
        "sizes = itertools.count(1)\n"
        "use_threads = lambda: float(jax.numpy.ones(next(sizes)).sum())\n"
    ),
}


@pytest.mark.parametrize("pool", POOLS)
def test_threads_that_an_import_starts_cause_no_timeout(project, pool):
    tests = """
use_threads()

def test_it():
    use_threads()
    assert Statevector(bell()).probabilities()[0] < 0.9
"""
    run = project(BELL, PREAMBLE + POOLS[pool] + tests, REMOVALS)
    assert removals(run) == {"circuit.h(0)": "killed", "circuit.cx(0, 1)": "weak_assertion"}
    assert "timed out" not in str(run.mutants)


def test_a_project_that_cannot_be_imported_twice_gets_new_processes(project):
    guard = "import sys\nsys.imports = getattr(sys, 'imports', 0) + 1\nKEPT = bell()\n"
    tests = """
import sys

def test_it():
    assert sys.imports == 1
    assert Statevector(KEPT).probabilities()[0] < 0.9
"""
    found = removals(project(BELL + guard, PREAMBLE + tests, REMOVALS))
    assert found == {"circuit.h(0)": "killed", "circuit.cx(0, 1)": "weak_assertion"}


def test_a_hang_is_a_kill_and_a_dead_process_costs_one_mutant(project):
    source = "import ctypes, os, sys\nfrom qiskit import QuantumCircuit\n"
    mishaps = {"x": "pass", "y": "ctypes.string_at(0)", "z": "os._exit(0)", "h": "sys.exit(0)"}
    for gate, mishap in mishaps.items():
        source += (
            f"def with_{gate}():\n    circuit = QuantumCircuit(1)\n    circuit.{gate}(0)\n"
            f"    while not circuit.data:\n        {mishap}\n    return circuit\n"
        )
    tests = "".join(f"def test_{gate}():\n    assert with_{gate}()\n" for gate in mishaps)
    run = project(source + BELL, EXACT + tests, REMOVALS)
    statuses = [
        each["mutation"]["status"] for each in sorted(run.mutants, key=lambda r: r["mut"]["line"])
    ]
    assert statuses == ["killed", "unviable", "unviable", "unviable", "killed", "killed"]
    assert ("timed out" in str(run.mutants), "Segmentation" in str(run.mutants)) == (True, True)


def test_a_system_that_cannot_fork_gets_the_same_results(project):
    conftest = """
        import os, sys

        sys.modules["__main__"].CAN_FORK = False
        os.fork = None
    """
    source = f"{BELL}\n{KEEPERS['a cache']}\n"
    tests = "def test_it():\n    assert Statevector(kept()).probabilities()[0] < 0.9\n"
    found = removals(project(source, PREAMBLE + tests, REMOVALS, conftest=conftest))
    assert found == {"circuit.h(0)": "killed", "circuit.cx(0, 1)": "weak_assertion"}
