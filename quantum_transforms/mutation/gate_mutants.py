"""The mutants that the gate operators make. A key says where a mutant is, and what made it."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, groupby

from quantum_transforms.cases.case import Case
from quantum_transforms.circuit.edit import Change, Edit
from quantum_transforms.circuit.model import Gate
from quantum_transforms.mutation.gate_operators import GATE_OPERATORS
from quantum_transforms.mutation.protocol import Description, MutantRange, MutantSource
from quantum_transforms.mutation.sites import Sites, tenth_of

_SITE_SHIFT, _OPERATOR_SHIFT, _BYTE = 16, 8, 0xFF
_WORD = 2**64 - 1
_NAMES = list(GATE_OPERATORS)


def _site_number(key: int) -> int:
    return key >> _SITE_SHIFT


def _operator_of(key: int) -> str:
    return _NAMES[key >> _OPERATOR_SHIFT & _BYTE]


def _first_key(site: int, operator: str) -> int:
    return site << _SITE_SHIFT | _NAMES.index(operator) << _OPERATOR_SHIFT


@lru_cache(maxsize=40)
def _running_totals(sites: Sites, operator: str) -> list[int]:
    """How many mutants `operator` makes before each site, and at last in all."""
    choices, active = GATE_OPERATORS[operator].choices, sites.circuit.active_qubits
    return list(accumulate((len(choices(site, active)) for site in sites.listed), initial=0))


class GateMutants(MutantSource):
    makes_only_edits = True

    @classmethod
    def applies_to(cls, case: Case) -> bool:
        return True

    def total(self, operator: str) -> int:
        return _running_totals(self.sites, operator)[-1]

    def key(self, operator: str, number: int) -> int:
        totals = _running_totals(self.sites, operator)
        site = bisect_right(totals, number) - 1
        return _first_key(site, operator) | number - totals[site]

    def with_keys(self, keys: Iterable[int]) -> list[Edit]:
        edits = []
        for key in keys:
            site, operator = self.sites.listed[_site_number(key)], GATE_OPERATORS[_operator_of(key)]
            gates = operator.choices(site, self.circuit.active_qubits)[key & _BYTE]
            edits.append(Edit(key, site.at, operator.removes, self._pick(key, gates)))
        return edits

    def ranges(self, operators: Sequence[str], size: int) -> Iterator[MutantRange]:
        """The mutants of one site stay together, since they share the most work."""
        by_operator = (_running_totals(self.sites, name) for name in operators)
        totals = [sum(each) for each in zip(*by_operator, strict=True)]
        # Equal parts, and not full ones with a scrap at the end.
        parts = -(-totals[-1] // size)
        for _, run in groupby(
            range(len(totals) - 1), lambda site: totals[site] * parts // totals[-1]
        ):
            numbers = list(run)
            start, stop = numbers[0], numbers[-1] + 1
            if totals[stop] > totals[start]:
                yield MutantRange(totals[stop] - totals[start], start, stop)

    def in_range(self, operators: Sequence[str], mutants: MutantRange) -> list[Edit]:
        if mutants.keys:
            return self.with_keys(mutants.keys)
        return self.at_sites(sorted(operators), range(mutants.start, mutants.stop))

    def at_sites(self, operators: Iterable[str], numbers: Iterable[int]) -> list[Edit]:
        chosen = [(_first_key(0, name), GATE_OPERATORS[name]) for name in operators]
        edits = []
        for number in numbers:
            site = self.sites.listed[number]
            for first, operator in chosen:
                at, removes = site.at, operator.removes
                choices = operator.choices(site, self.circuit.active_qubits)
                edits += [
                    Edit(key, at, removes, self._pick(key, gates) if len(gates) > 1 else gates[0])
                    for key, gates in enumerate(choices, number << _SITE_SHIFT | first)
                ]
        return edits

    @cached_property
    def _salt(self) -> int:
        return (self.seed * 0x9E3779B97F4A7C15 + 1) & _WORD

    def _pick(self, key: int, gates: tuple[Gate | None, ...]) -> Gate | None:
        """One of the gates, by a hash of the key and the seed."""
        mixed = (key + self._salt) * 0xBF58476D1CE4E5B9 & _WORD
        mixed = (mixed ^ mixed >> 31) * 0x94D049BB133111EB & _WORD
        return gates[mixed * len(gates) >> 64]

    def describe(self, change: Change) -> Description:
        assert isinstance(change, Edit)
        number, operator, sites = _site_number(change.key), _operator_of(change.key), self.sites
        site = sites.listed[number]
        gate = change.gate or site.gate
        assert gate is not None
        place = str(site.position) if site.gate else f"end{site.qubit}"
        variant = f"_{change.key & _BYTE}" if GATE_OPERATORS[operator].is_numbered else ""
        return Description(
            f"{operator.partition('.')[2]}_{place}_{gate.name}{variant}",
            operator,
            gate.name,
            site.position,
            tenth_of(site.position, len(self.circuit.gates)),
            sites.text(site.gate) if site.gate and change.removes else None,
            sites.text(change.gate) if change.gate else None,
            number,
            sites.locations[number],
        )
