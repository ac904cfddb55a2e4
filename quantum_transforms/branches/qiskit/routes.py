"""Qiskit's routes: its importer, each level of its transpiler, and its exporters."""

from functools import partial, reduce

from quantum_transforms.branches.protocol import as_written, without_noise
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

_IMPORTS = (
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
        tests = ", ".join(f"circuit.if_test({_test(clause, registers)})" for clause in clauses)
        lines += (
            [f"with {tests}:", f"    {_statement(operation)}"] if tests else [_statement(operation)]
        )
    return lines


def _test(clause: Clause, registers: dict[str, range]) -> str:
    for name, bits in registers.items():
        if clause.equal and clause.clbits == tuple(bits):
            return f"({name}, {clause.value})"
    tests = [
        f"expr.equal(circuit.clbits[{clbit}], {bool(clause.value >> place & 1)})"
        for place, clbit in enumerate(clause.clbits)
    ]
    matches = reduce("expr.logic_and({}, {})".format, tests)
    return matches if clause.equal else f"expr.logic_not({matches})"


def _statement(operation: Operation) -> str:
    if isinstance(operation, Gate):
        kind = qiskit_gate(operation.name, len(operation.qubits), operation.params).base_class
        controls = [len(operation.qubits) - 1] if operation.name.startswith("mc") else []
        arguments = ", ".join(map(repr, [*operation.params, *controls]))
        return f"circuit.append(library.{kind.__name__}({arguments}), {list(operation.qubits)})"
    if isinstance(operation, Channel):
        return f"circuit.append(channel{(operation.kind, *operation.params)}, [{operation.qubit}])"
    if isinstance(operation, Barrier):
        return f"circuit.barrier({list(operation.qubits)})"
    if isinstance(operation, Measure):
        return f"circuit.measure({operation.qubit}, {operation.clbit})"
    return f"circuit.reset({operation.qubit})"


def _solved(transpiler: str) -> str:
    return f"return solve({transpiler}.run(circuit), {_SHOTS}, seed, enable_truncation=False)"


def _translated(probe: Probe) -> list[str]:
    return [*_built(probe.circuit), _solved("for_aer()")]


def _imported(probe: Probe) -> list[str]:
    as_written(probe)
    return [
        *text_lines(probe),
        f"circuit = for_aer().run(load_qasm{2 + is_version_3(probe.text)}(text))",
        f"found = {'sample' if probe.circuit.is_dynamic else 'solve'}(circuit, {_SHOTS}, seed)",
        f"return {{bits[-{probe.circuit.num_clbits}:]: n for bits, n in found.items()}}",
    ]


def _optimised(level: int, probe: Probe) -> list[str]:
    return [*_built(without_noise(probe)), _solved(f"for_a_line({level}, circuit.num_qubits)")]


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
    _IMPORTS,
)
