"""What the scoring will cost, said before it starts."""

import threading
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

from rich.console import Console

from quantum_transforms import progress
from quantum_transforms.engines.cost import Cost
from quantum_transforms.kernels.cache import cache_folder

_LONG, _SHORT, _WORTH_SAYING = 600, 60, 3
_UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1))


def describe_scoring(cases: Sequence[tuple[int, Cost]], workers: int, is_sample: bool) -> str:
    """`cases` has the number of gate mutants of each, with their cost."""

    def seconds(most_of_a_case: int | None = None) -> float:
        total = 0.0
        for count, cost in cases:
            scored = min(count, most_of_a_case or count)
            # Mutants of one site share work, which a sample loses.
            shares = cost.sharing if is_sample else min(cost.sharing, count / scored)
            total += cost.seconds_to_start + scored * shares * cost.seconds_per_mutant
        return total / workers

    mutants, whole = sum(count for count, _ in cases), seconds()
    on = f"{workers} worker{'s' * (workers > 1)}"
    text = (
        f"Scoring {mutants:,} gate mutant{'s' * (mutants > 1)} will take {_roughly(whole)} on {on}."
    )
    before = [cost.seconds_before for _, cost in cases]
    if (waiting := max(sum(before) / workers, 0.7 * max(before))) > _WORTH_SAYING:
        text += f" Before that, running the programs on the frameworks takes {_roughly(waiting)}."
    if whole <= _LONG:
        return text
    sizes = range(1, max(count for count, _ in cases))
    size = max(1, bisect_right(sizes, False, key=lambda each: seconds(each) > _SHORT))
    size = int(str(size)[:2].ljust(len(str(size)), "0"))
    sample = f"Scoring a sample, with --mutants_per_row {size},"
    return f"{text} {sample} would take {_roughly(seconds(size))}."


def _roughly(seconds: float) -> str:
    if _SHORT * 0.75 <= seconds < _SHORT * 1.5:
        return "about a minute"
    for name, length in _UNITS:
        if seconds >= 1.5 * length:
            return f"about {float(f'{round(seconds / length):.2g}'):,.0f} {name}"
    return "about a second"


@contextmanager
def show_estimate(cases: int, workers: int, is_sample: bool, console: Console) -> Iterator[None]:
    """Prints it as soon as the last of the cases has been read."""
    if not any(cache_folder().glob("engine-*")):
        console.print("The first run compiles the simulators, which takes a minute or two.")
    read: list[list[tuple[int, Cost]]] = []
    lock = threading.Lock()

    def note(costs: list[tuple[int, Cost]]) -> None:
        with lock:
            read.append(costs)
            if len(read) == cases and (every := list(chain.from_iterable(read))):
                text = describe_scoring(every, workers, is_sample)
                console.print(text, highlight=False, soft_wrap=True)

    progress.listeners.append(note)
    try:
        yield
    finally:
        progress.listeners.remove(note)
