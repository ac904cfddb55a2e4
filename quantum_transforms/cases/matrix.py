"""Reads a matrix: a JSON array, JSON Lines, CSV, or a JSON object of lists."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice, product
from math import prod
from typing import Any

from quantum_transforms.cases.row import FIELD_OF, Row, check_columns, column_name, parse_row
from quantum_transforms.cases.values import unique_keys
from quantum_transforms.errors import UsageError
from quantum_transforms.limits import MAX_MATRIX_BYTES, MAX_ROWS

DEMO_MATRIX = [
    {
        "grover.marked_state": state,
        "grover.num_iterations": iterations,
        "test.expected": state,
        "test.partition": f"{len(state)}q",
    }
    for state, iterations in (("11", "1"), ("101", "2"))
]

_Placed = tuple[str, Any]
_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 20
_FORMATS = "a JSON array of rows, JSON Lines, a JSON object of lists, or CSV with a header"


def read_matrix(name: str, data: bytes) -> list[Row]:
    """The rows of a file. A `UsageError` says where the first problem is."""
    if len(data) > MAX_MATRIX_BYTES:
        raise UsageError(
            f"{name} is larger than {MAX_MATRIX_BYTES >> 20} MiB, the limit. Split it."
        )
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f"{name}, line {line}: got the byte {data[error.start]:#x}, but expected UTF-8 text. "
            "Save the file as UTF-8 (in a spreadsheet: CSV UTF-8)."
        ) from None
    if "\0" in text:
        raise UsageError(f"{name} is binary or UTF-16, but expected {_FORMATS}, saved as UTF-8.")
    is_json = re.match(r"\s*[\[{]", text) and not name.lower().endswith((".csv", ".tsv"))
    return parse_rows(name, _json_rows(name, text) if is_json else _csv_rows(name, text))


def parse_rows(name: str, placed: Iterable[_Placed]) -> list[Row]:
    """Validates rows, each given with its place, and numbers those that have no id."""
    listed = list(islice(placed, MAX_ROWS + 1))
    _check_size(name, len(listed))
    rows: list[Row] = []
    place_of: dict[str, str] = {}
    for place, values in listed:
        try:
            if not isinstance(values, dict):
                raise UsageError(f"got {values!r:.60}, but expected an object of columns.")
            row = parse_row(values)
        except UsageError as error:
            raise UsageError(f"{name}, {place}: {error}") from None
        case_id = row.case_id or default_case_id(len(rows))
        if case_id in place_of:
            raise UsageError(
                f"{name}, {place}: test.case_id {case_id!r} is a duplicate of that in "
                f"{place_of[case_id]}. Give each row its own."
            )
        place_of[case_id] = place
        rows.append(row.changed({"test.case_id": case_id}))
    if not rows:
        raise UsageError(f"{name} has no rows. Expected {_FORMATS}.")
    return rows


def default_case_id(index: int) -> str:
    return f"case-{index:03d}"


def numbered(rows: Iterable[Any], word: str = "row") -> Iterator[_Placed]:
    return ((f"{word} {number}", row) for number, row in enumerate(rows, 1) if row != {})


def _check_size(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise UsageError(
            f"{name} has at least {rows:,} rows, and the limit is {MAX_ROWS:,}. Split it."
        )


def _json_rows(name: str, text: str) -> Iterator[_Placed]:
    documents = list(islice(_json_documents(name, text), MAX_ROWS + 1))
    if len(documents) > 1 or name.lower().endswith((".jsonl", ".ndjson")):
        return ((place, row) for place, rows in documents for row in _as_list(rows) if row != {})
    document = documents[0][1]
    if isinstance(document, list):
        return numbered(document)
    for column, values in document.items():
        if values == []:
            raise UsageError(f"{name}: the list of {column!r} is empty, so there are no rows.")
    lists = [_as_list(values) for values in document.values()]
    _check_size(name, prod(map(len, lists)))
    combinations = (dict(zip(document, values, strict=True)) for values in product(*lists))
    return numbered(combinations, "combination")


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _json_documents(name: str, text: str) -> Iterator[_Placed]:
    decoder, start_of = json.JSONDecoder(object_pairs_hook=unique_keys), re.compile(r"\S")
    end, counted, line = 0, 0, 1
    while found := start_of.search(text, end):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        try:
            document, end = decoder.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            number = re.search(r"\b0\d+", text[max(0, error.pos - 1) : error.pos + 1])
            hint = " Put a bitstring in quotes." if number else ""
            raise UsageError(
                f"{name}, line {error.lineno}, column {error.colno}: not valid JSON at "
                f"{text[error.pos : error.pos + 20]!r}: {error.msg.lower()}.{hint}"
            ) from None
        except RecursionError:
            raise UsageError(
                f"{name}, from line {line}: its brackets are nested too deeply. Expected flat rows."
            ) from None
        except ValueError as error:
            raise UsageError(f"{name}, from line {line}: {error}.") from None
        yield f"line {line}", document


def _csv_rows(name: str, text: str) -> Iterator[_Placed]:
    lines = list(io.StringIO(text, newline=""))
    if not text.strip():
        return
    skipped, delimiter = _find_header(lines)
    csv.field_size_limit(MAX_MATRIX_BYTES)
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        header = [column_name(cell) for cell in next(reader)]
        check_columns([column for column in header if column])
        for cells in reader:
            if any(cell.strip() for cell in cells) and list(map(column_name, cells)) != header:
                yield f"line {skipped + reader.line_num}", _named_cells(header, cells)
    except (UsageError, csv.Error) as error:
        raise UsageError(f"{name}, line {skipped + reader.line_num}: {error}") from None


def _named_cells(header: list[str], cells: list[str]) -> dict[str, str]:
    for index, cell in enumerate(cells):
        if cell.strip() and not (index < len(header) and header[index]):
            raise UsageError(
                f"the value {cell!r} is under no column. Name its column, or put a value "
                "that holds the separator in quotes."
            )
    return {column: cell for column, cell in zip(header, cells, strict=False) if column}


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The first line that names a column, and the separator with which it names the most."""
    written = [
        index for index, line in enumerate(lines[:1000]) if line.strip(_DELIMITERS + " \r\n")
    ]
    for index in written[:_MOST_TITLE_LINES]:
        known = {
            delimiter: sum(
                column_name(cell.strip(' "\r\n')) in FIELD_OF
                for cell in lines[index].split(delimiter)
            )
            for delimiter in _DELIMITERS
        }
        if any(known.values()):
            return index, max(known, key=lambda mark: (known[mark], mark in lines[index]))
    first = written[0] if written else 0
    return first, max(_DELIMITERS, key=lines[first].count)
