"""What counts as out of other machines' reach."""

import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from quantum_transforms.isolation import is_isolated, isolated
from tests.support.needs import needs_programs

LOOPBACK = ["127.0.0.1", "::1", "00:00:00:00:00:00"]


@pytest.mark.parametrize(
    ("others", "expected"),
    [([], True), (["00:00:00:00"], True), (["02:00:00:00:00:01"], False), (["10.0.0.2"], False)],
)
def test_only_a_machine_with_no_way_in_is_isolated(monkeypatch, others, expected):
    found = {"any": [SimpleNamespace(address=each) for each in LOOPBACK + others]}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: found)
    assert is_isolated() == expected


@needs_programs("unshare", why="A network namespace")
def test_an_isolated_command_has_a_loopback_of_its_own():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        code = "import socket; from quantum_transforms.isolation import is_isolated\n"
        code += f"server = socket.create_server({ours.getsockname()})\n"
        code += "socket.create_connection(server.getsockname()); print(is_isolated())"
        done = subprocess.run(
            isolated([sys.executable, "-c", code]), capture_output=True, text=True
        )
    assert done.stdout == "True\n", done.stderr
