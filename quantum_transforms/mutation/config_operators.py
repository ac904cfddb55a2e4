"""The config operators: each corrupts one column of a row."""

from collections.abc import Callable
from typing import Any, NamedTuple

from quantum_transforms.cases.row import FIELD_OF, Row
from quantum_transforms.cases.values import label

SHRUNK_SHOTS = 8
_INJECTED_RATES = {"sim.error_1q": 0.001, "sim.error_2q": 0.01}


class ConfigOperator(NamedTuple):
    """`corrupt` gives the column's new values, each with a word that tells it from the others."""

    column: str
    corrupt: Callable[[Any], dict[str, Any]]
    also_sets: dict[str, Any] = {}  # noqa: RUF012
    needs_column: bool = True


def _flip_each_bit(bits: str) -> dict[str, str]:
    return {f"_{i}": f"{bits[:i]}{1 - int(bit)}{bits[i + 1 :]}" for i, bit in enumerate(bits)}


def _shift_length(bits: str) -> dict[str, str]:
    return {"_longer": bits + "0"} | ({"_shorter": bits[:-1]} if len(bits) > 1 else {})


CONFIG_OPERATORS = {
    "marked_state.bitflip": ConfigOperator("grover.marked_state", _flip_each_bit),
    "marked_state.lenshift": ConfigOperator("grover.marked_state", _shift_length),
    "iterations.offbyone": ConfigOperator("grover.num_iterations", lambda count: {"": count + 1}),
    "iterations.zero": ConfigOperator("grover.num_iterations", lambda _: {"": 0}),
    "shots.shrink": ConfigOperator("grover.shots", lambda _: {"": SHRUNK_SHOTS}),
    "noise.inject": ConfigOperator(
        "sim.noise_model", lambda _: {"": "depolarizing"}, _INJECTED_RATES, needs_column=False
    ),
    "barriers.toggle": ConfigOperator("grover.insert_barriers", lambda on: {"": not on}),
    "format.swap": ConfigOperator(
        "circuit.output_format", lambda old: {"": "qasm3" if old == "qasm2" else "qasm2"}
    ),
}


class ConfigMutant(NamedTuple):
    """`name` is unique among the mutants of one row."""

    name: str
    operator: str
    column: str
    original: str | None
    mutated: str
    row: Row


def config_mutants(row: Row, name: str) -> list[ConfigMutant]:
    """None where the row lacks the operator's column, or has the corrupted value already."""
    operator = CONFIG_OPERATORS[name]
    old = getattr(row, FIELD_OF[operator.column])
    if old is None and operator.needs_column:
        return []
    mutants = []
    for suffix, new in operator.corrupt(old).items():
        changed = row.changed({operator.column: new, **operator.also_sets})
        if new != old or changed.noise != row.noise:
            original = None if old is None else label(old)
            stem = name.replace(".", "_") + suffix
            mutants.append(ConfigMutant(stem, name, operator.column, original, label(new), changed))
    return mutants
