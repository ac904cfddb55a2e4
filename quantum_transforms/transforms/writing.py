"""The sinks of the pipeline."""

import os
from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.io.filebasedsink import FileBasedSink
from apache_beam.io.filesystem import CompressionTypes

from quantum_transforms.settings import Settings
from quantum_transforms.store import avro
from quantum_transforms.store import run_folder as files
from quantum_transforms.transforms.files import BeamStorage
from quantum_transforms.transforms.results import SumTallies, survival_records
from quantum_transforms.verdicts.tally import Group
from quantum_transforms.work.export import Export
from quantum_transforms.work.highlights import MOST_CHUNKS


class _BlockSink(FileBasedSink):
    """Avro files, from blocks that are encoded already. Beam renames them into place at the end."""

    def __init__(self, prefix: str, schema: str) -> None:
        super().__init__(
            prefix,
            coder=beam.coders.BytesCoder(),
            file_name_suffix=".avro",
            compression_type=CompressionTypes.UNCOMPRESSED,
        )
        self.schema = schema

    def open(self, temp_path: str) -> Any:
        file = super().open(temp_path)
        file.write(avro.header(self.schema))
        return file

    def write_record(self, file: Any, block: bytes) -> None:
        file.write(block)


def encode_blocks(schema: str) -> Any:
    """Records in, and a block for each out."""

    # Without the annotation Beam infers the type from the byte code, which is slow.
    def encode(record: Any) -> bytes:
        return avro.block(avro.encode(schema, record))

    return beam.Map(encode)


def write_blocks(blocks: Any, folder: str, name: str) -> Any:
    """Writes `folder/name-*.avro`."""
    sink = _BlockSink(BeamStorage().join(folder, name), files.SCHEMA_OF_FILES[name])
    return blocks | f"Write {name}" >> beam.io.Write(sink)


class WriteResults(beam.PTransform):
    """`Batch` in; writes the Avro files of a run into `folder`, on any Beam file system."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        super().__init__()
        self.folder = os.fspath(folder)

    def expand(self, batches: Any) -> Any:
        tallies = batches | SumTallies()
        blocks = {
            name: batches | f"Take {name}" >> beam.FlatMap(_block_of, name)
            for name in (
                files.CONTROL_FILES,
                files.MUTANT_FILES,
                files.DISSENT_FILES,
                files.PLACE_FILES,
            )
        }
        blocks[files.TALLY_FILES] = (
            tallies | beam.MapTuple(_tally_record) | "Encode tallies" >> encode_blocks("tally")
        )
        blocks[files.SURVIVAL_FILES] = (
            tallies
            | beam.FlatMapTuple(survival_records)
            | "Encode survival" >> encode_blocks("survival")
        )
        blocks[files.HIGHLIGHT_FILES] = (
            batches
            | "Offer highlights" >> beam.FlatMap(lambda batch: batch.highlights)
            | beam.combiners.Top.Smallest(MOST_CHUNKS)
            | "Take highlights" >> beam.FlatMap(lambda kept: [each.block for each in kept])
        )
        return {name: write_blocks(each, self.folder, name) for name, each in blocks.items()}


def _block_of(batch: Any, name: str) -> Iterator[bytes]:
    if block := batch.blocks.get(name):
        yield block


def _tally_record(key: str, tally: Any) -> dict[str, Any]:
    return Group.of(key)._asdict() | {"counters": tally}


class ExportMutants(beam.PTransform):
    """`Batch` in; writes each gate mutant as `folder/<test.case_id>.qasm`.

    The batches come out again, with a note on each program that OpenQASM 2 cannot express.
    """

    def __init__(self, export: Export | str | os.PathLike[str], settings: Settings) -> None:
        super().__init__()
        self.export = (
            export if isinstance(export, Export) else Export(BeamStorage(), os.fspath(export))
        )
        self.settings = settings

    def expand(self, batches: Any) -> Any:
        export, settings = self.export, self.settings
        return batches | "Export" >> beam.Map(lambda batch: export.write_batch(batch, settings))
