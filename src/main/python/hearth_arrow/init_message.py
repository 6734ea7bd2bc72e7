"""Checks that PySpark reads exactly as much of a task's init message as the JVM has declared.

PySpark reads the message field by field from the socket, so a writer and a reader that disagree
each wait for the other. The JVM puts MARK and the length, a big-endian int32, in front of it.
"""

import struct
from collections.abc import Callable
from typing import IO, Any

MARK = b"HRT1"
_HEADER = struct.Struct("!4si")


class ProtocolError(RuntimeError):
    """The JVM and the worker disagree on what the init message holds."""


class InitReader:
    """A task's input. Until `finish` is called, a read past the init message fails."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._declared: int | None = None
        self._consumed = 0
        self.open_readers = 0
        self.read: Callable[[int], bytes] = self._read_within

    def finish(self) -> None:
        if self._consumed != self._declared:
            raise ProtocolError(
                f"The worker read {self._consumed} bytes of an init message of "
                f"{self._declared} bytes, and left {self._length() - self._consumed} unread."
            )
        self.read = self._stream.read

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _length(self) -> int:
        # Read on first use, so that PySpark's own handler reports a failure.
        if self._declared is None:
            header = self._stream.read(_HEADER.size)
            if len(header) < _HEADER.size:
                raise EOFError("The JVM closed the connection before a task began.")
            mark, length = _HEADER.unpack(header)
            if mark != MARK or length < 0:
                raise ProtocolError("The JVM did not declare the length of its init message.")
            self._declared = length
        return self._declared

    def _read_within(self, size: int) -> bytes:
        declared = self._length()
        if not 0 <= size <= declared - self._consumed:
            raise EOFError(
                f"The worker tried to read {size} bytes after {self._consumed} bytes of an init "
                f"message of {declared} bytes."
            )
        data = self._stream.read(size)
        self._consumed += len(data)
        if len(data) < size:
            raise EOFError(
                f"The connection ended after {self._consumed} bytes of an init message of "
                f"{declared} bytes."
            )
        return data


def checking_length(read: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a reader of UDFs, a UDTF or a command, any of which is the last part of the message."""

    def read_to_the_end(pickler: Any, infile: Any, *arguments: Any, **named: Any) -> Any:
        if not isinstance(infile, InitReader):
            return read(pickler, infile, *arguments, **named)
        # These readers nest (read_udfs calls read_command), and only the outermost ends it.
        infile.open_readers += 1
        result = read(pickler, infile, *arguments, **named)
        infile.open_readers -= 1
        if infile.open_readers == 0:
            infile.finish()
        return result

    return read_to_the_end
