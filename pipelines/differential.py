"""`python -m pipelines.differential`: finds faults in the frameworks, and shrinks them."""

import re
from collections.abc import Sequence
from math import ceil
from typing import Any

from pipelines.command import exit_code, preload_if_local, quiet_unless, run_and_exit
from pipelines.options import CommandParser, settings_from
from quantum_transforms.cases.families import DEFAULT_COUNT, FAMILIES, NATIVE, check_families
from quantum_transforms.errors import UsageError
from quantum_transforms.limits import MAX_ROWS
from quantum_transforms.settings import Settings
from quantum_transforms.workers.pool import available_cores

# Cirq runs a dynamic circuit once for each shot, and a hung framework should not stall the run.
_DEFAULTS = {"shots": 256, "timeout": 120, "operators": "none"}
_MOST_MINUTES = 10_000
# The other routes, and shrinking the last fault, come on top of each search's time.
_SECONDS_OF_A_SEARCH = 20


def parser(prog: str) -> CommandParser:
    flags = CommandParser(
        prog,
        "Finds faults in Qiskit, Cirq and Qrisp, each with a small program that shows it.",
        _DEFAULTS,
    )
    group = flags.add_argument_group("programs")
    flags.add_programs(group)
    add = group.add_argument
    add(
        "--count",
        metavar="N",
        help=f"how many to generate (default: {DEFAULT_COUNT}, without --programs)",
    )
    add("--minutes", metavar="M", help="search the compilers for about so long")
    add(
        "--family",
        metavar="A,B",
        help=f"the kinds to generate: {', '.join(FAMILIES)} (default: all but wide)",
    )
    add = flags.add_argument_group("routes").add_argument
    add(
        "--routes",
        metavar="A,B",
        help="the parts of each framework to test, like 'pass:*,qpy' (default: all)",
    )
    add(
        "--passes",
        metavar="A,B",
        help="also test your own passes, each as FILE.py[:NAME] or MODULE[:NAME]",
    )
    add("--list_routes", action="store_true", help="print the chosen routes, and run nothing")
    add = flags.add_argument_group("findings").add_argument
    add("--baseline", metavar="FILE", help="an earlier findings.json: only new faults fail the run")
    flags.add_shared_flags()
    return flags


def _minutes(options: dict[str, Any]) -> float:
    if (given := options.get("minutes")) is None:
        return 0
    if not re.fullmatch(r"\d*\.?\d+", given) or not 0 < float(given) <= _MOST_MINUTES:
        raise UsageError(
            f"--minutes: got {given!r}, but expected a number above 0 and up to {_MOST_MINUTES:,}."
        )
    return float(given)


def _programs_to_fill(minutes: float, settings: Settings) -> int:
    """As many for each worker, so that none is idle at the end."""
    each = ceil(60 * minutes / (_SECONDS_OF_A_SEARCH * len(settings.branches)))
    return each * (settings.workers or available_cores())


def _to_generate(options: dict[str, Any], settings: Settings) -> tuple[int, list[str]]:
    families = [
        name.strip().lower() for name in options.get("family", "").split(",") if name.strip()
    ]
    try:
        check_families(families)
    except UsageError as error:
        raise UsageError(f"--family: {error}") from None
    if "count" not in options:
        usual = _programs_to_fill(_minutes(options), settings) or DEFAULT_COUNT
        return usual if families or "programs" not in options else 0, families
    if not options["count"].isdecimal() or not 0 < int(options["count"]) <= MAX_ROWS:
        raise UsageError(
            f"--count: got {options['count']!r}, but expected a number from 1 to {MAX_ROWS:,}."
        )
    return int(options["count"]), families


def _seconds_for_each(
    options: dict[str, Any], settings: Settings, count: int, families: list[str]
) -> float:
    """The share of `--minutes` that one program has on one branch."""
    if not (minutes := _minutes(options)):
        return 0
    if not count or NATIVE not in (families or [NATIVE]):
        raise UsageError(f"--minutes: it needs generated programs. Add --family {NATIVE}.")
    workers = settings.workers or available_cores()
    return 60 * minutes * workers / (count * len(settings.branches))


def main(
    arguments: Sequence[str] | None = None, prog: str = "python -m pipelines.differential"
) -> int:
    """Runs the command, and returns its exit code."""

    def command() -> int:
        own = parser(prog)
        options, beam_arguments = own.parse(arguments)
        settings = settings_from(options)
        count, families = _to_generate(options, settings)
        seconds = _seconds_for_each(options, settings, count, families)
        quiet_unless(settings.verbose)
        preload_if_local(settings, beam_arguments)
        # Only now, so that help and most usage errors do not wait for Beam.
        from pipelines.differential_run import run

        return run(settings, options, count, families, seconds, beam_arguments, own.flags)

    return exit_code(command)


if __name__ == "__main__":
    run_and_exit(main)
