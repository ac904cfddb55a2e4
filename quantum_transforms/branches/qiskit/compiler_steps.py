"""Steps of the routes through Qiskit's compiler and simulators. They are copied into scripts."""

import io
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from qiskit import QuantumCircuit, generate_preset_pass_manager, qpy, quantum_info
from qiskit.converters import dag_to_circuit
from qiskit.exceptions import QiskitError
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.transpiler import CouplingMap, PassManager, passes
from qiskit_aer import AerSimulator

from quantum_transforms.branches.compilers.oracle import Compiled, Simulated

SHOTS = 500


def bound(circuit: QuantumCircuit, values: dict[str, float]) -> QuantumCircuit:
    numbers = {each: values[each.name] for each in circuit.parameters}
    return circuit.assign_parameters(numbers) if numbers else circuit


def made_of(size: int, name: str, parts: list[Any]) -> QuantumCircuit:
    circuit = QuantumCircuit(size, name=name)
    for gate, qubits in parts:
        circuit.append(gate, qubits)
    return circuit


def coupling(shape: str, size: int) -> CouplingMap:
    """Rings and grids have qubits to spare."""
    size = max(size, 2)
    if shape == "star":
        return CouplingMap([pair for leaf in range(1, size) for pair in ((0, leaf), (leaf, 0))])
    if shape == "ring":
        return CouplingMap.from_ring(size + 1)
    if shape == "grid":
        return CouplingMap.from_grid(2, (size + 1) // 2 + 1)
    if shape == "full":
        return CouplingMap.from_full(size)
    return CouplingMap.from_line(size, bidirectional=shape == "line")


@cache
def target(shape: str, size: int, gates: str) -> Any:
    edges = coupling(shape, size)
    options = {"coupling_map": edges, "control_flow": True, "seed": 1}
    return GenericBackendV2(edges.size(), gates.split(), **options).target


def basis(gates: str) -> list[str]:
    return [*gates.split(), "reset", "if_else", "for_loop", "while_loop", "switch_case"]


def placed_on(device: Any) -> list[Any]:
    """The passes that put each qubit on the device's qubit of the same number."""
    layout = [passes.TrivialLayout(device), passes.FullAncillaAllocation(device)]
    return [*layout, passes.EnlargeWithAncilla(), passes.ApplyLayout()]


def with_layout(circuit: QuantumCircuit) -> Compiled:
    if (layout := circuit.layout) is None:
        return Compiled(circuit)
    # A later pass would take this layout for its own.
    bare = QuantumCircuit(circuit.qubits, circuit.clbits, *circuit.qregs, *circuit.cregs)
    start, end = layout.initial_index_layout(), layout.final_index_layout(filter_ancillas=False)
    return Compiled(bare.compose(circuit), dict(enumerate(start)), dict(enumerate(end)))


def run_passes(circuit: QuantumCircuit, *steps: Any) -> Compiled:
    return with_layout(PassManager(list(steps)).run(circuit))


def run_manager(circuit: QuantumCircuit, manager: Any) -> Compiled:
    return with_layout(manager.run(circuit))


@cache
def preset(level: int, shape: str | None, size: int, gates: str | None, **options: Any) -> Any:
    return generate_preset_pass_manager(
        level,
        basis_gates=basis(gates) if gates else None,
        coupling_map=coupling(shape, size) if shape else None,
        seed_transpiler=1,
        **options,
    )


def passes_run(circuit: QuantumCircuit, manager: Any) -> Any:
    """Each pass with what it got and what it gave, but for those that lay qubits out."""
    seen: list[Any] = [(None, circuit, "[None, None]", None)]

    def note(pass_: Any, dag: Any, property_set: Any, **_: Any) -> None:
        layouts = str([property_set[name] for name in ("layout", "virtual_permutation_layout")])
        final = property_set["final_layout"]
        moves = final and {i: final.get_virtual_bits().get(q) for i, q in enumerate(dag.qubits)}
        seen.append((pass_, dag_to_circuit(dag), layouts, moves))

    manager.run(circuit, callback=note)
    for (_, before, was, moved), (step, after, now, moves) in pairwise(seen):
        is_clear = was == now and moved in (None, moves)
        if is_clear and step.is_transformation_pass and not isinstance(step, passes.ApplyLayout):
            yield type(step).__name__, before, Compiled(after, None, None if moved else moves)


def through_qpy(circuit: QuantumCircuit, **options: Any) -> Compiled:
    file = io.BytesIO()
    qpy.dump(circuit, file, **options)
    return Compiled(qpy.load(io.BytesIO(file.getvalue()))[0])


def undone_and_redone(circuit: QuantumCircuit, **options: Any) -> Compiled:
    return Compiled(circuit.compose(circuit.inverse(**options)).compose(circuit))


def in_powers(circuit: QuantumCircuit, *exponents: float) -> Compiled:
    """Each gate becomes its powers, whose exponents add up to 1."""
    powers = circuit.copy_empty_like()
    for each in circuit.data:
        if not hasattr(each.operation, "power") or each.operation.name == "annotated":
            raise QiskitError(f"{each.operation.name} has no definite powers")
        for exponent in exponents:
            powers.append(each.operation.power(exponent), each.qubits)
    return Compiled(powers)


def under_control(circuit: QuantumCircuit, value: int, is_met: bool, whole: bool) -> Compiled:
    """Controls it by a spare qubit. If that lacks the value, the plain circuit follows."""
    size = circuit.num_qubits
    plain = QuantumCircuit(size).compose(circuit)
    wider = QuantumCircuit(size + 1, global_phase=0 if whole or not is_met else plain.global_phase)
    parts = [(each.operation, [plain.find_bit(q).index for q in each.qubits]) for each in plain]
    flips = [size] if value == is_met else []
    for qubit in flips:
        wider.x(qubit)
    for gate, qubits in [(plain.to_gate(), range(size))] if whole else parts:
        if not hasattr(gate, "control"):
            raise QiskitError(f"{gate.name} cannot be controlled")
        wider.append(gate.control(1, ctrl_state=value, annotated=False), [size, *qubits])
    for qubit in flips:
        wider.x(qubit)
    wider = wider.decompose(reps=2)
    return Compiled(wider if is_met else wider.compose(plain, range(size)))


def has_measurement(circuit: QuantumCircuit) -> bool:
    blocks = [block for each in circuit.data for block in getattr(each.operation, "blocks", ())]
    return "measure" in circuit.count_ops() or any(map(has_measurement, blocks))


def measured_last(circuit: QuantumCircuit) -> QuantumCircuit:
    if has_measurement(circuit.remove_final_measurements(inplace=False)):
        raise QiskitError("A light cone is that of the final measurements, and there are others.")
    return circuit


def in_our_order(state: Any) -> Simulated:
    """Qiskit's first qubit is the least significant."""
    array = np.asarray(state)
    count = len(array).bit_length() - 1
    axes = [side * count + i for side in range(array.ndim) for i in reversed(range(count))]
    return Simulated(array.reshape([2] * len(axes)).transpose(axes).reshape(array.shape))


def counted(circuit: QuantumCircuit, counts: dict[str, int]) -> Simulated:
    width = circuit.num_clbits
    return Simulated({f"{int(key, 16):0{width}b}"[::-1]: n for key, n in counts.items()})


def on_aer(circuit: QuantumCircuit, values: dict[str, float], method: str, **options: Any) -> Any:
    """Gives counts if the circuit measures, and otherwise its final state."""
    if method == "superop" and circuit.num_qubits > 3:
        raise QiskitError("A superoperator of so many qubits takes too long.")
    run, is_measured = circuit.copy(), has_measurement(circuit)
    if not is_measured:
        saved = {"automatic": "density_matrix", "extended_stabilizer": "statevector"}
        kind = saved.get(method, "statevector" if method == "matrix_product_state" else method)
        getattr(run, f"save_{kind}", run.save_state)(label="final")
    binds = [{each: [values[each.name]] for each in run.parameters}] if run.parameters else None
    shots = SHOTS if is_measured else 1
    simulator = AerSimulator(method=method, seed_simulator=1, **options)
    result = simulator.run(run, shots=shots, parameter_binds=binds).result()
    if not result.success:
        raise QiskitError(result.status)
    if is_measured:
        return counted(circuit, result.data(0).get("counts", {"0x0": shots}))
    final, zeros = result.data(0)["final"], np.eye(2**circuit.num_qubits)[0]
    if isinstance(final, quantum_info.StabilizerState):
        final = final.clifford.to_operator()
    if isinstance(final, quantum_info.SuperOp):
        return in_our_order(quantum_info.DensityMatrix(zeros).evolve(final))
    return in_our_order(final.data[:, 0] if isinstance(final, quantum_info.Operator) else final)


def on_backend(circuit: QuantumCircuit, backend: Any) -> Simulated:
    result = backend.run(circuit, shots=SHOTS // 5, seed_simulator=1).result()
    return counted(circuit, result.data(0)["counts"])
