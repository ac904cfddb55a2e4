"""Qrisp's routes: its importer, its compiler, and its exporter; all with its default settings."""

from quantum_transforms.branches.protocol import (
    TOO_WIDE,
    UnsupportedError,
    as_written,
    has_few_basis_states,
)
from quantum_transforms.branches.qrisp import steps
from quantum_transforms.branches.qrisp.circuits import deferred_gates, gate_calls, refuse_noise
from quantum_transforms.branches.routes import (
    IMPORTED,
    TRANSLATED,
    Probe,
    RouteKind,
    routes_from,
    text_lines,
)
from quantum_transforms.circuit.model import Circuit, Gate, Measure, Reset, condition_of


def _gate_lines(gate: Gate) -> list[str]:
    lines = []
    for method, angles, qubits in gate_calls(gate):
        operands = [f"q[{qubit}]" for qubit in qubits]
        if method == "mcp":
            operation = f"qrisp.PGate({angles[0]!r}).control({len(qubits) - 1})"
            lines.append(f"circuit.append({operation}, [{', '.join(operands)}])")
        elif method == "mcx":
            lines.append(f"circuit.mcx([{', '.join(operands[:-1])}], {operands[-1]})")
        else:
            lines.append(f"circuit.{method}({', '.join([*map(repr, angles), *operands])})")
    return lines


def _with_own_measurements(circuit: Circuit) -> Circuit:
    """Qrisp's own measurement and reset are used. It has no `if`, so that alone is deferred."""
    refuse_noise(circuit)
    if not any(map(condition_of, circuit.operations)):
        return circuit
    size, gates, readout = deferred_gates(circuit)
    final = [Measure(wire, clbit) for clbit, wire in enumerate(readout) if wire is not None]
    return Circuit(size, circuit.num_clbits, (*gates, *final))


def _built(source: Circuit) -> tuple[list[str], list[int | None], int]:
    """Each measurement gets its own bit. Also gives the last for each of ours, and how many."""
    circuit = _with_own_measurements(source)
    lines: list[str] = []
    places: list[int | None] = [None] * circuit.num_clbits
    measured = 0
    for operation in circuit.operations:
        if isinstance(operation, Gate):
            lines += _gate_lines(operation)
        elif isinstance(operation, Reset):
            lines.append(f"circuit.reset(q[{operation.qubit}])")
        elif isinstance(operation, Measure):
            lines.append(f"circuit.measure(q[{operation.qubit}], circuit.clbits[{measured}])")
            places[operation.clbit], measured = measured, measured + 1
    start = [
        f"circuit = qrisp.QuantumCircuit({circuit.num_qubits}, {measured})",
        "q = circuit.qubits",
    ]
    return start + lines, places, measured


def _refuse_dense(probe: Probe) -> None:
    if probe.structure is not None and not has_few_basis_states(probe):
        raise UnsupportedError(TOO_WIDE)


def _translated(probe: Probe) -> list[str]:
    _refuse_dense(probe)
    lines, places, measured = _built(probe.circuit)
    if not measured:
        raise UnsupportedError("No measurement of this program ever takes place.")
    return [*lines, f"return solve(circuit, {places}, {measured})"]


def _imported(probe: Probe) -> list[str]:
    as_written(probe)
    _refuse_dense(probe)
    written = sorted({each.clbit for each in probe.circuit.operations if isinstance(each, Measure)})
    places = [
        written.index(bit) if bit in written else None for bit in range(probe.circuit.num_clbits)
    ]
    return [*text_lines(probe), f"return solve(load(text), {places}, {len(written)})"]


def _optimised(probe: Probe) -> list[str]:
    """Through a session, whose measurement compiles it."""
    refuse_noise(probe.circuit)
    if probe.structure is not None:
        raise UnsupportedError(TOO_WIDE)
    size, gates, readout = deferred_gates(probe.circuit)
    lines = [line for gate in gates for line in _gate_lines(gate)]
    start = [f"q = qrisp.QuantumVariable({size})", "circuit = q.qs"]
    return [*start, *lines, f"return arrange(q.get_measurement(), {list(readout)})"]


def _exported(probe: Probe) -> list[str]:
    lines, places, _ = _built(probe.circuit)
    names = f"[None if at is None else circuit.clbits[at].identifier + '[0]' for at in {places}]"
    return [*lines, f"return circuit.to_qasm2(), {names}"]


ROUTES = routes_from(
    {
        TRANSLATED: (RouteKind.SIMULATOR, _translated),
        IMPORTED: (RouteKind.IMPORTER, _imported),
        "optimised": (RouteKind.OPTIMISER, _optimised),
        "exported_qasm2": (RouteKind.EXPORTER, _exported),
    },
    steps,
)
