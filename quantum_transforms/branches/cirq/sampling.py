"""Runs a circuit that Cirq cannot solve exactly, on whichever of its simulators is quickest."""

import cirq

from quantum_transforms.branches.budget import Effort, why_too_wide
from quantum_transforms.branches.cirq.circuits import cirq_operations, native_circuit
from quantum_transforms.branches.cirq.steps import sample
from quantum_transforms.branches.protocol import Job, Result, UnsupportedError
from quantum_transforms.circuit.deferral import Deferred, defer
from quantum_transforms.circuit.gates import CLIFFORD_GATES
from quantum_transforms.circuit.model import Circuit, Measure, Reset, condition_of
from quantum_transforms.stats.histogram import Histogram

_PATIENCE = 5
_CLASSICAL = {"id", "x", "cx", "ccx", "c3x", "c4x", "mcx", "swap", "cswap"}


def sample_job(job: Job) -> Result:
    circuit, size = job.circuit, job.circuit.num_qubits
    fits, length = size <= job.dense_qubits, len(circuit.operations)
    if fits and job.fewest_shots is None:
        return _on_whole_states(circuit, job.shots, job.seed)
    names = {gate.name for gate in circuit.gates}
    if not circuit.is_noisy and names <= _CLASSICAL:
        return _on_bits(defer(circuit))
    on_whole_states = 0
    if fits:
        on_whole_states = Effort(0, length * (6e-5 + 1e-9 * 2**size)).shots(job, _PATIENCE)
    on_tableaus = shots_on_tableaus(job)
    if on_tableaus > on_whole_states:
        return _on_tableaus(circuit, on_tableaus, job.seed)
    if on_whole_states:
        return _on_whole_states(circuit, on_whole_states, job.seed)
    why = "Cirq is quick only on classical circuits and on small Clifford ones"
    raise UnsupportedError(why_too_wide(job, why))


def shots_on_tableaus(job: Job) -> int:
    """How many Cirq's stabilizer sampler can afford. 0 if that is too few, or it cannot run it."""
    circuit, operations = job.circuit, job.circuit.operations
    is_clifford = {gate.name for gate in circuit.gates} <= CLIFFORD_GATES
    if circuit.is_noisy or any(map(condition_of, operations)) or not is_clifford:
        return 0
    collapses = sum(isinstance(each, Measure | Reset) for each in operations)
    seconds = 2e-5 * (len(operations) + collapses * circuit.num_qubits)
    return Effort(0, seconds).shots(job, _PATIENCE)


def _on_whole_states(circuit: Circuit, shots: int, seed: int) -> Result:
    counts = sample(*native_circuit(circuit), shots, seed)
    return Result(Histogram.of(counts), "cirq-shots", exact=False)


def _on_tableaus(circuit: Circuit, shots: int, seed: int) -> Result:
    counts = sample(*native_circuit(circuit), shots, seed, on_tableaus=True)
    return Result(Histogram.of(counts), "cirq-stabilizer", exact=False)


def _on_bits(static: Deferred) -> Result:
    circuit = cirq.Circuit(map(cirq_operations, static.operations))
    circuit.append(cirq.measure(cirq.LineQubit.range(static.num_wires), key="wires"))
    simulator = cirq.ClassicalStateSimulator()
    (values,) = simulator.run(circuit, repetitions=1).measurements["wires"].tolist()
    outcome = "".join("0" if wire is None else str(values[wire]) for wire in static.readout)
    return Result(Histogram.of({outcome: 1.0}), "cirq-classical")
