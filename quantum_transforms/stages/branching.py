"""Under `RunBranch`: has one branch run a case's controls and config mutants."""

from collections.abc import Mapping, Sequence

from quantum_transforms.branches.answers import Answer, BranchStatus
from quantum_transforms.scoring.jobs import answer_rows
from quantum_transforms.scoring.prepared_case import PreparedCase
from quantum_transforms.stages.dispatch import Dispatch
from quantum_transforms.stages.spilling import MOST_BYTES_OF_ANSWERS, read_spilled, size_of, spilled
from quantum_transforms.workers.process import TaskError

_MOST_VARIANTS_IN_A_BATCH = 32
_MOST_OUTCOMES_IN_A_BATCH = 2**21


def batches_of(prepared: PreparedCase) -> list[range]:
    """The variants that a worker holds at once."""
    size = max(1, min(_MOST_VARIANTS_IN_A_BATCH, _MOST_OUTCOMES_IN_A_BATCH >> prepared.width))
    every = range(len(prepared.variants))
    return [every[start : start + size] for start in every[::size]]


def run_branch(prepared: PreparedCase, name: str, dispatch: Dispatch) -> list[Answer | None]:
    """An answer or a typed failure for each variant that is to be run, and None for the others."""
    answers: dict[int, Answer] = {}
    room = MOST_BYTES_OF_ANSWERS // len(dispatch.settings.branches)
    for batch in () if prepared.is_judged else batches_of(prepared):
        found = _answers(prepared, name, batch, dispatch)
        room -= size_of(found)
        answers |= found if room >= 0 else spilled(found, dispatch)
    return [answers.get(index) for index in range(len(prepared.variants))]


def with_outcomes(
    prepared: PreparedCase, name: str, answers: Mapping[int, Answer], dispatch: Dispatch
) -> dict[int, Answer]:
    """Some of a branch's answers, by variant, as they were before any was spilled."""
    whole = dict(answers)
    for spill in {each.spilled_as for each in answers.values() if each.spilled_as}:
        wanted = [index for index, each in answers.items() if each.spilled_as == spill]
        found = read_spilled(spill, dispatch) or _answers(prepared, name, wanted, dispatch)
        whole |= {index: found[index] for index in wanted}
    return whole


def _answers(
    prepared: PreparedCase, name: str, indices: Sequence[int], dispatch: Dispatch
) -> dict[int, Answer]:
    due = [index for index in indices if not prepared.variants[index].problem]
    rows, program = [prepared.variants[index].row for index in due], prepared.programs.get(name)
    results = dispatch.call_for_each([dispatch.framework(name)], answer_rows, rows, name, program)
    return {
        index: failure_answer(name, result) if isinstance(result, TaskError) else result
        for index, result in zip(due, results, strict=True)
    }


def failure_answer(name: str, error: TaskError) -> Answer:
    return Answer(
        name, BranchStatus.TIMED_OUT if error.timed_out else BranchStatus.FAILED, str(error)
    )


def missing_answer(name: str) -> Answer:
    """For a branch whose answer never reached the join."""
    return Answer(name, BranchStatus.FAILED, "It gave no answer.")
