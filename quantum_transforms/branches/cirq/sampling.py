"""Runs a circuit that Cirq cannot solve exactly, on whichever of its simulators is quickest."""

import cirq
import numpy as np

from quantum_transforms.branches.budget import Effort, why_too_wide
from quantum_transforms.branches.cirq.circuits import cirq_operations, native_circuit
from quantum_transforms.branches.cirq.steps import sample
from quantum_transforms.branches.protocol import Job, Result, UnsupportedError
from quantum_transforms.circuit.deferral import Deferred, defer
from quantum_transforms.circuit.model import Circuit, Measure, Reset
from quantum_transforms.stats.histogram import Histogram

_PATIENCE = 5
_CLASSICAL = {"id", "x", "cx", "ccx", "c3x", "c4x", "mcx", "swap", "cswap"}
_CLIFFORD = {"id", "x", "y", "z", "h", "s", "sdg", "sx", "sxdg", "cx", "cy", "cz", "swap"}


def sample_job(job: Job) -> Result:
    circuit, size = job.circuit, job.circuit.num_qubits
    fits, length = size <= job.dense_qubits, len(circuit.operations)
    if fits and job.fewest_shots is None:
        return _on_whole_states(circuit, job.shots, job.seed)
    names = {gate.name for gate in circuit.gates}
    if not circuit.is_noisy and names <= _CLASSICAL:
        return _on_bits(defer(circuit))
    on_whole_states = on_tableaus = 0
    if fits:
        on_whole_states = Effort(0, length * (6e-5 + 1e-9 * 2**size)).shots(job, _PATIENCE)
    is_plain = not any(getattr(each, "condition", ()) for each in circuit.operations)
    if not circuit.is_noisy and is_plain and names <= _CLIFFORD:
        collapses = sum(isinstance(each, Measure | Reset) for each in circuit.operations)
        on_tableaus = Effort(0, 2e-5 * (length + collapses * size)).shots(job, _PATIENCE)
    if on_tableaus > on_whole_states:
        return _on_tableaus(circuit, on_tableaus, job.seed)
    if on_whole_states:
        return _on_whole_states(circuit, on_whole_states, job.seed)
    why = "Cirq is quick only on classical circuits and on small Clifford ones"
    raise UnsupportedError(why_too_wide(job, why))


def _on_whole_states(circuit: Circuit, shots: int, seed: int) -> Result:
    counts = sample(*native_circuit(circuit), shots, seed)
    return Result(Histogram.of(counts), "cirq-shots", exact=False)


def _on_tableaus(circuit: Circuit, shots: int, seed: int) -> Result:
    native, keys = native_circuit(circuit)
    generator = np.random.RandomState(np.random.MT19937(seed))
    measured = cirq.StabilizerSampler(seed=generator).run(native, repetitions=shots).measurements
    bits = np.hstack([measured[key] if key else np.zeros((shots, 1), np.uint8) for key in keys])
    return Result(Histogram.of_bits(bits, np.ones(shots, np.int64)), "cirq-stabilizer", exact=False)


def _on_bits(static: Deferred) -> Result:
    circuit = cirq.Circuit(map(cirq_operations, static.operations))
    circuit.append(cirq.measure(cirq.LineQubit.range(static.num_wires), key="wires"))
    simulator = cirq.ClassicalStateSimulator()
    (values,) = simulator.run(circuit, repetitions=1).measurements["wires"].tolist()
    outcome = "".join("0" if wire is None else str(values[wire]) for wire in static.readout)
    return Result(Histogram.of({outcome: 1.0}), "cirq-classical")
