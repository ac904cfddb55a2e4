"""The kinds of value that a matrix column holds, as people and spreadsheets write them."""

import json
import re
from collections.abc import Mapping
from math import isfinite
from numbers import Real
from typing import Annotated, Any

from pydantic import BeforeValidator

SPREADSHEET_HINT = (
    "A spreadsheet reads a bitstring as a number, and turns 0011 into 11: write it as b0011."
)
INPUT_LETTERS = "01+-rl"

_DECORATED = re.compile(r"(?:0?b|'|\|)?([^|>⟩]*)[>⟩]?", re.IGNORECASE)
_SUM_TOLERANCE = 0.02


def _undecorated(value: object) -> str:
    found = _DECORATED.fullmatch(text := str(value).strip())
    return found[1] if found else text


def parse_bitstring(value: object) -> str:
    bits = _undecorated(value)
    if not re.fullmatch("[01]+", bits):
        hint = f" {SPREADSHEET_HINT}" if re.fullmatch(r"[\d.,]+(e\+?\d+)?", bits.lower()) else ""
        raise ValueError(f"got {value!r}, but expected a bitstring of 0 and 1, like 0110.{hint}")
    return bits


def _parse_expected(value: Any) -> str | dict[str, float]:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = json.loads(value)
        except ValueError as error:
            raise ValueError(
                f'got {value!r}, but expected JSON like {{"00": 0.5, "11": 0.5}}: {error}.'
            ) from None
    if not isinstance(value, dict):
        return parse_bitstring(value)
    try:
        chances = {parse_bitstring(bits): float(chance) for bits, chance in value.items()}
    except TypeError:
        raise ValueError(f"got {value!r}, but expected a number for each outcome.") from None
    total = sum(chances.values())
    if not isfinite(total) or abs(total - 1) > _SUM_TOLERANCE or min(chances.values()) < 0:
        raise ValueError(
            f"got probabilities that sum to {total:g}, but expected a sum of 1 and none below 0."
        )
    if len(chances) < len(value) or len(set(map(len, chances))) > 1:
        raise ValueError(
            f"got the outcomes {list(value)}, but expected distinct ones of one length."
        )
    return chances


def _parse_parameters(value: Any) -> dict[str, float]:
    example = '{"theta": 0.5}'
    if isinstance(value, str):
        try:
            value = json.loads(value, object_pairs_hook=unique_keys)
        except ValueError as error:
            raise ValueError(f"got {value!r}, but expected JSON like {example}: {error}.") from None
    if not isinstance(value, Mapping):
        raise ValueError(
            f"got {value!r}, but expected an object from name to number, like {example}."
        )
    for name, number in value.items():
        if not isinstance(number, Real) or (isinstance(number, float) and not isfinite(number)):
            raise ValueError(f"got {number!r} for {str(name)!r}, but expected a finite number.")
    # A whole number stays one, since a float would round a long integer.
    numbers = {str(name): int(n) if n == int(n) else float(n) for name, n in value.items()}
    return dict(sorted(numbers.items()))


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """For the JSON decoder, which would otherwise keep the last of two values in silence."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} is given twice. Keep one")
        found[key] = value
    return found


def _parse_input(value: object) -> str:
    letters = _undecorated(value).lower()
    if not letters or set(letters) - set(INPUT_LETTERS):
        raise ValueError(
            f"got {value!r}, but expected one of {' '.join(INPUT_LETTERS)} for each input qubit. "
            f"{SPREADSHEET_HINT}"
        )
    return letters


def _parse_qubits(value: object) -> tuple[int, ...]:
    parts = (
        value if isinstance(value, list | tuple) else re.split(r"[,;\s]+", str(value).strip("[] "))
    )
    if not parts or not all(re.fullmatch("[0-9]{1,4}", str(part)) for part in parts):
        raise ValueError(f"got {value!r}, but expected qubit numbers, like 0,1,2.")
    qubits = tuple(map(int, parts))
    if len(set(qubits)) < len(qubits):
        raise ValueError(f"got {value!r}, but expected each qubit once.")
    return qubits


def _parse_number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"got {value!r}, but expected a number.")
    if isinstance(value, str) and re.fullmatch(r"0,\d+|\d+,\d{1,2}", value):
        return value.replace(",", ".")
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", value):
        raise ValueError(f"got {value!r}, whose comma could mean two things. Write it without one.")
    return value


def _parse_count(value: object) -> object:
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", value):
        raise ValueError(f"got {value!r}, whose point could mean two things. Write it without one.")
    value = _parse_number(value)
    return (
        float(value)
        if isinstance(value, str) and re.fullmatch(r"[\d.]+[eE]\+?\d", value)
        else value
    )


def label(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


Bitstring = Annotated[str, BeforeValidator(parse_bitstring)]
Expected = Annotated[str | dict[str, float], BeforeValidator(_parse_expected)]
ParameterValues = Annotated[dict[str, int | float], BeforeValidator(_parse_parameters)]
InputLetters = Annotated[str, BeforeValidator(_parse_input)]
Qubits = Annotated[tuple[int, ...], BeforeValidator(_parse_qubits)]
Count = Annotated[int, BeforeValidator(_parse_count)]
Number = Annotated[float, BeforeValidator(_parse_number)]
Label = Annotated[str, BeforeValidator(label)]
