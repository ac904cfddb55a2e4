"""`python -m pipelines.mutation`: plants faults in quantum programs, and counts the survivors."""

from collections.abc import Sequence
from typing import Any

from pipelines.command import exit_code, preload_if_local, quiet_unless, run_and_exit
from pipelines.options import CommandParser, settings_from
from quantum_transforms.errors import UsageError
from quantum_transforms.mutation.config_operators import CONFIG_OPERATORS
from quantum_transforms.mutation.gate_operators import GATE_OPERATORS
from quantum_transforms.verdicts.oracles import ORACLES


def parser(prog: str = "python -m pipelines.mutation") -> CommandParser:
    flags = CommandParser(prog, "Plants faults in quantum programs, and counts those that survive.")
    group = flags.add_argument_group("cases (with none of these, a demo runs)")
    group.add_argument("--matrix", metavar="FILE", help="rows as JSON, JSON Lines or CSV")
    flags.add_programs(group)
    add = flags.add_argument_group("mutants").add_argument
    known = ", ".join([*GATE_OPERATORS, *CONFIG_OPERATORS])
    add("--operators", metavar="A,B", help=f"of {known}; or none {flags.default('operators')}")
    add("--mutants_per_row", metavar="N|all", help="a seeded sample (default: all)")
    add(
        "--mutated_branch", metavar="NAME", help="runs the gate mutants (default: the first branch)"
    )
    add(
        "--engine",
        metavar="auto|native",
        help="native: every mutant on that branch's own simulator",
    )
    add(
        "--override",
        action="append",
        metavar="BRANCH:COLUMN=VALUE",
        help="break one branch on purpose",
    )
    add("--list", action="store_true", help="print the mutants, and run nothing")
    add("--export_mutants", metavar="DIR", help="write every gate mutant as OpenQASM 2")
    add = flags.add_argument_group("verdicts").add_argument
    add("--oracle", metavar="NAME", help=f"one of {', '.join(ORACLES)} {flags.default('oracle')}")
    add("--alpha", metavar="P", help=f"of the statistical test {flags.default('alpha')}")
    add("--fail_under", metavar="PERCENT", help="exit 1 if the adjusted score is lower")
    flags.add_shared_flags()
    return flags


def _threshold(options: dict[str, Any]) -> float | None:
    if (given := options.get("fail_under")) is None:
        return None
    try:
        if 0 <= (percent := float(given.removesuffix("%"))) <= 100:
            return percent
    except ValueError:
        pass
    raise UsageError(
        f"--fail_under: got {given!r}, but expected a percentage from 0 to 100, like 80."
    )


def main(arguments: Sequence[str] | None = None, flags: CommandParser | None = None) -> int:
    """Runs the command, and returns its exit code."""

    def command() -> int:
        own = flags or parser()
        options, beam_arguments = own.parse(arguments)
        settings, threshold = settings_from(options), _threshold(options)
        quiet_unless(settings.verbose)
        if not options.get("list"):
            preload_if_local(settings, beam_arguments)
        # Only now, so that help and most usage errors do not wait for Beam.
        from pipelines.mutation_run import run

        return run(settings, options, threshold, beam_arguments, own.flags)

    return exit_code(command)


if __name__ == "__main__":
    run_and_exit(main)
