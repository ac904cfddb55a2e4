"""Files, as the layers below Beam see them. `transforms/files.py` provides the real thing."""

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

    def read(self, path: str, limit: int = -1) -> bytes:
        """At most `limit` bytes. Raises `OSError`."""

    def write(self, path: str, data: bytes) -> None:
        """All or nothing: a crash never leaves part of a file under its name."""

    def delete(self, paths: list[str]) -> None: ...
