"""Where numba keeps compiled code, ours and Qrisp's: not in the install, which may be read-only."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import platformdirs


@cache
def cache_folder() -> Path:
    """`NUMBA_CACHE_DIR`, else the user's cache folder, else one that lasts for this process."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    folder = Path(chosen) if chosen else platformdirs.user_cache_path("quantum-transforms")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="quantum-transforms-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
