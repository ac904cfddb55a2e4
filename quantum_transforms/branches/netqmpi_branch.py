"""NetQMPI on its Aer backend, with the circuit split over two ranks.

Rank 0 holds the first half of the qubits and rank 1 the rest. For a gate on both, rank 1 sends its
operands to spare qubits of rank 0, and gets them back after it.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from netqmpi.runtime.adapters.aer import AerExecutorAdapter, AerSimulatorConfig
from netqmpi.runtime.adapters.aer.aer_communicator import AerCommunicator

from quantum_transforms.branches.protocol import Branch, Job, Result, UnsupportedError
from quantum_transforms.circuit.model import Circuit, Gate, Measure, Reset, condition_of
from quantum_transforms.circuit.synthesis import in_basic_gates, in_rotations
from quantum_transforms.stats.histogram import Histogram

_OWN_GATES = {"h", "x", "y", "z", "s", "sdg", "t", "tdg", "rx", "ry", "rz"}
_OWN_GATES |= {"cx", "cz", "cp", "crz", "swap", "ccx"}
_SPARE_QUBITS = 2

# NetQMPI runs a file's `main` once for each rank.
_APPLICATION = """
def main(env=None):
    qubits, clbits, calls = {ranks!r}[env.comm.rank]
    with env.comm:
        circuit = env.create_circuit(qubits, clbits)
        for method, *arguments in calls:
            getattr(circuit, method)(*arguments)
"""


class NetQmpiBranch(Branch):
    name = "netqmpi"

    def run(self, job: Job) -> Result:
        circuit = job.circuit
        if circuit.is_noisy:
            raise UnsupportedError("NetQMPI's Aer backend has no noise.")
        if any(map(condition_of, circuit.operations)):
            raise UnsupportedError("NetQMPI's Aer backend has no classically controlled gates.")
        ranks = _Ranks(circuit)
        config = AerSimulatorConfig(shots=job.shots, seed_simulator=job.seed >> 1)
        executor = AerExecutorAdapter(2, config)
        with TemporaryDirectory() as folder:
            Path(folder, "app.py").write_text(_APPLICATION.format(ranks=ranks.programs()))
            applications = executor.build_apps(str(Path(folder, "app.py")), 2)
        communicator = AerCommunicator.communicators[-1]
        executor.run(applications)
        counts: Counter[str] = Counter()
        for key, count in communicator.results.items():
            counts[ranks.outcome(key)] += count
        return Result(Histogram.of(counts), "netqmpi-aer", exact=False)


class _Ranks:
    """The calls that each rank makes. Both have every classical bit, and its last writer counts."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.half = (circuit.num_qubits + 1) // 2
        self.calls: tuple[list[Any], list[Any]] = ([], [])
        self.writer = [0] * circuit.num_clbits
        for operation in circuit.operations:
            if isinstance(operation, Gate):
                for gate in _own_gates(operation):
                    self._add_gate(gate)
            elif isinstance(operation, Measure):
                rank, qubit = divmod(operation.qubit, self.half)
                self.calls[rank].append(("measure", qubit, operation.clbit))
                self.writer[operation.clbit] = rank
            elif isinstance(operation, Reset):
                rank, qubit = divmod(operation.qubit, self.half)
                self.calls[rank].append(("reset", qubit))

    def _add_gate(self, gate: Gate) -> None:
        rank = min(gate.qubits) // self.half
        away = [qubit for qubit in gate.qubits if qubit // self.half != rank]
        local = [self.half + away.index(q) if q in away else q % self.half for q in gate.qubits]
        arguments = [*local, *gate.params] if gate.name == "cp" else [*gate.params, *local]
        moves = [([qubit - self.half], [self.half + index]) for index, qubit in enumerate(away)]
        for home, spare in moves:
            self.calls[1].append(("qsend", home, 0))
            self.calls[0].append(("qrecv", spare, 1))
        self.calls[rank].append((gate.name, *arguments))
        for home, spare in moves:
            self.calls[0].append(("qsend", spare, 1))
            self.calls[1].append(("qrecv", home, 0))

    def programs(self) -> list[tuple[int, int, list[Any]]]:
        sizes = (self.half + _SPARE_QUBITS, max(1, self.circuit.num_qubits - self.half))
        return [
            (size, self.circuit.num_clbits, calls)
            for size, calls in zip(sizes, self.calls, strict=True)
        ]

    def outcome(self, key: str) -> str:
        by_rank = key[::-1].split()
        return "".join(by_rank[rank][clbit] for clbit, rank in enumerate(self.writer))


def _own_gates(gate: Gate) -> Iterator[Gate]:
    for part in [gate] if gate.name in _OWN_GATES else in_basic_gates(gate):
        yield from [part] if part.name in _OWN_GATES else in_rotations(part)
