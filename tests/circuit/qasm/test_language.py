"""OpenQASM 3 by its specification. Each expected value is from mathematics."""

import json
from math import cos, pi, sin
from pathlib import Path

import pytest

from quantum_transforms.circuit.model import Clause, Gate
from quantum_transforms.circuit.program import Location
from quantum_transforms.circuit.qasm.reader import read_program
from quantum_transforms.circuit.source import Source
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits
from tests.support import reference
from tests.support.circuits import HEADER, HEADER3, parse, read
from tests.support.runs import ROOT

PROGRAMS = Path(__file__).parent / "programs"
EXAMPLES = ROOT.parent / "shared/openqasm/spec-examples"


def of_text(text):
    return reference.distribution(read_program(Source("program.qasm", text), Limits()).circuit)


@pytest.mark.parametrize("path", sorted(PROGRAMS.glob("*.qasm")), ids=lambda path: path.stem)
def test_programs_that_importers_get_wrong(path):
    expected = json.loads(path.with_suffix(".json").read_text())["distribution"]
    assert reference.distance(of_text(path.read_text()), expected) < 1e-9


@pytest.mark.parametrize(
    ("declarations", "expression", "expected"),
    [
        ("", "7 / 2", 3),
        ("", "-7 / 2", -3),
        ("", "-7 % 3", -1),
        ("", "7.0 / 2", 3.5),
        ("", "-2 ** 2", -4),
        ("", "2 ** 3 ** 2", 512),
        ("", "2 ** -1", 0.5),
        ("", "pi / 2 ** 70 * 2 ** 70", pi),
        ("", "0x1F + 0b11 + 0o7 + 1_000", 1041),
        ("", "1 << 3 | 6 & 3 ^ 1", 11),
        ("", "int(3 > 2 && !(1 == 2) || false)", 1),
        ("", "mod(7, 4) + mod(7.5, 2) + floor(-0.5) + ceiling(0.2)", 4.5),
        ("", "arccos(0) + arcsin(1) + arctan(1) + log(euler) + tan(0)", 1.25 * pi + 1),
        ("", "real((1 + 2im) * (3 - 1.0im)) + imag(sqrt(-4 + 0im)) + real(exp(pi * 1im))", 6),
        ("", "int(-2.9) + uint[4](19) + int[4](9)", -6),
        ("", "500ns / 1us + (2 * 1ms + 1ms) / 1s", 0.503),
        ("float[32] f = 0.1;", "f", 0.10000000149011612),
        ("uint[8] u = 200; u += 100;", "u", 44),
        ("uint[8] u = 200;", "(u + u) / 2", 200),
        ("uint[3] u = 4;", "int(~(u & 6)) + 8 * int((u ^ 1) << 1)", 3 + 8 * 2),
        ("bit b = 1; int n = 0;", "((b & 1) << 3) + ((n | b) << 1)", 10),
        ("uint u = 1;", "u - 3", -2),
        ("int[8] n = 127; n += 1;", "n", -128),
        ('bit[8] b = "10001111";', "int(b << 1) + popcount(b)", 0b00011110 + 5),
        ('bit[8] b = "10001111";', "int(rotl(b, 2)) + int(rotr(b, 1))", 0b00111110 + 0b11000111),
        ('bit[4] b = "1110";', "int[4](b) + uint[4](~b)", -1),
        ('int[32] n = 15; n[4:7] = "1010";', "n + int(n[-1])", 0xAF),
        ('bit[2] a = "01"; bit[2] b = "11"; let both = b ++ a; both[0] = 0;', "int(both)", 0b0110),
        ("angle[4] a = 7 * pi / 8; angle[4] b = pi / 8;", "b - a", 5 * pi / 4),
        ("angle[4] a = 7 * pi / 8; uint[4] two = 2;", "a / two", 3 * pi / 8),
        ("angle[4] c = 5 * pi / 4; angle[4] b = pi / 8;", "c / b", 10),
        ("angle[4] a = 9 * pi / 8;", "-(a << 2)", 3 * pi / 2),
        ("angle[8] a = tau * (127. / 512.);", "a", pi / 2),
        ("angle[3] a = angle[3](bit[3](uint[3](2)));", "sin(a)", 1),
        ("array[int, 2, 3] m = {{1, 2, 3}, {4, 5, 6}};", "m[1, -1] + m[0][1] + sizeof(m, 1)", 11),
        ("array[int, 4] a = {1, 2, 3, 4}; a[0:1] = a[2:3]; a[3] *= 5;", "a[0] + a[3]", 23),
        ("array[int, 2] a = {1, 2}; array[int, 2] b = a; b[0] = 9;", "a[0]", 1),
        (
            "def f(mutable array[int, #dim=1] a) { a[0] = 7; } array[int, 3] b; f(b[1:2]);",
            "b[1]",
            7,
        ),
        ("def f(int n) -> int { if (n < 2) return 1; return n * f(n - 1); }", "f(5)", 120),
        ("def f(int n) { n = 5; } int m = 1; f(m);", "m", 1),
        ("int n = 1; { int n = 2; n += 1; } if (true) { n *= 5; }", "n", 5),
        (
            "int n; int i; while (true) { i += 1; if (i == 2) continue; if (i > 4) break; n += i; }",
            "n",
            8,
        ),
        ("int n; for int i in [0:10000000000] { if (i == 3) { break; } n += 2; }", "n", 6),
        ("int n; for int i in [5:-2:0] { n += i; i = 0; } for int i in [1:0] n = 0;", "n", 9),
        ("array[float, 2] a = {0.5, 2}; float s; for float f in a s += f;", "s", 2.5),
        ('bit[3] b = "110"; int n; for bit one in b { n = 2 * n + one; }', "n", 3),
        ("int n = 4; switch (n) { case 1, 2 { n = 0; } default { n = 9; } }", "n", 9),
    ],
)
def test_what_is_known_before_the_run_is_computed(declarations, expression, expected):
    (gate,) = parse(f"{HEADER3}qubit q; {declarations} rx({expression}) q;").gates
    assert gate.params[0] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("index", "qubits"),
    [
        ("1:3", [1, 2, 3]),
        ("4:-2:0", [4, 2, 0]),
        ("-1:-1:-3", [4, 3, 2]),
        ("0:-1", [0, 1, 2, 3, 4]),
        (":1", [0, 1]),
        ("3:", [3, 4]),
        ("0:2:5", [0, 2, 4]),
        ("{3, -5}", [3, 0]),
        ("1:4][{2, 0}", [3, 1]),
    ],
)
def test_a_slice_has_both_of_its_ends(index, qubits):
    gates = parse(f"{HEADER3}qubit[5] q; x q[{index}];").gates
    assert [gate.qubits[0] for gate in gates] == qubits


COINS = "qubit[4] q; h q[0]; h q[1];"


@pytest.mark.parametrize(
    ("body", "outcomes"),
    [
        ("bit[2] c = measure q[0:1]; bit d; if (c[0] || c[1]) x q[2]; d = measure q[2];", "000 011 101 111"),
        ("bit[2] c = measure q[0:1]; bit d; if (c[0] ^ c[1]) {} else x q[2]; d = measure q[2];", "001 010 100 111"),
        ("bit[2] c = measure q[0:1]; bit d; if (int[2](c) < 0) x q[2]; d = measure q[2];", "000 011 100 111"),
        ("bit[2] c = measure q[0:1]; bit d; if (popcount(c) == 1) x q[2]; d = measure q[2];", "000 011 101 110"),
        ("bit[2] c = measure q[0:1]; bit[2] d = bit[2](uint[2](c) + 1);", "0010 1001 0111 1100"),
        ('bit[2] c = "10"; c[0] = measure q[0];', "01 11"),
        ("bit c = measure q[0]; bit d = c; x q[0]; c = measure q[0];", "01 10"),
        ("bit c = measure q[0]; if (c) { c = measure q[2]; x q[3]; } bit d = measure q[3];", "00 01"),
        ("bit c = measure q[0]; int old = c; c = measure q[2]; if (old == 1) x q[3]; bit d = measure q[3];", "00 01"),
        ('bit c = measure q[0]; bit d = 1; if (c) d = measure q[2];', "01 10"),
        ("bit c = measure q[0]; int n = 2; if (c) { n = 3; x q[n]; } bit d = measure q[3];", "00 11"),
        ("bit c = measure q[0]; if (c) for int i in [2:3] x q[i]; bit[2] d = measure q[2:3];", "000 111"),
        ("def undo(qubit a) { bit m = measure a; if (m) x a; } undo(q[0]); bit c = measure q[0];", "0"),
        ("def f(bit a, bit b) -> bit { if (a) return 0; if (b) { return 1; } return 0; } bit[2] c = measure q[0:1]; bit d = f(c[0], c[1]);", "000 011 100 110"),
        ("def f(bit a, qubit t) { if (a) return; x t; } bit c = measure q[0]; f(c, q[2]); x q[3]; bit[2] d = measure q[2:3];", "011 101"),
        ("bit[2] c = measure q[0:1]; switch (int(c)) { case 0, 3 { x q[2]; } case 1 { } default { x q[3]; } } bit[2] d = measure q[2:3];", "0010 1110 1000 0101"),
        ("bit hidden = measure q[0]; output bit shown; if (hidden) x q[0]; shown = measure q[0];", "0"),
        ("measure q[0]; h q[0]; bit c = measure q[0];", "0 1"),
        ("{ bool b = measure q[0]; if (b) x q[0]; } h q[1];", "0000"),
        ("bit c = measure q[2]; end; x q[2]; c = measure q[2];", "0"),
    ],
)  # fmt: skip
def test_measured_bits(body, outcomes):
    """All the outcomes are equally likely."""
    expected = dict.fromkeys(outcomes.split(), 1 / len(outcomes.split()))
    assert reference.distance(of_text(HEADER3 + COINS + body), expected) < 1e-9


def test_a_gate_under_any_condition_is_one_gate():
    circuit = parse(f"{HEADER3}{COINS} bit[2] c = measure q[0:1]; if (c[0] != c[1]) x q[2];")
    assert [gate.name for gate in circuit.gates] == ["h", "h", "x"]


def test_a_wide_register_can_be_tested():
    text = f"{HEADER3}qubit q; bit[900] c; for int i in [0:899] c[i] = measure q; if (int(c) == 5) x q;"
    assert parse(text).gates == (Gate("x", (0,), (), (Clause(tuple(range(900)), 5),)),)


@pytest.mark.parametrize(
    "text",
    [
        'include "stdgates.inc"; qreg q[1]; ry(2 ** -1 * 2) q[0];',
        "qubit q; U(1, 0, 0) q;",
        "U(1, 0, 0) $0;",
        "qreg q[1]; for int i in [1:1] U(i, 0, 0) q[0];",
        "qreg q[1]; U(2 ^ -1 * 4 / 2, 0, 0) q[0];",
        'include "qelib1.inc"; qreg input[1]; gate ctrl(angle) in { ry(+angle / 2) in; };\nctrl(2) input;',
    ],
)
def test_a_file_needs_no_version_line(text):
    assert reference.distance(of_text(text), {"0": cos(0.5) ** 2, "1": sin(0.5) ** 2}) < 1e-9


def test_each_gate_keeps_its_file_and_line():
    text = f'{HEADER3}include "lib.inc";\nqubit[2] q; /* two\nlines */\nbit c = measure q[1];\n'
    text += "for int i in [0:1]\n  x q[i];\nif (c)\n  own q[0];\nctrl @ own q[0],\n q[1]; z q[0];"
    source = Source("p.qasm", text, (("lib.inc", "\ngate own a {\n  h a;\n}"),))
    program = read_program(source, Limits())
    pairs = zip(program.circuit.operations, program.locations, strict=True)
    assert [(each.name, place) for each, place in pairs if isinstance(each, Gate)] == [
        *[("x", Location(None, 8))] * 2,
        *[("h", Location("lib.inc", 3)), ("ch", Location("lib.inc", 3))],
        ("z", Location(None, 12)),
    ]


def test_gates_are_named_by_the_programs_own_registers():
    program = read(
        f"{HEADER}qreg data[2]; qreg anc[1]; creg syn[2];\nif(syn==2) cx data[1],anc[0];\nmeasure anc[0] -> syn[1];"
    )
    assert [program.names.statement(each) for each in program.circuit.operations] == [
        "if (syn == 2) cx data[1], anc[0]",
        "measure anc[0] -> syn[1]",
    ]


def test_inputs_take_their_declared_types():
    text = f"{HEADER3}input angle[2] a; input uint[2] n; input array[float, 2] v; qubit[4] q;"
    text += "rx(a) q[n]; ry(v[1]) q[0];"
    values = {"a": -1.5, "n": 3, "v[0]": 0, "v[1]": 7}
    assert parse(text, parameters=values).gates == (
        Gate("rx", (3,), (1.5 * pi,)),
        Gate("ry", (0,), (7.0,)),
    )
    for change, words in (
        ({"n": 4}, "cannot hold"),
        ({"n": 0.5}, "cannot hold"),
        ({"m": 1}, "'m'"),
    ):
        with pytest.raises(ProgramError, match=words):
            parse(text, parameters=values | change)


@pytest.mark.parametrize(
    ("body", "steers"),
    [
        ("gate g(t) a { rx(t / 2) a; } for int i in [0:2] g(i * sin(p)) q[i];", False),
        ("if (p > 7) x q[0]; h q;", True),
        ("float copy = p; int n = copy; x q[n];", True),
        ("gate g(t) a { for int i in [0:int(t)] x a; } g(1) q[0]; g(p) q[0];", True),
        ("def f(float t) -> float { return 2 * t; } if (f(p)) x q[0];", True),
    ],
)
def test_whether_a_parameter_can_change_the_gates(body, steers):
    program = read(f"{HEADER3}input float p; qubit[3] q; {body}", parameters={"p": 1})
    assert program.parameters_steer == steers


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("extern vote(bit[3]) -> bit;", "`extern`"),
        ('defcalgrammar "openpulse";', "pulse-level"),
        ("defcal x $0 { play(frame, wave); }", "`defcal`"),
        ("while (c) { c = measure q[0]; }", "a `while` loop that depends on a measured value"),
        ("for int i in [0:int(c)] x q[0];", "a `for` loop that depends on a measured value"),
        ("for int i in [0:3] { if (c) break; }", "a `break` that depends on a measured value"),
        ("if (c) end;", "an `end` statement that depends on a measured value"),
        ("x q[int(c)];", "an index that depends on a measured value"),
        ("rx(pi * c) q[0];", "depends on a measurement"),
        ("c ^= measure q[1];", "compound assignment"),
        ("#pragma braket noise bit_flip(0.1) q[0]", "the pragma 'braket noise"),
        ("#pragma braket unitary([[0, 1], [1, 0]]) q[0]", "the pragma 'braket unitary"),
        ("#pragma braket result expectation x(q[0])", "the pragma 'braket result"),
        ("pragma somebodys.own", "the pragma 'somebodys.own'"),
        ("output int n;", "`output` variable"),
        ("input float theta;", "unbound parameter theta. Give it a number in the column circuit.parameters"),
        ("rx(durationof({x $0;}) / 1ns) q[0];", "`durationof`"),
        ("x $0;", "physical qubits"),
        ("gate g a { x $0; } g q[1];", "a gate cannot use the physical qubit $0"),
        ("int n = 2; gate g a { rx(n) a; } g q[1];", "declared `const`"),
        ("qubit one; x one[0];", "takes no index"),
        ("if (3 / uint[1](c) == 3) x q[0];", "a division by a measured value"),
        ("def f(qubit a) { } f q[0];", "the subroutine 'f' as if it were a gate"),
        ("x q[2];", "the index 2 is out of range"),
        ("x q[1:0];", "is empty"),
        ("x q[0.0];", "expected an int"),
        ("cx q[0], q[0];", "the same qubit twice"),
        ("qubit[3] r; cx q, r;", "sizes [2, 3]"),
        ("ctrl @ x q[0];", "takes 2 qubits here, but got 1"),
        ("rx q[0];", "takes 1 parameters, but got 0"),
        ("c = measure q;", "2 qubits into 1 bits"),
        ("const int n = 1; n = 2;", "a constant cannot be assigned to"),
        ("int c;", "'c' is already defined"),
        ("gate g a { nothing a; }", "gate 'nothing' is not defined"),
        ("gate g a { g a; }", "gate 'g' is not defined"),
        ("gate g a { x q[0]; } g q[1];", "'q' is not defined"),
        ("def f() -> int { } int n = f();", "without returning a value"),
        ("rx(sqrt(-1)) q[0];", "cannot be evaluated"),
        ("break;", "outside loop"),
        ("int n = 7 ** 7 ** 7 ** 7;", "more than 16384 bits"),
        ("array[int, 100000, 100000] a;", "elements"),
        ("def f() { f(); } f();", "nested more than 100 deep"),
        ("pow(1e7) @ ctrl @ rx(1e7) q[0], q[1];", "rounding decides"),
        ("while (true) { }", "the limit is 1,000 gates"),
        ("for int i in [0:999] for int j in [0:999] { int k; }", "the limit is 1,000 gates"),
    ],
)  # fmt: skip
def test_what_cannot_run_is_refused_with_its_line(statement, words):
    with pytest.raises(ProgramError) as error:
        parse(f"{HEADER3}qubit[2] q;\nbit c = measure q[0];\n{statement}\nh q;", Limits(24, 1000))
    assert str(error.value).startswith("program.qasm, line 5: ")
    assert words in str(error.value)


@pytest.mark.parametrize(
    "harmless",
    [
        "#pragma braket result probability q[0]",
        "#pragma braket result sample z(q[0])",
        "@some.hint; {",
    ],
)
def test_what_changes_no_result_is_read(harmless):
    assert of_text(f"{HEADER3}qubit[1] q;\n{harmless}\nx q;") == {"0": 0, "1": 1}


def test_idle_qubits_count_against_no_limit():
    body = "reset q; h q[70]; barrier q; cx q[70], q[9999999999]; delay[1ns] q;"
    circuit = parse(f"{HEADER3}qubit[10000000000] q; {body}", Limits(max_qubits=2))
    assert reference.distance(reference.distribution(circuit), {"00": 0.5, "11": 0.5}) < 1e-9
    assert parse("qreg q[3]; x q[1];", Limits(max_qubits=1)).width == 3


RUN = {
    "adder": {"00001": 1},
    "alignment": {"000": cos(pi / 8) ** 2, "001": sin(pi / 8) ** 2},
    "inverseqft1": {"0000": 1},
    "inverseqft2": {"0000": 1},
    "qec": {"00010": 1},
    "qft": {format(n, "04b"): 1 / 16 for n in range(16)},
    "qpt": {"0": 0.5, "1": 0.5},
    "rb": {"00": 1},
    "teleport": {format(n, "03b"): (sin if n % 2 else cos)(0.15) ** 2 / 4 for n in range(8)},
}
REFUSED = {
    **dict.fromkeys(("gateteleport", "scqec", "t1", "vqe"), "`extern`"),
    **dict.fromkeys(("msd", "varteleport"), "subroutine"),
    "arrays": "line 51: the index 4 is out of range",
    "cphase": "line 4: gate 'CX' is not defined",
    "dd": "line 25: gate 'u'",
    "defcal": "line 1: pulse-level",
    "ipe": "line 26: a gate's argument that depends on a measured value",
    "rus": "line 34: a `while` loop",
}


@pytest.mark.skipif(not EXAMPLES.is_dir(), reason="the specification's examples are not here")
@pytest.mark.parametrize("name", [*RUN, *REFUSED])
def test_the_specifications_examples(name):
    text = (EXAMPLES / f"{name}.qasm").read_text()
    if name in RUN:
        assert reference.distance(of_text(text), RUN[name]) < 1e-9
    else:
        with pytest.raises(ProgramError, match=REFUSED[name]):
            of_text(text)


@pytest.mark.parametrize("test", ["~(c & 6) == 3", "~(c | 1) == 2", "(1 ^ c) << 1 == 2"])
def test_a_mask_keeps_the_size_of_measured_bits(test):
    body = (
        f"qubit[4] q; x q[2]; bit[3] c = measure q[0:2]; if ({test}) x q[3]; bit o = measure q[3];"
    )
    assert reference.distance(of_text(HEADER3 + body), {"0011": 1}) < 1e-9


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("x q[0]; bool r = measure q[0]; reset q;", {"1": 1}),
        (
            "def take(qubit a) -> bit { bit b = measure a; reset a; return b; } int n = 0;"
            "x q[0]; n |= take(q[0]); n <<= 1; h q[0]; n |= take(q[0]);",
            {"01": 0.5, "11": 0.5},
        ),
        ("x q[1]; array[bool, 2] a; a[1] = measure q[1]; reset q;", {"1": 1}),
        ("bit[3] unused; x q[0]; measure q;", {"10": 1}),
        ("bit c; x q[0]; bool r = measure q[0]; if (r) c = 1; reset q;", {"1": 1}),
    ],
)
def test_the_outcome_where_no_result_goes_straight_into_a_bit(body, expected):
    assert reference.distance(of_text(f"{HEADER3}qubit[2] q; {body}"), expected) < 1e-9


@pytest.mark.parametrize(
    "text",
    [
        'include "qelib1.inc"; opaque delay_1403(t) a; qreg q[1]; creg c[1]; delay_1403(2e9) q[0];',
        'include "hqslib1_dev.inc"; qreg q[1]; creg c[1]; sleep(1) q[0]; barrier q[0], c[0];',
    ],
)
def test_waiting_as_qiskit_and_pytket_write_it(text):
    found = of_text(f"OPENQASM 2.0; {text} x q[0]; measure q -> c;")
    assert reference.distance(found, {"1": 1}) < 1e-9
