"""Steps of Qiskit's routes.

They import nothing of ours, since they are copied into the scripts that show a fault.
"""

from collections import Counter
from functools import cache
from typing import Any

from qiskit import QuantumCircuit, generate_preset_pass_manager, qasm2, qasm3
from qiskit.transpiler import CouplingMap
from qiskit_aer import AerSimulator, noise


def load_qasm2(text: str) -> QuantumCircuit:
    return qasm2.loads(
        text,
        custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS,
        custom_classical=qasm2.LEGACY_CUSTOM_CLASSICAL,
    )


def load_qasm3(text: str) -> QuantumCircuit:
    return qasm3.loads(text)


def channel(kind: str, *rates: float) -> Any:
    errors = {
        "depolarizing": lambda p: noise.depolarizing_error(p, 1),
        "bit_flip": lambda p: noise.pauli_error([("X", p), ("I", 1 - p)]),
        "amplitude_damping": noise.amplitude_damping_error,
        "thermal_relaxation": noise.thermal_relaxation_error,
    }
    return errors[kind](*rates).to_instruction()


@cache
def for_aer() -> Any:
    return generate_preset_pass_manager(0, AerSimulator())


@cache
def for_wide_methods() -> Any:
    """Aer's own description of itself has room for too few qubits."""
    gates = [
        "id",
        "x",
        "y",
        "z",
        "h",
        "s",
        "sdg",
        "sx",
        "sxdg",
        "cx",
        "cy",
        "cz",
        "swap",
        "u",
        "ccx",
    ]
    return generate_preset_pass_manager(0, basis_gates=[*gates, "if_else", "reset"])


@cache
def for_a_line(level: int, size: int) -> Any:
    """The transpiler at one level, for a device whose qubits lie in a line."""
    return generate_preset_pass_manager(
        level,
        basis_gates=["rz", "sx", "x", "cx", "if_else", "reset"],
        coupling_map=CouplingMap.from_line(size) if size > 1 else None,
        seed_transpiler=1,
    )


def execute(simulator: AerSimulator, circuits: Any, **options: Any) -> Any:
    result = simulator.run(circuits, **options).result()
    # Aer reports most failures without raising.
    if not result.success:
        raise RuntimeError(f"Aer failed: {result.status}")
    return result


def sample(circuit: QuantumCircuit, shots: int, seed: int, **options: Any) -> dict[str, Any]:
    """Counts by outcome, the first classical bit leftmost."""
    result = execute(AerSimulator(**options), circuit, shots=shots, seed_simulator=seed)
    counts = result.data(0).get("counts", {"0x0": shots})
    return {f"{int(key, 16):0{circuit.num_clbits}b}"[::-1]: n for key, n in counts.items()}


def solve(circuit: QuantumCircuit, shots: int, seed: int, **options: Any) -> dict[str, Any]:
    """Probabilities by outcome, if all measurements come last; and otherwise counts."""
    body = circuit.remove_final_measurements(inplace=False)
    if {"measure", "reset", "if_else", "quantum_channel"} & set(body.count_ops()):
        return sample(circuit, shots, seed, **options)
    read = {
        circuit.find_bit(each.clbits[0]).index: circuit.find_bit(each.qubits[0]).index
        for each in circuit.data
        if each.name == "measure"
    }
    body.save_probabilities_dict()
    found: Any = Counter()
    for state, chance in execute(AerSimulator(**options), body).data(0)["probabilities"].items():
        bits = (state >> read[bit] & 1 if bit in read else 0 for bit in range(circuit.num_clbits))
        found["".join(map(str, bits))] += chance
    return dict(found)
