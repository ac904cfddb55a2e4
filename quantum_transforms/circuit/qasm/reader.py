"""Reads OpenQASM 2 and 3, with an interpreter of our own. No framework takes part."""

import gc
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from quantum_transforms.circuit.program import Location, Parameters, Program
from quantum_transforms.circuit.qasm.declarations import is_version_3
from quantum_transforms.circuit.qasm.interpreter import Interpreter
from quantum_transforms.circuit.qasm.results import OverwrittenError
from quantum_transforms.circuit.qasm.syntax import LineError, parse
from quantum_transforms.circuit.source import Source, without_comments
from quantum_transforms.errors import ProgramError, describe
from quantum_transforms.limits import Limits

# A level of nesting takes a few dozen Python frames, and each bit of a condition a few.
_RECURSION_LIMIT = 10_000


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """A syntax tree is many small objects and no garbage. Searching it doubles the reading time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_cycle_collection()
def read_program(source: Source, limits: Limits, parameters: Parameters | None = None) -> Program:
    """Raises a `ProgramError` that names the file and, where one is to blame, the line."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    texts: dict[str | None, str] = dict([(None, source.text), *source.includes])
    code = "\n".join(map(without_comments, texts.values()))
    try:
        _check_text(source, code, limits)
    except ProgramError as error:
        raise _located(source, None, error) from None
    version = 3 if is_version_3(code) else 2
    files = {}
    for include, text in texts.items():
        try:
            files[include] = parse(text, version)
        except LineError as error:
            raise _located(source, Location(include, error.line), error) from None
        except (RecursionError, ValueError) as error:
            raise _located(source, None, error) from None
    try:
        return _interpret(source, files, version, parameters or {}, limits, reuses_slots=True)
    except OverwrittenError:
        return _interpret(source, files, version, parameters or {}, limits, reuses_slots=False)


def _check_text(source: Source, code: str, limits: Limits) -> None:
    if source.problem:
        raise ProgramError(source.problem)
    if not code.strip():
        raise ProgramError("it is empty. Expected an OpenQASM 2 or 3 program.")
    # Not every statement is a gate, so this only stops files far past the limit, unparsed.
    statements = code.count(";")
    if statements > 2 * limits.max_gates + 10_000:
        limits.check_gates(statements // 2)


def _interpret(
    source: Source,
    files: Mapping[str | None, Sequence[Any]],
    version: int,
    parameters: Parameters,
    limits: Limits,
    reuses_slots: bool,
) -> Program:
    interpreter = Interpreter(files, version, parameters, limits, reuses_slots)
    try:
        return interpreter.run()
    except (ArithmeticError, RecursionError, ValueError) as error:
        location = interpreter.location
        if location and isinstance(error, LineError):
            location = location._replace(line=error.line)
        raise _located(source, location, error) from None


def _located(source: Source, location: Location | None, error: Exception) -> ProgramError:
    is_ours = isinstance(error, ProgramError)
    problem = str(error) if is_ours else f"it cannot be evaluated: {describe(error)}"
    if location is None:
        return ProgramError(f"{source.path}: {problem}")
    included = f" (in its include {location.include})" if location.include else ""
    return ProgramError(f"{source.path}{included}, line {location.line}: {problem}")
