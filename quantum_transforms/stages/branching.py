"""Under `RunBranch`: has one branch run a case's controls and config mutants."""

from quantum_transforms.branches.answers import Answer, BranchStatus
from quantum_transforms.scoring.jobs import answer_rows
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.workers.process import TaskError

_MOST_VARIANTS_IN_A_BATCH = 32


def run_branch(prepared: PreparedCase, name: str, dispatch: Dispatch) -> list[Answer | None]:
    """An answer or a typed failure for each variant that is to be run, and None for the others."""
    variants, program = prepared.variants, prepared.programs.get(name)
    due = [i for i, variant in enumerate(variants) if not (variant.problem or prepared.checkpoint)]
    answers: list[Answer | None] = [None] * len(variants)
    for start in range(0, len(due), _MOST_VARIANTS_IN_A_BATCH):
        batch = due[start : start + _MOST_VARIANTS_IN_A_BATCH]
        rows = [variants[index].row for index in batch]
        results = dispatch.call_for_each(
            [dispatch.framework(name)], answer_rows, rows, name, program
        )
        for index, result in zip(batch, results, strict=True):
            answers[index] = (
                failure_answer(name, result) if isinstance(result, TaskError) else result
            )
    return answers


def failure_answer(name: str, error: TaskError) -> Answer:
    return Answer(
        name, BranchStatus.TIMED_OUT if error.timed_out else BranchStatus.FAILED, str(error)
    )


def missing_answer(name: str) -> Answer:
    """For a branch whose answer never reached the join."""
    return Answer(name, BranchStatus.FAILED, "It gave no answer.")
