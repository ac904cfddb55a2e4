"""Qiskit's OpenQASM 3 importer, with our limits and a few common forms that it refuses.

It gains constants, loops that index qubits, functions of constants, `if (bit == 1)` and includes.
"""

import contextlib
import io
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import openqasm3
from openqasm3 import ast
from openqasm3.parser import QASM3ParsingError
from openqasm3.visitor import QASMTransformer
from qiskit import QuantumCircuit
from qiskit.circuit import library
from qiskit_qasm3_import import ConversionError, types
from qiskit_qasm3_import.converter import ConvertVisitor
from qiskit_qasm3_import.data import Scope, Symbol
from qiskit_qasm3_import.exceptions import raise_from_node
from qiskit_qasm3_import.state import LocalScope, State

from quantum_transforms.circuit.source import Source
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits, check_clbits, check_nesting

_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "exp", "log", "sqrt")},
    **{f"arc{name}": getattr(math, f"a{name}") for name in ("sin", "cos", "tan")},
}


def parse_qasm3(source: Source, limits: Limits) -> QuantumCircuit:
    try:
        program = _syntax_tree(source.text)
        program.statements = list(_with_includes(program, dict(source.includes)))
        importer = _Importer(_gate_sizes(program, limits), limits)
        return importer.convert(program, source=source.text).circuit
    except ConversionError as error:
        raise ProgramError(error.message) from None


def _syntax_tree(text: str) -> ast.Program:
    try:
        # ANTLR prints what it also raises.
        with contextlib.redirect_stderr(io.StringIO()):
            return openqasm3.parse(text)
    except QASM3ParsingError as error:
        cause = error.__cause__.args[0] if error.__cause__ and error.__cause__.args else None
        if token := getattr(cause, "offendingToken", None):
            raise ProgramError(
                f"{token.line},{token.column}: unexpected {token.text!r}. "
                "Check this statement and the end of the one before."
            ) from None
        raise ProgramError(str(error)) from None


def _with_includes(program: ast.Program, includes: dict[str, str]) -> Iterator[ast.Statement]:
    for statement in program.statements:
        if not isinstance(statement, ast.Include) or statement.filename == "stdgates.inc":
            yield statement
        elif statement.filename in includes:
            yield from _with_includes(_syntax_tree(includes.pop(statement.filename)), includes)
        else:
            raise_from_node(statement, f"{statement.filename!r} is not OpenQASM 3's stdgates.inc")


def _gate_sizes(program: ast.Program, limits: Limits) -> dict[str, int]:
    """Checked up front, since the importer copies out each definition as soon as it meets it."""
    sizes: dict[str, int] = {}
    depths: dict[str, int] = {}
    for node in program.statements:
        if isinstance(node, ast.QuantumGateDefinition):
            calls = [each.name.name for each in node.body if isinstance(each, ast.QuantumGate)]
            sizes[node.name.name] = max(1, sum(sizes.get(name, 1) for name in calls))
            depths[node.name.name] = 1 + max((depths.get(name, 0) for name in calls), default=0)
            limits.check_gates(sizes[node.name.name])
            check_nesting(depths[node.name.name])
    return sizes


class _Importer(ConvertVisitor):
    def __init__(self, sizes: dict[str, int], limits: Limits) -> None:
        super().__init__()
        self.sizes = sizes
        self.limits = limits
        self.gates = 0
        self.loop_turns = 0

    def visit_QubitDeclaration(self, node: ast.QubitDeclaration, context: State) -> State:
        self.limits.check_qubits(context.circuit.num_qubits + self._size(node.size, context))
        return super().visit_QubitDeclaration(node, context)

    def visit_ClassicalDeclaration(self, node: ast.ClassicalDeclaration, context: State) -> State:
        if isinstance(node.type, ast.BitType):
            check_clbits(context.circuit.num_clbits + self._size(node.type.size, context))
        return super().visit_ClassicalDeclaration(node, context)

    def _size(self, size: ast.Expression | None, context: State) -> int:
        return 1 if size is None else self._resolve_constant_int(size, context)

    def visit_ConstantDeclaration(self, node: ast.ConstantDeclaration, context: State) -> State:
        expression = _Arithmetic(self, context).visit(node.init_expression)
        value, kind = self._resolve_generic(expression, context, strict=False)
        if isinstance(node.type, ast.FloatType):
            value, kind = float(value), types.Float(const=True)
        elif isinstance(node.type, ast.IntType | ast.UintType):
            value, kind = self._resolve_constant_int(expression, context), types.Int(const=True)
        else:
            raise_from_node(node, "only int, uint and float constants are supported")
        context.symbol_table.insert(Symbol(node.identifier.name, value, kind, context.scope, node))
        return context

    def visit_ForInLoop(self, node: ast.ForInLoop, context: State) -> State:
        for value in self._loop_values(node, context):
            self.loop_turns += 1
            self.limits.check_gates(self.loop_turns // 2)
            with LocalScope(context) as inner:
                counter = Symbol(node.identifier.name, value, types.Int(const=True), inner.scope)
                inner.symbol_table.insert(counter)
                for statement in node.block:
                    self.visit(statement, inner)
        return context

    def _loop_values(self, node: ast.ForInLoop, context: State) -> Any:
        values = node.set_declaration
        if isinstance(values, ast.DiscreteSet):
            return [self._resolve_constant_int(value, context) for value in values.values]
        if not isinstance(values, ast.RangeDefinition) or None in (values.start, values.end):
            raise_from_node(node, "a loop must run over a set, or a range with both of its ends")
        start, end, step = (
            self._size(part, context) for part in (values.start, values.end, values.step)
        )
        self.limits.check_gates(abs((end - start) // step))
        return range(start, end + (1 if step > 0 else -1), step)

    def visit_QuantumGate(self, node: ast.QuantumGate, context: State) -> State:
        if context.scope is not Scope.GATE:
            self.gates += self.sizes.get(node.name.name, 1)
            self.limits.check_gates(self.gates)
        for modifier in node.modifiers:
            if modifier.modifier.name in ("ctrl", "negctrl"):
                self.limits.check_qubits(self._size(modifier.argument, context))
        return super().visit_QuantumGate(node, context)

    def _define_gate(self, name: str, definition: Callable[..., Any], *rest: Any) -> State:
        def renamed(*angles: Any) -> Any:
            # Qiskit's modifiers go by name, and would take a user's `rzz` for their own.
            gate = definition(*angles)
            gate.name = f"user_{name}"
            return gate

        if isinstance(rest[2], ast.QuantumGateDefinition):
            return super()._define_gate(name, renamed, *rest)
        return super()._define_gate(name, library.IGate if name == "id" else definition, *rest)

    def _resolve_angle(self, node: ast.Expression, context: State) -> Any:
        return super()._resolve_angle(_Arithmetic(self, context).visit(node), context)

    def _resolve_condition(self, node: ast.Expression, context: State) -> Any:
        if (
            isinstance(node, ast.BinaryExpression)
            and isinstance(node.rhs, ast.IntegerLiteral)
            and node.rhs.value in (0, 1)
            and isinstance(self._resolve_generic(node.lhs, context, strict=True)[1], types.Bit)
        ):
            node = _in_place_of(node, replace(node, rhs=ast.BooleanLiteral(bool(node.rhs.value))))
        return super()._resolve_condition(node, context)


def _in_place_of(old: Any, new: Any) -> Any:
    new.span = old.span
    return new


class _Arithmetic(QASMTransformer):
    """Replaces functions and powers of constants by their values, in a copy of the expression."""

    def __init__(self, importer: _Importer, state: State) -> None:
        self.importer = importer
        self.state = state

    def _number(self, node: ast.Expression) -> float:
        value, _ = self.importer._resolve_generic(self.visit(node), self.state, strict=False)
        if not isinstance(value, int | float):
            raise_from_node(node, "functions and powers are supported on constants only")
        return value

    def visit_FunctionCall(self, node: ast.FunctionCall) -> Any:
        if node.name.name not in _FUNCTIONS:
            raise_from_node(node, f"the function {node.name.name!r} is not supported")
        value = _FUNCTIONS[node.name.name](*map(self._number, node.arguments))
        return _in_place_of(node, ast.FloatLiteral(value))

    def visit_UnaryExpression(self, node: ast.UnaryExpression) -> Any:
        return _in_place_of(node, replace(node, expression=self.visit(node.expression)))

    def visit_BinaryExpression(self, node: ast.BinaryExpression) -> Any:
        if node.op.name != "**":
            folded = replace(node, lhs=self.visit(node.lhs), rhs=self.visit(node.rhs))
            return _in_place_of(node, folded)
        base, exponent = self._number(node.lhs), self._number(node.rhs)
        value = math.pow(base, exponent)
        if isinstance(base, int) and isinstance(exponent, int) and exponent >= 0:
            return _in_place_of(node, ast.IntegerLiteral(base**exponent))
        return _in_place_of(node, ast.FloatLiteral(value))
