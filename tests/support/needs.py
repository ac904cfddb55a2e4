"""Skips for programs that a machine may lack. In CI nothing may be skipped."""

import os
import shutil

import pytest


def needs_programs(*names, why):
    missing = [name for name in names if not shutil.which(name)]
    skip = bool(missing) and not os.environ.get("QUANTUM_TRANSFORMS_SKIP_NOTHING")
    return pytest.mark.skipif(skip, reason=f"{why} needs {' and '.join(missing)}")


def prepared_path(variable, why):
    """Something that `run_tests.sh` installs where it can."""
    path = os.environ.get(f"QUANTUM_TRANSFORMS_{variable}", "")
    if not os.path.exists(path) and not os.environ.get("QUANTUM_TRANSFORMS_SKIP_NOTHING"):
        pytest.skip(f"{why}, and to be run by run_tests.sh")
    return path


def clifft_branch():
    return f"clifft@{prepared_path('CLIFFT_PYTHON', 'It needs Clifft in another environment')}"
