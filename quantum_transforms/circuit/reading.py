"""From a source to its program. The parser is imported late, so that only workers load it."""

from quantum_transforms.circuit.program import Parameters, Program, parameters_key
from quantum_transforms.circuit.serial import program_from_json
from quantum_transforms.circuit.source import Source
from quantum_transforms.limits import Limits


def load_parsers() -> None:
    import quantum_transforms.circuit.qasm.reader  # noqa: F401


def parse_program(source: Source, limits: Limits, parameters: Parameters | None = None) -> Program:
    if source.flat:
        return program_from_json(dict(source.flat)[parameters_key(parameters)])
    from quantum_transforms.circuit.qasm.reader import read_program

    return read_program(source, limits, parameters)
