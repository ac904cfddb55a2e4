"""How many publicly reported faults a search finds, unaided, on the versions that have them.

python -m benchmarks.faults FOLDER [SEED]

The old versions are installed in FOLDER, with Python 3.11, and the runs are kept there.
"""

import json
import os
import subprocess
import sys
import time
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

REPORTED = Path(__file__).parent / "reported"
# Start-up and the other routes take a minute or so more.
MINUTES = "9"
# The old versions have no builds for the project's own Python.
OLD_PYTHON = "3.11"


def python_of(folder, requirements):
    python = folder / "bin" / "python"
    if not python.exists():
        # The variable is for pyenv, whose shims otherwise hide the versions that are not selected.
        selected = os.environ | {"PYENV_VERSION": OLD_PYTHON}
        subprocess.run([f"python{OLD_PYTHON}", "-m", "venv", folder], env=selected, check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
    return python


def shows_a_fault(python, script):
    return "WRONG RESULT" in subprocess.run([python, script], capture_output=True, text=True).stderr


def search(folder, name, python, seed):
    """The run's folder. The command is that of the manual, and knows nothing of the faults."""
    branch, run_id = name.partition("-")[0], f"{name}-{seed}"
    command = [sys.executable, "-m", "pipelines.differential", "--family", "native"]
    command += ["--minutes", MINUTES, "--seed", seed, "--branches", f"{branch}@{python}"]
    started = time.monotonic()
    done = subprocess.run([*command, "--output", folder, "--run_id", run_id], capture_output=True)
    if done.returncode not in (0, 3):
        raise SystemExit(done.stderr.decode())
    print(f"{name}: {(time.monotonic() - started) / 60:.1f} minutes", flush=True)
    return folder / run_id


def fits(finding, fault):
    features = set(finding["features"])
    return (
        finding["kind"] == "wrong_result"
        and fnmatchcase(finding["route"], fault["route"])
        and all(features.intersection(group) for group in fault["features"])
        and features.isdisjoint(fault.get("without", ()))
    )


def found_as(name, fault, run, python):
    """A finding's script must fail on the old version, and pass here if the fault is mended."""
    if not shows_a_fault(python, REPORTED / f"{name}.py"):
        raise SystemExit(f"{name} does not show on {python}.")
    is_mended = not shows_a_fault(sys.executable, REPORTED / f"{name}.py")
    for finding in json.loads((run / "findings.json").read_text()):
        script = run / finding["script"]
        if fits(finding, fault) and shows_a_fault(python, script):
            here = subprocess.run([sys.executable, script], capture_output=True)
            if (here.returncode == 0) == is_mended:
                return finding["id"]
    return None


def main(folder, seed="2024"):
    folder, table = Path(folder).resolve(), tomllib.loads((REPORTED / "faults.toml").read_text())
    pythons = {name: python_of(folder / name, each) for name, each in table["environments"].items()}
    runs = {name: search(folder, name, python, seed) for name, python in pythons.items()}
    total = 0
    for name, fault in table["faults"].items():
        found = {
            each: found_as(name, fault, runs[each], pythons[each]) for each in fault["environments"]
        }
        total += any(found.values())
        print(
            name,
            fault["report"],
            *(f"{each}: {hit or 'missed'}" for each, hit in found.items()),
            sep="  ",
        )
    print(f"Found {total} of {len(table['faults'])}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
