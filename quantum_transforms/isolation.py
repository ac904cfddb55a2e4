"""Runs a command in a network namespace that has only loopback, where no machine can reach it.

As a script, this is the first process in the namespace.
"""

import os
import socket
import struct
import subprocess
import sys
from collections.abc import Sequence

import psutil

OPT_IN = "On a network that you trust, add --allow_open_ports."

# Root needs no user namespace, and within one would lose its rights to other users' files.
_WAYS = (("unshare", "--net"), ("unshare", "--user", "--map-root-user", "--net"))
_SET_FLAGS_OF_INTERFACE, _UP = 0x8914, 1


def is_isolated() -> bool:
    """A network card that is offline counts, since it may connect in mid-run.

    A new namespace can have tunnels too, but their hardware addresses are all zeros.
    """
    addresses = (each.address for listed in psutil.net_if_addrs().values() for each in listed)
    return all(
        each == "::1" or each.startswith("127.") or not each.strip("0:") for each in addresses
    )


def isolated(command: Sequence[str]) -> list[str] | None:
    """The command that runs it so. None if this system gives us no namespace."""
    for way in _WAYS:
        start = [*way, sys.executable, "-P", __file__]
        try:
            subprocess.run([*start, "true"], capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        return [*start, *command]
    return None


def _start_loopback() -> None:
    import fcntl

    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_FLAGS_OF_INTERFACE, struct.pack("16sH22x", b"lo", _UP))


if __name__ == "__main__":
    _start_loopback()
    os.execvp(sys.argv[1], sys.argv[1:])
