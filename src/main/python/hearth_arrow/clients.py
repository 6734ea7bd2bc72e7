"""Supports clients whose Python or PySpark differs from the workers'."""

import sys
from typing import IO

from pyspark.errors import PySparkRuntimeError
from pyspark.sql.types import StringType


def check_python_version(infile: IO[bytes]) -> None:
    """PySpark's own message sends the user to variables that mean nothing to a Connect client."""
    client = infile.read(int.from_bytes(infile.read(4), "big")).decode()
    workers = f"{sys.version_info.major}.{sys.version_info.minor}"
    if client != workers:
        raise PySparkRuntimeError(
            message=f"The function was pickled by Python {client}, but the session's interpreter "
            f"is Python {workers}, and a function only runs on the minor version that pickled it. "
            f"Unset spark.sql.execution.pyspark.python, or point it at a Python {client}.",
            errorClass="PYTHON_VERSION_MISMATCH",
            messageParameters={"worker_version": workers, "driver_version": client},
        )


def new_string_type(cls: type[StringType], *_arguments: object, **_named: object) -> StringType:
    """Unpickling skips `__init__`, and PySpark 3.5 pickles no collation to take its place."""
    string_type = object.__new__(cls)
    StringType.__init__(string_type)
    return string_type
