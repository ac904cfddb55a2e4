"""The run scripts' choice of a Python."""

import os
import shutil
import subprocess
import sys

from tests.support.runs import ROOT

# It passes every check but that of its version.
TOO_NEW = '#!/bin/sh\ncase "$2" in *version_info*) exit 1;; esac\n'


def ensure_environment(tmp_path, **variables):
    (tmp_path / "scripts").mkdir(exist_ok=True)
    shutil.copy(ROOT / "scripts/environment.sh", tmp_path / "scripts")
    shutil.copy(ROOT / ".python-version", tmp_path)
    for name in ("setup.py", "constraints.txt"):
        (tmp_path / name).touch()
    # A Python whose new environments have a pip that does nothing.
    maker = tmp_path / "maker"
    maker.write_text(
        f'#!/bin/sh\n[ "$2" = venv ] || exec {sys.executable} "$@"\n'
        'mkdir -p "$3/bin"; echo "#!/bin/sh" > "$3/bin/python"; chmod +x "$3/bin/python"\n'
    )
    maker.chmod(0o755)
    script = "set -euo pipefail; source scripts/environment.sh; ensure_environment"
    environment = os.environ | {"PYTHON": str(maker), "QUANTUM_TRANSFORMS_VENV": ""} | variables
    return subprocess.run(
        ["bash", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )


def test_an_environment_of_an_unsupported_python_is_set_aside(tmp_path, write):
    write(".venv/pyvenv.cfg", "")
    write(".venv/bin/python", TOO_NEW).chmod(0o755)
    assert ensure_environment(tmp_path).returncode == 0
    assert (tmp_path / ".venv/bin/python").read_text() != TOO_NEW
    assert [path.read_text() for path in tmp_path.glob(".venv.*/.venv/bin/python")] == [TOO_NEW]


def test_an_unsupported_python_is_refused_before_anything_is_made(tmp_path, write):
    (python := write("python3.15", TOO_NEW)).chmod(0o755)
    done = ensure_environment(tmp_path, PYTHON=str(python))
    assert (done.returncode, "3.14" in done.stderr, (tmp_path / ".venv").exists()) == (
        2,
        True,
        False,
    )


def test_a_checkout_needs_no_symbolic_link():
    folders = ("quantum_transforms", "pipelines", "schemas", "examples")
    assert not [path for name in folders for path in (ROOT / name).rglob("*") if path.is_symlink()]
