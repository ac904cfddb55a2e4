"""Other simulators, each set up to be as fast as it can be.

Each function takes circuits and returns the work to time. Building and translating the circuits
is left out of it, and so is any verdict: the peers only simulate and sample.
"""

import cirq
import numpy as np
import qsimcirq
import qulacs
from qiskit_aer import AerSimulator
from qulacs import gate as qulacs_gates
from qulacs.circuit import QuantumCircuitOptimizer

from quantum_transforms.branches.cirq.circuits import cirq_operations
from quantum_transforms.branches.qiskit.instructions import native_circuit
from quantum_transforms.circuit.gates import primitives, target_matrix

SHOTS = 1024

_QULACS_FIXED = {
    **{name: name.upper() for name in ("x", "y", "z", "h", "s", "t", "cz", "swap")},
    **{"id": "Identity", "sdg": "Sdag", "tdg": "Tdag", "sx": "sqrtX", "cx": "CNOT"},
}
_QULACS_ROTATIONS = {"rx": "RotX", "ry": "RotY", "rz": "RotZ", "p": "RotZ"}
_QULACS_PAULIS = {"rxx": [1, 1], "rzz": [3, 3]}


def aer(circuits, threads=1):
    simulator = AerSimulator(max_parallel_threads=threads, max_parallel_experiments=threads)
    batch = [native_circuit(circuit) for circuit in circuits]

    def run():
        result = simulator.run(batch, shots=SHOTS).result()
        assert result.success, result.status
        return [result.data(index)["counts"] for index in range(len(batch))]

    return run


def _qulacs_gates(gate):
    if gate.name in _QULACS_FIXED:
        yield getattr(qulacs_gates, _QULACS_FIXED[gate.name])(*gate.qubits)
    elif gate.name in _QULACS_ROTATIONS:
        yield getattr(qulacs_gates, _QULACS_ROTATIONS[gate.name])(*gate.qubits, *gate.params)
    elif gate.name in _QULACS_PAULIS:
        yield qulacs_gates.PauliRotation(gate.qubits, _QULACS_PAULIS[gate.name], -gate.params[0])
    else:
        for part in primitives(gate):
            built = qulacs_gates.DenseMatrix(
                part.qubits[-1], np.reshape(target_matrix(part), (2, 2))
            )
            for control in part.qubits[:-1]:
                built.add_control_qubit(control, 1)
            yield built


def qulacs_loop(circuits, optimise):
    state, batch = qulacs.QuantumState(circuits[0].num_qubits), []
    for circuit in circuits:
        batch.append(qulacs.QuantumCircuit(circuit.num_qubits))
        for gate in circuit.gates:
            for built in _qulacs_gates(gate):
                batch[-1].add_gate(built)

    def run():
        for circuit in batch:
            if optimise:
                circuit = circuit.copy()
                QuantumCircuitOptimizer().optimize_light(circuit)
            state.set_zero_state()
            circuit.update_quantum_state(state)
            state.sampling(SHOTS)

    return run


def qsim_loop(circuits, fusion):
    """Through qsim's C++ entry point: its Cirq wrapper would add milliseconds to each circuit."""
    options = qsimcirq.QSimOptions(max_fused_gate_size=fusion, denormals_are_zeros=True)
    simulator = qsimcirq.QSimSimulator(options)
    idle = cirq.I.on_each(cirq.LineQubit.range(circuits[0].num_qubits))
    batch = [
        qsimcirq.QSimCircuit(cirq.Circuit(idle, map(cirq_operations, circuit.gates)))
        for circuit in circuits
    ]
    translated = [circuit.translate_cirq_to_qsim()[0] for circuit in batch]

    def run():
        for circuit in translated:
            simulator._sim_module.qsim_sample_final(
                options.as_dict() | {"c": circuit, "s": 1}, SHOTS
            )

    return run
