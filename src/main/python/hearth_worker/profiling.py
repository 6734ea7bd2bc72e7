"""PySpark's memory profiler needs a library, and without it runs a function unprofiled."""

import importlib
from collections.abc import Callable
from typing import Any


def requiring_the_library(stock: Callable[..., Any]) -> Callable[..., Any]:
    def checked(*arguments: Any) -> Any:
        try:
            importlib.import_module("memory_profiler")
        except ImportError as error:
            raise ImportError(
                "The memory profiler needs a library that the workers' Python lacks. Unset the "
                "profiler, or add memory-profiler to spark.hearth.python.packages."
            ) from error
        return stock(*arguments)

    return checked
