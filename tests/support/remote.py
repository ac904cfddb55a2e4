"""A Beam file system under the scheme `remote://`, which no local file call can reach."""

import io

from apache_beam.io.filesystem import FileMetadata, FileSystem

OBJECTS = {}


class NotFoundError(Exception):
    """Like those of the real stores, it is no `OSError`."""

    code = 404


class _Upload(io.BytesIO):
    def __init__(self, path):
        super().__init__()
        self.path = path

    def close(self):
        if not self.closed:
            OBJECTS[self.path] = self.getvalue()
        super().close()


class RemoteFileSystem(FileSystem):
    """An object store: flat names, and no folders."""

    @classmethod
    def scheme(cls):
        return "remote"

    def join(self, base, *paths):
        return "/".join([base.rstrip("/"), *paths])

    def split(self, path):
        return tuple(path.rsplit("/", 1))

    def mkdirs(self, path):
        pass

    def has_dirs(self):
        return False

    def _list(self, prefix):
        return [self.metadata(path) for path in list(OBJECTS) if path.startswith(prefix)]

    def create(self, path, mime_type=None, compression_type=None):
        return _Upload(path)

    def open(self, path, mime_type=None, compression_type=None):
        if path not in OBJECTS:
            raise NotFoundError(path)
        return io.BytesIO(OBJECTS[path])

    def copy(self, sources, destinations):
        OBJECTS.update(zip(destinations, [self.open(each).read() for each in sources], strict=True))

    def rename(self, sources, destinations):
        self.copy(sources, destinations)
        self.delete(sources)

    def exists(self, path):
        return path in OBJECTS

    def size(self, path):
        return len(OBJECTS[path])

    def last_updated(self, path):
        return 0.0

    def checksum(self, path):
        return str(hash(OBJECTS[path]))

    def metadata(self, path):
        return FileMetadata(path, self.size(path), 0.0)

    def delete(self, paths):
        for path in paths:
            OBJECTS.pop(path, None)
