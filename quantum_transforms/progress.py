"""How far the pipeline in this process has come. On a cluster, Beam's counters tell instead."""

from collections import Counter
from collections.abc import Callable

from quantum_transforms.engines.cost import Cost

ANSWERS, WORK_DUE, WORK_DONE = "answers", "work_due", "work_done"
"""Each case gets an answer from each branch. The work after that is mutants, or faults."""

counts: Counter[str] = Counter()

listeners: list[Callable[[list[tuple[int, Cost]]], None]] = []
"""Each is told of every case that has been read: how many gate mutants it has, and their cost."""
