"""Has workers that install this package get the launcher's versions of all that it needs."""

import atexit
import os
import re
import tempfile
from importlib import metadata
from pathlib import Path

from apache_beam.options.pipeline_options import PipelineOptions, SetupOptions
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from quantum_transforms.branches.installed import find_package
from quantum_transforms.errors import UsageError

_PACKAGE = "quantum-transforms"
# Beam's image has Beam, and Beam refuses to run with another version.
_NOT_PINNED = (_PACKAGE, "apache-beam")


def pinned_versions(*packages: str) -> dict[str, str]:
    """Of these, and of all that they and this package require."""
    found: dict[str, str] = {}
    waiting, seen = [(name, "") for name in (_PACKAGE, *packages)], set()
    while waiting:
        name, extra = entry = waiting.pop()
        if entry in seen or name == "apache-beam" or (package := find_package(name)) is None:
            continue
        seen.add(entry)
        # What came from a file or a URL is in no index, where a stranger might have its name.
        if not package.read_text("direct_url.json"):
            found[canonicalize_name(name)] = package.version
        waiting += _required_by(package, extra)
    return {name: found[name] for name in sorted(found) if name not in _NOT_PINNED}


def _required_by(package: metadata.Distribution, extra: str) -> list[tuple[str, str]]:
    return [
        (canonicalize_name(each.name), wanted)
        for each in map(Requirement, package.requires or ())
        if not each.marker or each.marker.evaluate({"extra": extra})
        for wanted in ("", *each.extras)
    ]


def pin_versions(options: PipelineOptions, *packages: str) -> None:
    """Adds them to the requirements, which a worker installs first."""
    setup = options.view_as(SetupOptions)
    if not (setup.setup_file or setup.extra_packages):
        return
    try:
        own = Path(setup.requirements_file).read_text() if setup.requirements_file else ""
    except (OSError, ValueError) as error:
        raise UsageError(f"--requirements_file: it cannot be read: {error}") from None
    files = (os.path.basename(each) for each in setup.extra_packages or ())
    sent = {canonicalize_name(re.split(r"-\d", each)[0]) for each in files}
    pins = [f"{name}=={at}" for name, at in pinned_versions(*packages).items() if name not in sent]
    handle, path = tempfile.mkstemp("-requirements.txt")
    atexit.register(os.remove, path)
    with open(handle, "w") as file:
        file.write("\n".join([*own.splitlines(), *pins, ""]))
    setup.requirements_file = path
    # Beam would download every package here, and upload it for the workers.
    setup.requirements_cache = setup.requirements_cache or "skip"
