"""Runs a program's statements, as far as they can be known before the qubits are measured."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from openqasm3 import ast

from quantum_transforms.circuit.model import Barrier, Reset
from quantum_transforms.circuit.program import (
    Location,
    Parameters,
    Program,
    Register,
    check_parameter_names,
)
from quantum_transforms.circuit.qasm.decisions import Decisions
from quantum_transforms.circuit.qasm.expressions import Evaluator
from quantum_transforms.circuit.qasm.gate_calls import GateCalls
from quantum_transforms.circuit.qasm.gate_table import GateTable
from quantum_transforms.circuit.qasm.libraries import GLOBAL_PHASE
from quantum_transforms.circuit.qasm.measured import bits_of
from quantum_transforms.circuit.qasm.memory import Memory
from quantum_transforms.circuit.qasm.pragmas import check_annotation, check_pragma
from quantum_transforms.circuit.qasm.recording import Recording
from quantum_transforms.circuit.qasm.results import Guard, Results, Test
from quantum_transforms.circuit.qasm.values import INT, INTEGERS, Kind, Type, Value
from quantum_transforms.circuit.qasm.variables import (
    Bits,
    Qubits,
    Reference,
    Scope,
    Variable,
    describe,
)
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits, check_nesting

_STATEMENTS_OF_VERSION_2 = {
    *(ast.Include, ast.QubitDeclaration, ast.ClassicalDeclaration, ast.QuantumGateDefinition),
    *(ast.QuantumGate, ast.QuantumMeasurementStatement, ast.QuantumReset, ast.QuantumBarrier),
    ast.BranchingStatement,
}


class _Jump(BaseException):
    """`break`, `continue`, `return` or `end`, on its way to the statement that it leaves."""

    def __init__(self, word: str) -> None:
        self.word = word


@dataclass
class _Call:
    """A subroutine in progress."""

    returns: Type | None
    guard_depth: int
    exits: list[tuple[int, Value | None]] = field(default_factory=list)
    """Each `return` that was reached: the cases in which it is, and its value."""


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
        self.files, self.version, self.parameters, self.limits = files, version, parameters, limits
        self.guard = Guard(Results(Decisions(), reuses_slots))
        self.recording = Recording(self.guard, limits)
        self.evaluator = Evaluator(self.recording, self._call)
        self.memory = Memory(self.evaluator, version)
        self.table = GateTable(version, list(files.values()))
        self.gates = GateCalls(self.evaluator, self.table, self._run_body)
        self.global_scope = self.evaluator.scope
        self.location: Location | None = None
        """Of the statement that is running; after an error, of the one that caused it."""
        self._include: str | None = None
        self._subroutines: dict[str, tuple[Any, str | None]] = {}
        self._outputs: list[str] = []
        self._calls: list[_Call] = []
        self._loop_guards: list[int] = []
        self._steps = 0
        self._by_kind: dict[type, Callable[[Any], object]] = {
            ast.Include: self._include_file,
            ast.Pragma: self._pragma,
            ast.QubitDeclaration: self._declare_qubits,
            ast.ClassicalDeclaration: self._declare_variable,
            ast.ConstantDeclaration: self._declare_constant,
            ast.IODeclaration: self._declare_input_or_output,
            ast.AliasStatement: self._declare_alias,
            ast.QuantumGateDefinition: lambda node: self.table.define(node, self._include),
            ast.SubroutineDefinition: self._define_subroutine,
            ast.QuantumGate: self._gate,
            ast.QuantumPhase: self._global_phase,
            ast.QuantumMeasurementStatement: self._measure,
            ast.QuantumReset: self._reset,
            ast.QuantumBarrier: lambda node: self._barrier(node.qubits),
            ast.QuantumNop: lambda node: list(map(self.evaluator.qubits, node.operands)),
            ast.DelayInstruction: self._delay,
            ast.ClassicalAssignment: self._assign,
            ast.ExpressionStatement: self._expression,
            ast.CompoundStatement: lambda node: self._run_block(node.statements),
            ast.Box: lambda node: self._run_block(node.body),
            ast.BranchingStatement: self._if,
            ast.SwitchStatement: self._switch,
            ast.ForInLoop: self._for,
            ast.WhileLoop: self._while,
            ast.BreakStatement: lambda _: self._leave_loop("break"),
            ast.ContinueStatement: lambda _: self._leave_loop("continue"),
            ast.ReturnStatement: self._return,
            ast.EndStatement: self._end,
        }

    def run(self) -> Program:
        with suppress(_Jump):
            self._run_statements(self.files[None])
        self.location = None
        check_parameter_names(self.parameters, self.memory.parameter_names)
        program = self.recording.finish(*self.memory.outcome(self._outputs))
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
                self._count_step()
            self._by_kind[type(node)](node)
        self.location = outer

    def _count_step(self) -> None:
        self._steps += 1
        self.limits.check_steps(self._steps)

    def _run_block(self, statements: Iterable[Any]) -> None:
        self._run_body(statements, Scope(self.evaluator.scope), self._include)

    def _run_body(self, statements: Iterable[Any], scope: Scope, include: str | None) -> None:
        outer = self.evaluator.scope, self._include, self.location
        self.evaluator.scope, self._include = scope, include
        try:
            self._run_statements(statements)
        except _Jump:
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

    def _define_subroutine(self, node: Any) -> None:
        if node.name.name in self._subroutines:
            raise ProgramError(
                f"{node.name.name!r} is already defined. Give this one another name."
            )
        self._subroutines[node.name.name] = node, self._include

    # Operations on qubits

    def _gate(self, node: Any) -> None:
        name = node.name.name
        if name in self._subroutines:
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

    # Control flow

    def _if(self, node: Any) -> None:
        test = self.evaluator.test(node.condition)
        if self.version == 2 and not _is_test_of_version_2(node.condition):
            self._note_extension("a condition that OpenQASM 2 does not have")
        if not test.clauses:
            self._run_block(node.if_block if test.holds else node.else_block)
            return
        self._run_branch(test, node.if_block)
        if node.else_block:
            self._run_branch(self.guard.results.opposite(test), node.else_block)

    def _switch(self, node: Any) -> None:
        evaluator, decisions = self.evaluator, self.guard.results.decisions
        target = evaluator.evaluate(node.target)
        if target.type.kind not in INTEGERS:
            raise ProgramError(f"`switch` got a value of type {target.type}, but expected an int.")
        branches: list[tuple[int, Any]] = []
        seen: set[int] = set()
        unmatched = 1
        for labels, block in node.cases:
            matches = 0
            for label in (evaluator.integer(each, "a case") for each in labels):
                if label in seen:
                    raise ProgramError(f"`switch` has the case {label} twice. Remove one.")
                seen.add(label)
                equal = evaluator.calculator.binary("==", target, Value(INT, label))
                matches = decisions.either(matches, bits_of(equal)[0])
            unmatched = decisions.both(unmatched, decisions.negated(matches))
            branches.append((matches, block))
        for holds, block in [*branches, (unmatched, node.default)]:
            if block and holds == 1:
                self._run_block(block.statements)
            elif block and holds:
                self._run_branch(self.guard.results.test_of(holds), block.statements)

    def _run_branch(self, test: Test, statements: Sequence[Any]) -> None:
        """Runs statements under a test of measured bits."""
        try:
            with self.guard.entering(test):
                self._run_block(statements)
        except _Jump:
            # Only `return` may leave such a branch. What follows runs where it was not taken.
            results, (taken, _) = self.guard.results, self._calls[-1].exits[-1]
            self.guard.not_returned.append(results.test_of(results.decisions.negated(taken)))

    def _for(self, node: Any) -> None:
        to, reads = self.evaluator.type_of(node.type), self.evaluator.parameter_reads
        values = self._loop_values(node)
        holds_a_parameter = reads != self.evaluator.parameter_reads
        for value in values:
            scope, counter = Scope(self.evaluator.scope), self.memory.new_variable(to)
            self.memory.store(counter, value, holds_a_parameter)
            scope.declare(node.identifier.name, counter)
            if not self._take_turn(node.block, scope):
                break

    def _loop_values(self, node: Any) -> Iterable[Value]:
        evaluator, source = self.evaluator, node.set_declaration
        if type(source) is ast.DiscreteSet:
            return [evaluator.evaluate(each) for each in source.values]
        if type(source) is ast.RangeDefinition:
            start, step, end = evaluator.bounds(source, "a `for` loop")
            if start is None or end is None:
                raise ProgramError("the range of a `for` loop needs both of its ends.")
            if not _may_leave_early(node.block):
                self.limits.check_steps(self._steps + (end - start) // step)
            return (Value(INT, n) for n in range(start, end + (1 if step > 0 else -1), step))
        whole = evaluator.reference(source)
        if isinstance(whole, np.ndarray) and whole.ndim == 1:
            return [evaluator.read(element) for element in whole]
        if isinstance(whole, Variable) and whole.value.type.kind is Kind.BIT:
            whole = Bits.of(whole)
        if not isinstance(whole, Bits):
            raise ProgramError(f"a `for` loop cannot run over {describe(whole)}.")
        return [evaluator.read(Bits([member], is_register=False)) for member in whole.members]

    def _while(self, node: Any) -> None:
        while True:
            reads = self.evaluator.parameter_reads
            goes_on = self.evaluator.known(node.while_condition, "a `while` loop").data
            self.evaluator.parameters_steer |= reads != self.evaluator.parameter_reads
            if not (goes_on and self._take_turn(node.block, Scope(self.evaluator.scope))):
                break

    def _take_turn(self, statements: Sequence[Any], scope: Scope) -> bool:
        """Runs the body of a loop once, and says whether the loop goes on."""
        self._count_step()
        self._loop_guards.append(len(self.guard.branches))
        try:
            self._run_body(statements, scope, self._include)
        except _Jump as jump:
            if jump.word not in ("break", "continue"):
                raise
            return jump.word == "continue"
        finally:
            self._loop_guards.pop()
        return True

    def _leave_loop(self, word: str) -> None:
        if len(self.guard.branches) > self._loop_guards[-1]:
            raise _on_a_measured_value(f"a loop with a `{word}`")
        raise _Jump(word)

    def _end(self, _node: Any) -> None:
        if self.guard.branches or self.guard.not_returned:
            raise _on_a_measured_value("an `end` statement")
        raise _Jump("end")

    # Subroutines

    def _call(self, node: Any) -> Value | None:
        name = node.name.name
        if name in self._subroutines:
            return self._call_subroutine(node, *self._subroutines[name])
        if name in self.table:
            self._note_extension("a gate on no qubits")
            self.gates.call(name, self.table.find(name), node.arguments, (), (), self._here)
            return None
        return self.evaluator.built_in_function(node)

    def _call_subroutine(self, call: Any, definition: Any, include: str | None) -> Value | None:
        name, evaluator = call.name.name, self.evaluator
        if len(call.arguments) != len(definition.arguments):
            raise ProgramError(
                f"the subroutine {name!r} takes {len(definition.arguments)} arguments, but got "
                f"{len(call.arguments)}."
            )
        check_nesting(len(self._calls) + 1)
        arguments = [evaluator.reference(each) for each in call.arguments]
        with self._frame(definition) as (frame, scope):
            for declared, argument in zip(definition.arguments, arguments, strict=True):
                scope.declare(declared.name.name, self._passed(declared, argument))
            _check_distinct(arguments, name)
            try:
                self._run_body(definition.body, scope, include)
            except _Jump as jump:
                if jump.word != "return":
                    raise
        return self._returned(frame, name)

    @contextmanager
    def _frame(self, definition: Any) -> Iterator[tuple[_Call, Scope]]:
        evaluator, earlier_exits = self.evaluator, len(self.guard.not_returned)
        outer, evaluator.scope = evaluator.scope, Scope(self.global_scope)
        returns = definition.return_type and evaluator.type_of(definition.return_type)
        self._calls.append(_Call(returns, len(self.guard.branches)))
        self.memory.call_depth += 1
        yield self._calls[-1], evaluator.scope
        self.memory.call_depth -= 1
        self._calls.pop()
        del self.guard.not_returned[earlier_exits:]
        evaluator.scope = outer

    def _passed(self, declared: Any, argument: Reference) -> Reference:
        """Qubits and arrays go by reference, and everything else by value."""
        evaluator, name = self.evaluator, declared.name.name
        if type(declared) is ast.QuantumArgument:
            size = 1 if declared.size is None else evaluator.size(declared.size)
            if not isinstance(argument, Qubits) or len(argument.members) != size:
                got = len(argument.members) if isinstance(argument, Qubits) else "none"
                raise ProgramError(f"the argument {name!r} takes {size} qubits, but got {got}.")
            return Qubits(argument.members, is_register=declared.size is not None)
        if type(declared.type) is not ast.ArrayReferenceType:
            variable = self.memory.new_variable(evaluator.type_of(declared.type))
            reads = evaluator.parameter_reads
            value = evaluator.read(argument)
            self.memory.store(variable, value, reads != evaluator.parameter_reads)
            return variable
        dimensions = declared.type.dimensions
        if not isinstance(argument, np.ndarray):
            fits = False
        elif type(dimensions) is list:
            fits = list(argument.shape) == [evaluator.integer(n, "a size") for n in dimensions]
        else:
            fits = argument.ndim == evaluator.size(dimensions)
        if not fits:
            raise ProgramError(f"got {describe(argument)}, which is not the shape of {name!r}.")
        return argument

    def _return(self, node: Any) -> None:
        call, source, value = self._calls[-1], node.expression, None
        if (source is None) != (call.returns is None):
            raise ProgramError("this `return` does not match what its subroutine says it returns.")
        if type(source) in (ast.QuantumMeasurement, ast.QuantumCallExpression):
            value = self.memory.measured_value(self._measured_qubits(source), self._here)
        elif source is not None:
            value = self.evaluator.evaluate(source)
        if value is not None and call.returns is not None:
            value = self.memory.converted(value, call.returns)
        call.exits.append((self.guard.all_of(self.guard.branches[call.guard_depth :]), value))
        raise _Jump("return")

    def _returned(self, call: _Call, name: str) -> Value | None:
        """The value of the first `return` that is taken."""
        if call.returns is None:
            return None
        result, covered = None, 0
        for taken, value in reversed(call.exits):
            assert value is not None
            result = self.evaluator.calculator.choose(taken, value, result or value)
            covered = self.guard.results.decisions.either(covered, taken)
        if covered != 1:
            raise ProgramError(f"the subroutine {name!r} can end without returning a value.")
        return result


def _is_test_of_version_2(node: Any) -> bool:
    return (
        type(node) is ast.BinaryExpression
        and node.op.name == "=="
        and (type(node.lhs), type(node.rhs)) == (ast.Identifier, ast.IntegerLiteral)
    )


def _may_leave_early(statements: Sequence[Any]) -> bool:
    return any(type(node) not in (ast.QuantumGate, ast.ClassicalAssignment) for node in statements)


def _check_distinct(arguments: Sequence[Reference], name: str) -> None:
    operands = [each.members for each in arguments if isinstance(each, Qubits)]
    qubits = [qubit for operand in operands if len(operand) <= 2**12 for qubit in operand]
    if len(set(qubits)) < len(qubits):
        raise ProgramError(f"the subroutine {name!r} got the same qubit twice. Give distinct ones.")


def _called_as_a_gate(name: str) -> ProgramError:
    return ProgramError(
        f"calling the subroutine {name!r} as if it were a gate is not supported: OpenQASM 3 does "
        f"not have that syntax. Put all of its arguments in brackets, as in {name}(a, q);"
    )


def _on_a_measured_value(what: str) -> ProgramError:
    return ProgramError(
        f"{what} that depends on a measured value is not supported. Put the statements that it "
        "would skip under an `if`."
    )
