"""Finished work, kept under a hash of what decided it. Resuming and `--reuse` both read it."""

import hashlib
from typing import NamedTuple

import zstandard

from quantum_transforms.storage import Storage


class Checkpoints(NamedTuple):
    """Writes to `folder`, and looks in the `earlier` ones. `salt` hashes options and versions."""

    storage: Storage
    folder: str
    earlier: tuple[str, ...]
    salt: str
    scratch: str | None = None
    """A folder that all workers reach, and that goes when the attempt is over."""

    def load(self, name: str, keep: bool = True) -> bytes | None:
        """None if the work is still to do. With `keep`, another run's is copied into this one."""
        for folder in self.earlier:
            path = self.storage.join(folder, self._file(name))
            if not self.storage.is_file(path):
                continue
            try:
                data = zstandard.decompress(self.storage.read(path))
            except zstandard.ZstdError:
                # Cut short by a power failure, say. Doing the work again mends it.
                continue
            if keep and folder != self.folder:
                self.save(name, data)
            return data
        return None

    def save(self, name: str, data: bytes) -> None:
        packed = zstandard.ZstdCompressor(level=1, write_checksum=True).compress(data)
        self.storage.write(self.storage.join(self.folder, self._file(name)), packed)

    def spill(self, data: bytes) -> str:
        """Its name is its hash, so whoever has the name can trust the data."""
        name = hashlib.sha256(data).hexdigest()
        self.storage.write(self._spill_path(name), data)
        return name

    def read_spilled(self, name: str) -> bytes | None:
        data = self.storage.read(self._spill_path(name))
        return data if hashlib.sha256(data).hexdigest() == name else None

    def _spill_path(self, name: str) -> str:
        assert self.scratch is not None
        return self.storage.join(self.scratch, name)

    def _file(self, name: str) -> str:
        return f"{self.salt[:16]}-{name}.zst"
