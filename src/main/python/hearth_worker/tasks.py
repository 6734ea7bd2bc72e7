"""Runs Spark's tasks on one connection, one after another."""

import contextlib
import gc
import importlib
import io
import os
import socket
import time
from typing import IO

from hearth_worker.spark_modules import Main

ECHO_REQUEST = b"\x80"
ECHO_BYTES = 17
"""A task that stops reading early, as under a limit, leaves output in the connection. The JVM then
sends a marker of this length between two tasks, and discards all that precedes its echo. No task
begins with the marker's first byte."""


_STREAM_LINGER_SECONDS = 2


def serve(connection: socket.socket, main: Main, streaming: bool) -> None:
    """A streaming worker's one task lasts as long as its stream."""
    size = int(os.environ.get("SPARK_BUFFER_SIZE", 65536))
    infile = io.BufferedReader(io.FileIO(connection.fileno(), "r", closefd=False), size)
    outfile = io.BufferedWriter(io.FileIO(connection.fileno(), "w", closefd=False), size)
    collector = _Collector()
    while first := infile.peek(1)[:1]:
        if first == ECHO_REQUEST:
            outfile.write(infile.read(ECHO_BYTES))
            outfile.flush()
            continue
        succeeded = _run_task(main, infile, outfile)
        outfile.flush()
        if streaming or not succeeded:
            # Spark never closes a streaming worker that has failed to initialise.
            _await_close(connection, _STREAM_LINGER_SECONDS if streaming else None)
            return
        collector.collect_if_due()


def _await_close(connection: socket.socket, timeout: float | None) -> None:
    """Closing with input unread would reset the connection before the JVM has read the error."""
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_WR)
        connection.settimeout(timeout)
        while connection.recv(1 << 16):
            pass


def _run_task(main: Main, infile: IO[bytes], outfile: IO[bytes]) -> bool:
    try:
        main(infile, outfile)
    except SystemExit:
        return False
    except Exception as error:
        # Only the listener's module lets an error escape, and the JVM expects it in this form.
        importlib.import_module("pyspark.util").handle_worker_exception(error, outfile)
        return False
    return True


class _Collector:
    """Collects garbage between tasks, but spends at most a twentieth of the time on it."""

    def __init__(self) -> None:
        self._due = 0.0

    def collect_if_due(self) -> None:
        start = time.monotonic()
        if start >= self._due:
            gc.collect()
            self._due = start + 20 * (time.monotonic() - start)
