"""Reads OpenQASM 2 and 3 with Qiskit's parsers."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from qiskit import QuantumCircuit, qasm2
from qiskit.circuit import IfElseOp, library
from qiskit.exceptions import QiskitError

from quantum_transforms.circuit.declarations import is_version_3, registers
from quantum_transforms.circuit.from_qiskit import from_qiskit, is_in_table
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.circuit.source import Source, without_comments
from quantum_transforms.errors import ProgramError, describe
from quantum_transforms.limits import Limits, check_clbits, check_nesting

_DEFINED_GATE = re.compile(r"\bgate\s+(\w+)")
# The parsers start a message with "file:line,column: ", "line,column: " or "Lline:Ccolumn: ".
_PLACE = re.compile(r"(?:(.*?):)?L?(\d+)(?:,|:C)\d+: (.*)", re.DOTALL)


def read_qasm(source: Source, limits: Limits) -> Circuit:
    """The flat circuit of a program. A `ProgramError` names the file and, if it can, the line."""
    try:
        return from_qiskit(_parse(source, limits), limits)
    except (ProgramError, QiskitError) as error:
        problem = getattr(error, "message", str(error))
    except (ArithmeticError, RecursionError, ValueError, TypeError) as error:
        problem = f"it cannot be evaluated: {describe(error)}"
    if place := _PLACE.fullmatch(problem):
        included = f" (in its include {place[1]})" if place[1] not in (None, "<input>") else ""
        raise ProgramError(f"{source.path}{included}, line {place[2]}: {place[3]}")
    raise ProgramError(f"{source.path}: {problem}")


def _parse(source: Source, limits: Limits) -> QuantumCircuit:
    if source.problem:
        raise ProgramError(source.problem)
    code = "\n".join(map(without_comments, [source.text, *dict(source.includes).values()]))
    if not code.strip():
        raise ProgramError("it is empty. Expected an OpenQASM 2 or 3 program.")
    # Not every statement is a gate, so this only stops files far past the limit, unparsed.
    statements = code.count(";")
    if statements > 2 * limits.max_gates + 10_000:
        limits.check_gates(statements // 2)
    if is_version_3(code):
        # Its parser takes a while to import.
        from quantum_transforms.circuit.qasm3_importer import parse_qasm3

        return parse_qasm3(source, limits)
    return _parse_qasm2(source, code, limits)


def _parse_qasm2(source: Source, code: str, limits: Limits) -> QuantumCircuit:
    declared = registers(code)
    limits.check_qubits(sum(each.size or 0 for each in declared if each.is_quantum))
    check_clbits(sum(each.size or 0 for each in declared if not each.is_quantum))
    with TemporaryDirectory() as folder:
        for name, text in source.includes:
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(without_comments(text), encoding="utf-8")
        parsed = qasm2.loads(
            without_comments(source.text),
            include_path=[folder],
            custom_instructions=_library_gates(code),
            custom_classical=qasm2.LEGACY_CUSTOM_CLASSICAL,
        )
    limits.check_gates(_inlined_size(parsed, {}, 0))
    return parsed


def _library_gates(code: str) -> list[qasm2.CustomInstruction]:
    """The gates that Qiskit writes undefined, less those that the file defines: its own win."""
    own = set(_DEFINED_GATE.findall(code))
    idle = qasm2.CustomInstruction("u0", 1, 1, lambda _cycles: library.IGate(), builtin=True)
    gates = [
        idle if gate.name == "u0" else gate
        for gate in qasm2.LEGACY_CUSTOM_INSTRUCTIONS
        if gate.name not in own
    ]
    # The parser numbers gates wrongly when given one that is neither built in nor declared.
    declared = {"delay"} if re.search(r"\bopaque\s+delay\b", code) else set()
    has_library = "qelib1.inc" in code
    return [
        gate
        for gate in gates
        if gate.builtin or gate.name in declared or (has_library and gate.name != "delay")
    ]


def _inlined_size(parsed: QuantumCircuit, size_of: dict[str, int], depth: int) -> int:
    """Opens each definition once, so that a gate that doubles forty times costs forty steps."""
    check_nesting(depth)
    size = 0
    for instruction in parsed.data:
        operation: Any = instruction.operation
        if isinstance(operation, IfElseOp):
            size += _inlined_size(operation.blocks[0], size_of, depth)
        elif is_in_table(operation):
            size += 1
        elif operation.definition is not None:
            if operation.name not in size_of:
                # An empty body still costs a step to inline.
                inner = _inlined_size(operation.definition, size_of, depth + 1)
                size_of[operation.name] = max(inner, 1)
            size += size_of[operation.name]
    return size
