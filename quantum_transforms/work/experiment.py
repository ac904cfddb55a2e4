"""Turns a case into an experiment: what every branch runs, and which gate mutants follow."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from quantum_transforms.branches.registry import load_branch
from quantum_transforms.cases.case import Case
from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.bindings import Bindings, bind
from quantum_transforms.circuit.model import Circuit, touched_qubits
from quantum_transforms.circuit.program import Parameters, Program, parameters_key
from quantum_transforms.circuit.serial import program_from_json
from quantum_transforms.circuit.source import Source
from quantum_transforms.errors import ProgramError
from quantum_transforms.limits import Limits
from quantum_transforms.mutation.config_operators import (
    CONFIG_OPERATORS,
    ConfigMutant,
    config_mutants,
)
from quantum_transforms.mutation.gate_operators import (
    DEFAULT_OPERATORS,
    GATE_OPERATORS,
    GateMutants,
)
from quantum_transforms.mutation.ready_made import ReadyMutants
from quantum_transforms.mutation.sampling import take_turns
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings
from quantum_transforms.work.packed import mutants_of, pack

Mutants = GateMutants | ReadyMutants


class Variant(NamedTuple):
    """A row as every branch runs it: the control of row number `base`, or a config mutant of it."""

    row: Row
    base: int
    mutant: ConfigMutant | None = None
    problem: str | None = None


class Selection(NamedTuple):
    """The gate mutants to run: those with these `keys`, or with None, all of the `operators`."""

    operators: tuple[str, ...] = ()
    keys: tuple[int, ...] | None = ()
    size: int = 0


class Experiment(NamedTuple):
    """The variants start with one control for each row of the case."""

    case: Case
    variants: tuple[Variant, ...]
    programs: dict[str, bytes] = {}  # noqa: RUF012
    """The packed program of each branch. A Grover search has only that of the mutated branch."""
    selection: Selection = Selection()
    totals: dict[str, int] = {}  # noqa: RUF012
    """How many mutants each operator makes of the case, sampled or not."""


def invalid_experiment(case: Case, problem: str) -> Experiment:
    return Experiment(
        case, tuple(Variant(row, i, None, problem) for i, row in enumerate(case.rows))
    )


def gate_operators(row: Row, settings: Settings) -> tuple[str, ...]:
    """A row that asks for one gate mutant gets it, even if only config operators are chosen."""
    chosen = tuple(name for name in settings.operators if name in GATE_OPERATORS)
    if row.applied is None:
        return () if settings.mutants_per_row == 0 else chosen
    return (chosen or DEFAULT_OPERATORS) if row.applied else ()


def load_parsers() -> None:
    import quantum_transforms.circuit.qasm.reader  # noqa: F401


def parse_program(source: Source, limits: Limits, parameters: Parameters | None = None) -> Program:
    if source.flat:
        return program_from_json(dict(source.flat)[parameters_key(parameters)])
    # Not at the top, so that only workers import the parser.
    from quantum_transforms.circuit.qasm.reader import read_program

    return read_program(source, limits, parameters)


def prepare(case: Case, settings: Settings) -> list[Experiment]:
    """Reads the program, or has the mutated branch build its search, and draws the mutants.

    Rows whose parameters give other gates cannot share mutants, and are an experiment of their own.
    """
    if not case.source:
        return [_prepare_search(case, settings)]
    groups, problems = _bind(case.source, case.rows, settings)
    experiments = []
    for bindings in groups:
        # A row that cannot be read stays in its suite, whose mutants it keeps from being scored.
        keys = bindings.angles.keys() | (problems.keys() if bindings is groups[0] else ())
        part = case._replace(rows=tuple(row for row in case.rows if row.binding in keys))
        experiments.append(_prepare_program(part, bindings, problems, settings))
    unread = (Variant(row, i, None, problems.get(row.binding)) for i, row in enumerate(case.rows))
    return experiments or [Experiment(case, tuple(unread))]


def _bind(
    source: Source, rows: Sequence[Row], settings: Settings
) -> tuple[list[Bindings], dict[str, str]]:
    read = partial(parse_program, source, settings.limits)
    return bind(read, [row.parameters or {} for row in rows], settings.seed)


def _prepare_program(
    case: Case, bindings: Bindings, problems: dict[str, str], settings: Settings
) -> Experiment:
    programs = dict.fromkeys(settings.specs, pack(bindings))
    readable = [row for row in case.rows if row.binding not in problems]
    for branch, source in case.substitutes:
        groups, failures = _bind(source, readable, settings)
        if failures or len(groups) > 1:
            other_gates = f"{source.path}: the rows' parameters give it different gates."
            raise ProgramError(next(iter(failures.values()), other_gates))
        programs[branch] = pack(groups[0])
    mutants = mutants_of(programs[settings.mutated], settings.seed)
    controls = tuple(
        Variant(row, i, None, problems.get(row.binding) or _problem(row, mutants.circuit, settings))
        for i, row in enumerate(case.rows)
    )
    if all(control.problem for control in controls):
        return Experiment(case, controls)
    return _with_selection(Experiment(case, controls, programs), mutants, settings)


def _prepare_search(case: Case, settings: Settings) -> Experiment:
    (row,) = case.rows
    experiment = Experiment(case, (Variant(row, 0, None, _problem(row, None, settings)),))
    if experiment.variants[0].problem:
        return experiment
    mutants = None
    if gate_operators(row, settings):
        search = settings.as_seen_by(settings.mutated, row).grover
        assert search is not None
        circuit = load_branch(settings.specs[settings.mutated]).grover(search)
        experiment = experiment._replace(
            programs={settings.mutated: pack(Bindings(Program(circuit)))}
        )
        mutants = GateMutants(circuit, settings.seed)
    return _with_selection(experiment, mutants, settings)


def _with_selection(
    experiment: Experiment, own: GateMutants | None, settings: Settings
) -> Experiment:
    case = experiment.case
    operators = gate_operators(case.rows[0], settings)
    mutants: Mutants | None = own if operators else None
    if own and operators and case.folder:
        mutants = ReadyMutants(own, case.folder.files, {})
        # Nobody who hands over a folder means to leave out part of it, unless they say so.
        if settings.operators == DEFAULT_OPERATORS:
            operators = tuple(mutants.keys_by_operator)
    if case.rows[0].applied is None:
        return _with_mutants(experiment, mutants, operators, settings)
    return _with_one_mutant(experiment, mutants, operators, settings) if mutants else experiment


def _problem(row: Row, program: Circuit | None, settings: Settings) -> str | None:
    if program:
        if row.inputs and max(row.inputs) >= program.num_qubits:
            return (
                f"circuit.inputs names qubit {max(row.inputs)}, but the program has the qubits "
                f"0 to {program.num_qubits - 1}."
            )
        used = touched_qubits(program.gates).union(row.inputs) if row.inputs else ()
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
                settings.limits.check_qubits(size)
                zeros = search.marked_state.count("0")
                settings.limits.check_gates(size + search.iterations * (4 * size + 2 * zeros + 6))
    except ProgramError as error:
        return f"The Grover search is too large: {error}"
    return None


def _with_mutants(
    experiment: Experiment, mutants: Mutants | None, operators: tuple[str, ...], settings: Settings
) -> Experiment:
    rows = experiment.case.rows
    config = {
        name: [
            (base, mutant) for base, row in enumerate(rows) for mutant in config_mutants(row, name)
        ]
        for name in settings.operators
        if name in CONFIG_OPERATORS
    }
    totals = {
        name: len(config[name]) if name in config else mutants.total(name) if mutants else 0
        for name in (*config, *operators)
    }
    if settings.mutants_per_row is None and not experiment.case.folder:
        chosen = [pair for pairs in config.values() for pair in pairs]
        selection = Selection(operators, None, sum(totals[name] for name in operators))
    else:
        identity = mutants.circuit.fingerprint if mutants else experiment.case.content()
        turns = take_turns(totals, derive_seed(settings.seed, identity))
        drawn = sorted(islice(turns, settings.mutants_per_row))
        chosen = [config[name][number] for name, number in drawn if name in config]
        keys = [mutants.key(name, n) for name, n in drawn if mutants and name not in config]
        selection = Selection(operators, tuple(sorted(keys)), len(keys))
    variants = tuple(
        Variant(
            mutant.row,
            base,
            mutant,
            experiment.variants[base].problem or _problem(mutant.row, None, settings),
        )
        for base, mutant in chosen
    )
    return experiment._replace(
        variants=experiment.variants + variants, selection=selection, totals=totals
    )


def _with_one_mutant(
    experiment: Experiment, mutants: Mutants, operators: tuple[str, ...], settings: Settings
) -> Experiment:
    totals = {name: mutants.total(name) for name in operators}
    rank = experiment.case.rank
    if rank >= sum(totals.values()):
        return invalid_experiment(
            experiment.case,
            f"This is equal row number {rank + 1} with mut.applied true, but its circuit has only "
            f"{sum(totals.values())} mutants. Remove the row, or add operators.",
        )
    turns = take_turns(totals, derive_seed(settings.seed, mutants.circuit.fingerprint))
    key = mutants.key(*next(islice(turns, rank, None)))
    return experiment._replace(selection=Selection(operators, (key,), 1))


def mutant_id(base: Row, name: str) -> str:
    """A row that asks for one mutant gives it its own id."""
    return base.case_id if base.applied else f"{base.case_id}__{name}"
