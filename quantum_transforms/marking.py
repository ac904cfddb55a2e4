"""The mark for functions whose circuits `pytest --mutate` mutates."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar, overload

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Mark(NamedTuple):
    name: str
    inputs: tuple[int, ...] | None


marks: list[Mark] = []
interceptors: list[Callable[[Mark, Any], Any]] = []
"""Empty unless `pytest --mutate` is running. One gets each circuit, and gives what to return."""


@overload
def mutate(function: _Function, /) -> _Function: ...
@overload
def mutate(*, inputs: Sequence[int]) -> Callable[[_Function], _Function]: ...
def mutate(function: Any = None, /, *, inputs: Sequence[int] | None = None) -> Any:
    """Marks a function that returns a Qiskit or Cirq circuit. Without `--mutate` it does nothing.

    Args:
        function: The one to mark.
        inputs: The qubits that callers may prepare. By default a circuit that measures has none,
            and one that does not has all.

    Returns:
        A function that does the same, or with only `inputs` a decorator.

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
    mark = Mark(
        f"{function.__module__}.{function.__qualname__}", None if inputs is None else tuple(inputs)
    )
    marks.append(mark)

    @functools.wraps(function)
    def marked(*arguments: Any, **keywords: Any) -> Any:
        circuit = function(*arguments, **keywords)
        return interceptors[-1](mark, circuit) if interceptors else circuit

    return marked
