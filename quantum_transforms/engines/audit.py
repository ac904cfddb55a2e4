"""Checks our engines against the mutated branch's own simulator, before their verdicts count."""

from math import isnan
from typing import NamedTuple

from quantum_transforms.branches.answers import Answer, BranchStatus, confirmation_shots
from quantum_transforms.branches.protocol import Job
from quantum_transforms.branches.registry import BranchSpec
from quantum_transforms.branches.running import answer_jobs, resample
from quantum_transforms.circuit.edit import Change
from quantum_transforms.engines.protocol import CannotSimulateError, Engine, Simulated
from quantum_transforms.engines.selection import exact_distribution_of
from quantum_transforms.engines.structure import with_structure
from quantum_transforms.seeds import derive_seed
from quantum_transforms.stats.distribution import Distribution, first_ruled_out, listed_distance
from quantum_transforms.stats.histogram import Histogram
from quantum_transforms.verdicts.consensus import agree

DISTANCE_TOLERANCE = 1e-5


class Check(NamedTuple):
    """`made` is False where the branch or the engine could not run the mutant."""

    made: bool
    mismatch: str | None = None


def audit_control(engine: Engine, answer: Answer, branch: BranchSpec) -> str | None:
    """What is wrong, if the engine does not give what the branch has answered."""
    control, tested = engine.control(), engine.tested
    if control is None or matches(control, answer, with_structure(tested.job(None)), branch):
        return None
    return _describe(engine, "the unmutated circuit", control, answer)


def audit_mutant(
    engine: Engine, change: Change, simulated: Simulated | None, name: str, branch: BranchSpec
) -> Check:
    """`simulated` is what the engine made of the change."""
    if simulated is None or (control := engine.control()) is None:
        return Check(made=False)
    job = with_structure(engine.tested.job(change))._replace(is_optional=True)
    (answer,) = answer_jobs([job], branch)
    if answer.status is not BranchStatus.OK:
        return Check(made=False)
    # This is NaN where the distributions cannot be listed, which leaves nothing to find wrong.
    error = abs(simulated.distance - listed_distance(simulated.distribution, control))
    is_right = matches(simulated.distribution, answer, job, branch)
    if is_right and not error > DISTANCE_TOLERANCE:
        return Check(made=True)
    return Check(True, _describe(engine, f"the mutant {name}", simulated.distribution, answer))


def matches(ours: Distribution, answer: Answer, job: Job, branch: BranchSpec) -> bool:
    """Whether a distribution from an engine of ours is the one that a branch gave for the job."""
    listed = ours.listed()
    if listed and answer.probabilities and answer.double_precision:
        return listed.distance(answer.probabilities) <= DISTANCE_TOLERANCE
    if not listed and first_ruled_out(ours, answer.histogram):
        return False
    counts = None if listed else ours.sample(job.shots, derive_seed(job.seed, "engine"))
    own = Answer("engine", BranchStatus.OK, counts=counts, probabilities=listed)

    def fresh_sample(old: Answer, round_number: int) -> Histogram:
        if old is not own:
            return resample(job, branch, round_number)
        seed = derive_seed(job.seed, "engine", round_number)
        return ours.sample(confirmation_shots(job.shots, round_number), seed)

    return agree(own, answer, fresh_sample)


def checked_distribution(job: Job, answer: Answer, branch: BranchSpec) -> Histogram | None:
    """The exact distribution behind an answer: the branch's own if it is in double precision, or
    else our engine's if the answer bears that out. None if there is neither."""
    if answer.probabilities and answer.double_precision:
        return answer.probabilities
    try:
        ours = exact_distribution_of(job.circuit, job.dense_qubits)
    except CannotSimulateError:
        return None
    return ours if matches(ours, answer, job, branch) else None


def _describe(engine: Engine, what: str, ours: Distribution, answer: Answer) -> str:
    distance = listed_distance(ours, answer.histogram)
    apart = "differs" if isnan(distance) else f"is at distance {distance:.3g}"
    return (
        f"The audit failed: on {what}, our {type(engine).__name__} {apart} from {answer.name}. "
        "No mutant of this program is scored. Run with --engine native, and please report this."
    )
