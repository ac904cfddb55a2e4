"""The one assertion that holds any branch to the protocol."""

from quantum_transforms.branches.answers import BranchStatus
from quantum_transforms.branches.protocol import Job
from quantum_transforms.branches.registry import load_branch
from quantum_transforms.branches.running import answer_jobs
from quantum_transforms.cases.families.drafts import LIBRARY
from quantum_transforms.circuit.grover import Grover
from quantum_transforms.circuit.noise import Noise
from quantum_transforms.differential.probing import parsed
from quantum_transforms.differential.sources import generated_cases
from quantum_transforms.engines.audit import matches
from quantum_transforms.engines.selection import exact_distribution_of
from quantum_transforms.errors import require
from quantum_transforms.settings import Settings
from quantum_transforms.stats.histogram import SAME

_OTHER_FAMILIES = ("mirror", "reuse", "universal", "noise", "algorithms")
_ONE_IF_FIRES = """OPENQASM 2.0; include "qelib1.inc"; qreg q[3]; creg a[1]; creg b[2];
h q[0]; measure q[0] -> a[0]; if(a==1) x q[1]; if(a==0) x q[2];
measure q[1] -> b[0]; measure q[2] -> b[1];
"""


def assert_branch_conforms(branch: object, *, shots: int = 4096, seed: int = 0) -> list[str]:
    """Asserts that a branch is right, or abstains with a reason.

    It tries every gate, measurement, reset, `if`, noise and the branch's Grover search, and checks
    that a seed fixes the shots. The branch runs in this process.

    Args:
        branch: A `Branch` class, or what `--branches` takes.
        shots: For each program, if the branch samples.
        seed: Fixes the programs and the shots.

    Returns:
        The names of the programs that it abstained from.

    Raises:
        AssertionError: With the first program that it gets wrong.

    Example:
        >>> import quantum_transforms as qt
        >>> qt.assert_branch_conforms("cirq")
        []
    """
    settings = Settings(branches=[branch])
    name = settings.mutated
    cases = generated_cases(2 * len(LIBRARY), ["conformance"], seed)
    cases += generated_cases(10 * len(_OTHER_FAMILIES), _OTHER_FAMILIES, seed)
    programs = {
        case.case_id: (
            case.rows[0].noise.apply(parsed(case.source.text, settings.limits).circuit),
            case.source.text,
        )
        for case in cases
        if case.source
    }
    noisy = Noise("bit_flip", error_1q=0.25).apply(parsed(_ONE_IF_FIRES, settings.limits).circuit)
    programs["noise-under-if"] = (noisy, _ONE_IF_FIRES)
    references = {label: exact_distribution_of(circuit) for label, (circuit, _) in programs.items()}
    for search in (Grover("110", 2), Grover("0010", 0), Grover("10", 1, barriers=True)):
        programs[str(search)] = (load_branch(settings.specs[name]).grover(search), "")
        references[str(search)] = exact_distribution_of(search.textbook_circuit())
    abstained = []
    for label, (circuit, text) in programs.items():
        job = Job(circuit, shots, seed)
        answer, again = answer_jobs([job, job], settings.specs[name])
        if answer.status != BranchStatus.OK:
            require(bool(answer.message), f"{name} abstains from {label} and gives no reason")
            abstained.append(label)
            continue
        require(
            matches(references[label], answer, job, settings.specs[name]),
            f"{name} is wrong on {label}: expected {references[label].likeliest(8)}, "
            f"got {answer.histogram.likeliest(8)}\n{text}",
        )
        require(
            answer.histogram.distance(again.histogram) < SAME,
            f"{name} does not repeat itself on {label}",
        )
    require(len(abstained) < len(programs), f"{name} abstains from everything")
    return abstained
