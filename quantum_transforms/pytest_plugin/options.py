"""The plug-in's options, checked before any test runs."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

from quantum_transforms.errors import UsageError, unknown_name
from quantum_transforms.mutation.source.mutants import SOURCE_OPERATORS
from quantum_transforms.pytest_plugin.changed_lines import Revision
from quantum_transforms.pytest_plugin.sources import find_sources
from quantum_transforms.settings import Settings
from quantum_transforms.validation import percentage

_FLAG_OF_SETTING = {
    "mutants_per_row": "sample",
    "seed": "seed",
    "run_id": "run-id",
    "workers": "workers",
}


class Options(NamedTuple):
    folder: Path
    """Where pytest was started. Paths in records are relative to it."""
    sources: tuple[Path, ...]
    uses_marks: bool
    since: Revision | None
    operators: tuple[str, ...]
    settings: Settings
    threshold: float | None
    output: str

    def label(self, path: str | Path) -> str:
        is_within = Path(path).is_relative_to(self.folder)
        return (Path(path).relative_to(self.folder) if is_within else Path(path)).as_posix()


def read_options(config: pytest.Config) -> Options:
    """Raises `UsageError`."""
    option, folder = config.option, config.invocation_params.dir.resolve()
    if not (option.mutate or option.mutate_source):
        raise UsageError("--mutate-diff only narrows a choice. Add --mutate-source or --mutate.")
    sources = [path for name in option.mutate_source for path in find_sources(name, config)]
    return Options(
        folder=folder,
        sources=tuple(dict.fromkeys(sources)),
        uses_marks=option.mutate,
        since=option.mutate_diff and Revision.named(option.mutate_diff, folder),
        operators=_operators(option.mutate_operators),
        settings=_settings(config),
        threshold=_threshold(option.mutate_fail_under),
        output=option.mutate_output,
    )


def _settings(config: pytest.Config) -> Settings:
    given = {name: config.getoption(f"--mutate-{flag}") for name, flag in _FLAG_OF_SETTING.items()}
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except UsageError as error:
        message = re.sub(
            r"^--(\w+)", lambda name: f"--mutate-{_FLAG_OF_SETTING[name[1]]}", str(error)
        )
        raise UsageError(message) from None


def _operators(text: str | None) -> tuple[str, ...]:
    if text is None:
        return SOURCE_OPERATORS
    names = [name for part in text.split(",") if (name := part.strip().lower())] or [""]
    for name in names if names != ["none"] else ():
        if name not in SOURCE_OPERATORS:
            complaint = unknown_name("operator", name, SOURCE_OPERATORS)
            raise UsageError(f"--mutate-operators: {complaint}")
    return tuple(name for name in SOURCE_OPERATORS if name in names)


def _threshold(text: str | None) -> float | None:
    try:
        return None if text is None else percentage(text)
    except ValueError as error:
        raise UsageError(f"--mutate-fail-under: {error}") from None
