"""The gates that a program may use without defining them."""

from collections.abc import Callable, Mapping
from math import pi
from typing import NamedTuple

from quantum_transforms.circuit.gates import GATES, arity, num_params, on
from quantum_transforms.circuit.model import Barrier, Gate
from quantum_transforms.circuit.qasm.blocks import Block


class LibraryGate(NamedTuple):
    """`block` takes the angles. With no `arity`, it goes on each of any number of operands."""

    num_params: int
    arity: int | None
    block: Callable[..., Block]
    origin: str | None = None
    """Whose it is, if it is not the specification's."""


Library = Mapping[str, LibraryGate]


def _of_the_table(name: str, phase: Callable[..., float] | None = None) -> LibraryGate:
    width = arity(name) or 0
    operands = tuple(range(width))

    def block(*angles: float) -> Block:
        return Block(width, [(Gate(name, operands, angles), None)], phase and phase(*angles))

    return LibraryGate(num_params(name), width, block)


def _made_of(
    count: int,
    width: int,
    gates: Callable[..., list[Gate]],
    phase: Callable[..., float] | None = None,
) -> LibraryGate:
    return LibraryGate(
        count, width, lambda *angles: Block.of(width, gates(*angles), phase and phase(*angles))
    )


def _between(outer: list[Gate], *inner: Gate) -> list[Gate]:
    return [*outer, *inner, *outer]


def _equatorial_turn(theta: float, phi: float) -> list[Gate]:
    """A turn by `theta` about the axis in the XY plane at the angle `phi`."""
    return [Gate("u3", (0,), (theta, phi - pi / 2, pi / 2 - phi))]


def _turn_of_both(first: float, second: float, theta: float) -> list[Gate]:
    """`rxx`, with each X moved to the axis in the XY plane at an angle of its own."""
    before = [on("rz", 0, angle=-first), on("rz", 1, angle=-second)]
    after = [on("rz", 0, angle=first), on("rz", 1, angle=second)]
    return [*before, on("rxx", 0, 1, angle=theta), *after]


def _ryy(theta: float) -> list[Gate]:
    return _turn_of_both(pi / 2, pi / 2, theta)


def _xy(theta: float) -> list[Gate]:
    return _between([on("cx", 0, 1)], on("crx", 1, 0, angle=-theta))


def _phase_on(state: str) -> LibraryGate:
    flips = [on("x", qubit) for qubit, bit in enumerate(state) if bit == "0"]
    return _made_of(1, 2, lambda angle: _between(flips, on("cp", 0, 1, angle=angle)))


def _from(origin: str, library: Library) -> dict[str, LibraryGate]:
    return {name: gate._replace(origin=origin) for name, gate in library.items()}


def _named(names: str, **renamed: str) -> dict[str, LibraryGate]:
    plain = {name: name for name in names.split()}
    return {name: _of_the_table(ours) for name, ours in (plain | renamed).items()}


GLOBAL_PHASE = LibraryGate(1, None, lambda angle: Block(0, [], angle))
DELAY = LibraryGate(1, 1, lambda _time: Block.of(1, [Barrier((0,))]))

_QISKIT = _named(" ".join(name for name in GATES if arity(name)))
_QELIB1 = _named("u3 u2 u1 cx x y z h s sdg t tdg rx ry rz cz cy ch ccx crz cu1 cu3") | {
    # PennyLane gives the identity all the wires of its operation.
    "id": _QISKIT["id"]._replace(arity=None)
}

BUILT_INTO_VERSION_2: Library = {
    **_named("", U="u", CX="cx"),
    # Qiskit uses these without defining them, and most tools have followed it.
    **{name: gate for name, gate in _QISKIT.items() if name not in _QELIB1},
    "u0": _made_of(1, 1, lambda _cycles: [on("id", 0)]),
    "delay": DELAY,
    **_from("PennyLane's", {"gphase": GLOBAL_PHASE}),
}
BUILT_INTO_VERSION_3: Library = {"U": _of_the_table("u", lambda theta, _phi, _lam: theta / 2)}

_STDGATES = {
    **_from("Qiskit's", _QISKIT),
    **_named(
        "p x y z h s sdg t tdg sx rx ry rz cx cy cz cp crx cry crz ch swap ccx cswap cu id u1"
    ),
    **_named("", CX="cx", phase="p", cphase="cp"),
    # These two have determinant 1, unlike Qiskit's.
    "u2": _of_the_table("u2", lambda phi, lam: -(phi + lam) / 2),
    "u3": _of_the_table("u3", lambda _theta, phi, lam: -(phi + lam) / 2),
}

_QUANTINUUM = {
    **_named("", Rz="rz", RZZ="rzz"),
    "sleep": DELAY,
    "U1q": _made_of(2, 1, _equatorial_turn),
    "ZZ": _made_of(0, 2, lambda: [on("rzz", 0, 1, angle=pi / 2)]),
    "Rxxyyzz": _made_of(
        3, 2, lambda x, y, z: [on("rxx", 0, 1, angle=x), *_ryy(y), on("rzz", 0, 1, angle=z)]
    ),
    "cs": _made_of(0, 2, lambda: [on("cp", 0, 1, angle=pi / 2)]),
    "csdg": _made_of(0, 2, lambda: [on("cp", 0, 1, angle=-pi / 2)]),
}

BRAKET: Library = _from(
    "Braket's",
    {
        **_named("h x y z s t rx ry rz cy cz swap cswap", i="id", si="sdg", ti="tdg", v="sx"),
        **_named("", vi="sxdg", cv="csx", cnot="cx", ccnot="ccx", xx="rxx", zz="rzz"),
        **_named("", phaseshift="p", cphaseshift="cp"),
        **{f"cphaseshift{state}": _phase_on(state) for state in ("00", "01", "10")},
        "yy": _made_of(1, 2, _ryy),
        "xy": _made_of(1, 2, _xy),
        "iswap": _made_of(0, 2, lambda: _xy(pi)),
        "pswap": _made_of(
            1, 2, lambda a: [on("swap", 0, 1), on("rzz", 0, 1, angle=a)], lambda a: a / 2
        ),
        "ecr": _made_of(
            0, 2, lambda: [*_between([on("h", 1)], on("rzz", 0, 1, angle=pi / 2)), on("x", 0)]
        ),
        "prx": _made_of(2, 1, _equatorial_turn),
        "gpi": _made_of(1, 1, lambda phi: [Gate("u3", (0,), (pi, phi, pi - phi))]),
        "gpi2": _made_of(1, 1, lambda phi: _equatorial_turn(pi / 2, phi)),
        "ms": _made_of(3, 2, _turn_of_both),
    },
)
"""For a file of version 3 that includes no library."""
BRAKETS_U = _of_the_table("u")._replace(origin="Braket's")
"""Braket's `U` lacks the phase that the specification's has."""

_HQSLIB1 = _from("Quantinuum's", _QELIB1 | _QUANTINUUM)
INCLUDED: dict[tuple[str, int], Library] = {
    ("qelib1.inc", 2): _QELIB1,
    ("qelib1.inc", 3): _from("qelib1.inc's", _QISKIT | _named("", CX="cx")),
    ("stdgates.inc", 3): _STDGATES,
    ("hqslib1.inc", 2): _HQSLIB1,
    ("hqslib1_dev.inc", 2): _HQSLIB1,
}
"""By the name of the file, and the version of the program."""
