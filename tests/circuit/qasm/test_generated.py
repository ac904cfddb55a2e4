"""Seeded programs, held to Braket's interpreter, to matrices, and to what their generator knows."""

from collections import Counter
from functools import reduce
from itertools import product
from random import Random

import numpy as np
import openqasm3
import pytest
from braket.default_simulator.openqasm.interpreter import Interpreter
from qiskit.quantum_info import Operator, Statevector
from scipy.linalg import block_diag, fractional_matrix_power

from quantum_transforms.cases.families import generate_programs
from quantum_transforms.circuit.gates import GATES, arity, num_params
from quantum_transforms.circuit.model import Gate
from quantum_transforms.circuit.qasm import syntax
from quantum_transforms.circuit.qasm.declarations import is_version_3
from quantum_transforms.engines.statevector.exact import exact_distribution
from tests.support import reference
from tests.support.circuits import HEADER3, parse

BRAKETS_GATES = {
    **dict.fromkeys(("h", "x", "y", "z", "s", "si", "t", "ti", "v", "vi"), (0, 1)),
    **dict.fromkeys(("rx", "ry", "rz", "phaseshift", "gpi", "gpi2"), (1, 1)),
    **dict.fromkeys(("cnot", "cz", "cy", "swap", "iswap", "ecr", "cv"), (0, 2)),
    **dict.fromkeys(("xx", "yy", "zz", "xy", "pswap", "cphaseshift", "cphaseshift01"), (1, 2)),
    **{"prx": (2, 1), "U": (3, 1), "ms": (3, 2), "ccnot": (0, 3), "own": (2, 2)},
}


def formula(random, names, depth=2):
    if not depth:
        return random.choice([*names, f"{random.uniform(0.2, 2):.2f}"])
    left, right = (formula(random, names, random.randrange(depth)) for _ in range(2))
    forms = ["({} + {})", "({} - {})", "{} * {}", "{} / (2.5 + sin({}))", "cos({}) ** 2 * {}"]
    return random.choice(forms).format(left, right)


def gate_call(random, names, qubits, in_loop=False):
    name = random.choice(list(BRAKETS_GATES))
    count, width = BRAKETS_GATES[name]
    modifiers = random.sample(["ctrl", "negctrl", "inv", "pow(2)"], random.choice((0, 0, 1, 2)))
    # Braket gets modifiers wrong from the second turn of a loop on.
    modifiers = [m for m in modifiers if not in_loop and ("ctrl" not in m or width < 3)]
    # It also takes the power of each gate in a definition, and not that of the whole.
    modifiers = [m for m in modifiers if (m, name) != ("pow(2)", "own")]
    operands = random.sample(qubits, width + sum("ctrl" in each for each in modifiers))
    angles = f"({', '.join(formula(random, names) for _ in range(count))})" * bool(count)
    return f"{''.join(f'{each} @ ' for each in modifiers)}{name}{angles} {', '.join(operands)};"


def braket_program(random):
    plain = [f"q[{i}]" for i in range(4)]
    turning = [f"q[(k + {i}) % 4]" for i in range(4)]
    statements = [
        f"for int k in [{random.choice(('0:2', '3:-2:0', '1:1'))}] {{ {gate_call(random, ['k', 'f'], turning, True)} }}",
        f"for int k in {{3, 1}} {{ if (k > n) {{ {gate_call(random, ['k'], turning, True)} }} else {{ f += 0.3; }} }}",
        f"while (n < 4) {{ {gate_call(random, ['n', 'f'], plain, True)} n += 1; }}",
        f"ry(values[{random.randrange(3)}]) q[{random.choice(('0:2', '1:2:3', '{3, 0}'))}];",
        f"routine({formula(random, ['f'])}, q[{random.randrange(4)}]);",
        *(gate_call(random, ["f", "c", "pi"], plain) for _ in range(4)),
    ]  # fmt: skip
    return "\n".join(
        [
            "OPENQASM 3.0;",
            "gate own(z, a) m, l { ry(z * 2 - a) l; cnot l, m; rz(a) m; }",
            f"def routine(float w, qubit r) {{ rx({formula(random, 'w')}) r; h r; }}",
            f"const float c = {random.uniform(1, 2):.2f} / 3;",
            f"float f = 0.7; int n = {random.randrange(4)};",
            "array[float, 3] values = {0.4, 1.9, -2.2};",
            "qubit[4] q; h q; ry(0.4) q;",
            *random.sample(statements, len(statements)),
            "rx(1.1) q;\n",
        ]
    )


@pytest.mark.parametrize("seed", range(60))
def test_against_brakets_interpreter(seed):
    """Qiskit applies its instructions, since Braket's simulator gets some controlled gates wrong."""
    text, state = braket_program(Random(seed)), Statevector.from_label("0000")
    for instruction in Interpreter().build_circuit(text).instructions:
        # Braket has the first operand as the highest bit.
        matrix = instruction.matrix
        for bit in reversed(instruction.control_state):
            blocks = [np.eye(len(matrix)), matrix]
            matrix = block_diag(*(blocks if bit else blocks[::-1]))
        state = state.evolve(Operator(matrix), list(instruction.targets[::-1]))
    expected = {bits[::-1]: chance for bits, chance in state.probabilities_dict().items()}
    assert reference.distance(reference.distribution(parse(text)), expected) < 1e-9, text


def matrix_of(gates, size):
    identity = Operator(np.eye(2**size))
    return reduce(lambda m, g: m.compose(reference.operator_of(g), g.qubits), gates, identity).data


def specified(name, angles):
    """The matrix that the specification gives a gate, from the one that Qiskit does."""
    gate = Gate(name.lower(), tuple(range(arity(name.lower()))), angles)
    phase = angles[0] / 2 if name == "U" else -sum(angles[-2:]) / 2 * (name in ("u2", "u3"))
    return np.exp(1j * phase) * reference.operator_of(gate).data


def with_control(matrix, state):
    """The control is the first operand, which is the lowest bit."""
    on, off = np.diag([1 - state, state]), np.diag([state, 1 - state])
    return np.kron(matrix, on) + np.kron(np.eye(len(matrix)), off)


@pytest.mark.parametrize("name", ["U", "own", *(name for name in GATES if (arity(name) or 9) < 5)])
def test_modifiers_against_matrices(name):
    random = Random(name)
    definition = "gate own(t) a, b { U(t, 1, 2) a; cx a, b; gphase(0.4); u3(1, t, 3) b; }"
    for _ in range(8):
        count = 1 if name == "own" else num_params(name.lower())
        angles = tuple(round(random.uniform(-9, 9), 2) for _ in range(count))
        if name == "own":
            first, last = specified("U", (*angles, 1, 2)), specified("u3", (1, *angles, 3))
            middle = specified("cx", ())
            matrix = np.exp(0.4j) * np.kron(last, np.eye(2)) @ middle @ np.kron(np.eye(2), first)
        else:
            matrix = specified(name, angles)
        call = name + f"({', '.join(map(str, angles))})" * bool(angles)
        words = random.choices(["inv", "ctrl", "negctrl", 2, -3, 0, 70, 0.5, -0.3], k=2)
        for word in [*words, "ctrl"]:
            if word in ("ctrl", "negctrl"):
                matrix = with_control(matrix, word == "ctrl")
            elif word == "inv" or word == int(word):
                matrix = np.linalg.matrix_power(matrix, -1 if word == "inv" else word)
            else:
                # An eigenvalue of -1 has the angle pi, on whichever side rounding has left it.
                matrix = fractional_matrix_power(matrix * np.exp(-1e-9j), word)
            call = f"{word if isinstance(word, str) else f'pow({word})'} @ {call}"
        size = len(matrix).bit_length() - 1
        operands = ", ".join(f"q[{i}]" for i in range(size))
        circuit = parse(f"{HEADER3}{definition} qubit[{size}] q; id q; {call} {operands};")
        assert np.allclose(matrix_of(circuit.gates, size), matrix, atol=1e-6), call


class Classical:
    """Writes statements on measured coins, each with a Python function that does the same."""

    def __init__(self, random):
        self.random = random

    def number(self, depth):
        random = self.random
        if not depth:
            k = random.randrange(3)
            return random.choice(
                [
                    (f"int(c[{k}])", lambda s: s["c"] >> k & 1),
                    ("uint[3](c)", lambda s: s["c"]),
                    ("int[3](c)", lambda s: s["c"] - (s["c"] & 4) * 2),
                    ("popcount(c)", lambda s: s["c"].bit_count()),
                    ("int(c >> 1)", lambda s: s["c"] >> 1),
                    ("n", lambda s: s["n"]),
                    (str(k), lambda s: k),
                ]
            )
        (a, f), (b, g) = self.number(depth - 1), self.number(random.randrange(depth))
        symbol, python = random.choice(
            [("+", int.__add__), ("-", int.__sub__), ("*", int.__mul__), ("&", int.__and__), ("^", int.__xor__)]
        )  # fmt: skip
        return f"(int({a}) {symbol} int({b}))", lambda s: python(f(s), g(s))

    def test(self):
        (a, f), (b, g) = self.number(1), self.number(0)
        k = self.random.randrange(9)
        return self.random.choice(
            [
                (f"{a} < {b}", lambda s: f(s) < g(s)),
                (f"{a} != {b}", lambda s: f(s) != g(s)),
                (f"c == {k}", lambda s: s["c"] == k),
                (f"c[0] && !({a} == 1)", lambda s: s["c"] & 1 and f(s) != 1),
                (f"!c[2] || {b} > 1", lambda s: not s["c"] & 4 or g(s) > 1),
            ]
        )

    def statement(self, depth):
        j, k = self.random.randrange(3), self.random.randrange(3)
        (a, f), (t, holds) = self.number(1), self.test()

        def set_bit(value):
            return lambda s: s.update(c=s["c"] & ~(1 << j) | bool(value(s)) << j)

        choices = [
            (f"x q[{k}];", lambda s: s.update(q=s["q"] ^ 1 << k)),
            (f"reset q[{k}];", lambda s: s.update(q=s["q"] & ~(1 << k))),
            (f"c[{j}] = measure q[{k}];", set_bit(lambda s: s["q"] >> k & 1)),
            (f"c[{j}] = look(q[{k}]);", set_bit(lambda s: not s["q"] >> k & 1)),
            (f"c[{j}] = {t};", set_bit(holds)),
            (f"n = {a};", lambda s: s.update(n=f(s) % 8)),
        ]
        if depth and self.random.random() < 0.6:
            (yes, then), (no, otherwise) = self.block(depth - 1), self.block(depth - 1)
            return (
                f"if ({t}) {{ {yes} }} else {{ {no} }}",
                lambda s: then(s) if holds(s) else otherwise(s),
            )
        return self.random.choice(choices)

    def block(self, depth):
        texts, steps = zip(*(self.statement(depth) for _ in range(2)), strict=True)
        return " ".join(texts), lambda s: [step(s) for step in steps]


@pytest.mark.parametrize("seed", range(120))
def test_classical_control_against_python(seed):
    body, run = Classical(Random(seed)).block(2)
    text = f"""{HEADER3}
    def look(qubit a) -> bit {{ bit m = measure a; if (m) {{ return 0; }} return 1; }}
    qubit[3] q; bit[3] c; bit[3] d; uint[3] n;
    ry(1) q[0]; ry(2) q[1]; ry(1.4) q[2]; c = measure q;
    {body}
    d = measure q;"""
    expected = Counter()
    for coins in product((0, 1), repeat=3):
        drawn = sum(bit << place for place, bit in enumerate(coins))
        run(state := {"q": drawn, "c": drawn, "n": 0})
        chances = [
            (np.sin if bit else np.cos)(angle / 2) ** 2
            for bit, angle in zip(coins, (1, 2, 1.4), strict=True)
        ]
        expected[f"{state['c']:03b}"[::-1] + f"{state['q']:03b}"[::-1]] += np.prod(chances)
    circuit = parse(text)
    assert reference.distance(reference.distribution(circuit), dict(expected)) < 1e-9, body
    assert reference.distance(exact_distribution(circuit), dict(expected)) < 1e-9, body


AWKWARD = """OPENQASM 3;
pragma semicolons; and { braces;
x $0;
qubit[2] q; bit[2] c; int big = 0x1e-3 + 1_0e-3 + 1.e2; complex z = 1e-3im + 2 im;
@note a; b
if (c[0]) x q[0]; else if (c[1]) { y $0; } else z q[{0, 1}]; h q[0];
for int i in {0, 1} x q[i]; delay[10 ns] q; delay[1.5e2dt] $3;
def f(qubit a) -> bit { while (true) { h a; if (true) break; } return measure a; }
switch (big) { case 1 { rx(sizeof(z)) q; } default { ctrl(2) @ inv @ gphase(π) q[0], q[1]; } }
c[0:1] = measure q[:]; array[int, 2] a = {1, 2}; duration d = durationof({x $0; y $1;});
"""


def test_the_fast_way_to_a_syntax_tree_gives_the_parsers_own():
    texts = [AWKWARD, *(braket_program(Random(seed)) for seed in range(5))]
    texts += [p.qasm for p in generate_programs(44, ["language"]) if is_version_3(p.qasm)]
    for text in texts:
        ours, theirs = syntax.parse(text, 3), openqasm3.parse(text).statements
        assert ours == theirs
        assert [n.span.start_line for n in ours] == [n.span.start_line for n in theirs]
