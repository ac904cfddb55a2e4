"""How far the pipeline in this process has come. On a cluster, Beam's counters tell instead."""

from collections import Counter

ANSWERS, WORK_DUE, WORK_DONE = "answers", "work_due", "work_done"
"""Each case gets an answer from each branch. The work after that is mutants, or faults."""

counts: Counter[str] = Counter()
