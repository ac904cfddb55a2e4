"""OpenQASM in and out."""

from math import pi, sin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit import qasm2
from qiskit.quantum_info import Operator

from quantum_transforms.cases.programs import find_programs, read_source
from quantum_transforms.circuit.gates import GATES
from quantum_transforms.circuit.model import Circuit, Clause, Gate, Measure
from quantum_transforms.circuit.qasm.reader import read_program
from quantum_transforms.circuit.qasm.writer import write_qasm
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import MAX_PROGRAM_BYTES, Limits
from quantum_transforms.runner.files import BeamStorage
from tests.support import reference
from tests.support.circuits import (
    CASES,
    HEADER,
    HEADER3,
    ghz,
    in_interferometer,
    parse,
    random_dynamic_circuit,
)


def read_file(path):
    return read_program(read_source(BeamStorage(), str(path)), Limits()).circuit


def test_registers_are_broadcast_and_user_gates_inlined():
    circuit = parse("gate g(t) a,b { rx(t/2) a; cx a,b; } qreg a[2]; qreg b[2]; g(1) a,b;")
    assert circuit.gates == (
        *(Gate("rx", (0,), (0.5,)), Gate("cx", (0, 2))),
        *(Gate("rx", (1,), (0.5,)), Gate("cx", (1, 3))),
    )


def test_a_program_without_measurements_is_measured_everywhere():
    circuit = parse("qreg q[2]; creg c[5]; if (c==0) x q[0]; if (c==1) x q[1];")
    assert reference.distribution(circuit) == {"10": 1}


def test_only_measurements_that_nothing_depends_on_move_to_the_end():
    circuit = parse(
        "qreg q[3]; creg c[1]; creg d[2]; measure q[0] -> d[0]; measure q[1] -> c[0]; if (c==1) x q[2];"
    )
    assert circuit.operations == (
        Measure(1, 0),
        Gate("x", (2,), (), (Clause((0,), 1),)),
        Measure(0, 1),
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("qubit[3] q; bit[3] c; x q[0]; c = measure q;", {"100": 1}),
        ("qubit a; qubit b; bit m; bit n; x b; n = measure b;", {"01": 1}),
        (
            "const int n = 3; qubit[n] q; x q[0]; for int i in [0:n-2] { cx q[i], q[i+1]; }",
            {"111": 1},
        ),
        (
            "qubit[3] q; x q[2]; for int i in [2:-1:1] { cx q[i], q[i-1]; } for int i in {0} x q[i];",
            {"011": 1},
        ),
        (
            "qubit[2] q; bit[2] c; x q[0]; c[0] = measure q[0]; if (c[0] == 1) x q[1]; c[1] = measure q[1];",
            {"11": 1},
        ),
        (
            "qubit[2] q; bit[2] c; c[0] = measure q[0]; if (c == 1) { x q[0]; } else { x q[1]; } c = measure q;",
            {"01": 1},
        ),
        (
            "qubit[2] q; bit[2] c; reset q; c[0] = measure q[0]; if (!c[0]) x q[1]; c[1] = measure q[1];",
            {"01": 1},
        ),
        ("qubit[4] q; x q[0:1]; ctrl(2) @ negctrl @ x q[0], q[1], q[2], q[3];", {"1101": 1}),
        ("qubit q; h q; inv @ s q; pow(2) @ t q; h q;", {"0": 1}),
        (
            "gate rzz(t) a, b { x b; } qubit[3] q; x q[0]; ctrl @ rzz(1) q[0], q[1], q[2];",
            {"101": 1},
        ),
        ("gate g a { gphase(pi); } qubit[2] q; h q[0]; ctrl @ g q[0], q[1]; h q[0];", {"10": 1}),
        ("qubit q; ry(2 * arcsin(sqrt(0.2)) + 2**3 - 8) q;", {"0": 0.8, "1": 0.2}),
        ("const float a = pi / 3; qubit q; U(a, 0, 0) q;", {"0": 0.75, "1": sin(pi / 6) ** 2}),
        ("bit[1] c; x $1; c[0] = measure $1;", {"1": 1}),
    ],
)
def test_openqasm_3(body, expected):
    assert reference.distance(reference.distribution(parse(HEADER3 + body)), expected) < 1e-9


@pytest.mark.parametrize("header", [HEADER, HEADER3])
def test_a_file_as_it_is_really_saved(write, header):
    body = (
        "// café\n/* a\nblock */ qreg q[2];\ncreg c[2];\nx q[0]; // gate x a { }\nmeasure q -> c;"
    )
    clean = parse(HEADER + "qreg q[2]; x q[0];")
    for name, data in {
        "bom and crlf.qasm": ("\ufeff" + header + body).replace("\n", "\r\n").encode(),
        "é [1]/latin.QASM": (header + body).encode("latin-1"),
        "old mac.qasm": (header + body).replace("\n", "\r").encode(),
        "comment first.qasm": f"// title\n\n{header}{body}".encode(),
    }.items():
        path = write(name, data)
        assert read_file(path) == clean
        assert str(path) in find_programs(BeamStorage(), [str(path.parent)])


def test_gates_of_the_library_need_their_include():
    assert parse("OPENQASM 2.0; gate h a { U(pi,0,pi) a; } qreg q[1]; h q[0];").gates[0].name == "u"
    with pytest.raises(ProgramError, match="'h'"):
        parse("OPENQASM 2.0; qreg q[1]; h q[0];")


def doubling(header, depth, leaf="x a;"):
    gates = "".join(f"gate g{i + 1} a {{ g{i} a; g{i} a; }}\n" for i in range(depth))
    return f"{header}gate g0 a {{ {leaf} }}\n{gates}qreg q[1];\ng{depth} q[0];"


def chain(header, depth):
    gates = "".join(f"gate g{i + 1} a {{ g{i} a; }}\n" for i in range(depth))
    return f"{header}gate g0 a {{ x a; }}\n{gates}qreg q[1];\ng{depth} q[0];"


@pytest.mark.timeout(60)
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("qreg q[1];\nx r[0];", "program.qasm, line 4: 'r' is not defined"),
        ("qreg q[1]; opaque magic a; magic q[0];", "'magic' is not supported"),
        ("qreg q[1]; rx(1/0) q[0];", "line 3"),
        ("gate g(t) a { rx(1/t) a; } qreg q[1]; g(0) q[0];", "program.qasm"),
        ("qreg q[1]; rx(1e999) q[0];", "has the angle inf"),
        ("qreg q[1];", "it is empty"),
        ("", "it is empty"),
        ("qreg q[5000]; h q;", "5000 qubits, and the limit is 4096"),
        ("qreg q[99999999999]; h q;", "the limit is 4096"),
        ("qreg q[1]; creg c[99999999999];", "classical bits"),
        (doubling(HEADER, 40), "the limit is 200,000"),
        (doubling(HEADER, 40, leaf=""), "the limit is 200,000"),
        (doubling(HEADER3, 40), "the limit is 200,000"),
        (chain(HEADER, 2000), "nested more than 100 deep"),
        (chain(HEADER3, 150), "nested more than 100 deep"),
        (HEADER3 + "qubit[10000000000] q; h q;", "the limit is 4096"),
        (HEADER3 + "qubit q; for int i in [0:10000000000] { x q; }", "the limit is 200,000"),
        (HEADER3 + "qubit q;\nx q\nh q;", "line 5: unexpected 'h'"),
        (HEADER3 + "qubit q;\nfoo q;", "line 4: gate 'foo' is not defined"),
        (HEADER3 + "input float a; qubit q; rx(a) q;", "unbound parameter a"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_program_is_refused_with_its_cause(text, words):
    with pytest.raises(ProgramError) as error:
        parse(text)
    assert words in str(error.value)


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"", "empty"), (bytes(range(256)), "binary"), (b" " * (MAX_PROGRAM_BYTES + 1), "16 MiB")],
    ids=["empty", "binary", "huge"],
)
def test_a_file_that_is_no_program(write, data, words):
    with pytest.raises(ProgramError, match=words):
        read_file(write("p.qasm", data))


@pytest.mark.parametrize("header", [HEADER, HEADER3])
def test_an_include_reads_only_from_beside_the_program(write, header):
    secret = write("secret.inc", "gate flip a { x a; }")
    write("in/lib/mine.inc", "gate flip a { x a; }")
    (secret.parent / "in/link.inc").symlink_to(secret)

    def including(name):
        return read_file(write("in/p.qasm", f'{header}include "{name}";\nqreg q[1]; flip q[0];'))

    assert including("lib/mine.inc").gates == (Gate("x", (0,)),)
    for name in ("../secret.inc", secret, "link.inc", "gs://bucket/a.inc"):
        with pytest.raises(ProgramError, match="not beside it"):
            including(name)
    with pytest.raises(ProgramError, match="more than once"):
        including("p.qasm")


TOKENS = [
    *"[](){};,-/^",
    "->",
    "==",
    "q",
    "c",
    "pi",
    "0",
    "3",
    "1e400",
    "if",
    "gate",
    "measure",
    "reset",
    "cx",
    "rz",
    "é",
    '"',
]


@settings(max_examples=150)
@given(
    st.sampled_from([(CASES / "teleportation.qasm").read_text(), ghz(3).replace(HEADER, HEADER3)]),
    st.data(),
)
def test_a_damaged_program_gives_a_circuit_or_a_clear_error(text, data):
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        text = (
            text[:at]
            + data.draw(st.sampled_from(["", *TOKENS]))
            + text[at + data.draw(st.integers(0, 6)) :]
        )
    try:
        outcome = parse(text)
    except ProgramError as error:
        outcome = str(error)
    assert isinstance(outcome, Circuit) or outcome.startswith("program.qasm")


@pytest.mark.parametrize("name", GATES)
def test_every_gate_is_written_as_itself(name):
    gate = next(each for each in reversed(in_interferometer(name, 1).gates) if each.name == name)
    size = len(gate.qubits)
    text = write_qasm(Circuit(size, 1, (gate._replace(qubits=tuple(range(size))),)))
    for instructions in ((), qasm2.LEGACY_CUSTOM_INSTRUCTIONS):
        loaded = qasm2.loads(text, strict=True, custom_instructions=instructions)
        assert Operator(loaded).equiv(reference.operator_of(gate))


@pytest.mark.parametrize("seed", range(40))
def test_dynamic_circuits_survive_being_written(seed):
    circuit = random_dynamic_circuit(seed)
    distributions = map(reference.distribution, (circuit, parse(write_qasm(circuit))))
    assert reference.distance(*distributions) < 1e-9
