"""Finds the code that adds to a circuit without naming a gate of the table."""

import ast
from collections.abc import Sequence

from quantum_transforms.mutation.source.gate_calls import (
    GateCall,
    qubits_argument,
    unpacked,
    with_modifiers,
)
from quantum_transforms.mutation.source.gate_table import Style
from quantum_transforms.mutation.source.module import (
    Function,
    Module,
    called_method,
    called_name,
    keyword_of,
    last_name,
)

CIRQ_CONTAINERS = ("Circuit", "FrozenCircuit", "Moment")

_CIRCUIT_CLASSES = ("QuantumCircuit", "Circuit")
_CIRCUIT_METHODS = frozenset(
    "compose unitary initialize prepare_state pauli diagonal ucrx ucry ucrz ms rv rcccx".split()
)
_LIST_METHODS = ("append", "_append", "extend", "insert")
_CIRQ_OPERATIONS = ("qft", "ControlledOperation", "CircuitOperation", "global_phase_operation")
_PENNYLANE_MODIFIERS = ("adjoint", "ctrl", "cond", "apply", "layer", "evolve", "exp")
_WITHOUT_EFFECT = frozenset("I IGate Identity Barrier Snapshot barrier print".split())


def find_other_calls(module: Module, gates: Sequence[GateCall]) -> list[GateCall]:
    """Such as `compose`, a template, a gate of the user's own, or a helper that has gate calls."""
    found = list(gates)
    # The second round finds the calls of helpers that have only such code as the first has found.
    for _ in range(2):
        finder, known = _Finder(module, found), {call.whole for call in found}
        for node in module.nodes:
            call = finder.call_at(node) if isinstance(node, ast.expr) else None
            if call and call.whole not in known and not _does_nothing(call.whole):
                known.add(call.whole)
                found.append(call)
        if len(found) == len(gates):
            break
    return found[len(gates) :]


def encodes(statement: ast.AST) -> bool:
    """Whether it has the form of Qrisp's `variable[:] = value`."""
    target = statement.targets[0] if isinstance(statement, ast.Assign) else None
    return isinstance(target, ast.Subscript) and ast.unparse(target.slice) == ":"


def _does_nothing(whole: ast.expr) -> bool:
    if isinstance(whole, ast.Call) and called_method(whole) in _LIST_METHODS and whole.args:
        whole = whole.args[0]
    while last_name(whole) not in _WITHOUT_EFFECT:
        if not isinstance(whole, ast.Call | ast.Attribute):
            return False
        whole = whole.func if isinstance(whole, ast.Call) else whole.value
    return True


class _Finder:
    def __init__(self, module: Module, gates: Sequence[GateCall]) -> None:
        self.module = module
        self.around_gates = {outer for gate in gates for outer in module.ancestors(gate.whole)}
        names = {each.name for each in self.around_gates if isinstance(each, Function)}
        self.builders = {name for name in names if not name.startswith("__")}
        self.circuits = {
            self._variable(gate.name.value)
            for gate in gates
            if gate.style is Style.METHOD and isinstance(gate.name, ast.Attribute)
        }

    def _variable(self, node: ast.expr) -> tuple[Function | None, str]:
        return self.module.function_of(node), self.module.source(node)

    def _is_circuit(self, node: ast.expr) -> bool:
        if self._variable(node) in self.circuits:
            return True
        if not isinstance(node, ast.Name):
            return False
        types = [called_name(value) for value in self.module.values_of(node)]
        parameters = (each for each in self.module.bindings_of(node) if isinstance(each, ast.arg))
        types += [last_name(each.annotation) for each in parameters if each.annotation]
        return any(name in _CIRCUIT_CLASSES for name in types)

    def _is_qrisp_variable(self, node: ast.expr) -> bool:
        values = self.module.values_of(node) if isinstance(node, ast.Name) else ()
        calls = (part for value in values for part in unpacked(value) if isinstance(part, ast.Call))
        return any(
            self.module.package_of(call.func) == "qrisp" and called_name(call).startswith("Quantum")
            for call in calls
        )

    def call_at(self, node: ast.expr) -> GateCall | None:
        outer = self.module.parent[node]
        if isinstance(node, ast.Call) and (call := self._call(node)):
            return call
        if isinstance(outer, ast.AugAssign) and outer.value is node:
            is_ours = self._is_circuit(outer.target) or self._is_qrisp_variable(outer.target)
            return GateCall(node) if is_ours else None
        if (
            encodes(outer)
            and isinstance(node, ast.Subscript)
            and self._is_qrisp_variable(node.value)
        ):
            return GateCall(node, style=Style.QRISP)
        if isinstance(outer, ast.Yield | ast.YieldFrom):
            is_of_cirq = "cirq" in self.module.frameworks
            if is_of_cirq and self.module.function_of(node) in self.around_gates:
                return GateCall(node, style=Style.CIRQ)
        is_held = isinstance(outer, ast.Call) and node in outer.args and len(outer.args) > 1
        if is_held and is_cirq_container(self.module, outer):
            return GateCall(node, style=Style.CIRQ)
        return None

    def _call(self, call: ast.Call) -> GateCall | None:
        module, name = self.module, called_name(call)
        package, whole = module.package_of(call.func), with_modifiers(module, call)
        is_statement = isinstance(module.parent[whole], ast.Expr)
        if "cirq" in module.frameworks and called_method(call) in ("on", "on_each"):
            return GateCall(whole, call.args, style=Style.CIRQ)
        if isinstance(call.func, ast.Call) and module.package_of(call.func.func) == "cirq":
            return GateCall(whole, call.args, style=Style.CIRQ)
        if package == "cirq" and name in _CIRQ_OPERATIONS:
            return GateCall(whole, style=Style.CIRQ)
        if package == "pennylane":
            wires = keyword_of(whole, "wires") if isinstance(whole, ast.Call) else None
            is_operation = name[:1].isupper() or name in _PENNYLANE_MODIFIERS
            outer = module.parent[whole]
            is_handed_on = isinstance(outer, ast.Return) or called_method(outer) == "append"
            is_used = is_statement or (is_handed_on and (wires or name == "evolve"))
            found = GateCall(whole, unpacked(wires) if wires else (), style=Style.PENNYLANE)
            return found if is_operation and is_used else None
        if package == "qrisp" and is_statement and call.args:
            return GateCall(whole, call.args[:1], style=Style.QRISP)
        if isinstance(call.func, ast.Attribute) and self._adds_to(call.func.value, call):
            qubits = qubits_argument(call)
            is_placed = qubits and name != "insert"
            return GateCall(whole, unpacked(qubits) if qubits and is_placed else ())
        is_helper = name in self.builders or any(map(self._is_circuit, call.args[:1]))
        is_own = name in self.builders or not module.path_of(call.func)
        if is_statement and is_helper and is_own and name not in _LIST_METHODS:
            is_main = module.function_of(call) is None and not call.args
            return None if is_main or not self._may_build(call) else GateCall(whole, call.args)
        # Its result is needed, so it cannot be removed, but the loops around it feed the circuit.
        is_assigned = isinstance(module.parent[whole], ast.Assign)
        is_looped = any(isinstance(each, ast.For) for each in module.ancestors(call))
        return GateCall(whole) if is_assigned and is_looped and name in self.builders else None

    def _may_build(self, call: ast.Call) -> bool:
        """A call that gets a circuit may only check or draw it, unless it is a known builder."""
        return called_name(call) in self.builders or (
            len(call.args) > 1 and not called_name(call).lstrip("_").startswith(("assert", "check"))
        )

    def _adds_to(self, receiver: ast.expr, call: ast.Call) -> bool:
        name = called_name(call)
        if not call.args or self.module.path_of(receiver):
            return False
        if name in _LIST_METHODS:
            # A list's `append` takes one argument, and that of Qiskit's circuit takes the qubits.
            has_qubits = name == "append" and (len(call.args) > 1 or keyword_of(call, "qargs"))
            return bool(has_qubits or call in self.around_gates or self._is_circuit(receiver))
        may_be_qiskit = name == "compose" and "qiskit" in self.module.frameworks
        return name in _CIRCUIT_METHODS and (may_be_qiskit or self._is_circuit(receiver))


def is_cirq_container(module: Module, node: ast.AST) -> bool:
    if not isinstance(node, ast.Call) or called_name(node) not in CIRQ_CONTAINERS:
        return False
    return module.package_of(node.func) == "cirq"
