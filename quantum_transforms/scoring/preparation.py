"""Reads a case's program, or has the mutated branch build its search."""

from collections.abc import Sequence
from functools import partial

from quantum_transforms.branches.registry import load_branch
from quantum_transforms.cases.case import Case
from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.bindings import Bindings, bind
from quantum_transforms.circuit.packed import PackedProgram
from quantum_transforms.circuit.program import Program
from quantum_transforms.circuit.reading import parse_program
from quantum_transforms.circuit.source import Source
from quantum_transforms.errors import ProgramError
from quantum_transforms.scoring.prepared_case import PreparedCase, Variant
from quantum_transforms.scoring.row_checks import row_problem
from quantum_transforms.scoring.selection import gate_operators_for, with_mutants
from quantum_transforms.settings import Settings


def prepare(case: Case, settings: Settings) -> list[PreparedCase]:
    """Rows whose parameters give other gates cannot share mutants, and become separate cases."""
    if not case.source:
        return [_prepare_search(case, settings)]
    groups, problems = _bind(case.source, case.rows, settings)
    prepared_cases = []
    for bindings in groups:
        # A row that cannot be read stays in its suite, whose mutants it keeps from being scored.
        keys = bindings.angles.keys() | (problems.keys() if bindings is groups[0] else ())
        suite = case._replace(rows=tuple(row for row in case.rows if row.binding in keys))
        prepared_cases.append(_prepare_program(suite, bindings, problems, settings))
    unread = (Variant(row, i, None, problems.get(row.binding)) for i, row in enumerate(case.rows))
    return prepared_cases or [PreparedCase(case, tuple(unread))]


def _bind(
    source: Source, rows: Sequence[Row], settings: Settings
) -> tuple[list[Bindings], dict[str, str]]:
    read = partial(parse_program, source, settings.limits)
    return bind(read, [row.parameters or {} for row in rows], settings.seed)


def _prepare_program(
    case: Case, bindings: Bindings, problems: dict[str, str], settings: Settings
) -> PreparedCase:
    programs = dict.fromkeys(settings.specs, PackedProgram.of(bindings))
    readable = [row for row in case.rows if row.binding not in problems]
    for branch, source in case.substitutes:
        groups, failures = _bind(source, readable, settings)
        if failures or len(groups) > 1:
            other_gates = f"{source.path}: the rows' parameters give it different gates."
            raise ProgramError(next(iter(failures.values()), other_gates))
        programs[branch] = PackedProgram.of(groups[0])
    circuit = programs[settings.mutated].bindings.program.circuit
    controls = tuple(
        Variant(row, i, None, problems.get(row.binding) or row_problem(row, circuit, settings))
        for i, row in enumerate(case.rows)
    )
    if all(control.problem for control in controls):
        return PreparedCase(case, controls)
    return with_mutants(PreparedCase(case, controls, programs, width=circuit.width), settings)


def _prepare_search(case: Case, settings: Settings) -> PreparedCase:
    (row,) = case.rows
    control = Variant(row, 0, None, row_problem(row, None, settings))
    if control.problem:
        return PreparedCase(case, (control,))
    programs = {}
    if gate_operators_for(row, settings):
        search = settings.as_seen_by(settings.mutated, row).grover
        assert search is not None
        circuit = load_branch(settings.specs[settings.mutated]).grover(search)
        programs[settings.mutated] = PackedProgram.of(Bindings(Program(circuit)))
    width = len(row.marked_state or "")
    return with_mutants(PreparedCase(case, (control,), programs, width=width), settings)
