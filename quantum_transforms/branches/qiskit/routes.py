"""Qiskit's routes: its importer, each level of its transpiler, and its exporters."""

from functools import partial, reduce

from quantum_transforms.branches.protocol import (
    TOO_WIDE,
    UnsupportedError,
    as_written,
    has_few_basis_states,
    without_noise,
)
from quantum_transforms.branches.qiskit import steps
from quantum_transforms.branches.qiskit.circuits import live_clauses, qiskit_gate
from quantum_transforms.branches.routes import (
    IMPORTED,
    TRANSLATED,
    Probe,
    RouteKind,
    routes_from,
    text_lines,
)
from quantum_transforms.circuit.gates import CLIFFORD_GATES, num_params
from quantum_transforms.circuit.model import (
    Barrier,
    Channel,
    Circuit,
    Clause,
    Gate,
    Measure,
    Operation,
)
from quantum_transforms.circuit.noise import with_explicit_readout
from quantum_transforms.circuit.qasm.declarations import is_version_3
from quantum_transforms.circuit.qasm.writer import condition_registers

IMPORTS = (
    "from qiskit import ClassicalRegister, QuantumRegister",
    "from qiskit.circuit import library",
    "from qiskit.circuit.classical import expr",
)
# Aer's shots are cheap, and more of them show a smaller fault.
_SHOTS = "8 * shots"


def _built(circuit: Circuit) -> list[str]:
    circuit = with_explicit_readout(circuit)
    registers = condition_registers(circuit)
    lines = [
        f"{name} = ClassicalRegister({len(bits)}, {name!r})" for name, bits in registers.items()
    ]
    declared = ", ".join([f"QuantumRegister({circuit.num_qubits}, 'q')", *registers])
    lines.append(f"circuit = QuantumCircuit({declared})")
    for operation in circuit.operations:
        if (clauses := live_clauses(operation)) is None:
            continue
        tests = ", ".join(
            f"circuit.if_test({condition_text(clause, registers)})" for clause in clauses
        )
        lines += (
            [f"with {tests}:", f"    {_statement(operation)}"] if tests else [_statement(operation)]
        )
    return lines


def condition_text(clause: Clause, registers: dict[str, range]) -> str:
    for name, bits in registers.items():
        if clause.equal and clause.clbits == tuple(bits):
            return f"({name}, {clause.value})"
    tests = [
        f"expr.equal(circuit.clbits[{clbit}], {bool(clause.value >> place & 1)})"
        for place, clbit in enumerate(clause.clbits)
    ]
    matches = reduce("expr.logic_and({}, {})".format, tests)
    return matches if clause.equal else f"expr.logic_not({matches})"


def gate_template(name: str, size: int) -> str:
    """Python for a gate of the table, with `{}` for each angle."""
    kind = qiskit_gate(name, size, (0.0,) * num_params(name)).base_class
    controls = [str(size - 1)] if name.startswith("mc") else []
    return f"library.{kind.__name__}({', '.join([*['{}'] * num_params(name), *controls])})"


def _statement(operation: Operation) -> str:
    if isinstance(operation, Gate):
        gate = gate_template(operation.name, len(operation.qubits)).format(*operation.params)
        return f"circuit.append({gate}, {list(operation.qubits)})"
    if isinstance(operation, Channel):
        return f"circuit.append(channel{(operation.kind, *operation.params)}, [{operation.qubit}])"
    if isinstance(operation, Barrier):
        return f"circuit.barrier({list(operation.qubits)})"
    if isinstance(operation, Measure):
        return f"circuit.measure({operation.qubit}, {operation.clbit})"
    return f"circuit.reset({operation.qubit})"


def _solved(probe: Probe, transpiler: str, is_routed: bool = False) -> str:
    if probe.structure is None:
        return f"solve({transpiler}.run(circuit), {_SHOTS}, seed, enable_truncation=False)"
    if has_few_basis_states(probe):
        # Aer's own guess at the memory would refuse most such circuits.
        options = "method='matrix_product_state', max_memory_mb=-1"
    elif not is_routed and {gate.name for gate in probe.circuit.gates} <= CLIFFORD_GATES:
        options = "method='stabilizer'"
    else:
        raise UnsupportedError(TOO_WIDE)
    manager = transpiler if is_routed else "for_wide_methods()"
    return (
        f"sample({manager}.run(circuit), shots // 8 + 1, seed, {options}, enable_truncation=False)"
    )


def _translated(probe: Probe) -> list[str]:
    return [*_built(probe.circuit), f"return {_solved(probe, 'for_aer()')}"]


def _imported(probe: Probe) -> list[str]:
    as_written(probe)
    step = "sample" if probe.circuit.is_dynamic else "solve"
    run = f"{step}(for_aer().run(circuit), {_SHOTS}, seed)"
    return [
        *text_lines(probe),
        f"circuit = load_qasm{2 + is_version_3(probe.text)}(text)",
        f"found = {run if probe.structure is None else _solved(probe, '')}",
        f"return {{bits[-{probe.circuit.num_clbits}:]: n for bits, n in found.items()}}",
    ]


def _optimised(level: int, probe: Probe) -> list[str]:
    solved = _solved(probe, f"for_a_line({level}, circuit.num_qubits)", is_routed=True)
    return [*_built(without_noise(probe)), f"return {solved}"]


def _exported(version: int, probe: Probe) -> list[str]:
    registers = condition_registers(without_noise(probe))
    bits = [f"{name}[{index}]" for name, span in registers.items() for index in range(len(span))]
    error = "qasm2.QASM2ExportError" if version == 2 else "qasm3.QASM3ExporterError"
    return [
        *_built(probe.circuit),
        "try:",
        f"    return qasm{version}.dumps(circuit), {bits}",
        f"except {error} as error:",
        "    return str(error)",
    ]


ROUTES = routes_from(
    {
        TRANSLATED: (RouteKind.SIMULATOR, _translated),
        IMPORTED: (RouteKind.IMPORTER, _imported),
        **{
            f"optimised_{level}": (RouteKind.OPTIMISER, partial(_optimised, level))
            for level in range(4)
        },
        **{
            f"exported_qasm{version}": (RouteKind.EXPORTER, partial(_exported, version))
            for version in (2, 3)
        },
    },
    steps,
    IMPORTS,
)
