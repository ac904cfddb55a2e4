"""The flags that the commands share. Nothing heavy is imported, so `--help` answers at once."""

import argparse
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from quantum_transforms.errors import UsageError, unknown_name
from quantum_transforms.settings import Destination, Settings

_BEAM_HELP = (
    "Any other flag goes to Beam: --runner (default DirectRunner), --flink_master, --project and "
    "the rest; docs/scale.md has those for a cluster, with --shared_folder and --allow_open_ports. "
    "Exit codes: 0 all is well; 1 the score is too low; 2 bad usage, and nothing ran; 3 a "
    "framework or an unmutated program failed, or the frameworks disagreed; 4 the run did not "
    "finish; 130 it was interrupted."
)


class CommandParser(argparse.ArgumentParser):
    """A flag that is not given stays out of the result, so that a file or a default can fill it."""

    def __init__(self, prog: str, description: str, defaults: dict[str, Any] | None = None) -> None:
        super().__init__(
            prog,
            usage="%(prog)s [options] [Beam's options]",
            description=description,
            epilog=_BEAM_HELP,
            allow_abbrev=False,
            argument_default=argparse.SUPPRESS,
        )

        self.own_defaults = defaults or {}

    def default(self, name: str) -> str:
        value = self.own_defaults.get(name, Settings.model_fields[name].default)
        return f"(default: {','.join(value) if isinstance(value, tuple) else value})"

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See --help.")

    @property
    def flags(self) -> list[str]:
        return list(self._option_string_actions)

    def add_programs(self, group: Any) -> None:
        group.add_argument(
            "--programs", nargs="+", action="extend", metavar="PATH",
            help="OpenQASM 2 or 3 files, folders or globs",
        )  # fmt: skip

    def add_shared_flags(self) -> None:
        add, default = self.add_argument_group("branches").add_argument, self.default
        add(
            "--branches",
            metavar="A,B",
            help="the frameworks to compare; [NAME=]BRANCH@PYTHON runs one in another environment "
            f"{default('branches')}",
        )
        add(
            "--shots",
            metavar="N",
            help=f"for each test, unless its row gives a number {default('shots')}",
        )
        add("--seed", metavar="N", help=f"fixes every choice and sample {default('seed')}")
        add = self.add_argument_group("limits for one case").add_argument
        add(
            "--max_qubits",
            metavar="N",
            help=f"25 to 30 also allows a state vector that large {default('max_qubits')}",
        )
        add("--max_gates", metavar="N", help=f"with definitions inlined {default('max_gates')}")
        add("--timeout", metavar="SECONDS", help=f"on one branch {default('timeout')}")
        add = self.add_argument_group("the run").add_argument
        add("--output", metavar="DIR", help="results go to DIR/ID (default: reports)")
        add("--run_id", metavar="ID", help="the same id resumes a run (default: a new one)")
        add("--reuse", metavar="RUN", help="take unchanged programs' results from this earlier run")
        add("--config", metavar="FILE", help="a TOML file of options; flags win")
        add("--workers", metavar="N", help="worker processes (default: one for each core)")
        add("--verbose", action="store_true", help="show what Beam and the frameworks print")

    def parse(self, arguments: Sequence[str] | None) -> tuple[dict[str, Any], list[str]]:
        """Our options, and the arguments that are left for Beam."""
        namespace, rest = self.parse_known_args(arguments)
        options = vars(namespace)
        from_file, beam_flags = (
            self._read_config(options["config"]) if "config" in options else ({}, [])
        )
        return self.own_defaults | from_file | options, beam_flags + rest

    def _read_config(self, path: str) -> tuple[dict[str, Any], list[str]]:
        try:
            table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            hint = 'Expected a UTF-8 TOML file, with lines like: oracle = "top"'
            raise UsageError(f"--config: {path} cannot be read: {error}. {hint}") from None
        actions = {
            action.dest: action for action in self._actions if action.dest not in ("help", "config")
        }
        options, beam_flags = {}, []
        for given, value in table.items():
            key = given.strip().lower().replace("-", "_").replace(" ", "_")
            if key == "beam" and isinstance(value, dict):
                beam_flags += [flag for item in value.items() for flag in _as_flags(*item)]
            elif key == "runner":
                beam_flags += _as_flags(key, value)
            elif key not in actions or key in options:
                problem = (
                    f"{given!r} is given twice."
                    if key in options
                    else unknown_name("key", given, actions)
                )
                raise UsageError(f"{path}: {problem} Beam's options go under [beam].")
            else:
                options[key] = _option_value(path, actions[key], value)
        return options, beam_flags


def _as_flags(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [f"--{name}"] if value else []
    return [f"--{name}={each}" for each in (value if isinstance(value, list) else [value])]


def _option_value(path: str, action: argparse.Action, value: Any) -> Any:
    """The value as the flag would have given it. Paths are relative to the file."""
    is_switch = action.nargs == 0
    if isinstance(value, dict) or isinstance(value, bool) != is_switch:
        wanted = "true or false" if is_switch else f"what {action.option_strings[0]} takes"
        raise UsageError(f"{path}: {action.dest} is {value!r}, but expected {wanted}.")
    if is_switch:
        return value
    values = [
        str(int(v) if isinstance(v, float) and v.is_integer() else v)
        for v in (value if isinstance(value, list) else [value])
    ]
    if action.metavar in ("FILE", "PATH", "DIR"):
        values = [each if "://" in each else str(Path(path).parent / each) for each in values]
    elif action.dest == "passes":
        listed = [each.strip() for text in values for each in text.split(",")]
        values = [str(Path(path).parent / each) if ".py" in each else each for each in listed]
    return values if isinstance(action, argparse._AppendAction) else ",".join(values)


def settings_from(options: dict[str, Any]) -> Settings:
    return Settings(**{name: options[name] for name in Settings.model_fields if name in options})


def destination_of(options: dict[str, Any]) -> Destination:
    return Destination(**{name: options[name] for name in Destination._fields if name in options})
