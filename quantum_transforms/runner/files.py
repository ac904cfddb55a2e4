"""`Storage` on Beam's file systems, so that any path may be local or remote."""

import contextlib
import os
from collections.abc import Iterator

from apache_beam.io.filesystem import BeamIOError, CompressionTypes
from apache_beam.io.filesystems import FileSystems

from quantum_transforms.errors import UsageError
from quantum_transforms.local_storage import LocalStorage
from quantum_transforms.storage import is_local, partial_name

_AS_IS = CompressionTypes.UNCOMPRESSED


@contextlib.contextmanager
def _plain_errors(path: str) -> Iterator[None]:
    if not is_local(path):
        try:
            FileSystems.get_filesystem(path)
        except ValueError:
            raise UsageError(
                f"{path!r} is on a file system that Beam does not have here. Install its extra, "
                "such as `gcp` for gs://, or use a local path."
            ) from None
    try:
        yield
    except BeamIOError as error:
        raise OSError(str(error)) from error


class BeamStorage(LocalStorage):
    def join(self, folder: str, *names: str) -> str:
        if not folder or not is_local(names[-1]):
            return "/".join(names) if is_local(names[-1]) else names[-1]
        with _plain_errors(folder):
            joined: str = FileSystems.join(folder, *names)
        return os.path.normpath(joined) if is_local(joined) and ".." not in joined else joined

    def parent(self, path: str) -> str:
        return super().parent(path) if is_local(path) else str(FileSystems.split(path)[0])

    def is_file(self, path: str) -> bool:
        with _plain_errors(path):
            return bool(FileSystems.exists(path)) and not os.path.isdir(path)

    def is_beside(self, path: str, folder: str) -> bool:
        return not is_local(path) or super().is_beside(path, folder)

    def match(self, pattern: str) -> list[str]:
        if is_local(pattern):
            # Beam's own matching walks the whole tree above the first wildcard, and misses `**/`.
            return super().match(pattern)
        with _plain_errors(pattern):
            return sorted(found.path for found in FileSystems.match([pattern])[0].metadata_list)

    def starting_with(self, folder: str, start: str) -> list[str]:
        if is_local(folder):
            return super().starting_with(folder, start)
        return self.match(self.join(folder, f"{start}**"))

    def walk(self, folder: str) -> list[str]:
        return super().walk(folder) if is_local(folder) else self.match(self.join(folder, "**"))

    def size(self, path: str) -> int:
        with _plain_errors(path):
            return int(FileSystems.get_filesystem(path).size(path))

    def identity(self, path: str) -> str:
        return super().identity(path) if is_local(path) else path

    def read(self, path: str, limit: int = -1) -> bytes:
        with _plain_errors(path), FileSystems.open(path, compression_type=_AS_IS) as file:
            return bytes(file.read(limit))

    def write(self, path: str, data: bytes) -> None:
        partial = partial_name(path)
        with _plain_errors(path):
            with FileSystems.create(partial, compression_type=_AS_IS) as file:
                file.write(data)
            FileSystems.rename([partial], [path])

    def move(self, path: str, new_path: str) -> None:
        if is_local(new_path):
            os.makedirs(os.path.dirname(new_path), exist_ok=True)
        with _plain_errors(path):
            FileSystems.rename([path], [new_path])

    def delete(self, paths: list[str]) -> None:
        for path in paths:
            with _plain_errors(path):
                FileSystems.delete([path])


def absolute(path: str) -> str:
    """Workers may start in another folder."""
    return os.path.abspath(path) if is_local(path) else path
