"""A worker adopts one session's variables and uploads, and then serves only that session."""

import contextlib
import faulthandler
import os
import socket
import sys
import tempfile
import traceback
from typing import NoReturn

from hearth_worker import (
    confinement,
    hints,
    link,
    preload,
    processes,
    spark_modules,
    state_server,
    tasks,
    uploads,
)


def run(connection: socket.socket) -> NoReturn:
    """The JVM's message says what to run and where, and ends with the variables.

    The answer is empty, or holds the reason why this worker cannot serve.
    """
    try:
        module, streaming, working, folder, modules, *entries = link.receive(connection)
        try:
            _adopt(entries, os.path.realpath(os.fsdecode(folder)))
            main = spark_modules.load(module.decode())
        except Exception as error:
            link.send(connection, [traceback.format_exc() + hints.for_missing_module(error)])
        else:
            # A forked worker already has these modules from its fork server.
            errors = preload.load_session_modules(modules.decode())
            os.chdir(working)
            link.send(connection, errors)
            if not errors:
                tasks.serve(connection, main, streaming == b"true")
    except (EOFError, ConnectionError):
        pass  # The JVM is done with this worker.
    except BaseException:
        traceback.print_exc()
    finally:
        _end()


def _adopt(entries: list[bytes], folder: str) -> None:
    for entry in entries:
        name, _, value = entry.partition(b"=")
        os.environb[name] = value
    if places := os.environ.pop(confinement.VARIABLE, ""):
        confinement.confine(places)
    if temporary := os.environ.pop("PYTHON_WORKER_FACTORY_TEMPORARY", ""):
        _settle_in(temporary)
    state_server.take_secret()
    # "python -m" has put the working folder first, unless PYTHONSAFEPATH forbids it.
    if sys.path[0] == os.getcwd() != folder:
        del sys.path[0]
    os.chdir(folder)
    uploads.use(folder)


def _settle_in(temporary: str) -> None:
    """For a confined worker, which makes its own folder: the JVM must not follow a link there."""
    os.makedirs(temporary, exist_ok=True)
    tempfile.tempdir = None
    confinement.explain_refusals()
    # Spark's folder for tracebacks is out of reach. A crash's error quotes stderr instead.
    if os.environ.pop("PYTHON_FAULTHANDLER_DIR", ""):
        faulthandler.enable()


def _end() -> NoReturn:
    """Exits, and first kills the functions' subprocesses, which could not be found afterwards."""
    with contextlib.suppress(Exception):
        sys.stdout.flush()
        sys.stderr.flush()
    try:
        processes.kill_tree(os.getpid())
    finally:
        os._exit(1)
