"""The versions of installed code. Finished work is reused only while they stay the same."""

import inspect
import json
import os
import sys
import uuid
from importlib import metadata
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from quantum_transforms.seeds import digest


def find_package(name: str) -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name=name)), None)


def installed_versions(*packages: str) -> dict[str, str]:
    found = ((name, find_package(name)) for name in packages)
    return {name: package.version + _edits(package) for name, package in found if package}


def _edits(package: metadata.Distribution) -> str:
    """The code of an editable install changes while its version number stays."""
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    if not origin.get("dir_info", {}).get("editable"):
        return ""
    root, code = Path(url2pathname(urlparse(origin["url"]).path)), []
    for folder, below, names in os.walk(root):
        is_source = "__init__.py" in names or Path(folder) in (root, root / "src")
        is_environment = "pyvenv.cfg" in names
        below[:] = [] if is_environment else sorted(n for n in below if not n.startswith("."))
        paths = [Path(folder, name) for name in sorted(names) if is_source]
        code += [digest(path.read_bytes()) for path in paths if path.suffix == ".py"]
        code += [str(path.stat().st_mtime_ns) for path in paths if path.suffix in (".so", ".pyd")]
    return f"+{digest(code)[:8]}"


def version_of_class(kind: type) -> str:
    """A hash of its module. Without a source, as in a notebook, it never equals an earlier one."""
    try:
        return digest(inspect.getsource(sys.modules[kind.__module__]))[:8]
    except (KeyError, OSError, TypeError):
        return uuid.uuid4().hex[:8]
