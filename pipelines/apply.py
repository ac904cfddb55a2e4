"""`python -m pipelines.apply RUN MUTANT`: writes one mutant of Python source into its file."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from pipelines.command import OK, exit_code, quiet_unless, run_and_exit
from quantum_transforms.errors import UsageError, nearest_name
from quantum_transforms.mutation.source.files import is_installed, replace_line
from quantum_transforms.records.record import SOURCE, Record
from quantum_transforms.report.wording import diff_lines, printable
from quantum_transforms.result import RunResult
from quantum_transforms.store.run_folder import MUTANT_FILES


def main(arguments: Sequence[str] | None = None, prog: str = "python -m pipelines.apply") -> int:
    """Runs the command, and returns its exit code."""
    parser = argparse.ArgumentParser(
        prog,
        description="Writes a mutant of a pytest run into your source file, so that you can write "
        "a test that fails on it. Run it in the folder that pytest ran in, or in a copy of that.",
    )
    parser.add_argument("run", metavar="RUN", help="the run's folder, such as reports/ID")
    parser.add_argument("mutant", metavar="MUTANT", help="such as circuits.py:12:gate.remove-1")
    parser.add_argument("--revert", action="store_true", help="put the original line back")
    parser.add_argument("--file", type=Path, help="change this copy of the file instead")
    options = parser.parse_args(arguments)

    def command() -> int:
        quiet_unless(verbose=False)
        mut = _find_mutant(options.run, options.mutant).mut
        path, old, new = Path(mut.file or ""), mut.original_value or "", mut.mutated_value or ""
        if options.revert:
            old, new = new, old
        is_outside = not path.resolve().is_relative_to(Path.cwd().resolve())
        if options.file is None and (is_outside or is_installed(path)):
            raise UsageError(
                f"{path} is an installed package's, or is outside this folder. To change it or a "
                "copy of it, name that with --file."
            )
        if not (path := options.file or path).is_file():
            raise UsageError(f"{path} is not here. Run this where pytest ran, or give --file.")
        replace_line(path, mut.line or 1, old, new)
        print(f"{path}:{mut.line}", *map(printable, diff_lines(old, new)), sep="\n")
        return OK

    return exit_code(command)


def _find_mutant(run: str, name: str) -> Record:
    records = RunResult(run).folder.verdicts(MUTANT_FILES)
    by_id = {each.test.case_id: each for each in records if each.mut.target_attr == SOURCE}
    if not by_id:
        raise UsageError(f"{run} has no mutants of Python source. Expected a run of pytest.")
    if name not in by_id:
        hint = f" Did you mean {near}?" if (near := nearest_name(name, by_id)) else ""
        raise UsageError(f"{run} has no mutant {name!r}.{hint} Its verdicts.csv lists them all.")
    return by_id[name]


if __name__ == "__main__":
    run_and_exit(main)
