"""The gates that one program has at hand: those of its libraries, and its own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from openqasm3 import ast

from quantum_transforms.circuit.qasm import libraries
from quantum_transforms.circuit.qasm.dialects import NO_OPERAND, OPAQUE_BODY
from quantum_transforms.circuit.qasm.libraries import LibraryGate
from quantum_transforms.circuit.qasm.syntax import LineError
from quantum_transforms.errors import ProgramError


class OwnGate(NamedTuple):
    """`size` and `depth` are known without inlining, so a gate that is too large costs nothing."""

    parameters: Sequence[str]
    operands: Sequence[str]
    body: Sequence[Any] | None
    """None if it is opaque."""
    include: str | None
    size: int
    depth: int

    @property
    def num_params(self) -> int:
        return len(self.parameters)

    @property
    def arity(self) -> int:
        return len(self.operands)


class GateTable:
    def __init__(self, version: int, files: Sequence[Sequence[Any]]) -> None:
        """`files` has the statements of the program, and those of each file that it includes."""
        self.version = version
        built_in = (
            libraries.BUILT_INTO_VERSION_2 if version == 2 else libraries.BUILT_INTO_VERSION_3
        )
        self._gates: dict[str, LibraryGate | OwnGate] = dict(built_in)
        self._included: set[str] = set()
        self._used: set[str] = set()
        self.extensions: dict[str, None] = {}
        if version == 3 and _is_brakets([statement for file in files for statement in file]):
            self._gates |= {**libraries.BRAKET, "U": libraries.BRAKETS_U}

    def __contains__(self, name: str) -> bool:
        return name in self._gates

    def include(self, name: str) -> None:
        if (name, self.version) not in libraries.INCLUDED:
            raise ProgramError(
                f"{name!r} is no library of OpenQASM {self.version}. Check the version line."
            )
        for gate_name, gate in libraries.INCLUDED[name, self.version].items():
            if gate_name not in self._gates or gate.origin is None:
                self._note_a_clash(gate_name, gate)
                if not isinstance(self._gates.get(gate_name), OwnGate):
                    self._gates[gate_name] = gate

    def _note_a_clash(self, name: str, gate: LibraryGate) -> None:
        if gate.origin is None:
            self._included.add(name)
        if name in self._included and isinstance(self._gates.get(name), OwnGate):
            self.extensions[f"a definition of {name!r}, which its library has too"] = None

    def find(self, name: str) -> LibraryGate | OwnGate:
        gate = self._gates.get(name)
        if gate is None:
            library = "qelib1.inc" if self.version == 2 else "stdgates.inc"
            is_standard = name in libraries.INCLUDED[library, self.version]
            advice = (
                f'Add include "{library}";' if is_standard else "Define it before its first use."
            )
            # In version 3 the name might have been meant for a subroutine or a variable.
            kind = "gate " if self.version == 3 else ""
            raise ProgramError(f"{kind}{name!r} is not defined. {advice}")
        if name not in self._used:
            self._used.add(name)
            if isinstance(gate, LibraryGate) and gate.origin:
                self.extensions[f"{gate.origin} gate {name!r}"] = None
        return gate

    def define(self, node: Any, include: str | None) -> None:
        """A program's own gate takes the place of a library's."""
        name, old = node.name.name, self._gates.get(node.name.name)
        is_opaque = node.body == [ast.ExpressionStatement(ast.Identifier(OPAQUE_BODY))]
        if is_opaque and isinstance(old, LibraryGate):
            return
        if is_opaque and re.fullmatch(r"delay_\d+", name):
            # Qiskit gives each length of delay a name of its own.
            self._gates[name] = libraries.DELAY._replace(origin="Qiskit's")
            return
        called = list(self._gates_called(node.body))
        if isinstance(old, OwnGate) or name in self._used:
            raise ProgramError(f"gate {name!r} is already defined. Give this one another name.")
        own = [gate for gate in called if isinstance(gate, OwnGate)]
        self._gates[name] = OwnGate(
            parameters=[each.name for each in node.arguments],
            operands=[each.name for each in node.qubits if each.name != NO_OPERAND],
            body=None if is_opaque else node.body,
            include=include,
            # An empty body still costs a step to inline.
            size=max(1, len(called) - len(own) + sum(gate.size for gate in own)),
            depth=1 + max((gate.depth for gate in own), default=0),
        )
        if isinstance(old, LibraryGate) and name in self._included:
            self._note_a_clash(name, old)

    def _gates_called(self, body: Sequence[Any]) -> Iterator[LibraryGate | OwnGate]:
        for call in _calls_in(body):
            try:
                yield self.find(call.name.name)
            except ProgramError as error:
                if call.span is None:
                    raise
                raise LineError(str(error), call.span.start_line) from None


def _calls_in(statements: Iterable[Any]) -> Iterator[Any]:
    """The gate calls, at any depth."""
    for node in statements:
        if type(node) is ast.QuantumGate:
            yield node
        elif type(node) is ast.SwitchStatement:
            yield from _calls_in([*(block for _, block in node.cases), node.default])
        elif node is not None:
            for field in ("body", "block", "if_block", "else_block", "statements"):
                yield from _calls_in(getattr(node, field, ()))


def _is_brakets(statements: Sequence[Any]) -> bool:
    """Whether a program includes no library, and calls a gate that only Braket would give it."""
    known = {name for name, _ in libraries.INCLUDED}
    if any(type(node) is ast.Include and node.filename in known for node in statements):
        return False
    defined = {node.name.name for node in statements if type(node) is ast.QuantumGateDefinition}
    undefined = libraries.BRAKET.keys() - defined
    return any(call.name.name in undefined for call in _calls_in(statements))
