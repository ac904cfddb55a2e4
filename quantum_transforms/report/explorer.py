"""The data behind the report's source view, circuits and mutants, within a budget of bytes.

A spot is where mutants are counted: a gate, the gap before it, or a line of Python. Spot 2n is the
gap of a program's site number n, and spot 2n + 1 its gate or its line.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import chain, groupby
from operator import attrgetter
from typing import Any

from quantum_transforms.mutation.gate_operators import fills_a_gap
from quantum_transforms.records.highlights import by_turns
from quantum_transforms.records.places import NO_PLACE
from quantum_transforms.records.record import Record
from quantum_transforms.records.summary import is_of_source
from quantum_transforms.report.drawing import drawing_of
from quantum_transforms.report.mutant_cards import MutantCards
from quantum_transforms.report.places import Counts, StoredCircuit, read_circuits
from quantum_transforms.report.scores import short_names, worst_first
from quantum_transforms.report.stored import StoredCase, StoredRun, by_urgency
from quantum_transforms.report.wording import clipped, counted, percent

_MOST_PROGRAMS, _VIEW_BYTES = 2000, 5_000_000
# A run that can be listed whole gets the room for that.
_BYTES_OF_ALL_MUTANTS, _BYTES_OF_HIGHLIGHTS = 5_000_000, 1_700_000


@dataclass
class _Program:
    """The cases that have one file and one circuit."""

    case: StoredCase
    stored: StoredCircuit
    counts: Counts = field(default_factory=Counter)
    is_counted: bool = True
    listed: list[tuple[Record, list[int]]] = field(default_factory=list)
    """Each with the numbers of the values on its card."""


class Explorer:
    """`data` goes to the page's script, and `left_out` says what did not fit."""

    def __init__(self, run: StoredRun) -> None:
        self.run, self._is_python = run, is_of_source(run.summary)
        self._values: dict[Hashable, int] = {}
        self._spent = 0
        self._scores = {each.name: each for each in worst_first(run.summary["by_program"])}
        programs, program_of = self._programs()
        self._list_mutants(program_of)
        self._spent = 0
        names = short_names(program.case.name for program in programs)
        entries: dict[str, dict[str, Any]] = {}
        for program in programs:
            name, case_id = program.case.name, program.case.case_id
            suffix = f" ({case_id})" if name in entries else ""
            entries[name + suffix] = self._entry(program, names[name], suffix)
        listed = sum(len(program.listed) for program in programs)
        self.data = {
            "programs": list(entries.values()),
            "values": list(self._values),
            "mutants": run.num_mutants,
            "isPython": self._is_python,
        }
        self.left_out = _left_out(run, listed, sum("isCut" in each for each in entries.values()))

    def _programs(self) -> tuple[list[_Program], dict[str, _Program]]:
        """The worst first; and the program of each row that is in one of them."""
        run = self.run
        names = dict.fromkeys([*self._scores, *(case.name for case in run.cases.values())])
        rank = {name: index for index, name in enumerate(list(names)[:_MOST_PROGRAMS])}
        cases = {row: case for row, case in run.cases.items() if case.name in rank}
        circuits = read_circuits(run.folder, cases)
        programs: dict[tuple[str, str | None], _Program] = {}
        program_of: dict[str, _Program] = {}
        for row, case in sorted(cases.items(), key=lambda item: rank[item[1].name]):
            stored = circuits.get(case.case_id, StoredCircuit())
            if (key := (case.name, stored.text)) in programs or len(programs) < _MOST_PROGRAMS:
                program_of[row] = programs.setdefault(key, _Program(case, stored))
        for row, stored in () if run.is_read_whole else circuits.items():
            if program := program_of.get(row):
                program.counts.update(stored.counts)
                program.is_counted &= stored.is_counted
        from_records = {id(each) for each in programs.values() if not each.counts}
        for record in run.mutants:
            if (program := program_of.get(record.base_id)) and id(program) in from_records:
                program.counts[self._place(record), record.mut.operator, record.status] += 1
                program.is_counted = run.is_read_whole
        return [
            each for each in programs.values() if each.counts or not each.is_counted
        ], program_of

    def _place(self, record: Record) -> int:
        place = record.mut.line if self._is_python else record.mut.place
        return NO_PLACE if place is None else place

    def _list_mutants(self, program_of: dict[str, _Program]) -> None:
        cards = MutantCards(self.run)
        room = _BYTES_OF_ALL_MUTANTS if self.run.is_read_whole else _BYTES_OF_HIGHLIGHTS
        by_status = groupby(self.run.mutants, attrgetter("status"))
        place_of = attrgetter("base_id", "mut.place")
        for record in chain.from_iterable(by_turns(each, place_of) for _, each in by_status):
            if self._spent > room:
                break
            if program := program_of.get(record.base_id):
                numbers = list(map(self._number_of, cards.of(record)))
                program.listed.append((record, numbers))
                self._spent += _size([record.test.case_id, *numbers])

    def _number_of(self, value: Hashable) -> int:
        """Most values come up many times, and are stored once."""
        if value not in self._values:
            self._values[value] = len(self._values)
            self._spent += _size(value)
        return self._values[value]

    def _entry(self, program: _Program, short_name: str, suffix: str) -> dict[str, Any]:
        by_spot: dict[tuple[int, bool], list[Hashable]] = defaultdict(list)
        totals = Counter[tuple[str | None, str]]()
        for (place, operator, status), count in program.counts.items():
            by_spot[place, fills_a_gap(operator)].append((operator, status, count))
            totals[operator, status] += count
        places = sorted({place for place, _ in by_spot} - {NO_PLACE})
        scored = self._scores.get(program.case.name)
        entry: dict[str, Any] = {
            "id": program.case.name + suffix,
            "label": clipped(short_name + suffix),
            "score": percent(scored.score if scored else None),
            "totals": sorted(([*key, count] for key, count in totals.items()), key=str),
            "isCounted": program.is_counted,
            "size": max(scored.total["mutants"] if scored else 0, totals.total()),
        }
        text = program.case.text or ""
        # Drawing is slow, so what plainly cannot fit is not tried.
        if self._spent + len(text) + len(program.stored.text or "") // 2 > _VIEW_BYTES:
            entry["isCut"], places = True, []
        else:
            entry |= self._views(program, places, by_spot)
        site_of = {place: site for site, place in enumerate(places)}
        entry["mutants"] = []
        for record, numbers in sorted(program.listed, key=lambda each: by_urgency(each[0])):
            site = site_of.get(self._place(record))
            spot = None if site is None else 2 * site + (not fills_a_gap(record.mut.operator))
            where = [spot, record.mut.line, record.mut.position]
            entry["mutants"].append([record.test.case_id, *where, *numbers])
        return entry

    def _views(
        self, program: _Program, places: list[int], by_spot: dict[tuple[int, bool], list[Hashable]]
    ) -> dict[str, Any]:
        """A site is its operation, the row that it ends, its file, its line, and its two spots."""
        case, stored = program.case, program.stored
        # Where the lines of a circuit's gates are not known, the script lists the gates instead.
        has_text = case.text and (self._is_python or stored.lines)
        files = {"": case.text, **case.includes} if has_text else {}
        file_of = {name: number for number, name in enumerate(files)}
        circuit = stored.circuit()
        row_of = {qubit: row for row, qubit in enumerate(circuit.active_qubits if circuit else ())}
        sites = []
        for place in places:
            where = [-1, -1, 0, place]
            if circuit:
                at, qubit, ends_qubit = stored.site(place)
                where = [at, row_of[qubit] if ends_qubit else -1]
                if files:
                    where += [file_of[stored.includes[place]], stored.lines[place]]
                else:
                    where += [0, min(at + 1, len(circuit.operations))]
            counts = (sorted(by_spot.get((place, is_gap), ()), key=str) for is_gap in (True, False))
            sites += [*where, *(self._number_of(tuple(each)) for each in counts)]
        views = {"files": list(files.items()), "sites": sites}
        if circuit:
            views |= drawing_of(circuit, stored.names, self._number_of)
        self._spent += _size(views)
        return views


def _left_out(run: StoredRun, listed: int, undrawn: int) -> list[str]:
    notes = []
    if listed < run.num_mutants:
        notes.append(
            f"The lists have {listed:,} of the {run.num_mutants:,} mutants, survivors first. "
            "The scores count every mutant, and verdicts-*.avro has them all."
        )
    if undrawn:
        notes.append(
            f"There was no room for the source and circuit of {counted(undrawn, 'program')}."
        )
    return notes


def _size(value: Any) -> int:
    # The page writes each of < > & ' as six characters.
    text = json.dumps(value, separators=(",", ":"))
    return len(text) + 5 * sum(map(text.count, "<>&'"))
