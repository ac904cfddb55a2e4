"""What came of the mutants at each gate and gap of a circuit, so that a report can count all."""

import json
from collections import Counter, defaultdict
from typing import Any

from quantum_transforms.circuit.serial import circuit_to_json
from quantum_transforms.mutation.sites import Sites
from quantum_transforms.records import avro
from quantum_transforms.records.record import Record

NO_PLACE = -1
"""Stands for a null `mut.place`."""


def places_block(template: Record, size: int, sites: Sites | None = None) -> bytes:
    """A record of `schemas/places.avsc` for some verdicts of one case. It has `sites` once."""
    fields: dict[str, Any] = {
        "case_id": template.base_id,
        "circuit": None,
        "names": None,
        "sites": [],
        "lines": [],
        "includes": [],
        "results": _results(template, size),
        "counts": [],
    }
    if sites:
        fields["circuit"] = circuit_to_json(sites.circuit)
        fields["names"] = json.dumps(sites.program.names)
        for site in sites.listed:
            fields["sites"] += (site.at, site.qubit, int(not site.gate))
        for include, line in filter(None, sites.locations):
            fields["includes"].append(include or "")
            fields["lines"].append(line)
    return avro.block(avro.encode("places", fields))


def _results(template: Record, size: int) -> list[dict[str, Any]]:
    columns = (template.mut.operator, template.status, template.mut.place)
    counted = Counter(zip(*(avro.each_value(each, size) for each in columns), strict=True))
    pairs: dict[tuple[Any, Any], list[Any]] = defaultdict(list)
    for (operator, status, place), count in counted.items():
        pairs[operator, status] += (NO_PLACE if place is None else place, count)
    return [
        {"operator": operator, "status": status, "counts": counts}
        for (operator, status), counts in pairs.items()
    ]
