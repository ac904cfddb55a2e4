"""ComposePhasePolyBoxes reorders two measurements into one bit."""

from pytket import Circuit, OpType, passes

circuit = Circuit(3, 1).X(0).Measure(0, 0).Measure(2, 0)
passes.ComposePhasePolyBoxes().apply(circuit)
if [each.qubits[0].index[0] for each in circuit.commands_of_type(OpType.Measure)] != [0, 2]:
    raise SystemExit("WRONG RESULT")
