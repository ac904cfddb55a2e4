"""Writes a circuit as OpenQASM 2 that Qiskit loads, with or without its legacy instructions."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from quantum_transforms.circuit.gates import arity, controlled_phase, controlled_x
from quantum_transforms.circuit.model import (
    Barrier,
    Circuit,
    Condition,
    Gate,
    Measure,
    Operation,
    Reset,
    condition_of,
)
from quantum_transforms.errors import ProgramError

_MOST_BITS_TO_ENUMERATE = 10

# What Qiskit's strict reading of qelib1.inc lacks: name, then parameters and operands, then body.
_DEFINITIONS = {
    "p": ("(l) a", "u1(l) a;"),
    "u": ("(t,f,l) a", "u3(t,f,l) a;"),
    "sx": (" a", "h a; s a; h a;"),
    "sxdg": (" a", "h a; sdg a; h a;"),
    "swap": (" a,b", "cx a,b; cx b,a; cx a,b;"),
    "cswap": (" a,b,c", "cx c,b; ccx a,b,c; cx c,b;"),
    "cp": ("(l) a,b", "cu1(l) a,b;"),
    "crx": ("(t) a,b", "h b; crz(t) a,b; h b;"),
    "cry": ("(t) a,b", "ry(t/2) b; cx a,b; ry(-t/2) b; cx a,b;"),
    "csx": (" a,b", "h b; cu1(pi/2) a,b; h b;"),
    "cu": ("(t,f,l,g) a,b", "u1(g) a; cu3(t,f,l) a,b;"),
    "rzz": ("(t) a,b", "cx a,b; rz(t) b; cx a,b;"),
    "rxx": ("(t) a,b", "cx a,b; rx(t) a; cx a,b;"),
    "rccx": (" a,b,c", "cz a,c; ccx a,b,c; cu1(pi/2) a,b;"),
    "rc3x": (" a,b,c,d", "mcp3(pi) a,b,d; c3x a,b,c,d; mcp3(pi/2) a,b,c; cu1(pi/2) a,b;"),
    "c3sqrtx": (" a,b,c,d", "h d; mcp4(pi/2) a,b,c,d; h d;"),
}


def write_qasm(circuit: Circuit, *, define_gates: bool = True) -> str:
    """One `q` register, and `c`, split into `c0`, `c1`, ... where an `if` tests part of it.

    Without `define_gates`, gates of Qiskit's wider library are used undefined, as Qiskit does.
    """
    if circuit.outputs is not None:
        raise ProgramError(
            "OpenQASM 2 cannot express a bit that is set or computed, or one that is no part of "
            "the outcome."
        )
    registers = condition_registers(circuit)
    lines = ["OPENQASM 2.0;", 'include "qelib1.inc";']
    names = dict.fromkeys(map(_written_name, circuit.gates))
    needed = [name for name in names if define_gates or name.startswith("mc")]
    lines += dict.fromkeys(line for name in needed for line in _definitions(name))
    lines.append(f"qreg q[{circuit.num_qubits}];")
    lines += [f"creg {name}[{len(bits)}];" for name, bits in registers.items()]
    for operation in circuit.operations:
        statement = _statement(operation, registers)
        if condition := condition_of(operation):
            lines += [f"if({test}) {statement}" for test in _tests(condition, registers)]
        else:
            lines.append(statement)
    return "\n".join(lines) + "\n"


def _written_name(gate: Gate) -> str:
    if arity(gate.name) is not None:
        return gate.name
    return _family_name(gate.name, len(gate.qubits))


def _family_name(family: str, width: int) -> str:
    qubits = tuple(range(width))
    name = (controlled_x(qubits) if family == "mcx" else controlled_phase(qubits, 0)).name
    return f"{name}{width}" if name == family else name


@cache
def _definitions(name: str) -> tuple[str, ...]:
    """The definition of a gate, after those that it uses."""
    if name in _DEFINITIONS:
        head, body = _DEFINITIONS[name]
    elif name in ("c3x", "c4x") or name.startswith("mc"):
        head, body = _multi_controlled(name)
    else:
        return ()
    used = (statement.split()[0].split("(")[0] for statement in body.split(";")[:-1])
    earlier = dict.fromkeys(line for inner in used for line in _definitions(inner))
    return (*earlier, f"gate {name}{head} {{ {body} }}")


def _multi_controlled(name: str) -> tuple[str, str]:
    width = arity(name) if name[0] == "c" else int(name[3:])
    operands = [f"a{index}" for index in range(width or 0)]
    *others, last, target = operands
    everything = ",".join(operands)
    if not name.startswith("mcp"):
        return f" {everything}", f"h {target}; mcp{width}(pi) {everything}; h {target};"
    toggle = f"{_family_name('mcx', len(operands) - 1)} {','.join([*others, last])};"
    rest = f"{_family_name('mcp', len(operands) - 1)}(l/2) {','.join([*others, target])};"
    pair = f"{last},{target};"
    return f"(l) {everything}", f"cu1(l/2) {pair} {toggle} cu1(-l/2) {pair} {toggle} {rest}"


def condition_registers(circuit: Circuit) -> dict[str, range]:
    """OpenQASM 2 can only test a whole register, so each tested span of bits becomes one."""
    operations = circuit.operations if circuit.is_dynamic else ()
    tested = (
        [bit for clause in condition_of(each) for bit in clause.clbits] for each in operations
    )
    return registers_for(tested, circuit.num_clbits)


def registers_for(tested: Iterable[Sequence[int]], num_clbits: int) -> dict[str, range]:
    """The smallest registers that keep together the bits of each test."""
    spans = [(min(bits), max(bits) + 1) for bits in tested if bits]
    edges = {0, num_clbits, *(edge for span in spans for edge in span)}
    cuts = sorted(edge for edge in edges if not any(low < edge < high for low, high in set(spans)))
    parts = [range(low, high) for low, high in pairwise(cuts)]
    return {"c": parts[0]} if len(parts) == 1 else {f"c{i}": part for i, part in enumerate(parts)}


def _register_of(clbit: int, registers: dict[str, range]) -> tuple[str, range]:
    return next((name, bits) for name, bits in registers.items() if clbit in bits)


def _tests(condition: Condition, registers: dict[str, range]) -> Iterator[str]:
    tested = [bit for clause in condition for bit in clause.clbits]
    name, bits = _register_of(min(tested, default=0), registers)
    first = condition[0]
    if len(condition) == 1 and first.equal and first.clbits == tuple(bits):
        yield f"{name}=={first.value}"
    elif not tested:
        yield f"{name}=={2 ** len(bits)}"
    elif len(bits) > _MOST_BITS_TO_ENUMERATE:
        raise ProgramError(
            f"OpenQASM 2 cannot express an `else` or a nested `if` over {len(bits)} bits."
        )
    else:
        for value in range(2 ** len(bits)):
            if all(clause.holds(value << bits.start) for clause in condition):
                yield f"{name}=={value}"


def _statement(operation: Operation, registers: dict[str, range]) -> str:
    if isinstance(operation, Gate):
        return _gate_statement(operation)
    if isinstance(operation, Measure):
        name, bits = _register_of(operation.clbit, registers)
        return f"measure q[{operation.qubit}] -> {name}[{operation.clbit - bits.start}];"
    if isinstance(operation, Reset):
        return f"reset q[{operation.qubit}];"
    if isinstance(operation, Barrier):
        return f"barrier {_operands(operation.qubits)};"
    raise ProgramError(f"OpenQASM 2 cannot express the noise channel {operation.kind!r}.")


@lru_cache(maxsize=2**16)
def _gate_statement(gate: Gate) -> str:
    angles = f"({','.join(map(_real, gate.params))})" if gate.params else ""
    return f"{_written_name(gate)}{angles} {_operands(gate.qubits)};"


def _real(angle: float) -> str:
    """The grammar wants a decimal point before an exponent."""
    text = repr(float(angle))
    return text if "." in text else text.replace("e", ".0e")


def _operands(qubits: tuple[int, ...]) -> str:
    return ",".join(f"q[{qubit}]" for qubit in qubits)
