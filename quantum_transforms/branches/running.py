"""Runs circuits on one branch, and turns its results and abstentions into answers."""

from collections.abc import Sequence

import numpy as np

from quantum_transforms.branches.answers import Answer, BranchStatus, confirmation_shots
from quantum_transforms.branches.budget import why_too_wide
from quantum_transforms.branches.protocol import Branch, Job, Result, UnsupportedError
from quantum_transforms.branches.registry import BranchSpec, load_branch, name_of
from quantum_transforms.circuit.compaction import without_idle_qubits
from quantum_transforms.seeds import derive_seed
from quantum_transforms.stats.histogram import Histogram

_SUM_TOLERANCE = 1e-3


def answer_jobs(jobs: Sequence[Job], spec: BranchSpec) -> list[Answer]:
    name, branch = name_of(spec), load_branch(spec)
    plain = [
        job._replace(circuit=without_idle_qubits(job.circuit.without_outputs())) for job in jobs
    ]
    try:
        for job in () if branch.takes_wide_circuits else plain:
            if job.circuit.num_qubits > job.dense_qubits:
                raise UnsupportedError(why_too_wide(job, f"{name} has no other method"))
        results = branch.run_batch(plain)
    except UnsupportedError as reason:
        if len(jobs) == 1:
            return [Answer(name, BranchStatus.UNSUPPORTED, str(reason))]
        return [answer for job in jobs for answer in answer_jobs([job], spec)]
    return [_answer(name, branch, job, result) for job, result in zip(jobs, results, strict=True)]


def _answer(name: str, branch: Branch, job: Job, result: Result) -> Answer:
    histogram = result.histogram
    wanted = 1 if result.exact else job.shots
    if job.fewest_shots and not result.exact:
        wanted = min(job.shots, max(job.fewest_shots, round(histogram.total)))
    if not abs(histogram.total - wanted) <= _SUM_TOLERANCE or np.min(histogram.weights) < 0:
        raise ValueError(f"its result sums to {histogram.total}, and should sum to {wanted}")
    histogram = histogram.through(job.circuit.outputs)
    if not result.exact:
        return Answer(name, BranchStatus.OK, "", result.engine, histogram)
    counts = histogram.sample(job.shots, job.seed)
    return Answer(
        name, BranchStatus.OK, "", result.engine, counts, histogram, branch.double_precision
    )


def resample(job: Job, spec: BranchSpec, round_number: int = 1) -> Histogram:
    """A larger sample of the same job, with a fresh seed."""
    shots = confirmation_shots(job.shots, round_number)
    fresh = job._replace(shots=shots, seed=derive_seed(job.seed, "fresh", round_number))
    counts = answer_jobs([fresh], spec)[0].counts
    assert counts is not None
    return counts
