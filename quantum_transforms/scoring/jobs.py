"""What a branch or an engine is given to run for one row."""

from collections.abc import Sequence

from quantum_transforms.branches.answers import Answer
from quantum_transforms.branches.protocol import Job
from quantum_transforms.branches.registry import load_branch
from quantum_transforms.branches.running import answer_jobs
from quantum_transforms.cases.inputs import preparation, prepared
from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.packed import PackedProgram
from quantum_transforms.engines.protocol import RowCircuit
from quantum_transforms.engines.selection import ChosenEngine
from quantum_transforms.engines.structure import with_structure
from quantum_transforms.mutation.target import MutationTarget
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings
from quantum_transforms.stats.comparisons import ComparisonOptions
from quantum_transforms.verdicts.expectation import expectation
from quantum_transforms.verdicts.oracles.table import ORACLES


def job_for(name: str, given: Row, program: PackedProgram | None, settings: Settings) -> Job:
    """The row's circuit for the branch of that name, with its noise and its input."""
    row = settings.as_seen_by(name, given)
    if row.grover:
        circuit = load_branch(settings.specs[name]).grover(row.grover)
    else:
        assert program is not None
        circuit = program.circuit(row.binding)
    circuit = prepared(row.noise.apply(circuit), preparation(row.inputs, row.input))
    seed = derive_seed(settings.seed, name, circuit.fingerprint)
    job = Job(
        circuit, settings.shots_of(row), seed, row.output_format, settings.limits.dense_qubits
    )
    return with_structure(job)


def answer_rows(
    rows: Sequence[Row], name: str, program: PackedProgram | None, settings: Settings
) -> list[Answer]:
    jobs = [job_for(name, row, program, settings) for row in rows]
    return answer_jobs(jobs, settings.specs[name])


def options_for(
    row: Row, suite_size: int, settings: Settings, *identity: object
) -> ComparisonOptions:
    """`identity` is what, beside the run's seed, decides the shots."""
    return ComparisonOptions(
        shots=settings.shots_of(row),
        # Any row may kill a mutant by luck, so the rows share the chance.
        alpha=settings.alpha / suite_size,
        seed=derive_seed(settings.seed, *identity),
        expected=expectation(row.expected),
        deciding_checks=ORACLES[settings.oracle].checks,
    )


def engine_for(target: MutationTarget, given: Row, settings: Settings) -> ChosenEngine:
    """For one row of the target's suite."""
    return ChosenEngine(row_circuit(target, given, settings), settings.engine)


def row_circuit(target: MutationTarget, given: Row, settings: Settings) -> RowCircuit:
    row = settings.as_seen_by(settings.mutated, given)
    circuit = target.program.circuit(row.binding)
    identity = (circuit.fingerprint, row.inputs, row.input, row.noise)
    options = options_for(row, len(target.rows), settings, *identity)
    gates, branch = preparation(row.inputs, row.input), settings.specs[settings.mutated]
    return RowCircuit(circuit, options, row.noise, gates, branch, settings.limits.dense_qubits)
