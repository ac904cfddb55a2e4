"""Turns pydantic's errors into the sentences that users see."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from pydantic import BeforeValidator, ValidationError

from quantum_transforms.errors import unknown_name


def one_of(kind: str, choices: Iterable[str]) -> BeforeValidator:
    """Accepts a name in any letter case, and suggests the nearest for any other."""
    known = tuple(choices)

    def check(value: object) -> str:
        name = str(value).strip().lower()
        if name not in known:
            raise ValueError(unknown_name(kind, str(value), known))
        return name

    return BeforeValidator(check)


def percentage(given: str) -> float:
    """A threshold. NaN is none, since no score would be under it."""
    with suppress(ValueError):
        if 0 <= (percent := float(given.removesuffix("%"))) <= 100:
            return percent
    raise ValueError(f"got {given!r}, but expected a percentage from 0 to 100, like 80.")


def explain(error: ValidationError, place: Callable[[str], str]) -> str:
    """The first problem. `place` words where a field is, as in "--shots" or "column 'x'"."""
    problem = error.errors()[0]
    where = f"{place(str(problem['loc'][0]))}: " if problem["loc"] else ""
    if problem["type"] == "value_error":
        return f"{where}{problem['ctx']['error']}"
    expected = problem["msg"].replace("Input should be", "expected").partition(", unable")[0]
    return f"{where}got {problem['input']!r}, but {expected[0].lower()}{expected[1:]}."
