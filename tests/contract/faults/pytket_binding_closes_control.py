"""symbol_substitution closes the open control of a box."""

from pytket import Circuit, OpType
from pytket.circuit import Op, QControlBox
from sympy import Symbol

box = QControlBox(Op.create(OpType.Rx, Symbol("t")), 1, [False])
circuit = Circuit(2).add_gate(box, [0, 1])
circuit.symbol_substitution({Symbol("t"): 1})
if abs(circuit.get_statevector()[1]) < 0.9:
    raise SystemExit("WRONG RESULT")
