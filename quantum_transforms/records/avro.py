"""Avro, encoded where the records are made, so that Beam moves only compressed blocks."""

import io
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, repeat
from pathlib import Path
from typing import Any, cast

import fastavro

FORMAT_VERSION = 2
"""Of everything in a run's folder. It is in the manifest, the summary and each Avro header."""

_VERSION_KEY = "quantum_transforms.format_version"
# One marker for all files, so that blocks from any worker can follow any header.
_SYNC_MARKER = bytes.fromhex("9d1c5be0a47f43628ec6f3015a7b2dc9")

_PACKAGE = Path(__file__).parents[1]
# A wheel has the schemas inside the package, and a checkout has them beside it.
_SCHEMAS = (_PACKAGE if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parent) / "schemas"

MOST_HEADER_BYTES = 2**16

DAMAGE = (EOFError, IndexError, KeyError, ValueError, zlib.error)
"""What reading a damaged file may raise."""


class Column(list[Any]):
    """In a template, a field that has a value for each record. The values are hashable, so a map
    is given as a tuple of pairs."""


def column[Value](values: Iterable[Value]) -> Value:
    """A `Column`, typed as one of its values so that it can stand in any field of that type."""
    return cast(Value, Column(values))


def map_column[Value](maps: Iterable[tuple[tuple[str, Value], ...] | None]) -> Mapping[str, Value]:
    return cast(Mapping[str, Value], Column(maps))


def each_value[Value](field: Value, size: int) -> Iterable[Value]:
    """A field's value in each of the `size` records of a template."""
    return field if isinstance(field, Column) else repeat(field, size)


@cache
def schema(name: str) -> Any:
    """The definition in `schemas/NAME.avsc`."""
    return json.loads((_SCHEMAS / f"{name}.avsc").read_text(encoding="utf-8"))


@cache
def header(name: str) -> bytes:
    file = io.BytesIO()
    metadata = {_VERSION_KEY: str(FORMAT_VERSION)}
    fastavro.writer(file, schema(name), [], "deflate", metadata=metadata, sync_marker=_SYNC_MARKER)
    return file.getvalue()


def encode(name: str, template: Mapping[str, Any], size: int = 1) -> list[bytes]:
    """Encodes `size` records, given as one record in which some fields are `Column`s.

    A record's encoding is that of its fields, end to end. So each distinct value is encoded once,
    which is four times as fast as encoding whole records.
    """
    pieces: list[Any] = []
    for varies, run in groupby(_pieces(schema(name), template), lambda p: isinstance(p, list)):
        parts = list(run)
        pieces += parts if varies else [repeat(b"".join(parts), size)]
    return list(map(b"".join, zip(*pieces, strict=True)))


def _varies(value: Any) -> bool:
    if isinstance(value, dict | list) and not isinstance(value, Column):
        return any(map(_varies, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Column)


def _pieces(kind: Any, value: Any) -> Iterator[Any]:
    if isinstance(value, Column):
        encoded = {each: _encoded(kind, each) for each in set(value)}
        yield list(map(encoded.__getitem__, value))
    elif not _varies(value):
        yield _encoded(kind, value)
    elif kind["type"] == "record":
        for field in kind["fields"]:
            yield from _pieces(field["type"], value[field["name"]])
    else:
        yield _encoded("long", len(value))
        for item in value:
            yield from _pieces(kind["items"], item)
        yield _encoded("long", 0)


_PARSED: dict[int, tuple[Any, bool]] = {}


def _encoded(kind: Any, value: Any) -> bytes:
    if id(kind) not in _PARSED:
        options = kind if isinstance(kind, list) else [kind]
        is_map = any(isinstance(option, dict) and option["type"] == "map" for option in options)
        # fastavro parses any schema anew for each call, unless it is a parsed record.
        wrapper = {"type": "record", "name": "Value", "fields": [{"name": "v", "type": kind}]}
        _PARSED[id(kind)] = fastavro.parse_schema(wrapper), is_map
    parsed, is_map = _PARSED[id(kind)]
    if isinstance(value, tuple):
        value = dict(value) if is_map else list(value)
    file = io.BytesIO()
    fastavro.schemaless_writer(file, parsed, {"v": value})
    return file.getvalue()


def block(records: Sequence[bytes]) -> bytes:
    """Encoded records as a block of a container file; nothing, for none."""
    if not records:
        return b""
    data = zlib.compress(b"".join(records), level=1, wbits=-15)
    return _encoded("long", len(records)) + _encoded("bytes", data) + _SYNC_MARKER


def split_blocks(blocks: bytes, size: int) -> Iterator[bytes]:
    """Each piece ends with the first block that takes it to `size`."""
    start = 0
    while start < len(blocks):
        found = blocks.find(_SYNC_MARKER, start + size)
        end = len(blocks) if found < 0 else found + len(_SYNC_MARKER)
        yield blocks[start:end]
        start = end


def decode(name: str, blocks: bytes) -> Iterator[dict[str, Any]]:
    return read_file(name, header(name) + blocks)


def read_file(name: str, data: bytes) -> Iterator[Any]:
    """Records of an earlier format get the fields that were added since, with their defaults."""
    is_current = data.startswith(header(name))
    return fastavro.reader(io.BytesIO(data), reader_schema=None if is_current else schema(name))


def is_ours(start: bytes) -> bool:
    """Whether a file that starts so was written by this package."""
    return start.startswith(b"Obj") and _VERSION_KEY.encode() in start


def count_records(data: bytes) -> int | None:
    """None if the file ends anywhere but after a block."""
    try:
        count = sum(block.num_records for block in fastavro.block_reader(io.BytesIO(data)))
    except DAMAGE:
        return None
    return count if data.endswith(_SYNC_MARKER) else None
