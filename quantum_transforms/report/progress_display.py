"""Progress on standard error: a bar on a terminal, and a plain line now and then elsewhere."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    Task,
    TextColumn,
    TimeRemainingColumn,
)
from rich.text import Text

from quantum_transforms import progress

_SECONDS_BETWEEN_LINES = 10


class _RateColumn(ProgressColumn):
    def render(self, task: Task) -> Text:
        return Text(f"{task.speed:,.{0 if task.speed >= 10 else 1}f}/s" if task.speed else "")


@contextmanager
def show_progress(
    cases: int, branches: int, work: str, console: Console
) -> Iterator[Callable[[], None]]:
    """Gives the function to call a few times a second."""
    progress.counts.clear()
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn())
    rest = (_RateColumn(), TimeRemainingColumn(), TextColumn("left"))
    bar = Progress(
        *columns, *rest, console=console, transient=True, disable=not console.is_terminal
    )
    tasks = [
        bar.add_task("cases", total=cases),
        bar.add_task(work, visible=False),
    ]
    last_line = time.monotonic()

    def tick() -> None:
        nonlocal last_line
        done, due = progress.counts[progress.WORK_DONE], progress.counts[progress.WORK_DUE]
        judged = min(cases, progress.counts[progress.ANSWERS] // branches)
        bar.update(tasks[0], completed=judged)
        bar.update(tasks[1], completed=done, total=due, visible=due > 0)
        if not console.is_terminal and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            more = f", {done:,} of {due:,} {work}" if due else ""
            console.print(f"Done: {judged:,} of {cases:,} cases{more}.", highlight=False)

    with bar:
        yield tick
