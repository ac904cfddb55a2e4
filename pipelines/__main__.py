"""`quantum-transforms COMMAND`: the same commands as `python -m pipelines.COMMAND`."""

import argparse
import sys
from importlib import import_module

from quantum_transforms import __version__

_COMMANDS = {
    "mutation": "plant faults in programs, and count those that survive",
    "differential": "find faults in the frameworks, and shrink them",
    "report": "build a finished run's reports again",
    "apply": "write one mutant of a pytest run into its source file",
}


def run() -> None:
    parser = argparse.ArgumentParser(
        "quantum-transforms", epilog="Each command has its own --help."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in _COMMANDS.items():
        commands.add_parser(name, help=purpose)
    name = parser.parse_args(sys.argv[1:2]).command
    command = import_module(f"pipelines.{name}")
    command.run_and_exit(lambda: command.main(sys.argv[2:], f"{parser.prog} {name}"))


if __name__ == "__main__":
    run()
