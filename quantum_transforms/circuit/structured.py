"""A program with the structure that a flat circuit loses: modifiers, own gates and blocks.

Compilers are tested on these, since that structure is what many of their passes act on.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from enum import StrEnum, auto
from typing import NamedTuple

from quantum_transforms.circuit import modifiers
from quantum_transforms.circuit.gates import GATES, Composite, Controlled, arity, num_params
from quantum_transforms.circuit.model import Barrier, Clause, Gate, Measure, Reset, qubits_of

LOOSE_QUBITS, SEVERAL_REGISTERS = "loose qubits", "several registers"
SYMBOLS, GLOBAL_PHASE = "parameters", "phase of the circuit"
FORMULAS, NESTED_CONTROLS = "formulas of parameters", "nested controls"
USER_GATE, MATRIX_GATE = "user gate", "matrix gate"
CLIFFORD_GATE, LINEAR_GATE = "Clifford gate", "linear function"


class Call(NamedTuple):
    """A gate of the table, one of a framework's own library, or one that is made of a `body`."""

    name: str
    qubits: tuple[int, ...]
    """Those of the `controls` come first."""
    angles: tuple[float, ...] = ()
    controls: tuple[int, ...] = ()
    """The value that each control must have."""
    power: float = 1
    body: tuple["Call", ...] = ()
    """On the targets, numbered from 0."""
    template: str = ""
    """Python for a gate of a framework's own library, with `{}` for each angle."""

    @property
    def targets(self) -> tuple[int, ...]:
        return self.qubits[len(self.controls) :]

    def control_layers(self, styles: Container[str]) -> list[slice]:
        """Which controls to add at a time, the innermost first."""
        count = len(self.controls)
        if NESTED_CONTROLS in styles:
            return [slice(index, index + 1) for index in reversed(range(count))]
        return [slice(0, count)] if count else []

    def on(self, qubits: Sequence[int]) -> "Call":
        """With each qubit q replaced by `qubits[q]`."""
        return self._replace(qubits=tuple(qubits[each] for each in self.qubits))


class BlockKind(StrEnum):
    IF = auto()
    SWITCH = auto()
    WHILE = auto()
    FOR = auto()
    BOX = auto()


class Block(NamedTuple):
    """`if`, `switch` and `while` test the `clause`, and `for` runs so many `times`."""

    kind: BlockKind
    body: tuple["Statement", ...]
    clause: Clause | None = None
    otherwise: tuple["Statement", ...] = ()
    times: int = 1


Statement = Call | Block | Measure | Reset | Barrier


class StructuredProgram(NamedTuple):
    num_qubits: int
    num_clbits: int
    statements: tuple[Statement, ...]
    styles: tuple[str, ...] = ()
    """Ways to build it that leave its outcomes as they are, such as `LOOSE_QUBITS`."""

    def walk(self) -> Iterator[Statement]:
        return walk(self.statements)

    @property
    def calls(self) -> list[Call]:
        return [each for each in self.walk() if isinstance(each, Call)]

    @property
    def is_measured(self) -> bool:
        return any(isinstance(each, Measure) for each in self.walk())

    def with_statements(self, statements: Iterable[Statement]) -> "StructuredProgram":
        return self._replace(statements=tuple(statements))

    def measured(self) -> "StructuredProgram":
        """Itself if it measures, and otherwise with each qubit measured into a new bit."""
        if self.is_measured:
            return self
        final = [Measure(qubit, self.num_clbits + qubit) for qubit in range(self.num_qubits)]
        wider = self._replace(num_clbits=self.num_clbits + self.num_qubits)
        return wider.with_statements([*self.statements, *final])

    def without_final_measurements(self) -> "StructuredProgram":
        body = list(self.statements)
        while body and isinstance(body[-1], Measure):
            body.pop()
        return self.with_statements(body).without_unused_bits()

    def without_opening_resets(self) -> "StructuredProgram":
        """Those of qubits that are still at zero."""
        kept, used = list[Statement](), set[int]()
        for each in self.statements:
            if not isinstance(each, Reset) or each.qubit in used:
                kept.append(each)
                used.update(() if isinstance(each, Barrier) else qubits_in(each))
        return self.with_statements(kept)

    def without_unused_bits(self) -> "StructuredProgram":
        used = sorted({bit for each in self.walk() for bit in _own_bits(each)})
        moved = renumbered(self.statements, lambda qubit: qubit, used.index)
        return self._replace(num_clbits=len(used), statements=moved)

    def without_idle_qubits(self) -> "StructuredProgram":
        used = sorted({qubit for each in self.statements for qubit in qubits_in(each)})
        moved = renumbered(self.statements, used.index, lambda bit: bit)
        return self._replace(num_qubits=max(1, len(used)), statements=moved)


class Library(NamedTuple):
    """What a framework can build programs of."""

    gates: tuple[Call, ...]
    """Each on the qubits 0, 1, ..., with zeros for angles."""
    wrappers: tuple[str, ...] = (USER_GATE,)
    """Its ways to make one gate of a body."""
    blocks: tuple[BlockKind, ...] = ()
    styles: tuple[str, ...] = ()
    is_dynamic: bool = True
    """Whether it can measure in mid-circuit, and reset."""


def table_gate(name: str) -> Call:
    """As a library lists it."""
    return Call(name, tuple(range(arity(name) or 0)), (0.0,) * num_params(name))


def walk(statements: Iterable[Statement]) -> Iterator[Statement]:
    """Each statement, and after it all that it holds."""
    for each in statements:
        yield each
        if isinstance(each, Call | Block):
            yield from walk(each.body)
        if isinstance(each, Block):
            yield from walk(each.otherwise)


def qubits_in(statement: Statement) -> tuple[int, ...]:
    if isinstance(statement, Block):
        inner = (*statement.body, *statement.otherwise)
        return tuple(dict.fromkeys(qubit for each in inner for qubit in qubits_in(each)))
    return statement.qubits if isinstance(statement, Call) else qubits_of(statement)


def _own_bits(statement: Statement) -> tuple[int, ...]:
    if isinstance(statement, Block) and statement.clause:
        return statement.clause.clbits
    return (statement.clbit,) if isinstance(statement, Measure) else ()


def renumbered(
    statements: Iterable[Statement], qubit: Callable[[int], int], bit: Callable[[int], int]
) -> tuple[Statement, ...]:
    def moved(each: Statement) -> Statement:
        if isinstance(each, Call | Barrier):
            return each._replace(qubits=tuple(map(qubit, each.qubits)))
        if isinstance(each, Measure):
            return Measure(qubit(each.qubit), bit(each.clbit))
        if isinstance(each, Reset):
            return Reset(qubit(each.qubit))
        clause = each.clause and each.clause._replace(clbits=tuple(map(bit, each.clause.clbits)))
        body, otherwise = tuple(map(moved, each.body)), tuple(map(moved, each.otherwise))
        return each._replace(body=body, clause=clause, otherwise=otherwise)

    return tuple(map(moved, statements))


def in_terms_of(call: Call, names: Container[str]) -> list[Call]:
    """The same gate, phase included, with no gate of the table but the `names`.

    Those must have `id`, `x`, `y`, `z`, `h`, `s`, `t`, `p`, `rx`, `ry` and `rz`.
    """
    if call.body:
        body = (part for each in call.body for part in in_terms_of(each, names))
        return [call._replace(body=tuple(body))]
    if call.template or call.name in names:
        return [call]
    entry = GATES[call.name]
    if isinstance(entry, Controlled):
        controls = (*call.controls, *[1] * (len(call.targets) - 1))
        return in_terms_of(call._replace(name=entry.base, controls=controls), names)
    if call.name.endswith("dg"):
        return in_terms_of(call._replace(name=call.name[:-2], power=-call.power), names)
    if isinstance(entry, Composite):
        parts = [Call(each.name, each.qubits, each.params) for each in entry.body(*call.angles)]
    elif call.name == "sx":
        parts = [Call(name, (0,)) for name in "hsh"]
    elif call.name == "u1":
        parts = [Call("p", (0,), call.angles)]
    else:
        theta, phi, lam = modifiers.euler_angles(Gate(call.name, (0,), call.angles))
        parts = [Call("p", (0,), (lam,)), Call("ry", (0,), (theta,)), Call("p", (0,), (phi,))]
    (whole,) = in_terms_of(call._replace(name=USER_GATE, angles=(), body=tuple(parts)), names)
    return [whole] if call.power % 1 else inlined(whole)


def inlined(call: Call) -> list[Call]:
    """The body of a gate with a whole power, each part with that gate's controls."""
    outer = call.qubits[: len(call.controls)]
    parts = [
        part._replace(qubits=(*outer, *part.qubits), controls=(*call.controls, *part.controls))
        for part in (each.on(call.targets) for each in call.body)
    ]
    if call.power < 0:
        parts = [part._replace(power=-part.power) for part in reversed(parts)]
    return parts * abs(int(call.power))
