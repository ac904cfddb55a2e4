"""Mutation testing from Python: circuits in, and a result out that a notebook can show."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from quantum_transforms.branches.importing import import_circuit
from quantum_transforms.cases.case import Case, group_cases
from quantum_transforms.cases.matrix import numbered, parse_rows
from quantum_transforms.circuit.bindings import probe_values
from quantum_transforms.circuit.program import parameters_key
from quantum_transforms.circuit.serial import program_to_json
from quantum_transforms.circuit.source import Source
from quantum_transforms.errors import ProgramError, UsageError, unknown_name
from quantum_transforms.mutation_pipeline import run_mutation
from quantum_transforms.result import RunResult
from quantum_transforms.runner.runners import beam_options
from quantum_transforms.settings import Destination, Settings
from quantum_transforms.stages.reading import check_rows


def score_circuits(
    circuits: Any,
    tests: Iterable[Mapping[str, Any]] = (),
    *,
    output: str | os.PathLike[str] = "reports",
    reuse: str | os.PathLike[str] | None = None,
    **options: Any,
) -> RunResult:
    """Runs the mutation pipeline on this machine.

    Args:
        circuits: One circuit, a list of them, or a dict by name. Each is from Qiskit, Cirq, Qrisp,
            pytket, PennyLane or the framework of a plug-in branch, or is OpenQASM text.
        tests: Matrix rows. Their `circuit.path` is such a name, and may be left out if there is one
            circuit.
        output: The folder that the run's own goes into.
        reuse: An earlier run, whose work is kept where it still holds.
        options: Those of `Settings`.

    Returns:
        The finished run.

    Raises:
        UsageError: For a bad option or a bad row.

    Example:
        >>> import tempfile
        >>> import quantum_transforms as qt
        >>> result = qt.score_circuits(
        ...     "qubit q; U(pi, 0, 0) q;",
        ...     [{"test.expected": "1"}],
        ...     output=tempfile.mkdtemp(),
        ...     branches="cirq",
        ...     operators="gate.remove",
        ... )
        >>> result.score
        1.0
    """
    settings = Settings(**options)
    if not isinstance(circuits, Mapping):
        many = isinstance(circuits, list | tuple)
        circuits = (
            {f"circuit-{i}": c for i, c in enumerate(circuits)} if many else {"circuit": circuits}
        )
    sources = {str(name): given for name, given in circuits.items()}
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
    destination = Destination(os.fspath(output), None if reuse is None else os.fspath(reuse))
    # The name stands in for the text, so that rows of different circuits are not taken for equal.
    grouped = group_cases(rows, lambda name: Source(name, name))
    cases = [case._replace(source=_source(case, sources, settings)) for case in grouped]
    folder = run_mutation(settings, cases, beam_options([], []), destination)
    assert folder is not None
    return RunResult(folder.path)


def _source(case: Case, circuits: Mapping[str, Any], settings: Settings) -> Source:
    """A framework's circuit stays in this process, so it is read here at every set of values."""
    name = str(case.rows[0].path)
    if isinstance(circuits[name], str):
        return Source(name, circuits[name])
    sets = [row.parameters or {} for row in case.rows]
    every_set = {parameters_key(each): each for each in [*sets, *probe_values(sets, settings.seed)]}
    flat = {}
    for key, values in every_set.items():
        try:
            imported = import_circuit(circuits[name], settings.limits, values, settings.branches)
            flat[key] = program_to_json(imported.program)
        except ProgramError as error:
            flat[key] = program_to_json(ProgramError(f"{name}: {error}"))
    return Source(name, flat=tuple(flat.items()))
