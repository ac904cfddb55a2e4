"""Tries programs on one framework's compiler, and writes the scripts that do the same."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from quantum_transforms.branches.compilers import oracle, own_passes, semantics
from quantum_transforms.branches.compilers.oracle import Compiled, Difference, Promise, Simulated
from quantum_transforms.branches.compilers.protocol import (
    BOUND,
    EXACT,
    METHOD,
    PASS,
    Attempt,
    Catalogue,
    Compiler,
    CompilerRoute,
    Ending,
    OwnCall,
    OwnPass,
    Stage,
    Takes,
    Trial,
    not_tried,
)
from quantum_transforms.branches.compilers.semantics import Apply, Meaning, NoMeaningError, When
from quantum_transforms.branches.compilers.spelling import indented
from quantum_transforms.branches.compilers.time_limit import OutOfTime, time_limit
from quantum_transforms.branches.standalone import standalone
from quantum_transforms.circuit.structured import SYMBOLS, StructuredProgram
from quantum_transforms.errors import describe

# Code fails in these ways on what it was not written for, such as an option that is left out.
_UNPREPARED = (ImportError, AttributeError, TypeError)
_SLIPS = (AttributeError, TypeError, LookupError, NameError, ArithmeticError, AssertionError)

_SAME_HASHES = """\
# What some passes do depends on the order of a set, so this is the one that showed the fault.
if __name__ == "__main__" and "__file__" in globals() and os.getenv("PYTHONHASHSEED") != "0":
    os.execve(sys.executable, [sys.executable, __file__], os.environ | {"PYTHONHASHSEED": "0"})
"""
_IN_NEW_PROCESSES = """\

# This framework's hashes differ in each process, and a fault may show in only some. So try ten.
if __name__ == "__main__" and "__file__" in globals() and len(sys.argv) < 10:
    os.execv(sys.executable, [sys.executable, *sys.argv, "again"])"""
_BEFORE = "before = meaning(circuit, values)"
_CHECK_OF_COMPILED = """\
result = {call}
print("Given:", circuit, "Returned:", result.circuit, sep="\\n")
found = compiled_difference(before, meaning(result.circuit, values), result, {promise})"""
_CHECK_OF_SIMULATED = """\
result = ({call}).result
print("Given:", circuit, "Returned:", result, sep="\\n")
found = simulated_difference(before, result, {promise})"""
_VERDICT = """\
if found:
    print(found.message)
    raise SystemExit("WRONG RESULT")"""
_NO_RESULT = """\
faulthandler.enable()
faulthandler.dump_traceback_later({timeout:g}, exit=True)
print("Given:", circuit, sep="\\n", flush=True)"""


class _Built(NamedTuple):
    circuit: Any
    values: dict[str, float]
    meaning: Meaning
    is_misbound: bool = False
    """Whether binding its parameters goes wrong. Then its meaning is that with numbers."""


class Tester:
    """It lives in the framework's environment. All that goes in and out can be pickled."""

    def __init__(self, compiler: Compiler) -> None:
        self.compiler = compiler
        self._names: dict[str, Any] = compiler.names | {"own_module": own_passes.own_module}
        self._own: set[str] = set()
        self._built = lru_cache(maxsize=32)(self._build)

    def catalogue(self) -> Catalogue:
        with warnings.catch_warnings(action="ignore"):
            return Catalogue(self.compiler.library(), self.compiler.routes(), self.compiler.behind)

    def own_routes(self, own: OwnPass) -> dict[str, CompilerRoute]:
        """Those of a user's passes that are this framework's."""
        routes = {
            PASS + name: self._own_route(PASS + name, given, run)
            for name, given, python in own_passes.candidates(own)
            if (run := self.compiler.own_call(given, python))
        }
        self._own |= routes.keys()
        return routes

    def _own_route(self, name: str, given: object, run: OwnCall) -> CompilerRoute:
        if own_passes.needs_arguments(given):
            return not_tried("Its class needs arguments. Name an instance of it.")
        promise = own_passes.promise_of(given, run.promise)
        must_measure = getattr(given, "keeps_only_outcomes", run.keeps_only_outcomes)
        takes = Takes.MEASURED if must_measure else Takes.ANY
        variant = (Stage(name, run.call, promise, run.parts),)
        return CompilerRoute((variant,), run.cost, takes, (self.compiler.definitions,))

    def attempt(self, trial: Trial) -> Attempt:
        with warnings.catch_warnings(action="ignore"):
            if (first := self._attempt(trial)).ending not in (Ending.WRONG, Ending.RAISED):
                return first
            # An earlier pass may have changed the circuit that it was given.
            self._built.cache_clear()
            return self._attempt(trial)

    def _build(self, program: StructuredProgram) -> _Built | str:
        try:
            built = self._executed(program)
            if built.values:
                right = self._executed(_with_numbers(program)).meaning
                if oracle.compiled_difference(right, built.meaning, Compiled(None), EXACT):
                    built = built._replace(meaning=right, is_misbound=True)
            # A simulator must not be given a loop that never ends.
            if not oracle.has_phase(built.meaning):
                _from_zeros(built.meaning, Compiled(None), built.meaning)
        except BaseException as error:
            return f"The program cannot be built here: {describe(error)}"
        return built

    def _executed(self, program: StructuredProgram) -> _Built:
        names = dict(self._names)
        exec("\n".join(self.compiler.build(program)), names)
        return self._read(names["circuit"], names["values"])

    def _read(self, circuit: Any, values: dict[str, float]) -> _Built:
        try:
            return _Built(circuit, values, self._names["meaning"](circuit, values))
        except BaseException as error:
            raise NoMeaningError(describe(error)) from None

    def _run(self, call: str, given: _Built) -> Any:
        own_passes.fix_chance()
        return eval(_code(call), self._names, {"circuit": given.circuit, "values": given.values})

    def _attempt(self, trial: Trial) -> Attempt:
        given = self._built(trial.program)
        if isinstance(given, str):
            return Attempt(Ending.ABSTAINED, given)
        if given.is_misbound and trial.route != BOUND:
            return Attempt(Ending.ABSTAINED, "Binding its parameters goes wrong by itself.")
        made, first = Attempt(Ending.UNCHANGED), given.meaning
        for index, stage in enumerate(trial.stages):
            try:
                with time_limit(trial.seconds):
                    result = self._run(stage.call, given)
                after, found = self._checked(given, result, stage.promise)
                if found and stage.route in self._own and _has_moved(given, after, result):
                    raise NoMeaningError("it has moved to other qubits, and does not say which")
            # A panic of Rust code is no `Exception`.
            except BaseException as error:
                stopped = self._stopped_by(error, trial, index)
                return made if made.ending is Ending.WRONG else stopped
            # A later stage is checked even so, or a common fault of an early one would hide it.
            if found:
                culprit = self._culprit(stage, given, found)
                is_indirect = culprit != stage.route or given.meaning is not first
                made = Attempt(Ending.WRONG, found.message, culprit, index, *found[:2], is_indirect)
            elif made.ending is not Ending.WRONG:
                made = Attempt(Ending.UNCHANGED if after.meaning is given.meaning else Ending.RIGHT)
            given = after
        return made

    def _stopped_by(self, error: BaseException, trial: Trial, index: int) -> Attempt:
        route = trial.stages[index].route
        if isinstance(error, OutOfTime):
            return Attempt(
                Ending.TIMED_OUT, f"It gave no result in {trial.seconds:g} s.", route, index
            )
        if isinstance(error, NoMeaningError):
            return Attempt(Ending.ABSTAINED, f"It cannot be checked: {error}")
        # A user's pass has no options to leave out, so it must decline a program on purpose.
        is_slip = route in self._own and not index and isinstance(error, _SLIPS)
        if not is_slip and isinstance(error, (*_UNPREPARED, *self.compiler.refusals)):
            return Attempt(Ending.ABSTAINED, describe(error))
        return Attempt(Ending.RAISED, describe(error), route, index)

    def _checked(
        self, given: _Built, result: Compiled | Simulated, promise: Promise
    ) -> tuple[_Built, Difference | None]:
        """A circuit that is as it was keeps its very meaning, and needs no simulation."""
        if isinstance(result, Simulated):
            found = oracle.simulated_difference(given.meaning, result.result, promise)
            return given._replace(meaning=Meaning([], [], [])), found
        if result.circuit is None:
            raise TypeError("it returned None, and no circuit")
        after = self._read(result.circuit, given.values)
        if not (result.start or result.end) and _shape(after.meaning) == _shape(given.meaning):
            return after._replace(meaning=given.meaning), None
        return after, oracle.compiled_difference(given.meaning, after.meaning, result, promise)

    def _culprit(self, stage: Stage, given: _Built, found: Difference) -> str:
        """The first pass of a pipeline that is wrong in the same way, on what it was handed."""
        for name, before, result in self._run(stage.parts, given) if stage.parts else ():
            try:
                _, own = self._checked(self._read(before, given.values), result, stage.promise)
            except NoMeaningError:
                continue
            if own and (own.symptom != oracle.PHASE or found.symptom == oracle.PHASE):
                return PASS + name
        return stage.route

    def outcomes(self, trial: Trial, attempt: Attempt) -> tuple[dict[str, float], Any]:
        """From zeros: the program's distribution, and that of what is wrong if there is one.

        If the program measures nothing, these are of all its qubits.
        """
        given = self._built(trial.program)
        assert isinstance(given, _Built)
        expected = _from_zeros(given.meaning, Compiled(None), given.meaning)
        if attempt.ending is not Ending.WRONG:
            return expected, None
        result, end = Compiled(given.circuit), {wire: wire for wire in given.meaning.wires}
        for stage in trial.stages[: attempt.stage + 1]:
            result = self._run(stage.call, given._replace(circuit=result.circuit))
            if isinstance(result, Simulated):
                break
            moved = result.end or result.start or {}
            end = {wire: moved.get(now, now) for wire, now in end.items()}
        if not isinstance(result, Simulated):
            after = self._read(result.circuit, given.values).meaning
            return expected, _from_zeros(given.meaning, Compiled(None, end, end), after)
        if isinstance(found := result.result, dict):
            return expected, {bits: n / sum(found.values()) for bits, n in found.items()}
        if any(wire != now for wire, now in end.items()):
            return expected, None
        chances = abs(found) ** 2 if np.ndim(found) == 1 else np.diagonal(found).real
        listed = enumerate(chances.tolist())
        return expected, {f"{i:0{len(end)}b}": chance for i, chance in listed if chance > 1e-12}

    def matrix(self, program: StructuredProgram) -> Any:
        """Of a program that has only gates. Its first qubit is the most significant."""
        given = self._built(program)
        assert isinstance(given, _Built)
        size, wires = 2**program.num_qubits, given.meaning.wires
        columns = np.eye(size, dtype=complex).reshape(*[2] * len(wires), size)
        ((_, final),) = semantics.evolve(given.meaning.actions, [({}, columns)], wires)
        return final.reshape(size, size).tolist()

    def script(self, trial: Trial, attempt: Attempt) -> str:
        """It needs the framework and NumPy alone, and fails for as long as the fault is there."""
        lines = self.compiler.build(trial.program)
        *earlier, last = trial.stages[: attempt.stage + 1]
        if attempt.ending is Ending.WRONG:
            check = _CHECK_OF_SIMULATED if last.route.startswith(METHOD) else _CHECK_OF_COMPILED
            end = [_BEFORE, check.format(call=last.call, promise=last.promise), _VERDICT]
            if last.route in self._own:
                # It may draw from a generator of its own, which nothing here can seed.
                end[1:] = ["for _ in range(10):", *indented(["fix_chance()", *end[1:]])]
            if trial.route == BOUND:
                lines = [*self.compiler.build(_with_numbers(trial.program)), end.pop(0), *lines]
            if self.compiler.hashes_addresses:
                end.append(_IN_NEW_PROCESSES)
        else:
            lines.append(_NO_RESULT.format(timeout=5 * trial.seconds))
            end = [f"print({last.call})"]
        lines += [f"circuit = ({stage.call}).circuit" for stage in earlier]
        modules = [semantics, oracle, own_passes, *self.compiler.steps]
        imports = [*self.compiler.imports, "import faulthandler", "import os", "import sys"]
        code = "\n".join([_SAME_HASHES, "# The program and the route.", *lines, *end, ""])
        return standalone(code, modules, imports)


@cache
def _code(call: str) -> Any:
    return compile(call, "<route>", "eval")


def _has_moved(before: _Built, after: _Built, result: Compiled) -> bool:
    old, new = (
        {wire for action in each.meaning.actions for wire in semantics.places_of(action)[0]}
        for each in (before, after)
    )
    return not result.start and bool(old - new and new - {*before.meaning.wires})


def _with_numbers(program: StructuredProgram) -> StructuredProgram:
    return program._replace(styles=tuple(each for each in program.styles if each != SYMBOLS))


def _from_zeros(before: Meaning, result: Compiled, after: Meaning) -> dict[str, float]:
    zeros = oracle.input_state(len(before.wires), zeros=True)
    wires, state, end = oracle.placed(before, after, result, zeros)
    if oracle.measures(before.actions):
        return semantics.outcomes(after.actions, state, wires, before.bits)
    final = [semantics.Read(wires[axis], ("final", axis)) for axis in end]
    return semantics.outcomes(after.actions + final, state, wires, [each.bit for each in final])


def _shape(meaning: Meaning) -> Any:
    """The same for two circuits that differ only in the order of actions that share nothing."""
    return meaning.wires, meaning.bits, meaning.has_phase, _by_place(meaning.actions)


def _by_place(actions: Sequence[Any]) -> dict[Any, list[Any]]:
    found = defaultdict(list)
    for action in actions:
        key: Any = action
        if isinstance(action, Apply):
            key = np.asarray(action.matrix, complex).tobytes(), *action[1:]
        elif isinstance(action, When):
            key = *action[:2], _by_place(action.body), _by_place(action.otherwise), action.repeats
        wires, bits = semantics.places_of(action)
        for place in {*((0, wire) for wire in wires), *((1, bit) for bit in bits)} or [None]:
            found[place].append((type(action), key))
    return found
