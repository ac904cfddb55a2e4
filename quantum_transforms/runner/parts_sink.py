"""Writes the Avro files of an attempt, as parts that its launcher then names.

Beam's own sink renames them within the job. If a runner does that twice, with other shards or
with only some of them, records are lost or doubled.
"""

import json
import secrets
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from quantum_transforms.records import avro
from quantum_transforms.runner.files import BeamStorage
from quantum_transforms.store.attempts import LIST_OF_PARTS, PARTS
from quantum_transforms.store.run_folder import SCHEMA_OF_FILES

_PART_BYTES = 16 * 2**20
_Part = tuple[str, str]


class WriteParts(beam.PTransform):
    """It takes blocks by the kind of their files, and writes into an attempt's `folder`."""

    def __init__(self, folder: str) -> None:
        super().__init__()
        self.folder = folder

    def expand(self, blocks: Mapping[str, Any]) -> Any:
        parts = [
            each | f"Write {kind}" >> beam.ParDo(_WritePart(self.folder, kind))
            for kind, each in blocks.items()
        ]
        return (
            parts
            | beam.Flatten()
            | beam.WithKeys("")
            | beam.GroupByKey()
            | beam.Values()
            | beam.Map(_list_parts, self.folder)
        )


class _WritePart(beam.DoFn):
    """A part is written in one call, which can be tried again if the store fails for a moment."""

    def __init__(self, folder: str, kind: str) -> None:
        self.folder, self.kind = folder, kind

    def start_bundle(self) -> None:
        self.bundle, self.count = secrets.token_hex(8), 0
        self.pending = bytearray()

    def process(self, block: bytes) -> Iterator[_Part]:
        self.pending += block
        if len(self.pending) >= _PART_BYTES:
            yield self._write()

    def finish_bundle(self) -> Iterator[Any]:
        if self.pending:
            yield GlobalWindows.windowed_value(self._write())

    def _write(self) -> _Part:
        storage, name = BeamStorage(), f"{self.bundle}-{self.count:06d}"
        header = avro.header(SCHEMA_OF_FILES[self.kind])
        storage.write(storage.join(self.folder, PARTS, name), header + self.pending)
        self.pending, self.count = bytearray(), self.count + 1
        return self.kind, name


def _list_parts(parts: Iterable[_Part], folder: str) -> None:
    storage = BeamStorage()
    storage.write(storage.join(folder, LIST_OF_PARTS), json.dumps(sorted(set(parts))).encode())
