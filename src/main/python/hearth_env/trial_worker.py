"""Does in a new environment what workers of every kind do first. Its last line is the result.

The arguments name those of PySpark's dependencies that the server has. A set is not blamed for
the lack of the others.
"""

import importlib
import os
import re
import sys
import traceback

STARTED = "A worker starts."

_LIBRARIES = {"numpy": "numpy", "pandas": "pandas", "pyarrow": "pyarrow.compute"}
_CONNECT = {"grpcio", "grpcio-status", "zstandard", *_LIBRARIES}
_OF_STREAMS = [
    "pyspark.sql.connect.streaming.worker.foreach_batch_worker",
    "pyspark.sql.streaming.proto.StateMessage_pb2",
]


def _start(present: set[str]) -> None:
    modules = [module for name, module in _LIBRARIES.items() if name in present]
    for module in modules + (_OF_STREAMS if present >= _CONNECT else []):
        # Printed first, in case the import ends the process.
        print(f"It was importing {module}.", flush=True)
        importlib.import_module(module)
    importlib.import_module("hearth_worker.preload").load([], None)


def _describe(error: BaseException) -> str:
    """One line, with the innermost package of the traceback."""
    while error.__cause__:
        error = error.__cause__
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    packages = re.findall(r"/site-packages/(\w+)", "\n".join(files)) or ["PySpark"]
    return " ".join(f"{packages[-1]} fails with {type(error).__name__}: {error}".split())


if __name__ == "__main__":
    try:
        _start(set(sys.argv[1:]))
    except BaseException as failure:
        print(f"\n{_describe(failure)}", flush=True)
        os._exit(1)
    print(f"\n{STARTED}", flush=True)
    # Does not wait for threads that an import has started.
    os._exit(0)
