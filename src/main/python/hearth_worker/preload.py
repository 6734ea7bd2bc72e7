"""What a fork server imports, and which variables those imports read."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hearth_worker import spark_modules
from hearth_worker.rehearsal import rehearse

EVERY_VARIABLE = "*"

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

# PyArrow's allocator would start a thread that only purges memory, and that no fork inherits.
_ALLOCATOR_OPTIONS = "JE_ARROW_MALLOC_CONF"


def load(extra_modules: list[str]) -> None:
    quiet_allocator = _ALLOCATOR_OPTIONS not in os.environ
    if quiet_allocator:
        os.environ[_ALLOCATOR_OPTIONS] = "background_thread:false"
    spark_modules.load(spark_modules.TASK_WORKER)
    for name in (*_LIBRARIES, *extra_modules):
        _import_if_installed(name)
    rehearse()
    if quiet_allocator:
        del os.environ[_ALLOCATOR_OPTIONS]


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
