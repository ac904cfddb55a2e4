import functools
import itertools
import json
import os

import pytest
from hypothesis import HealthCheck, settings

from quantum_transforms.kernels.cache import cache_folder
from tests.support.runs import Run

os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder()))

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes, or anything else as JSON, into the test's folder."""

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write_file


@pytest.fixture
def command(tmp_path, capsys):
    """Runs a command's `main` in this process, whose workers keep the frameworks loaded."""
    numbers = itertools.count()

    def run(main, *arguments, run_id=None):
        run_id = run_id or f"run{next(numbers)}"
        code = main([*map(str, arguments), "--output", str(tmp_path / "out"), "--run_id", run_id])
        return Run(code, tmp_path / "out" / run_id, *capsys.readouterr())

    return run


@pytest.fixture
def mutate(command, write):
    from pipelines.mutation import main

    def run(*arguments, rows=None, run_id=None):
        matrix = [] if rows is None else ["--matrix", write("matrix.json", rows)]
        return command(main, *matrix, *arguments, run_id=run_id)

    return run


@pytest.fixture
def score(tmp_path, write):
    """Like `mutate`, but it calls the stages one after another, with no Beam pipeline."""
    from tests.support.stages import run_stages

    numbers = itertools.count()

    def run(*arguments, rows=None):
        matrix = [] if rows is None else ["--matrix", write("matrix.json", rows)]
        return run_stages([*map(str, (*matrix, *arguments))], tmp_path / f"stages{next(numbers)}")

    return run


@pytest.fixture
def differential(command):
    from pipelines.differential import main

    return functools.partial(command, main)
