"""Files, as the layers below Beam see them. `runner/files.py` provides the real thing."""

import re
import secrets
from typing import Protocol

PARTIAL = ".partial"
"""Ends the name of a file while it is being written."""


class Storage(Protocol):
    """Paths may be local or have the scheme of any file system."""

    def join(self, folder: str, *names: str) -> str: ...

    def parent(self, path: str) -> str: ...

    def is_file(self, path: str) -> bool: ...

    def is_beside(self, path: str, folder: str) -> bool:
        """Whether `path` is within `folder`, links followed."""

    def match(self, pattern: str) -> list[str]:
        """The files that match a glob, sorted."""

    def starting_with(self, folder: str, start: str) -> list[str]:
        """What lies in a folder under a name that starts so, sorted."""

    def walk(self, folder: str) -> list[str]:
        """The files at any depth in a folder, sorted."""

    def size(self, path: str) -> int:
        """In bytes."""

    def identity(self, path: str) -> str:
        """The one full path of a file."""

    def read(self, path: str, limit: int = -1) -> bytes:
        """At most `limit` bytes. Raises `OSError`."""

    def write(self, path: str, data: bytes) -> None:
        """All or nothing: a crash never leaves part of a file under its name."""

    def move(self, path: str, new_path: str) -> None: ...

    def delete(self, paths: list[str]) -> None: ...

    def remove_empty_folders(self, folder: str) -> None:
        """Removes the folder, and those in it, as far as they hold no file."""


def is_local(path: str) -> bool:
    return "://" not in path


def partial_name(path: str) -> str:
    return f"{path}.{secrets.token_hex(4)}{PARTIAL}"


def is_partial(path: str) -> bool:
    return bool(re.search(rf"\.[0-9a-f]{{8}}{re.escape(PARTIAL)}$", path))


def file_name(label: str) -> str:
    """The label, with what could leave a folder or upset a file system percent-encoded."""
    return re.sub(r'^\.|[\x00-\x1f/\\:*?"<>|%]', lambda found: f"%{ord(found[0]):02X}", label)
