"""Skips for programs that a machine may lack. In CI nothing may be skipped."""

import os
import shutil

import pytest


def needs_programs(*names, why):
    missing = [name for name in names if not shutil.which(name)]
    skip = bool(missing) and not os.environ.get("QUANTUM_TRANSFORMS_SKIP_NOTHING")
    return pytest.mark.skipif(skip, reason=f"{why} needs {' and '.join(missing)}")
