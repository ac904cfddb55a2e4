"""`Storage` on this machine's own disk, for the runs that would only wait for Beam to load."""

import contextlib
import glob
import os
from pathlib import Path

from quantum_transforms.storage import partial_name


class LocalStorage:
    def join(self, folder: str, *names: str) -> str:
        return os.path.join(folder, *names)

    def parent(self, path: str) -> str:
        return os.path.dirname(path)

    def is_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def is_beside(self, path: str, folder: str) -> bool:
        return os.path.realpath(path).startswith(os.path.join(os.path.realpath(folder), ""))

    def match(self, pattern: str) -> list[str]:
        return sorted(filter(os.path.isfile, glob.glob(pattern, recursive=True)))

    def starting_with(self, folder: str, start: str) -> list[str]:
        return sorted(glob.glob(os.path.join(glob.escape(folder), f"{start}*")))

    def walk(self, folder: str) -> list[str]:
        return self.match(self.join(glob.escape(folder), "**"))

    def size(self, path: str) -> int:
        return os.path.getsize(path)

    def identity(self, path: str) -> str:
        return os.path.realpath(path)

    def read(self, path: str, limit: int = -1) -> bytes:
        with open(path, "rb") as file:
            return file.read(limit)

    def write(self, path: str, data: bytes) -> None:
        partial = Path(partial_name(path))
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)

    def move(self, path: str, new_path: str) -> None:
        os.makedirs(os.path.dirname(new_path), exist_ok=True)
        os.replace(path, new_path)

    def delete(self, paths: list[str]) -> None:
        for path in paths:
            os.remove(path)

    def remove_empty_folders(self, folder: str) -> None:
        for path, _, _ in os.walk(folder, topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(path)
