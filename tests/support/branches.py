"""Plug-in branches for tests. The faulty ones fail on circuits of three qubits, and only those."""

import ctypes
import os
import signal
import time

import numpy as np

from quantum_transforms import Branch, Histogram, Result
from quantum_transforms.circuit.model import Gate
from quantum_transforms.engines.selection import load_engines
from quantum_transforms.engines.statevector.exact import exact_distribution


class Model(Branch):
    name = "model"

    def warm_up(self):
        load_engines()

    def run(self, job):
        if job.circuit.num_qubits == 3:
            self.fail()
        return Result(exact_distribution(job.circuit), "model")

    def fail(self):
        pass


class Twin(Model):
    name = "twin"


class Sampler(Model):
    name = "sampler"

    def run(self, job):
        return Result(super().run(job).histogram.sample(job.shots, job.seed), "shots", exact=False)


class Raises(Model):
    name = "raises"

    def fail(self):
        raise RuntimeError("the simulator gave up")


class Segfaults(Model):
    name = "segfaults"

    def fail(self):
        ctypes.string_at(0)


class Hangs(Model):
    name = "hangs"

    def fail(self):
        # In C and with the GIL held, where no Python thread or signal handler can step in.
        ctypes.PyDLL(None).sleep(600)


class Hoards(Model):
    name = "hoards"

    def fail(self):
        np.ones(2**50)


class Killed(Model):
    """Ends as the kernel ends a process that has used up the memory."""

    name = "killed"

    def fail(self):
        os.kill(os.getpid(), signal.SIGKILL)


class Reverses(Model):
    name = "reverses"

    def run(self, job):
        right = super().run(job).histogram.likeliest()
        return Result(Histogram.of({bits[::-1]: p for bits, p in right.items()}), "model")


class HatesSwap(Model):
    name = "hates_swap"

    def run(self, job):
        if any(gate.name == "swap" for gate in job.circuit.gates):
            raise RuntimeError("no swap")
        return super().run(job)


class Slow(Model):
    """Only in a command that a test has started, to stop it in mid-run."""

    name = "slow"

    def run(self, job):
        time.sleep(float(os.environ.get("SECONDS_FOR_A_JOB", 0)))
        return super().run(job)


class Rewrites(Model):
    """Gets gates wrong as `rewrite` says, and says nothing."""

    def run(self, job):
        operations = [
            new
            for old in job.circuit.operations
            for new in (self.rewrite(old) if isinstance(old, Gate) else [old])
        ]
        return super().run(job._replace(circuit=job.circuit.with_operations(operations)))


class DropsPhases(Rewrites):
    name = "drops_phases"

    def rewrite(self, gate):
        return [] if gate.name in ("cp", "cu1") else [gate]


class WrongSign(Rewrites):
    name = "wrong_sign"

    def rewrite(self, gate):
        return [gate._replace(params=(-gate.params[0],)) if gate.name == "crx" else gate]


class WideAndWrong(Branch):
    name = "wide_and_wrong"
    takes_wide_circuits = True

    def run(self, job):
        outcome = "0" * (job.circuit.num_clbits - 1) + "1"
        return Result(Histogram.of({outcome: job.shots}), "shots", exact=False)
