"""The checks of a row that need its program, or the run's limits."""

from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.model import Circuit, touched_qubits
from quantum_transforms.errors import ProgramError
from quantum_transforms.settings import Settings


def row_problem(row: Row, program: Circuit | None, settings: Settings) -> str | None:
    if program:
        if row.inputs and max(row.inputs) >= program.num_qubits:
            return (
                f"circuit.inputs names qubit {max(row.inputs)}, but the program has the qubits "
                f"0 to {program.num_qubits - 1}."
            )
        is_noisy, limits = row.noise.model != "none", settings.limits
        used = (
            touched_qubits(program.gates).union(row.inputs or ()) if row.inputs or is_noisy else ()
        )
        if is_noisy and len(used) > limits.dense_qubits:
            return (
                f"Noise can be simulated on at most {limits.dense_qubits} qubits, and this program "
                f"uses {len(used)}. Remove sim.noise_model, or use fewer qubits."
            )
        if len(used) > settings.max_qubits:
            return (
                f"With circuit.inputs it uses {len(used)} qubits, and the limit is "
                f"{settings.max_qubits}. Name fewer inputs, or raise --max_qubits."
            )
        return row.expected_misfit(program.width)
    try:
        for branch in settings.specs:
            if search := settings.as_seen_by(branch, row).grover:
                size = len(search.marked_state)
                settings.limits.dense().check_qubits(size)
                zeros = search.marked_state.count("0")
                settings.limits.check_gates(size + search.iterations * (4 * size + 2 * zeros + 6))
    except ProgramError as error:
        return f"The Grover search is too large: {error}"
    return None
