"""Stim, MQT DDSIM and Aer on wide circuits. Each gives the work to time, or None if it cannot.

As in `peers.py`, building and translating the circuits is left out of the work.
"""

import contextlib
import multiprocessing

import stim
from mqt import ddsim
from mqt.core import load
from qiskit_aer import AerSimulator

from benchmarks.peers import SHOTS
from benchmarks.timing import seconds
from quantum_transforms.branches.qiskit.circuits import to_qiskit
from quantum_transforms.branches.qiskit.instructions import native_circuit
from quantum_transforms.circuit.model import Barrier, Gate, Measure, condition_of

_STIM = {name: name.upper() for name in "x y z h s cx cy cz swap".split()}
_STIM |= {"id": "I", "sdg": "S_DAG", "sx": "SQRT_X", "sxdg": "SQRT_X_DAG"}


def with_stim(circuit):
    lines = []
    for each in circuit.operations:
        if condition_of(each) or (isinstance(each, Gate) and each.name not in _STIM):
            return None
        if isinstance(each, Gate):
            lines.append(f"{_STIM[each.name]} {' '.join(map(str, each.qubits))}")
        elif not isinstance(each, Barrier):
            lines.append(f"{'M' if isinstance(each, Measure) else 'R'} {each.qubit}")
    built = stim.Circuit("\n".join(lines))
    return lambda: built.compile_sampler().sample(SHOTS, bit_packed=True)


def with_ddsim(circuit):
    # DDSIM refuses bits that are never written.
    written = sorted({each.clbit for each in circuit.operations if isinstance(each, Measure)})
    if len(written) < circuit.num_clbits and not circuit.is_dynamic:
        moved = [
            each._replace(clbit=written.index(each.clbit)) if isinstance(each, Measure) else each
            for each in circuit.operations
        ]
        circuit = type(circuit)(circuit.num_qubits, len(written), tuple(moved))
    built = load(to_qiskit(circuit))
    return lambda: ddsim.CircuitSimulator(built).simulate(SHOTS)


def _with_aer(circuit, method):
    simulator = AerSimulator(method=method, max_parallel_threads=1, enable_truncation=False)
    known = [*simulator.configuration().basis_gates, "measure", "reset", "barrier"]
    built = native_circuit(circuit)
    built = built.decompose([name for name in built.count_ops() if name not in known])

    def run():
        assert simulator.run(built, shots=SHOTS).result().success

    return run


def with_aer_stabilizer(circuit):
    is_clifford = all(gate.name in _STIM for gate in circuit.gates)
    return _with_aer(circuit, "stabilizer") if is_clifford else None


def with_aer_mps(circuit):
    return _with_aer(circuit, "matrix_product_state")


def _time_each(peer, circuits, pipe):
    for circuit in circuits:
        work = peer(circuit)
        pipe.send(work and seconds(work, budget=0.05))


def times_of(peer, circuits, patience):
    """For each circuit, its seconds, or None if the peer cannot run it within its `patience`."""
    if not circuits:
        return []
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(
        target=_time_each, args=(peer, circuits, sender)
    )
    process.start()
    sender.close()
    found = []
    with contextlib.suppress(EOFError):
        while len(found) < len(circuits) and receiver.poll(patience(len(found))):
            found.append(receiver.recv())
    process.kill()
    process.join()
    if len(found) == len(circuits):
        return found
    done = len(found) + 1
    return [*found, None, *times_of(peer, circuits[done:], lambda index: patience(done + index))]
