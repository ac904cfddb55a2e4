"""RouteCQC exchanges two measurements with the same key."""

import cirq
import networkx as nx

a, b, c = cirq.LineQubit.range(3)
circuit = cirq.Circuit(cirq.X(a), cirq.CX(a, c), cirq.measure(c, key="m"), cirq.measure(b, key="m"))
result = cirq.RouteCQC(nx.path_graph(cirq.GridQubit.rect(1, 3)))(circuit)
if cirq.Simulator().run(result).records["m"].ravel().tolist() != [1, 0]:
    raise SystemExit("WRONG RESULT")
