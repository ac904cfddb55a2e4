"""Runs the standalone scripts of findings."""

import json
import subprocess
import sys

# Runs each script in a copy of one process, to spare it the import of its framework.
RUN_SCRIPTS = """
import json, os, runpy, sys, tempfile, traceback
texts = "".join(open(path).read() for path in sys.argv[1:])
for framework in ("cirq", "pennylane", "qiskit_aer", "qrisp"):
    if f"import {framework}" in texts or f"from {framework}" in texts:
        __import__(framework)
results = {}
for path in sys.argv[1:]:
    with tempfile.TemporaryFile("w+") as output:
        if (child := os.fork()) == 0:
            os.dup2(output.fileno(), 1), os.dup2(output.fileno(), 2)
            try:
                runpy.run_path(path)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        output.seek(0)
        results[path] = code, output.read()
print(json.dumps(results))
"""


def run_scripts(paths):
    done = subprocess.run(
        [sys.executable, "-c", RUN_SCRIPTS, *map(str, paths)], capture_output=True, check=True
    )
    return json.loads(done.stdout.splitlines()[-1])
