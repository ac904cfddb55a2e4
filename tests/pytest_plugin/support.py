"""A small project, and ways to read what became of its mutants."""

REMOVALS = "--mutate-operators=gate.remove"

BELL = """
from qiskit import QuantumCircuit

def bell():
    circuit = QuantumCircuit(2)
    circuit.h(0)
    circuit.cx(0, 1)
    return circuit
"""

PREAMBLE = """
import pytest
from circuits import *
from qiskit.quantum_info import Statevector

def is_bell(circuit):
    return Statevector(circuit).equiv([2**-0.5, 0, 0, 2**-0.5])
"""

EXACT = (
    PREAMBLE
    + """
def test_exact():
    assert is_bell(bell())
"""
)


def by_edit(run):
    """Each mutant's result, by its line before and after."""
    return {
        (each["mut"]["original_value"], each["mut"]["mutated_value"]): each["mutation"]
        for each in run.mutants
    }


def removals(run):
    """The status of each line's removal, or the reason if it survived."""
    return {
        each["mut"]["original_value"]: each["mutation"]["reason"] or each["mutation"]["status"]
        for each in run.mutants
        if each["mut"]["operator"] == "gate.remove"
    }
