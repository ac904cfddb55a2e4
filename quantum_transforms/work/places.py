"""Survival at each gate and gap of a circuit, for the report's drawing."""

import json
from collections import Counter
from typing import Any

from quantum_transforms.circuit.serial import circuit_to_json
from quantum_transforms.mutation.gate_operators import GateMutants
from quantum_transforms.mutation.ready_made import ReadyMutants
from quantum_transforms.store import avro
from quantum_transforms.store.avro import Column
from quantum_transforms.verdicts import names

MOST_DRAWN_OPERATIONS = 4000


def places_block(
    record: dict[str, Any], mutants: GateMutants | ReadyMutants, is_first: bool
) -> bytes:
    """A record of `schemas/places.avsc`, from the template of a slice's verdicts."""
    mut, statuses = record["mut"], record["mutation"]["status"]
    fits = len(mutants.circuit.operations) <= MOST_DRAWN_OPERATIONS
    counts = (
        Counter(zip(mut["place"], mut["operator"], statuses, strict=True))
        if fits and isinstance(statuses, Column)
        else {}
    )
    by_spot: dict[tuple[int, bool], Counter[str]] = {}
    for (place, operator, status), count in counts.items():
        if place is not None:
            by_spot.setdefault((place, operator == "gate.add"), Counter())[status] += count
    spots = [
        (place, int(is_gap), tally[names.KILLED], tally[names.SURVIVED], tally[names.EQUIVALENT])
        for (place, is_gap), tally in by_spot.items()
    ]
    fields = {
        "case_id": mut["base_case_id"],
        "circuit": circuit_to_json(mutants.circuit) if is_first else None,
        "names": json.dumps(mutants.program.names) if is_first else None,
        "sites": [
            number for site in mutants.sites for number in (site.at, site.qubit, int(not site.gate))
        ]
        if is_first
        else [],
        "counts": [number for spot in spots for number in spot],
    }
    return avro.block(avro.encode("places", fields))
