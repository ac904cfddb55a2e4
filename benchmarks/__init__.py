"""Speed, as ratios measured side by side in one run. See docs/performance.md."""

import os

# Each side gets the cores that a benchmark gives it, and no more through a library's threads.
for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON", "QULACS"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
