"""Generated programs as cases."""

from collections.abc import Sequence

from quantum_transforms.cases.case import Case
from quantum_transforms.cases.families import DEFAULT_COUNT, NATIVE, generate_programs
from quantum_transforms.cases.row import Row, parse_row
from quantum_transforms.circuit.source import Source

# The default run must answer in about a minute. A longer one spends most of its time on compilers.
_QUICK_EFFORT, _FULL_EFFORT = 0.25, 2
_SECONDS = "native_seconds"


def generated_cases(
    count: int, families: Sequence[str], seed: int, seconds: float = 0
) -> list[Case]:
    """Each has its name as its id, and its family as `meta.family` and as its partition.

    Unless `families` leaves out `native`, each also seeds programs in the frameworks' own terms:
    a fixed number, or as many as a branch gets through in so many `seconds`.
    """
    cases = []
    for index, program in enumerate(generate_programs(count, families, seed)):
        labels = dict.fromkeys(("test.case_id", "circuit.path"), program.name)
        labels |= dict.fromkeys(("meta.family", "test.partition"), program.family)
        if NATIVE in (families or [NATIVE]):
            is_quick = not families and index < DEFAULT_COUNT
            labels[f"meta.{NATIVE}"] = str(_QUICK_EFFORT if is_quick else _FULL_EFFORT)
        labels |= {f"meta.{_SECONDS}": f"{seconds:g}"} if seconds else {}
        cases.append(Case((parse_row(labels | program.noise),), Source(program.name, program.qasm)))
    return cases


def is_generated(row: Row) -> bool:
    return "family" in row.meta


def themes_of(row: Row) -> float:
    """About how many themes the program seeds for each branch."""
    return float(row.meta.get(NATIVE, 0))


def seconds_of(row: Row) -> float:
    """If any, the time that decides their number."""
    return float(row.meta.get(_SECONDS, 0))
