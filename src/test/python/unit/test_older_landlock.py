"""Where Landlock cannot limit Unix sockets by their paths, the seccomp filter refuses them all."""

import subprocess
import sys
from pathlib import Path

PROGRAM = """
import socket
from hearth_worker import confinement

confinement.landlock.abi = lambda: confinement.landlock.LEAST_ABI
confinement.confine("\\n".join(f"r{path}" for path in confinement.places.readable()))
for make in (
    lambda: socket.socket(socket.AF_UNIX),
    lambda: socket.socketpair(type=socket.SOCK_DGRAM),
    socket.socketpair,
    socket.socket,
):
    try:
        print(bool(make()))
    except PermissionError:
        print(False)
"""


def test_only_connected_pairs_and_the_network_remain():
    sources = Path(__file__).parents[3] / "main/python"
    command = [sys.executable, "-B", "-c", PROGRAM]
    ran = subprocess.run(command, cwd=sources, capture_output=True, text=True, timeout=60)
    assert ran.stdout.split() == ["False", "False", "True", "True"], ran.stderr
