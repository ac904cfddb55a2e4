"""Programs that test the reading of OpenQASM, one feature at a time."""

from itertools import permutations
from random import Random

from quantum_transforms.cases.families.drafts import LIBRARY, Draft

_HEADER = 'OPENQASM 2.0;\ninclude "qelib1.inc";\n'
# Names that a file may take for its own gates, and that frameworks use for operations of theirs.
_TAKEN_NAMES = (
    "swap sx p cp rzz rxx u csx crx cswap r ecr iswap ryy rzx dcx cs ccz mcx unitary diagonal "
    "multiplexer pauli initialize kraus delay phase gphase cnot"
).split()
_REGISTER_NAMES = ("a", "z0", "m_1", "b10", "b2", "out", "anc", "meas", "data", "c_0", "q1", "mQ")


def _interferometer(random: Random, definitions: str, statements: str, size: int = 2) -> str:
    first, second = (
        "".join(
            f"{axis}({random.uniform(0.7, 2.3):.3f}) q[{qubit}];\n"
            for qubit in range(size)
            for axis in ("ry", "rx")
        )
        for _ in range(2)
    )
    registers = f"qreg q[{size}];\ncreg c[{size}];\n"
    return f"{_HEADER}{definitions}{registers}{first}{statements}{second}measure q -> c;\n"


def _expression(random: Random, depth: int, variable: str | None = None) -> str:
    """Every operator, with and without brackets. Only a positive leaf is a divisor or a base."""
    leaf = random.choice(["pi", "2", "3", "0.7", ".5", "1.5e0", "12e-1"])
    if not depth:
        return variable if variable and random.random() < 0.6 else leaf
    left, right = (_expression(random, random.randrange(depth), variable) for _ in range(2))
    forms = [
        f"{left}+{right}",
        f"{left}-{right}",
        f"{left}*{right}",
        f"({left})*({right})",
        f"{left}/{leaf}",
        f"{left}/-{leaf}*{right}",
        f"-{left}+{right}",
        f"{left}*-{right}",
        f"-({left})",
        f"{left}-({right})",
        f"-{leaf}^2",
        f"({left})*1.1^2^3",
        f"{leaf}^-1*{right}",
        f"{random.choice(('sin', 'cos'))}({left})",
        f"{random.choice(('tan', 'exp', 'ln', 'sqrt'))}({leaf})",
    ]
    return random.choice(forms)


def _expressions(random: Random) -> str:
    lines = (f"{random.choice(('rz', 'ry'))}({_expression(random, 2)}) q[{q}];\n" for q in range(2))
    return _interferometer(random, "", "".join(lines))


def _user_gates(random: Random) -> str:
    # Parameters and operands may be named like registers, or like each other in another gate.
    x, y = random.choice((("a", "b"), ("q", "c"), ("b", "a"), ("q1", "q0")))
    t, s = random.choice((("t0", "t1"), ("theta", "lambda"), ("beta", "alpha"), ("gamma", "e")))
    inner = f"gate inner({t}) {x} {{ ry({_expression(random, random.randint(0, 2), t)}) {x}; }}\n"
    extra = random.choice(
        ("", "", f"barrier {x},{y}; ", f"U({s},{t},0) {y}; CX {x},{y}; ", f"nothing {x}; ")
    )
    nothing = "gate nothing a { }\n" if "nothing" in extra else ""
    body = f"inner({s}-{t}) {y}; cx {y},{x}; {extra}inner({t}) {x};"
    calls = (f"outer({random.uniform(1, 3):.2f},-0.4) q[{a}],q[{1 - a}];\n" for a in range(2))
    return _interferometer(
        random, f"{nothing}{inner}gate outer({t},{s}) {x},{y} {{ {body} }}\n", "".join(calls)
    )


def _clashing_name(random: Random) -> str:
    name = random.choice(_TAKEN_NAMES)
    if random.random() < 0.3:
        known = random.choice([each for each in LIBRARY if len(each) > 1 and each[1].isalpha()])
        name = known[0] + known[1:].upper()
    size = random.randint(1, 2)
    parameter, angle = random.choice((("", ""), ("(t)", "(0.9)")))
    body = f"ry({'t' if parameter else '0.9'}) a;" + " cx a,b;" * (size - 1)
    definition = f"gate {name}{parameter} {'a,b'[: 2 * size - 1]} {{ {body} }}\n"
    return _interferometer(random, definition, f"{name}{angle} q[0]{',q[1]' * (size - 1)};\n")


def _registers(random: Random) -> str:
    """Several registers, with gates and measurements broadcast over them."""
    a, b, m, n = random.sample(_REGISTER_NAMES, 4)
    size = random.choice((1, 2, 2, 3))
    declared = [
        f"qreg {a}[{size}];",
        f"qreg {b}[{size}];",
        f"creg {m}[{size}];",
        f"creg {n}[{size}];",
    ]
    broadcast = [
        f"h {a};",
        f"cx {a},{b};",
        f"cx {a}[0],{b};",
        f"cz {b},{a}[0];",
        f"ry(0.8) {b};",
        f"swap {a},{b};",
    ]
    lines = [*random.sample(declared, 4), f"ry(1.1) {a}[0];", *random.choices(broadcast, k=4)]
    lines += [f"measure {a} -> {n};", f"measure {b} -> {m};"][: random.randint(1, 2)]
    return _HEADER + "\n".join(lines) + "\n"


def _conditions(random: Random) -> str:
    size = random.randint(1, 2)
    measured = random.sample(range(size), random.choice((0, 1, size, size)))
    action = random.choice(
        (
            "x q[2]",
            "ry(1) q[2]",
            "cx q[0],q[2]",
            "flip q[2]",
            "x q",
            "reset q[0]",
            "measure q[0] -> c[1]",
        )
    )
    lines = ["gate flip a { h a; z a; h a; }"] if "flip" in action else []
    lines += ["qreg q[3];", f"creg m[{size}];", "creg c[2];", "ry(2) q[0];", "ry(1.3) q[1];"]
    lines += [f"measure q[{bit}] -> m[{bit}];" for bit in measured]
    lines += [
        f"if(m=={random.randint(0, 2**size + 1)}) {action};",
        f"measure q[{random.choice((0, 2, 2))}] -> c[0];",
    ]
    return _HEADER + "\n".join(lines) + "\n"


def _version_3(random: Random) -> str:
    statement = random.choice(
        (
            "cx q[0], q[1];",
            "ctrl @ ry(0.9) q[1], q[0];",
            "negctrl @ x q[0], q[1];",
            "inv @ t q[0];",
            "pow(2) @ sx q[1];",
            "phase(0.8) q[0];",
            "cphase(0.8) q[0], q[1];",
            "U(0.4, 0.9, -1.3) q[0];",
            "rz(tau / 5) q[0];",
            "rx(π / 3) q;",
            "cu(1, 2, 3, 4) q[0], q[1];",
        )
    )
    return _in_version_3(random, "", f"{statement}\n")


def _in_version_3(random: Random, definitions: str, statements: str, size: int = 2) -> str:
    text = _interferometer(random, definitions, statements, size).replace("2.0;", "3.0;", 1)
    for old, new in (
        ("qelib1", "stdgates"),
        (f"qreg q[{size}]", f"qubit[{size}] q"),
        (f"creg c[{size}]", f"bit[{size}] c"),
    ):
        text = text.replace(old, new)
    return text.replace("measure q -> c", "c = measure q")


def _gates_of_version_3(random: Random) -> str:
    """Each order of the parameters' names, since only their places may count."""
    names = random.sample(("theta", "phi", "lam", "alpha", "t"), 2)
    definitions, calls = "", ""
    for qubit, (first, second) in enumerate(permutations(names)):
        body = f"ry({first}) a; rz({second}) a;"
        definitions += f"gate own{qubit}({first}, {second}) a {{ {body} }}\n"
        calls += f"own{qubit}({random.uniform(1, 3):.2f}, -0.4) q[{qubit}];\n"
    return _in_version_3(random, definitions, calls)


def _slices(random: Random) -> str:
    """Forwards, backwards and from the end, each up to the register's edge and short of it."""
    ranges = ("0:1", "0:2:2", "1:", "2:-1:1", "2:-1:0", "-3:-2", "-2:-1", "{2, 0}")
    turns = (f"ry({random.uniform(0.4, 1.2):.2f}) q[{each}];\n" for each in ranges)
    return _in_version_3(random, "", "".join(turns), size=3)


# Those that are listed twice have the most forms.
_FEATURES = (
    _expressions,
    _user_gates,
    _clashing_name,
    _conditions,
    _registers,
    _expressions,
    _clashing_name,
    _conditions,
    _version_3,
    _gates_of_version_3,
    _slices,
)


def language(random: Random, number: int) -> Draft:
    return Draft(_FEATURES[number % len(_FEATURES)](random))
