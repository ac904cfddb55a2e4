"""What the frameworks share in writing a structured program as Python."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import pi
from random import Random
from string import Formatter
from typing import Any, NamedTuple

from quantum_transforms.circuit.structured import FORMULAS, SYMBOLS, Call, StructuredProgram

_MOST_QUBITS_OF_A_GATE = 5


class CannotBuildError(Exception):
    """The framework has no way to say this."""


class Angle(NamedTuple):
    """In a template, `{}` gives it in radians, and `{:turns}` in half turns."""

    value: float
    symbol: str | None = None
    """Python for its size, from a parameter."""

    def __format__(self, unit: str) -> str:
        if self.symbol:
            return f"({'-' * (self.value < 0)}{self.symbol}{' / pi' * bool(unit)})"
        turns = Fraction(self.value / pi).limit_denominator(8)
        if float(turns) * pi != self.value or not turns:
            return repr(self.value / pi if unit else self.value)
        return repr(float(turns)) if unit else f"({float(turns)!r} * pi)"


class Angles:
    """A program's angles. In the style `SYMBOLS`, those of one size share a parameter."""

    def __init__(self, program: StructuredProgram) -> None:
        sizes = [abs(angle) for call in program.calls for angle in call.angles]
        distinct = dict.fromkeys(sizes if SYMBOLS in program.styles else ())
        if distinct and any(call.power % 1 for call in program.calls):
            raise CannotBuildError("The root of a gate with parameters has no definite branch.")
        self.symbols: dict[float, str] = {}
        self.values: dict[str, float] = {}
        for index, size in enumerate(distinct):
            name = f"t{index}"
            self.symbols[size], self.values[name] = name, size
            if FORMULAS in program.styles:
                self.symbols[size], self.values[name] = _formula(name, size)

    def declarations(self, constructor: str) -> list[str]:
        made = [f"{name} = {constructor}({name!r})" for name in self.values]
        return [*made, f"values = {self.values}"]

    def filled(self, template: str, angles: Iterable[float]) -> str:
        return template.format(*(Angle(each, self.symbols.get(abs(each))) for each in angles))


def _formula(name: str, size: float) -> tuple[str, float]:
    """A sum of two linear terms, and the parameter's value at which that has this size."""
    random = Random(size)
    slopes, shifts = random.choices((1, 1, 2, -0.25), k=2), random.choices((0, 0.5, -0.5), k=2)
    terms = (f"({slope} * {name} + {shift})" for slope, shift in zip(slopes, shifts, strict=True))
    return f"({' + '.join(terms)})", (size - sum(shifts)) / sum(slopes)


def indented(lines: Iterable[str]) -> list[str]:
    return [textwrap.indent(line, "    ") for line in lines] or ["    pass"]


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Those that have a name of their own."""
    listed = inspect.signature(function).parameters.values()
    return [each for each in listed if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def required(parameters: Iterable[inspect.Parameter]) -> list[str]:
    return [each.name for each in parameters if each.default is each.empty]


def keywords(arguments: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in arguments.items())


def fillings(names: Sequence[str], choices: Mapping[str, Sequence[str]]) -> list[dict[str, str]]:
    """Each way to give the named arguments. There is none if one of them has no choices."""
    listed = product(*(choices.get(name, ()) for name in names))
    return [dict(zip(names, values, strict=True)) for values in listed]


def option_sets(
    parameters: Sequence[inspect.Parameter], choices: Mapping[str, Sequence[str]]
) -> list[dict[str, str]]:
    """The arguments to try a pass with: those that it needs, and then with each other one too.

    An option that is true or false by default is tried the other way, unless it has `choices`.
    """
    needed = required(parameters)
    others = [
        {each.name: value}
        for each in parameters
        if each.name not in needed
        for value in choices.get(
            each.name, [str(not each.default)] if isinstance(each.default, bool) else []
        )
    ]
    return [base | other for base in fillings(needed, choices) for other in [{}, *others]]


def own_gates(
    templates: Iterable[tuple[str, str]], size_of: Callable[[str], int]
) -> Iterator[Call]:
    """The gates among named templates that the installed version can build, and that are small.

    A template has `{}` or `{:turns}` for each angle. `size_of` builds a gate from its Python.
    """
    for name, template in templates:
        count = sum(field is not None for _, field, _, _ in Formatter().parse(template))
        try:
            size = size_of(template.format(*[Angle(0.5)] * count))
        except Exception:
            continue
        if size <= _MOST_QUBITS_OF_A_GATE:
            yield Call(name, tuple(range(size)), (0.0,) * count, template=template)
