"""Samples a circuit that Aer cannot solve exactly, by whichever of its methods is quickest."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from qiskit import QuantumCircuit
from qiskit.exceptions import QiskitError
from qiskit.quantum_info import Clifford, Operator

from quantum_transforms.branches.budget import Effort, why_too_wide
from quantum_transforms.branches.protocol import Job, Result, UnsupportedError
from quantum_transforms.branches.qiskit.circuits import (
    append_plain,
    append_unchecked,
    enter_condition,
    qiskit_gate,
)
from quantum_transforms.branches.qiskit.instructions import OPTIONS, instructions, native_circuit
from quantum_transforms.branches.qiskit.steps import sample
from quantum_transforms.circuit.compaction import with_short_conditions
from quantum_transforms.circuit.deferral import Deferred, defer
from quantum_transforms.circuit.line import count_swaps, in_narrow_gates, on_a_line
from quantum_transforms.circuit.model import Circuit, Gate, Measure, Reset, condition_of
from quantum_transforms.stats.histogram import Histogram

_MPS = "matrix_product_state"
# Aer is the one framework that has a method for most wide circuits, so it gets the most time.
_PATIENCE = 120
_ROUNDING = 1e-12


class _Method(NamedTuple):
    engine: str
    effort: Effort
    run: Callable[[int, int], Histogram]
    """From the shots and the seed."""


def sample_job(job: Job) -> Result:
    # Aer adds the number of the shot to the seed, which must not overflow.
    seed, circuit = job.seed >> 1, job.circuit
    fits = circuit.num_qubits <= job.dense_qubits
    if fits and job.fewest_shots is None and not any(job.structure):
        return Result(_on_whole_states(circuit, job.shots, seed), "aer-shots", exact=False)
    methods = [] if circuit.is_noisy else list(_methods(job))
    affordable = [(shots, each) for each in methods if (shots := each.effort.shots(job, _PATIENCE))]
    if not affordable:
        why = "neither Aer's stabilizer method nor its matrix product states suit it"
        raise UnsupportedError(why_too_wide(job, why))
    shots, best = min(affordable, key=lambda pair: pair[1].effort.seconds(pair[0]) / pair[0])
    return Result(best.run(shots, seed), best.engine, exact=False)


def _methods(job: Job) -> Iterator[_Method]:
    circuit, size = with_short_conditions(job.circuit), job.circuit.num_qubits
    # An `if` takes as long as several gates, and longer for each bit that it tests.
    clauses = (clause for each in circuit.operations for clause in condition_of(each))
    length = len(circuit.operations) + sum(8 + 2 * len(clause.clbits) for clause in clauses)
    if size <= job.dense_qubits:
        effort = Effort(1e-4 * length, length * (1e-6 + 3e-9 * 2**size))
        yield _Method("aer-shots", effort, partial(_on_whole_states, circuit))
    if all(_as_clifford(gate.name, len(gate.qubits), gate.params) for gate in circuit.gates):
        collapses = sum(isinstance(each, Measure | Reset) for each in circuit.operations)
        effort = Effort(1e-4 * length, 3e-7 * length + 1.5e-10 * collapses * size**2)
        yield _Method("aer-stabilizer", effort, partial(_on_tableaus, circuit))
    static, (order, bond, _) = defer(circuit), job.structure
    if bond and len(order) == static.num_wires:
        gates, order = in_narrow_gates(static, order)
        # A qubit on its way to another may double each bond that it passes.
        per_gate = 3e-5 + 5e-9 * (4 * bond) ** 3
        count = len(gates) + count_swaps(gates, order) * (0.1 if bond == 1 else 1)
        effort = Effort(per_gate * count, 3e-6 * len(order) * (1 + bond**2 / 32))
        yield _Method(f"aer-{_MPS}", effort, partial(_on_a_chain, static, gates, order, bond))


def _on_whole_states(circuit: Circuit, shots: int, seed: int) -> Histogram:
    return Histogram.of(
        sample(native_circuit(circuit), shots, seed, method="statevector", **OPTIONS)
    )


@lru_cache(maxsize=2**10)
def _as_clifford(name: str, width: int, params: tuple[float, ...]) -> Any:
    """A list with the gate as a circuit of Clifford gates, or an empty one if it is none."""
    if width > 2:
        return []
    matrix = Operator(qiskit_gate(name, width, params))
    try:
        circuit = Clifford.from_operator(matrix).to_circuit()
    except QiskitError:
        return []
    return [circuit] if matrix.equiv(Operator(circuit), rtol=0, atol=_ROUNDING) else []


def _on_tableaus(circuit: Circuit, shots: int, seed: int) -> Histogram:
    target = QuantumCircuit(circuit.num_qubits, circuit.num_clbits)
    for operation in circuit.operations:
        with ExitStack() as scopes:
            if not enter_condition(scopes, target, operation):
                continue
            if isinstance(operation, Gate):
                wires = operation.qubits
                (parts,) = _as_clifford(operation.name, len(wires), operation.params)
                for part in parts.data:
                    on = [wires[parts.find_bit(qubit).index] for qubit in part.qubits]
                    target.append(part.operation, on, copy=False)
            elif isinstance(operation, Measure | Reset):
                append_plain(target, operation)
    return Histogram.of(sample(target, shots, seed, method="stabilizer", **OPTIONS))


def _on_a_chain(
    static: Deferred, gates: list[Gate], order: Sequence[int], bond: int, shots: int, seed: int
) -> Histogram:
    """Aer leaves a qubit where a gate has drawn it, and in that order the bonds may be far larger.

    So unless the state is a product, and any order will do, swaps bring each qubit back.
    """
    target, site_of = QuantumCircuit(len(order), len(order)), np.argsort(order).tolist()
    for gate in on_a_line(gates, order, with_swaps=bond > 1):
        for instruction, sites in instructions(gate, _MPS):
            append_unchecked(target, instruction, sites)
    # Aer samples many times as fast if every qubit is measured.
    target.measure(target.qubits, target.clbits)
    # Its own guess at the memory takes each gate to double a bond, and would refuse most circuits.
    by_site = Histogram.of(sample(target, shots, seed, method=_MPS, max_memory_mb=-1, **OPTIONS))
    bits = np.pad(by_site.bits(), ((0, 0), (0, 1)))
    columns = [-1 if wire is None else site_of[wire] for wire in static.readout]
    return Histogram.of_bits(bits[:, columns], by_site.weights)
