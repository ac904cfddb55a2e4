"""CSV whose cells a spreadsheet shows as they are, and never runs."""

import csv
import io
import re
from collections.abc import Iterable

# What starts a formula, and a bitstring that would lose its zeros or its last digits.
_MISREAD = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]|0\d+$|[01]{12,}$")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Text that a spreadsheet would misread gets an apostrophe before it."""
    file = io.StringIO()
    csv.writer(file).writerows(
        [f"'{cell}" if isinstance(cell, str) and _MISREAD.match(cell) else cell for cell in row]
        for row in rows
    )
    return file.getvalue()
