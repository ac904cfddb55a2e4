"""A branch in another Python environment, behind a pair of pipes.

That environment needs NumPy, the framework and any plug-in. It gets this package from here, and
none of this environment's other packages.
"""

import json
import os
import signal
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from quantum_transforms.branches import pipes
from quantum_transforms.branches.protocol import Branch, Job, Result, UnsupportedError
from quantum_transforms.branches.routes import Probe, RouteKind
from quantum_transforms.circuit.grover import Grover
from quantum_transforms.circuit.model import Circuit
from quantum_transforms.errors import FrameworkError, UsageError

_START = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("quantum_transforms", sys.argv[1])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
from quantum_transforms.branches import serving
getattr(serving, sys.argv[2])(sys.argv[3])
"""


class ExternalBranch(NamedTuple):
    """The branch `branch` as the interpreter `python` has it, voting under `name`."""

    name: str
    branch: str
    python: str

    def command(self, action: str) -> list[str]:
        package = Path(__file__).parents[1] / "__init__.py"
        return [self.python, "-c", _START, str(package), action, self.branch]

    def versions(self) -> dict[str, str]:
        try:
            done = subprocess.run(self.command("print_versions"), capture_output=True, text=True)
        except OSError as error:
            raise UsageError(f"--branches: {self.python} cannot be run: {error}") from None
        if done.returncode:
            cause = (done.stderr.strip().splitlines() or ["it failed"])[-1]
            raise UsageError(
                f"--branches: {self.python} cannot run {self.branch!r}: {cause} Expected Python "
                "3.11 or later, with NumPy and the framework."
            )
        found = json.loads(done.stdout.splitlines()[-1])
        return {f"{self.name}: {package}": version for package, version in found.items()}


class _ProxyTester(NamedTuple):
    call: Callable[..., Any]

    def __getattr__(self, method: str) -> Any:
        return partial(self.call, pipes.TESTER + method)


class ProxyBranch(Branch):
    def __init__(self, where: ExternalBranch) -> None:
        self._process = subprocess.Popen(
            where.command("serve"), stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.double_precision = self._call("__getattribute__", "double_precision")
        self.takes_wide_circuits = self._call("__getattribute__", "takes_wide_circuits")

    def _call(self, method: str, *arguments: Any) -> Any:
        try:
            pipes.send(self._process.stdin, (method, arguments))
            kind, value = pipes.receive(self._process.stdout)
        except (EOFError, BrokenPipeError):
            # This process ends in the same way, so that it is reported and replaced like any other.
            if (code := self._process.wait()) < 0:
                os.kill(os.getpid(), signal.Signals(-code))
            os._exit(code or 1)
        if kind != pipes.RETURNED:
            raise (UnsupportedError if kind == pipes.ABSTAINED else FrameworkError)(value)
        return value

    def run(self, job: Job) -> Result:
        return self._call("run", job)

    def run_batch(self, jobs: Sequence[Job]) -> list[Result]:
        return self._call("run_batch", jobs)

    def grover(self, search: Grover) -> Circuit:
        return self._call("grover", search)

    def tester(self) -> Any:
        """Stands for the `Tester` over there."""
        return _ProxyTester(self._call) if self._call(pipes.TESTER) else None

    def route_names(self) -> list[str]:
        return self._call("route_names")

    def route_kind(self, name: str) -> RouteKind:
        return self._call("route_kind", name)

    def run_route(self, name: str, probe: Probe) -> Any:
        return self._call("run_route", name, probe)

    def route_script(self, name: str, probe: Probe) -> str:
        return self._call("route_script", name, probe)
