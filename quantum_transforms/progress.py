"""How far the pipeline in this process has come. On a cluster, Beam's counters tell instead."""

from collections import Counter

CASES_DONE, WORK_DUE, WORK_DONE = "cases_done", "work_due", "work_done"
"""The work that follows the cases is mutants to score, or faults to shrink."""

counts: Counter[str] = Counter()
