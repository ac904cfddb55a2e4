"""`Storage` on Beam's file systems, so that any path may be local or remote."""

import os
import re

from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems

from quantum_transforms.local_storage import LocalStorage
from quantum_transforms.runner.store_errors import check_file_system, remotely
from quantum_transforms.storage import is_local, partial_name

_AS_IS = CompressionTypes.UNCOMPRESSED


class BeamStorage(LocalStorage):
    def join(self, folder: str, *names: str) -> str:
        if not folder or not is_local(names[-1]):
            return "/".join(names) if is_local(names[-1]) else names[-1]
        if is_local(folder):
            joined = super().join(folder, *names)
            return joined if ".." in joined else os.path.normpath(joined)
        check_file_system(folder)
        return str(FileSystems.join(folder, *names))

    def parent(self, path: str) -> str:
        return super().parent(path) if is_local(path) else str(FileSystems.split(path)[0])

    def is_file(self, path: str) -> bool:
        if is_local(path):
            return os.path.exists(path) and not os.path.isdir(path)
        is_folder = path.endswith("/") or _is_bucket(path)
        return not is_folder and bool(remotely(path, lambda: FileSystems.exists(path)))

    def is_beside(self, path: str, folder: str) -> bool:
        return not is_local(path) or super().is_beside(path, folder)

    def match(self, pattern: str) -> list[str]:
        if is_local(pattern):
            # Beam's own matching walks the whole tree above the first wildcard, and misses `**/`.
            return super().match(pattern)
        if _is_bucket(pattern):
            return []
        (found,) = remotely(pattern, lambda: FileSystems.match([pattern]))
        return sorted(each.path for each in found.metadata_list)

    def starting_with(self, folder: str, start: str) -> list[str]:
        if is_local(folder):
            return super().starting_with(folder, start)
        return self.match(self.join(_escaped(folder), f"{start}**"))

    def walk(self, folder: str) -> list[str]:
        return super().walk(folder) if is_local(folder) else self.starting_with(folder, "")

    def size(self, path: str) -> int:
        if is_local(path):
            return super().size(path)
        return int(remotely(path, lambda: FileSystems.get_filesystem(path).size(path)))

    def identity(self, path: str) -> str:
        return super().identity(path) if is_local(path) else path

    def read(self, path: str, limit: int = -1) -> bytes:
        def download() -> bytes:
            with FileSystems.open(path, compression_type=_AS_IS) as file:
                return bytes(file.read(limit))

        return super().read(path, limit) if is_local(path) else remotely(path, download)

    def write(self, path: str, data: bytes) -> None:
        def upload() -> None:
            # An object appears only once it is whole, but a file in a true folder does not.
            first = partial_name(path) if FileSystems.get_filesystem(path).has_dirs() else path
            with FileSystems.create(first, compression_type=_AS_IS) as file:
                file.write(data)
            if first != path:
                FileSystems.rename([first], [path])

        if is_local(path):
            return super().write(path, data)
        try:
            remotely(path, upload)
        except FileNotFoundError:
            raise FileNotFoundError(f"there is no bucket {path.split('/')[2]!r}") from None

    def move(self, path: str, new_path: str) -> None:
        if is_local(path):
            return super().move(path, new_path)
        try:
            remotely(path, lambda: FileSystems.rename([path], [new_path]))
        except FileNotFoundError:
            # An earlier try got through, and its answer was lost.
            if not self.is_file(new_path):
                raise

    def delete(self, paths: list[str]) -> None:
        super().delete(list(filter(is_local, paths)))
        # For GCS alone, Beam takes each path for a glob.
        remote = [_escaped(p) if p.startswith("gs://") else p for p in paths if not is_local(p)]
        if remote:
            remotely(remote[0], lambda: FileSystems.delete(remote))


def _is_bucket(path: str) -> bool:
    return bool(re.fullmatch(r"\w+://[^/]*/?", path))


def _escaped(path: str) -> str:
    return re.sub(r"([*?\[])", r"[\1]", path)


def absolute(path: str) -> str:
    """Workers may start in another folder."""
    return os.path.abspath(path) if is_local(path) else path
