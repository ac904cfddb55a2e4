"""Respells a program, so that the specification's parser takes it. Every line stays where it is.

That parser knows version 3 alone, whose grammar has nearly all of version 2 in it.
"""

import re

OLD_KEYWORDS = ("OPENQASM", "include", "qreg", "creg", "gate", "if", "measure", "reset", "barrier")
NEW_KEYWORDS = (
    "def cal defcal defcalgrammar extern box let pragma nop delay break continue else end return "
    "for while in switch case default input output const readonly mutable qubit bool bit int uint "
    "float angle complex array void duration stretch durationof gphase inv pow ctrl negctrl true "
    "false im sizeof"
).split()

MARK = "\N{LATIN LETTER ALVEOLAR CLICK}"
"""Ends a name that would be a keyword in version 3. The syntax tree has the name without it."""
OPAQUE_BODY = "opaque"
"""The one statement in the definition that an `opaque` declaration becomes."""
NO_OPERAND = ""
"""The name of the operand that is given to a gate which was defined with none."""

_VERSION_LINE = re.compile(r"\A(\s*OPENQASM\s+)2(\.0)?(?=\s*;)")
_NEW_KEYWORD = re.compile(rf"""("[^"\n]*"|'[^'\n]*')|\b({"|".join(NEW_KEYWORDS)})\b""")
_OPAQUE = re.compile(r"\bopaque\b([^;{}]*);")
_UNARY_PLUS = re.compile(r"(?<=[-+*/^(,])(\s*)\+")
_EMPTY_STATEMENT = re.compile(r"(?<=[;{}])(\s*);")
_STATEMENT_WITH_CARET = re.compile(r"(?<![^;{}])[^;{}^]*+\^[^;{}]*")
_ASSIGNMENT = re.compile(r"(?<![=!<>])=(?!=)")
_GATE_WITHOUT_OPERANDS = re.compile(r"(\bgate\s+\w+\s*\([^()]*\)\s*)\{")


def respell(code: str, version: int) -> str:
    """`code` has no comments."""
    if version == 2:
        code = _VERSION_LINE.sub(r"\g<1>3", code)
        code = _NEW_KEYWORD.sub(lambda found: found[1] or found[2] + MARK, code)
        code = _EMPTY_STATEMENT.sub(r"\1", code)
        code = _OPAQUE.sub(rf"gate\1 {{ {OPAQUE_BODY}; }}", code)
        code = _UNARY_PLUS.sub(r"\1", code) if "+" in code else code
        code = _STATEMENT_WITH_CARET.sub(_with_powers, code) if "^" in code else code
    # Qiskit defines its global phase gate so, and the grammar wants an operand.
    return _GATE_WITHOUT_OPERANDS.sub(rf"\1 {NO_OPERAND}{MARK} {{", code)


def _with_powers(statement: re.Match[str]) -> str:
    """A caret is a power, except in the assignments that pytket writes."""
    text = statement[0]
    return text if _ASSIGNMENT.search(text) else text.replace("^", "**")
