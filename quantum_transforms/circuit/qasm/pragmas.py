"""Which pragmas and annotations leave a program's result as it is."""

import re

from quantum_transforms.errors import ProgramError

_OBSERVABLE_IN_Z = r"[zi]\s*(\([^()]*\)|\s+all)"
# Braket measures every qubit for these result types, in the usual basis.
_WITHOUT_EFFECT = re.compile(
    r"braket\s+(verbatim|result\s+("
    r"(probability|state_vector|amplitude|density_matrix)\b.*"
    rf"|(expectation|variance|sample)\s+{_OBSERVABLE_IN_Z}(\s*@\s*{_OBSERVABLE_IN_Z})*"
    r"))\s*"
)
_ADVICE = {
    "noise": "Remove it, and give the noise in the column sim.noise_model.",
    "unitary": "Write the matrix as gates.",
    "result": "Turn the observable's qubits into the Z basis with gates, and remove it.",
}


def check_pragma(command: str) -> None:
    if not _WITHOUT_EFFECT.fullmatch(command):
        raise _refusal("pragma", command)


def check_annotation(keyword: str) -> None:
    """An annotation is advice to a compiler, unless it is about noise."""
    if "noise" in keyword.lower():
        raise _refusal("annotation", f"@{keyword}")


def _refusal(kind: str, text: str) -> ProgramError:
    advice = next((each for word, each in _ADVICE.items() if word in text.lower()), None)
    effect = "would" if advice else "may"
    return ProgramError(
        f"the {kind} {text.strip()[:80]!r} is not supported, and skipping it {effect} change the "
        f"result. {advice or 'Remove it if it does not.'}"
    )
