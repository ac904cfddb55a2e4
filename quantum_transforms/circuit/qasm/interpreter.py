"""Runs a program's statements, as far as they can be known before the qubits are measured."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from openqasm3 import ast

from quantum_transforms.circuit.model import Barrier, Reset
from quantum_transforms.circuit.program import (
    Location,
    Parameters,
    Program,
    Register,
    check_parameter_names,
)
from quantum_transforms.circuit.qasm.control_flow import ControlFlow, Jump
from quantum_transforms.circuit.qasm.decisions import Decisions
from quantum_transforms.circuit.qasm.expressions import Evaluator
from quantum_transforms.circuit.qasm.gate_calls import GateCalls
from quantum_transforms.circuit.qasm.gate_table import GateTable
from quantum_transforms.circuit.qasm.libraries import GLOBAL_PHASE
from quantum_transforms.circuit.qasm.memory import Memory
from quantum_transforms.circuit.qasm.pragmas import check_annotation, check_pragma
from quantum_transforms.circuit.qasm.recording import Recording
from quantum_transforms.circuit.qasm.results import Guard, Results
from quantum_transforms.circuit.qasm.subroutines import Subroutines
from quantum_transforms.circuit.qasm.values import Kind, Value
from quantum_transforms.circuit.qasm.variables import (
    Qubits,
    Scope,
    Variable,
)
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits

_STATEMENTS_OF_VERSION_2 = {
    ast.Include,
    ast.QubitDeclaration,
    ast.ClassicalDeclaration,
    ast.QuantumGateDefinition,
    ast.QuantumGate,
    ast.QuantumMeasurementStatement,
    ast.QuantumReset,
    ast.QuantumBarrier,
    ast.BranchingStatement,
}


class Interpreter:
    """`files` has the statements of each included file, and under None those of the program."""

    def __init__(
        self,
        files: Mapping[str | None, Sequence[Any]],
        version: int,
        parameters: Parameters,
        limits: Limits,
        reuses_slots: bool,
    ) -> None:
        self.files, self.version, self.parameters = files, version, parameters
        self.guard = Guard(Results(Decisions(), reuses_slots))
        self.recording = Recording(self.guard, limits)
        self.evaluator = Evaluator(self.recording, self._call)
        self.memory = Memory(self.evaluator, version)
        self.table = GateTable(version, list(files.values()))
        self.gates = GateCalls(self.evaluator, self.table, self._run_body)
        self.flow = ControlFlow(self.evaluator, self.memory, self._run_in_scope)
        self.subroutines = Subroutines(self.evaluator, self.memory, self._run_body)
        self.global_scope = self.evaluator.scope
        self.location: Location | None = None
        """Of the statement that is running; after an error, of the one that caused it."""
        self._include: str | None = None
        self._outputs: list[str] = []
        self._by_kind: dict[type, Callable[[Any], object]] = {
            ast.Include: self._include_file,
            ast.Pragma: self._pragma,
            ast.QubitDeclaration: self._declare_qubits,
            ast.ClassicalDeclaration: self._declare_variable,
            ast.ConstantDeclaration: self._declare_constant,
            ast.IODeclaration: self._declare_input_or_output,
            ast.AliasStatement: self._declare_alias,
            ast.QuantumGateDefinition: lambda node: self.table.define(node, self._include),
            ast.SubroutineDefinition: lambda node: self.subroutines.define(node, self._include),
            ast.QuantumGate: self._gate,
            ast.QuantumPhase: self._global_phase,
            ast.QuantumMeasurementStatement: self._measure,
            ast.QuantumReset: self._reset,
            ast.QuantumBarrier: lambda node: self._barrier(node.qubits),
            ast.QuantumNop: lambda node: list(map(self.evaluator.qubits, node.operands)),
            ast.DelayInstruction: self._delay,
            ast.ClassicalAssignment: self._assign,
            ast.ExpressionStatement: self._expression,
            ast.CompoundStatement: lambda node: self.flow.run_block(node.statements),
            ast.Box: lambda node: self.flow.run_block(node.body),
            ast.BranchingStatement: self._if,
            ast.SwitchStatement: self.flow.run_switch,
            ast.ForInLoop: self.flow.run_for,
            ast.WhileLoop: self.flow.run_while,
            ast.BreakStatement: lambda _: self.flow.leave_loop("break"),
            ast.ContinueStatement: lambda _: self.flow.leave_loop("continue"),
            ast.ReturnStatement: self._return,
            ast.EndStatement: self.flow.end,
        }

    def run(self) -> Program:
        with suppress(Jump):
            self._run_statements(self.files[None])
        self.location = None
        check_parameter_names(self.parameters, self.memory.parameter_names)
        program = self.recording.finish(*self.memory.outcome(self._outputs, self.global_scope))
        return program._replace(
            parameters_steer=self.evaluator.parameters_steer,
            extensions=tuple(self.table.extensions),
        )

    @property
    def _here(self) -> Location:
        assert self.location is not None
        return self.location

    def _note_extension(self, what: str) -> None:
        self.table.extensions[what] = None

    def _run_statements(self, statements: Iterable[Any]) -> None:
        outer = self.location
        for node in statements:
            if node.span is not None:
                self.location = Location(self._include, node.span.start_line)
            for annotation in getattr(node, "annotations", ()):
                check_annotation(annotation.keyword)
            if self.version == 2 and type(node) not in _STATEMENTS_OF_VERSION_2:
                self._note_extension("a statement that OpenQASM 2 does not have")
            if not self.gates.is_in_a_gate:
                self.flow.count_step()
            self._by_kind[type(node)](node)
        self.location = outer

    def _run_in_scope(self, statements: Iterable[Any], scope: Scope) -> None:
        self._run_body(statements, scope, self._include)

    def _run_body(self, statements: Iterable[Any], scope: Scope, include: str | None) -> None:
        outer = self.evaluator.scope, self._include, self.location
        self.evaluator.scope, self._include = scope, include
        try:
            self._run_statements(statements)
        except Jump:
            self.evaluator.scope, self._include, self.location = outer
            raise
        self.evaluator.scope, self._include, self.location = outer

    # Declarations

    def _include_file(self, node: Any) -> None:
        if node.filename in self.files:
            self._run_body(self.files[node.filename], self.global_scope, node.filename)
        else:
            self.table.include(node.filename)

    def _pragma(self, node: Any) -> None:
        check_pragma(node.command)
        self._note_extension("a pragma of Braket's")

    def _check_global(self, what: str) -> None:
        if self.evaluator.scope is not self.global_scope:
            raise ProgramError(f"{what} can be declared only in the global scope. Move it there.")

    def _declare_qubits(self, node: Any) -> None:
        self._check_global("qubits")
        if node.qubit.name in self.table:
            self._note_extension(f"the name of the gate {node.qubit.name!r} for a register")
        size = None if node.size is None else self.evaluator.size(node.size)
        members = self.recording.declare(Register(node.qubit.name, size))
        self.global_scope.declare(node.qubit.name, Qubits(members, is_register=size is not None))

    def _declare_variable(self, node: Any) -> None:
        name, source = node.identifier.name, getattr(node, "init_expression", None)
        target = self.memory.new(node.type)
        is_global = self.evaluator.scope is self.global_scope
        if is_global and isinstance(target, Variable) and target.value.type.kind is Kind.BIT:
            self.memory.add_to_outcome(name, target)
        if type(source) is ast.QuantumMeasurement:
            self.memory.measure(self._measured_qubits(source), target, self._here)
        elif source is not None:
            self.memory.assign(target, source)
        self.evaluator.scope.declare(name, target)

    def _declare_constant(self, node: Any) -> None:
        constant = self.memory.new_variable(self.evaluator.type_of(node.type))
        self.memory.assign(constant, node.init_expression)
        constant.is_constant = True
        self.evaluator.scope.declare(node.identifier.name, constant)

    def _declare_input_or_output(self, node: Any) -> None:
        self._check_global("`input` and `output` variables")
        name = node.identifier.name
        if node.io_identifier is ast.IOKeyword.input:
            target = self.memory.new(node.type)
            self.memory.bind_input(name, target, self.parameters)
            self.global_scope.declare(name, target)
        elif type(node.type) is ast.BitType:
            self._declare_variable(node)
            self._outputs.append(name)
        else:
            raise ProgramError(
                f"the `output` variable {name!r} is not supported, since an outcome is made of "
                "bits. Declare it as a bit register, and cast to that."
            )

    def _declare_alias(self, node: Any) -> None:
        self.evaluator.scope.declare(node.target.name, self.evaluator.reference(node.value))

    # Operations on qubits

    def _gate(self, node: Any) -> None:
        name = node.name.name
        if name in self.subroutines:
            raise _called_as_a_gate(name)
        gate = self.table.find(name)
        self.gates.call(name, gate, node.arguments, node.modifiers, node.qubits, self._here)

    def _global_phase(self, node: Any) -> None:
        self.gates.call(
            "gphase", GLOBAL_PHASE, [node.argument], node.modifiers, node.qubits, self._here
        )

    def _measured_qubits(self, node: Any) -> Qubits:
        if type(node) is ast.QuantumCallExpression:
            raise _called_as_a_gate(node.name.name)
        if self.gates.is_in_a_gate:
            raise ProgramError("a gate cannot measure. Make it a subroutine, with `def`.")
        return self.evaluator.qubits(node.qubit)

    def _measure(self, node: Any) -> None:
        qubits = self._measured_qubits(node.measure)
        if node.target is None:
            self.memory.measured_value(qubits, self._here)
        else:
            self.memory.measure(qubits, self.evaluator.reference(node.target), self._here)

    def _reset(self, node: Any) -> None:
        qubits = self.evaluator.qubits(node.qubits).members
        if self.gates.is_in_a_gate:
            # Qiskit writes its `initialize` so.
            self._note_extension("a reset inside a gate")
            self.gates.add(Reset(qubits[0]), self._here)
        else:
            self.recording.add_passive([qubits], self._here, is_reset=True)

    def _barrier(self, nodes: Sequence[Any]) -> None:
        if self.version == 2:
            # pytket also puts classical bits in a barrier.
            on_qubits = [each for each in nodes if type(self.evaluator.reference(each)) is Qubits]
            if len(on_qubits) < len(nodes):
                self._note_extension("a barrier on classical bits")
                if not (nodes := on_qubits):
                    return
        operands = [self.evaluator.qubits(node).members for node in nodes]
        if not self.gates.is_in_a_gate:
            everything = [range(self.recording.num_qubits)]
            self.recording.add_passive(operands or everything, self._here, is_reset=False)
        elif operands:
            qubits = dict.fromkeys(qubit for operand in operands for qubit in operand)
            self.gates.add(Barrier(tuple(qubits)), self._here)

    def _delay(self, node: Any) -> None:
        """No noise model here depends on time, so a delay only keeps its neighbours apart."""
        self.evaluator.evaluate(node.duration)
        self._barrier(node.qubits)

    # Classical statements

    def _assign(self, node: Any) -> None:
        source = node.rvalue
        if node.op.name != "=":
            operator = ast.BinaryOperator[node.op.name.removesuffix("=")]
            source = ast.BinaryExpression(operator, node.lvalue, node.rvalue)
        self.memory.assign(self.evaluator.reference(node.lvalue), source)

    def _expression(self, node: Any) -> None:
        if type(node.expression) is ast.FunctionCall:
            self._call(node.expression)
        elif type(node.expression) is ast.Identifier and node.expression.name in self.table:
            raise ProgramError(f"gate {node.expression.name!r} got no qubits. Give it some.")
        else:
            self.evaluator.evaluate(node.expression)

    def _if(self, node: Any) -> None:
        if self.version == 2 and not _is_test_of_version_2(node.condition):
            self._note_extension("a condition that OpenQASM 2 does not have")
        self.flow.run_if(node)

    def _call(self, node: Any) -> Value | None:
        name = node.name.name
        if name in self.subroutines:
            return self.subroutines.call(node)
        if name in self.table:
            self._note_extension("a gate on no qubits")
            self.gates.call(name, self.table.find(name), node.arguments, (), (), self._here)
            return None
        return self.evaluator.built_in_function(node)

    def _return(self, node: Any) -> None:
        source, value = node.expression, None
        if type(source) in (ast.QuantumMeasurement, ast.QuantumCallExpression):
            value = self.memory.measured_value(self._measured_qubits(source), self._here)
        elif source is not None:
            value = self.evaluator.evaluate(source)
        self.subroutines.leave(value)


def _is_test_of_version_2(node: Any) -> bool:
    return (
        type(node) is ast.BinaryExpression
        and node.op.name == "=="
        and (type(node.lhs), type(node.rhs)) == (ast.Identifier, ast.IntegerLiteral)
    )


def _called_as_a_gate(name: str) -> ProgramError:
    return ProgramError(
        f"calling the subroutine {name!r} as if it were a gate is not supported: OpenQASM 3 does "
        f"not have that syntax. Put all of its arguments in brackets, as in {name}(a, q);"
    )
