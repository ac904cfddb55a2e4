"""Cirq's routes: its importer, its transformers, and its exporter."""

from functools import partial

from quantum_transforms.branches.cirq import steps
from quantum_transforms.branches.cirq.circuits import native_circuit
from quantum_transforms.branches.cirq.sampling import shots_on_tableaus
from quantum_transforms.branches.protocol import (
    TOO_WIDE,
    Job,
    UnsupportedError,
    as_written,
    without_noise,
)
from quantum_transforms.branches.routes import (
    IMPORTED,
    TRANSLATED,
    Probe,
    RouteKind,
    routes_from,
    text_lines,
)
from quantum_transforms.circuit.model import Circuit

_WIDE_SHOTS = 8
_TRANSFORMERS = {
    "optimised_tidy": "tidy(circuit)",
    "optimised_cz": "cirq.optimize_for_target_gateset(circuit, gateset=cirq.CZTargetGateset())",
}


def _built(circuit: Circuit) -> list[str]:
    built, keys = native_circuit(circuit)
    operations = (f"    {operation!r}," for operation in built.all_operations())
    return ["circuit = cirq.Circuit(", *operations, ")", f"keys = {keys}"]


def _solved(probe: Probe, circuit: str, keys: object = "keys") -> str:
    if probe.structure is None:
        return f"return solve({circuit}, {keys}, shots, seed)"
    if not shots_on_tableaus(Job(probe.circuit, _WIDE_SHOTS, 0, fewest_shots=_WIDE_SHOTS)):
        raise UnsupportedError(TOO_WIDE)
    return f"return sample({circuit}, {keys}, {_WIDE_SHOTS}, seed, on_tableaus=True)"


def _translated(probe: Probe) -> list[str]:
    solved = _solved(probe, "circuit")
    return [*_built(probe.circuit), solved]


def _imported(probe: Probe) -> list[str]:
    keys = [f"{each.name}_{index}" for each in as_written(probe) for index in range(each.size or 1)]
    outcome = keys[-probe.circuit.num_clbits :]
    return [*text_lines(probe), _solved(probe, "load(text)", outcome)]


def _optimised(transformer: str, probe: Probe) -> list[str]:
    if probe.structure is not None:
        raise UnsupportedError(TOO_WIDE)
    return [*_built(without_noise(probe)), _solved(probe, transformer)]


def _exported(version: int, probe: Probe) -> list[str]:
    return [
        *_built(without_noise(probe)),
        "bits = [key and f'm_{key}[0]' for key in keys]",
        "try:",
        f"    return circuit.to_qasm(version='{version}.0'), bits",
        "except ValueError as error:",
        "    return str(error)",
    ]


ROUTES = routes_from(
    {
        TRANSLATED: (RouteKind.SIMULATOR, _translated),
        IMPORTED: (RouteKind.IMPORTER, _imported),
        **{
            name: (RouteKind.OPTIMISER, partial(_optimised, call))
            for name, call in _TRANSFORMERS.items()
        },
        **{
            f"exported_qasm{version}": (RouteKind.EXPORTER, partial(_exported, version))
            for version in (2, 3)
        },
    },
    steps,
    ["import sympy"],
)
