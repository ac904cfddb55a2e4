"""Mutation testing from Python: circuits in, and a result out that a notebook can show."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from quantum_transforms.branches.native import read_native
from quantum_transforms.cases.case import group_cases
from quantum_transforms.cases.matrix import numbered, parse_rows
from quantum_transforms.circuit.serial import circuit_to_json
from quantum_transforms.circuit.source import Source
from quantum_transforms.errors import ProgramError, UsageError, unknown_name
from quantum_transforms.result import RunResult
from quantum_transforms.settings import Settings
from quantum_transforms.transforms.mutation_run import run_mutation
from quantum_transforms.transforms.runners import beam_options
from quantum_transforms.work.loading import check_rows


def score_circuits(
    circuits: Any,
    tests: Iterable[Mapping[str, Any]] = (),
    *,
    output: str | os.PathLike[str] = "reports",
    reuse: str | os.PathLike[str] | None = None,
    **options: Any,
) -> RunResult:
    """Runs the mutation pipeline on this machine, and writes the run's folder under `output`.

    `circuits` is one circuit, a list of them, or a dict by name. Each is from Qiskit, Cirq or
    Qrisp, or is OpenQASM text. `tests` are matrix rows, whose `circuit.path` is such a name and may
    be left out if there is one circuit. The `options` are those of `Settings`.
    """
    settings = Settings(**options)
    if not isinstance(circuits, Mapping):
        many = isinstance(circuits, list | tuple)
        circuits = (
            {f"circuit-{i}": c for i, c in enumerate(circuits)} if many else {"circuit": circuits}
        )
    sources = {str(name): _source(str(name), given, settings) for name, given in circuits.items()}
    only = {"circuit.path": next(iter(sources))} if len(sources) == 1 else {}
    given = [only | dict(test) for test in tests]
    given += [
        {"circuit.path": name}
        for name in sources
        if all(t.get("circuit.path") != name for t in given)
    ]
    rows = parse_rows("tests", numbered(given))
    for row in rows:
        if row.path not in sources:
            raise UsageError(
                f"tests, case {row.case_id!r}: {unknown_name('circuit', str(row.path), sources)}"
            )
    check_rows(rows, settings)
    flags = {"output": os.fspath(output), "reuse": reuse and os.fspath(reuse)}
    folder = run_mutation(
        settings, group_cases(rows, sources.__getitem__), beam_options([], []), flags
    )
    assert folder is not None
    return RunResult(folder.path)


def _source(name: str, given: object, settings: Settings) -> Source:
    if isinstance(given, str):
        return Source(name, given)
    try:
        return Source(name, flat=circuit_to_json(read_native(given, settings.limits).circuit))
    except ProgramError as error:
        return Source(name, problem=str(error))
