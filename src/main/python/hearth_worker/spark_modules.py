"""Loads one of PySpark's worker modules, or a user's own, with Hearth's changes to PySpark."""

import functools
import importlib
from collections.abc import Callable
from typing import IO, Any

from hearth_arrow.init_message import InitReader

from hearth_worker import hints, state_server, uploads
from hearth_worker.inventory import Member

TASK_WORKER = "pyspark.worker"

Main = Callable[[IO[bytes], IO[bytes]], None]


@functools.cache
def load(name: str) -> Main:
    """The module's function that serves one task."""
    _patch()
    main: Callable[[Any, IO[bytes]], None] = importlib.import_module(name).main
    # The JVM declares the init message's length to this module only, not to one that wraps it.
    if name == TASK_WORKER:
        return lambda infile, outfile: main(InitReader(infile), outfile)
    return main


@functools.cache
def _patch() -> None:
    # Imported late, so that a fork server sees which variables PySpark reads.
    importlib.import_module("hearth_arrow.patches").install()
    Member.REPORT_EXCEPTION.patch(hints.appending_hint)
    Member.NEW_STATE_CLIENT.patch(state_server.proving_the_session)
    Member.SETUP_SPARK_FILES.patch(lambda _: uploads.setup_spark_files)
