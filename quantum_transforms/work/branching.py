"""Runs circuits on one branch, and turns whatever happens into answers."""

from collections.abc import Sequence

import numpy as np

from quantum_transforms.branches.protocol import Branch, Job, Result, UnsupportedError
from quantum_transforms.branches.registry import load_branch
from quantum_transforms.cases.inputs import preparation, prepared
from quantum_transforms.cases.row import Row
from quantum_transforms.circuit.compaction import without_idle_qubits
from quantum_transforms.circuit.histogram import Histogram
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.engine.exact import TooLargeError, exact_distribution
from quantum_transforms.seeds import derive_seed
from quantum_transforms.settings import Settings
from quantum_transforms.verdicts.answers import Answer
from quantum_transforms.verdicts.consensus import agree
from quantum_transforms.verdicts.names import OK, UNSUPPORTED
from quantum_transforms.work.packed import circuit_of

DISTANCE_TOLERANCE = 1e-5

_SUM_TOLERANCE = 1e-3


def as_run(circuit: Circuit, row: Row) -> Circuit:
    """The circuit with the row's noise and input."""
    return prepared(row.noise.apply(circuit), preparation(row.inputs, row.input))


def job_for(name: str, given: Row, program: bytes | None, settings: Settings) -> Job:
    row = settings.as_seen_by(name, given)
    if row.grover:
        circuit = load_branch(settings.specs[name]).grover(row.grover)
    else:
        assert program is not None
        circuit = circuit_of(program, row.binding)
    circuit = as_run(circuit, row)
    seed = derive_seed(settings.seed, name, circuit.fingerprint)
    return Job(circuit, settings.shots_of(row), seed, row.output_format)


def answer_rows(
    rows: Sequence[Row], name: str, program: bytes | None, settings: Settings
) -> list[Answer]:
    return answer_jobs([job_for(name, row, program, settings) for row in rows], name, settings)


def answer_jobs(jobs: Sequence[Job], name: str, settings: Settings) -> list[Answer]:
    branch = load_branch(settings.specs[name])
    plain = [
        job._replace(circuit=without_idle_qubits(job.circuit.without_outputs())) for job in jobs
    ]
    try:
        results = branch.run_batch(plain)
    except UnsupportedError as reason:
        if len(jobs) == 1:
            return [Answer(name, UNSUPPORTED, str(reason))]
        return [answer for job in jobs for answer in answer_jobs([job], name, settings)]
    return [_answer(name, branch, *pair) for pair in zip(jobs, results, strict=True)]


def _answer(name: str, branch: Branch, job: Job, result: Result) -> Answer:
    histogram = result.histogram
    wanted = 1 if result.exact else job.shots
    if not abs(histogram.total - wanted) <= _SUM_TOLERANCE or np.min(histogram.weights) < 0:
        raise ValueError(f"its result sums to {histogram.total}, and should sum to {wanted}")
    histogram = histogram.through(job.circuit.outputs)
    if not result.exact:
        return Answer(name, OK, "", result.engine, histogram)
    counts = histogram.sample(job.shots, job.seed)
    return Answer(name, OK, "", result.engine, counts, histogram, branch.double_precision)


def confirmation_shots(shots: int, round_number: int = 1) -> int:
    return max(shots, 256) * int(4**round_number)


def resample(job: Job, name: str, settings: Settings, round_number: int = 1) -> Histogram:
    """A larger sample of the same job, with a fresh seed."""
    shots = confirmation_shots(job.shots, round_number)
    fresh = job._replace(shots=shots, seed=derive_seed(job.seed, "fresh", round_number))
    counts = answer_jobs([fresh], name, settings)[0].counts
    assert counts is not None
    return counts


def matches(ours: Histogram, answer: Answer, job: Job, settings: Settings) -> bool:
    """Whether a distribution from our engine is the one that a branch gave for the job."""
    if answer.probabilities and answer.double_precision:
        return ours.distance(answer.probabilities) <= DISTANCE_TOLERANCE
    return agree(
        Answer("engine", OK, probabilities=ours),
        answer,
        lambda _, round_number: resample(job, answer.name, settings, round_number),
    )


def checked_distribution(job: Job, answer: Answer, settings: Settings) -> Histogram | None:
    """The exact distribution behind an answer: the branch's own if it is in double precision, or
    else our engine's if the answer bears that out. None if there is neither."""
    if answer.probabilities and answer.double_precision:
        return answer.probabilities
    try:
        ours = exact_distribution(job.circuit)
    except TooLargeError:
        return None
    return ours if matches(ours, answer, job, settings) else None
