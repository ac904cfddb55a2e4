"""Programs for compilers, drawn from any library of gates.

A theme fixes a few gates and features, so that they meet often. The programs of one theme are made
of the patterns that optimisers look for. Nothing here knows of any one pass or fault.
"""

from collections.abc import Callable, Iterator, Sequence
from math import pi
from random import Random

from quantum_transforms.cases.families.drafts import CLIFFORD_T, Draft, any_angle
from quantum_transforms.circuit.gates import CLIFFORD_GATES
from quantum_transforms.circuit.model import Barrier, Clause, Measure, Reset
from quantum_transforms.circuit.qasm.structured_writer import STANDARD_GATES, write_structured
from quantum_transforms.circuit.structured import (
    CLIFFORD_GATE,
    FORMULAS,
    LINEAR_GATE,
    NESTED_CONTROLS,
    Block,
    BlockKind,
    Call,
    Library,
    Statement,
    StructuredProgram,
    table_gate,
)

CLIFFORD = tuple(name for name in CLIFFORD_T if name in CLIFFORD_GATES)

_LINEAR = ("cx", "swap")
_GROUPS = (
    CLIFFORD,
    CLIFFORD_T,
    (*CLIFFORD, "rz", "t"),
    ("x", "cx", "ccx", "swap", "cswap"),
    ("z", "s", "sdg", "t", "rz", "p", "u1", "cz", "cp", "crz", "rzz", "cx"),
    ("x", "sx", "sxdg", "rx", "crx", "rxx", "cx", "h"),
    ("x", "y", "z", "h", "rx", "ry", "rz", "p", "u", "u1", "u2", "u3", "cx", "cz"),
)
_SIZES = (1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5)
_MOST_QUBITS_WITH_CONTROLS = 4


def boundary_angle(random: Random) -> float:
    """At whole, half and quarter turns, a gate is often the identity or a Clifford, or nearly."""
    step = random.choice((2 * pi, 2 * pi, pi, pi, pi / 2, pi / 2, pi / 4))
    return random.randint(-4, 4) * step + random.choice((0,) * 8 + (1e-9, -2e-2))


def _chance(style: str) -> float:
    """Some styles matter only beside another rare thing."""
    return 0.5 if style in (FORMULAS, NESTED_CONTROLS) else 0.2


class Theme:
    def __init__(self, random: Random, library: Library) -> None:
        def sometimes(chance: float, strength: float) -> float:
            return strength * (random.random() < chance)

        self.control_share = sometimes(0.45, random.choice((0.3, 0.7)))
        # A tour has many kinds of gate, for the routes that treat each gate by itself.
        is_tour = random.random() < 0.2
        sizes = _SIZES[4:] if is_tour or (self.control_share and random.random() < 0.5) else _SIZES
        self.random, self.library, self.size = random, library, random.choice(sizes)
        self.fitting = [gate for gate in library.gates if len(gate.qubits) <= self.size]
        group = random.choice(_GROUPS)
        usual = [gate for gate in self.fitting if gate.name in group] or self.fitting
        self.gates = random.sample(usual, min(len(usual), random.randint(1, 5)))
        others = 30 if is_tour else random.choice((0, 0, 1, 1, 2, 4))
        self.gates += [self._any_gate() for _ in range(others)]
        self.small = [
            gate for gate in self.fitting if 0 < len(gate.qubits) < 3 and not gate.template
        ]
        self.is_mixed = random.random() < 0.5
        self.boundary_share = random.choice((0.1, 0.5, 0.9))
        self.angles = [self._new_angle() for _ in range(2)]
        self.power_share, self.wrapped_share = sometimes(0.15, 0.3), sometimes(0.25, 0.3)
        self.wrapper = random.choice(library.wrappers)
        self.styles = tuple(style for style in library.styles if random.random() < _chance(style))
        self.patterns: list[Callable[[], Sequence[Statement]]] = [self._run] * 4
        self.patterns += [self._inverse_pair] * (1 + 3 * self.is_mixed) + [self._repetition]
        self.patterns += [self._swap] * (self.size > 1)
        self.patterns += [self._barrier] * (random.random() < 0.15)
        self.is_dynamic = library.is_dynamic and not is_tour and random.random() < 0.4
        self.is_measured = self.is_dynamic or random.random() < 0.2
        self.num_clbits = random.randint(1, 3) if self.is_dynamic else 0
        if self.is_dynamic:
            self.patterns += [self._measurement] * 3 + [self._reset] * random.randint(0, 2)
        kinds = [
            k for k in library.blocks if self.is_dynamic or k in (BlockKind.FOR, BlockKind.BOX)
        ]
        if kinds and random.random() < (0.7 if self.is_dynamic else 0.1):
            self.block_kinds = random.choices([*kinds, *kinds[:1] * 2], k=2)
            self.patterns += [self._block] * 2
        self._last = self.gates[0]
        self._depth = 0

    def program(self) -> StructuredProgram:
        statements = self._statements(self.random.randint(1, 10))
        bits = self.num_clbits
        if self.is_measured:
            count = self.random.choice((self.size, self.random.randint(1, self.size)))
            read = self.random.sample(range(self.size), count)
            statements += [Measure(qubit, bits + index) for index, qubit in enumerate(read)]
            bits += count
        return StructuredProgram(self.size, bits, tuple(statements), self.styles)

    def varied(self, program: StructuredProgram) -> StructuredProgram:
        """With a few of its gates a little other, to reach the edge of what a pass acts on."""
        statements = list(program.statements)
        places = [index for index, each in enumerate(statements) if isinstance(each, Call)]
        for index in self.random.sample(places, min(len(places), self.random.randint(1, 3))):
            old = statements[index]
            assert isinstance(old, Call)
            options = [self._with_controls(old), self._like(old, [self._any_gate()])]
            options.append(self._placed(self._any_gate()))
            if old.angles:
                options += [old._replace(angles=self._angles(old, boundary_angle))] * 2
            statements[index] = self.random.choice(options)
        return program.with_statements(statements)

    def _statements(self, count: int) -> list[Statement]:
        return [each for _ in range(count) for each in self.random.choice(self.patterns)()]

    def _any_gate(self) -> Call:
        """Each name is as likely as any other, however many forms it has."""
        name = self.random.choice(list(dict.fromkeys(gate.name for gate in self.fitting)))
        return self.random.choice([gate for gate in self.fitting if gate.name == name])

    def _new_angle(self) -> float:
        if self.random.random() < self.boundary_share:
            return boundary_angle(self.random)
        return round(any_angle(self.random), 3)

    def _angle(self, _: Random) -> float:
        """Often one that cancels an earlier one, or adds up with it to a boundary."""
        random = self.random
        if random.random() < 0.5:
            return self._new_angle()
        shift = boundary_angle(random) if random.random() < 0.3 else 0
        return shift + random.choice((1, -1)) * random.choice(self.angles)

    def _angles(self, gate: Call, draw: Callable[[Random], float]) -> tuple[float, ...]:
        return tuple(float(draw(self.random)) for _ in gate.angles)

    def _placed(self, gate: Call, size: int = 0) -> Call:
        qubits = tuple(self.random.sample(range(size or self.size), len(gate.qubits)))
        return gate._replace(qubits=qubits, angles=self._angles(gate, self._angle))

    def _with_controls(self, call: Call) -> Call:
        free = [qubit for qubit in range(self.size) if qubit not in call.qubits]
        # A large gate under many controls takes thousands of small ones, and all the time.
        is_large = call.body or call.power % 1 or (call.template and len(call.targets) > 1)
        most = len(call.targets) + 1 if is_large else _MOST_QUBITS_WITH_CONTROLS
        room = min(len(free), min(most, _MOST_QUBITS_WITH_CONTROLS) - len(call.qubits))
        if room <= 0 or call.name in (CLIFFORD_GATE, LINEAR_GATE):
            return call
        added = self.random.sample(free, self.random.randint(1, room))
        values = [self.random.randint(0, 1) for _ in added]
        return call._replace(qubits=(*added, *call.qubits), controls=(*values, *call.controls))

    def _like(self, call: Call, gates: Sequence[Call]) -> Call:
        """One of the `gates` on the same qubits and under the same controls, if one fits."""
        same = [gate for gate in gates if len(gate.qubits) == len(call.targets)]
        gate = self._placed(self.random.choice(same)) if same else call
        return gate._replace(qubits=call.qubits, controls=call.controls)

    def _wrapped(self) -> Call:
        size = self.random.randint(1, min(self.size, 3))
        names = {CLIFFORD_GATE: CLIFFORD, LINEAR_GATE: _LINEAR}.get(self.wrapper)
        gates = [*map(table_gate, names)] if names else [*self.gates, table_gate("swap")]
        if not (gates := [gate for gate in gates if len(gate.qubits) <= size]):
            return self._placed(self.gates[0])
        chosen = self.random.choices(gates, k=self.random.randint(1, 4))
        body = tuple(self._placed(gate, size) for gate in chosen)
        return self._placed(Call(self.wrapper, tuple(range(size)), body=body))

    def _call(self) -> Call:
        random = self.random
        if random.random() < 0.3 and self._last is not self.gates[0]:
            call = self._like(self._last, self.gates)
        else:
            is_wrapped = random.random() < self.wrapped_share
            call = self._wrapped() if is_wrapped else self._placed(random.choice(self.gates))
            if random.random() < self.control_share:
                call = self._with_controls(call)
        if random.random() < self.power_share and call.name not in (CLIFFORD_GATE, LINEAR_GATE):
            roots = (0.5, -0.25) * (len(call.qubits) < 3)
            call = call._replace(power=random.choice((-1, -1, 2, 3, -2, *roots)))
        self._last = call
        return call

    def _run(self) -> list[Statement]:
        return [self._call() for _ in range(self.random.randint(1, 3))]

    def _neighbour(self, call: Call) -> Call:
        """Any small gate on the same qubits, which may or may not commute with the `call`."""
        random = self.random
        if call.controls and random.random() < 0.5:
            return self._like(call, self.small)
        gate = random.choice([each for each in self.small if len(each.qubits) <= len(call.qubits)])
        return self._placed(gate, len(call.qubits)).on(call.qubits)

    def _between(self) -> list[Statement]:
        if self.is_mixed and self._last.qubits and self.random.random() < 0.7:
            return [self._neighbour(self._last)]
        if self.random.random() < 0.25 and self._depth < 2:
            return self._nested(1)
        return [self._call() for _ in range(self.random.choice((0, 1, 1, 2)))]

    def _nested(self, count: int) -> list[Statement]:
        self._depth += 1
        statements = self._statements(count)
        self._depth -= 1
        return statements

    def _inverse_pair(self) -> list[Statement]:
        call = self._call()
        if self.is_mixed and self.random.random() < 0.5:
            self._last = call = self._like(call, self.small)
        is_plain = call.name in (CLIFFORD_GATE, LINEAR_GATE)
        undoing = call if is_plain else call._replace(power=-call.power)
        return [call, *self._between(), self._near_miss(undoing)]

    def _repetition(self) -> list[Statement]:
        call = self._call()
        again = call._replace(angles=self._angles(call, self._angle))
        others = [
            self.random.choice((call, again)) for _ in range(self.random.choice((1, 1, 2, 3)))
        ]
        return [call, *self._between(), *map(self._near_miss, others)]

    def _near_miss(self, call: Call) -> Call:
        """Now and then, a gate that only looks like the one that would complete a pattern."""
        random = self.random
        if random.random() < 0.2:
            return call._replace(qubits=tuple(random.sample(call.qubits, len(call.qubits))))
        if random.random() < 0.2:
            return call._replace(controls=tuple(random.randint(0, 1) for _ in call.controls))
        return call

    def _swap(self) -> list[Statement]:
        swap = self._placed(table_gate("swap"))
        if self.random.random() < self.control_share / 2:
            swap = self._with_controls(swap)
        self._last = swap
        return [swap, *self._between(), swap] if self.random.random() < 0.3 else [swap]

    def _barrier(self) -> list[Statement]:
        count = self.random.randint(1, self.size)
        return [Barrier(tuple(self.random.sample(range(self.size), count)))]

    def _recent_qubit(self) -> int:
        recent = self._last.qubits if self.random.random() < 0.7 else ()
        return self.random.choice(recent or range(self.size))

    def _measure(self) -> Measure:
        return Measure(self._recent_qubit(), self.random.randrange(self.num_clbits))

    def _measurement(self) -> list[Statement]:
        return [self._measure() for _ in range(self.random.choice((1, 1, 2)))]

    def _reset(self) -> list[Statement]:
        measure = self._measure()
        return [*[measure] * self.random.randint(0, 1), Reset(measure.qubit)]

    def _block(self) -> list[Statement]:
        random, kind = self.random, self.random.choice(self.block_kinds)
        if self._depth > 1:
            return self._run()
        if kind in (BlockKind.FOR, BlockKind.BOX):
            times = random.randint(1, 3) if kind is BlockKind.FOR else 1
            return [Block(kind, tuple(self._nested(random.randint(1, 2))), times=times)]
        tested = self._measure()
        body = tuple(
            self._run()[:1] if random.random() < 0.4 else self._nested(random.randint(1, 2))
        )
        if kind is BlockKind.WHILE:
            # The loop ends, since its last turn measures a qubit that it has just reset.
            end = (Reset(tested.qubit), tested)
            return [tested, Block(kind, (*body, *end), Clause((tested.clbit,), 1))]
        bits = (tested.clbit,) if random.random() < 0.7 else tuple(range(self.num_clbits))
        reads = [tested, *(self._measure()._replace(clbit=b) for b in bits if b != tested.clbit)]
        clause = Clause(bits, random.randrange(2 ** len(bits)), equal=random.random() < 0.9)
        otherwise = tuple(self._nested(1)) if random.random() < 0.3 else ()
        return [*reads, *self._between()[:1], Block(kind, body, clause, otherwise)]


def input_layer(random: Random, program: StructuredProgram) -> Iterator[Call]:
    """Prepares a random product state, with Clifford gates if the program has no others."""
    names = {call.name for call in program.calls}
    for qubit in range(program.num_qubits):
        if names <= {"x", "cx", "ccx", "swap", "cswap"} and random.random() < 0.5:
            yield from [Call("x", (qubit,))] * random.randint(0, 1)
        elif names <= {*CLIFFORD, CLIFFORD_GATE}:
            yield from (Call(name, (qubit,)) for name in random.choice(("x", "h", "hs", "xh", "")))
        else:
            for axis in ("ry", "rz"):
                yield Call(axis, (qubit,), (round(random.uniform(0.7, 2.3), 2),))


def native(random: Random, _number: int) -> Draft:
    """Such a program in the gates of OpenQASM 3."""
    blocks = (BlockKind.IF, BlockKind.FOR)
    program = Theme(
        random, Library(tuple(map(table_gate, STANDARD_GATES)), blocks=blocks)
    ).program()
    return Draft(write_structured(program, lambda call: [call._replace(power=1)]))
