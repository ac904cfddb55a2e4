"""Writes Avro files from blocks that are encoded already."""

from typing import Any

import apache_beam as beam
from apache_beam.io.filebasedsink import FileBasedSink
from apache_beam.io.filesystem import CompressionTypes

from quantum_transforms.records import avro
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.store.run_folder import SCHEMA_OF_FILES, RunFolder


class _BlockSink(FileBasedSink):
    """Beam renames the files into place at the end."""

    def __init__(self, folder: str, files: str) -> None:
        super().__init__(
            BeamStorage().join(folder, files),
            coder=beam.coders.BytesCoder(),
            file_name_suffix=".avro",
            compression_type=CompressionTypes.UNCOMPRESSED,
        )
        self.folder, self.files = folder, files

    def initialize_write(self) -> Any:
        # Beam replaces whatever has the name of one of its shards.
        RunFolder(BeamStorage(), self.folder).check_shards_replaceable(self.files)
        return super().initialize_write()

    def open(self, temp_path: str) -> Any:
        file = super().open(temp_path)
        file.write(avro.header(SCHEMA_OF_FILES[self.files]))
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
    sink = _BlockSink(folder, name)
    return blocks | f"Write {name}" >> beam.io.Write(sink)
