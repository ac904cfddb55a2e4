"""Compiles our kernels, or Qrisp's. Left to the tests, several workers would each do so at once."""

import os
import sys

from quantum_transforms.branches.registry import load_branch
from quantum_transforms.kernels.cache import cache_folder

os.environ["NUMBA_CACHE_DIR"] = str(cache_folder())
if sys.argv[1] == "engines":
    from quantum_transforms.engines.table import ENGINES

    for entry in ENGINES:
        entry.load().warm_up()
else:
    load_branch(sys.argv[1])
