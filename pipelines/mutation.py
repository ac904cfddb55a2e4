"""`python -m pipelines.mutation`: plants faults in quantum programs, and counts the survivors."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from pipelines.command import exit_code, preload_if_local, quiet_unless, run_and_exit
from pipelines.options import CommandParser, settings_from
from quantum_transforms.engines.table import ENGINE_CHOICES
from quantum_transforms.errors import UsageError, unknown_name
from quantum_transforms.mutation.config_operators import CONFIG_OPERATORS
from quantum_transforms.mutation.gate_operators import GATE_OPERATORS
from quantum_transforms.validation import percentage
from quantum_transforms.verdicts.oracles.table import ORACLES


def parser(prog: str) -> CommandParser:
    flags = CommandParser(prog, "Plants faults in quantum programs, and counts those that survive.")
    group = flags.add_argument_group("cases (with none of these, a demo runs)")
    group.add_argument(
        "--matrix", metavar="FILE", help="a table of tests, as CSV, JSON or JSON Lines"
    )
    flags.add_programs(group)
    group.add_argument(
        "--mutants", metavar="DIR", help="score another tool's mutants, in QMutBench's layout"
    )
    add = flags.add_argument_group("mutants").add_argument
    known = ", ".join([*GATE_OPERATORS, *CONFIG_OPERATORS])
    add(
        "--operators",
        metavar="A,B",
        help=f"the kinds of fault: {known}; or none {flags.default('operators')}",
    )
    add(
        "--mutants_per_row",
        metavar="N|all",
        help="score only a sample of each case's (default: all)",
    )
    add(
        "--mutated_branch",
        metavar="NAME",
        help="the framework whose circuit gets the faults (default: the first branch)",
    )
    add(
        "--engine",
        metavar="|".join(ENGINE_CHOICES),
        help="what simulates the mutants: auto is the quickest of our simulators, and native is "
        "that framework's own (default: auto)",
    )
    add(
        "--override",
        action="append",
        metavar="BRANCH:COLUMN=VALUE",
        help="give one framework another value, to see that the disagreement is caught",
    )
    add("--list", action="store_true", help="print the mutants, and run nothing")
    add = flags.add_argument_group("verdicts").add_argument
    add(
        "--oracle",
        metavar="NAME",
        help=f"the rule that kills a mutant: {', '.join(ORACLES)} {flags.default('oracle')}",
    )
    add(
        "--alpha",
        metavar="P",
        help=f"the highest chance of a kill by luck {flags.default('alpha')}",
    )
    add("--fail_under", metavar="PERCENT", help="exit 1 if the adjusted score is lower")
    add(
        "--stop_at_first_kill",
        action="store_true",
        help="skip a mutant's other rows once one kills it: the same score, in less detail",
    )
    add = flags.add_argument_group("export").add_argument
    add("--export_mutants", metavar="DIR", help="write every gate mutant as OpenQASM 2")
    add("--export_layout", metavar="flat|qmutbench", help="(default: flat, as CASE_ID.qasm)")
    add("--export_status", metavar="A,B", help="only these, such as survived")
    add("--export_operators", metavar="A,B", help="only these")
    add("--export_distance", metavar="LOW:HIGH", help="only within these distances, such as 0.1:1")
    flags.add_shared_flags()
    return flags


def _distances(given: str) -> tuple[float, float]:
    low, _, high = given.partition(":")
    with suppress(ValueError):
        if 0 <= float(low or 0) <= float(high or 1) <= 1:
            return float(low or 0), float(high or 1)
    raise ValueError(f"got {given!r}, but expected LOW:HIGH within 0 and 1, like 0.1:1.")


def _names(kind: str, known: Sequence[str], given: str) -> list[str]:
    chosen = [name.strip().lower() for name in given.split(",")]
    if unknown := [name for name in chosen if name not in known]:
        raise ValueError(unknown_name(kind, unknown[0], known))
    return chosen


_PARSERS: dict[str, Callable[[str], Any]] = {
    "fail_under": percentage,
    "export_layout": lambda given: _names("layout", ("flat", "qmutbench"), given)[0],
    "export_status": partial(
        _names, "status", ("killed", "survived", "equivalent", "excluded", "error")
    ),
    "export_operators": partial(_names, "operator", list(GATE_OPERATORS)),
    "export_distance": _distances,
}


def _own_options(options: dict[str, Any]) -> dict[str, Any]:
    """The values of the options that are this command's alone."""
    parsed = {}
    for name in _PARSERS.keys() & options.keys():
        if name.startswith("export_") and "export_mutants" not in options:
            raise UsageError(f"--{name} has no effect without --export_mutants DIR.")
        if options.get("list") and name in ("export_status", "export_distance"):
            raise UsageError(
                f"--{name} needs results, and --list runs nothing. Remove one of them."
            )
        try:
            parsed[name] = _PARSERS[name](options[name])
        except ValueError as error:
            raise UsageError(f"--{name}: {error}") from None
    if {"mutants", "export_mutants"} <= options.keys():
        raise UsageError(
            "--export_mutants: those of --mutants are files already. Remove one of the two."
        )
    return parsed


def main(arguments: Sequence[str] | None = None, prog: str = "python -m pipelines.mutation") -> int:
    """Runs the command, and returns its exit code."""

    def command() -> int:
        own = parser(prog)
        options, beam_arguments = own.parse(arguments)
        settings = settings_from(options)
        options |= _own_options(options)
        quiet_unless(settings.verbose)
        if not options.get("list"):
            preload_if_local(settings, beam_arguments)
        # Only now, so that help and most usage errors do not wait for Beam.
        from pipelines.mutation_run import run

        return run(settings, options, beam_arguments, own.flags)

    return exit_code(command)


if __name__ == "__main__":
    run_and_exit(main)
