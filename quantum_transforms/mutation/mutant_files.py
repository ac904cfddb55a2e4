"""Turns the text of a mutant's file into its change of the original."""

import json
from collections.abc import Sequence
from dataclasses import replace

from quantum_transforms.circuit.edit import Change, change_between
from quantum_transforms.circuit.packed import PackedProgram
from quantum_transforms.circuit.program import PHYSICAL
from quantum_transforms.circuit.reading import parse_program
from quantum_transforms.circuit.source import Source
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits


def read_changes(
    sources: Sequence[tuple[int, Source]], program: PackedProgram, limits: Limits
) -> list[dict[str, Change] | str]:
    """For each key and file: its change at each set of parameter values, or why it is no mutant."""
    found: list[dict[str, Change] | str] = []
    bindings = program.bindings.angles
    for key, source in sources:
        try:
            found.append({each: _change(key, source, program, each, limits) for each in bindings})
        except ProgramError as error:
            found.append(str(error))
    return found


def _change(
    key: int, source: Source, program: PackedProgram, binding: str, limits: Limits
) -> Change:
    original = program.circuit(binding)
    read = parse_program(source, limits, json.loads(binding or "{}"))
    mutant = read.circuit
    if not (read.is_measured or program.bindings.program.is_measured or mutant.outputs):
        # A mutant that leaves a device's qubit idle is still measured where its original is.
        final = original.operations[original.body_length :]
        operations = mutant.operations[: mutant.body_length] + final
        mutant = replace(mutant, num_clbits=original.num_clbits, operations=operations)
    # Physical qubits are not declared, so their number is that of the last one used.
    if read.names.quantum and read.names.quantum[0].name == PHYSICAL:
        mutant = replace(mutant, num_qubits=max(mutant.num_qubits, original.num_qubits))
    if (mutant.num_qubits, mutant.width) != (original.num_qubits, original.width):
        raise ProgramError(
            f"{source.path}: it has other numbers of qubits or bits than its original."
        )
    return change_between(key, original, mutant)
