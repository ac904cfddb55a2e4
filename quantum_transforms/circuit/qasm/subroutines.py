"""Keeps a program's subroutines, and runs their calls."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from openqasm3 import ast

from quantum_transforms.circuit.qasm.control_flow import Jump
from quantum_transforms.circuit.qasm.expressions import Evaluator
from quantum_transforms.circuit.qasm.memory import Memory
from quantum_transforms.circuit.qasm.values import Type, Value
from quantum_transforms.circuit.qasm.variables import Qubits, Reference, Scope, describe
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import check_nesting


@dataclass
class _Call:
    """A subroutine in progress."""

    returns: Type | None
    guard_depth: int
    exits: list[tuple[int, Value | None]] = field(default_factory=list)
    """Each `return` that was reached: the cases in which it is, and its value."""


class Subroutines:
    """`run_body` runs the statements of a definition, in a scope and as part of a file."""

    def __init__(
        self,
        evaluator: Evaluator,
        memory: Memory,
        run_body: Callable[[Sequence[Any], Scope, str | None], None],
    ) -> None:
        self.evaluator, self.memory, self._run_body = evaluator, memory, run_body
        self.guard, self.global_scope = evaluator.guard, evaluator.scope
        self._definitions: dict[str, tuple[Any, str | None]] = {}
        self._calls: list[_Call] = []

    def __contains__(self, name: str) -> bool:
        return name in self._definitions

    def define(self, node: Any, include: str | None) -> None:
        name = node.name.name
        if name in self:
            raise ProgramError(f"{name!r} is already defined. Give this one another name.")
        self._definitions[name] = node, include

    def call(self, call: Any) -> Value | None:
        name, evaluator = call.name.name, self.evaluator
        definition, include = self._definitions[name]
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
            except Jump as jump:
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

    def leave(self, value: Value | None) -> None:
        """Runs a `return`."""
        call = self._calls[-1]
        if (value is None) != (call.returns is None):
            raise ProgramError("this `return` does not match what its subroutine says it returns.")
        if value is not None and call.returns is not None:
            value = self.memory.converted(value, call.returns)
        taken = self.guard.all_of(self.guard.branches[call.guard_depth :])
        call.exits.append((taken, value))
        raise Jump("return", taken)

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


def _check_distinct(arguments: Sequence[Reference], name: str) -> None:
    operands = [each.members for each in arguments if isinstance(each, Qubits)]
    qubits = [qubit for operand in operands if len(operand) <= 2**12 for qubit in operand]
    if len(set(qubits)) < len(qubits):
        raise ProgramError(f"the subroutine {name!r} got the same qubit twice. Give distinct ones.")
