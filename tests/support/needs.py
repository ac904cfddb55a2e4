"""Skips for programs that a machine may lack. In CI nothing may be skipped."""

import os
import shutil

import pytest


def needs_programs(*names, why):
    missing = [name for name in names if not shutil.which(name)]
    skip = bool(missing) and not os.environ.get("QUANTUM_TRANSFORMS_SKIP_NOTHING")
    return pytest.mark.skipif(skip, reason=f"{why} needs {' and '.join(missing)}")


def clifft_branch():
    """The branch in the environment that `run_tests.sh` makes for it."""
    python = os.environ.get("QUANTUM_TRANSFORMS_CLIFFT_PYTHON", "")
    if not shutil.which(python) and not os.environ.get("QUANTUM_TRANSFORMS_SKIP_NOTHING"):
        pytest.skip("Clifft needs Python 3.12 or later, and an environment from run_tests.sh")
    return f"clifft@{python}"
