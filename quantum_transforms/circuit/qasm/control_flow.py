"""Runs branches and loops. A branch on measured bits runs under a condition."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from openqasm3 import ast

from quantum_transforms.circuit.qasm.expressions import Evaluator
from quantum_transforms.circuit.qasm.measured import bits_of
from quantum_transforms.circuit.qasm.memory import Memory
from quantum_transforms.circuit.qasm.results import Test
from quantum_transforms.circuit.qasm.values import INT, INTEGERS, Kind, Value
from quantum_transforms.circuit.qasm.variables import Bits, Scope, Variable, describe
from quantum_transforms.errors import ProgramError


class Jump(BaseException):
    """`break`, `continue`, `return` or `end`, on its way to the statement that it leaves.

    `taken` is the function of measured results that says when a `return` is reached.
    """

    def __init__(self, word: str, taken: int = 1) -> None:
        self.word, self.taken = word, taken


class ControlFlow:
    """`run_in_scope` runs statements of the file that is being run."""

    def __init__(
        self,
        evaluator: Evaluator,
        memory: Memory,
        run_in_scope: Callable[[Sequence[Any], Scope], None],
    ) -> None:
        self.evaluator, self.memory, self._run_in_scope = evaluator, memory, run_in_scope
        self.guard, self.limits = evaluator.guard, evaluator.recording.limits
        self._loop_guards: list[int] = []
        self._steps = 0

    def count_step(self) -> None:
        """Counts a statement or the turn of a loop, so that an endless loop is refused."""
        self._steps += 1
        self.limits.check_steps(self._steps)

    def run_block(self, statements: Sequence[Any]) -> None:
        self._run_in_scope(statements, Scope(self.evaluator.scope))

    def run_if(self, node: Any) -> None:
        test = self.evaluator.test(node.condition)
        if not test.clauses:
            self.run_block(node.if_block if test.holds else node.else_block)
            return
        self._run_branch(test, node.if_block)
        if node.else_block:
            self._run_branch(self.guard.results.opposite(test), node.else_block)

    def run_switch(self, node: Any) -> None:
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
                self.run_block(block.statements)
            elif block and holds:
                self._run_branch(self.guard.results.test_of(holds), block.statements)

    def _run_branch(self, test: Test, statements: Sequence[Any]) -> None:
        """Runs statements under a test of measured bits."""
        try:
            with self.guard.entering(test):
                self.run_block(statements)
        except Jump as jump:
            # Only `return` may leave such a branch. What follows runs where it was not taken.
            results, taken = self.guard.results, jump.taken
            self.guard.not_returned.append(results.test_of(results.decisions.negated(taken)))

    def run_for(self, node: Any) -> None:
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

    def run_while(self, node: Any) -> None:
        while True:
            reads = self.evaluator.parameter_reads
            goes_on = self.evaluator.known(node.while_condition, "a `while` loop").data
            self.evaluator.parameters_steer |= reads != self.evaluator.parameter_reads
            if not (goes_on and self._take_turn(node.block, Scope(self.evaluator.scope))):
                break

    def _take_turn(self, statements: Sequence[Any], scope: Scope) -> bool:
        """Runs the body of a loop once, and says whether the loop goes on."""
        self.count_step()
        self._loop_guards.append(len(self.guard.branches))
        try:
            self._run_in_scope(statements, scope)
        except Jump as jump:
            if jump.word not in ("break", "continue"):
                raise
            return jump.word == "continue"
        finally:
            self._loop_guards.pop()
        return True

    def leave_loop(self, word: str) -> None:
        if len(self.guard.branches) > self._loop_guards[-1]:
            raise _on_a_measured_value(f"a loop with a `{word}`")
        raise Jump(word)

    def end(self, _node: Any) -> None:
        if self.guard.branches or self.guard.not_returned:
            raise _on_a_measured_value("an `end` statement")
        raise Jump("end")


def _may_leave_early(statements: Sequence[Any]) -> bool:
    return any(type(node) not in (ast.QuantumGate, ast.ClassicalAssignment) for node in statements)


def _on_a_measured_value(what: str) -> ProgramError:
    return ProgramError(
        f"{what} that depends on a measured value is not supported. Put the statements that it "
        "would skip under an `if`."
    )
