"""The names of what a program uses, which tell one finding from another."""

import pytest

from quantum_transforms.differential.features import circuit_features, language_features
from tests.support.circuits import parse

HEAD = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[2];\ncreg c[1];\n'
MEASURE = "measure q[0] -> c[0];"


@pytest.mark.parametrize(
    ("body", "features"),
    [
        (f"h q[0]; {MEASURE}", set()),
        (f"h q[0]; reset q[0]; {MEASURE}", {"reset"}),
        (f"if(c==0) x q[0]; {MEASURE}", {"if on an unwritten bit"}),
        (f"h q[0]; {MEASURE} if(c==1) x q[1];", {"if", "mid-circuit measurement"}),
        (f"h q[0]; {MEASURE} measure q[1] -> c[0];", {"bit written twice"}),
    ],
)
def test_features_of_a_circuit(body, features):
    assert circuit_features(parse(HEAD + body)) == features


@pytest.mark.parametrize(
    ("body", "features"),
    [
        ("rx(0.5) q[0]; // gate g a { }", []),
        ("h q;", ["broadcast"]),
        ("rx(1/-2) q[0];", ["unary minus in an angle", "arithmetic in an angle"]),
        ("rx(sin(1)) q[0];", ["function in an angle", "arithmetic in an angle"]),
    ],
)
def test_features_of_a_text_come_with_the_most_particular_first(body, features):
    assert language_features(HEAD + body) == features
