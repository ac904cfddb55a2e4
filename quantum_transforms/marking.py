"""The mark that chooses functions and classes for `pytest --mutate`."""

import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, overload


class Mark(NamedTuple):
    module: str
    name: str
    """The qualified name."""
    path: str
    """Empty for something that has no source file."""
    line: int
    """The first of a function, with its decorators; 0 for a class."""
    inputs: tuple[int, ...] | None


marks: set[Mark] = set()


@overload
def mutate[Marked: Callable[..., Any]](function: Marked, /) -> Marked: ...
@overload
def mutate[Marked: Callable[..., Any]](*, inputs: Sequence[int]) -> Callable[[Marked], Marked]: ...
def mutate(function: Any = None, /, *, inputs: Sequence[int] | None = None) -> Any:
    """Chooses a function or a class for `pytest --mutate`, with the helpers that its file has.

    Args:
        function: The one to mark.
        inputs: The qubits that callers may prepare; by default, all. A survivor that acts the same
            while the others start from zero is not blamed on an assertion.

    Returns:
        The function or class itself, or with only `inputs` a decorator.

    Example:
        >>> import cirq
        >>> import quantum_transforms as qt
        >>> @qt.mutate
        ... def flip():
        ...     return cirq.Circuit(cirq.X(cirq.LineQubit(0)))
        >>> print(flip())
        0: ───X───
    """
    if function is None:
        return functools.partial(mutate, inputs=inputs)
    marks.add(_mark_of(function, None if inputs is None else tuple(inputs)))
    return function


def plain_name(qualified_name: str) -> str:
    """As the file's syntax has it."""
    return qualified_name.replace("<locals>.", "")


def _mark_of(marked: Any, inputs: tuple[int, ...] | None) -> Mark:
    if inspect.isclass(marked):
        path = getattr(sys.modules.get(marked.__module__), "__file__", None)
        return Mark(marked.__module__, plain_name(marked.__qualname__), path or "", 0, inputs)
    # A property, a cached property and a partial keep their function under these names.
    function = inspect.unwrap(getattr(marked, "fget", None) or getattr(marked, "func", marked))
    if (code := getattr(function, "__code__", None)) is None:
        return Mark(type(marked).__module__, type(marked).__qualname__, "", 0, inputs)
    name = plain_name(function.__qualname__)
    return Mark(function.__module__, name, code.co_filename, code.co_firstlineno, inputs)
