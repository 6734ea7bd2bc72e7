"""The connection to the JVM, and the messages that precede Spark's own protocol on it.

A message is a 4-byte big-endian length, then fields that each end in NUL.
"""

import contextlib
import os
import socket
from collections.abc import Iterable

_BUFFER_BYTES = 256 << 10


def connect(rendezvous: str) -> socket.socket:
    """Calls the JVM at "TOKEN unix PATH" or "TOKEN tcp HOST PORT", and says who is calling."""
    token, family, address = rendezvous.split(" ", 2)
    if family == "unix":
        connection = socket.socket(socket.AF_UNIX)
        # Linux lowers a size that is over its limit, and macOS refuses it.
        with contextlib.suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        connection.connect(address)
    else:
        host, port = address.split(" ")
        connection = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.connect((host, int(port)))
    # A function may later set a default timeout for sockets, and so may a module at its import.
    connection.setblocking(True)
    send(connection, [token, str(os.getpid())])
    return connection


def send(connection: socket.socket, fields: Iterable[str]) -> None:
    body = b"".join(field.encode("utf-8", "replace") + b"\0" for field in fields)
    connection.sendall(len(body).to_bytes(4, "big") + body)


def receive(connection: socket.socket) -> list[bytes]:
    """The next message. Raises EOFError once the JVM has closed the connection."""
    length = int.from_bytes(_read(connection, 4), "big")
    return _read(connection, length).split(b"\0")[:-1]


def _read(connection: socket.socket, count: int) -> bytes:
    data = bytearray()
    while len(data) < count:
        chunk = connection.recv(count - len(data))
        if not chunk:
            raise EOFError("The JVM closed the connection")
        data += chunk
    return bytes(data)
