"""The circuits that the benchmarks run on, from MQT Bench (Quetschlich, Burgholzer and Wille)."""

import numpy as np
from mqt.bench import BenchmarkLevel, get_benchmark

from quantum_transforms.branches.qiskit.flattening import from_qiskit
from quantum_transforms.cases.case import Case
from quantum_transforms.limits import Limits
from quantum_transforms.mutation.gate_mutants import GateMutants
from quantum_transforms.mutation.gate_operators import DEFAULT_OPERATORS
from quantum_transforms.mutation.sites import Sites


def mqt_circuit(family, qubits):
    source = get_benchmark(family, BenchmarkLevel.ALG, qubits, random_parameters=False)
    angles = np.random.default_rng(qubits).uniform(0, 2 * np.pi, source.num_parameters)
    return from_qiskit(source.assign_parameters(angles), Limits())


def all_edits(circuit):
    mutants = GateMutants(Sites(circuit), 1, Case(()))
    return mutants.at_sites(DEFAULT_OPERATORS, range(len(mutants.sites.listed)))


def sample_of_mutants(circuit, count):
    """Spread evenly over the circuit's mutants."""
    edits = all_edits(circuit)
    return [edits[i].apply(circuit) for i in np.linspace(0, len(edits) - 1, count).astype(int)]
