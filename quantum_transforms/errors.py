"""The errors that users meet, and the wording that they share."""

import difflib
import re
from collections.abc import Iterable, Sequence


class UsageError(ValueError):
    """Bad options, a bad matrix or a path that matches nothing. Nothing has run.

    Example:
        >>> import quantum_transforms as qt
        >>> try:
        ...     qt.Settings(shots=0)
        ... except qt.UsageError as error:
        ...     print(error)
        --shots: got 0, but expected greater than or equal to 1.
    """


class OpenPortsError(UsageError):
    """The run would open ports to other machines, and needs no network."""


class ProgramError(ValueError):
    """One program is invalid, empty or past a limit. It costs that case alone."""


class RunFailedError(RuntimeError):
    """The pipeline did not finish."""


class FrameworkError(Exception):
    """A framework raised in another process. The message is what `describe` said of it there."""


def nearest_name(name: str, known: Iterable[str], likeness: float = 0.5) -> str | None:
    choices = list(known)
    near = [choice for choice in choices if choice.endswith(f".{name.lower()}")]
    near += difflib.get_close_matches(name.lower(), choices, n=1, cutoff=likeness)
    return next(iter(near), None)


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """Words a complaint about `name`, with the nearest of the `known` ones."""
    choices = list(known)
    hint = f" Did you mean {near!r}?" if (near := nearest_name(name, choices)) else ""
    return f"unknown {kind} {name!r:.80}.{hint} Expected one of: {', '.join(choices)}."


def describe(error: BaseException) -> str:
    """One bounded line that names an exception from someone else's code."""
    if isinstance(error, FrameworkError):
        return str(error)
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:500].removesuffix(": ")


def without_addresses(text: str) -> str:
    """An object's `repr` may show where it is in memory, which differs from run to run."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def listing(words: Sequence[str], most: int = 4) -> str:
    """As in "a, b and c", or "a, b, c, d and 9 more"."""
    shown = [*words[:most], f"{len(words) - most} more"] if len(words) > most else list(words)
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def require(condition: bool, complaint: str) -> None:
    """Like `assert`, which Python drops when it optimises."""
    if not condition:
        raise AssertionError(complaint)
