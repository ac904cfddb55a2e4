import textwrap

import pytest

from tests.support.runs import run_pytest


@pytest.fixture
def project(write, tmp_path):
    """Writes `circuits.py` and its tests, and scores the one with the other."""

    def run(source, tests, *flags, **files):
        files = {"circuits": source, "test_it": tests, **files}
        for name, text in files.items():
            write(f"project/{name}.py", textwrap.dedent(text).lstrip("\n"))
        return run_pytest(tmp_path / "project", tmp_path, "--mutate-source=circuits.py", *flags)

    return run
