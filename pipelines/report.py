"""`python -m pipelines.report RUN`: builds a finished run's reports again, from its records."""

import argparse
from collections.abc import Sequence

from pipelines.command import OK, exit_code, quiet_unless, run_and_exit
from quantum_transforms.report.files import write_reports
from quantum_transforms.result import RunResult


def main(arguments: Sequence[str] | None = None, prog: str = "python -m pipelines.report") -> int:
    """Runs the command, and returns its exit code."""
    parser = argparse.ArgumentParser(
        prog,
        description="Writes the reports of a finished run into its folder, and the CSV and JSON "
        "with every mutant, which a large run leaves to this command.",
    )
    parser.add_argument("run", metavar="RUN", help="the run's folder, such as reports/ID")
    path = parser.parse_args(arguments).run

    def command() -> int:
        quiet_unless(verbose=False)
        run = RunResult(path)
        for name in write_reports(run.folder, run.summary, complete=True):
            print(run.folder.file(name))
        return OK

    return exit_code(command)


if __name__ == "__main__":
    run_and_exit(main)
