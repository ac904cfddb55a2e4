"""Our gates as PennyLane's, and a user's tape or QNode as a flat circuit of ours."""

import inspect
from collections.abc import Iterator
from typing import Any

import pennylane as qml

from quantum_transforms.branches.protocol import ImportedCircuit
from quantum_transforms.circuit.gates import controlled_x
from quantum_transforms.circuit.model import (
    Barrier,
    Circuit,
    Clause,
    Condition,
    Gate,
    Measure,
    Operation,
    Reset,
)
from quantum_transforms.circuit.program import Parameters, check_parameter_names, unbound_parameter
from quantum_transforms.circuit.structured import Call, in_terms_of
from quantum_transforms.circuit.synthesis import euler_gate
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits, check_nesting, checked_angle

CLASSES = {
    **{name: name.upper() for name in ("s", "t", "sx", "rx", "ry", "rz", "u2", "u3", "swap")},
    **{name: name.upper() for name in ("cy", "cz", "ch", "crx", "cry", "crz", "cswap")},
    **{"id": "Identity", "x": "PauliX", "y": "PauliY", "z": "PauliZ", "h": "Hadamard"},
    **{"p": "PhaseShift", "cp": "ControlledPhaseShift", "cx": "CNOT", "ccx": "Toffoli"},
    **{"rxx": "IsingXX", "rzz": "IsingZZ"},
}
"""Each has the phase of our gate."""

_NAME_OF_CLASS = {getattr(qml, kind): name for name, kind in CLASSES.items()}
_INVERSE_NAMES = {"s": "sdg", "t": "tdg", "sx": "sxdg"}


def operators(gate: Gate) -> Iterator[Any]:
    for call in in_terms_of(Call(gate.name, gate.qubits, gate.params), CLASSES):
        operator = getattr(qml, CLASSES[call.name])(*call.angles, wires=call.targets)
        operator = operator if call.power == 1 else qml.adjoint(operator)
        yield qml.ctrl(operator, call.qubits[: len(call.controls)]) if call.controls else operator


def read(given: Any, limits: Limits, parameters: Parameters) -> ImportedCircuit:
    """Wires are in the device's order, or else sorted if they are numbers.

    The bits are those of its measurements in mid-circuit, and then the wires that it returns.
    """
    tape, wires = _tape_of(given, parameters)
    limits.check_qubits(len(tape.wires))
    reader = _Reader({wire: index for index, wire in enumerate(wires)}, limits)
    with qml.QueuingManager.stop_recording():
        for operator in tape.operations:
            reader.add(operator, (), 0)
        read_wires = reader.turn_to_bases(tape.measurements, wires)
    first = len(reader.measured)
    final = [Measure(reader.index_of[wire], first + i) for i, wire in enumerate(read_wires)]
    flat = Circuit.build(len(wires), first + len(final), [*reader.operations, *final])
    return ImportedCircuit("pennylane", flat, bool(first or final))


def _tape_of(given: Any, parameters: Parameters) -> tuple[Any, list[Any]]:
    """A QNode's arguments are its parameters."""
    declared = None
    if isinstance(given, qml.QNode):
        arguments = inspect.signature(given.func).parameters
        check_parameter_names(parameters, arguments)
        for name, argument in arguments.items():
            if argument.default is argument.empty and name not in parameters:
                raise unbound_parameter(name)
        declared, given = given.device.wires, qml.workflow.construct_tape(given)(**parameters)
    elif isinstance(given, qml.tape.QuantumScript):
        check_parameter_names(parameters, ())
    else:
        raise ProgramError(f"got a {type(given).__name__}, but expected a QNode or a tape.")
    wires = list(declared or given.wires)
    is_numbered = not declared and all(isinstance(wire, int) for wire in wires)
    return given, sorted(wires) if is_numbered else wires


class _Reader:
    def __init__(self, index_of: dict[Any, int], limits: Limits) -> None:
        self.index_of, self.limits = index_of, limits
        self.operations: list[Operation] = []
        self.measured: list[Any] = []

    def add(self, operator: Any, condition: Condition, depth: int) -> None:
        check_nesting(depth)
        self.limits.check_operations(len(self.operations))
        on = tuple(self.index_of[wire] for wire in operator.wires)
        if (
            getattr(operator, "batch_size", None)
            or getattr(operator, "postselect", None) is not None
        ):
            raise ProgramError(f"{operator} is not supported: it has a batch, or postselects.")
        if type(operator).__name__.startswith("MidMeasure"):
            self.operations.append(Measure(on[0], len(self.measured), condition))
            self.operations += [Reset(on[0], condition)] * operator.reset
            self.measured.append(operator)
        elif isinstance(operator, qml.ops.Conditional):
            bits = tuple(map(self.measured.index, operator.meas_val.measurements))
            for results, holds in operator.meas_val.items():
                value = sum(int(result) << place for place, result in enumerate(results))
                if holds:
                    self.add(operator.base, (*condition, Clause(bits, value)), depth + 1)
        elif isinstance(operator, qml.Barrier):
            self.operations += [Barrier(on)] * bool(on)
        elif gate := _table_gate(operator, on):
            self.operations.append(gate._replace(condition=condition))
        elif not isinstance(operator, qml.GlobalPhase | qml.Snapshot | qml.Identity):
            self._add_other(operator, on, condition, depth)

    def _add_other(
        self, operator: Any, on: tuple[int, ...], condition: Condition, depth: int
    ) -> None:
        if len(on) == 1 and operator.has_matrix:
            gate = euler_gate(tuple(qml.math.unwrap([operator.matrix()])[0].flat), *on)
            self.operations.append(gate._replace(condition=condition))
        elif operator.has_decomposition:
            for part in operator.decomposition():
                self.add(part, condition, depth + 1)
        else:
            raise ProgramError(f"{operator.name} is not supported: it has no decomposition.")

    def turn_to_bases(self, measurements: Any, wires: list[Any]) -> list[Any]:
        """Adds the gates after which each observable is read as bits, and returns those wires."""
        turns: dict[Any, list[Any]] = {}
        for each in measurements:
            if isinstance(each, qml.measurements.StateMP) or each.mv is not None:
                continue
            gates = each.obs.diagonalizing_gates() if each.obs is not None else []
            for wire in each.wires or wires:
                own = [gate for gate in gates if wire in gate.wires]
                if turns.setdefault(wire, own) != own:
                    raise ProgramError(
                        f"wire {wire} is measured in two bases. Give a circuit for each basis."
                    )
            for gate in gates:
                if any(gate is turn for turn in turns[gate.wires[0]]):
                    self.add(gate, (), 0)
        return list(turns)


def _table_gate(operator: Any, on: tuple[int, ...]) -> Gate | None:
    if isinstance(operator, qml.ops.Adjoint):
        name = _INVERSE_NAMES.get(_NAME_OF_CLASS.get(type(operator.base), ""))
        return Gate(name, on) if name else None
    if isinstance(operator, qml.MultiControlledX) and all(operator.control_values):
        return controlled_x(on)
    if (name := _NAME_OF_CLASS.get(type(operator))) and (name != "id" or len(on) == 1):
        return Gate(name, on, tuple(checked_angle(float(each), name) for each in operator.data))
    return None
