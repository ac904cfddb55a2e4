"""Writes batches that are all in one process, as `WriteResults` does for those of a pipeline."""

from collections.abc import Iterable, Mapping
from typing import Any

from quantum_transforms.records import avro
from quantum_transforms.records.batch import Batch
from quantum_transforms.records.estimates import weigh_stratum
from quantum_transforms.records.highlights import MOST_CHUNKS
from quantum_transforms.records.survival import survival_records
from quantum_transforms.records.tally import Tallies, add, tally_record
from quantum_transforms.store import run_folder as files
from quantum_transforms.store.run_folder import RunFolder


def write_batch(folder: RunFolder, batch: Batch) -> None:
    """`batch` is the whole run."""
    tallies: Tallies = {}
    for stratum in batch.tallies.items():
        for group, terms in weigh_stratum(*stratum):
            add(tallies.setdefault(group, {}), terms)
    survival = (record for each in tallies.items() for record in survival_records(*each))
    blocks = {name: getattr(batch, field) for name, field in files.BATCH_FIELD_OF_FILES.items()}
    blocks |= {
        files.TALLY_FILES: _block("tally", (tally_record(*each) for each in tallies.items())),
        files.SURVIVAL_FILES: _block("survival", survival),
        files.HIGHLIGHT_FILES: b"".join(h.block for h in sorted(batch.highlights)[:MOST_CHUNKS]),
    }
    for name, data in blocks.items():
        header = avro.header(files.SCHEMA_OF_FILES[name])
        folder.storage.write(folder.shard(name), header + data)


def _block(schema: str, records: Iterable[Mapping[str, Any]]) -> bytes:
    return avro.block([encoded for record in records for encoded in avro.encode(schema, record)])
