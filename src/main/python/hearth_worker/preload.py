"""What a fork server imports, and which variables those imports read."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hearth_worker import hints, spark_modules, uploads
from hearth_worker.rehearsal import rehearse

EVERY_VARIABLE = "*"

_MAX_ERROR_LENGTH = 1 << 16

_LIBRARIES = (
    "numpy",
    "pandas",
    "pyarrow",
    "pyarrow.compute",
    "pyarrow.pandas_compat",
    "pyspark.sql.pandas.functions",
    "pyspark.sql.profiler",
    "pyspark.sql.worker.utils",
)

# PyArrow's allocators read these at import. They are removed afterwards, so no worker sees them.
_ALLOCATOR_OPTIONS = {
    # jemalloc would start a thread that only purges memory, and that no fork inherits.
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    # mimalloc would reserve 1 GiB of address space, which spark.executor.pyspark.memory counts.
    "MIMALLOC_ARENA_RESERVE": "64M",
}


def load(extra_modules: list[str], folder: str | None) -> None:
    """Imports the libraries. `folder` holds the uploads, if this process serves one session."""
    options = {name: value for name, value in _ALLOCATOR_OPTIONS.items() if name not in os.environ}
    os.environ.update(options)
    if folder:
        uploads.use(folder)
    spark_modules.load(spark_modules.TASK_WORKER)
    for name in (*_LIBRARIES, *extra_modules):
        _import_if_installed(name)
    rehearse()
    for name in options:
        del os.environ[name]


def load_session_modules(names: str) -> list[str]:
    """Imports a session's modules, which are separated by commas. Returns why one failed, if so."""
    for name in filter(None, names.split(",")):
        try:
            importlib.import_module(name)
        except BaseException as error:
            advice = " Name a module without .py." if name.endswith(".py") else ""
            return [
                f"spark.hearth.python.preload names {name}, whose import failed.{advice}\n"
                + hints.describe(error)[-_MAX_ERROR_LENGTH:]
            ]
    return []


@contextmanager
def watching_variables() -> Iterator[set[str]]:
    """Collects the names that Python code looks up in the environment."""
    names: set[str] = set()
    plain: Any = type(os.environ)

    def get_item(self: Any, name: Any) -> Any:
        names.add(os.fsdecode(name))
        return plain.__getitem__(self, name)

    def iterate(self: Any) -> Any:
        names.add(EVERY_VARIABLE)
        return plain.__iter__(self)

    watched = type(plain.__name__, (plain,), {"__getitem__": get_item, "__iter__": iterate})
    os.environ.__class__ = os.environb.__class__ = watched
    try:
        yield names
    finally:
        os.environ.__class__ = os.environb.__class__ = plain


def _import_if_installed(name: str) -> None:
    try:
        importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        print(f"Hearth cannot preload {name}: it is not installed", file=sys.stderr)
