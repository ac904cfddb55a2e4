"""The circuits that the benchmarks run on, from MQT Bench (Quetschlich, Burgholzer and Wille)."""

from collections import defaultdict
from itertools import count

import numpy as np
import stim
from mqt.bench import BenchmarkLevel, get_benchmark

from quantum_transforms.branches.qiskit.flattening import from_qiskit
from quantum_transforms.cases.case import Case
from quantum_transforms.circuit.model import Circuit, Gate, Measure, Reset
from quantum_transforms.limits import Limits
from quantum_transforms.mutation.gate_mutants import GateMutants
from quantum_transforms.mutation.gate_operators import DEFAULT_OPERATORS
from quantum_transforms.mutation.sites import Sites


def mqt_circuit(family, qubits):
    source = get_benchmark(family, BenchmarkLevel.ALG, qubits, random_parameters=False)
    angles = np.random.default_rng(qubits).uniform(0, 2 * np.pi, source.num_parameters)
    return from_qiskit(source.assign_parameters(angles), Limits())


def surface_code(distance):
    """Stim's memory experiment on the rotated code, with as many rounds as its distance."""
    task = "surface_code:rotated_memory_z"
    operations, number_of, bits = [], defaultdict(count().__next__), count()
    for step in stim.Circuit.generated(task, distance=distance, rounds=distance).flattened():
        for group in step.target_groups() if step.name in ("H", "CX", "M", "MR") else ():
            qubits = tuple(number_of[target.value] for target in group)
            if step.name.startswith("M"):
                operations += [Measure(*qubits, next(bits)), Reset(*qubits)][: len(step.name)]
            else:
                operations.append(Gate(step.name.lower(), qubits))
    return Circuit.build(len(number_of), next(bits), operations)


def gate_mutants(circuit):
    return GateMutants(Sites(circuit), 1, Case(()))


def all_edits(circuit):
    mutants = gate_mutants(circuit)
    return mutants.at_sites(DEFAULT_OPERATORS, range(len(mutants.sites.listed)))


def sample_of_mutants(circuit, count):
    """Spread evenly over the circuit's mutants."""
    edits = all_edits(circuit)
    return [edits[i].apply(circuit) for i in np.linspace(0, len(edits) - 1, count).astype(int)]
