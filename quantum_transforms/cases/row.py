"""One row of the test matrix. A column that the row lacks is None."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, model_validator

from quantum_transforms.cases.values import (
    SPREADSHEET_HINT,
    Bitstring,
    Count,
    Expected,
    InputLetters,
    Label,
    Number,
    ParameterValues,
    Qubits,
    label,
)
from quantum_transforms.circuit.grover import Grover
from quantum_transforms.circuit.noise import RATES_OF_MODEL, Noise
from quantum_transforms.circuit.program import parameters_key
from quantum_transforms.errors import UsageError, nearest_name
from quantum_transforms.limits import MAX_SHOTS
from quantum_transforms.validation import explain, one_of

META = "meta."

_Chance = Annotated[Number, Field(ge=0, le=1)]
_Time = Annotated[Number, Field(gt=0, allow_inf_nan=False)]
_Shots = Annotated[Count, Field(ge=1, le=MAX_SHOTS)]
_Format = Annotated[str, one_of("format", ("qasm2", "qasm3", "qpy"))]
_Model = Annotated[str, one_of("noise model", RATES_OF_MODEL)]
_LIKENESS = 0.75
_RATES = Noise._fields[1:]
_LABELS = {"case_id", "partition", "path", "meta"}


class Row(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    marked_state: Bitstring | None = Field(None, alias="grover.marked_state")
    num_iterations: Annotated[Count, Field(ge=0)] | None = Field(
        None, alias="grover.num_iterations"
    )
    shots: _Shots | None = Field(None, alias="grover.shots")
    insert_barriers: bool | None = Field(None, alias="grover.insert_barriers")
    path: Label | None = Field(None, alias="circuit.path")
    output_format: _Format | None = Field(None, alias="circuit.output_format")
    inputs: Qubits | None = Field(None, alias="circuit.inputs")
    parameters: ParameterValues | None = Field(None, alias="circuit.parameters")
    noise_model: _Model | None = Field(None, alias="sim.noise_model")
    error_1q: _Chance | None = Field(None, alias="sim.error_1q")
    error_2q: _Chance | None = Field(None, alias="sim.error_2q")
    readout_error: _Chance | None = Field(None, alias="sim.readout_error")
    t1: _Time | None = Field(None, alias="sim.t1")
    t2: _Time | None = Field(None, alias="sim.t2")
    time_1q: _Time | None = Field(None, alias="sim.time_1q")
    time_2q: _Time | None = Field(None, alias="sim.time_2q")
    input: InputLetters | None = Field(None, alias="test.input")
    expected: Expected | None = Field(None, alias="test.expected")
    partition: Label | None = Field(None, alias="test.partition")
    case_id: Label = Field("", alias="test.case_id")
    applied: bool | None = Field(None, alias="mut.applied")
    meta: dict[str, str] = {}

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        searches = (self.marked_state, self.num_iterations, self.insert_barriers) != (None,) * 3
        if self.path is not None and searches:
            raise ValueError("it has both circuit.path and a Grover search. Keep one of them.")
        if self.path is None and self.marked_state is None:
            raise ValueError("it has nothing to run. Give grover.marked_state or circuit.path.")
        if self.path is None and self.inputs is not None:
            raise ValueError("circuit.inputs needs a circuit.path; a Grover search has no input.")
        if self.path is None and self.parameters:
            raise ValueError("circuit.parameters needs a circuit.path; a Grover search has none.")
        return self

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if self.input is not None and len(self.input) != len(self.inputs or ()):
            raise ValueError(
                f"test.input {self.input!r} has {len(self.input)} letters, but circuit.inputs "
                f"names {len(self.inputs or ())} qubits. Give one for each. {SPREADSHEET_HINT}"
            )
        if self.marked_state and (problem := self.expected_misfit(len(self.marked_state))):
            raise ValueError(problem)
        return self

    @model_validator(mode="after")
    def _check_noise(self) -> Self:
        noise = self.noise
        unused = [rate for rate in self._rates() if rate not in RATES_OF_MODEL[noise.model]]
        # A row that says `none` may be one of a product over several models.
        if unused and self.noise_model is None:
            raise ValueError(f"sim.{unused[0]} has no effect without a sim.noise_model. Add one.")
        if noise.model == "thermal_relaxation" and noise.t2 > 2 * noise.t1:
            raise ValueError(
                f"sim.t2 is {noise.t2:g}, but can be at most twice sim.t1 ({noise.t1:g})."
            )
        return self

    def _rates(self) -> dict[str, float]:
        return {rate: value for rate in _RATES if (value := getattr(self, rate)) is not None}

    @property
    def noise(self) -> Noise:
        model = self.noise_model or "none"
        used = RATES_OF_MODEL[model]
        return Noise(
            model, **{rate: value for rate, value in self._rates().items() if rate in used}
        )

    @property
    def grover(self) -> Grover | None:
        if self.marked_state is None:
            return None
        iterations = 1 if self.num_iterations is None else self.num_iterations
        return Grover(self.marked_state, iterations, bool(self.insert_barriers))

    @property
    def is_noisy_search(self) -> bool:
        """Each branch builds its own search, and noise on different gates gives other numbers."""
        return self.grover is not None and self.noise.model != "none"

    @property
    def binding(self) -> str:
        """The key of its parameter values, which is empty if it has none."""
        return parameters_key(self.parameters)

    @property
    def expected_text(self) -> str | None:
        return None if self.expected is None else label(self.expected)

    def expected_misfit(self, width: int) -> str | None:
        """Says so, if `test.expected` cannot be an outcome of `width` bits."""
        outcome = next(iter(self.expected)) if isinstance(self.expected, dict) else self.expected
        if outcome is None or len(outcome) == width:
            return None
        return (
            f"test.expected {outcome!r} has {len(outcome)} bits, but outcomes have {width}: one "
            f"for each declared classical bit, the first leftmost. {SPREADSHEET_HINT}"
        )

    def columns(self) -> dict[str, Any]:
        """What `parse_row` turns back into this row."""
        own = self.model_dump(by_alias=True, exclude_none=True, exclude={"meta"})
        return own | {META + name: value for name, value in self.meta.items()}

    def content(self) -> str:
        """All that decides the row's results, without its labels."""
        return json.dumps(self.model_dump(exclude=_LABELS, exclude_none=True), sort_keys=True)

    def changed(self, columns: Mapping[str, Any]) -> "Row":
        """A copy with other values. It is not validated: a mutant may well be inconsistent."""
        return self.model_copy(update={FIELD_OF[name]: value for name, value in columns.items()})


FIELD_OF = {field.alias: name for name, field in Row.model_fields.items() if field.alias}


def column_name(header: str) -> str:
    """The column that a header stands for, whatever its case and spaces. Unknown ones stay."""
    prefix, dot, rest = header.strip().partition(".")
    if dot and prefix.strip().lower() + dot == META:
        return META + rest.strip()
    name = re.sub(r"[\s_-]+", "_", re.sub(r"\s*\.\s*", ".", header.strip().lower()))
    return name if name in FIELD_OF else header.strip()


def check_columns(names: list[str]) -> None:
    for index, name in enumerate(names):
        if name not in FIELD_OF and not (name.startswith(META) and name != META):
            raise UsageError(_unknown_column(name))
        if name in names[:index]:
            raise UsageError(f"the column {name!r} is given twice. Keep one.")


def _unknown_column(name: str) -> str:
    """A name that is close to one of ours is taken for a slip, and any other for the user's own."""
    word = re.sub(r"\W+", "_", name.strip().lower())
    short_names = {column.partition(".")[2]: column for column in FIELD_OF}
    near = nearest_name(name, FIELD_OF, _LIKENESS)
    near = near or short_names.get(nearest_name(word, short_names, _LIKENESS) or "")
    near = near or next((c for short, c in short_names.items() if word in short.split("_")), None)
    own = META + (word.removeprefix("meta").strip("_") or "notes")
    slip = f"Did you mean {near!r}? " if near else ""
    return (
        f"unknown column {name!r:.80}. {slip}Put a column of your own under {META!r}, as "
        f"{own!r:.80}. Expected one of: {', '.join(FIELD_OF)}."
    )


def parse_value(column: str, value: str) -> Any:
    """One value of a column, apart from any row."""
    try:
        kind: Any = Row.model_fields[FIELD_OF[column]].annotation
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        raise UsageError(f"column {column!r}: {explain(error, str)}") from None


def parse_row(values: Mapping[str, Any]) -> Row:
    """A row from its columns. Blank values count as absent."""
    names = [column_name(str(header)) for header in values]
    check_columns(names)
    own: dict[str, Any] = {"meta": {}}
    for name, given in zip(names, values.values(), strict=True):
        value = given.strip() if isinstance(given, str) else given
        if value is None or value == "":
            continue
        if name.startswith(META):
            own["meta"][name.removeprefix(META)] = label(value)
        else:
            own[name] = value
    try:
        return Row.model_validate(own)
    except ValidationError as error:
        raise UsageError(explain(error, "column {!r}".format)) from None
