"""Finished work, kept under a hash of what decided it. Resuming and `--reuse` both read it."""

from typing import NamedTuple

import zstandard

from quantum_transforms.storage import Storage


class Checkpoints(NamedTuple):
    """Writes to `folder`, and looks in the `earlier` ones. `salt` hashes options and versions."""

    storage: Storage
    folder: str
    earlier: tuple[str, ...]
    salt: str

    def load(self, name: str) -> bytes | None:
        """None if the work is still to do. What another run had is copied into this one."""
        for folder in self.earlier:
            path = self.storage.join(folder, self._file(name))
            if not self.storage.is_file(path):
                continue
            try:
                data = zstandard.decompress(self.storage.read(path))
            except zstandard.ZstdError:
                # Cut short by a power failure, say. Doing the work again mends it.
                continue
            if folder != self.folder:
                self.save(name, data)
            return data
        return None

    def save(self, name: str, data: bytes) -> None:
        packed = zstandard.ZstdCompressor(level=1, write_checksum=True).compress(data)
        self.storage.write(self.storage.join(self.folder, self._file(name)), packed)

    def _file(self, name: str) -> str:
        return f"{self.salt[:16]}-{name}.zst"
