"""How far the pipeline in this process has come. On a cluster, Beam's counters tell instead."""

from collections import Counter

CASES_DONE, MUTANTS_DUE, MUTANTS_DONE = "cases_done", "mutants_due", "mutants_done"

counts: Counter[str] = Counter()
