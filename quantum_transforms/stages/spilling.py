"""Keeps a case's answers from making one huge element: a distribution of 24 qubits has 256 MiB.

Past a bound, the answers of a batch travel without their outcomes. Those wait in the scratch
folder or, in a pipeline that has none, are computed again where they are judged.
"""

import pickle
from collections.abc import Mapping

from quantum_transforms.branches.answers import Answer
from quantum_transforms.stages.dispatch import Dispatch

MOST_BYTES_OF_ANSWERS = 24 * 2**20
"""Of the outcomes that travel, for all the branches of one case."""

_NOT_KEPT = "not kept"


def size_of(answers: Mapping[int, Answer]) -> int:
    histograms = (h for each in answers.values() for h in (each.counts, each.probabilities) if h)
    return sum(len(each.codes) * (12 + max(4, each.width // 8)) for each in histograms)


def spilled(answers: Mapping[int, Answer], dispatch: Dispatch) -> dict[int, Answer]:
    kept = dispatch.checkpoints
    name = kept.spill(pickle.dumps(dict(answers))) if kept and kept.scratch else _NOT_KEPT
    return {
        index: each._replace(counts=None, probabilities=None, spilled_as=name)
        for index, each in answers.items()
    }


def read_spilled(name: str, dispatch: Dispatch) -> dict[int, Answer]:
    """Nothing, if they were not kept or are damaged."""
    kept = dispatch.checkpoints
    data = kept.read_spilled(name) if kept and name != _NOT_KEPT else None
    return pickle.loads(data) if data else {}
