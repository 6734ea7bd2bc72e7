"""Loads one of PySpark's worker modules, with Hearth's changes to it."""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import IO, Any

TASK_WORKER = "pyspark.worker"

Main = Callable[[IO[bytes], IO[bytes]], None]


@functools.cache
def load(name: str) -> Main:
    """The module's function that serves one task."""
    # The modules copy this function when they are imported, so it is replaced first.
    utilities: Any = importlib.import_module("pyspark.worker_util")
    utilities.check_python_version = _check_python_version
    module = importlib.import_module(name)
    if name == TASK_WORKER:
        importlib.import_module("hearth_arrow").install()
    main: Main = module.main
    return main


def _check_python_version(infile: IO[bytes]) -> None:
    """PySpark's own message sends the user to variables that mean nothing to a Connect client."""
    client = infile.read(int.from_bytes(infile.read(4), "big")).decode()
    workers = f"{sys.version_info.major}.{sys.version_info.minor}"
    if client != workers:
        raise importlib.import_module("pyspark.errors").PySparkRuntimeError(
            message=f"The client runs Python {client} and this server's workers run Python "
            f"{workers}, but a function only runs on the minor version that pickled it. Run the "
            f"client on Python {workers}, or start the server with HEARTH_PYTHON set to a Python "
            f"{client} that has PySpark.",
            errorClass="PYTHON_VERSION_MISMATCH",
            messageParameters={"worker_version": workers, "driver_version": client},
        )
