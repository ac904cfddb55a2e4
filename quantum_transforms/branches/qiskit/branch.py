"""Qiskit, simulated by Aer."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cache, lru_cache
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit.quantum_info import Operator
from qiskit_aer import AerSimulator

from quantum_transforms.branches.protocol import (
    Branch,
    ImportedCircuit,
    Job,
    Result,
    is_from,
    static_form,
)
from quantum_transforms.branches.qiskit import importing
from quantum_transforms.branches.qiskit.circuits import (
    NO_LIMITS,
    append_plain,
    append_unchecked,
    enter_condition,
    qiskit_gate,
    round_trip,
)
from quantum_transforms.branches.qiskit.flattening import from_qiskit
from quantum_transforms.branches.qiskit.routes import ROUTES
from quantum_transforms.branches.qiskit.steps import channel, execute, sample
from quantum_transforms.branches.routes import Route
from quantum_transforms.circuit.deferral import Deferred
from quantum_transforms.circuit.grover import Grover
from quantum_transforms.circuit.model import Barrier, Channel, Circuit, Gate
from quantum_transforms.circuit.noise import with_explicit_readout
from quantum_transforms.circuit.program import Parameters
from quantum_transforms.limits import Limits
from quantum_transforms.stats.histogram import Histogram

_MOST_NOISY_WIRES = 11
# With truncation Aer fails on an `if` that acts on an otherwise idle qubit. It also rounds saved
# values to zero by default.
_OPTIONS: dict[str, Any] = {"enable_truncation": False, "zero_threshold": 0.0}


class QiskitBranch(Branch):
    name = "qiskit"

    def grover(self, search: Grover) -> Circuit:
        size = len(search.marked_state)
        circuit, everything = QuantumCircuit(size), range(size)

        def reflect(zeros: Sequence[int]) -> None:
            for qubit in zeros:
                circuit.x(qubit)
            circuit.h(size - 1)
            circuit.append(library.MCXGate(size - 1) if size > 1 else library.XGate(), everything)
            circuit.h(size - 1)
            for qubit in zeros:
                circuit.x(qubit)

        circuit.h(everything)
        for _ in range(search.iterations):
            if search.barriers:
                circuit.barrier()
            reflect([qubit for qubit in everything if search.marked_state[qubit] == "0"])
            if search.barriers:
                circuit.barrier()
            circuit.h(everything)
            reflect(everything)
            circuit.h(everything)
        return from_qiskit(circuit, NO_LIMITS)

    def import_circuit(
        self, given: object, limits: Limits, parameters: Parameters
    ) -> ImportedCircuit | None:
        return importing.read(given, limits, parameters) if is_from(given, "qiskit") else None

    def routes(self) -> Mapping[str, Route]:
        return ROUTES

    def run(self, job: Job) -> Result:
        return self.run_batch([job])[0]

    def run_batch(self, jobs: Sequence[Job]) -> list[Result]:
        results: dict[int, Result] = {}
        batches: dict[str, dict[int, Deferred]] = {}
        for index, job in enumerate(jobs):
            circuit = (
                round_trip(job.circuit, job.output_format) if job.output_format else job.circuit
            )
            if static := static_form(circuit, _MOST_NOISY_WIRES):
                method = "density_matrix" if circuit.is_noisy else "statevector"
                batches.setdefault(method, {})[index] = static
            else:
                results[index] = _sample(circuit, job.shots, job.seed)
        for method, batch in batches.items():
            results.update(zip(batch, _run_exactly(list(batch.values()), method), strict=True))
        return [results[index] for index in range(len(jobs))]


@cache
def _simulator(method: str) -> AerSimulator:
    return AerSimulator(method=method, **_OPTIONS)


def _run_exactly(statics: list[Deferred], method: str) -> list[Result]:
    circuits = []
    for static in statics:
        circuit = QuantumCircuit(static.num_wires)
        for operation in static.operations:
            for instruction, wires in _instructions(operation, method):
                append_unchecked(circuit, instruction, wires)
        circuit.save_probabilities()
        circuits.append(circuit)
    result = execute(_simulator(method), circuits, shots=1)
    return [
        Result(Histogram.measured(result.data(i)["probabilities"], static.readout), f"aer-{method}")
        for i, static in enumerate(statics)
    ]


@lru_cache(maxsize=2**14)
def _instructions(
    operation: Gate | Channel | Barrier, method: str
) -> list[tuple[Any, Sequence[int]]]:
    """An operation as Aer takes it, which spares a slow call of the transpiler."""
    if isinstance(operation, Channel):
        return [(channel(operation.kind, *operation.params), [operation.qubit])]
    wires = operation.qubits
    if isinstance(operation, Barrier):
        return [(library.Barrier(len(wires)), wires)]
    gate = qiskit_gate(operation.name, len(wires), operation.params)
    if gate.name in _native_gates(method):
        return [(gate, wires)]
    if operation.name not in ("mcx", "mcp"):
        return [(library.UnitaryGate(Operator(gate)), wires)]
    phases = np.ones(2 ** len(wires), complex)
    phases[-1] = np.exp(1j * operation.params[0]) if operation.params else -1
    basis = [(library.HGate(), wires[-1:])] if operation.name == "mcx" else []
    return [*basis, (library.DiagonalGate(phases.tolist()), wires), *basis]


@cache
def _native_gates(method: str) -> frozenset[str]:
    return frozenset(_simulator(method).configuration().basis_gates)


def native_circuit(circuit: Circuit) -> QuantumCircuit:
    """With Aer's own mid-circuit measurement, reset, `if` and noise."""
    # Aer's own readout error fails in a circuit that has an `if`.
    circuit = with_explicit_readout(circuit)
    target = QuantumCircuit(circuit.num_qubits, circuit.num_clbits)
    for operation in circuit.operations:
        with ExitStack() as scopes:
            if not enter_condition(scopes, target, operation):
                continue
            if isinstance(operation, Gate | Channel):
                bare = operation._replace(condition=())
                for instruction, wires in _instructions(bare, "statevector"):
                    target.append(instruction, wires, copy=False)
            else:
                append_plain(target, operation)
    return target


def _sample(circuit: Circuit, shots: int, seed: int) -> Result:
    # Aer adds the number of the shot to the seed, which must not overflow.
    counts = sample(native_circuit(circuit), shots, seed >> 1, method="statevector", **_OPTIONS)
    return Result(Histogram.of(counts), "aer-shots", exact=False)
