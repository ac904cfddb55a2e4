"""Survival at each gate and gap of a circuit, for the report's drawing."""

import json
from collections import Counter, defaultdict
from typing import Any

from quantum_transforms.circuit.serial import circuit_to_json
from quantum_transforms.mutation.gate_operators import fills_a_gap
from quantum_transforms.mutation.sites import Sites
from quantum_transforms.records import avro
from quantum_transforms.records.record import Record
from quantum_transforms.verdicts.status import Status

MOST_DRAWN_OPERATIONS = 4000

_DRAWN = (Status.KILLED, Status.SURVIVED, Status.EQUIVALENT)


def places_block(template: Record, size: int, sites: Sites, is_first: bool) -> bytes:
    """A record of `schemas/places.avsc`, for a slice's verdicts. The first has the circuit too."""
    fields: dict[str, Any] = {
        "case_id": template.base_id,
        "circuit": None,
        "names": None,
        "sites": [],
        "counts": [],
    }
    if is_first:
        fields["circuit"] = circuit_to_json(sites.circuit)
        fields["names"] = json.dumps(sites.program.names)
        for site in sites.listed:
            fields["sites"] += (site.at, site.qubit, int(not site.gate))
    if len(sites.circuit.operations) <= MOST_DRAWN_OPERATIONS:
        for (place, is_gap), statuses in _statuses_by_place(template, size).items():
            fields["counts"] += (place, int(is_gap), *(statuses[status] for status in _DRAWN))
    return avro.block(avro.encode("places", fields))


def _statuses_by_place(template: Record, size: int) -> dict[tuple[int, bool], Counter[Status]]:
    """By the number of a site, and by whether the mutant is in the gap before its gate."""
    places = avro.each_value(template.mut.place, size)
    operators = avro.each_value(template.mut.operator, size)
    statuses = avro.each_value(template.status, size)
    found: dict[tuple[int, bool], Counter[Status]] = defaultdict(Counter)
    for (place, operator, status), count in Counter(
        zip(places, operators, statuses, strict=True)
    ).items():
        if place is not None and status in _DRAWN:
            found[place, fills_a_gap(operator)][status] += count
    return found
