"""Names what a program uses, beside its gates. A shrunk program's features identify its fault."""

import re

from quantum_transforms.circuit.model import (
    Barrier,
    Channel,
    Circuit,
    Measure,
    Reset,
    condition_of,
)
from quantum_transforms.circuit.qasm.declarations import is_version_3, registers
from quantum_transforms.circuit.source import without_comments
from quantum_transforms.differential.statements import (
    NEUTRAL_NAME,
    PLAIN_NUMBER,
    angle_spans,
    is_broadcast,
    statements,
)

MID_CIRCUIT, MEASURED_TWICE = "mid-circuit measurement", "qubit measured twice"
WRITTEN_TWICE = "bit written twice"
UNWRITTEN, TOO_LARGE = "if on an unwritten bit", "if with too large a value"
NAME_FEATURES = ("capitals in the name of a user gate", "name of a user gate")


def circuit_features(circuit: Circuit) -> set[str]:
    found: set[str] = set()
    written: set[int] = set()
    measured: set[int] = set()
    for index, operation in enumerate(circuit.operations):
        for clause in condition_of(operation):
            if clause.value >> len(clause.clbits):
                found.add(TOO_LARGE)
            elif not written.issuperset(clause.clbits):
                found.add(UNWRITTEN)
            else:
                found.add("if")
            if isinstance(operation, Measure):
                found.add("measurement under if")
        if isinstance(operation, Measure):
            if operation.clbit in written:
                found.add(WRITTEN_TWICE)
            if operation.flip:
                found.add("readout noise")
            if index < circuit.body_length:
                found.add(MID_CIRCUIT)
            elif operation.qubit in measured:
                found.add(MEASURED_TWICE)
            else:
                measured.add(operation.qubit)
            written.add(operation.clbit)
        elif isinstance(operation, Channel):
            found.add(f"{operation.kind} noise")
        elif isinstance(operation, Reset | Barrier):
            found.add(type(operation).__name__.lower())
    return found


def language_features(text: str) -> list[str]:
    """The most particular first."""
    code = without_comments(text)
    bodies = " ".join(re.findall(r"\bgate\b[^{]*\{([^}]*)\}", code))
    own = re.findall(r"\bgate\s+(\w+)", code)
    heads = re.findall(r"\bgate\s+\w+\s*\(([^)]*)\)", code)
    parameters = [re.findall(r"\w+", head) for head in heads]
    named = [name for name in own if not NEUTRAL_NAME.fullmatch(name)]
    angles = [code[start:end].strip() for start, end in angle_spans(code)]
    formulas = " ".join(angle for angle in angles if not PLAIN_NUMBER.fullmatch(angle))
    declared = registers(code)
    tests = {
        NAME_FEATURES[0]: any(name != name.lower() for name in named),
        NAME_FEATURES[1]: named,
        "parameters of a user gate out of alphabetical order": is_version_3(code)
        and any(names != sorted(names) for names in parameters),
        "slice": re.search(r"\w\s*\[[^\]]*:", re.sub(r"\bin\s*\[[^\]]*\]", "", code)),
        "unary minus in an angle": re.search(r"(^|[-+*/^( ])-", formulas),
        "function in an angle": re.search(r"[a-z]\(", formulas),
        "power in an angle": "^" in formulas or "**" in formulas,
        "barrier in a user gate": "barrier" in bodies,
        "empty user gate": re.search(r"\{\s*\}", code),
        "gate modifier": "@" in code,
        "built-in U or CX": re.search(r"\b(U|CX)\b", code),
        "broadcast": any(is_broadcast(each, declared) for each in statements(code)),
        "user gate": own,
        "arithmetic in an angle": formulas,
        "OpenQASM 3": is_version_3(code),
        "several registers": len(declared) > 2,
    }
    return [feature for feature, applies in tests.items() if applies]


def error_pattern(message: str) -> str:
    """An error without what varies from one program to the next: places, numbers and excerpts."""
    start = re.split(r"\.\.\.|, check that| at line|; check|\{|\[|<(?!input)", message)[0]
    return re.sub(r"0x[0-9a-f]+|(?<![A-Za-z])-?\d[\d.e-]*", "#", start).strip()[:160]
